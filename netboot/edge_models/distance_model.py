"""Hoff, Raftery and Handcock's latent distance model, fitted to a sample of the pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.progress import counting, for_each
from netboot.compiled.distance_likelihood import DIM, SMOOTHING, distance_loss
from netboot.edge_models.case_control import PairSample
from netboot.network.graph import Graph

_CONTROLS_FOR_EACH_EDGE = 5
_LANDMARKS = 24
# Prior precisions of a coordinate and of a vertex's effect.
_POSITION_RIDGE, _EFFECT_RIDGE = 0.15, 1.0
# More evaluations of the likelihood than this do not improve the prediction of held-out edges.
_EVALUATIONS = 30
# The intercept and the logarithm of the floor stay within this of zero, which prevents overflow.
_MAX_LOG = 25.0


@dataclass(frozen=True, eq=False)
class DistanceFit:
    """The odds of an edge are exp(effect + effect) × (exp(-distance) + floor).

    The floor lets a few edges join far vertices without pulling them together.
    """

    positions: Floats
    effects: Floats
    floor: float

    @classmethod
    def fit(cls, pairs: PairSample) -> Self:
        from scipy.optimize import minimize

        graph, pairs = pairs.graph, pairs.thinned(pairs.is_edge, _CONTROLS_FOR_EACH_EDGE)
        n, data = graph.n, (pairs.first, pairs.second, pairs.is_edge, pairs.weights)
        # The likelihood's curvature in a vertex's parameters grows with its degree. Measured in
        # these units, all parameters have about the same curvature, so L-BFGS converges sooner.
        own = (graph.degrees + 1.0) ** -0.5
        shared = [1 / np.sqrt(graph.n_edges + 1), 10 / np.sqrt(graph.n_edges + 100)]
        units = np.concatenate([np.repeat(2 * own, DIM), own, shared])

        def unpack(scaled: Floats) -> tuple[Floats, Floats, float, float]:
            values = scaled * units
            level, log_floor = np.clip(values[-2:], -_MAX_LOG, _MAX_LOG)
            return values[: n * DIM].reshape(n, DIM), values[n * DIM : -2], level, np.exp(log_floor)

        def objective(scaled: Floats) -> tuple[float, Floats]:
            positions, effects, level, floor = unpack(scaled)
            by_position, by_effect = _POSITION_RIDGE * positions, np.zeros(n)
            penalty = (np.vdot(by_position, positions) + _EFFECT_RIDGE * effects @ effects) / 2
            factors = np.exp((effects + level / 2).clip(-30, 30))
            loss, by_floor = distance_loss(*data, positions, factors, floor, by_position, by_effect)
            slopes = by_position.ravel(), by_effect + _EFFECT_RIDGE * effects
            advance(1)
            return loss + penalty, np.r_[*slopes, by_effect.sum() / 2, by_floor] * units

        effects = np.log(graph.degrees + 1.0)
        start = np.r_[
            2 * _landmark_scaling(graph).ravel(), (effects - effects.mean()) / 2, 1.0, -8.0
        ]
        with counting(_EVALUATIONS, "distance model") as advance:
            options = {"maxfun": _EVALUATIONS - 1, "maxcor": 6, "ftol": 1e-5}
            found = minimize(objective, start / units, jac=True, method="L-BFGS-B", options=options)
        positions, effects, level, floor = unpack(found.x)
        return cls(_principal_axes(positions), effects + level / 2, floor)

    def logits(self, pairs: PairSample) -> Floats:
        squares = np.full(len(pairs), SMOOTHING, np.float32)
        for axis in self.positions.T.astype(np.float32):
            squares += (axis[pairs.first] - axis[pairs.second]) ** 2
        effects, floor = self.effects.astype(np.float32), np.float32(self.floor)
        nearness = np.log(np.exp(-np.sqrt(squares)) + floor)
        return nearness + effects[pairs.first] + effects[pairs.second]


def _landmark_scaling(graph: Graph) -> Floats:
    """Starting positions, by classical scaling of the path lengths to a few vertices.

    This is pivot MDS (Brandes and Pich, 2007).
    """
    from scipy.sparse.csgraph import dijkstra

    rng, matrix = np.random.default_rng(0), graph.to_sparse()
    landmarks = np.unique(rng.choice(graph.csr[1], _LANDMARKS))
    lengths = np.array(
        for_each(lambda source: dijkstra(matrix, indices=source), landmarks, "landmarks")
    )
    is_reached = np.isfinite(lengths)
    lengths[~is_reached] = lengths[is_reached].max() + 1
    squares = lengths**2 - np.mean(lengths**2, axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    _, values, axes = np.linalg.svd(squares, full_matrices=False)
    # The noise separates vertices that have the same path lengths.
    positions = rng.normal(0, 0.1, (graph.n, DIM))
    spreads = np.sqrt(values[:DIM] / 2 * np.sqrt(graph.n / len(landmarks)))
    positions[:, : len(spreads)] += axes[:DIM].T * spreads
    return positions


def _principal_axes(positions: Floats) -> Floats:
    """Centre and rotate the positions, so that a plot of the first two axes shows the most."""
    centred = positions - positions.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
