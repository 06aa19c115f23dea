"""The default fit on large networks, and the time to a first summary. Linux or macOS.

python -m tests.benchmarks.scale [sizes] [startup]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from scipy import sparse
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from tests.benchmarks.timing import adjacency, rank_three_positions, seconds, shown
from tests.tables import print_header, print_row

# Each size gets a process of its own, so that its peak memory is its own.
LARGE_FIT = """
import resource, sys, time
from scipy import sparse
import netboot as nb

formula = "~ density + triangle_density + transitivity + subgraph('K3', normalized=True)"
nb.NetworkBootstrap(nb.simulate.rdpg(5000, sparsity=0.02, rng=0), formula).fit()
matrix = sparse.load_npz(sys.argv[1])
start = time.process_time()
nb.NetworkBootstrap(matrix, formula).fit(rng=0, n_jobs=1)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start, peak / (2**30 if sys.platform == "darwin" else 2**20))
"""
README_EXAMPLE = Path(__file__).parents[2] / "examples" / "quickstart.py"


def python(code, *arguments, **environment):
    # Through a shell, since a direct child would start from this process's peak memory.
    command = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)


def children_seconds():
    """The processor time of the processes that this one has waited for."""
    return sum(os.times()[2:4])


def sizes(folder):
    print_header("vertices", "default fit", "`eigsh`", "ratio", "peak memory")
    for n in (40_000, 100_000, 400_000, 1_000_000):
        matrix = adjacency(rank_three_positions(n))
        sparse.save_npz(path := folder / "network.npz", matrix, compressed=False)
        with threadpool_limits(1):
            reference = seconds(partial(eigsh, matrix, k=3, tol=1e-6), repeats=2)
        runs = (python(LARGE_FIT, path, OPENBLAS_NUM_THREADS="1").stdout.split() for _ in range(3))
        ours, peak = min((float(duration), float(memory)) for duration, memory in runs)
        print_row(
            f"{n:,}", shown(ours), shown(reference), f"{ours / reference:.1f}", f"{peak:.2f} GiB"
        )


def startup(folder):
    reference = seconds(partial(python, "import statsmodels.api"), 5, children_seconds)
    first, cached = [], []
    for attempt in range(3):
        run = partial(
            python, README_EXAMPLE.read_text("utf-8"), NUMBA_CACHE_DIR=str(folder / str(attempt))
        )
        first.append(seconds(run, 1, children_seconds))
        cached.append(seconds(run, 1, children_seconds))
    print_header("a new process", "time", "over `import statsmodels.api`", "over a cached run")
    for name, duration in (("first ever use", min(first)), ("kernels cached", min(cached))):
        ratios = (f"{duration / other:.2f}" for other in (reference, min(cached)))
        print_row(name, shown(duration), *ratios)


def main():
    parts = {part.__name__: part for part in (sizes, startup)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
