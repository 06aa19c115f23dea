"""The default rule: the latent-space bootstrap where its model fits, and model-free elsewhere."""

import math
from dataclasses import replace

from netboot.core.estimate import MAX_SHIFT, Estimate, FitCheck

# The model's standard error over the jackknife's. An interval that is too short is the worse fault,
# and a narrow range keeps the choice itself from changing the interval much.
_LOWEST_RATIO, _HIGHEST_RATIO = 0.95, 1.08
# The jackknife of an algorithm's result is up to 1.5 times too large, so a right model shows less.
_LOWEST_RATIO_IF_JITTERY = 0.65


def default_rule(model: Estimate, free: Estimate) -> Estimate:
    """Choose between the model's estimate and the corrected jackknife's."""
    check = check_fit(model, free)
    return with_check(model if check.passed else free, free, check)


def with_check(estimate: Estimate, free: Estimate, check: FitCheck) -> Estimate:
    """Add the check, and what only the jackknife sees: each vertex's influence, and the tails."""
    return replace(
        estimate, check=check, shape=free.shape, influence=free.influence, inflation=free.inflation
    )


def check_fit(model: Estimate, free: Estimate, slack: float | None = 1.0) -> FitCheck:
    """Does the model reproduce the statistic's value and its spread?

    `slack` is the gap allowed between the spreads, in Monte Carlo errors. None skips that check.
    """
    negligible = 1e-9 * max(abs(model.value), abs(model.mean))
    model_se, free_se = (float(each.se) if each.se > negligible else 0.0 for each in (model, free))
    gap = float(model.mean - model.value)
    shift = 0.0 if abs(gap) <= negligible else _quotient(gap, free_se)
    ratio, agrees = math.nan, True
    if slack is not None:
        ratio = 1.0 if model_se == free_se else _quotient(model_se, free_se)
        factor = math.exp(slack * math.hypot(model.mc_error, free.mc_error))
        lowest = _LOWEST_RATIO_IF_JITTERY if free.is_jittery else _LOWEST_RATIO
        agrees = lowest / factor <= ratio <= _HIGHEST_RATIO * factor
    return FitCheck(
        float(model.mean), model_se, free_se, shift, ratio, agrees and abs(shift) <= MAX_SHIFT
    )


def _quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.copysign(math.inf, top)
