"""Every term on every kind of network, through each call that users wait for. Seconds on one core.

python -m tests.benchmarks.every_term VERTICES [TERM ...] [--n-boot 1000]

The networks have hubs, a geometry and a mean degree near 12. A dash marks a call that is refused.
"""

import argparse
import io
import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

import netboot as nb
from netboot.terms.registry import TERMS
from tests.benchmarks.timing import seconds
from tests.tables import print_header, print_row

KINDS = ("undirected", "weighted", "directed", "two-mode")


@cache
def matrix_of(kind, n, seed):
    rng = np.random.default_rng(seed)
    activity = 1 + rng.pareto(2.5, n)
    tails, far = rng.choice(n, (2, 6 * n), p=activity / activity.sum())
    heads = np.where(rng.random(6 * n) < 0.3, far, (tails + rng.integers(-15, 16, 6 * n)) % n)
    if kind == "two-mode":
        shape = n // 3 + 1, 2 * n // 3 + 1
        return sparse.csr_array((np.ones(6 * n), (tails // 3, heads * 2 // 3)), shape)
    matrix = sparse.csr_array((rng.gamma(2, 1, 6 * n), (tails, heads)), (n, n))
    return matrix if kind == "directed" else matrix + matrix.T


def network_of(kind, n, seed=0):
    build = nb.Network.from_biadjacency if kind == "two-mode" else nb.Network
    network = build(matrix_of(kind, n, seed), weight="auto" if kind == "weighted" else None)
    places = np.arange(network.n_nodes)
    data = pd.DataFrame({"club": places // 10 % 2, "age": places % 37 / 3}, network.labels)
    return network.with_data(data)


def spelling(name, kind):
    """The term's example, or None if it does not suit the kind."""
    entry = TERMS[name]
    if kind.replace("weighted", "undirected") not in entry.kinds:
        return None
    if name in ("mean_weight", "mean_strength", "strength"):
        return name if kind == "weighted" else None
    if kind != "weighted":
        return entry.example
    if "weighted" not in entry.signature.parameters:
        return None
    # That of the degrees has no weighted form.
    example = "assortativity('age')" if name == "assortativity" else entry.example
    return f"{example.rstrip(')')}{', ' if '(' in example else '('}weighted=True)"


def timings(source, kind, n, n_boot):
    options, fits = {"rng": 0, "n_jobs": 1}, []
    first, second = (network_of(kind, n, seed) for seed in (0, 1))
    calls = [
        lambda: fits.append(nb.NetworkBootstrap(first, source).fit(n_boot=n_boot, **options)),
        lambda: fits[0].summary().as_text(),
        lambda: fits[0].save(io.BytesIO()),
        lambda: fits.append(nb.NetworkBootstrap(second, source).fit(n_boot=n_boot, **options)),
        lambda: nb.two_sample_test(fits[0], fits[1], paired=True),
        lambda: nb.null_test(first, source, n_draws=n_boot - 1, **options),
    ]
    for call in calls:
        try:
            yield f"{seconds(call):.3f}"
        except (ValueError, IndexError):
            yield "–"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vertices", type=int)
    parser.add_argument("terms", nargs="*", default=list(TERMS))
    parser.add_argument("--kinds", nargs="*", default=KINDS)
    parser.add_argument("--n-boot", type=int, default=1000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_header("kind", "term", "`fit`", "`summary`", "`save`", "another", "paired", "`null_test`")
    with threadpool_limits(1):
        for kind in options.kinds:
            for source in filter(None, (spelling(name, kind) for name in options.terms)):
                list(timings(source, kind, 40, 20))  # Compiles most of what it needs.
                row = timings(source, kind, options.vertices, options.n_boot)
                print_row(kind, f"`{source}`", *row)


if __name__ == "__main__":
    main()
