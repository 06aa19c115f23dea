"""Adjust fitted log-odds until drawn networks have the observed degrees, clustering and paths.

Fitted probabilities are less extreme than the true ones, so networks drawn from them have too few
triangles and too many shortcuts. Two parameters correct this: the sharpness, which multiplies all
log-odds, and a factor on the odds of the pairs that no short path joins. They are estimated by the
method of simulated moments (McFadden, 1989). docs/latent-models.md gives the criterion.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.progress import for_each
from netboot.compiled.independent_edges import expected_degrees
from netboot.core.draw import Draw
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.independent_edges import IndependentEdges
from netboot.network import paths
from netboot.network.graph import Graph
from netboot.samplers.sampler import fixed_keys
from netboot.terms.two_mode_counts import Squares, ThreeEdgePaths

# The parameters are the logarithm of the sharpness, and the factor for far pairs.
_UNADJUSTED = np.array([0.0, 1.0])
_BOUNDS = np.array([[np.log(0.7), 0.01], [np.log(4.0), 3.0]])
# The first derivatives are secants to these points, which are far enough to show through the noise.
_PROBES = np.array([[0.3, 1.0], [0.0, 0.01]])
# The moments of a large network hardly vary, so this share of their value is added to their scale.
_RELATIVE_SCALE = 0.01
_MAX_STEPS, _NEGLIGIBLE_GAIN = 3, 0.1
_EDGES_IN_ALL_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 200_000, 12, 120
# Both ends of a pair move at once, so a full Newton step on each degree would overshoot.
_DEGREE_PASSES, _DAMPING = 6, 0.6


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The odds of a pair are exp(sharpness × (logit − centre)), times a factor for each end.

    If no path of up to three edges joins the pair, they are also multiplied by `far_factor`.
    """

    centre: float
    factors: Floats
    sharpness: float = 1.0
    far_factor: float = 1.0

    @classmethod
    def fit(cls, pairs: PairSample, logits: Floats) -> "Adjustment":
        graph, centre = pairs.graph, float(logits[pairs.is_edge].mean())
        start = cls(centre, np.full(graph.n, np.exp(centre / 2)))
        start, degree_moments = start.with_degrees(pairs, logits, graph.degrees + 0.1)
        return _minimise(_Criterion(pairs, logits, start, shrunken_degrees(graph, degree_moments)))

    def probabilities(self, pairs: PairSample, logits: Floats) -> Floats:
        factors = self.factors.astype(np.float32)
        odds = self._odds(pairs, logits) * factors[pairs.first] * factors[pairs.second]
        return odds / (1 + odds)

    def edges(self, pairs: PairSample, logits: Floats) -> IndependentEdges:
        """What draws the edges. A sampled pair takes the probability of all that it stands for."""
        graph, probabilities = pairs.graph, pairs.weights * self.probabilities(pairs, logits)
        return IndependentEdges(graph.n, pairs.first, pairs.second, probabilities, graph.modes)

    def with_degrees(
        self, pairs: PairSample, logits: Floats, degrees: Floats
    ) -> tuple[Self, Floats]:
        """A copy with these expected degrees, and the mean and the variance of each degree."""
        odds, factors = self._odds(pairs, logits), self.factors.copy()
        moments = np.empty((len(factors), 2))

        def newton_step(_: int) -> None:
            moments[:] = 1e-12
            expected_degrees(pairs.first, pairs.second, pairs.weights, odds, factors, moments)
            means, variances = moments.T
            steps = _DAMPING * np.log(degrees / means) * means / variances
            np.clip(factors * np.exp(steps.clip(-2, 2)), 1e-10, 1e10, out=factors)

        for_each(newton_step, range(_DEGREE_PASSES), "matching")
        return replace(self, factors=factors), moments

    def _odds(self, pairs: PairSample, logits: Floats) -> Floats:
        shifts = pairs.is_far * np.float32(np.log(self.far_factor))
        return np.exp((self.sharpness * (logits - self.centre) + shifts).clip(-40, 20))


class _Criterion:
    """The sum of the squared, standardised errors of two moments."""

    def __init__(
        self, pairs: PairSample, logits: Floats, start: Adjustment, degrees: Floats
    ) -> None:
        self.pairs, self.logits, self.degrees = pairs, logits, degrees
        count = _EDGES_IN_ALL_DRAWS // pairs.graph.n_edges
        self.keys = fixed_keys(min(max(count, _FEWEST_DRAWS), _MOST_DRAWS))
        self.observed = _moments(pairs.graph)
        self.best, drawn = self._simulate(_UNADJUSTED, start)
        self.scales = np.hypot(drawn.std(axis=0), _RELATIVE_SCALE * self.observed) + 1e-9
        self.unadjusted = self._residuals(drawn)
        self._lowest = self.unadjusted @ self.unadjusted

    def residuals(self, parameters: Floats) -> Floats:
        """The two errors before squaring. `best` keeps the best adjustment that was tried."""
        adjustment, drawn = self._simulate(parameters, self.best)
        residuals = self._residuals(drawn)
        if residuals @ residuals < self._lowest:
            self.best, self._lowest = adjustment, residuals @ residuals
        return residuals

    def _residuals(self, drawn: Floats) -> Floats:
        return (drawn.mean(axis=0) - self.observed) / self.scales

    def _simulate(self, parameters: Floats, near: Adjustment) -> tuple[Adjustment, Floats]:
        """The adjustment with these parameters, and the moments of each network that it draws."""
        sharpness, far_factor = float(np.exp(parameters[0])), float(parameters[1])
        adjustment = replace(near, sharpness=sharpness, far_factor=far_factor)
        adjustment, _ = adjustment.with_degrees(self.pairs, self.logits, self.degrees)
        edges = adjustment.edges(self.pairs, self.logits)
        drawn = for_each(lambda key: _moments(edges.draw(key)), self.keys, "matching")
        return adjustment, np.array(drawn)


def _minimise(criterion: _Criterion) -> Adjustment:
    """Take Gauss–Newton steps within the bounds, with Broyden's update of the Jacobian."""
    from scipy.optimize import lsq_linear

    point, residuals = _UNADJUSTED, criterion.unadjusted
    if residuals @ residuals < _NEGLIGIBLE_GAIN:
        return criterion.best
    changes = np.array([criterion.residuals(probe) - residuals for probe in _PROBES])
    jacobian = np.linalg.solve(_PROBES - point, changes).T
    for _ in range(_MAX_STEPS):
        step = lsq_linear(jacobian, -residuals, _BOUNDS - point, "bvls").x
        predicted = residuals + jacobian @ step
        if residuals @ residuals - predicted @ predicted < _NEGLIGIBLE_GAIN:
            break
        point = point + step
        residuals = criterion.residuals(point)
        jacobian += np.outer(residuals - predicted, step) / (step @ step)
    return criterion.best


def shrunken_degrees(graph: Graph, moments: Floats) -> Floats:
    """Expected degrees that, with the noise of new edges, spread as much as the observed ones.

    The observed degrees already hold that noise once. They are shrunk towards their mean on the
    scale of Anscombe's (1948) square root, where the noise is about the same at every degree.
    `moments` has each degree's mean and variance under the model.
    """
    degrees = np.empty(graph.n)
    for stratum in graph.by_mode:
        observed, (means, variances) = graph.degrees[stratum], moments[stratum].T
        roots, noise = np.sqrt(observed + 3 / 8), np.mean(variances / (means + 3 / 8)) / 4
        kept = np.sqrt(max(1 - noise / (roots.var() + 1e-12), 0.0))
        shrunk = (roots.mean() + kept * (roots - roots.mean())) ** 2 - 3 / 8 + noise
        degrees[stratum] = shrunk.clip(1e-6) * (observed.sum() / shrunk.sum())
    return degrees


def _moments(graph: Graph) -> Floats:
    """The transitivity, or with two modes the closure; and the mean length of a shortest path."""
    if graph.modes is None:
        closed, opened = 2.0 * graph.triangles.sum(), float(graph.degrees @ (graph.degrees - 1))
    else:
        closed, opened = 4 * Squares().total(draw := Draw(graph)), ThreeEdgePaths().total(draw)
    counts = paths.pairs_at_distance(graph, paths.samples_sources(graph, limit=0))
    return np.array(
        [closed / max(opened, 1), counts @ np.arange(len(counts)) / (counts.sum() or 1)]
    )
