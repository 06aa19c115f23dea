"""Levin and Levina's section 5.1, with figures 1 and 2: intervals for the triangle density."""

import numpy as np
from experiment import (
    BLUE,
    GREEN,
    N_BOOT,
    RED,
    draw_density,
    draw_intervals,
    draw_lines,
    read_options,
    report,
    run_trials,
    two_panels,
)

import netboot as nb

# Each corner's position appears in two edges, and E[X²] = 1/5 under Beta(2, 3).
TRUTH = (1 / 5) ** 3
INTERVALS = {
    "PCT": {"method": "percentile", "center": "bootstrap"},
    "SEboot": {"method": "normal", "center": "bootstrap"},
    "SEobsd": {"method": "normal", "center": "observed"},
}
COLOURS = {"PCT": RED, "SEboot": GREEN, "SEobsd": BLUE}


def trial(n: int, rng: np.random.Generator) -> list[dict]:
    model = nb.NetworkBootstrap(nb.simulate.rdpg(n, rng=rng), "~ triangle_density", dim=1)
    res = model.fit("ustat", n_boot=N_BOOT, debias=False, rng=rng, n_jobs=1)
    shared = {"observed": res.params.item(), "replicates": res.replicates["triangle_density"]}
    rows = []
    for name, kind in INTERVALS.items():
        lower, upper = res.conf_int(**kind).iloc[0]
        rows.append({"method": name, "lower": lower, "upper": upper, **shared})
    return rows


def main() -> None:
    options = read_options(__doc__)
    rows = run_trials(trial, options)
    rows["length"] = rows["upper"] - rows["lower"]
    rows["coverage"] = (rows["lower"] <= TRUTH) & (rows["upper"] >= TRUTH)
    table = rows.groupby(["n", "method"])[["length", "coverage"]].mean()
    report(table, options.output / "triangles.csv")

    first = rows[rows["trial"] == 0]
    figure, (left, right) = two_panels()
    draw_intervals(left, first, COLOURS)
    left.axhline(TRUTH, color="black", linewidth=0.8, label="Truth")
    left.set(ylabel="Triangle density", title="95% intervals in one trial")
    shown = first[first["n"] <= 500].iloc[-1]
    draw_density(right, shown["replicates"], "black", "Replicates")
    right.axvline(TRUTH, color=RED, label="Truth")
    right.axvline(shown["observed"], color=BLUE, linestyle=":", label="Observed")
    right.set(xlabel="Triangle density", title=f"Its replicates at n = {shown['n']}")
    right.locator_params(axis="x", nbins=5)
    for axis in (left, right):
        axis.legend(frameon=False)
    figure.savefig(options.output / "figure1.png", dpi=120)

    figure, (left, right) = two_panels()
    draw_lines(left, table["length"], COLOURS, "Mean length")
    draw_lines(right, table["coverage"], COLOURS, "Coverage")
    right.axhline(0.95, color="black", linewidth=0.8)
    figure.suptitle(f"Triangle density: 95% intervals in {options.trials} trials")
    figure.savefig(options.output / "figure2.png", dpi=120)


if __name__ == "__main__":
    main()
