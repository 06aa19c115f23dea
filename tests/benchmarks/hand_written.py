"""Whole fits with each hand-written routine, and with a library's in its place.

Run as `python -m tests.benchmarks.hand_written FOLDER`, where the folder holds the public networks.
Each replacement is appended to one file in a copy of the package, which a new process imports.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import netboot
from tests.benchmarks.timing import shown
from tests.tables import print_header, print_row

NUMPY_LOG = """
@helper
def logarithm(x):
    return np.log(x)
"""
NO_PREFETCH = """
@helper
def _look_ahead(key, step, ends, n, is_ordered, table, is_hashed):
    pass
"""
# The tolerance and the number of eigenvalues start low, which is ARPACK's quickest way to count.
EIGSH = """
from scipy.sparse.linalg import LinearOperator, eigsh

def _iterate(matrix, k, order, tolerance):
    operator = LinearOperator((matrix.n, matrix.n), matrix.multiply, dtype=float)
    values, vectors = eigsh(operator, k, which="LA" if order is _by_value else "LM", tol=tolerance)
    return values[order(values)], vectors[:, order(values)]

def count_beyond(matrix, bound, limit):
    for k in (4, limit):
        count = int(np.sum(np.abs(_iterate(matrix, k, _by_magnitude, 0.05)[0]) > bound))
        if count < k:
            break
    return count
"""
ARPACK_FOR_LEADING = """
def _iterate(graph, weighted, start, tolerance):
    solve, which = (linalg.eigs, "LR") if graph.directed else (linalg.eigsh, "LA")
    matrix = incident(graph, "in", weighted).to_sparse()
    values, vectors = solve(matrix, 1, which=which, v0=1.0 * start, tol=tolerance, ncv=14)
    return values[0].real, np.abs(vectors[:, 0])
"""
CENTRALITY = "eigenvector_centrality"
CASES = [
    ("Logarithm", "compiled/streams.py", NUMPY_LOG, "2000", "degree"),
    ("Prefetch", "compiled/rewiring.py", NO_PREFETCH, "100000", "null_test"),
    ("Thick restarts", "linalg/spectrum.py", EIGSH, "facebook_edges.csv", "transitivity"),
    ("Recurrence", "linalg/perron.py", ARPACK_FOR_LEADING, "football.gml", CENTRALITY),
    ("Power method", "linalg/perron.py", ARPACK_FOR_LEADING, "drosophila_left.csv", CENTRALITY),
]
FIT = """
import sys
import netboot as nb
from tests.benchmarks.timing import adjacency, rank_three_positions, seconds

folder, name, task = sys.argv[1:]
if name.isdigit():
    matrix = adjacency(rank_three_positions(int(name)))
else:
    matrix = nb.read_network(f"{folder}/{name}", weight=None).to_sparse()

def fit():
    if task == "null_test":
        return nb.null_test(matrix, "transitivity", n_draws=2, rng=0, n_jobs=1)
    return nb.NetworkBootstrap(matrix, task).fit(rng=0, n_jobs=1)

print(seconds(fit, repeats=4))
"""
ROOT = Path(netboot.__file__).parents[1]


def time_fit(root, *arguments):
    # The working directory comes first on the path, so its copy of the package is the one used.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", FIT, *arguments]
    return float(subprocess.check_output(command, cwd=root, env=environment))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    print_header("routine", "network", "fit", "with", "without", "ratio")
    for routine, file, replacement, *fit in CASES:
        with tempfile.TemporaryDirectory() as copy:
            package = shutil.copytree(ROOT / "netboot", Path(copy, "netboot"))
            with open(package / file, "a", encoding="utf-8") as source:
                source.write(replacement)
            without, own = time_fit(copy, folder, *fit), time_fit(ROOT, folder, *fit)
        print_row(routine, *fit, shown(own), shown(without), f"{without / own:.2f}")


if __name__ == "__main__":
    main()
