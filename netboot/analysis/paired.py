"""The uncertainty of differences between two networks on the same vertices.

The two are one object with two kinds of edge, and a difference is one statistic of it. So the
model-free variance applies as it stands, however the two sets of edges depend on each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netboot.arrays import Floats, Ints
from netboot.resampling.deletion import deletion_spreads
from netboot.resampling.estimate import Estimate
from netboot.resampling.overlap import count_spreads
from netboot.resampling.plan import Plan
from netboot.terms.base import Draw, GraphTerm, Term
from netboot.terms.counts import Count
from netboot.terms.expression import combine
from netboot.terms.smooth import CountTerm


@dataclass(frozen=True, eq=False)
class _Second:
    """The second network, with its vertices in the order of the first's."""

    observed: Draw

    def beside(self, draw: Draw) -> Draw:
        if draw.is_observed:
            return self.observed
        if self not in draw.graph.memo:
            draw.graph.memo[self] = self.observed.induced(
                draw.follow(np.arange(self.observed.graph.n))
            )
        return draw.graph.memo[self]

    def move(self, term: Term) -> Term:
        """The term, to be evaluated beside a draw of the first network."""
        if isinstance(term, CountTerm):
            return replace(term, counts=tuple(_CountBeside(count, self) for count in term.counts))
        return GraphTerm(
            compute=lambda draw: term.evaluate(self.beside(draw)), releases_gil=term.releases_gil
        )


@dataclass(frozen=True)
class _CountBeside(Count):
    count: Count
    second: _Second

    @property
    def order(self) -> int:
        return self.count.order

    def possible(self, n: int) -> int:
        return self.count.possible(n)

    def shares(self, draw: Draw) -> Floats:
        return self.count.shares(self.second.beside(draw))

    def influence(self, shares: Floats) -> Floats:
        return self.count.influence(shares)


def paired_differences(
    first: Plan, second: Plan, order: Ints, rows: Sequence[str]
) -> dict[str, Estimate]:
    """First minus second, for those rows that have a model-free variance.

    `order` gives the place in the second network of each vertex of the first.
    """
    other = _Second(replace(second.observed.induced(order), is_observed=True))
    others = {term.name: term for term in second.terms}
    terms = [
        replace(
            combine([term, other.move(others[term.name])], _minus), name=term.name, keys=term.keys
        )
        for term in first.terms
        if set(term.rows) & set(rows)
        and not term.needs_positions
        and term.keys == others[term.name].keys
    ]
    values = {row: first.values[row] - second.values[row] for term in terms for row in term.rows}
    plan = replace(first, terms=terms, values=values)
    counts = [term for term in terms if isinstance(term, CountTerm)]
    with np.errstate(all="ignore"):
        spreads = count_spreads(plan, counts).by_name if counts else {}
        if rest := [term for term in terms if term not in counts]:
            spreads |= deletion_spreads(plan, rest, plan.n_groups)
        return {
            row: spreads[row].shape(plan, term, spreads[row].estimate(plan, term, row))
            for term in terms
            for row in term.rows
            if row in spreads and not spreads[row].is_stepped
        }


def _minus(values: Sequence[Any]) -> Any:
    return values[0] - values[1]
