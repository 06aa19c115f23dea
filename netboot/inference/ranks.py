"""Intervals for the ranks of vertices."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats, Ints, in_blocks
from netboot.core.estimate import Estimate
from netboot.inference.vertex_intervals import on_stable_scale, to_stable


def rank_intervals(estimate: Estimate, alpha: float) -> pd.DataFrame:
    """Empirical Bayes intervals, with rank 1 for the largest value.

    Noise spreads the observed values wider than the true ones. Ranking replicates that are centred
    on them would take that for real differences, so each is first shrunk by its share of noise.
    """
    support, (values, typical, _) = estimate.term.support, on_stable_scale(estimate, estimate.value)

    def errors() -> Iterator[Floats]:
        """One draw's at a time, since a copy of the whole table may not fit in memory."""
        for index, draw in enumerate(estimate.replicates.T):
            own = np.nan_to_num(to_stable(draw, support) - typical)
            # The truth is the value less its error. But where values are capped, as core numbers
            # are, only the errors' own lean shows who can fall. So both signs are used.
            sign = -1 if support.has_link and index % 2 == 0 else 1
            yield sign * (own - own.mean())  # What moves all vertices alike changes no rank.

    n, n_boot = estimate.replicates.shape
    noise: Any = sum(each**2 for each in errors()) / (n_boot - 1)
    centre, spread = _true_spread(values, noise)
    trust = np.divide(spread, spread + noise, out=np.ones_like(noise), where=noise > 0)
    shrunk = centre + trust * (values - centre)
    ranks = np.empty((2, n_boot, n), np.min_scalar_type(n))
    for index, each in enumerate(errors()):
        ranks[:, index] = _best_and_worst_ranks(shrunk + np.sqrt(trust) * each)
    best = in_blocks(partial(np.quantile, q=alpha / 2, axis=1), ranks[0].T)
    worst = in_blocks(partial(np.quantile, q=1 - alpha / 2, axis=1), ranks[1].T)
    rank = pd.Series(estimate.value).rank(ascending=False)
    return pd.DataFrame(
        {
            "rank": rank,
            "rank_lower": np.floor(np.minimum(best, rank)),
            "rank_upper": np.ceil(np.maximum(worst, rank)),
        }
    )


def _best_and_worst_ranks(values: Floats) -> Ints:
    """Ties widen an interval at both ends, rather than being broken."""
    _, which, counts = np.unique(-values, return_inverse=True, return_counts=True)
    worst = np.cumsum(counts)
    return np.array([(worst - counts + 1)[which], worst[which]])


def _true_spread(values: Floats, noise: Floats) -> tuple[float, float]:
    """The mean and the variance of the true values: the latter at least its own standard error."""
    weights = 1 / (noise + values.var() + np.finfo(float).eps * (1 + noise.max()))
    weights /= weights.sum()
    centre = weights @ values
    floor = np.sqrt(2 * np.sum((weights * noise) ** 2))
    return float(centre), float(max(weights @ ((values - centre) ** 2 - noise), floor))
