"""The U-statistic bootstrap of Levin and Levina's section 3."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.checks import NetbootWarning
from netboot.core.estimate import Estimate
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.core.u_statistic import Latent, Projection, UStatistic
from netboot.latent.denoising import Embedder
from netboot.samplers.sampler import resample
from netboot.variance.higher_moments import shape_of
from netboot.variance.reweighting import deviations, with_spread
from netboot.variance.spread import Spread

Weights = Literal["additive", "efron", "resample"]


@dataclass(frozen=True, eq=False)
class UStatisticBootstrap:
    """Reweights positions. If they are denoised, `noisy` holds them as they were."""

    plan: Plan
    latent: Latent
    noisy: Latent | None
    weights: Weights

    @classmethod
    def of(cls, plan: Plan, embed: Embedder, weights: Weights, n_tuples: int | None) -> Self:
        used, noisy = (
            Latent(each.positions, each.signs, plan.seed, n_tuples)
            for each in (embed(plan.observed.graph), embed.noisy(plan.observed.graph))
        )
        return cls(plan, used, noisy if embed.debias else None, weights)

    def estimate(self, term: Term, form: UStatistic, spread: Spread | None) -> Estimate:
        """`spread` is the corrected jackknife's view of the term, if it has one."""
        plan, n = self.plan, self.plan.n
        projection = form.project(self.latent)
        influence = projection.influence
        added, noisy_influence = projection.remainder, influence
        if self.noisy is not None:
            noise, noisy_influence = self._edge_noise(form, projection, self.noisy, spread)
            added += noise
            # A vertex's own tuples make up the mean that it is compared with.
            influence = influence * (math.sqrt(n * (n - 1)) / max(n - term.order, 1))

        replicates = self._reweighted(form, projection.value, influence)
        if added > 0:
            if not noisy_influence.any():
                noisy_influence = np.linspace(-1, 1, n)
            noise_draws = deviations(plan, noisy_influence, "edge noise")
            replicates = replicates + with_spread(noise_draws, math.sqrt(added))
        se = None
        if self.noisy is not None and self.weights == "additive":
            se = math.sqrt(influence @ influence + added)
            replicates = projection.value + with_spread(replicates, se)

        traits = replace(term.traits, caveat=_degeneracy_caveat(term, projection))
        extras: dict[str, Any] = {"notes": _sampling_note(projection)}
        if se is not None:
            extras["procedure"] = (
                "The variance of the additive bootstrap is taken from its closed form, so it has "
                "no Monte Carlo error.",
            )
        if spread is None:
            extras |= {"shape": shape_of(plan, noisy_influence), "influence": noisy_influence}
        return Estimate.of(plan, traits, term.rows[0], "ustat", replicates, se, **extras)

    def _edge_noise(
        self, form: UStatistic, projection: Projection, noisy: Latent, spread: Spread | None
    ) -> tuple[float, Floats]:
        """The variance that edges add to that of the positions, and influence that includes it."""
        if spread is not None:
            return spread.remainder, spread.influence
        # Estimated positions carry each edge's noise twice: once at either end.
        influence = form.project(noisy).influence
        excess = influence @ influence - projection.influence @ projection.influence
        return max(float(excess), 0.0) / 2, influence

    def _reweighted(self, form: UStatistic, value: float, influence: Floats) -> Floats:
        plan, latent, n = self.plan, self.latent, self.plan.n
        if self.weights == "additive":
            return value + deviations(plan, influence)
        seed, distinct = plan.seed, self.weights == "efron"

        def job(chunk: range) -> Floats:
            origins = (resample(key, n, n) for key in seed.keys(chunk))
            return np.array([form.reweigh(latent, origin, distinct) for origin in origins])

        return plan.runner.run(job, range(plan.n_boot), "replicates")


def _degeneracy_caveat(term: Term, projection: Projection) -> str | None:
    if not projection.is_degenerate:
        return None
    caveat = (
        "the kernel is degenerate, or nearly so, and its limit is not normal; the standard error "
        "includes the second-order variance, but the interval is only approximate"
    )
    warnings.warn(f"{term.name}: {caveat}.", NetbootWarning, stacklevel=2)
    return caveat


def _sampling_note(projection: Projection) -> tuple[str, ...]:
    if projection.n_tuples is None:
        return ()
    return (
        f"the latent side is an incomplete U-statistic of {projection.n_tuples:,} tuples for each "
        "vertex. Their Monte Carlo variance is subtracted.",
    )
