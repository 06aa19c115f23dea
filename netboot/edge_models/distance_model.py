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


@dataclass(frozen=True, eq=False)
class DistanceFit:
    """The log-odds of an edge are its ends' effects, less the distance between their positions.

    The effects are the sociality effects of Krivitsky, Handcock, Raftery and Hoff (2009).
    """

    positions: Floats
    effects: Floats

    @classmethod
    def fit(cls, pairs: PairSample) -> Self:
        """Approach the posterior mode under normal priors, by a few steps of L-BFGS."""
        from scipy.optimize import minimize

        graph, pairs = pairs.graph, pairs.thinned(pairs.is_edge, _CONTROLS_FOR_EACH_EDGE)
        n, data = graph.n, (pairs.first, pairs.second, pairs.is_edge, pairs.weights)
        # The likelihood's curvature in a vertex's parameters grows with its degree. Measured in
        # these units, all parameters have about the same curvature, so L-BFGS converges sooner.
        own = (graph.degrees + 1.0) ** -0.5
        units = np.r_[np.repeat(2 * own, DIM), own, (graph.n_edges + 1) ** -0.5]

        def unpack(scaled: Floats) -> tuple[Floats, Floats, float]:
            values = scaled * units
            return values[: n * DIM].reshape(n, DIM), values[n * DIM : -1], values[-1]

        def objective(scaled: Floats) -> tuple[float, Floats]:
            positions, effects, intercept = unpack(scaled)
            by_position, by_effect = _POSITION_RIDGE * positions, np.zeros(n)
            penalty = (np.vdot(by_position, positions) + _EFFECT_RIDGE * effects @ effects) / 2
            loss = distance_loss(*data, positions, effects + intercept / 2, by_position, by_effect)
            slopes = by_position.ravel(), by_effect + _EFFECT_RIDGE * effects, by_effect.sum() / 2
            advance(1)
            return loss + penalty, np.hstack(slopes) * units

        effects = np.log(graph.degrees + 1.0)
        start = np.r_[2 * _landmark_scaling(graph).ravel(), (effects - effects.mean()) / 2, 1.0]
        with counting(_EVALUATIONS, "distance model") as advance:
            options = {"maxfun": _EVALUATIONS - 1, "maxcor": 6, "ftol": 1e-5}
            found = minimize(objective, start / units, jac=True, method="L-BFGS-B", options=options)
        positions, effects, intercept = unpack(found.x)
        return cls(_principal_axes(positions), effects + intercept / 2)

    def logits(self, pairs: PairSample) -> Floats:
        squares = np.full(len(pairs), SMOOTHING, np.float32)
        for axis in self.positions.T.astype(np.float32):
            squares += (axis[pairs.first] - axis[pairs.second]) ** 2
        effects = self.effects.astype(np.float32)
        return effects[pairs.first] + effects[pairs.second] - np.sqrt(squares)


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
