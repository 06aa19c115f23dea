"""The delta method for a function of counts: how each vertex moves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.design import Design
from netboot.core.draw import Draw, Size
from netboot.terms.counts import Count
from netboot.terms.smooth import CountTerm

_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Linearization:
    """A term's counts on one graph: their `totals`, and each vertex's influence on each."""

    term: CountTerm
    size: Size
    totals: Floats
    influences: Sequence[Floats]

    @classmethod
    def of(cls, terms: Sequence[CountTerm], draw: Draw) -> list[Self]:
        """One for each term, with each count made once."""
        influences = count_influences(terms, draw)
        return [
            cls(term, draw.size, term.totals(draw), [influences[c] for c in term.counts])
            for term in terms
        ]

    @cached_property
    def slopes(self) -> Floats:
        return self.term.gradient(self.size, self.totals)

    @cached_property
    def tangent(self) -> Floats:
        """The influence that the delta method gives."""
        return weighted_sum(self.slopes, self.influences)

    def slope_change(self, shift: Floats) -> Floats:
        """How the slopes change, to first order, when the totals shift."""
        moved = self.term.gradient(self.size, self.totals + _STEP * shift)
        return (moved - self.slopes) / _STEP

    def leave_one_out(self, design: Design) -> Floats:
        """How far each vertex's removal lowers the term; the squares sum to the jackknife."""
        term, influence = self.term, self.tangent
        if not term.is_linear:
            rest = [
                np.where(abs(total - each) < 1e-9 * total, 0, total - each)
                for total, each in zip(self.totals, self.influences, strict=True)
            ]
            without = np.clip(
                term.function(self.size, *rest), term.support.lower, term.support.upper
            )
            value = term.function(self.size, *self.totals)
            influence = np.where(np.isfinite(without), value - without, influence)
        return design.standardize(influence)


def count_influences(terms: Sequence[CountTerm], draw: Draw) -> dict[Count, Floats]:
    counts = dict.fromkeys(count for term in terms for count in term.counts)
    return {count: count.influence(count.shares(draw), draw) for count in counts}


def weighted_sum(weights: Floats, rows: Sequence[Floats]) -> Floats:
    return np.asarray(sum(weight * row for weight, row in zip(weights, rows, strict=True)))


def gram(rows: Sequence[Floats]) -> Floats:
    # Row by row, so that a term's entry does not depend on which other rows there are.
    return np.array([[row @ other for other in rows] for row in rows])
