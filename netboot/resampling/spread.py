"""A statistic's variance as the observed edges show it, with no model."""

import math
from dataclasses import dataclass

from netboot.arrays import Floats
from netboot.resampling.estimate import Estimate
from netboot.resampling.plan import Plan
from netboot.resampling.weights import deviations, with_shape, with_spread
from netboot.terms.base import Term
from netboot.terms.smooth import CountTerm

MODEL_FREE = "model-free"


@dataclass(frozen=True, eq=False)
class Spread:
    """The jackknife's view of a statistic, with its double counting removed.

    Attributes
    ----------
    influence : of each vertex, or of each group of them. Its squares sum to the jackknife variance.
    first_order : the variance that single vertices explain.
    remainder : the variance of pairs and larger sets, which is mostly edge noise.
    noise : the relative Monte Carlo error of the standard error, from deleting groups.
    is_stepped : whether the statistic moves in steps, where the jackknife is not consistent.
    """

    influence: Floats
    first_order: float
    remainder: float
    noise: float = 0.0
    is_stepped: bool = False

    @property
    def se(self) -> float:
        return math.sqrt(self.first_order + self.remainder)

    def shape(self, plan: Plan, term: Term, estimate: Estimate) -> Estimate:
        """Give an estimate the skew and the tails that the influence shows."""
        if not isinstance(term, CountTerm):  # Its correction is a share, not an amount.
            return with_shape(plan, estimate, self.influence)
        excess = float(self.influence @ self.influence) - self.se**2
        return with_shape(plan, estimate, self.influence, excess, self.remainder)

    def estimate(self, plan: Plan, term: Term, row: str, method: str = MODEL_FREE) -> Estimate:
        # Pooled as the deletions are, so that all model-free terms share their weights.
        pooled = plan.pool(self.influence, plan.n_groups)
        replicates = plan.values[row] + with_spread(deviations(plan, pooled), self.se)
        return Estimate.of(plan, term, row, method, replicates, self.se)
