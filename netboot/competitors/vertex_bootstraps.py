"""Bootstraps that resample the vertices, and keep the observed edges between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from netboot._util.arrays import Ints
from netboot.competitors.competitor import SamplerBootstrap
from netboot.core.draw import Draw
from netboot.core.plan import Plan
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.samplers.sampler import Sampler, resample_strata


class EmpiricalGraphonBootstrap(SamplerBootstrap):
    """Resample the vertices, and keep the edges between them.

    Two copies of one vertex are never joined.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.

    References
    ----------
    Green, A. and Shalizi, C. R. (2022). Bootstrapping exchangeable random graphs. Electronic
    Journal of Statistics 16(1).

    Examples
    --------
    >>> import netboot as nb
    >>> res = nb.EmpiricalGraphonBootstrap(nb.simulate.rdpg(100, rng=0)).fit(rng=0)
    >>> res.methods["density"]
    'empirical graphon'
    """

    title = "Empirical Graphon Bootstrap"
    method = "empirical graphon"
    takes_every_kind = True

    def _sampler(self, plan: Plan) -> tuple[Sampler, str]:
        description = "by resampling the vertices; two copies of one are never joined"
        return CopySampler(plan.observed.graph, 0.0), description


class VertexBootstrap(SamplerBootstrap):
    """Resample the vertices, keep the edges between them, and join copies of one at random.

    Two copies of one vertex take the value of a random pair of the observed network. With two
    modes they are of one mode, and so never joined.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.

    References
    ----------
    Snijders, T. A. B. and Borgatti, S. P. (1999). Non-parametric standard errors and tests for
    network statistics. Connections 22(2).

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> nb.VertexBootstrap(nx.complete_graph(20), "~ density").fit(rng=0).bse.tolist()
    [0.0]
    """

    title = "Vertex Bootstrap"
    method = "vertex"
    takes_every_kind = True

    def _sampler(self, plan: Plan) -> tuple[Sampler, str]:
        graph = plan.observed.graph
        description = "by resampling the vertices; two copies of one are joined as a random pair is"
        if graph.modes is not None:
            return CopySampler(graph, 0.0), "by resampling the rows and the columns"
        return CopySampler(graph, graph.skeleton.density), description


@dataclass(frozen=True)
class CopySampler:
    """Draws vertices with replacement. Two copies of one are joined with `twin_chance`.

    Joined copies take what a random joined pair has: one arc or two, weights and attributes.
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


def _twins(origin: Ints) -> Ints:
    """Each pair of places that hold the same vertex, in a column."""
    places = np.argsort(origin, kind="stable").astype(np.int32)
    ranked = origin[places]
    pairs = [np.empty((2, 0), np.int32)]
    for gap in range(1, np.bincount(origin).max()):
        same = np.flatnonzero(ranked[gap:] == ranked[:-gap])
        pairs.append(np.array([places[same], places[same + gap]]))
    return np.hstack(pairs)
