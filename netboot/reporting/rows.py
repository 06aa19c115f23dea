"""The rows of a fit that a table or a figure shows, and what both need to know of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netboot.core.estimate import MODEL_FREE, Estimate
from netboot.inference.default_interval import score
from netboot.inference.intervals import limit, scores_of, two_sided_p


def largest(estimate: Estimate, most: int) -> list[int]:
    """The places of all its rows or, if there are too many, of the largest, in falling order."""
    if len(estimate.names) <= most:
        return list(range(len(estimate.names)))
    return np.argsort(-estimate.value, kind="stable")[:most].tolist()


def rows_at(estimate: Estimate, places: Sequence[int]) -> list[Estimate]:
    if not np.ndim(estimate.value):
        return [estimate]
    parts = {name: getattr(estimate, name)[places] for name in ("value", "se", "replicates")}
    return replace(estimate, names=[estimate.names[place] for place in places], **parts).rows()


def zero_score(estimate: Estimate) -> float:
    """The normal score against zero or no association; NaN where that is no meaningful null."""
    return score(estimate, 0.0) if estimate.term.tests_zero else np.nan


def frame_of(rows: Sequence[Estimate], alpha: float) -> pd.DataFrame:
    """Each row's estimate, standard error, default interval and p-value."""
    ends = scores_of(alpha)
    table = [
        [row.value, row.se, *(limit(row, z) for z in ends), two_sided_p(zero_score(row))]
        for row in rows
    ]
    columns = ["estimate", "std_err", "lower", "upper", "pvalue"]
    return pd.DataFrame(table, [row.name for row in rows], columns, dtype=float)


def frame_of_results(results: Any, alpha: float) -> pd.DataFrame:
    """The same columns, for results that find their own intervals and p-values."""
    limits = results.conf_int(alpha).set_axis(["lower", "upper"], axis=1)
    table = pd.DataFrame({"estimate": results.params, "std_err": results.bse}).join(limits)
    return table.assign(pvalue=results.pvalues)


def rests_on_misfit(row: Estimate) -> bool:
    """Whether its interval comes from a model that failed its check."""
    return row.check is not None and not row.check.passed and row.method != MODEL_FREE


def n_drawn(row: Estimate) -> int:
    """How many replicates its standard error rests on, which for some methods is none."""
    return row.replicates.shape[-1] if row.is_resampled and not row.is_centred else 0
