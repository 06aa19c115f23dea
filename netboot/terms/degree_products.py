"""The further counts that a correlation of degrees needs on directed and two-mode graphs."""

from dataclasses import dataclass

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.core.draw import Draw, Size
from netboot.network.incidence import Side, degrees_on, sums_across
from netboot.terms.counts import Count


class _OfFour(Count):
    @property
    def order(self) -> int:
        return 4


@dataclass(frozen=True)
class ArcTriples(_OfFour):
    """The sets of three arcs that leave one vertex, or that enter it."""

    side: Side

    def shares(self, draw: Draw) -> Floats:
        centre, leaf = _star_shares(degrees_on(draw.graph, self.side))
        ends = [leaf, np.zeros_like(leaf)]
        return centre + sums_across(draw.graph, *(ends if self.side == "in" else ends[::-1]))


@dataclass(frozen=True)
class EdgeTriples(_OfFour):
    """The sets of three edges that meet at a column, or else at a row."""

    at_column: bool

    def orders(self, size: Size) -> tuple[int, ...]:
        return (3, 1) if self.at_column else (1, 3)

    def shares(self, draw: Draw) -> Floats:
        centre, leaf = _star_shares(draw.graph.degrees * (draw.graph.modes == self.at_column))
        return centre + sums_across(draw.graph, leaf, leaf)


@dataclass(frozen=True)
class Zigzags(_OfFour):
    """The walks k ← i → j ← l along three distinct arcs. If k is l, it has two shares."""

    def shares(self, draw: Draw) -> Floats:
        graph, zeros = draw.graph, np.zeros(draw.graph.n)
        out, into = degrees_on(graph, "out"), degrees_on(graph, "in")
        ahead, behind = sums_across(graph, into - 1, zeros), sums_across(graph, zeros, out - 1)
        outer = sums_across(graph, behind, ahead) - into * (into - 1) - out * (out - 1)
        return (out - 1) * ahead + (into - 1) * behind + outer

    def without_each(self, draw: Draw) -> Floats:
        arcs = draw.graph.to_sparse()
        return super().without_each(draw) + ((arcs.T @ arcs) * arcs).sum(axis=1)


def _star_shares(degrees: Ints) -> tuple[Floats, Floats]:
    """The stars of three leaves that each vertex is the centre of, and those through one leaf."""
    through_leaf = (degrees - 1.0) * (degrees - 2.0) / 2 * (degrees > 0)
    return degrees * through_leaf / 3, through_leaf
