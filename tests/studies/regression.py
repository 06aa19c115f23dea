"""Coverage of the regression's intervals, beside the dyadic sandwich's and a plain GLM's.

python -m tests.studies.regression [--trials 1000]

The truth is the coefficient in the population. Vertex effects that the formula does not see leave
the slopes of the linear and the Poisson model as they are. They shrink a logit's, so its ties are
drawn through a Gaussian copula, which keeps each pair's own chance.
"""

import argparse

import numpy as np
from scipy import special

from netboot.regression.dyadic_regression import DyadicRegression
from tests.studies.attributed import from_values
from tests.tables import print_header, print_row

# The last slope is zero, so one less its coverage is the level of its test.
SLOPES = np.array([0.8, -0.4, 0.0])
TERMS = "nodematch(a) + absdiff(x) + nodecov(z)"


def simulate(family, kind, n, effects, rng):
    a, (x, z) = rng.choice(3, n, p=[0.5, 0.3, 0.2]), rng.normal(size=(2, n))
    linear = np.tensordot(SLOPES, [a[:, None] == a, abs(x[:, None] - x), z[:, None] + z], 1)
    sending, other = rng.normal(size=(2, n))
    receiving, noise = sending, rng.normal(size=(n, n))
    if kind == "directed":
        receiving, noise = 0.6 * sending + 0.8 * other, 0.95 * noise + 0.312 * noise.T
    latent = effects * (sending[:, None] + receiving)
    if family == "logit":
        values = special.ndtr((latent + noise) / np.sqrt(1 + 2 * effects**2))
        values = values < special.expit(linear - 1.3)
    elif family == "linear":
        values = 2 + linear + latent + noise
    else:
        values = rng.poisson(np.exp(linear + latent + 0.4 * noise - 0.3))
    return from_values(values, kind, {"a": a, "x": x, "z": z}, family != "logit")


def measure(family, kind, n, effects, trials):
    """Each slope's coverage and width, and the lowest coverage of each usual interval."""
    rng, rows = np.random.default_rng(n), []
    formula = f"{'tie' if family == 'logit' else 'weight'} ~ {TERMS}"
    while len(rows) < trials:
        network = simulate(family, kind, n, effects, rng)
        try:
            results = DyadicRegression(network, formula, family=family).fit(0, n_boot=2)
        except ValueError:  # Separation, in a few of the smallest networks.
            continue
        usual = [results.record.diagnostic(name) for name in ("sandwich", "independent")]
        rows.append(np.array([results.params, *results.conf_int().to_numpy().T, *usual])[:, 1:])
    estimates, lower, upper, *usual = np.swapaxes(rows, 0, 1)
    coverage = np.mean((lower <= SLOPES) & (upper >= SLOPES), axis=0)
    width = np.median(upper - lower, axis=0) / (3.92 * estimates.std(axis=0))
    others = [np.mean(abs(estimates - SLOPES) <= 1.96 * each, axis=0) for each in usual]
    return coverage, width, *others


CELLS = [
    *(("logit", "undirected", n) for n in (25, 70, 200)),
    ("logit", "directed", 25),
    ("logit", "two-mode", 60),
    ("linear", "undirected", 25),
    ("linear", "directed", 70),
    ("linear", "two-mode", 30),
    ("poisson", "undirected", 70),
    ("poisson", "directed", 25),
    ("poisson", "two-mode", 150),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    slopes = (f"`{term}`" for term in TERMS.split(" + "))
    print_header("family, kind", "n", "vertex effects", *slopes, "sandwich", "independent")
    for family, kind, n in CELLS:
        for effects in (0.0, 0.5):
            coverage, width, *usual = measure(family, kind, n, effects, trials)
            ours = (f"{c:.3f} ({w:.2f})" for c, w in zip(coverage, width, strict=True))
            ranges = (f"{each.min():.2f}–{each.max():.2f}" for each in usual)
            print_row(f"{family}, {kind}", n, "yes" if effects else "no", *ours, *ranges)


if __name__ == "__main__":
    main()
