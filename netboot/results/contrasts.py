"""Tests of hypotheses, as statsmodels' `ContrastResults`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special
from statsmodels.stats.contrast import ContrastResults

from netboot._util.arrays import Floats
from netboot._util.checks import check_integer
from netboot.inference.constraints import Constraint, read_covariance
from netboot.inference.default_interval import score
from netboot.inference.intervals import limit, scores_of
from netboot.reporting.table import Cell, Table, interval_headers
from netboot.reporting.wording import Number, probability
from netboot.results.display import ShownAsSummary
from netboot.results.report import Report

# Directions with less variance than this are the same equation written twice.
_COLLINEAR = 1e-8


class TTestResults(ShownAsSummary, ContrastResults):
    """Each equation's test. `statistic` is the normal score of its p-value, or the t score."""

    def __init__(self, constraints: Sequence[Constraint], use_t: bool) -> None:
        self._constraints, scores = constraints, _scores(constraints)
        sizes = {
            "effect": np.array([each.slope * each.estimate.value for each in constraints]),
            "sd": np.array([abs(each.slope) * each.estimate.se for each in constraints]),
        }
        if use_t:
            df = np.array([each.estimate.shape.df for each in constraints])
            t = np.where(np.isinf(df), scores, special.stdtrit(df, special.ndtr(-abs(scores))))
            super().__init__(t=np.copysign(t, scores), df_denom=df, **sizes)
        else:
            super().__init__(statistic=scores, distribution="norm", **sizes)
        self.c_names = [each.name for each in constraints]

    def conf_int(self, alpha: float = 0.05) -> Floats:
        ends = scores_of(alpha)
        return np.sort([[c.slope * limit(c.estimate, z) for z in ends] for c in self._constraints])

    def summary(self, xname: Any = None, alpha: float = 0.05, title: str | None = None) -> Report:
        rows: list[list[Cell]] = []
        for effect, sd, z, p, *ends in self.summary_frame(alpha=alpha).to_numpy():
            limits = [Number(end, sd) for end in ends]
            rows.append([Number(effect, sd), Number(sd, sd), f"{z:.3f}", probability(p), *limits])
        letter = "t" if self.distribution == "t" else "z"
        headers = ["estimate", "std err", letter, f"P>|{letter}|", *interval_headers(alpha)]
        table = Table(rows, headers, xname or self.c_names, title or "Test of constraints")
        return Report(None, [table])


def wald_test(
    constraints: Sequence[Constraint],
    correlation: Floats,
    invcov: Any,
    use_f: bool,
    df: int | None,
) -> ContrastResults:
    if invcov is None:
        statistic, rank = _combined_scores(constraints, correlation)
    else:
        gaps = np.array([each.slope * (each.estimate.value - each.null) for each in constraints])
        inverse = read_covariance("invcov", invcov, [each.name for each in constraints])
        statistic, rank = float(gaps @ inverse @ gaps), len(gaps)
    df = rank if df is None else check_integer("df_constraints", df)
    test = ContrastResults(statistic=statistic, df_denom=df, distribution="chi2", dist_args=(df,))
    if not use_f:
        return test
    as_f = ContrastResults(F=statistic / df, df_num=df, df_denom=np.inf)
    as_f.pvalue = test.pvalue  # SciPy's F gives NaN at this limit.
    return as_f


def _combined_scores(constraints: Sequence[Constraint], correlation: Floats) -> tuple[float, int]:
    """χ² and its rank, from normal scores, so that one equation agrees with its own interval."""
    scores = _scores(constraints)
    variances, directions = np.linalg.eigh(correlation)
    is_free = variances > _COLLINEAR
    statistic = np.inf
    if not np.isinf(scores).any():
        parts = scores @ directions
        statistic = np.sum(parts[is_free] ** 2 / variances[is_free])
        if np.abs(parts[~is_free]).max(initial=0) > 0.01 * (1 + np.abs(scores).max()):
            raise ValueError(
                "These terms move together exactly, and the equations ask different things of "
                "them. Leave one of the equations out."
            )
    return float(statistic), int(is_free.sum())


def _scores(constraints: Sequence[Constraint]) -> Floats:
    return np.array([np.sign(e.slope) * score(e.estimate, e.null) for e in constraints])
