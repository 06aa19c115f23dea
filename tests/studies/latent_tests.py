"""Size and power of the latent tests: python -m tests.studies.latent_tests [TRIALS [CASE ...]]."""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd

from netboot.latent_tests.distribution_tests import latent_distribution_test, latent_group_test
from netboot.simulate import beta, dirichlet, rdpg, sbm
from tests.studies.scenarios import pareto_factors, planted, sample_of

PERMUTATIONS = 199


def blocks(matrix, shares=None, **options):
    def draw(n, sparsity, rng):
        return sbm(n, sparsity * np.array(matrix), shares, rng=rng, **options)

    return draw


def positions(law):
    return lambda n, sparsity, rng: rdpg(n, law, sparsity=sparsity, rng=rng)


def caltech(n, sparsity, rng):
    return sample_of("socfb-Caltech36.mtx", n, rng)


BETA = positions(beta(2, 3))
BALANCED = blocks(planted(2, 0.3, 0.05))
LAWS = {
    "beta": BETA,
    "er": blocks([[0.15]]),
    "balanced": BALANCED,
    "three_equal": blocks(planted(3, 0.5, 0.05)),
    "sbm3": blocks(planted(3, 0.3, 0.05), [0.5, 0.3, 0.2]),
    "disassortative": blocks([[0.05, 0.3], [0.3, 0.1]], [0.7, 0.3]),
    "hubs": blocks(planted(2, 0.2, 0.04), [0.6, 0.4], degree_factors=pareto_factors),
    "dirichlet": positions(dirichlet([0.5, 1, 2])),
}
# The vertices and the sparsity factor of each network.
DESIGNS = {"alike": ((150, 1), (150, 1)), "unlike": ((150, 1), (400, 0.6))}


def two_networks(first, second, design, rng):
    a, b = first(*design[0], rng), second(*design[1], rng)
    return latent_distribution_test(a, b, n_permutations=PERMUTATIONS, rng=rng)


def random_groups(law, rng):
    data = pd.DataFrame({"group": rng.random(150) < 0.25})
    return latent_group_test(law(150, 1, rng), "group", data, n_permutations=PERMUTATIONS, rng=rng)


def shifted_group(rng):
    data = pd.DataFrame({"group": np.arange(200) < 60})
    network = rdpg(200, rng.beta(np.where(data["group"], 3, 2), 3), rng=rng)
    return latent_group_test(network, "group", data, n_permutations=PERMUTATIONS, rng=rng)


CASES = {
    f"{name}/{design}": partial(two_networks, law, law, DESIGNS[design])
    for name, law in LAWS.items()
    for design in DESIGNS
    if design == "unlike" or name in ("er", "balanced", "three_equal")
} | {
    "beta/sparse": partial(two_networks, BETA, BETA, ((60, 1), (400, 0.1))),
    "six_equal/unlike": partial(
        two_networks, *[blocks(planted(6, 0.7, 0.03))] * 2, DESIGNS["unlike"]
    ),
    "caltech/unlike": partial(two_networks, caltech, caltech, ((200, 1), (400, 1))),
    "power/beta": partial(two_networks, BETA, positions(beta(5, 5)), DESIGNS["unlike"]),
    "power/shares": partial(
        two_networks, BALANCED, blocks(planted(2, 0.3, 0.05), [0.7, 0.3]), DESIGNS["unlike"]
    ),
    "power/mixing": partial(
        two_networks, BALANCED, blocks(planted(2, 0.3, 0.1)), DESIGNS["unlike"]
    ),
    "groups/beta": partial(random_groups, BETA),
    "groups/three_equal": partial(random_groups, LAWS["three_equal"]),
    "groups/disassortative": partial(random_groups, LAWS["disassortative"]),
    "groups/power": shifted_group,
}


def main(trials=1000, *names):
    for name in names or CASES:
        start = time.process_time()
        results = [CASES[name](np.random.default_rng(trial)) for trial in range(int(trials))]
        pvalues = np.array([result.pvalue for result in results])
        print(
            f"{name:24} rejects {np.mean(pvalues <= 0.05):.3f}  mean p {pvalues.mean():.2f}  "
            f"mean dim {np.mean([result.dim for result in results]):.1f}  "
            f"{1000 * (time.process_time() - start) / len(results):.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
