"""Hoff, Raftery and Handcock's latent distance model, fitted to a sample of the pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats
from netboot._util.progress import counting, for_each
from netboot.compiled.distance_likelihood import DIM, SMOOTHING, distance_loss
from netboot.edge_models.case_control import PairSample

_OTHERS_FOR_EACH_EDGE = 5
_LANDMARKS = 24
# An edge in no triangle is often a shortcut, which would fold the start.
_SHORTCUT_LENGTH = 3.0
# Prior precisions of a coordinate and of a vertex's effect.
_POSITION_RIDGE, _EFFECT_RIDGE = 0.15, 1.0
_MIN_STEPS, _MAX_STEPS, _PAIRS_IN_ALL_STEPS = 30, 80, 2_000_000
_LOWEST_FLOOR = -25.0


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

        graph, pairs = pairs.graph, pairs.thinned(pairs.is_edge, _OTHERS_FOR_EACH_EDGE)
        n, data = graph.n, (pairs.first, pairs.second, pairs.is_edge, pairs.weights)
        # A vertex's curvature grows with its degree. In these units all are about alike.
        own = (graph.degrees + 1.0) ** -0.5
        shared = [1 / np.sqrt(graph.n_edges + 1), 10 / np.sqrt(graph.n_edges + 100)]
        units = np.concatenate([np.repeat(2 * own, DIM), own, shared])
        n_steps = int(np.clip(_PAIRS_IN_ALL_STEPS / len(pairs), _MIN_STEPS, _MAX_STEPS))

        def unpack(scaled: Floats) -> tuple[Floats, Floats, float, float]:
            values = scaled * units
            level, log_floor = np.clip(values[-2:], _LOWEST_FLOOR, -_LOWEST_FLOOR)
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
        start = np.r_[2 * _scaled_paths(pairs).ravel(), (effects - effects.mean()) / 2, 1.0, -8.0]
        with counting(n_steps, "distance model") as advance:
            options = {"maxfun": n_steps - 1, "maxcor": 6, "ftol": 1e-5}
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


def _scaled_paths(pairs: PairSample) -> Floats:
    """A start: classical scaling of the path lengths to a few landmarks."""
    from scipy.sparse.csgraph import dijkstra

    rng, graph, edges = np.random.default_rng(0), pairs.graph, pairs[np.flatnonzero(pairs.is_edge)]
    steps = np.where(edges.paths[0] > 0, 1.0, _SHORTCUT_LENGTH)
    matrix = sparse.csr_array((steps / steps.mean(), (edges.first, edges.second)), (graph.n,) * 2)
    matrix += matrix.T
    landmarks = np.unique(rng.choice(graph.csr[1], _LANDMARKS))
    lengths = np.array(
        for_each(lambda source: dijkstra(matrix, indices=source), landmarks, "landmarks")
    )
    is_reached = np.isfinite(lengths)
    lengths[~is_reached] = lengths[is_reached].max() + 1
    squares = lengths**2 - np.mean(lengths**2, axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    _, values, axes = np.linalg.svd(squares, full_matrices=False)
    # The noise parts vertices that have the same path lengths.
    positions = rng.normal(0, 0.1, (graph.n, DIM))
    spreads = np.sqrt(values[:DIM] / 2 * np.sqrt(graph.n / len(landmarks)))
    positions[:, : len(spreads)] += axes[:DIM].T * spreads
    return positions


def _principal_axes(positions: Floats) -> Floats:
    centred = positions - positions.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
