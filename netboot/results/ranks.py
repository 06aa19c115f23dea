"""Intervals for the ranks of vertices."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netboot.resampling.estimate import Estimate


def rank_intervals(estimates: Sequence[Estimate], alpha: float) -> pd.DataFrame:
    """Rank 1 is the largest value. Replicates are first centred on the observed values."""
    values = pd.Series([each.value for each in estimates])
    centred = pd.DataFrame([each.replicates - each.mean + each.value for each in estimates])
    # Ties widen an interval at both ends, rather than being broken.
    best = centred.rank(ascending=False, method="min").quantile(alpha / 2, axis=1)
    worst = centred.rank(ascending=False, method="max").quantile(1 - alpha / 2, axis=1)
    rank = values.rank(ascending=False)
    return pd.DataFrame(
        {
            "rank": rank,
            "rank_lower": np.floor(np.minimum(best, rank)),
            "rank_upper": np.ceil(np.maximum(worst, rank)),
        }
    )
