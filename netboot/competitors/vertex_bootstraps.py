"""Bootstraps that resample the vertices, and fit no model."""

import math
from typing import Any

import pandas as pd

from netboot._util.checks import check_integer
from netboot.competitors.competitor import SamplerBootstrap
from netboot.competitors.local_sampler import (
    MAX_VERTICES,
    MatrixSampler,
    nearest_vertices,
    smoothed,
)
from netboot.competitors.vertex_samplers import CopySampler
from netboot.core.plan import Plan
from netboot.samplers.sampler import Sampler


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


class LocalBootstrap(SamplerBootstrap):
    """Resample the vertices, and join two as often as the vertices most like them are joined.

    It compares all pairs of vertices, so it takes at most 10,000.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    n_neighbors : int, optional
        How many vertices count as like each one, itself included. By default √(n log n), as
        published. One gives the empirical graphon, and n an Erdős–Rényi graph. Smoothing shrinks
        the differences between vertices, so fewer give larger, and usually truer, standard errors.

    References
    ----------
    Zu, T. and Qin, Y. (2025). Local bootstrap for network data. Biometrika 112(1).

    Examples
    --------
    >>> import netboot as nb
    >>> nb.LocalBootstrap(nb.simulate.rdpg(100, rng=0)).n_neighbors
    22
    """

    title = "Local Bootstrap"
    method = "local"

    def __init__(
        self,
        network: Any,
        statistics: Any = None,
        data: pd.DataFrame | None = None,
        *,
        n_neighbors: int | None = None,
    ) -> None:
        super().__init__(network, statistics, data)
        n = self.network.n_nodes
        if n > MAX_VERTICES:
            raise ValueError(
                f"LocalBootstrap compares all pairs of vertices, so it takes at most "
                f"{MAX_VERTICES:,}, and this network has {n:,}. Use NetworkBootstrap or "
                "HistogramBootstrap."
            )
        if n_neighbors is None:
            n_neighbors = math.ceil(math.sqrt(n * math.log(n)))
        self.n_neighbors = check_integer("n_neighbors", n_neighbors)
        if self.n_neighbors > n:
            raise ValueError(f"n_neighbors must be at most the {n} vertices; got {n_neighbors}.")

    def _sampler(self, plan: Plan) -> tuple[Sampler, str]:
        graph = plan.observed.graph
        nearest = nearest_vertices(graph, self.n_neighbors, plan.seed.stream("ties"))
        description = f"from edge probabilities averaged over {self.n_neighbors} similar vertices"
        return MatrixSampler(smoothed(graph, nearest)), description
