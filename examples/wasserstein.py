"""How close bootstrap networks come to true ones as n grows (Levin and Levina's theorem 5).

By lemma 2, twice the Wasserstein distance between two distributions of latent positions bounds the
one between their networks. The proof pairs the positions off and draws both networks from the same
uniform numbers. The share of pairs on which those then differ is a tighter bound, and is shown too.
"""

import matplotlib.pyplot as plt
import numpy as np
from experiment import BLUE, GREEN, read_options, report, run_trials, size_axis
from scipy import stats

import netboot as nb

# Evenly spaced quantiles stand for the true distribution.
LEVELS = (np.arange(2000) + 0.5) / 2000
TRUE_POSITIONS = stats.beta(2, 3).ppf(LEVELS)


def trial(n: int, rng: np.random.Generator) -> list[dict]:
    model = nb.NetworkBootstrap(nb.simulate.rdpg(n, rng=rng), "~ density", dim=1)
    res = model.fit("ustat", n_boot=2, debias=False, rng=rng, n_jobs=1)
    fitted = res.latent_positions["x1"].abs()
    # In one dimension, the best pairing matches quantile to quantile.
    paired = np.quantile(fitted, LEVELS, method="inverted_cdf")
    gaps = np.outer(paired, paired).clip(0, 1) - np.outer(TRUE_POSITIONS, TRUE_POSITIONS)
    distance = stats.wasserstein_distance(fitted, TRUE_POSITIONS)
    return [{"positions": distance, "lemma_2": 2 * distance, "coupling": np.abs(gaps).mean()}]


def main() -> None:
    options = read_options(__doc__)
    options.trials = min(options.trials, 50)
    options.sizes += [] if options.quick else [2000, 5000]
    table = run_trials(trial, options).drop(columns="trial").groupby("n").mean()
    report(table, options.output / "wasserstein.csv")

    figure, axis = plt.subplots(figsize=(6, 4), layout="constrained")
    axis.plot(table["lemma_2"], "o-", color=BLUE, label="Twice the distance between positions")
    axis.plot(table["coupling"], "s-", color=GREEN, label="Pairs on which coupled networks differ")
    sizes = table.index.to_series()
    rate = 1.3 * table["lemma_2"].iloc[0] * np.sqrt(sizes.iloc[0] / sizes)
    axis.plot(rate, ":", color="black", label="Slope of 1/√n")
    size_axis(axis, table.index)
    axis.set(yscale="log", ylabel="Bound on the distance between networks")
    axis.spines[["top", "right"]].set_visible(False)
    axis.legend(frameon=False)
    figure.savefig(options.output / "wasserstein.png", dpi=120)


if __name__ == "__main__":
    main()
