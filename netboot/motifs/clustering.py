"""Local clustering coefficients, which are 0 below degree 2."""

import numpy as np

from netboot._util.arrays import Floats, Ints, divide_or_zero
from netboot.compiled.triangles import remove_vertices, weigh_in_bits, weigh_in_lists
from netboot.motifs import triads
from netboot.network.graph import Graph
from netboot.network.incidence import neighbour_degrees, sums_at_ends

# Counting all triangles again takes at least this many steps for each edge.
_STEPS_TO_RECOUNT = 10


def clustering_of(graph: Graph, weighted: bool = False) -> Floats:
    """Fagiolo's (2007) coefficients if directed, and Barrat et al.'s (2004) if weighted."""
    degrees = graph.degrees
    if graph.directed:
        possible = degrees * (degrees - 1) - 2 * triads.mutual_degrees(graph)
        triangles = triads.closed_triads(graph) @ 2 ** triads.MUTUAL[triads.CLOSED]
        return triangles / np.maximum(possible, 1)
    if not weighted:
        return _closed_share(graph.triangles, degrees)
    closed, possible = np.zeros(graph.n), sums_at_ends(graph, graph.weights) * (degrees - 1)
    if graph.is_dense:
        weigh_in_bits(*graph.edges, np.asarray(graph.weights), graph.bits, closed)
    else:
        weigh_in_lists(*graph.edges, np.asarray(graph.weights), degrees, closed)
    return np.minimum(divide_or_zero(closed, possible), 1)


def mean_clustering_without(graph: Graph, deleted: Ints) -> float | None:
    """An undirected graph's mean coefficient without some vertices, by updating their neighbours.

    It is None where counting all the triangles again would be quicker.
    """
    if neighbour_degrees(graph)[deleted].sum() > _STEPS_TO_RECOUNT * graph.n_edges:
        return None
    degrees, triangles = graph.degrees.astype(np.int64), graph.triangles.copy()
    remove_vertices(*graph.csr, deleted, degrees, triangles)
    return _closed_share(triangles, degrees).sum() / (graph.n - len(deleted))


def _closed_share(triangles: Ints, degrees: Ints) -> Floats:
    return 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
