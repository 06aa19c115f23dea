"""Exact numbers of copies of a motif in a graph. Copies need not be induced."""

import numpy as np

from netboot.arrays import Floats
from netboot.motifs.shapes import EDGE, K3, P3, Motif
from netboot.network.graph import Graph


def vertex_counts(graph: Graph, motif: Motif) -> Floats:
    """For each vertex, the number of copies that contain it."""
    if motif == K3:
        return graph.triangles.astype(np.float64)
    degrees = graph.degrees.astype(np.float64)
    if motif == EDGE:
        return degrees
    first, second = graph.edges
    ends = np.bincount(first, degrees[second], graph.n)
    ends += np.bincount(second, degrees[first], graph.n)
    return degrees * (degrees - 3) / 2 + ends


def total_count(graph: Graph, motif: Motif) -> float:
    """The number of copies."""
    if motif == EDGE:
        return float(graph.n_edges)
    if motif == P3:
        return float(graph.degrees @ (graph.degrees - 1) // 2)
    return float(vertex_counts(graph, motif).sum()) / motif.order
