"""Sums over edges of a function of their two ends' attributes: numbers, or groups."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_args
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from netboot._util.arrays import Flags, Floats, Ints
from netboot.core.draw import Draw
from netboot.core.u_statistic import Latent
from netboot.network.incidence import Side, incident, sums_at_ends
from netboot.terms.counts import LatentCount
from netboot.terms.edge_sums import EdgeSum, TotalWeight, edge_weights

Value = TypeVar("Value")


def remember(draw: Draw, owner: object, name: Any, compute: Callable[[], Value]) -> Value:
    """Cache a result on the draw's graph, for as long as its `owner` exists."""
    own = draw.graph.memo.setdefault("by owner", WeakKeyDictionary()).setdefault(owner, {})
    if name not in own:
        own[name] = compute()
    return own[name]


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
    """xᵢᵃ xⱼᵇ for an arc from i to j. An undirected edge takes the mean of both directions."""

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


@dataclass(frozen=True, eq=False)
class EdgesWithin(AttributeSum):
    """Edges whose ends are in the same group, which must be `level` if that is given."""

    codes: Ints
    level: int | None = None

    def of_each_edge(self, draw: Draw) -> Flags:
        codes = draw.follow(self.codes)
        first, second = (codes.take(ends) for ends in draw.graph.edges)
        return first == second if self.level is None else (first == second) & (first == self.level)


@dataclass(frozen=True, eq=False)
class WithinByChance(AttributeSum):
    """The expected number of edges within groups under the configuration model.

    It is no sum over edges, so it is linearized: an edge's value is the derivative of the total in
    that edge's weight. The total is homogeneous of degree 1, so by Euler's theorem these values,
    times the weights, add up to it.
    """

    codes: Ints

    def of_each_edge(self, draw: Draw) -> Floats:
        codes, (first, second) = draw.follow(self.codes), draw.graph.edges
        sent, received = self._volume_shares(draw)
        return (received - sent @ received)[codes].take(first) + sent[codes].take(second)

    def total(self, draw: Draw) -> float:
        graph, (sent, received) = draw.graph, self._volume_shares(draw)
        whole = TotalWeight().total(draw) if self.weighted else graph.n_edges
        return float(whole * (sent @ received))

    def without_each(self, draw: Draw) -> Floats:
        """Deleting a vertex takes its arcs from its own group's volume and its neighbours'."""
        graph, codes = draw.graph, draw.follow(self.codes)
        groups = sparse.csr_array((np.ones(graph.n), codes, np.arange(graph.n + 1)))
        arcs = incident(graph, "out", self.weighted).to_sparse()
        out, into = arcs.sum(axis=1), arcs.sum(axis=0)
        sent, received = out @ groups, into @ groups
        unsent = arcs.T @ groups + groups.multiply(out[:, None])
        unreceived = arcs @ groups + groups.multiply(into[:, None])
        products = sent @ received - unsent @ received - unreceived @ sent
        products += (unsent * unreceived).sum(axis=1)
        return products / (out.sum() - out - into) / (1 if graph.directed else 2)

    def _volume_shares(self, draw: Draw) -> list[Floats]:
        """Each group's share of the arcs' tails, and of their heads."""
        graph, codes = draw.graph, draw.follow(self.codes)

        def compute() -> list[Floats]:
            if not (self.weighted or graph.directed):
                strengths = [graph.degrees * 1.0] * 2
            else:
                weights = graph.weights if self.weighted else None
                strengths = [sums_at_ends(graph, weights, side) for side in get_args(Side)]
            return [np.bincount(codes, each) / each.sum() for each in strengths]

        return remember(draw, self, "volumes", compute)


class _Expected(LatentCount):
    """A count's expected value given the positions, on an undirected network without weights."""

    def expected_shares(self, latent: Latent) -> tuple[Floats, int | None]:
        ones = np.ones(len(latent.positions))
        return self._shares(_ExpectedEdges(latent, ones, ones))[None], None

    def expected_total(self, latent: Latent, origin: Ints, distinct: bool) -> float:
        copies = np.bincount(origin, minlength=len(origin)).astype(float)
        edges = _ExpectedEdges(latent, copies, copies if distinct else np.ones(len(origin)))
        return float(copies @ self._shares(edges)) / 2

    def _shares(self, edges: "_ExpectedEdges") -> Floats:
        raise NotImplementedError


class LatentEdgesWithin(EdgesWithin, _Expected):
    def _shares(self, edges: "_ExpectedEdges") -> Floats:
        shares = edges.degrees_within(self.codes)
        return shares if self.level is None else shares * (self.codes == self.level)


class LatentWithinByChance(WithinByChance, _Expected):
    def _shares(self, edges: "_ExpectedEdges") -> Floats:
        degrees = edges.neighbour_sums(np.ones(len(self.codes)))
        volumes = np.bincount(self.codes, edges.copies * degrees) / (edges.copies @ degrees)
        own = volumes[self.codes]
        return (own - volumes @ volumes) * degrees + edges.neighbour_sums(own)


@dataclass(frozen=True)
class _ExpectedEdges:
    """Expected edges in a resample that has so many `copies` of each vertex.

    `excluded` is the number of a vertex's own copies, itself included, that it cannot be joined to.
    """

    latent: Latent
    copies: Floats
    excluded: Floats

    def neighbour_sums(self, values: Floats) -> Floats:
        return self._towards((self.copies * values) @ self.latent.positions, values)

    def degrees_within(self, codes: Ints) -> Floats:
        sums = [np.bincount(codes, self.copies * axis) for axis in self.latent.positions.T]
        return self._towards(np.array(sums, float).T[codes], 1.0)

    def _towards(self, total_position: Floats, own: Floats | float) -> Floats:
        positions = self.latent.positions
        others = total_position - (self.excluded * own)[:, None] * positions
        return (positions * others) @ self.latent.signs
