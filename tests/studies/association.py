"""The level and power of the test of no association, on networks that are hard for it.

python -m tests.studies.association [--trials 1000]
"""

import argparse
from functools import partial

import numpy as np

from tests.studies.attributed import coins, from_values
from tests.studies.mixing import pvalues_of
from tests.tables import print_header, print_row


def attribute(name, activity, rng):
    """Groups or numbers. Those that are `ranked` follow the vertices' activity."""
    n, order = len(activity), np.argsort(np.argsort(activity))
    return {
        "halves": rng.permutation(n) % 2,
        "four": rng.permutation(n) < 4,
        "couples": rng.permutation(n) // 2,
        "skewed number": rng.lognormal(0, 1.5, n),
        "ranked fifth": order >= 0.8 * n,
        "ranked eighths": order * 8 // n,
        "ranked number": activity,
    }[name]


def network(kind, n, degree, structure, name, rng, sigma=0.0, ratio=1.0):
    """Log-normal activity, times a `structure` that has nothing to do with the attribute."""
    activity = rng.lognormal(0, 0.6, n)
    a, points = attribute(name, activity, rng), rng.random((n, 2))
    chances = np.outer(activity, activity)
    if structure == "plane":
        chances *= np.linalg.norm(points[:, None] - points, axis=2) < 0.25
    if structure == "tastes":  # Half of the vertices prefer their own group, and half avoid it.
        side, taste = 2 * a - 1, rng.choice([-0.5, 0.5], n)
        chances *= 1 + np.outer(side, side) * np.add.outer(taste, taste)
    chances *= ratio ** (a[:, None] == a)
    ties = coins(rng, n, 0.8 * (kind == "directed")) < chances * degree / chances.sum(1).mean()
    return from_values(ties * rng.lognormal(0, sigma, (n, n)), kind, {"a": a}, sigma > 0)


def case(*arguments, **options):
    return partial(network, *arguments, **options)


CASES = {
    "plane, halves": case("undirected", 60, 6, "plane", "halves"),
    "plane, a group of four": case("undirected", 60, 6, "plane", "four"),
    "plane, couples": case("undirected", 60, 4, "plane", "couples"),
    "plane, skewed number": case("undirected", 60, 6, "plane", "skewed number"),
    "25 vertices, a group of four": case("undirected", 25, 3, "none", "four"),
    "25 vertices, active fifth": case("undirected", 25, 3, "none", "ranked fifth"),
    "active fifth": case("undirected", 80, 4, "none", "ranked fifth"),
    "activity as a number": case("undirected", 80, 4, "none", "ranked number"),
    "directed, eighths by activity": case("directed", 60, 3, "none", "ranked eighths"),
    "two-mode, active fifth": case("two-mode", 75, 6, "none", "ranked fifth"),
    "heavy weights, couples": case("undirected", 60, 5, "none", "couples", sigma=2.5),
    "heavy weights, active fifth": case("undirected", 60, 5, "none", "ranked fifth", sigma=1.5),
    "heavy weights, skewed number": case("directed", 40, 4, "plane", "skewed number", sigma=1.5),
    "tastes that cancel": case("undirected", 80, 16, "tastes", "halves"),
    "power: halves": case("undirected", 60, 5, "none", "halves", ratio=1.6),
    "power: couples": case("undirected", 60, 5, "none", "couples", ratio=3),
    "power: a group of four": case("undirected", 60, 5, "none", "four", ratio=6),
    "power: heavy weights": case("undirected", 60, 5, "none", "halves", sigma=1.5, ratio=3),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print_header("network", "rejects", "smallest p")
    for name, generator in CASES.items():
        term = "assortativity" if "number" in name else "homophily"
        pvalues = pvalues_of(generator, f"{term}(a, weighted={'weights' in name})", trials)
        print_row(name, f"{np.mean(pvalues < 0.05):.3f}", f"{pvalues.min():.0e}")


if __name__ == "__main__":
    main()
