"""A regression of any value of the edges, such as their weight, on the vertices that they join."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints
from netboot.compiled.arcs_and_weights import pair_products

_SWEEPS = 12
_MAX_FACTORS = 8
_POWER_STEPS = 6
# A singular vector is kept if its value is this many times the largest that the residuals have when
# their signs are random. This is a form of parallel analysis.
_NOISE_MARGIN = 1.05
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class EdgeLevels:
    """The level of a pair is left[tail] · right[head], up to a constant.

    The level is the sum of a random effect for each end, a slope for each feature of the pair, and
    a low-rank term from the residuals. `observed` has the levels of the observed edges, with most
    of each one's leverage on its own level taken out.
    """

    left: Floats
    right: Floats
    observed: Floats

    @classmethod
    def fit(
        cls, tails: Ints, heads: Ints, values: Floats, features: Sequence[tuple[Floats, Floats]]
    ) -> Self:
        """A feature of a pair is the product of two factors, each with a row for each vertex."""
        n, values = len(features[0][0]), values - values.mean()
        if not values.any():
            return cls(np.zeros((n, 1), np.float32), np.zeros((n, 1), np.float32), values)
        covariates = np.array([products(*factors, tails, heads) for factors in features])
        ends = _Effects(tails, n), _Effects(heads, n)
        slopes, residuals = _backfit(ends, covariates - covariates.mean(axis=1)[:, None], values)
        ones = np.ones((n, 1))
        left = [ends[0].effects[:, None], ones]
        left += [slope * factors[0] for slope, factors in zip(slopes, features, strict=True)]
        right = [ones, ends[1].effects[:, None], *(factors[1] for factors in features)]
        observed = products(np.hstack(left), np.hstack(right), tails, heads)
        observed -= residuals * (ends[0].excess_leverage() + ends[1].excess_leverage())
        left_factors, right_factors, held_out = _factors(tails, heads, residuals, n)
        return cls(
            # Every draw reads these at random, and single precision keeps them in the cache.
            np.hstack([*left, left_factors], dtype=np.float32),
            np.hstack([*right, right_factors], dtype=np.float32),
            observed + held_out,
        )

    def at(self, tails: Ints, heads: Ints, origin: Ints | None = None) -> Floats:
        """The levels of pairs of vertices, which are copies of those in `origin` if it is given."""
        if origin is None:
            return products(self.left, self.right, tails, heads)
        return products(self.left.take(origin, 0), self.right.take(origin, 0), tails, heads)


def products(left: Floats, right: Floats, tails: Ints, heads: Ints) -> Floats:
    """left[tail] · right[head] for each pair, without an array of the rows."""
    found = np.empty(len(tails))
    pair_products(np.ascontiguousarray(left), np.ascontiguousarray(right), tails, heads, found)
    return found


class _Effects:
    """A random effect of the vertex at one end of each edge."""

    def __init__(self, ends: Ints, n: int) -> None:
        self.ends, self.counts = ends, np.bincount(ends, minlength=n)
        self.effects: Floats = np.zeros(n)
        self.ridge = 3.0

    @property
    def reliability(self) -> Floats:
        return self.counts / (self.counts + self.ridge)

    def refit(self, residuals: Floats) -> Floats:
        """Update the effects, and return the new residuals."""
        partial = residuals + self.effects[self.ends]
        self.effects = np.bincount(self.ends, partial, len(self.counts)) / (
            self.counts + self.ridge
        )
        return partial - self.effects[self.ends]

    def tune(self, noise: float) -> None:
        """Set the ridge to the residual variance over the variance of the effects."""
        spread = self.effects @ self.effects / self.reliability.sum()
        self.ridge = float(np.clip(noise / (spread + _TINY), 0.05, 1e6))

    def excess_leverage(self) -> Floats:
        """The share of an edge's residual to take out of its level.

        If an edge kept all of its leverage, the drawn values would differ between vertices as much
        as the noisy observed means do. With none, they would differ as little as the shrunken
        effects do. With this share, they differ as the true effects do.
        """
        leverage = 1 / (np.maximum(self.counts - 1, 0) + self.ridge)
        return (leverage / (1 + np.sqrt(self.reliability)))[self.ends]


def _backfit(ends: Sequence[_Effects], covariates: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Fit the effects in place; return the covariates' slopes and the residuals."""
    slopes, residuals = np.zeros(len(covariates)), values
    inverse = np.linalg.pinv(covariates @ covariates.T + 1e-6 * np.eye(len(covariates)))
    for _ in range(_SWEEPS):
        step = inverse @ (covariates @ residuals)
        slopes, residuals = slopes + step, residuals - step @ covariates - residuals.mean()
        for each in ends:
            residuals = each.refit(residuals)
        spent = sum(each.reliability.sum() for each in ends)
        for each in ends:
            each.tune(float(residuals @ residuals) / max(len(values) - spent, len(values) / 10))
    return slopes, residuals


def _factors(tails: Ints, heads: Ints, residuals: Floats, n: int) -> tuple[Floats, Floats, Floats]:
    """A low-rank fit to the residuals: its two factors, and its leave-one-out predictions."""
    # Without scaling by the degrees, the leading singular vectors would only pick out the hubs.
    degrees = (np.bincount(ends, minlength=n) for ends in (tails, heads))
    of_tail, of_head = ((each + each[each > 0].mean()) ** -0.5 for each in degrees)
    scaled = residuals * of_tail[tails] * of_head[heads]
    signs = np.random.default_rng(1).choice([-1.0, 1.0], len(scaled))
    noise = rough_singular_vectors(sparse.csr_array((scaled * signs, (tails, heads)), (n, n)))[1][0]
    left, values, right = rough_singular_vectors(sparse.csr_array((scaled, (tails, heads)), (n, n)))
    count = int(np.sum(values > _NOISE_MARGIN * noise + _TINY))
    left, right = left[:, :count], right[:, :count]
    leverage, at_tail, at_head = scaled[:, None] / values[:count], left[tails], right[heads]
    left_out = (at_tail - leverage * at_head) * (at_head - leverage * at_tail)
    left_out *= (of_tail[tails] * of_head[heads])[:, None]
    slopes = np.linalg.lstsq(left_out, residuals)[0].clip(0)
    return left * of_tail[:, None] * slopes, right * of_head[:, None], left_out @ slopes


def rough_singular_vectors(matrix: sparse.csr_array) -> tuple[Floats, Floats, Floats]:
    """Rough leading singular vectors, in columns, and their values, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], _MAX_FACTORS))
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    left, values, rotation = np.linalg.svd(matrix @ basis, full_matrices=False)
    return left, values, basis @ rotation.T
