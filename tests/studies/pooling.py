"""The coverage and level of `pool`.

python -m tests.studies.pooling [--trials 1000]

Each population is 1,500 fitted networks. A trial pools a random sample of them, of which a third
are called treated, so the true mean is the population's and the true effect is zero. The t test and
the joint test compare three schools, to which the networks are dealt in turn.
"""

from functools import partial

import numpy as np
import pandas as pd

import netboot as nb
from tests.studies.hypotheses import fit, parse_options
from tests.studies.scenarios import from_probabilities, sample_of
from tests.tables import print_header, print_row

N_NETWORKS = 1500
SIZES, FEW = (6, 15, 40), (4, 6, 15)


def classroom(rng, spread):
    """18 to 44 pupils in two groups. The room's own density varies by a log-normal factor."""
    n = rng.integers(18, 45)
    activity, groups = rng.beta(2, 3, n), rng.integers(2, size=n)
    affinity = np.where(groups[:, None] == groups, 1.75, 0.65) * rng.lognormal(0, spread)
    return from_probabilities(np.minimum(np.outer(activity, activity) * affinity, 1), rng)


def thin(rng):
    """23 to 27 vertices, most often with one triangle or none."""
    return nb.simulate.sbm(rng.integers(23, 28), 0.07, rng=rng)


# Name: a generator, the terms, and the numbers of networks.
POPULATIONS = {
    "alike": (lambda rng: classroom(rng, 0.0), ["density", "triangle_density"], SIZES),
    "unlike": (lambda rng: classroom(rng, 0.3), ["transitivity", "triangle_density"], SIZES),
    "jazz": (
        lambda rng: sample_of("jazz.net", int(30 * 5 ** rng.random()), rng),
        ["transitivity"],
        SIZES,
    ),
    "thin": (thin, ["triangle_density", "triangles"], FEW),
}


def trial(fits, term, truth):
    pool = partial(nb.pool, fits, term, independent=True)  # Samples of jazz share some labels.
    mean = pool()
    low, high = mean.conf_int().iloc[0]
    treated = pd.DataFrame({"treated": (np.arange(len(fits)) < len(fits) / 3).astype(float)})
    effect = pool("~ treated", treated)
    schools = pool("~ s", pd.DataFrame({"s": np.resize(list("abc"), len(fits))}))
    pvalues = [
        effect.pvalues["treated"],
        schools.t_test("s[T.b] = s[T.c]").pvalue,
        schools.wald_test("s[T.b] = 0, s[T.c] = 0").pvalue,
    ]
    rates = [low <= truth <= high, *np.less(pvalues, 0.05)]
    return [*rates, mean.params.item() / truth - 1, min(pvalues)]


def main():
    options, rng = parse_options(__doc__), np.random.default_rng(2)
    print_header(
        "population",
        "term",
        "networks",
        "coverage",
        "level",
        "t test",
        "joint test",
        "bias",
        "least p",
    )
    for name, (generator, terms, sizes) in POPULATIONS.items():
        fits = np.array([fit(generator(rng), terms, rng, n_boot=100) for _ in range(N_NETWORKS)])
        for term in terms:
            truth = np.mean([each.params[term] for each in fits])
            for size in sizes:
                samples = rng.choice(fits, (options.trials, size))
                trials = np.array([trial(list(each), term, truth) for each in samples])
                *rates, bias, _ = trials.mean(axis=0)
                cells = [*(f"{rate:.3f}" for rate in rates), f"{bias:+.1%}"]
                print_row(name, f"`{term}`", size, *cells, f"{trials[:, -1].min():.0e}")


if __name__ == "__main__":
    main()
