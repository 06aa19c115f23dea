"""Coverage and width of the default intervals, beside the published method's.

python -m tests.studies.calibration [SCENARIO ...] [--trials 1000] [--no-published]
"""

import argparse

import netboot as nb
from tests.studies.scenarios import GRID, SCENARIOS
from tests.tables import print_header, print_row

TERMS = {
    "density": "density",
    "triangle density": "triangle_density",
    "transitivity": "transitivity",
    "normalised K3": "subgraph('K3', normalized=True)",
    "path length": "avg_path_length",
}


def cell(row):
    return f"{row.coverage:.3f} ({row.width:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(GRID))
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--truth", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--no-published", action="store_true")
    options = parser.parse_args()
    methods = {"default": {}} | ({} if options.no_published else {"published": {"debias": False}})

    print_header("scenario", "method", *TERMS, "model-free, %")
    for name in options.scenarios:
        study = nb.coverage_study(
            SCENARIOS[name],
            TERMS,
            methods,
            n_trials=options.trials,
            n_truth=options.truth,
            rng=options.seed,
            n_jobs=options.jobs,
        )
        for method, rows in study.groupby("method", sort=False):
            shares = " ".join(f"{100 * share:.0f}" for share in rows["model_free"])
            print_row(name, method, *map(cell, rows.itertuples()), shares * (method == "default"))


if __name__ == "__main__":
    main()
