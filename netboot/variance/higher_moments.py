"""The tails and the skew of an estimate, from its vertices' influence."""

import math
from functools import partial

import numpy as np
from scipy import special

from netboot._util.arrays import Floats
from netboot._util.seeds import Seed
from netboot.core.estimate import Shape
from netboot.core.plan import MAX_GROUPS, Plan
from netboot.variance.reweighting import resampled_sums

# The degrees of freedom of the jackknife of a statistic that rests on one vertex.
_MIN_DF = 2.0
# Cornish and Fisher's terms near the 95% point, less what the link and the tails already add.
_PER_SKEW, _PER_CURVATURE = 0.5, 1.5
# Beyond this the expansion no longer holds, and a longer reach only adds width.
_LONGEST_LEAN = 0.4
# Enough to place the 95% quantile within 2%.
_N_PIVOTS = 2000
# A resample that misses the only influential vertex has no variance, and an infinite pivot.
_WIDEST_PIVOT = float(special.stdtrit(_MIN_DF, 1 - 1 / _N_PIVOTS))


def shape_of(
    plan: Plan,
    influence: Floats,
    variance: float | None = None,
    floor: float = 0.0,
    curvature: float = 0.0,
) -> Shape:
    """The shape of an estimate whose `variance` is its jackknife's, less an amount, above a floor.

    A few dominant vertices make the standard error erratic, which Satterthwaite's degrees of
    freedom allow for. Skew and curvature make it small just when the estimate is, which the lean
    allows for.
    """
    centred = influence - influence.mean()
    jackknife = float(centred @ centred)
    if not jackknife > 0 or variance == 0:
        return Shape()
    unit = centred / math.sqrt(jackknife)
    squares = unit**2
    share, floor = (variance or jackknife) / jackknife, floor / jackknife
    # The floor is known far better than the rest, and stops that from falling.
    unsteadiness = (squares @ squares - 1 / len(unit)) * (1 - floor / share) / share**2
    skew = float(unit @ squares)
    lean = math.tanh((_PER_SKEW * skew + _PER_CURVATURE * curvature) / _LONGEST_LEAN)
    return Shape(
        df=max(2 / float(unsteadiness), _MIN_DF) if unsteadiness > 1e-9 else math.inf,
        lean=_LONGEST_LEAN * lean,
        pivots=partial(
            draw_pivots, plan.seed, plan.design.pool(unit, MAX_GROUPS), 1 - share, floor
        ),
        acceleration=skew / 6,
    )


def curvature_of(moves: Floats, linear: Floats, influence: Floats) -> float:
    """The second derivative along the influence, in standard errors.

    `moves` are the changes from deleting `Design.extremes`, and `linear` what influence predicts.
    """
    with np.errstate(all="ignore"):
        curvature = 2 * np.linalg.norm(influence) * np.sum(moves - linear) / (linear @ linear)
    return float(curvature) if np.isfinite(curvature) else 0.0


def draw_pivots(seed: Seed, influence: Floats, excess: float, floor: float) -> Floats:
    """A studentized bootstrap of unit influence. Each resample's variance is found as the fit's."""
    sums, squares = resampled_sums(seed.keys(range(_N_PIVOTS), "pivots"), influence)
    floor, own = max(floor, 1e-4), (squares - sums**2 / len(influence)) / (influence @ influence)
    # The sums' true variance is known, so their own Monte Carlo error can be divided out.
    scales = max(1 - excess, floor) / np.maximum(own - excess, floor) / np.mean(sums**2)
    return (sums * np.sqrt(scales)).clip(-_WIDEST_PIVOT, _WIDEST_PIVOT)
