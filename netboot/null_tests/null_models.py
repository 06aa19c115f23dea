"""Null models: uniform draws from the networks that share something with the observed one."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import sparse

from netboot._util.seeds import Seed
from netboot.core.draw import Draw
from netboot.network.dyad_index import on_same_vertices, pairs_at, unordered_pairs_at
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.network.observations import Observations
from netboot.null_tests.rewired import RewiredSampler
from netboot.samplers.sampler import Sampler

Null = Literal["degree", "edges", "dyads", "labels"]


def null_sampler(
    graph: Graph, null: Null, seed: Seed, observations: Observations | None = None
) -> Sampler:
    if null == "labels":
        return _Relabelled(graph)
    if observations is not None:
        return _ShuffledMembers.fit(observations, null, seed)
    sampler: Sampler
    if null == "degree":
        sampler = RewiredSampler.fit(graph, seed)
    elif null == "dyads" and graph.directed:
        sampler = _SameDyads(graph, int((reverse_arcs(graph) >= 0).sum()) // 2)
    else:  # Without direction, the census of dyads is the number of edges.
        sampler = _SameEdges(graph)
    return _WithEdgeValues(graph, sampler) if graph.has_edge_values else sampler


@dataclass(frozen=True, eq=False)
class _ShuffledMembers:
    """The data-stream permutation, which keeps the groups' sizes and the individuals' sightings.

    Those are the degrees of the two-mode graph of memberships, whose rows are the groups.
    """

    observations: Observations
    memberships: Sampler

    @classmethod
    def fit(cls, observations: Observations, null: Null, seed: Seed) -> Self:
        if observations.members is None or null != "degree":
            raise ValueError(
                "This network was made from observations, so a null model may not move its ties "
                "one by one. Use null='labels'; or, if it was made from groups, the default, "
                "null='degree', which shuffles their members."
            )
        (rows, columns), (count, n) = observations.members.nonzero(), observations.members.shape
        edges = rows.astype(np.int32), (columns + count).astype(np.int32)
        graph = Graph(count + n, modes=np.arange(count + n) >= count, edges=edges)
        return cls(observations, RewiredSampler.fit(graph, seed))

    def draw(self, key: np.uint64) -> Draw:
        rows, columns = np.sort(self.memberships.draw(key).graph.edges, axis=0)
        count, n = len(self.observations), self.observations.pairs.n
        members = sparse.csr_array((np.ones(len(rows)), (rows, columns - count)), (count, n))
        return Draw(self.observations.with_members(members).graph)


@dataclass(frozen=True, eq=False)
class _SameEdges:
    graph: Graph

    def draw(self, key: np.uint64) -> Draw:
        graph = self.graph
        numbers = np.random.default_rng(key).choice(graph.n_pairs, graph.n_edges, replace=False)
        return Draw(on_same_vertices(graph, *pairs_at(graph, numbers)))


@dataclass(frozen=True, eq=False)
class _SameDyads:
    """As many mutual, one-way and empty pairs as the graph has."""

    graph: Graph
    n_mutual: int

    def draw(self, key: np.uint64) -> Draw:
        graph, rng = self.graph, np.random.default_rng(key)
        n_joined = graph.n_edges - self.n_mutual
        low, high = unordered_pairs_at(rng.choice(math.comb(graph.n, 2), n_joined, replace=False))
        arcs = np.where(rng.random(n_joined) < 0.5, [low, high], [high, low])
        return Draw(on_same_vertices(graph, *np.hstack([arcs, arcs[::-1, : self.n_mutual]])))


@dataclass(frozen=True, eq=False)
class _Relabelled:
    """The same structure, in which each vertex takes the place of a random one of its mode."""

    graph: Graph

    def draw(self, key: np.uint64) -> Draw:
        rng, places = np.random.default_rng(key), np.empty(self.graph.n, np.int64)
        for stratum in self.graph.by_mode:
            places[stratum] = rng.permutation(stratum)
        return Draw(self.graph.induced(places))


@dataclass(frozen=True, eq=False)
class _WithEdgeValues:
    """Permutes the observed weights and edge attributes over another sampler's edges."""

    graph: Graph
    sampler: Sampler

    def draw(self, key: np.uint64) -> Draw:
        graph, draw = self.graph, self.sampler.draw(key)
        order = np.random.default_rng(~key).permutation(graph.n_edges)
        draw.graph.weight_name = graph.weight_name
        draw.graph.weights = None if graph.weights is None else graph.weights[order]
        draw.graph.edge_data = None if graph.edge_data is None else graph.edge_data.take(order)
        return draw
