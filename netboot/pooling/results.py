"""What `pool` returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from netboot._util.arrays import Floats
from netboot._util.checks import check_alpha
from netboot.core.estimate import Estimate, Shape
from netboot.core.support import REAL, Support
from netboot.core.term import Traits
from netboot.inference.comparable import have_same_size
from netboot.inference.intervals import Alternative, limit, scores_of
from netboot.inference.record import FitInfo
from netboot.pooling.random_effects import MetaRegression
from netboot.reporting.description import Citations, software, source_in_words, terms_in_words
from netboot.reporting.figures import (
    GREY,
    VERMILION,
    caption,
    draw_intervals,
    interval_label,
    panels,
)
from netboot.reporting.rows import frame_of, frame_of_results
from netboot.reporting.wording import level, listed, number
from netboot.results.display import ShownAsSummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netboot.results.report import Report

_MAX_NETWORKS_SHOWN = 200
_ROUNDING = 1e-11


class PooledResults(ShownAsSummary):
    """The mean of one term over many networks, or its regression on their covariates.

    Attributes
    ----------
    term : str
        The pooled row.
    tau2 : float
        The variance between the networks' true values that the covariates leave unexplained.
    i2 : float
        The share of a typical network's variance that `tau2` is, from 0 to 1.
    q : float
        Cochran's statistic, which is about `df_resid` if the networks are alike.
    weights : Series
        Each network's share of the fit.
    nobs, df_resid : int
        The number of networks, and that less the number of coefficients.

    Examples
    --------
    >>> import netboot as nb
    >>> fits = [nb.NetworkBootstrap(nb.simulate.rdpg(40, rng=s)).fit(rng=0) for s in range(8)]
    >>> low, high = nb.pool(fits, "density").conf_int().loc["Intercept"]
    >>> low < 0.16 < high  # The true value, under the default Beta(2, 3) positions.
    True
    """

    def __init__(
        self,
        rows: Sequence[Estimate],
        design: pd.DataFrame,
        variances: Floats,
        infos: Sequence[FitInfo],
    ) -> None:
        self._rows, self._design, self._variances = rows, design, variances
        self._infos, self._is_mean = infos, list(design.columns) == ["Intercept"]
        self._fit = fit = self._regress([row.value for row in rows])
        self.term, self.nobs, self.df_resid = rows[0].name, len(rows), fit.df
        self.tau2 = np.nan if rows[0].term.no_interval else fit.tau2
        self.i2, self.q = fit.i2, fit.q
        self.weights = pd.Series(fit.weights, design.index)

    @property
    def params(self) -> pd.Series:
        """The coefficients, in the term's own units."""
        return pd.Series(self._fit.params, self._design.columns)

    @property
    def bse(self) -> pd.Series:
        """Knapp and Hartung's standard errors."""
        return pd.Series(np.sqrt(np.diag(self._fit.covariance)), self._design.columns)

    @property
    def tvalues(self) -> pd.Series:
        """The t statistics against zero; NaN for a mean of a term that has no null at zero."""
        # A coefficient that adding a constant to every value would move is a mean, not a contrast.
        design, values = self._design.to_numpy(), np.array([row.value for row in self._rows])
        shifts = np.linalg.lstsq(design, np.ones(self.nobs))[0]
        is_mean = abs(shifts) * abs(design).max(axis=0) > 1e-8
        of_means = np.full(len(is_mean), np.nan)
        if self._rows[0].term.tests_zero:
            # Under its null such a term lies a little off zero, which many networks would detect.
            by_chance = [row.null.mean if row.null else 0.0 for row in self._rows]
            of_means = _t_statistics(self._regress(values - by_chance), design)
        contrasts = _t_statistics(self._fit, design)
        return pd.Series(np.where(is_mean, of_means, contrasts), self._design.columns)

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values of `tvalues`, on `df_resid` degrees of freedom."""
        return 2 * special.stdtr(self.df_resid, -self.tvalues.abs())

    def cov_params(self) -> pd.DataFrame:
        """The coefficients' covariance matrix.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in range(4)]
        >>> nb.pool(fits, "density").cov_params().shape
        (1, 1)
        """
        return pd.DataFrame(self._fit.covariance, self._design.columns, self._design.columns)

    def conf_int(self, alpha: float = 0.05, alternative: Alternative = "two-sided") -> pd.DataFrame:
        """Intervals for the coefficients, as `BootstrapResults.conf_int` lays them out.

        Parameters
        ----------
        alpha, alternative
            As for `BootstrapResults.conf_int`.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in range(4)]
        >>> nb.pool(fits, "density").conf_int(alpha=0.1).shape
        (1, 2)
        """
        ends = scores_of(alpha, alternative)
        limits = [[limit(each, z) for z in ends] for each in self._coefficients()]
        return pd.DataFrame(limits, self._design.columns)

    def summary_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        """The summary's table, a row for each coefficient.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in range(4)]
        >>> list(nb.pool(fits, "density").summary_frame())
        ['estimate', 'std_err', 'lower', 'upper', 'pvalue']
        """
        return frame_of_results(self, alpha)

    def summary(self, alpha: float = 0.05) -> "Report":
        """A statsmodels ``Summary``.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkJackknife(nb.simulate.rdpg(40, rng=s)).fit() for s in range(4)]
        >>> "Between-network variance" in nb.pool(fits, "density").summary().as_text()
        True
        """
        from netboot.reporting.table import Table
        from netboot.results.report import Report
        from netboot.results.summary import estimates_table

        facts = [
            ("Term", self.term),
            ("No. networks", f"{self.nobs:,}"),
            ("Df residuals", f"{self.df_resid:,}"),
            ("Between-network variance", number(self.tau2)),
            ("I-squared", "" if np.isnan(self.i2) else f"{self.i2:.0%}"),
            ("Cochran's Q", number(self.q)),
        ]
        heading = Table.of_facts([fact for fact in facts if fact[1]], "Random-Effects Pooling")
        legend = [
            f"{level(alpha)} intervals are for the population that the networks came from. They "
            "allow for each network's own error, and for the variance between networks."
        ]
        if self._is_mean:
            legend.append("The intercept is the term's mean over that population.")
        if not np.isnan(self.i2):
            legend.append("I-squared is the share of the variance that lies between networks.")
        table = estimates_table(self.summary_frame(alpha), alpha)
        return Report(heading, [table], legend, self._notes(), str)

    def describe(self, alpha: float = 0.05) -> str:
        """A paragraph for a paper on the pooling and the fits behind it, and its references.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkBootstrap(nb.simulate.rdpg(40, rng=s)).fit(rng=0) for s in range(4)]
        >>> "(Knapp and Hartung, 2003)" in nb.pool(fits, "density").describe()
        True
        """
        check_alpha(alpha)
        cite, first = Citations(), self._rows[0]
        sizes = sorted(info.n_nodes for info in self._infos)
        span = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (sizes[0] < sizes[-1])
        covariates = [name for name in self._design.columns if name != "Intercept"]
        model = f"meta-regression on {listed(covariates, 8)}" if covariates else "meta-analysis"
        sentences = [
            f"The values of {terms_in_words(self._infos[0], [first])} in {self.nobs:,} independent "
            f"networks, of {span} vertices, are pooled by a "
            f"random-effects {model}."
        ]
        if not any(row.term.no_interval for row in self._rows):
            counts = Counter(row.method for row in self._rows)
            sources = (
                source_in_words(method, cite) + f", in {count:,} of them" * (len(counts) > 1)
                for method, count in counts.most_common()
            )
            steadied = "their mean" if first.term.across_sizes else "a smooth function of size"
            sentences += [
                f"The networks' own variances come from {'; and from '.join(sources)}.",
                f"For the weights, they are replaced by {steadied}, so that the networks whose "
                "values happen to be low do not count for most.",
                "The variance between networks is estimated by restricted maximum likelihood.",
            ]
        sentences += [
            f"The {level(alpha)} confidence intervals and the p-values use an adjusted standard "
            f"error{cite('knapp2003')} and a t distribution on {self.df_resid:,} degrees of "
            "freedom.",
            software(*(info.version for info in self._infos)),
        ]
        return cite.document(sentences)

    def plot_intervals(self, alpha: float = 0.05, *, ax: Any = None) -> "Figure":
        """A forest plot: each network's own interval, above the mean or the slopes.

        It needs matplotlib.

        Parameters
        ----------
        alpha : float
            One less the confidence level.
        ax : two Axes, optional
            Where to draw the networks and the coefficients. Without covariates, one takes both.

        Examples
        --------
        >>> import netboot as nb
        >>> fits = [nb.NetworkBootstrap(nb.simulate.rdpg(40, rng=s)).fit(rng=0) for s in range(4)]
        >>> len(nb.pool(fits, "density").plot_intervals().axes)
        2
        """
        rows, is_mean = self._rows[:_MAX_NETWORKS_SHOWN], self._is_mean
        own = frame_of(rows, alpha).set_axis(self._design.index[: len(rows)])
        pooled = self.summary_frame(alpha)
        # Beside an intercept, the slopes would shrink to dots.
        slopes = pooled.drop(index="Intercept", errors="ignore")
        frames = [own, pooled.set_axis(["Pooled"]) if is_mean else slopes]
        if is_mean and ax is not None and np.size(ax) == 1:
            frames = [pd.concat(frames)]
        heights = [0.22 * len(frame) + 0.1 for frame in frames]
        figure, axes = panels(
            len(frames), 1, 6.5, np.mean(heights) + 0.4, ax, height_ratios=heights, sharex=is_mean
        )
        for axis, frame in zip(axes, frames, strict=True):
            draw_intervals(axis, frame, frame.index)
            if is_mean:
                axis.axvline(self.params.item(), color=GREY, linestyle=":")
        shown = f": the first {len(rows)} of {self.nobs:,}" * (len(rows) < self.nobs)
        if not is_mean:
            fitted = (self._design @ self.params)[: len(rows)]
            axes[0].plot(fitted, range(len(rows)), "|", color=VERMILION, markersize=9)
            axes[1].axvline(0, color=GREY, linestyle=":")
            shown += " (ticks are fitted values)"
        caption(axes[0], self.term + shown)
        axes[-1].set_xlabel(interval_label(alpha))
        return figure

    def _regress(self, values: Sequence[float] | Floats) -> MetaRegression:
        return MetaRegression.fit(self._design.to_numpy(), np.array(values), self._variances)

    def _coefficients(self) -> Iterator[Estimate]:
        """One that is a mean of some networks has the term's range, and its link function."""
        design, term = self._design.to_numpy(), self._rows[0].term
        ranges = [row.term.support for row in self._rows]
        support = Support(min(r.lower for r in ranges), max(r.upper for r in ranges))
        support = replace(support, has_link=term.support.has_link and not term.tests_zero)
        coefficients = zip(self.params.items(), self.bse, np.eye(design.shape[1]), strict=True)
        for (name, value), se, alone in coefficients:
            is_mean = (design == alone).all(axis=1).any() and np.isin(design, (0, 1)).all()
            is_mean = is_mean and value == support.clip(value)
            yield Estimate(
                term=Traits(name=name, support=support if is_mean else REAL),
                names=[name],
                value=value,
                se=se,
                method="pooled",
                replicates=np.empty(0),
                shape=Shape(df=self.df_resid),
            )

    def _notes(self) -> Iterator[str]:
        if np.isnan(self.tau2):
            yield (
                f"A single network's error in {self.term} is unknown, so it cannot be told from "
                "the variance between networks. The interval includes both."
            )
        if self._rows[0].term.across_sizes and not have_same_size(self._infos):
            yield (
                f"{self.term} depends on the number of vertices, which differs between the "
                f"networks. To allow for that, pool {self._rows[0].term.across_sizes}, or put "
                "n_nodes in the formula."
            )


def _t_statistics(fit: MetaRegression, design: Floats) -> Floats:
    """A coefficient that is only rounding is no effect, even where its error is only rounding."""
    effects = abs(fit.params) * abs(design).max(axis=0)
    with np.errstate(all="ignore"):
        ratios = fit.params / np.sqrt(np.diag(fit.covariance))
    return np.where(effects > _ROUNDING * effects.max(), ratios, 0.0)
