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
    """The jackknife's estimate of a variance, with its double counting of edge noise removed.

    In Hoeffding's decomposition the variance is V₁ + V₂ + ..., where Vₖ is due to sets of k
    vertices.

    Attributes
    ----------
    influence : of each vertex, or of each group of them. Its squares sum to the jackknife variance.
    unbiased : the estimate of the whole sum, in which V₁ may come out negative.
    remainder : the estimate of V₂ + V₃ + ..., which is mostly edge noise.
    curvature : as `curvature_of` gives it.
    mc_error : the relative Monte Carlo error of the standard error, from deleting groups.
    overstatement : the most by which the standard error may exceed the true one, as a factor.
    bias : how far the statistic's mean at this size lies from that of a very large network.
    procedure : as in `Estimate`.
    """

    influence: Floats
    unbiased: float
    remainder: float
    curvature: float = 0.0
    mc_error: float = 0.0
    overstatement: float = 1.0
    bias: float = 0.0
    procedure: tuple[str, ...] = ()

    @property
    def variance(self) -> float:
        """V₁ is a variance, so an estimate of it below zero is taken as zero."""
        return max(self.unbiased, self.remainder, 0.0)

    @property
    def se(self) -> float:
        return math.sqrt(self.variance)

    @property
    def inflation(self) -> float:
        return math.sqrt(self.variance / self.remainder) if self.remainder > 0 else math.inf

    def for_share(self, share: float) -> "Spread":
        """The spread about the value of a finite network, of whose vertices this share was seen.

        The finite population correction of Vₖ is 1 - shareᵏ. The bias of the sample's value for
        the whole network's is added in squares.
        """
        remainder = self.remainder * (1 - share**2)
        of_vertices = (self.variance - self.remainder) * (1 - share)
        variance = of_vertices + remainder + (self.bias * (1 - share)) ** 2
        return replace(self, unbiased=variance, remainder=remainder)

    def shape(self, plan: Plan) -> Shape:
        return shape_of(plan, self.influence, self.variance, self.remainder, self.curvature)

    def replicates(self, plan: Plan, row: str, n_groups: int) -> Floats:
        # Influence is pooled as the deletions are, so that all model-free terms share weights.
        pooled = plan.design.pool(self.influence, n_groups)
        if not pooled.any():  # No single deletion moves the statistic, though larger ones do.
            pooled = np.linspace(-1, 1, len(pooled))
        return plan.values[row] + with_spread(deviations(plan, pooled), self.se)

    def estimate(self, plan: Plan, term: Traits, row: str, method: str = MODEL_FREE) -> Estimate:
        replicates = self.replicates(plan, row, plan.n_groups)
        return Estimate.of(plan, term, row, method, replicates, self.se)
