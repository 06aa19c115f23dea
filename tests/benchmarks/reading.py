"""Reading an edge list of ten million rows, against pandas.read_csv on the same file.

python -m tests.benchmarks.reading [rows]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import netboot as nb
from tests.benchmarks.timing import seconds


def edge_lists(n_edges):
    """Edges in random order, each pair in one direction only, at a mean degree of 20."""
    rng, n = np.random.default_rng(0), n_edges // 10
    source = rng.integers(n, size=n_edges)
    target = (source + rng.integers(1, n // 2, n_edges)) % n
    edges = pd.DataFrame({"source": source, "target": target})
    yield "numbered", edges, {}
    yield "numbered, directed", edges, {"directed": True}
    yield "numbered, with counts", edges.assign(weight=rng.integers(1, 50, n_edges)), {}
    yield "numbered, with reals", edges.assign(weight=rng.random(n_edges).round(6) + 1), {}
    names = np.array([f"user{number}" for number in range(n)], object)
    yield "named", pd.DataFrame({"source": names[source], "target": names[target]}), {}


def shortest_times(readers):
    """Each one's best time in 12 s of taking turns. The cost of fresh memory varies widely."""
    rounds = []
    while np.sum(rounds) < 12:
        rounds.append([seconds(reader) for reader in readers])
    return np.min(rounds, axis=0)


def main(n_edges=10_000_000):
    print("| Edge list | pandas.read_csv | read_network | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path, written = Path(folder, "edges.csv"), None
        for name, edges, options in edge_lists(n_edges):
            if edges is not written:
                (written := edges).to_csv(path, index=False)
            readers = partial(pd.read_csv, path), partial(nb.read_network, path, **options)
            theirs, ours = shortest_times(readers)
            print(f"| {name} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
