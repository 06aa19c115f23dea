"""Levin and Levina's section 5.2, with figures 3 and 4: intervals for the average path length."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from experiment import (
    BLUE,
    GREEN,
    N_BOOT,
    PURPLE,
    RED,
    draw_density,
    draw_intervals,
    draw_lines,
    read_options,
    report,
    run_trials,
    two_panels,
)
from joblib import Parallel, delayed

import netboot as nb

FORMULA = "~ avg_path_length"
COLOURS = {"Empirical graphon": RED, "Parametric": GREEN, "RDPG": BLUE}


def connected_networks(n: int, rng: np.random.Generator) -> Iterator[tuple[nb.Network, float]]:
    """Draws from the true model, each with its average path length."""
    while True:
        network = nb.simulate.rdpg(n, rng=rng)
        share, length = nb.evaluate(network, "~ largest_component + avg_path_length")
        if share == 1:
            yield network, length


def true_lengths(n: int, count: int) -> pd.Series:
    draws = islice(connected_networks(n, np.random.default_rng([0, n])), count)
    return pd.Series([length for _, length in draws])


def trial(n: int, rng: np.random.Generator) -> list[dict]:
    network, _ = next(connected_networks(n, rng))
    shared = {"n_boot": N_BOOT, "condition": "connected", "rng": rng, "n_jobs": 1}
    published = {"method": "network", "debias": False}
    try:
        fits = {
            "Empirical graphon": nb.EmpiricalGraphonBootstrap(network, FORMULA).fit(**shared),
            "Parametric": nb.ParametricBootstrap(network, FORMULA).fit(**shared),
            "RDPG": nb.NetworkBootstrap(network, FORMULA, dim=1).fit(**published, **shared),
        }
    except ValueError as error:  # At n = 50, a fitted model may almost never be connected.
        print(f"Left out a trial at n = {n}. {error}")
        return []
    rows = []
    for name, res in fits.items():
        lower, upper = res.conf_int(method="normal").iloc[0]
        own = {"bias": res.bias.item(), "replicates": res.replicates["avg_path_length"]}
        rows.append({"method": name, "lower": lower, "upper": upper, **own})
    return rows


def main() -> None:
    options = read_options(__doc__)
    count = 200 if options.quick else 10_000
    draws = Parallel(options.jobs)(delayed(true_lengths)(n, count) for n in options.sizes)
    truth = pd.DataFrame(dict(zip(options.sizes, draws, strict=True)))
    rows = run_trials(trial, options)
    mean, sd = rows["n"].map(truth.mean()), rows["n"].map(truth.std())
    rows["coverage"] = rows["lower"].le(mean) & rows["upper"].ge(mean)
    rows["length"] = rows["upper"] - rows["lower"]
    rows["bias_in_sd"] = rows["bias"] / sd
    table = rows.groupby(["n", "method"])[["length", "coverage", "bias_in_sd"]].mean()
    table["trials"] = rows.groupby(["n", "method"]).size()
    parametric = table["length"].xs("Parametric", level="method")
    table["relative_length"] = table["length"].div(parametric, level="n")
    report(table, options.output / "path_length.csv")

    first, smallest = rows[rows["trial"] == 0], options.sizes[0]
    figure, (left, right) = two_panels()
    for _, row in first[first["n"] == smallest].iterrows():
        draw_density(left, row["replicates"], COLOURS[row["method"]], row["method"])
    draw_density(left, truth[smallest][:N_BOOT], PURPLE, "True model")
    left.axvline(truth[smallest].mean(), color="black", linewidth=0.8, label="Truth")
    left.set(xlabel="Average path length", title=f"Replicates in one trial at n = {smallest}")
    draw_intervals(right, first, COLOURS)
    right.plot(truth.mean(), "_", color="black", markersize=24, label="Truth")
    right.set(ylabel="Average path length", title="Its 95% intervals")
    for axis in (left, right):
        axis.legend(frameon=False)
    figure.savefig(options.output / "figure3.png", dpi=120)

    figure, (left, right) = two_panels()
    draw_lines(left, table["relative_length"], COLOURS, "Mean length over the parametric one")
    draw_lines(right, table["coverage"], COLOURS, "Coverage")
    right.axhline(0.95, color="black", linewidth=0.8)
    figure.suptitle(f"Average path length: 95% intervals in {options.trials} trials")
    figure.savefig(options.output / "figure4.png", dpi=120)


if __name__ == "__main__":
    main()
