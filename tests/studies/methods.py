"""Coverage, width and time of every method, ranked.

python -m tests.studies.methods counts|paths [SCENARIO ...] [--trials 200]
python -m tests.studies.methods errors
python -m tests.studies.methods times
"""

import argparse
import inspect
import time
from functools import partial

import pandas as pd

import netboot as nb
from tests.studies.scenarios import SCENARIOS, public_network
from tests.tables import print_header, print_row

METHODS = {
    "NetworkBootstrap": (nb.NetworkBootstrap, {}),
    "as published": (nb.NetworkBootstrap, {"debias": False}),
    "empirical graphon": (nb.EmpiricalGraphonBootstrap, {}),
    "vertex": (nb.VertexBootstrap, {}),
    "local": (nb.LocalBootstrap, {}),
    "local, 6 neighbours": (nb.LocalBootstrap, {"n_neighbors": 6}),
    "histogram": (nb.HistogramBootstrap, {}),
    **{
        f"parametric, {family}": (nb.ParametricBootstrap, {"family": family})
        for family in ("beta", "dirichlet", "sbm", "dcsbm")
    },
    "subsampling": (nb.SubsamplingBootstrap, {}),
    "subsampling, p": (nb.SubsamplingBootstrap, {"scheme": "p"}),
    "subgraph sampling": (nb.SubgraphSamplingBootstrap, {}),
    "subgraph sampling, uniform": (nb.SubgraphSamplingBootstrap, {"scheme": "uniform"}),
    "jackknife": (nb.NetworkJackknife, {}),
    "multiplier": (nb.MultiplierBootstrap, {}),
    "multiplier, quadratic": (nb.MultiplierBootstrap, {"scheme": "quadratic"}),
    "Edgeworth": (nb.EdgeworthExpansion, {}),
}
FORMULAS = {"counts": "~ density + triangle_density + transitivity", "paths": "~ avg_path_length"}
DEFAULT_SCENARIOS = ["beta200", "er", "hubs", "geometric", "polblogs", "caltech"]


def fit(name, n_boot, network, statistics, rng):
    method, options = METHODS[name]
    options = {"n_boot": n_boot, "rng": rng, "n_jobs": 1, "progress": False, **options}

    def taken_by(function):
        return {k: v for k, v in options.items() if k in inspect.signature(function).parameters}

    return method(network, statistics, **taken_by(method)).fit(**taken_by(method.fit))


def study(generator, formula, options):
    terms = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0), formula).terms
    methods = {
        name: partial(fit, name, options.boot)
        for name, (method, _) in METHODS.items()
        if all(method.__name__ in nb.models.supported_methods(term) for term in terms)
    }
    sizes = {"n_trials": options.trials, "n_truth": options.truth}
    return nb.coverage_study(generator, formula, methods, rng=0, n_jobs=options.jobs, **sizes)


def rank(options):
    """In each scenario, the mean over terms of coverage (and of width)."""
    formula = FORMULAS[options.table]
    studies = {name: study(SCENARIOS[name], formula, options) for name in options.scenarios}
    cells = pd.concat(studies, names=["scenario"]).reset_index("scenario")
    if options.csv:
        cells.to_csv(options.csv, index=False)
    cells["miss"] = (cells["coverage"] - 0.95).abs()
    print_header("method", *options.scenarios, "miss", "lowest", "width", "ms")
    for name, own in sorted(cells.groupby("method"), key=lambda group: group[1]["miss"].mean()):
        means = own.groupby("scenario", sort=False)[["coverage", "width"]].mean()
        print_row(
            name,
            *(f"{row.coverage:.2f} ({row.width:.2f})" for row in means.itertuples()),
            f"{own['miss'].mean():.3f}",
            f"{own['coverage'].min():.2f}",
            f"{own['width'].mean():.2f}",
            f"{1000 * own['seconds'].median():.0f}",
        )


def errors(options):
    """The mean standard error of the triangle density over its true standard deviation."""
    print_header("method", "ratio")
    for row in study(partial(nb.simulate.rdpg, 250), "~ triangle_density", options).itertuples():
        print_row(row.method, f"{row.se_ratio:.2f}")


def times(options):
    """Processor seconds for the default statistics and 1,000 replicates, once compiled."""
    files = "socfb-Caltech36.mtx", "facebook_combined.txt"
    print_header("method", *files)
    for name in METHODS:
        fit(name, 2, public_network(files[0]), None, 0)
        seconds = []
        for file in files:
            network = nb.Network(public_network(file).to_sparse())  # With nothing cached.
            start = time.process_time()
            fit(name, 1000, network, None, 0)
            seconds.append(f"{time.process_time() - start:.2f}")
        print_row(name, *seconds)


def main():
    tables = {"counts": rank, "paths": rank, "errors": errors, "times": times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("scenarios", nargs="*", default=DEFAULT_SCENARIOS)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--truth", type=int, default=10_000)
    parser.add_argument("--boot", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--csv", help="a file for every cell of a ranking")
    options = parser.parse_args()
    tables[options.table](options)


if __name__ == "__main__":
    main()
