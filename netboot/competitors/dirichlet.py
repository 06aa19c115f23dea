"""Latent positions from a fitted Dirichlet distribution, of which the Beta is a case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import linalg

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.latent.embedding import Embedding
from netboot.samplers.low_rank import EdgeModel

# Positions that all coincide, or all sit at corners, would have no finite parameters.
_CONCENTRATIONS = 1e-3, 1e12
_SMALLEST_MEAN = 1e-9


@dataclass(frozen=True, eq=False)
class DirichletSampler:
    """Draws positions as Dirichlet(`alpha`) mixtures of some corners, and then edges.

    With `keeps_attributes`, a drawn vertex takes those of the nearest observed position.
    """

    embedding: Embedding
    alpha: Floats
    corners: Floats
    keeps_attributes: bool = False

    @classmethod
    def beta(cls, embedding: Embedding) -> Self:
        """Fit the one-dimensional positions that lie in [0, 1], by moments."""
        values = embedding.positions[:, 0]
        values = values * (-1 if values.sum() < 0 else 1)
        # The leading eigenvector has one sign, but for rounding outside its own component.
        inside = values[values <= 1].clip(0)
        alpha = _by_moments(np.column_stack([inside, 1 - inside]))
        return cls(Embedding(values[:, None], np.ones(1)), alpha, np.array([[1.0], [0.0]]))

    @classmethod
    def simplex(cls, embedding: Embedding) -> Self:
        """Fit mixtures of the origin and of the most extreme positions, by moments.

        The most extreme positions are mostly noise, so the corners then move until the
        distribution has the positions' own mean and covariance.
        """
        positions = embedding.positions
        extremes = positions[linalg.qr(positions.T, mode="r", pivoting=True)[1][: embedding.dim]]
        weights = positions @ np.linalg.pinv(extremes)
        weights = np.column_stack([weights, 1 - weights.sum(axis=1)]).clip(0)
        alpha = _by_moments(weights / weights.sum(axis=1, keepdims=True))
        means = alpha / alpha.sum()
        corners = np.vstack([extremes, np.zeros(embedding.dim)])
        corners -= means @ corners
        fitted = (corners.T * means) @ corners / (alpha.sum() + 1)
        observed = np.atleast_2d(np.cov(positions.T))
        stretch = np.linalg.pinv(_root(fitted), 1e-6) @ _root(observed)
        return cls(embedding, alpha, positions.mean(axis=0) + corners @ stretch)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.embedding.positions)

    def draw(self, key: np.uint64) -> Draw:
        n = len(self.embedding.positions)
        positions = np.random.default_rng(key).dirichlet(self.alpha, n) @ self.corners
        origin = self._tree.query(positions)[1] if self.keeps_attributes else np.arange(n)
        return Draw(EdgeModel(positions, self.embedding.signs).draw(key), origin)


def _by_moments(weights: Floats) -> Floats:
    """The Dirichlet parameters with the rows' means and total variance."""
    means = weights.mean(axis=0).clip(_SMALLEST_MEAN)
    concentration = means @ (1 - means) / max(weights.var(axis=0).sum(), 1e-300) - 1
    return means * np.clip(concentration, *_CONCENTRATIONS)


def _root(covariance: Floats) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(variances.clip(0))) @ axes.T
