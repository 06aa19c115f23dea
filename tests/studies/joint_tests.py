"""The level of `t_test` and `wald_test` on the differences between two networks.

python -m tests.studies.joint_tests [--trials 1000]

Except in the last row, both networks come from one generator. The t test is that the first two
terms differ equally. The joint tests are that the first two, or all three, do not differ.
"""

from functools import partial

import numpy as np

import netboot as nb
from tests.studies.hypotheses import (
    beta,
    fit,
    independent,
    mean_over_trials,
    parse_options,
    same_arcs,
    same_vertices,
)
from tests.studies.scenarios import SCENARIOS
from tests.tables import print_header, print_row

COUNTS = ["density", "transitivity", "triangle_density"]
# Name: a generator of two networks, the terms, and whether they are paired.
CASES = {
    "Beta, n = 60 and 150": (independent(beta(60), beta(150)), COUNTS, False),
    "two blocks, n = 28": (independent(*[SCENARIOS["blocks28"]] * 2), COUNTS, False),
    "G(25, 0.08), about one triangle": (
        independent(*[partial(nb.simulate.sbm, 25, 0.08)] * 2),
        COUNTS,
        False,
    ),
    "paired, n = 25": (partial(same_vertices, n=25), COUNTS, True),
    "paired, n = 80, 70% of pairs copied": (partial(same_vertices, n=80, kept=0.7), COUNTS, True),
    "paired, directed, n = 40": (
        partial(same_arcs, n=40),
        ["density", "reciprocity", "transitivity"],
        True,
    ),
    "power: paired, n = 60, the second 0.8 times as dense": (
        partial(same_vertices, n=60, factor=0.8),
        COUNTS,
        True,
    ),
}


def trial(rng, name):
    generator, terms, paired = CASES[name]
    options = {"method": "model-free", "n_boot": 50} if paired else {}
    test = nb.two_sample_test(*(fit(g, terms, rng, **options) for g in generator(rng)), paired)
    pvalues = [test.pvalues.iloc[1], test.t_test([1, -1, 0]).pvalue]
    for size in (2, 3):
        try:
            pvalues.append(test.wald_test(np.eye(3)[:size]).pvalue)
        except ValueError:  # The terms move together exactly, as with one triangle in all.
            pvalues.append(1.0)
    return [*np.less(pvalues, 0.05), min(pvalues) < 1e-6]


def main():
    options = parse_options(__doc__)
    print_header("networks", "second term", "t test", "joint, two", "joint, three", "p < 1e-6")
    for name in CASES:
        print_row(name, *(f"{rate:.3f}" for rate in mean_over_trials(trial, options, name)))


if __name__ == "__main__":
    main()
