"""The fit of a network that is a sum of observations, such as flocks, meetings or papers.

One observation adds many ties at once, so ties are not independent and the latent-space model does
not apply. The independent units are the observations, and the jackknife deletes those.
"""

from dataclasses import dataclass, replace

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.core.estimate import MODEL_FREE, Estimate, Shape, from_replicates
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.inference.vertex_intervals import for_vertices
from netboot.models.fit_methods import require_rows
from netboot.models.model import Outcome
from netboot.network.observations import Observations
from netboot.samplers.replicates import draw_replicates
from netboot.samplers.sampler import resample_strata
from netboot.variance.deletion import delete
from netboot.variance.jackknife import CorrectedJackknife

# Centring makes an influence value a little smaller than the change that it comes from.
_NEARLY_ALL = 0.9
_PER_VERTEX = (
    "The variance is that of the jackknife over observations, and the draws reweight the "
    "observations' influence. The quantiles are Student's, on {df:,} degrees of freedom."
)


def by_deleting_observations(plan: Plan) -> Outcome:
    """The corrected jackknife, over the observations and any vertices that the target redraws."""
    plan.design.require_enough_observations()
    groups, sizes = plan.design.all_groups(plan.n_deletions), [len(t.rows) for t in plan.terms]
    table = delete(plan, plan.terms, groups)
    is_by_vertex = np.repeat([term.per_vertex for term in plan.terms], sizes)
    jackknife = CorrectedJackknife.of(plan, plan.n_deletions, None, table[:, ~is_by_vertex])
    free = jackknife.estimates()
    require_rows(plan, [term for term in plan.terms if not term.per_vertex], free)
    weights, estimates, influences = _resampling_weights(plan, len(groups)), [], []
    for term, block in zip(plan.terms, np.hsplit(table, np.cumsum(sizes)[:-1]), strict=True):
        values = np.array([plan.values[row] for row in term.rows])
        if term.per_vertex:
            growth = _growth(plan, abs(values).sum(), np.nansum(abs(block), axis=1))
            influence = _vertex_influence(plan, values, block, len(groups[0]), growth)
            estimates.append(replace(_per_vertex(plan, term, influence, weights), growth=growth))
            continue
        for row, value, column in zip(term.rows, values, block.T, strict=True):
            own = plan.design.pool(jackknife.spreads[row].influence, plan.n_deletions)
            if not own.any():  # No single deletion moves the statistic, though larger ones do.
                own = np.linspace(-1, 1, len(own))
            draws = free[row].value + weights @ own * (free[row].se / np.linalg.norm(own))
            estimates.append(
                replace(free[row], replicates=draws, growth=_growth(plan, value, column))
            )
            influences.append(own)
    # The replicates share their weights, so they give the correlations of a term with many rows.
    loadings = None if is_by_vertex.any() else np.transpose(influences)
    return Outcome(estimates, loadings)


def by_resampling_observations(plan: Plan, observations: Observations) -> Outcome:
    """The usual bootstrap of observations. A resample lacks 37% of them, and so loses ties."""
    sampler = ObservationSampler(observations, None if plan.design.keeps_vertices else plan.n)
    table = draw_replicates(plan, plan.terms, sampler, range(plan.n_boot))
    estimates = [
        replace(each, term=each.term.without_link())
        for each in from_replicates(plan, plan.terms, table, "observations")
    ]
    return Outcome(estimates)


@dataclass(frozen=True, eq=False)
class ObservationSampler:
    """Draws the observations with replacement and, unless `n_nodes` is None, the vertices too."""

    observations: Observations
    n_nodes: int | None

    def draw(self, key: np.uint64) -> Draw:
        count = len(self.observations)
        drawn = self.observations.take(np.random.default_rng(~key).integers(count, size=count))
        origin = None
        if self.n_nodes is not None:
            drawn = drawn.among(origin := resample_strata(key, drawn.pairs, self.n_nodes))
        return Draw(drawn.graph, origin, observations=drawn)


def _resampling_weights(plan: Plan, size: int) -> Floats:
    """For each replicate, how often it draws each of the deleted groups, less one."""
    n_boot = plan.n_boot
    drawn = plan.seed.stream("replicates").integers(size, size=(n_boot, size))
    counts = np.bincount((drawn + size * np.arange(n_boot)[:, None]).ravel(), minlength=drawn.size)
    return counts.reshape(n_boot, size) - 1.0


def _growth(plan: Plan, value: float, without: Floats) -> float:
    """The relative change with one more observation, from the values without each group."""
    count, size = plan.design.groups(plan.n_deletions)[-1].shape
    change = np.ma.masked_invalid(1 - without[-count:] / value).mean()
    return float(np.ma.filled(change, 0.0)) / size


def _vertex_influence(
    plan: Plan, values: Floats, table: Floats, size: int, growth: float
) -> Floats:
    """From the values without each group of `size` observations. It overwrites the large table."""
    np.copyto(table, values, where=np.isnan(table))
    table -= table.mean(axis=0)
    # A term that grows with the observations, as a strength does, varies less on fewer of them.
    shrinkage = 1 - size * max(growth, 0.0)
    table *= -np.sqrt((plan.design.n_units - size) / (size * len(table))) / shrinkage
    return table


def _per_vertex(plan: Plan, term: Term, influence: Floats, weights: Floats) -> Estimate:
    values, df = np.array([plan.values[row] for row in term.rows]), len(influence) - 1
    replicates = influence.T @ weights.T
    replicates += values[:, None]
    np.clip(replicates, term.support.lower, term.support.upper, out=replicates)
    estimate = Estimate.of(
        plan,
        term.traits,
        term.rows,
        MODEL_FREE,
        replicates,
        np.hypot.reduce(influence),
        shape=_shape_of_vertices(values, influence, df),
        procedure=(_PER_VERTEX.format(df=df),),
    )
    return for_vertices(estimate)


def _shape_of_vertices(values: Floats, influence: Floats, df: int) -> Shape:
    """With the steps of a Poisson bound, since a rarely seen individual shows little variance.

    A vertex's step is the most that one deletion moves it, and the median over the vertices is
    used. A vertex that nothing moves is like those whose whole value rests on one observation.
    """
    steps = np.maximum(influence.max(axis=0), -influence.min(axis=0))
    is_moved = steps > 0
    if not is_moved.any():
        return Shape()
    rests_on_one = is_moved & (steps >= _NEARLY_ALL * abs(values))
    typical = float(np.median(steps[is_moved]))
    of_first = float(np.median(steps[rests_on_one])) if rests_on_one.any() else typical
    return Shape(df=df, poisson_steps=(0.0, of_first), unseen_step=typical)
