"""Induced per-vertex counts of all connected subgraphs, against ORCA: same numbers, how fast?

Run as `python -m tests.benchmarks.subgraphs FOLDER`, where the folder holds socfb-Caltech36.mtx
and jazz.net. The target is a fifth of ORCA's time. `orca-graphlets` is a port of ORCA to pure
Python, so the ratio says nothing about the original in C++.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from orca import orca_nodes
from scipy import sparse

import netboot as nb
from netboot.motifs.observed import vertex_counts
from netboot.motifs.shapes import density_expansion
from netboot.network.graph import Graph
from tests.motif_truth import CONNECTED

CASES = {"socfb-Caltech36.mtx": 4, "jazz.net": 5}
FIRST_ORBIT = {4: 4, 5: 15}
TARGET = 0.2


def induced_counts(n, edges, motifs):
    graph = Graph(n, edges=edges)
    shares = {m: vertex_counts(graph, m) / m.copies_in_complete(m.order) for m in motifs}
    return [
        sum(value * shares[m] for m, value in density_expansion(motif, induced=True)[1].items())
        for motif in motifs
    ]


def orbits(n, edge_list, order):
    return orca_nodes(np.array(edge_list), n, order)[:, FIRST_ORBIT[order] :]


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def compare(path, order):
    upper = sparse.triu(nb.read_network(path).to_sparse(), format="coo")
    n, edges = upper.shape[0], (upper.row.astype(np.int32), upper.col.astype(np.int32))
    motifs = [motif for motif in CONNECTED if motif.order == order]
    first, counts = timed(induced_counts, n, edges, motifs)
    later = np.median([timed(induced_counts, n, edges, motifs)[0] for _ in range(9)])
    theirs, by_orbit = timed(orbits, n, np.column_stack(edges), order)
    for motif, ours in zip(motifs, counts, strict=True):
        own_orbits = orbits(order, motif.edges, order).any(axis=0)
        np.testing.assert_array_equal(np.round(ours), by_orbit[:, own_orbits].sum(axis=1))
    print(
        f"{path.name}, {len(motifs)} subgraphs on {order} vertices: ORCA {theirs:.2f} s, "
        f"netboot {later:.4f} s (first call {first:.2f} s), ratio {later / theirs:.4f}"
    )
    return later / theirs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if max(compare(folder / name, order) for name, order in CASES.items()) > TARGET:
        raise SystemExit(f"Slower than {TARGET} of ORCA's time.")
