"""What the scripts that redo Levin and Levina's experiments share: options, trials and output."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.stats import gaussian_kde

N_BOOT = 100
RED, GREEN, BLUE, PURPLE = "#D55E00", "#009E73", "#0072B2", "#CC79A7"

Colours = Mapping[str, str]


def read_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="few and small networks")
    parser.add_argument("--output", type=Path, default=Path(), metavar="DIR")
    parser.add_argument("--jobs", type=int, default=-1, help="workers; by default one a core")
    options = parser.parse_args()
    options.sizes = [50, 100] if options.quick else [50, 100, 200, 500, 1000]
    options.trials = 10 if options.quick else 200
    options.output.mkdir(parents=True, exist_ok=True)
    return options


def run_trials(
    trial: Callable[[int, np.random.Generator], list[dict]], options: argparse.Namespace
) -> pd.DataFrame:
    """All the rows that `trial(n, rng)` returns, with n and the trial's number."""
    cases = [(n, index) for n in options.sizes for index in range(options.trials)]
    tasks = (delayed(trial)(n, np.random.default_rng([n, index])) for n, index in cases)
    found = zip(cases, Parallel(options.jobs)(tasks), strict=True)
    return pd.DataFrame({"n": n, "trial": i, **row} for (n, i), rows in found for row in rows)


def two_panels() -> tuple[Figure, np.ndarray]:
    figure, axes = plt.subplots(1, 2, figsize=(9.5, 3.8), layout="constrained")
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def size_axis(axis: Axes, sizes: pd.Index) -> None:
    axis.set(xscale="log", xlabel="Vertices")
    axis.set_xticks(sizes, [f"{n:,}" for n in sizes])
    axis.xaxis.set_minor_locator(NullLocator())


def draw_intervals(axis: Axes, rows: pd.DataFrame, colours: Colours) -> None:
    """One trial's intervals at each size."""
    for place, (name, colour) in enumerate(colours.items()):
        own = rows[rows["method"] == name]
        at = own["n"] * 1.08 ** (place - 1)
        axis.vlines(at, own["lower"], own["upper"], color=colour, linewidth=2.5, label=name)
    size_axis(axis, pd.Index(rows["n"].unique()))


def draw_lines(axis: Axes, values: pd.Series, colours: Colours, label: str) -> None:
    """A line for each method, from values indexed by n and method."""
    table = values.unstack("method")
    for (name, colour), style in zip(colours.items(), ("o-", "s--", "^:"), strict=True):
        axis.plot(table[name], style, color=colour, label=name)
    size_axis(axis, table.index)
    axis.set_ylabel(label)
    axis.legend(frameon=False)


def draw_density(axis: Axes, values: pd.Series, colour: str, label: str) -> None:
    margin = 1.5 * values.std()
    grid = np.linspace(values.min() - margin, values.max() + margin, 200)
    axis.plot(grid, gaussian_kde(values)(grid), color=colour, label=label)
    axis.set_ylabel("Density")


def report(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path)
    print(table.to_string(float_format="{:.4g}".format))
