"""Counts on each kind of network at a million vertices, and single terms against igraph.

python -m tests.benchmarks.kinds [large] [terms]
"""

import argparse
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import netboot as nb
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.terms.binding import bind_terms
from tests.benchmarks.scale import python
from tests.benchmarks.timing import adjacency, rank_three_positions, shown
from tests.studies.scenarios import DATA
from tests.tables import print_header, print_row

# Each fit gets a process of its own, so that its peak memory is its own.
LARGE_FIT = """
import resource, sys, time
from scipy import sparse
import netboot as nb

_, path, formula = sys.argv
matrix = sparse.load_npz(path)
rows, columns = matrix.shape
nb.NetworkBootstrap(matrix[: rows // 50, : columns // 50], formula).fit()
start = time.process_time()
nb.NetworkBootstrap(matrix, formula).fit(rng=0, n_jobs=1)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start, peak / (2**30 if sys.platform == "darwin" else 2**20))
"""


def matrices(n=1_000_000):
    """Each has n vertices and 10 n edges or arcs, so its mean degree is 20."""
    rng, plain = np.random.default_rng(0), adjacency(rank_three_positions(n))
    yield "undirected", plain, ["density + triangle_density + transitivity"]
    upper = sparse.triu(plain, format="csr")
    upper.data = rng.lognormal(size=upper.nnz)
    yield "weighted", upper + upper.T, ["density + mean_weight + mean_strength"]
    # A pair is dropped, mutual or one way, so that a third of the arcs are returned.
    tails, heads = upper.nonzero()
    state = rng.choice(4, upper.nnz, p=[1 / 6, 1 / 3, 1 / 3, 1 / 6])
    forward, back = state & 1 > 0, state & 2 > 0
    arcs = np.r_[tails[forward], heads[back]], np.r_[heads[forward], tails[back]]
    directed = sparse.csr_array((np.ones(len(arcs[0])), arcs), (n, n))
    yield "directed", directed, ["density + reciprocity + transitivity", "triad_census"]
    table = adjacency(rank_three_positions(n, 20 / 0.48))[: n * 2 // 5, n * 2 // 5 :]
    yield "two-mode", table, ["density + closure"]


def large():
    print_header("kind", "terms", "default fit", "ratio", "peak memory", "ratio")
    reference = None
    with tempfile.TemporaryDirectory() as folder:
        for kind, matrix, formulas in matrices():
            sparse.save_npz(path := Path(folder) / "network.npz", matrix, compressed=False)
            for formula in formulas:
                output = python(LARGE_FIT, path, formula, OPENBLAS_NUM_THREADS="1").stdout
                duration, peak = map(float, output.split())
                reference = reference or (duration, peak)
                times = shown(duration), f"{duration / reference[0]:.1f}"
                memory = f"{peak:.2f} GiB", f"{peak / reference[1]:.1f}"
                print_row(kind, f"`{formula}`", *times, *memory)


def cpu_seconds(function, repeats):
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=repeats))


def evaluate_afresh(term, graph):
    """From the bare edges, as for a replicate. igraph's time leaves out building its graph."""
    bare = Graph(graph.n, directed=graph.directed, weights=graph.weights, edges=graph.edges)
    return [each.evaluate(Draw(bare)) for each in term]


def lengths(graph):
    return 1 / np.array(graph.es["weight"])


IN_IGRAPH = {
    "triad_census": lambda g: g.triad_census(),
    "betweenness": lambda g: g.betweenness(),
    "closeness": lambda g: g.closeness(mode="in"),
    "pagerank": lambda g: g.pagerank(),
    "coreness": lambda g: g.coreness(),
    "betweenness(weighted=True)": lambda g: g.betweenness(weights=lengths(g)),
    "closeness(weighted=True)": lambda g: g.closeness(mode="in", weights=lengths(g)),
}
CENTRALITIES = ["betweenness", "closeness", "pagerank", "coreness"]
WEIGHTED = ["betweenness(weighted=True)", "closeness(weighted=True)"]
CASES = [
    ("email-Eu-core.txt", {"directed": True}, ["triad_census", *CENTRALITIES]),
    ("socfb-Caltech36.mtx", {}, CENTRALITIES),
    ("facebook_combined.txt", {}, CENTRALITIES),
    ("out.moreno_propro", {}, CENTRALITIES),
    ("asnr_337.graphml", {}, WEIGHTED),
    ("drosophila_left.csv", {}, WEIGHTED),
]


def terms():
    print_header("network", "term", "netboot", "igraph", "ratio")
    for file, options, sources in CASES:
        network = nb.read_network(DATA / file, **options)
        for source in sources:
            ours = cpu_seconds(
                partial(evaluate_afresh, bind_terms(source, network), network.graph), 5
            )
            theirs = cpu_seconds(partial(IN_IGRAPH[source], network.to_igraph()), 3)
            print_row(file, f"`{source}`", shown(ours), shown(theirs), f"{theirs / ours:.1f}")


def main():
    parts = {part.__name__: part for part in (large, terms)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
