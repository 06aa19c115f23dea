"""What `two_sample_test` returns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from netboot._util.checks import check_alpha
from netboot.core.estimate import MODEL_FREE, Estimate
from netboot.inference.intervals import Alternative, limit, scores_of, two_sided_p
from netboot.inference.record import UNNAMED, Record
from netboot.reporting.description import (
    Citations,
    limits,
    network_in_words,
    software,
    source_in_words,
    standard_errors,
    terms_in_words,
)
from netboot.reporting.figures import interval_label, literal
from netboot.reporting.forest import plot_forest
from netboot.reporting.method_words import target_of
from netboot.reporting.row_names import Names, chosen_rows, speller_of
from netboot.reporting.rows import frame_of_results
from netboot.reporting.wording import level
from netboot.results.display import ShownAsSummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netboot.results.report import Note, Report

# The normal score of about the smallest p-value that a float holds.
_LARGEST_SCORE = 37.0
_SMALLEST_SCORE = 1e-12
_LONGEST_HEADER = 12


@dataclass(frozen=True)
class Difference:
    """One estimate, less an independent one if there is a second."""

    first: Estimate
    second: Estimate | None = None

    @classmethod
    def between(cls, first: Estimate, second: Estimate) -> Self:
        """Two variances together are better known than either, and two like skews cancel."""
        variance = first.se**2 + second.se**2
        uncertainty = sum(each.se**4 / each.shape.df for each in (first, second))
        df = variance**2 / uncertainty if uncertainty else math.inf
        skew = first.shape.lean * first.se**3 - second.shape.lean * second.se**3
        lean = skew / variance**1.5 if variance else 0.0
        return cls(
            # A term's own test of no association says nothing about a difference.
            replace(first, shape=replace(first.shape, df=df, lean=lean), null=None),
            replace(second, shape=replace(second.shape, df=df, lean=-lean), null=None),
        )

    @property
    def value(self) -> float:
        return self.first.value - (self.second.value if self.second else 0.0)

    @property
    def se(self) -> float:
        return math.hypot(self.first.se, self.second.se if self.second else 0.0)

    def limit(self, z: float) -> float:
        """Add the two intervals' own reaches in squares, which keeps the skew of each."""
        if self.second is None:
            return limit(self.first, z)
        if math.isinf(z):
            return limit(self.first, z) - limit(self.second, -z)
        reach = limit(self.first, z) - self.first.value
        opposite = limit(self.second, -z) - self.second.value
        return self.value + math.copysign(math.hypot(reach, opposite), z)

    @cached_property
    def score(self) -> float:
        """The normal score at which the interval first holds zero."""
        from scipy.optimize import bisect

        sign = math.copysign(1, self.value)

        def excludes_zero(size: float) -> int:
            return 1 if sign * self.limit(-sign * size) > 0 else -1

        if math.isnan(self.limit(1.0)):
            return math.nan
        if abs(self.value) <= 1e-12 * abs(self.first.value) or excludes_zero(_SMALLEST_SCORE) < 0:
            return 0.0
        if excludes_zero(_LARGEST_SCORE) > 0:
            return sign * _LARGEST_SCORE
        return sign * bisect(excludes_zero, _SMALLEST_SCORE, _LARGEST_SCORE)


class TwoSampleResults(ShownAsSummary):
    """Differences between two networks' statistics, the first minus the second.

    Examples
    --------
    >>> import netboot as nb
    >>> a, b = (nb.NetworkBootstrap(nb.simulate.rdpg(80, rng=s)).fit(rng=0) for s in (1, 2))
    >>> nb.two_sample_test(a, b).conf_int().shape
    (3, 2)
    """

    def __init__(
        self,
        differences: dict[str, Difference],
        own_values: dict[str, tuple[float, float]],
        records: tuple[Record, Record],
        n_paired: int | None,
    ) -> None:
        self._differences, self._own_values, self._records = differences, own_values, records
        self.paired, self._n_paired = n_paired is not None, n_paired

    @property
    def params(self) -> pd.Series:
        """The differences."""
        return pd.Series({name: each.value for name, each in self._differences.items()})

    @property
    def bse(self) -> pd.Series:
        """Their standard errors."""
        return pd.Series({name: each.se for name, each in self._differences.items()})

    @property
    def tvalues(self) -> pd.Series:
        """The normal scores of `pvalues`."""
        return pd.Series({name: each.score for name, each in self._differences.items()})

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values against no difference, which invert `conf_int`."""
        return self.tvalues.map(two_sided_p)

    def conf_int(self, alpha: float = 0.05, alternative: Alternative = "two-sided") -> pd.DataFrame:
        """Intervals for the differences, as `BootstrapResults.conf_int` lays them out.

        Parameters
        ----------
        alpha, alternative
            As for `BootstrapResults.conf_int`.

        Examples
        --------
        >>> import netboot as nb
        >>> a, b = (nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in (1, 2))
        >>> nb.two_sample_test(a, b).conf_int(alpha=0.1).shape
        (3, 2)
        """
        ends = scores_of(alpha, alternative)
        table = [[each.limit(z) for z in ends] for each in self._differences.values()]
        return pd.DataFrame(table, index=list(self._differences))

    def summary_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        """The summary's table, a row for each term.

        ``estimate`` is the difference. The last two columns are the networks' own values, on the
        vertices that were compared.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> a, b = (nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in (1, 2))
        >>> list(nb.two_sample_test(a, b).summary_frame())
        ['estimate', 'std_err', 'lower', 'upper', 'pvalue', 'estimate_a', 'estimate_b']
        """
        own = pd.DataFrame(self._own_values, ["estimate_a", "estimate_b"]).T
        return frame_of_results(self, alpha).join(own)

    def summary(self, alpha: float = 0.05) -> "Report":
        """A statsmodels ``Summary``, with each network's own value beside the difference.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> a, b = (nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in (1, 2))
        >>> "Differences are a minus b" in nb.two_sample_test(a, b).summary().as_text()
        True
        """
        from netboot.reporting.table import Table
        from netboot.results.report import Note, Report
        from netboot.results.summary import estimates_table, network_facts, warnings_of

        infos = [record.info for record in self._records]
        frame, (a, b) = self.summary_frame(alpha), self._names
        facts = []
        for letter, info in zip("ab", infos, strict=True):
            facts += [(f"Network {letter}", "unnamed" if info.label == UNNAMED else info.label)]
            facts += network_facts(info.kind, info.n_nodes, info.n_edges)
        # A paired row's interval rests on neither fit's model, so their checks do not matter.
        rows = [
            [row if self._differences[row.name].second else replace(row, check=None) for row in own]
            for own in self._own_rows()
        ]
        warnings = zip(*(warnings_of(own)["warning"] for own in rows), strict=True)
        table = estimates_table(
            frame,
            alpha,
            before={a: frame["estimate_a"], b: frame["estimate_b"]},
            after={"warning": [", ".join(filter(None, dict.fromkeys(w))) for w in warnings]},
            estimate="difference",
            n_named=2,
        )
        legend: list[Note | str] = [
            f"Differences are {a} minus {b}. The networks are {self._design}.",
            f"{level(alpha)} intervals are for the difference in {target_of(infos[0])}.",
        ]
        if self.paired and (apart := [name for name, d in self._differences.items() if d.second]):
            legend.append(Note("the two estimates are taken to be independent.", tuple(apart)))
        heading = Table.of_facts(facts, "Two-Sample Test")
        return Report(heading, [table], legend, self._notes(rows), speller_of(infos[0]))

    def describe(self, alpha: float = 0.05) -> str:
        """A paragraph for a paper on the methods of this comparison, and their references.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> a, b = (nb.NetworkBootstrap(nb.simulate.rdpg(80, rng=s)).fit(rng=0) for s in (1, 2))
        >>> "The networks are independent." in nb.two_sample_test(a, b).describe()
        True
        """
        check_alpha(alpha)
        cite, infos = Citations(), [record.info for record in self._records]
        first, second = (network_in_words(i.kind, i.n_nodes, i.n_edges) for i in infos)
        text = [
            f"The first network is {first}; the second is {second}.",
            f"The networks are {self._design}.",
            f"The {level(alpha)} confidence intervals are for the first less the second, in "
            f"{target_of(infos[0])}.",
        ]
        apart = [
            [row for row in own if self._differences[row.name].second] for own in self._own_rows()
        ]
        joint = [each.first for each in self._differences.values() if not each.second]
        if joint:
            text.append(
                f"For {terms_in_words(infos[0], joint)}, the difference is treated as one "
                "statistic of both networks, from which a vertex is deleted at once. Its standard "
                f"error comes from {source_in_words(MODEL_FREE, cite)}, and it has a t interval."
            )
        fits = []
        if apart[0]:
            text.append(
                f"For {terms_in_words(infos[0], apart[0])}, the interval combines the two "
                f"networks' own intervals as independent{cite('zou2008')}."
            )
            own = [
                " ".join([*standard_errors(record, rows, cite), *limits(record.info, rows)])
                for record, rows in zip(self._records, apart, strict=True)
            ]
            subjects = ["Each network"] if own[0] == own[1] else ["First network", "Second network"]
            fits = [[f"{subject}.", words] for subject, words in zip(subjects, own, strict=False)]
        text += ["P-values are two-sided, and invert the intervals."]
        return cite.document([*text, software(*(info.version for info in infos))], *fits)

    def plot_intervals(
        self,
        terms: str | Sequence[str] | None = None,
        alpha: float = 0.05,
        *,
        names: Names = None,
        ax: Any = None,
    ) -> "Figure":
        """The differences and their intervals. Rows that can be compared share an axis.

        Parameters
        ----------
        terms, alpha, names, ax
            As for `BootstrapResults.plot_intervals`.

        Examples
        --------
        >>> import netboot as nb
        >>> a, b = (nb.NetworkBootstrap(nb.simulate.rdpg(80, rng=s)).fit(rng=0) for s in (1, 2))
        >>> nb.two_sample_test(a, b).plot_intervals("density").axes[0].get_xlabel()
        'a minus b, and 95% interval'
        """
        chosen, frame = set(chosen_rows(terms, self._differences)), self.summary_frame(alpha)
        rows = [row for row in self._own_rows()[0] if row.name in chosen]
        label = literal(interval_label(alpha, "{} minus {},".format(*self._names)), 70)
        return plot_forest(self._records[0], rows, frame, label, names, ax, marks_zero=True)

    def _notes(self, rows: Sequence[Sequence[Estimate]]) -> Iterator["Note"]:
        """The fits' own notes. One that holds for only one network names it."""
        from netboot.results.report import Note
        from netboot.results.summary import row_notes

        notes = [list(row_notes([row for row in own if not row.term.no_interval])) for own in rows]
        for name, own, others in zip(self._names, notes, notes[::-1], strict=True):
            for note in own:
                yield note if note in others else replace(note, text=f"in {name}, {note.text}")
        for row in rows[0]:
            if row.term.no_interval:
                yield Note(f"no interval and no test: {row.term.no_interval}.", (row.name,))

    @property
    def _names(self) -> tuple[str, str]:
        """The networks' labels, if they can head two columns."""
        a, b = (record.info.label for record in self._records)
        is_usable = len({a, b, UNNAMED}) == 3 and max(len(a), len(b)) <= _LONGEST_HEADER
        return (a, b) if is_usable else ("a", "b")

    @property
    def _design(self) -> str:
        if all(record.info.n_nodes == self._n_paired for record in self._records):
            return "on the same vertices"
        shared = f"compared on the {self._n_paired or 0:,} vertices that both have"
        return shared if self.paired else "independent"

    def _own_rows(self) -> list[list[Estimate]]:
        """Each fit's rows, in the order of the differences."""
        by_name = ({row.name: row for row in record.select()} for record in self._records)
        return [[rows[name] for name in self._differences] for rows in by_name]
