"""The default interval of a per-vertex term, and the test that inverts it.

A centrality's noise grows with its value, and leans away from the ends of its range. On the scale
of a square root it does neither. So the spread of the draws is measured there and placed about the
observed value, which also corrects it where the draws' mean lies far from that value.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from netboot._util.arrays import Floats, in_blocks
from netboot._util.checks import first_few
from netboot.core.estimate import Estimate, mean_of, std_of
from netboot.core.support import Support

# The draws miss a value that is this factor, and this many standard errors, from their mean.
_FAR_FACTOR, _FAR_SCORE = 2.0, 2.0
_NEVER_VARIES = "every drawn network gives the same values, so this one cannot show how they vary"


def for_vertices(estimate: Estimate) -> Estimate:
    """Put a per-vertex estimate on the stable scale, and note the values that the draws miss."""
    lower, upper = estimate.term.support.lower, estimate.term.support.upper
    value, mean = np.abs(estimate.value), np.abs(estimate.mean)
    is_far = np.maximum(value, mean) > _FAR_FACTOR * np.minimum(value, mean)
    is_far &= np.abs(estimate.value - estimate.mean) > _FAR_SCORE * estimate.se
    notes = estimate.notes
    if is_far.any():
        rows = (estimate.names[i] for i in np.argsort(-value, kind="stable") if is_far[i])
        notes += (
            f"at {is_far.sum():,} of {len(value):,} vertices ({first_few(rows, 3)}), the draws' "
            "mean is under half or over twice the observed value: see bias. Their intervals are "
            "moved and scaled to the observed value.",
        )
    term, varies = replace(estimate.term, support=Support(lower, upper)), estimate.se > 0
    if not varies.any():
        return replace(estimate, term=replace(term, no_interval=_NEVER_VARIES))
    # A vertex that no draw moves may still move. The Poisson bound of these steps reaches about
    # as far as a typical vertex's interval.
    step = float(np.median(estimate.se[varies])) / 2
    shape = replace(estimate.shape, poisson_steps=(-step, step))
    return replace(estimate, term=term, shape=shape, notes=notes)


def vertex_limit(estimate: Estimate, z: Any, middle: Any) -> Any:
    """The limit at the normal score z, for one vertex or for all."""
    support, (centre, _, spread) = estimate.term.support, on_stable_scale(estimate, middle)
    end = _from_stable(centre + z * spread, support)
    end = np.where(estimate.se > 0, end, middle + estimate.shape.poisson_reach(z))
    return np.clip(end, support.lower, support.upper)[()]


def vertex_score(estimate: Estimate, null: float) -> float:
    """For one vertex, the score whose negative gives `null` as the limit."""
    support, gap = estimate.term.support, estimate.value - null
    if not gap or support.clip(null) != null:
        return math.copysign(math.inf, gap) if gap else 0.0
    if estimate.se == 0:
        return math.copysign(estimate.shape.poisson_score(gap), gap)
    centre, _, spread = on_stable_scale(estimate, estimate.value)
    return float((centre - to_stable(null, support)) / spread)


def on_stable_scale(estimate: Estimate, middle: Any) -> tuple[Any, Any, Any]:
    """The estimate of each expected value there, and the mean and the spread of its draws."""
    support = estimate.term.support

    def moments(replicates: Floats) -> Floats:
        drawn = to_stable(replicates, support)
        return np.stack([mean_of(drawn), std_of(drawn)], axis=-1)

    typical, spread = in_blocks(moments, estimate.replicates).T
    # The root of a mean exceeds the mean of the roots, and it is the first that is wanted.
    shift = to_stable(estimate.mean, support) - typical
    return to_stable(middle, support) + shift, typical, spread


def to_stable(values: Any, support: Support) -> Any:
    """The square root above one bound, and its arcsine between two."""
    if not support.has_link or support.lower == -math.inf:
        return values
    if support.upper == math.inf:
        return np.sqrt(np.maximum(values - support.lower, 0))
    shares = (values - support.lower) / (support.upper - support.lower)
    return np.arcsin(np.sqrt(np.clip(shares, 0, 1)))


def _from_stable(values: Any, support: Support) -> Any:
    if not support.has_link or support.lower == -math.inf:
        return values
    if support.upper == math.inf:
        return support.lower + np.maximum(values, 0) ** 2
    shares = np.sin(np.clip(values, 0, math.pi / 2)) ** 2
    return support.lower + (support.upper - support.lower) * shares
