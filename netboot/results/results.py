"""The results of a fit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from netboot._util.checks import check_alpha, check_choice, first_few
from netboot._util.portable import Portable
from netboot.core.estimate import Estimate
from netboot.core.plan import Plan
from netboot.inference import storage
from netboot.inference.intervals import (
    INTERVALS,
    Alternative,
    Center,
    limit,
    scores_of,
    two_sided_p,
)
from netboot.inference.record import Record, SavedModel
from netboot.reporting.description import describe
from netboot.reporting.model_plots import ModelPlots
from netboot.reporting.plots import Plots
from netboot.reporting.rows import zero_score
from netboot.results.diagnostics import Diagnostics
from netboot.results.hypothesis_tests import HypothesisTests
from netboot.results.vertex_results import VertexResults
from netboot.variance.jackknife import exact_influence

if TYPE_CHECKING:
    from netboot.results.report import Report

_MAX_ROWS_SHOWN = 200
# The matrix then takes 0.8 GB.
_MAX_COVARIANCE_ROWS = 10_000


class BootstrapResults(HypothesisTests, Plots, ModelPlots, VertexResults, Portable):
    """Estimates, standard errors, intervals and tests for statistics of one network.

    Every model's ``fit`` returns one. Nothing is redrawn afterwards.

    Attributes
    ----------
    model : object
        The model that was fitted. Loaded results keep only its names.

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> res = nb.NetworkBootstrap(nx.karate_club_graph(), "~ edges + transitivity").fit(rng=0)
    >>> res.params.round(3)
    edges           78.000
    transitivity     0.256
    dtype: float64
    """

    def __init__(self, record: Record, model: Any = None, plan: Plan | None = None) -> None:
        self.record, self.plan = record, plan
        response = record.info.settings.get("response", record.info.label)
        self.model = model or SavedModel(response, record.names)

    @property
    def params(self) -> pd.Series:
        """The statistics on the observed network."""
        return self._series(lambda each: each.value)

    @property
    def bse(self) -> pd.Series:
        """Their standard errors."""
        return self._series(lambda each: each.se)

    @property
    def nobs(self) -> int:
        """The number of vertices."""
        return self.record.info.n_nodes

    @property
    def tvalues(self) -> pd.Series:
        """The normal scores of `pvalues`, as in `t_test`; NaN where zero is no meaningful null."""
        return self._series(zero_score)

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values against zero or no association, which agree with the interval."""
        return self.tvalues.map(two_sided_p)

    @property
    def bias(self) -> pd.Series:
        """The mean of the unshifted replicates, less `params`; NaN if they are centred on those."""
        return self._series(lambda e: np.nan if e.is_centred else e.mean - e.value)

    @property
    def replicates(self) -> pd.DataFrame:
        """One row for each replicate, unshifted."""
        return pd.DataFrame(self.record.replicates(), columns=self.record.names)

    @property
    def methods(self) -> pd.Series:
        """Which method produced each term's uncertainty."""
        return self._series(lambda each: each.method)

    @property
    def diagnostics(self) -> Diagnostics:
        """The embedding, and how well the model fits: a `Diagnostics`."""
        return Diagnostics(self.record)

    @property
    def latent_positions(self) -> pd.DataFrame:
        """The positions that the fit used, by vertex label. They are denoised under `debias`."""
        positions = self.record.positions()
        columns = [f"x{axis + 1}" for axis in range(positions.shape[1])]
        if self.record.info.graph_kind == "directed":
            axes = range(1, positions.shape[1] // 2 + 1)
            columns = [f"{role}{axis}" for role in ("send", "receive") for axis in axes]
        return pd.DataFrame(positions, self.record.labels, columns, copy=True)

    @property
    def influence(self) -> pd.DataFrame:
        """How far each vertex's removal lowers each statistic, beside an average vertex's.

        Where the fit did not delete every vertex singly, the first use does. Loaded results
        cannot, and hold NaN there unless this was used before saving.
        """
        estimates = self.record.estimates
        missing = {
            each.name for each in estimates if each.influence is None and not each.term.per_vertex
        }
        if missing and self.plan is not None:
            found = exact_influence(
                self.plan, [t for t in self.plan.terms if missing & set(t.rows)]
            )
            estimates = [replace(e, influence=found.get(e.name, e.influence)) for e in estimates]
            self.record.estimates = estimates
        columns = {
            each.name: np.nan if each.influence is None else each.influence
            for each in estimates
            if not each.term.per_vertex
        }
        return pd.DataFrame(columns, index=self.record.labels)

    def cov_params(self) -> pd.DataFrame:
        """The covariance of the estimates, also across terms that use different methods.

        Examples
        --------
        >>> import netboot as nb
        >>> nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0).cov_params().shape
        (3, 3)
        """
        names = self.record.names
        if len(names) > _MAX_COVARIANCE_ROWS:
            raise ValueError(
                f"cov_params takes at most {_MAX_COVARIANCE_ROWS:,} rows, and this fit has "
                f"{len(names):,}. For some of them, use replicates[rows].cov()."
            )
        return pd.DataFrame(
            self.record.covariance(sparse.eye_array(len(names), format="csr")), names, names
        )

    def conf_int(
        self,
        alpha: float = 0.05,
        method: str = "auto",
        center: Center = "observed",
        alternative: Alternative = "two-sided",
    ) -> pd.DataFrame:
        """Confidence intervals.

        Parameters
        ----------
        alpha : float
            One less the confidence level.
        method : {"auto", "normal", "percentile", "basic", "bca", "studentized"}
            The default is the calibrated interval. All stay in the statistic's natural range.
        center : {"observed", "bootstrap"}
            Whether replicates are shifted so that their mean is the observed value.
        alternative : {"two-sided", "larger", "smaller"}
            "larger" (or "greater") gives only a lower limit, "smaller" (or "less") an upper one.

        Returns
        -------
        DataFrame
            The lower limits in column 0, and the upper ones in column 1.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(200, rng=0), "~ density").fit(rng=0)
        >>> low, high = res.conf_int().loc["density"]
        >>> low < 0.16 < high
        True
        """
        check_choice("method", method, INTERVALS)
        check_choice("center", center, get_args(Center))
        ends = scores_of(alpha, alternative)
        limits = [
            self.record.column(partial(limit, z=z, method=method, center=center)) for z in ends
        ]
        return pd.DataFrame(np.transpose(limits), index=self.record.names, dtype=float)

    def summary_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        """The summary's table, a row for each term.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> list(nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0).summary_frame())
        ['estimate', 'std_err', 'lower', 'upper', 'pvalue', 'bias', 'method']
        """
        limits = self.conf_int(alpha)
        return pd.DataFrame(
            {
                "estimate": self.params,
                "std_err": self.bse,
                "lower": limits[0],
                "upper": limits[1],
                "pvalue": self.pvalues,
                "bias": self.bias,
                "method": self.methods,
            }
        )

    def summary(self, alpha: float = 0.05) -> "Report":
        """A statsmodels ``Summary``, with ``as_text``, ``as_html``, ``as_latex`` and ``as_csv``.

        Those can round the numbers and write the rows' names in words: see `Report`.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0)
        >>> "tabular" in res.summary().as_latex()
        True
        """
        from netboot.results.summary import summarize

        return summarize(self.record, alpha)

    def describe(self, alpha: float = 0.05) -> str:
        """A paragraph for a paper on the methods that this fit used, and their references.

        Parameters
        ----------
        alpha : float
            One less the confidence level.

        Examples
        --------
        >>> import netboot as nb
        >>> print(nb.VertexBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0).describe())
        The network is ... come from the vertex bootstrap (Snijders and Borgatti, 1999), ...
        """
        check_alpha(alpha)
        return describe(self.record, alpha)

    def save(self, path: storage.Place, *, diagnostics: bool | Literal["auto"] = "auto") -> None:
        """Write the results to one file of arrays and JSON.

        Parameters
        ----------
        path : str, path or binary file
            A path is written atomically. A file is left open.
        diagnostics : bool or "auto"
            Whether to compute the diagnostics that wait until they are first used, such as those
            of `plot_fit` and `plot_scree`. They can take longer than the fit, so "auto" does only
            on networks of up to 10,000 edges. Any that you have used are always saved.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     res.save(path := pathlib.Path(folder, "fit.npz"))
        ...     nb.BootstrapResults.load(path).bse.equals(res.bse)
        True
        """
        storage.save(self.record, path, diagnostics)

    @classmethod
    def load(cls, path: storage.Place) -> "BootstrapResults":
        """Read what `save` wrote. Loading runs no code.

        Parameters
        ----------
        path : str, path or binary file
            A file is read from its current position.

        Examples
        --------
        >>> import io
        >>> import netboot as nb
        >>> nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0).save(file := io.BytesIO())
        >>> nb.BootstrapResults.load(io.BytesIO(file.getvalue())).nobs
        50
        """
        from netboot.results.regression_results import RegressionResults

        record = storage.load(path)
        return (RegressionResults if record.info.family else cls)(record)

    def __repr__(self) -> str:
        info, rows = self.record.info, first_few(self.record.names)
        return f"<{type(self).__name__}: {info.title} of {info.label!r}: {rows}>"

    def _repr_html_(self) -> str:
        if len(self.record.estimates) > _MAX_ROWS_SHOWN:
            return self.summary_frame().to_html(max_rows=20, show_dimensions=True)
        return self.summary().as_html()

    def _series(self, of: Callable[[Estimate], Any]) -> pd.Series:
        return pd.Series(self.record.column(of), index=self.record.names)
