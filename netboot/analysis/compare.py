"""Several fits side by side."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from netboot._util.checks import check_alpha
from netboot.inference.record import names_of
from netboot.reporting.description import Citations, sentences, software
from netboot.reporting.figures import (
    MAX_PANELS,
    columns_for,
    draw_intervals,
    interval_label,
    literal,
    panels,
)
from netboot.reporting.forest import scales_of
from netboot.reporting.method_words import target_of
from netboot.reporting.row_names import Names, chosen_rows, renamer, speller_of
from netboot.reporting.rows import shown_in_summary
from netboot.reporting.wording import level
from netboot.results.base import Summarized
from netboot.results.fit_results import FitResults

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netboot.results.report import Report


class Comparison(Summarized):
    """The estimates, standard errors, intervals and run times of several fits.

    Attributes
    ----------
    results : dict
        The fits, by name.
    alpha : float
        The significance level, unless a method is given another.

    Examples
    --------
    >>> import netboot as nb
    >>> network = nb.simulate.rdpg(100, rng=0)
    >>> fits = nb.NetworkJackknife(network).fit(), nb.EdgeworthExpansion(network).fit()
    >>> list(nb.compare(fits).table)
    ['term', 'fit', 'estimate', 'std_err', 'lower', 'upper', 'method', 'seconds']
    """

    def __init__(self, results: dict[str, FitResults], alpha: float) -> None:
        self.results, self.alpha = results, alpha

    @property
    def table(self) -> pd.DataFrame:
        """A row for each term of each fit. `seconds` is the whole fit's, for all its terms."""
        return self.summary_frame()

    def summary_frame(self, alpha: float | None = None) -> pd.DataFrame:
        """The `table`, at any confidence level. Each fit has its own default interval.

        Parameters
        ----------
        alpha : float, optional
            Significance level. By default, that given to `compare`.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(n, rng=0)).fit() for n in (30, 60)]
        >>> len(nb.compare(fits).summary_frame(alpha=0.1))
        6
        """
        frames = [
            res.summary_frame(self._alpha(alpha)).assign(fit=name, seconds=res.record.info.seconds)
            for name, res in self.results.items()
        ]
        table = pd.concat(frames).reset_index(names="term")
        table = table.iloc[table["term"].factorize()[0].argsort(kind="stable")]
        columns = ["term", "fit", "estimate", "std_err", "lower", "upper", "method", "seconds"]
        return table[columns].reset_index(drop=True)

    def summary(self, alpha: float | None = None) -> "Report":
        """A statsmodels ``Summary``: a table of the fits, and one for each term.

        Parameters
        ----------
        alpha : float, optional
            Significance level. By default, that given to `compare`.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(n, rng=0)).fit() for n in (30, 60)]
        >>> len(nb.compare(fits).summary().tables)
        4
        """
        from netboot.reporting.table import Table
        from netboot.results.report import Note, Report
        from netboot.results.summary import estimates_table, omissions, row_notes, warnings_of

        infos = {name: res.record.info for name, res in self.results.items()}
        facts = [
            [info.label, f"{info.n_nodes:,}", f"{info.n_boot:,}", f"{info.seconds:.3f}"]
            for info in infos.values()
        ]
        headers = ["network", "vertices", "replicates", "seconds"]
        tables = [Table(facts, headers, list(infos), "Comparison of Fits")]
        estimates = {
            (each.name, name): each
            for name, res in self.results.items()
            for each in res.record.select()
        }
        alpha, every = self._alpha(alpha), list({r.name: r for r in estimates.values()}.values())
        shown, table = shown_in_summary(every), self.summary_frame(alpha)
        for term, rows in table[table["term"].isin(names_of(shown))].groupby("term", sort=False):
            own = warnings_of([estimates[str(term), name] for name in rows["fit"]])
            tables.append(estimates_table(rows.set_index("fit"), alpha, str(term), after=own))
        targets = {name: target_of(info) for name, info in infos.items()}
        legend: list[Note | str] = [*omissions(every, shown, "summary_frame()")]
        notes = list(row_notes(list(estimates.values())))
        if len(set(targets.values())) == 1:
            legend.append(f"{level(alpha)} intervals are for {next(iter(targets.values()))}.")
        else:
            listed = " ".join(f"{name}: {target}." for name, target in targets.items())
            notes.append(
                Note(f"The targets differ, so the intervals answer different questions. {listed}")
            )
        legend.append("Each fit has its own method's default interval.")
        return Report(None, tables, legend, notes, speller_of(next(iter(infos.values()))))

    def describe(self, alpha: float | None = None) -> str:
        """A paragraph for a paper on each fit's methods, and their references.

        Parameters
        ----------
        alpha : float, optional
            Significance level. By default, that given to `compare`.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(n, rng=0)).fit() for n in (30, 60)]
        >>> "the network jackknife" in nb.compare(fits).describe()
        True
        """
        alpha, cite = self._alpha(alpha), Citations()
        check_alpha(alpha)
        paragraphs = [
            [f"{name}.", *sentences(res.record, alpha, cite)] for name, res in self.results.items()
        ]
        versions = (res.record.info.version for res in self.results.values())
        return cite.document(*paragraphs, [software(*versions)])

    def plot(
        self,
        terms: str | Sequence[str] | None = None,
        alpha: float | None = None,
        *,
        names: Names = None,
        ax: Any = None,
    ) -> "Figure":
        """A forest plot for each term, with a row for each fit. Comparable terms share a scale.

        Parameters
        ----------
        terms : str or list of str, optional
            The terms to show. At most 24 are.
        alpha : float, optional
            Significance level. By default, that given to `compare`.
        names : "readable" or dict, optional
            As for ``summary().as_latex``.
        ax : Axes or list of Axes, optional
            Where to draw, with one for each term. By default, in a new figure.

        Examples
        --------
        >>> import netboot as nb
        >>> network = nb.simulate.rdpg(100, rng=0)
        >>> fits = nb.NetworkJackknife(network).fit(), nb.EdgeworthExpansion(network).fit()
        >>> len(nb.compare(fits).plot().axes)
        3
        """
        table = self.summary_frame(alpha)
        known, fits = table["term"].unique(), list(self.results)
        shown = chosen_rows(terms, known)[:MAX_PANELS]
        info = self.results[fits[0]].record.info
        rename = renamer(names, speller_of(info), known)
        columns, label = columns_for(len(shown)), interval_label(self._alpha(alpha))
        figure, axes = panels(len(shown), columns, 2.6, 0.27 * len(fits) + 0.6, ax, sharey=True)
        for axis, term in zip(axes, shown, strict=True):
            rows = table[table["term"] == term].set_index("fit").reindex(fits)
            draw_intervals(axis, rows, fits)
            axis.set_title(literal(rename(term), 28), fontsize="medium")
            axis.locator_params(axis="x", nbins=4)
        if ax is not None:
            axes[-1].set_xlabel(label)
            return figure
        rows_by_name = {
            row.name: row for res in self.results.values() for row in res.record.select()
        }
        scales = scales_of([rows_by_name[term] for term in shown], info)
        firsts: dict[Hashable, Any] = {}
        for axis, term in zip(axes, shown, strict=True):
            if scales[term] is not None and firsts.setdefault(scales[term], axis) is not axis:
                axis.sharex(firsts[scales[term]])
                axis.autoscale(axis="x")
        figure.set_figwidth(2.6 * min(columns, len(shown)) + 2.2)  # With room for the names.
        figure.supxlabel(label, fontsize="medium")
        return figure

    def _alpha(self, alpha: float | None) -> float:
        return self.alpha if alpha is None else alpha


def compare(results: Any, *more: FitResults, alpha: float = 0.05) -> Comparison:
    """Put several fits side by side.

    Parameters
    ----------
    results, *more : dict, list or results
        The fits: by name in a dict, in a list, or one after another. They may differ in their
        method, their terms and their network.
    alpha : float
        Significance level. The default, 0.05, gives 95% intervals.

    Returns
    -------
    Comparison
        With ``table``, ``summary_frame()``, ``summary()`` and ``plot()``.

    Examples
    --------
    >>> import netboot as nb
    >>> network = nb.simulate.rdpg(100, rng=0)
    >>> methods = nb.NetworkBootstrap, nb.VertexBootstrap
    >>> nb.compare([method(network, "~ density").fit(rng=0) for method in methods]).table["fit"]
    0    Network Bootstrap
    1     Vertex Bootstrap
    Name: fit, dtype: ...
    """
    check_alpha(alpha)
    if isinstance(results, Mapping) and not more:
        fits = list(results.values())
    else:
        fits = list(results) if isinstance(results, Iterable) and not more else [results, *more]
    if not fits:
        raise ValueError("There is nothing to compare. Give the results of some fits.")
    for fit in fits:
        if not isinstance(fit, FitResults):
            raise TypeError(
                "compare takes the results of fit(): in one dict, in one list, or one after "
                f"another; got {type(fit).__name__}."
            )
    names = list(map(str, results)) if isinstance(results, Mapping) else _names(fits)
    return Comparison(dict(zip(_numbered(names), fits, strict=True)), alpha)


def _names(fits: Sequence[FitResults]) -> list[str]:
    """Name each fit by its network, its method or both, whichever tells the fits apart."""
    infos = [fit.record.info for fit in fits]
    if len({info.label for info in infos}) == 1:
        return [info.title for info in infos]
    if len({info.title for info in infos}) == 1:
        return [info.label for info in infos]
    return [f"{info.label}: {info.title}" for info in infos]


def _numbered(names: Sequence[str]) -> list[str]:
    """Add their places to names that repeat, until none does."""
    counts = Counter(names)
    if len(counts) == len(names):
        return list(names)
    return _numbered(
        [f"{name} ({place})" if counts[name] > 1 else name for place, name in enumerate(names, 1)]
    )
