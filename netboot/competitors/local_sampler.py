"""Zu and Qin's local bootstrap: edge probabilities averaged over each vertex's nearest ones."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints
from netboot._util.progress import resume
from netboot.compiled import neighbours, sampling
from netboot.compiled.adjacency import blank_rows
from netboot.compiled.pacing import run_paced
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.samplers.sampler import resample

MAX_VERTICES = 10_000
_PRODUCTS_PER_BLOCK = 100_000_000


@dataclass(frozen=True, eq=False)
class MatrixSampler:
    """Draws vertices with replacement, and edges from the probabilities between them."""

    probabilities: Floats

    def draw(self, key: np.uint64) -> Draw:
        n = len(self.probabilities)
        origin = np.sort(resample(key, n, n))  # In order, the matrix is read from start to end.
        rows = blank_rows(n, n)
        neighbours.draw_from_matrix(key, self.probabilities, origin, rows)
        sampling.mirror(rows, np.empty(64, np.uint64))
        return Draw(Graph(n, bits=rows), origin)


def nearest_vertices(graph: Graph, k: int, rng: np.random.Generator) -> Ints:
    """For each vertex, the k whose numbers of common neighbours with third ones are most alike.

    It is among them itself. Ties, which abound in sparse networks, are broken at random.
    """
    common, distances = np.zeros((2, graph.n, graph.n), np.int16)
    run_paced(neighbours.common_at_pairs, graph.n, "neighbours", *graph.csr, common)
    resume(lambda u: neighbours.largest_gaps(u, common, distances), graph.n, "comparing vertices")
    np.fill_diagonal(distances, -1)
    nearest = np.empty((graph.n, k), np.int32)
    for vertex, row in enumerate(distances):
        nearest[vertex] = np.argpartition(row + rng.random(graph.n), k - 1)[:k]
    return nearest


def smoothed(graph: Graph, nearest: Ints) -> Floats:
    """For each pair, the share of edges between the one's nearest vertices and the other's."""
    n, k = nearest.shape
    starts = np.arange(n + 1, dtype=np.int32) * k
    members = sparse.csr_array((np.ones(n * k, np.float32), nearest.ravel(), starts), shape=(n, n))
    adjacency, edges = graph.to_sparse().astype(np.float32), np.empty((n, n), np.float32)
    n_rows = max(_PRODUCTS_PER_BLOCK // (n * k), 1)

    def smooth_rows(first: int) -> int:
        rows = slice(first, min(first + n_rows, n))
        edges[rows] = (members @ (members[rows] @ adjacency).T.toarray("C")).T / k**2
        return rows.stop

    resume(smooth_rows, n, "smoothing")
    return edges
