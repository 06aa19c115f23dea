"""Sums of a kernel over tuples of vertices: all of them, or a sample (incomplete U-statistics)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.seeds import Seed

OnTuples = Callable[[Ints], Floats]
"""A kernel, given the vertices of k tuples as an array of shape (order, k)."""

_BATCH = 2**14
_DEFAULT_TOTAL = 500_000
_MAX_TOTAL = 2e9
# With this many tuples, sampling them adds about 1% to a replicate's variance.
_TUPLES_PER_VERTEX_OF_A_REPLICATE = 64


@dataclass(frozen=True)
class TupleMeans:
    """Each vertex's mean of a kernel over the tuples that contain it.

    Sampled means come as two independent halves, whose product is free of Monte Carlo variance.
    Exact means come as one row.
    """

    halves: Floats
    mean_square: float
    n_tuples: int | None = None


def tuple_means(
    kernel: OnTuples, n: int, order: int, seed: Seed, n_tuples: int | None
) -> TupleMeans:
    """Average over `n_tuples` tuples for each vertex; by default, over all if they are few."""
    if n_tuples is None and math.comb(n, order) <= max(_DEFAULT_TOTAL, n):
        return _complete_means(kernel, n, order)
    per_half = -(-(n_tuples or max(_DEFAULT_TOTAL // n, 32)) // 2)
    if 2 * per_half * n > _MAX_TOTAL:
        raise ValueError(
            f"n_tuples={n_tuples} asks for {2 * per_half * n:,} tuples, and the limit is "
            f"{_MAX_TOTAL:,.0f}. Use n_tuples={int(_MAX_TOTAL // n)} or fewer."
        )
    halves, squares = np.zeros((2, n)), 0.0
    for half, sums in enumerate(halves):
        for tuples in _sample(n, order, per_half, seed, f"tuples {half}"):
            values = kernel(tuples)
            np.add.at(sums, tuples[0], values)
            squares += float(values @ values)
    return TupleMeans(halves / per_half, squares / (2 * per_half * n), 2 * per_half)


def replicate_mean(kernel: OnTuples, origin: Ints, order: int, seed: Seed, distinct: bool) -> float:
    """The kernel's mean over tuples of resampled vertices.

    With `distinct`, a tuple that repeats a vertex counts as zero: these are Efron's weights.
    """
    n = len(origin)
    if math.comb(n, order) <= _TUPLES_PER_VERTEX_OF_A_REPLICATE * n:
        batches = _enumerate(n, order)
    else:
        batches = _sample(n, order, _TUPLES_PER_VERTEX_OF_A_REPLICATE, seed, "replicate tuples")
    total, count = 0.0, 0
    for slots in batches:
        tuples = origin[slots]
        count += tuples.shape[1]
        if distinct:
            tuples = tuples[:, np.diff(np.sort(tuples, axis=0), axis=0).all(axis=0)]
        total += kernel(tuples).sum()
    return total / count


def _complete_means(kernel: OnTuples, n: int, order: int) -> TupleMeans:
    sums, squares = np.zeros(n), 0.0
    for tuples in _enumerate(n, order):
        values = kernel(tuples)
        for vertices in tuples:
            np.add.at(sums, vertices, values)
        squares += float(values @ values)
    return TupleMeans(sums[None] / math.comb(n - 1, order - 1), squares / math.comb(n, order))


def _enumerate(n: int, order: int) -> Iterator[Ints]:
    remaining = combinations(range(n), order)
    while (batch := np.fromiter(chain.from_iterable(islice(remaining, _BATCH)), np.intp)).size:
        yield batch.reshape(-1, order).T


def _sample(n: int, order: int, per_vertex: int, seed: Seed, purpose: str) -> Iterator[Ints]:
    """Tuples of distinct vertices, each vertex first in `per_vertex` of them.

    Each place has its own stream, so kernels of different orders share their first vertices and
    their errors cancel in a ratio.
    """
    streams = [seed.stream(purpose, place) for place in range(1, order)]
    for start in range(0, n * per_vertex, _BATCH):
        chosen = [np.arange(start, min(start + _BATCH, n * per_vertex)) % n]
        rising = chosen[:]
        for stream in streams:
            vertices = stream.integers(n - len(chosen), size=len(chosen[0]))
            for taken in rising:
                vertices += vertices >= taken
            chosen.append(vertices)
            for place, taken in enumerate(rising):
                rising[place], vertices = np.minimum(taken, vertices), np.maximum(taken, vertices)
            rising.append(vertices)
        yield np.array(chosen)
