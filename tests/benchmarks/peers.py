"""What a careful user writes today, with NumPy, SciPy, igraph and NetworKit.

Peers draw from the true positions, so unlike netboot they pay for no embedding.
"""

from functools import cached_property

import igraph
import networkit
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh

MOST_DENSE = 2000


class Replicate:
    """One drawn graph. Each form is built only if a statistic asks for it."""

    def __init__(self, positions, groups, rng):
        self.n = len(positions)
        origin = rng.integers(self.n, size=self.n)
        self.groups = groups[origin]
        if self.n <= MOST_DENSE:
            points = positions[origin].astype(np.float32)
            drawn = rng.random((self.n, self.n), np.float32) < np.dot(points, points.T)
            self.upper = np.triu(drawn, 1)
        else:
            self.ends = poisson_edges(positions[origin], rng)

    @cached_property
    def ends(self):
        return np.divmod(np.flatnonzero(self.upper), self.n)

    @cached_property
    def degrees(self):
        return sum(np.bincount(ends, minlength=self.n) for ends in self.ends)

    @cached_property
    def dense(self):
        return (self.upper | self.upper.T).astype(np.float32)

    @cached_property
    def half(self):
        return sparse.csr_array((np.ones(len(self.ends[0])), self.ends), shape=(self.n, self.n))

    @cached_property
    def matrix(self):
        return self.half + self.half.T

    @cached_property
    def igraph(self):
        # Several times faster than handing igraph an array.
        return igraph.Graph(self.n, zip(*(ends.tolist() for ends in self.ends), strict=True))

    @cached_property
    def networkit(self):
        ends = tuple(each.astype(np.uint64) for each in self.ends)
        return networkit.GraphFromCoo(ends, n=self.n)

    @cached_property
    def square(self):
        return self.dense @ self.dense.T

    @property
    def triangles(self):
        if self.n <= MOST_DENSE:
            return np.vdot(self.square, self.dense) / 6
        return (self.half @ self.half).multiply(self.half).sum()

    @property
    def pairs_at_distance(self):
        """By BLAS, one product for each step."""
        reached = self.dense + np.eye(self.n, dtype=np.float32)
        totals = [self.n, np.count_nonzero(reached)]
        while totals[-2] < totals[-1] < self.n**2:
            reached = (reached @ self.dense + reached > 0).astype(np.float32)
            totals.append(np.count_nonzero(reached))
        return np.diff(totals, prepend=self.n)


def poisson_edges(positions, rng, receivers=None):
    """A Poisson number of edges for each dimension, less loops and repeats; or of arcs."""
    n, codes, is_directed = len(positions), [], receivers is not None
    for sides in zip(positions.T, (receivers if is_directed else positions).T, strict=True):
        count = rng.poisson(sides[0].sum() * sides[1].sum() / (1 if is_directed else 2))
        first, second = (
            np.repeat(np.arange(n), rng.multinomial(count, side / side.sum())) for side in sides
        )
        rng.shuffle(second)
        if not is_directed:
            first, second = np.minimum(first, second), np.maximum(first, second)
        codes.append((first * n + second)[first != second])
    codes = np.sort(np.concatenate(codes))
    return np.divmod(codes[np.diff(codes, prepend=-1) > 0], n)


def _mean_distance(counts):
    return counts @ np.arange(len(counts)) / counts.sum()


def _networkit_distances(r):
    networkit.setNumberOfThreads(1)
    distances = networkit.distance.APSP(r.networkit).run().getDistances(asarray=True)
    return distances[(distances > 0) & (distances < r.n)].mean()


def _networkit_transitivity(r):
    networkit.setNumberOfThreads(1)
    return networkit.globals.ClusteringCoefficient.exactGlobal(r.networkit)


def _transitivity(r):
    return 6 * r.triangles / (r.degrees @ (r.degrees - 1))


def _within(r):
    return np.count_nonzero(r.groups[r.ends[0]] == r.groups[r.ends[1]])


def _modularity(r):
    shares = np.bincount(r.groups, r.degrees) / r.degrees.sum()
    return _within(r) / len(r.ends[0]) - shares @ shares


def _dense_only(function):
    return lambda r: function(r) if r.n <= MOST_DENSE else NotImplemented


def _four_cycles(r):
    common = r.square if r.n <= MOST_DENSE else (r.matrix @ r.matrix).data
    return (np.vdot(common, common) - 2 * r.degrees @ r.degrees + r.degrees.sum()) / 8


# For each term, the ways to compute it. Terms that differ by a constant factor share a row.
PEERS = {
    "density": {
        "NumPy": lambda r: np.count_nonzero(r.upper) if r.n <= MOST_DENSE else len(r.ends[0])
    },
    "triangles": {
        "SciPy or BLAS": lambda r: r.triangles,
        "igraph": lambda r: r.igraph.transitivity_undirected(),
    },
    "subgraph('C4', induced=False)": {"SciPy or BLAS": _four_cycles},
    "subgraph('K4')": {
        "igraph": lambda r: len(r.igraph.cliques(4, 4)) if r.n > MOST_DENSE else NotImplemented
    },
    "transitivity": {
        "igraph": lambda r: r.igraph.transitivity_undirected(),
        "NetworKit": _networkit_transitivity,
        "SciPy or BLAS": _transitivity,
    },
    "avg_clustering": {
        "igraph": lambda r: r.igraph.transitivity_avglocal_undirected("zero"),
        "SciPy or BLAS": _dense_only(
            lambda r: np.mean(
                (r.square * r.dense).sum(1) / np.maximum(r.degrees * (r.degrees - 1), 1)
            )
        ),
    },
    "assortativity": {
        "NumPy": lambda r: np.corrcoef(r.degrees[np.r_[r.ends]], r.degrees[np.r_[r.ends[::-1]]])
    },
    "degree_variance": {"NumPy": lambda r: r.degrees.var()},
    "degree_moment(3)": {"NumPy": lambda r: np.mean((r.degrees - r.degrees.mean()) ** 3)},
    "randic": {"NumPy": lambda r: np.sum(1 / np.sqrt(r.degrees[r.ends[0]] * r.degrees[r.ends[1]]))},
    "degree_centralization": {"NumPy": lambda r: (r.degrees.max() - r.degrees).sum()},
    "nodematch('group')": {"NumPy": _within},
    "modularity('group')": {"NumPy": _modularity},
    "avg_path_length": {
        "igraph": lambda r: r.igraph.average_path_length(),
        "NetworKit": _networkit_distances,
        "SciPy or BLAS": _dense_only(lambda r: _mean_distance(r.pairs_at_distance)),
    },
    "efficiency": {
        "igraph": lambda r: np.mean(r.igraph.harmonic_centrality()),
        "SciPy or BLAS": _dense_only(lambda r: r.pairs_at_distance),
    },
    "diameter": {
        "igraph": lambda r: r.igraph.diameter(),
        "NetworKit": lambda r: networkit.distance.Diameter(r.networkit, 1).run().getDiameter(),
    },
    "largest_component": {
        "SciPy or BLAS": lambda r: np.bincount(
            csgraph.connected_components(r.half, False)[1]
        ).max(),
        "NetworKit": lambda r: networkit.components.ConnectedComponents(r.networkit).run(),
    },
    "eigenvalue(1)": {"SciPy or BLAS": lambda r: eigsh(r.matrix, 1, which="LA", tol=1e-8)[0]},
}
