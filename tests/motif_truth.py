"""Every small graph, and sums over its copies by plain enumeration."""

from functools import cache
from itertools import permutations

import networkx as nx
import numpy as np

from netboot.motifs.motif import Motif

ATLAS = [shape for shape in nx.graph_atlas_g()[:53] if len(shape) >= 2]
ALL_MOTIFS = [Motif.parse(shape.edges, order=len(shape)) for shape in ATLAS]
COUNTED = [m for m, g in zip(ALL_MOTIFS, ATLAS, strict=True) if not nx.number_of_isolates(g)]
CONNECTED = [m for m, g in zip(ALL_MOTIFS, ATLAS, strict=True) if nx.is_connected(g)]


@cache
def ordered_tuples(n, order):
    return np.array(list(permutations(range(n), order)), dtype=int).reshape(-1, order)


def edge_products(matrix, motif, tuples):
    products = np.ones(len(tuples))
    for a, b in motif.edges:
        products *= matrix[tuples[:, a], tuples[:, b]]
    return products


def brute_vertex_counts(matrix, motif, weights=None):
    tuples = ordered_tuples(len(matrix), motif.order)
    products = edge_products(matrix, motif, tuples)
    if weights is not None:
        products *= weights[tuples].prod(axis=1)
    sums = np.bincount(tuples.ravel(), products.repeat(motif.order), len(matrix))
    return sums / motif.n_automorphisms
