"""Edge probabilities from a logistic regression on the short paths between two vertices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Flags, Floats
from netboot._util.progress import for_each
from netboot.edge_models.case_control import PairSample

_OTHERS_FOR_EACH_EDGE, _MAX_EDGES = 6, 8000
_BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class NeighbourRegression:
    """No feature of a pair depends on its own edge, so the fit cannot copy the observed edges."""

    coefficients: Floats

    @classmethod
    def fit(cls, pairs: PairSample) -> Self:
        pairs = pairs.thinned(pairs.is_edge, _OTHERS_FOR_EACH_EDGE, _MAX_EDGES)
        return cls(fit_logistic(_features(pairs), pairs.is_edge, pairs.weights)[0])

    def logits(self, pairs: PairSample) -> Floats:
        constant, slopes = np.split(self.coefficients.astype(np.float32), [1])
        blocks = for_each(
            lambda start: constant + slopes @ _features(pairs[start : start + _BLOCK]),
            range(0, max(len(pairs), 1), _BLOCK),
            "probabilities",
        )
        return np.concatenate(blocks)


def _features(pairs: PairSample) -> Floats:
    """A row for each feature. The first is a rough logit by itself."""
    degrees, others = pairs.graph.degrees.astype(np.float32), 1 - pairs.is_edge.astype(np.float32)
    first, second = degrees[pairs.first] + others, degrees[pairs.second] + others
    common, near_flow, longer, far_flow = pairs.paths
    product = first * second
    by_chance = product / np.float32(2 * pairs.graph.n_edges + pairs.graph.n)
    return np.array(
        [
            np.log(near_flow + far_flow + 0.1 * by_chance),
            np.log(near_flow + by_chance),
            np.log(far_flow + by_chance),
            near_flow,
            np.log(np.minimum(first, second)),
            np.log(np.maximum(first, second)),
            np.log1p(common),
            np.log1p(longer),
            3 * common / np.sqrt(product),
            3 * longer / product,
        ]
    )


_RIDGE = 1.0
_NEWTON_STEPS = 30
_MAX_LOGIT = 700.0  # Its exponential is near the largest float.


def fit_logistic(features: Floats, is_case: Flags, weights: Floats) -> tuple[Floats, float]:
    """The constant and then the slopes, and the log-likelihood less a light ridge on the slopes.

    `features` has a row for each. The search starts from the first, so it should be a rough logit.
    """
    features = np.vstack([np.ones(len(weights)), features])
    ridge = np.r_[1e-3, np.full(len(features) - 1, _RIDGE)]
    weights = weights.astype(float)
    case_weights = weights * is_case

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        """With each case's chance, which shares the costly exponential."""
        logits = (coefficients @ features).clip(-_MAX_LOGIT, _MAX_LOGIT)
        odds = np.exp(logits)
        misfit = weights @ np.log1p(odds) - case_weights @ logits
        return float(misfit + ridge @ coefficients**2 / 2), odds / (1 + odds)

    current = np.eye(len(features))[1]
    lowest, chances = loss(current)
    for _ in range(_NEWTON_STEPS):
        expected = weights * chances
        slope = features @ (expected - case_weights) + ridge * current
        curvature = (features * (expected * (1 - chances))) @ features.T + np.diag(ridge)
        step = np.linalg.solve(curvature, slope)
        if step @ slope < 1e-2:
            break
        while (trial := loss(current - step))[0] > lowest:
            step /= 2
        current, (lowest, chances) = current - step, trial
    return current, -lowest
