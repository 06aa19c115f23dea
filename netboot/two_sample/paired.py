"""The uncertainty of differences between two networks on the same vertices.

The two are one object with two kinds of edge, and a difference is one statistic of it. So its
model-free variance holds however the two sets of edges depend on each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.checks import first_few
from netboot._util.progress import showing
from netboot.core.design import Design
from netboot.core.draw import Draw, Size
from netboot.core.estimate import MODEL_FREE, Estimate
from netboot.core.plan import Plan, rows_of
from netboot.core.support import Support
from netboot.core.term import GraphTerm, Term, Traits
from netboot.terms.counts import Count
from netboot.terms.expression import combine
from netboot.terms.smooth import CountTerm, split_counts
from netboot.two_sample.exchanges import exchange_spreads
from netboot.variance.count_variance import count_spreads
from netboot.variance.poisson_bound import poisson_steps
from netboot.variance.spread import Spread

# Under the null the vertices usually add nothing. A floor at the whole of the edge noise would keep
# only the upward errors in their part, and the test would reject 3% where it should 5%.
_MIN_SHARE = 0.75


def paired_differences(
    plans: Sequence[Plan], places: Sequence[Ints], rows: Sequence[str]
) -> dict[str, Estimate]:
    """First minus second, for those rows that have a model-free variance.

    `places` gives the paired vertices' places in each of the two networks.
    """
    draws = [_aligned(plan.observed, own) for plan, own in zip(plans, places, strict=True)]
    partners = {tuple(term.rows): term for term in plans[1].terms}
    pairs = [
        (term, partners[tuple(term.rows)])
        for term in plans[0].terms
        if set(term.rows) & set(rows) and tuple(term.rows) in partners
        if not (term.needs_positions or term.no_interval)
    ]
    if not pairs:
        return {}
    with showing(plans[0].runner.progress), np.errstate(all="ignore"):
        plan = _plan_of(plans, pairs, draws)
        counted = [pair for pair in pairs if not split_counts(pair)[1]]
        spreads: dict[str, Spread] = {}
        if counted:
            spreads |= count_spreads(plan, [_difference(pair, draws) for pair in counted])[0]
        if others := [pair for pair in pairs if pair not in counted]:
            spreads |= exchange_spreads(plan, others, draws)
        estimates = {
            row: _estimate(plan, row, spreads[row], _range_of(*pair))
            for pair in pairs
            for row in pair[0].rows
            if row in rows and row in spreads
        }
        return estimates | _with_poisson_bounds(plan, estimates)


def _aligned(observed: Draw, places: Ints) -> Draw:
    is_whole = np.array_equal(places, np.arange(observed.graph.n))
    return observed if is_whole else replace(observed.induced(places), is_observed=True)


def _plan_of(
    plans: Sequence[Plan], pairs: Sequence[tuple[Term, Term]], draws: Sequence[Draw]
) -> Plan:
    """Of the first network among the paired vertices, with the differences as its values."""
    graph, terms = draws[0].graph, [term for term, _ in pairs]
    if graph.n < max(term.order for term in terms) or not all(d.graph.n_edges for d in draws):
        raise ValueError(
            f"The networks share {graph.n} vertices, with {graph.n_edges} and "
            f"{draws[1].graph.n_edges} edges among them, which is too few to compare."
        )
    gaps = np.hstack([a.evaluate(draws[0]) - b.evaluate(draws[1]) for a, b in pairs])
    values = dict(zip(rows_of(terms), gaps.tolist(), strict=True))
    if undefined := [row for row, gap in values.items() if not np.isfinite(gap)]:
        raise ValueError(
            f"{first_few(undefined)} is undefined on the vertices that the networks share. "
            "Choose the other terms with terms=."
        )
    share = min(plan.design.share * graph.n / plan.n for plan in plans)
    return replace(
        plans[0],
        observed=Draw(graph, is_observed=True),
        terms=[_on_part(term, draws[0]) for term in terms],
        values=values,
        design=Design(graph, share),
    )


def _estimate(plan: Plan, row: str, spread: Spread, support: Support) -> Estimate:
    # Only what the vertices add beyond the edge noise makes the standard error erratic.
    term, shape = Traits(name=row, support=support), spread.shape(plan)
    spread = replace(spread, floor=_MIN_SHARE * spread.remainder)
    if plan.design.share:
        spread = spread.for_share(plan.design.share)
    return Estimate.of(plan, term, row, MODEL_FREE, np.empty(0), spread.se, shape=shape)


def _range_of(first: Term, second: Term) -> Support:
    a, b = first.support, second.support
    return Support(a.lower - b.upper, a.upper - b.lower, has_link=False)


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


def _on_part(term: Term, part: Draw) -> Term:
    """The term, for graphs on the vertices of a part of its network."""
    return GraphTerm(
        name=term.name,
        keys=term.keys,
        compute=lambda draw: term.evaluate(replace(part, graph=draw.graph, is_observed=False)),
        releases_gil=term.releases_gil,
        uses_weights=term.uses_weights,
    )


def _difference(pair: Sequence[Term], draws: Sequence[Draw]) -> CountTerm:
    """One function of the counts in both networks."""
    sides = [
        replace(term, counts=tuple(_CountIn(count, draw) for count in term.counts))
        for term, draw in zip(split_counts(pair)[0], draws, strict=True)
    ]
    (difference,), _ = split_counts([combine(sides, lambda values: values[0] - values[1])])
    is_linear = all(side.is_linear for side in sides)
    return replace(difference, name=pair[0].name, keys=pair[0].keys, is_linear=is_linear)


@dataclass(frozen=True)
class _CountIn(Count):
    """A count in one of the two networks, on whichever of the paired vertices a draw has."""

    count: Count
    network: Draw

    @property
    def order(self) -> int:
        return self.count.order

    def orders(self, size: Size) -> tuple[int, ...]:
        return self.count.orders(size)

    def possible(self, size: Size) -> float:
        return self.count.possible(size)

    def shares(self, draw: Draw) -> Floats:
        return self.count.shares(self._among(draw))

    def total(self, draw: Draw) -> float:
        return self.count.total(self._among(draw))

    def _among(self, draw: Draw) -> Draw:
        if draw.origin is None:
            return self.network
        if self.network not in draw.graph.memo:
            draw.graph.memo[self.network] = self.network.induced(draw.origin)
        return draw.graph.memo[self.network]
