"""Weighted logistic regression on a few features."""

import numpy as np

from netboot._util.arrays import Flags, Floats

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
