"""The uncertainty of differences between two networks on the same vertices.

The two are the layers of one draw, and a difference is one statistic of it. Deleting a vertex from
both at once gives a variance that holds however the two sets of edges depend on each other.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netboot._util.arrays import Ints
from netboot._util.checks import first_few
from netboot._util.progress import showing
from netboot.core.design import Design
from netboot.core.draw import Draw
from netboot.core.estimate import MODEL_FREE, Estimate
from netboot.core.plan import Plan, rows_of
from netboot.core.term import Term, Traits
from netboot.inference.thin_data import withhold_if_thin
from netboot.network.observations import Observations
from netboot.terms.layers import difference_between_layers
from netboot.terms.smooth import split_counts
from netboot.two_sample.exchanges import exchange_spreads
from netboot.variance.count_variance import count_spreads
from netboot.variance.deletion_variance import deletion_spreads
from netboot.variance.poisson_bound import poisson_steps
from netboot.variance.spread import Spread


def paired_differences(
    plans: Sequence[Plan], places: Sequence[Ints], rows: Sequence[str]
) -> dict[str, Estimate]:
    """First minus second, for those rows that have a model-free variance.

    `places` gives the paired vertices' places in each of the two networks.
    """
    layers = [_aligned(plan.observed, own) for plan, own in zip(plans, places, strict=True)]
    partners = {tuple(term.rows): term for term in plans[1].terms}
    terms = [
        term
        for term in plans[0].terms
        if set(term.rows) & set(rows) and tuple(term.rows) in partners
        if not (term.needs_positions or term.no_interval)
    ]
    if not terms:
        return {}
    n, sizes = layers[0].graph.n, [layer.graph.n_edges for layer in layers]
    if n < max(term.order for term in terms) or not all(sizes):
        raise ValueError(
            f"The networks share {n} vertices, with {sizes[0]} and {sizes[1]} edges among them, "
            "which is too few to compare."
        )
    with showing(plans[0].runner.progress), np.errstate(all="ignore"):
        differences = [difference_between_layers(t, partners[tuple(t.rows)]) for t in terms]
        observations = tuple(
            each.among(own)
            for plan, own in zip(plans, places, strict=True)
            for each in plan.design.observations
        )
        plan = _plan_of(plans, differences, Draw.of_layers(layers), observations)
        spreads = _spreads(plan)
        estimates = {
            row: _estimate(plan, Traits(name=row, support=term.support), spreads[row])
            for term in differences
            for row in term.rows
            if row in rows and row in spreads
        }
        estimates |= _with_poisson_bounds(plan, estimates)
        return {row: withhold_if_thin(each, plan) for row, each in estimates.items()}


def _aligned(observed: Draw, places: Ints) -> Draw:
    is_whole = np.array_equal(places, np.arange(observed.graph.n))
    return observed if is_whole else replace(observed.induced(places), is_observed=True)


def _spreads(plan: Plan) -> dict[str, Spread]:
    if plan.design.observations:
        # Each network has observations of its own, so only the vertices are deleted from both.
        return deletion_spreads(plan, plan.terms, plan.n_deletions)
    counts, others = split_counts(plan.terms)
    spreads = count_spreads(plan, counts)[0] if counts else {}
    return spreads | (exchange_spreads(plan, others) if others else {})


def _plan_of(
    plans: Sequence[Plan],
    differences: list[Term],
    both: Draw,
    observations: tuple[Observations, ...],
) -> Plan:
    gaps = np.hstack([term.evaluate(both) for term in differences])
    values = dict(zip(rows_of(differences), gaps.tolist(), strict=True))
    if undefined := [row for row, gap in values.items() if not np.isfinite(gap)]:
        raise ValueError(
            f"{first_few(undefined)} is undefined on the vertices that the networks share. "
            "Choose the other terms with terms=."
        )
    share = min(plan.design.share * both.graph.n / plan.n for plan in plans)
    design = Design(both.graph, share, observations=observations)
    return replace(plans[0], observed=both, terms=differences, values=values, design=design)


def _estimate(plan: Plan, term: Traits, spread: Spread) -> Estimate:
    if plan.design.share:
        spread = spread.for_share(plan.design.share)
    return Estimate.of(
        plan,
        term,
        term.name,
        MODEL_FREE,
        np.empty(0),
        spread.se,
        shape=spread.shape(plan),
        # Counts are pooled into the groups that other terms delete, so that all rows line up.
        influence=plan.design.pool(spread.influence, plan.n_deletions),
        procedure=spread.procedure,
    )


def _with_poisson_bounds(plan: Plan, estimates: dict[str, Estimate]) -> dict[str, Estimate]:
    """Networks that show no difference could still differ in a few edges, either way."""
    rows = {row for row, each in estimates.items() if each.se == 0 and plan.design.share < 1}
    degenerate = [term for term in plan.terms if rows & set(term.rows)]
    steps = {row: max(-down, up) for row, (down, up) in poisson_steps(plan, degenerate).items()}
    return {
        row: replace(each, shape=replace(each.shape, poisson_steps=(-steps[row], steps[row])))
        for row, each in estimates.items()
        if row in rows
    }
