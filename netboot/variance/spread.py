"""A statistic's variance as the observed edges show it, with no model."""

import math
from dataclasses import dataclass, replace

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.estimate import MODEL_FREE, Estimate, Shape
from netboot.core.plan import Plan
from netboot.core.term import Traits
from netboot.variance.higher_moments import shape_of
from netboot.variance.reweighting import deviations, with_spread


@dataclass(frozen=True, eq=False)
class Spread:
    """The jackknife's view of a statistic, with its double counting removed.

    Attributes
    ----------
    influence : of each vertex, or of each group of them. Its squares sum to the jackknife variance.
    unbiased : the variance, which may come out too low to be true.
    remainder : the variance of pairs and larger sets, which is mostly edge noise.
    floor : the least that the variance is taken to be. None if the double counting was removed
        as a share of the jackknife's variance rather than as an amount, and so needs none.
    mc_error : the relative Monte Carlo error of the standard error, from deleting groups.
    curvature : as `curvature_of` gives it.
    is_jittery : whether any change to the graph moves the statistic, as with an algorithm's.
    drift : how far its mean at this size lies from that of a very large network.
    """

    influence: Floats
    unbiased: float
    remainder: float
    floor: float | None
    mc_error: float = 0.0
    curvature: float = 0.0
    is_jittery: bool = False
    drift: float = 0.0

    @property
    def se(self) -> float:
        return math.sqrt(max(self.unbiased, self.floor or 0.0))

    @property
    def inflation(self) -> float:
        return math.sqrt(max(self.se**2 / self.remainder, 1.0)) if self.remainder > 0 else math.inf

    def for_share(self, share: float) -> "Spread":
        """About the value of a finite network, of whose vertices this share was seen.

        Sets of k vertices keep 1 - shareᵏ of their variance, and the drift to full size adds to it.
        """
        remainder = self.remainder * (1 - share**2)
        of_vertices = (self.se**2 - self.remainder) * (1 - share)
        variance = of_vertices + remainder + (self.drift * (1 - share)) ** 2
        return replace(self, unbiased=variance, remainder=remainder, floor=None)

    def shape(self, plan: Plan) -> Shape:
        variance = None if self.floor is None else self.se**2
        return shape_of(plan, self.influence, variance, self.floor or 0.0, self.curvature)

    def replicates(self, plan: Plan, row: str, n_groups: int) -> Floats:
        # Pooled as the deletions are, so that all model-free terms share their weights.
        pooled = plan.design.pool(self.influence, n_groups)
        if not pooled.any():  # No single deletion moves it, though larger ones do.
            pooled = np.linspace(-1, 1, len(pooled))
        return plan.values[row] + with_spread(deviations(plan, pooled), self.se)

    def estimate(self, plan: Plan, term: Traits, row: str, method: str = MODEL_FREE) -> Estimate:
        replicates = self.replicates(plan, row, plan.n_groups)
        return Estimate.of(plan, term, row, method, replicates, self.se)
