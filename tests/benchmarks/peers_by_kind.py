"""The peers of per-vertex terms, and of terms on weighted, directed and two-mode networks."""

from functools import cached_property

import igraph
import networkit
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigs, eigsh
from scipy.spatial.distance import pdist, squareform

from tests.benchmarks.peers import Replicate, poisson_edges


class KindReplicate(Replicate):
    """A sparse graph of any kind. With two modes, the first half of the vertices are the rows."""

    def __init__(self, kind, positions, rng):
        self.kind, self.n, self.directed = kind, len(positions), kind == "directed"
        self.groups, self.ages = np.arange(self.n) % 2, np.arange(self.n) % 37 / 3
        if kind == "two-mode":
            is_row = (np.arange(self.n) < self.n // 2)[:, None]
            self.ends = poisson_edges(positions * is_row, rng, 2 * positions * ~is_row)
        else:
            self.ends = poisson_edges(positions, rng, positions / 2 if self.directed else None)
        self.weights = rng.gamma(2, 1, len(self.ends[0])) if kind == "weighted" else None

    @cached_property
    def half(self):
        values = np.ones(len(self.ends[0])) if self.weights is None else self.weights
        return sparse.csr_array((values, self.ends), shape=(self.n, self.n))

    @cached_property
    def matrix(self):
        return self.half if self.directed else self.half + self.half.T

    @cached_property
    def igraph(self):
        edges = zip(*(ends.tolist() for ends in self.ends), strict=True)
        return igraph.Graph(self.n, edges, directed=self.directed)

    @cached_property
    def networkit(self):
        networkit.setNumberOfThreads(1)
        ends = tuple(each.astype(np.uint64) for each in self.ends)
        return networkit.GraphFromCoo(ends, n=self.n, directed=self.directed)

    @property
    def listed(self):
        return None if self.weights is None else self.weights.tolist()

    @property
    def lengths(self):
        return None if self.weights is None else (1 / self.weights).tolist()

    @property
    def strengths(self):
        return sum(np.bincount(ends, self.weights, self.n) for ends in self.ends)


def _leading(r, **options):
    solve, which = (eigs, "LR") if r.directed else (eigsh, "LA")
    return solve(r.matrix.T, 1, which=which, tol=1e-8, **options)


def _pagerank(r):
    """By powers, to about the accuracy of igraph's."""
    ranks, shares = np.full(r.n, 1 / r.n), 0.85 / np.maximum(r.matrix.sum(axis=1), 1e-300)
    entering, change = r.matrix.T, 1.0
    while change > 1e-10:
        passed = entering @ (ranks * shares)
        passed += (1 - passed.sum()) / r.n
        ranks, change = passed, np.abs(passed - ranks).sum()
    return ranks


def _mixing(r):
    return np.bincount(2 * r.groups[r.ends[0]] + r.groups[r.ends[1]], r.weights)


def _local_clustering(r):
    if not r.directed:
        return r.igraph.transitivity_local_undirected(mode="zero", weights=r.listed)
    joined = r.half + r.half.T
    return (joined @ joined).multiply(joined).sum(axis=1)


def _common_rows(r):
    rows = r.half[: r.n // 2]
    return (rows @ rows.T).data


def _nestedness(r):
    common = (r.matrix @ r.matrix).tocoo()
    lower, higher = r.degrees[common.row], r.degrees[common.col]
    return (common.data / lower) @ (lower < higher)


def _between_groups(r, kernel):
    values, vectors = eigsh(r.matrix, 3, tol=1e-6)
    signs = 2.0 * r.groups - 1
    return signs @ squareform(kernel(pdist(vectors * np.abs(values) ** 0.5, "sqeuclidean"))) @ signs


# For each term, the ways to compute it. Terms that a peer would compute alike share a row.
PEERS = {
    "degree": [lambda r: r.strengths],
    "indegree": [lambda r: np.bincount(r.ends[1], minlength=r.n)],
    "local_clustering": [_local_clustering],
    "eigenvector_centrality": [_leading],
    "pagerank": [_pagerank, lambda r: r.igraph.pagerank(weights=r.listed)],
    "coreness": [
        lambda r: r.igraph.coreness(),
        lambda r: networkit.centrality.CoreDecomposition(r.networkit).run(),
    ],
    "closeness": [lambda r: r.igraph.closeness(weights=r.lengths)],
    "betweenness": [lambda r: r.igraph.betweenness(weights=r.lengths)],
    "avg_path_length": [lambda r: r.igraph.average_path_length(weights=r.lengths)],
    "diameter": [lambda r: r.igraph.diameter(weights=r.lengths)],
    "largest_component": [
        lambda r: np.bincount(csgraph.connected_components(r.half, False)[1]).max()
    ],
    "eigenvalue": [lambda r: _leading(r, return_eigenvectors=False)],
    "avg_clustering": [_local_clustering],
    "density": [lambda r: len(r.ends[0])],
    "mean_weight": [lambda r: r.weights.mean()],
    "degree_variance": [lambda r: r.degrees.var()],
    "assortativity": [lambda r: np.corrcoef(*(r.degrees[ends] for ends in r.ends))],
    "absdiff": [lambda r: np.abs(r.ages[r.ends[0]] - r.ages[r.ends[1]]).mean()],
    "nodemix": [_mixing],
    "modularity": [_mixing],
    "homophily": [_mixing],
    "reciprocity": [lambda r: r.half.multiply(r.half.T).nnz],
    "transitivity": [lambda r: (r.half @ r.half).multiply(r.half).sum()],
    "triad_census": [lambda r: r.igraph.triad_census()],
    "closure": [lambda r: np.sum(_common_rows(r) ** 2)],
    "nestedness": [_nestedness],
    "mmd": [lambda r: _between_groups(r, lambda squares: np.exp(-squares / squares.mean()))],
    "energy": [lambda r: _between_groups(r, np.sqrt)],
}
