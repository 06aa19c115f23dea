"""The distance between the latent positions of two groups: MMD and energy distance.

Both are two-sample U-statistics of a kernel, so both depend on the data only through how many
members of each group lie at each distinct point. Up to `MAX_POINTS` vertices every position is its
own point. Beyond that, positions move to the means of that many small cells, which bounds the
kernel matrix and makes a permutation cost the same at any n.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy.linalg.blas import dtrmm

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled.quantizing import halve_widest

DistanceKind: TypeAlias = Literal["mmd", "energy"]

MAX_POINTS = 2048
_BATCH, _ROWS = 250, 32
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Discrepancy:
    """A distance between two groups, with the two parts of its variance and a test of zero.

    `influence` has an entry for each vertex; it sums to zero, and its squares sum to the
    first-order variance. `second_order_variance` is the rest, and all there is under the null.
    """

    value: float
    influence: Floats
    second_order_variance: float
    _pool: "_Pool" = field(repr=False)
    _seed: int = field(repr=False)
    n_permutations: int

    @cached_property
    def pvalue(self) -> float:
        """The share of relabellings, the observed one included, that are at least as far apart."""
        pool, rng = self._pool, np.random.default_rng(self._seed)
        kernel = pool.kernel(pool.squared_distances())
        threshold = self.value - _ROUNDING * np.abs(kernel).max()
        method: Literal["count", "marginals"]
        method = "count" if pool.sizes.mean() < 10 else "marginals"
        as_far = 1
        for done in range(0, self.n_permutations, _BATCH):
            batch = min(_BATCH, self.n_permutations - done)
            first = rng.multivariate_hypergeometric(pool.sizes, pool.n_first, batch, method=method)
            as_far += int(np.sum(_u_statistics(kernel, first, pool.sizes) >= threshold))
        return as_far / (self.n_permutations + 1)


@dataclass(frozen=True, eq=False)
class _Pool:
    """The points of both groups together, and how many vertices lie at each."""

    points: Floats
    sizes: Ints
    n_first: int
    kind: DistanceKind
    squared_radii: Floats
    squared_bandwidth: float

    def squared_distances(self, rows: slice = slice(None)) -> Floats:
        """The squared distances from some of the points to themselves and all later ones."""
        from scipy.spatial.distance import cdist

        return cdist(self.points[rows], self.points[rows.start :], "sqeuclidean")

    def kernel(self, squares: Floats) -> Floats:
        """The kernel less its constant diagonal, so that sums omit a vertex's pair with itself."""
        if self.kind == "energy":
            return -np.sqrt(squares)
        return np.expm1(-squares / self.squared_bandwidth)


def group_discrepancy(
    positions: Floats,
    in_first: Flags,
    kind: DistanceKind,
    rng: np.random.Generator,
    n_permutations: int = 999,
) -> Discrepancy:
    """The unbiased squared MMD, or the energy distance, between two groups of positions.

    The MMD's kernel is exp(−distance² / h), where h is the mean squared distance between two
    positions. (The usual median jumps between the modes of a block model's distances.)
    """
    pool, cells = _pool_of(positions, in_first, kind)
    sizes, first = pool.sizes, np.bincount(cells[in_first], minlength=len(pool.sizes))
    squares = pool.squared_distances()
    kernel = pool.kernel(squares)

    second = sizes - first
    influence = np.where(
        in_first,
        _projection(kernel, first, second)[cells],
        _projection(kernel, second, first)[cells],
    )
    if kind == "mmd":  # The bandwidth is estimated too.
        slope = _u_statistics((kernel + 1.0) * squares / pool.squared_bandwidth, first, sizes)
        radii = pool.squared_radii[cells]
        influence += slope * (radii / radii.mean() - 1.0) / len(radii)
    second_order = _second_order_variance(kernel, first, second)
    # Estimated projections carry the second-order variance twice, as the jackknife does.
    total = influence @ influence
    influence *= np.sqrt(1.0 - 2.0 * second_order / total) if total > 2.0 * second_order else 0.0
    value = float(_u_statistics(kernel, first, sizes))
    return Discrepancy(
        value, influence, second_order, pool, int(rng.integers(2**63)), n_permutations
    )


def group_distance(positions: Floats, in_first: Flags, kind: DistanceKind) -> float:
    """The value of `group_discrepancy` alone, which takes a fraction of its time."""
    pool, cells = _pool_of(positions, in_first, kind)
    first = np.bincount(cells[in_first], minlength=len(pool.sizes))
    groups, sums = np.column_stack([first, pool.sizes - first]).astype(float), np.zeros((2, 2))
    # A few rows of the upper triangle at a time, which stay in the cache.
    for start in range(0, len(groups), _ROWS):
        rows = slice(start, start + _ROWS)
        sums += groups[rows].T @ np.triu(pool.kernel(pool.squared_distances(rows))) @ groups[start:]
    sums += sums.T
    return float(_of_sums(sums[0, 0], sums[1, 1], sums[0, 1], pool.n_first, len(positions)))


def _pool_of(positions: Floats, in_first: Flags, kind: DistanceKind) -> tuple[_Pool, Ints]:
    """The points, and each vertex's point."""
    n, n_first = len(positions), int(in_first.sum())
    if min(n_first, n - n_first) < 2:
        raise ValueError(
            f"Each group needs at least 2 vertices; these have {n_first} and {n - n_first}."
        )
    points, cells = _quantize(positions)
    sizes = np.bincount(cells)
    radii = np.sum((points - sizes @ points / n) ** 2, axis=1)
    mean_radius = float(sizes @ radii / n)
    if mean_radius <= _ROUNDING**1.5 * np.sum(points[0] ** 2):  # They differ by rounding alone.
        points, radii, mean_radius = np.zeros_like(points), np.ones_like(radii), 1.0
    return _Pool(points, sizes, n_first, kind, radii, 2.0 * mean_radius * n / (n - 1)), cells


def _u_statistics(kernel: Floats, first: Ints, sizes: Ints) -> Floats:
    """The statistic for each row of `first`, which counts the first group at each point."""
    to_all = kernel @ sizes
    # The kernel is symmetric with a diagonal of zeros, so one triangle gives half of each sum.
    columns = np.atleast_2d(first).T.astype(float)
    halves = np.einsum("ij,ij->j", dtrmm(1.0, kernel.T, columns), columns)
    within_first = 2 * halves.reshape(first.shape[:-1])
    between = first @ to_all - within_first
    within_second = sizes @ to_all - within_first - 2.0 * between
    return _of_sums(within_first, within_second, between, first.sum(axis=-1), sizes.sum())


def _of_sums(within_first: Any, within_second: Any, between: Any, n_first: Any, n: int) -> Any:
    """The statistic, from the kernel's sums over ordered pairs."""
    n_second = n - n_first
    return (
        within_first / (n_first * (n_first - 1))
        + within_second / (n_second * (n_second - 1))
        - 2.0 * between / (n_first * n_second)
    )


def _projection(kernel: Floats, own: Ints, other: Ints) -> Floats:
    """The influence of a member of the group `own` at each point."""
    witness = kernel @ (own / (own.sum() - 1) - other / other.sum())
    return 2.0 * (witness - own @ witness / own.sum()) / own.sum()


def _second_order_variance(kernel: Floats, first: Ints, second: Ints) -> float:
    def interaction(rows: Ints, columns: Ints) -> float:
        """The mean square of the kernel, centred both ways, over the number of pairs."""
        p, q = rows / rows.sum(), columns / columns.sum()
        centred = kernel - (kernel @ q)[:, None]
        centred -= p @ centred
        return float(p @ np.square(centred, out=centred) @ q / rows.sum() / columns.sum())

    return (
        2 * interaction(first, first)
        + 2 * interaction(second, second)
        + 4 * interaction(first, second)
    )


def _quantize(positions: Floats) -> tuple[Floats, Ints]:
    """At most `MAX_POINTS` points, and each vertex's point. The widest cell is halved in turn."""
    n = len(positions)
    if n <= MAX_POINTS:
        return positions, np.arange(n)
    return halve_widest(np.ascontiguousarray(positions, float), MAX_POINTS)
