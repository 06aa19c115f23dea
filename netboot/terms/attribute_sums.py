"""Sums over edges of something that the attributes of their two ends decide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.terms.counts import Count
from netboot.terms.edge_sums import EdgeSum, TotalWeight, edge_count

Value = TypeVar("Value")


def remember(draw: Draw, owner: object, name: Any, compute: Callable[[], Value]) -> Value:
    """Keep a result with the graph, but only while the term that it belongs to exists."""
    own = draw.graph.memo.setdefault("by owner", WeakKeyDictionary()).setdefault(owner, {})
    if name not in own:
        own[name] = compute()
    return own[name]


def all_edges(graph: Graph, weighted: bool) -> Count:
    return TotalWeight() if weighted else edge_count(graph)


def edge_weights(graph: Graph, weighted: bool) -> Floats:
    return np.asarray(graph.weights, float) if weighted else np.ones(graph.n_edges)


def weight_unit(graph: Graph, weighted: bool) -> float:
    """About one edge's weight. It is a power of 2, so dividing by it rounds nothing."""
    return 2.0 ** np.ceil(np.log2(np.mean(edge_weights(graph, True)))) if weighted else 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeSum(EdgeSum):
    """If `weighted`, each edge counts as many times as its weight holds `unit`."""

    weighted: bool = False
    unit: float = 1.0

    def of_each_edge(self, draw: Draw) -> Any:
        raise NotImplementedError

    def values(self, draw: Draw) -> Floats:
        values = self.of_each_edge(draw)
        if self.weighted:
            return values * edge_weights(draw.graph, True) / self.unit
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
