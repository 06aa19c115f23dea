"""Intervals for the ranks of vertices."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats, Ints, dense_ranks, in_blocks
from netboot.core.estimate import Estimate, mean_of
from netboot.inference.vertex_intervals import fit_prior, shrink, to_stable


def rank_intervals(estimate: Estimate, alpha: float) -> pd.DataFrame:
    """Each vertex's rank, with 1 for the largest value, and its interval.

    Noise spreads the observed values wider than the true ones, and ranking replicates about them
    would take that for real differences. So the ranks are those of draws from an empirical Bayes
    posterior (Laird and Louis, 1989). As for the values, the interval also spans the one about the
    draws' means. A term that has no interval leaves every rank possible.
    """
    rank = _best_and_worst_ranks(estimate.value).mean(axis=0)
    best, worst = (1, len(rank)) if estimate.term.no_interval else _limits(estimate, alpha)
    return pd.DataFrame(
        {
            "rank": rank,
            "rank_lower": np.floor(np.minimum(best, rank)),
            "rank_upper": np.ceil(np.maximum(worst, rank)),
        }
    )


def _limits(estimate: Estimate, alpha: float) -> tuple[Floats, Floats]:
    support, (n, n_boot) = estimate.term.support, estimate.replicates.shape
    means = in_blocks(lambda block: mean_of(to_stable(block, support)), estimate.replicates)

    def errors() -> Iterator[Floats]:
        """One draw's errors at a time, since a copy of the whole table may not fit in memory."""
        for index, draw in enumerate(estimate.replicates.T):
            error = np.nan_to_num(to_stable(draw, support) - means)
            error -= error.mean()  # What moves all vertices alike changes no rank.
            # The truth is the value less its error. But core numbers pile up at their maximum, and
            # only errors of the draws' own sign show that they can fall. So the signs alternate.
            yield error if index % 2 else -error

    values = to_stable(estimate.value, support)
    spreads = reduce(np.hypot, errors()) / np.sqrt(n_boot - 1)
    shrunk, reliability = shrink(values, spreads, fit_prior(values, spreads))
    ranks = np.empty((2, n_boot, n), np.min_scalar_type(n))
    best, worst = [], []
    drawn = [to_stable(estimate.mean, support)] if estimate.shape.prior else []
    for centres in shrunk, *drawn:
        for index, error in enumerate(errors()):
            ranks[:, index] = _best_and_worst_ranks(centres + np.sqrt(reliability) * error)
        best.append(in_blocks(partial(np.quantile, q=alpha / 2, axis=1), ranks[0].T))
        worst.append(in_blocks(partial(np.quantile, q=1 - alpha / 2, axis=1), ranks[1].T))
    return np.min(best, axis=0), np.max(worst, axis=0)


def _best_and_worst_ranks(values: Floats) -> Ints:
    """The first and the last place of each value's group of ties."""
    groups = dense_ranks(-values)
    sizes = np.bincount(groups)
    worst = np.cumsum(sizes)
    return np.array([(worst - sizes + 1)[groups], worst[groups]])
