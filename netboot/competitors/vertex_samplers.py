"""Samplers that choose vertices, and keep the observed edges between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from netboot._util.arrays import Ints
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.samplers.sampler import resample_strata, split_size


@dataclass(frozen=True)
class CopySampler:
    """Draws vertices with replacement. Two copies of one are joined with `twin_chance`.

    They then get all that a random joined pair has: one arc or two, weights and attributes.
    """

    graph: Graph
    twin_chance: float

    def draw(self, key: np.uint64) -> Draw:
        origin = resample_strata(key, self.graph, self.graph.n)
        copied = self.graph.copied(origin)
        if self.twin_chance:
            twins, generator = _twins(origin), np.random.default_rng(key)
            joined = twins[:, generator.random(twins.shape[1]) < self.twin_chance]
            copied = self._with_edges(copied, *self._like_observed(joined, generator))
        return Draw(copied, origin)

    @cached_property
    def _pairs(self) -> Ints:
        """One arc of each joined pair."""
        return np.flatnonzero(reverse_arcs(self.graph) < np.arange(self.graph.n_edges))

    def _like_observed(self, pairs: Ints, generator: np.random.Generator) -> tuple[Ints, Ints]:
        """The edges or arcs of these pairs, and the observed one that each stands for."""
        if not self.graph.directed:
            return pairs, generator.integers(self.graph.n_edges, size=pairs.shape[1:])
        pairs = generator.permuted(pairs, axis=0)
        donors = generator.choice(self._pairs, pairs.shape[1])
        mates = reverse_arcs(self.graph)[donors]
        return np.hstack([pairs, pairs[::-1, mates >= 0]]), np.r_[donors, mates[mates >= 0]]

    def _with_edges(self, graph: Graph, edges: Ints, donors: Ints) -> Graph:
        edges, observed = np.hstack([graph.edges, edges]), self.graph
        joined = Graph(
            graph.n, directed=graph.directed, weight_name=graph.weight_name, edges=tuple(edges)
        )
        if observed.weights is not None:
            joined.weights = np.r_[graph.weights, observed.weights[donors]]
        if observed.edge_data is not None:
            joined.edge_data = pd.concat([graph.edge_data, observed.edge_data.take(donors)])
        return joined


@dataclass(frozen=True)
class SubsetSampler:
    """Draws `size` distinct vertices, or keeps each with the chance that gives as many on average.

    A random size is redrawn until it is at least `smallest`, and leaves some vertex out. Two
    modes divide it as they do the whole.
    """

    graph: Graph
    size: int
    is_random: bool = False
    smallest: int = 2

    def vertices(self, key: np.uint64) -> Ints:
        n, generator = self.graph.n, np.random.default_rng(key)
        size = 0 if self.is_random else self.size
        while self.is_random and not self.smallest <= size < n:
            size = generator.binomial(n, self.size / n)
        parts = zip(self.graph.strata, split_size(self.graph, size), strict=True)
        return np.concatenate(
            [own[generator.choice(len(own), count, replace=False)] for own, count in parts]
        )

    def draw(self, key: np.uint64) -> Draw:
        vertices = self.vertices(key)
        return Draw(self.graph.induced(vertices), vertices)


def _twins(origin: Ints) -> Ints:
    """Each pair of places that hold the same vertex, in a column."""
    places = np.argsort(origin, kind="stable").astype(np.int32)
    ranked = origin[places]
    pairs = [np.empty((2, 0), np.int32)]
    for gap in range(1, np.bincount(origin).max()):
        same = np.flatnonzero(ranked[gap:] == ranked[:-gap])
        pairs.append(np.array([places[same], places[same + gap]]))
    return np.hstack(pairs)
