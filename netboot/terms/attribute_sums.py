"""Sums over edges of something that the attributes of their two ends decide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.terms.counts import Count
from netboot.terms.edge_sums import EdgeSum, TotalWeight, edge_count

Value = TypeVar("Value")


def remember(draw: Draw, owner: object, name: Any, compute: Callable[[], Value]) -> Value:
    """Keep a result with the graph, but only while the term that it belongs to exists."""
    own = draw.graph.memo.setdefault("by owner", WeakKeyDictionary()).setdefault(owner, {})
    if name not in own:
        own[name] = compute()
    return own[name]


def pair_jump(graph: Graph, weighted: bool) -> float:
    """The `jump_size` of the pairs' values, which is what one more tie adds to a sum over edges.

    A pair's value is the sum over both of its arcs, since these may come and go together.
    """
    values, n_pairs = edge_weights(graph, weighted), graph.n_pairs // (1 + graph.directed)
    if graph.directed:
        reverse = reverse_arcs(graph)
        values = (values + values[reverse] * (reverse >= 0))[reverse < np.arange(len(values))]
    if len(values) == n_pairs and not np.ptp(values):  # Nothing varies, but a tie could be lost.
        return float(values[0])
    return jump_size(values - values.sum() / n_pairs, n_pairs - len(values))


def jump_size(residuals: Floats, n_zeros: int = 0) -> float:
    """2 Σr² / Σ|r|: the gap between two values that would give the residuals' first two moments.

    It is 1 for binary data, and the size-biased mean weight for sparse data. `n_zeros` more
    residuals are left out of the array. They are equal, and bring the sum of all to zero.
    """
    rest = residuals.sum() / n_zeros if n_zeros else 0.0
    absolute = abs(residuals).sum() + n_zeros * abs(rest)
    return float(2 * (residuals @ residuals + n_zeros * rest**2) / absolute) if absolute else 0.0


def all_edges(graph: Graph, weighted: bool) -> Count:
    return TotalWeight() if weighted else edge_count(graph)


def edge_weights(graph: Graph, weighted: bool) -> Floats:
    return np.asarray(graph.weights, float) if weighted else np.ones(graph.n_edges)


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeSum(EdgeSum):
    """If `weighted`, each edge's value is multiplied by its weight."""

    weighted: bool = False

    def of_each_edge(self, draw: Draw) -> Any:
        raise NotImplementedError

    def values(self, draw: Draw) -> Floats:
        values = self.of_each_edge(draw)
        if self.weighted:
            return values * edge_weights(draw.graph, True)
        return np.asarray(values, float)

    def total(self, draw: Draw) -> float:
        return remember(draw, self, "total", lambda: EdgeSum.total(self, draw))

    def shares(self, draw: Draw) -> Floats:
        return remember(draw, self, "shares", lambda: EdgeSum.shares(self, draw))


@dataclass(frozen=True, eq=False)
class EndPowers(AttributeSum):
    """A power of the tail's number times one of the head's. An edge takes its two ways' mean."""

    numbers: Floats
    powers: tuple[int, int]

    def of_each_edge(self, draw: Draw) -> Floats:
        numbers, (first, second) = draw.follow(self.numbers), draw.graph.edges
        tails, heads = self.powers
        if tails == heads:
            return (numbers**tails).take(first) * (numbers**heads).take(second)
        powered = numbers ** (tails + heads)
        if draw.graph.directed:
            return powered.take(first if tails else second)
        return (powered / 2).take(first) + (powered / 2).take(second)


@dataclass(frozen=True, eq=False)
class EndGaps(AttributeSum):
    """The absolute difference between the two ends' numbers."""

    numbers: Floats

    def of_each_edge(self, draw: Draw) -> Floats:
        numbers, (first, second) = draw.follow(self.numbers), draw.graph.edges
        return abs(numbers.take(first) - numbers.take(second))
