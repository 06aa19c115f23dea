"""Replicates that reweight each vertex's influence, and build no graph."""

import math

import numpy as np
from scipy import special

from netboot._util.arrays import Bits, Floats
from netboot.compiled import sampling
from netboot.core.plan import MAX_GROUPS, Plan
from netboot.core.support import REAL, Support


def deviations(plan: Plan, influence: Floats, purpose: str = "replicates") -> Floats:
    """Σ (Wᵢ - 1) influenceᵢ under multinomial weights W, for each replicate.

    Many vertices are first pooled at random, which changes neither the variance nor the skew.
    """
    pooled = plan.design.pool(influence - influence.mean(), MAX_GROUPS)
    if len(pooled) < len(influence) and pooled.any():
        pooled = pooled * (influence.std() * math.sqrt(len(influence)) / np.linalg.norm(pooled))
    return resampled_sums(plan.seed.keys(range(plan.n_boot), purpose), pooled)[0]


def inside(replicates: Floats, support: Support) -> Floats:
    """Replicates within the range.

    If some stray, all move to the quantiles of the gamma or beta distribution that has their mean
    and spread, in the same order. Without a link function they are only cut off.
    """
    lowest, highest = (each.reduce(replicates, None, initial=np.nan) for each in (np.fmin, np.fmax))
    if not (lowest < support.lower or highest > support.upper):
        return replicates
    mean, variance = float(np.nanmean(replicates)), np.nanvar(replicates, ddof=1)
    if support.scale_at(mean) == REAL or np.isnan(replicates).any() or replicates.ndim > 1:
        return replicates.clip(support.lower, support.upper)
    levels = (replicates.argsort().argsort() + 0.5) / len(replicates)
    above, width = mean - support.lower, support.upper - support.lower
    if math.isinf(width):
        return support.lower + special.gammaincinv(above**2 / variance, levels) * variance / above
    # No distribution on the range has more variance than one on its two ends, where this is 0.
    concentration = max(above * (width - above) / variance - 1, 0.1) / width
    shares = special.betaincinv(concentration * above, concentration * (width - above), levels)
    return support.lower + width * shares


def with_spread(values: Floats, se: float) -> Floats:
    """Centre the values, and give them exactly this standard deviation."""
    spread = values.std(ddof=1)
    return (values - values.mean()) * (se / spread if spread else 0.0)


def resampled_sums(keys: Bits, values: Floats) -> Floats:
    """The sum and the sum of squares of each key's resample, in two rows."""
    sums, scratch = np.empty((2, len(keys))), np.empty(len(values), np.uint64)
    sampling.resample_sums(keys, np.ascontiguousarray(values), scratch, sums)
    return sums
