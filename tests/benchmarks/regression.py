"""A logit with five terms, against statsmodels' fit of the finished table of pairs.

python -m tests.benchmarks.regression [--vertices 3000]
"""

import argparse
import resource
import time

import numpy as np
import pandas as pd

import netboot as nb
from netboot.regression.dyadic_regression import DyadicRegression
from tests.tables import print_header, print_row

FORMULA = "tie ~ nodematch(block) + nodematch(b) + absdiff(x) + nodecov(x) + absdiff(z)"


def timed(name, fit):
    """The peak memory is the process's so far, so the smaller job must come first."""
    start = time.process_time()
    results = fit()
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print_row(name, f"{seconds:.2f} s", f"{peak / 2**20:.2f} GiB")
    return np.asarray(results.params)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=3000)
    n, rng = parser.parse_args().vertices, np.random.default_rng(0)
    b, x, z = rng.integers(4, size=n), rng.normal(size=n), rng.normal(size=n)
    network = nb.simulate.sbm(n, [[0.03, 0.01], [0.01, 0.03]], rng=0)
    network = network.with_data(pd.DataFrame({"b": b, "x": x, "z": z}))
    DyadicRegression(network.subgraph(range(200)), FORMULA).fit(rng=0)  # Loads the kernels.
    print_header("fit", "processor time", "peak memory")
    ours = timed("netboot", lambda: DyadicRegression(network, FORMULA).fit(rng=0))

    import statsmodels.api as sm

    (i, j), block = np.triu_indices(n, 1), network.attributes["block"].to_numpy()
    columns = [block[i] == block[j], b[i] == b[j], abs(x[i] - x[j]), x[i] + x[j], abs(z[i] - z[j])]
    design = np.column_stack([np.ones(len(i)), *columns])
    ties = network.to_sparse().toarray()[i, j]
    del columns, i, j
    for model in (sm.Logit(ties, design), sm.GLM(ties, design, sm.families.Binomial())):
        theirs = timed(f"statsmodels' {type(model).__name__}", lambda m=model: m.fit(disp=0))
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


if __name__ == "__main__":
    main()
