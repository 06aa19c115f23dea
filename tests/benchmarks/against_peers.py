"""The default fit of each term on each kind of network, beside the fastest peer's loop. One core.

python -m tests.benchmarks.against_peers VERTICES [TERM ...] [--n-boot 1000] [--degree 20]

A cell is the peer's time over netboot's. The networks have rank 3, and the peers know their
positions.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import netboot as nb
from tests.benchmarks.every_term import KINDS, spelling
from tests.benchmarks.peers_by_kind import PEERS, KindReplicate
from tests.benchmarks.timing import rank_three_positions, seconds
from tests.tables import print_header, print_row


def fit(observed, source, n_boot):
    """From the adjacency matrix, so that no work is left over from an earlier fit."""
    if observed.kind == "two-mode":
        half = observed.n // 2
        network = nb.Network.from_biadjacency(observed.half[:half, half:])
    else:
        network = nb.Network(observed.matrix)
    data = pd.DataFrame({"club": observed.groups, "age": observed.ages}, network.labels)
    return nb.NetworkBootstrap(network, source, data).fit(n_boot=n_boot, rng=0, n_jobs=1)


def ratio(name, kind, n, degree, n_boot):
    source, rng = spelling(name, kind), np.random.default_rng(0)
    draw = partial(KindReplicate, kind, rank_three_positions(n, degree), rng)
    if source is None:
        return ""
    theirs = min(seconds(lambda way=way: way(draw()), repeats=3) for way in PEERS[name])
    observed = draw()
    fit(observed, source, 2)
    ours = seconds(partial(fit, observed, source, n_boot))
    if ours < 2:
        ours = min(ours, seconds(partial(fit, observed, source, n_boot)))
    return f"{n_boot * theirs / ours:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vertices", type=int)
    parser.add_argument("terms", nargs="*", default=list(PEERS))
    parser.add_argument("--kinds", nargs="*", default=KINDS)
    parser.add_argument("--n-boot", type=int, default=1000)
    parser.add_argument("--degree", type=float, default=20)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_header("term", *options.kinds)
    sizes = options.vertices, options.degree, options.n_boot
    with threadpool_limits(1):
        for name in options.terms:
            print_row(f"`{name}`", *(ratio(name, kind, *sizes) for kind in options.kinds))


if __name__ == "__main__":
    main()
