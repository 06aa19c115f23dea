"""The level and power of the tests of no association, and the coverage of the attribute terms.

python -m tests.studies.mixing STUDY [--trials 1000]
"""

import argparse
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import netboot as nb
from tests.studies import scenarios
from tests.studies.attributed import coins, from_values, real
from tests.studies.trials import cell, measure
from tests.tables import print_header, print_row

SHARES = {
    "2": [1, 1],
    "9:1": [9, 1],
    "10": [1] * 10,
    "30": [1] * 30,
    "10, uneven": 0.6 ** np.arange(10),
}


def labels(rng, shares, n):
    return rng.choice(len(shares), n, p=np.divide(shares, np.sum(shares)))


def pvalues_of(generator, source, trials):
    """The term's p-values, on networks where it is defined."""
    rng, pvalues = np.random.default_rng(0), []
    while len(pvalues) < trials:
        network = generator(rng)
        if network.n_edges and np.isfinite(nb.evaluate(network, source).item()):
            results = nb.NetworkBootstrap(network, source).fit("model-free", n_boot=2, n_jobs=1)
            pvalues.append(results.pvalues.item())
    return np.array(pvalues)


def rejections(generator, source, trials):
    return f"{np.mean(pvalues_of(generator, source, trials) < 0.05):.3f}"


def random_labels(trials):
    """Real networks, with an attribute drawn at random."""

    def generator(name, shares, rng):
        network = real(name)
        n = network.n_nodes
        values = rng.lognormal(size=n) if shares is None else labels(rng, shares, n)
        return network.with_data(pd.DataFrame({"a": values}, network.labels))

    print_header("network", *SHARES, "numeric")
    for name, weighted in [
        ("karate", False),
        ("lazega", False),
        ("got-edges.csv", True),
        ("M_PL_017.csv", False),
        ("facebook_combined.txt", False),
    ]:
        cells = [(shares, "homophily") for shares in SHARES.values()] + [(None, "assortativity")]
        found = [
            rejections(partial(generator, name, shares), f"{term}(a, {weighted=})", trials)
            for shares, term in cells
        ]
        print_row(name + ", weighted" * weighted, *found)


def active_groups(kind, n, density, weighted, shares, rng, preference=1.0):
    """Groups whose activity differs up to threefold. Those that send most receive least."""
    rank = rng.random(n)
    a = np.exp(2 * rank) if shares is None else labels(rng, shares, n)
    rank = rank if shares is None else a / (len(shares) - 1)
    sending, receiving = (3**each * rng.uniform(0.6, 1.4, n) for each in (rank, 1 - rank))
    receiving = receiving if kind == "directed" else sending
    chances = density * np.outer(sending / sending.mean(), receiving / receiving.mean())
    chances *= preference ** (1 - abs(rank[:, None] - rank) if shares is None else a[:, None] == a)
    values = coins(rng, n, 0.5 * (kind == "directed")) < chances
    values = values * rng.lognormal(size=(n, n)) if weighted else values
    return from_values(values, kind, {"a": a}, weighted)


ACTIVE = [
    ("undirected", 30, 0.1, False),
    ("undirected", 150, 0.06, False),
    ("undirected", 80, 0.08, True),
    ("directed", 60, 0.08, False),
    ("two-mode", 90, 0.08, False),
]


def activity(trials, preference=1.0, settings=ACTIVE):
    """Groups that differ in degree. They have no preference unless one is given."""
    print_header("network", *SHARES, "numeric")
    for kind, n, density, weighted in settings:
        cells = [(shares, "homophily") for shares in SHARES.values()] + [(None, "assortativity")]
        generator = partial(active_groups, kind, n, density, weighted, preference=preference)
        found = [
            rejections(partial(generator, shares), f"{term}(a, {weighted=})", trials)
            for shares, term in cells
        ]
        print_row(f"{kind}{', weighted' * weighted}, n = {n}", *found)


def power(trials):
    activity(trials, 2.0, ACTIVE[1:2])


def with_preferences(kind, n, density, rng, weighted=False, strength=1.0):
    """Two unequal groups and a number, which both draw vertices together, and uneven activity."""
    a, x, factors = labels(rng, [3, 2], n), rng.normal(size=n), rng.gamma(5, 1 / 5, n)
    likeness = np.exp(strength * ((a[:, None] == a) - abs(x[:, None] - x) / 2))
    chances = density * np.outer(factors, factors) * likeness
    values = coins(rng, n, 0.5 * (kind == "directed")) < chances
    if weighted:
        values = values * rng.lognormal(0, 0.7, (n, n)) * np.sqrt(np.outer(factors, factors))
    return from_values(values, kind, {"a": a, "x": x}, weighted)


def lawyers(rng, group="practice", number="age"):
    network = nb.simulate.vertex_sample(real("lazega"), 71, rng=rng)
    return network.with_data(network.attributes.rename(columns={group: "a", number: "x"}))


SCENARIOS = {
    "n = 30": partial(with_preferences, "undirected", 30, 0.2),
    "no preference": partial(with_preferences, "undirected", 100, 0.1, strength=0.0),
    "weighted": partial(with_preferences, "undirected", 100, 0.1, weighted=True),
    "directed": partial(with_preferences, "directed", 80, 0.1),
    "two-mode": partial(with_preferences, "two-mode", 120, 0.1),
    "Lazega": lawyers,
    "Lazega, weak": partial(lawyers, group="school", number="years"),
}


def coverage(trials):
    """Coverage (width) of the default intervals. `nodemix` has its first two rows."""
    calls = ["homophily(a", "nodematch(a, 1", "absdiff(x", "assortativity(x", "nodemix(a"]
    print_header("scenario", *(f"`{call})`" for call in calls[:-1]), "`nodemix`, within", "between")
    for name, generator in SCENARIOS.items():
        terms = [f"{call}, weighted={name == 'weighted'})" for call in calls]
        tables = [
            measure(generator, own, trials, 3 * trials, 0) for own in (terms[:-1], terms[-1:])
        ]
        print_row(name, *map(cell, pd.concat(tables)[:6].itertuples()))


def degree_coverage(trials):
    """The p-value inverts the interval, so its level is one less this coverage."""
    names = "er", "balanced", "hubs", "jazz", "football"
    hubs = nb.Network(nx.les_miserables_graph(), weight=None)
    generators = {name: SCENARIOS[name] for name in ("directed", "two-mode")}
    generators |= {name: scenarios.SCENARIOS[name] for name in names}
    generators["Les Misérables"] = lambda rng: nb.simulate.vertex_sample(hubs, 77, rng=rng)
    print_header("scenario", "`assortativity`")
    for name, generator in generators.items():
        table = measure(generator, ["assortativity"], trials, 5 * trials, 0, n_boot=50)
        print_row(name, *map(cell, table.itertuples()))


TWO_BLOCKS = {
    "no difference": (100, [[0.1, 0.1], [0.1, 0.1]], 1),
    "strong blocks": (100, [[0.4, 0.1], [0.1, 0.4]], 2),
    "weak blocks": (120, [[0.2, 0.1], [0.1, 0.2]], 2),
    "mean degree 3": (400, [[5 / 400, 1 / 400], [1 / 400, 5 / 400]], 1),
}


def latent(trials):
    """`mmd`'s rejections, and its interval's coverage (width) of its mean over the networks."""
    print_header("scenario", "rejects", "coverage")
    for name, (n, chances, dim) in TWO_BLOCKS.items():
        networks = (nb.simulate.sbm(n, chances, rng=seed) for seed in range(trials))
        models = (nb.NetworkBootstrap(network, "mmd(block)", dim=dim) for network in networks)
        table = pd.concat(m.fit(n_boot=50, rng=0, n_jobs=1).summary_frame() for m in models)
        truth = table["estimate"].mean() * (name != "no difference")
        covers = np.mean((table["lower"] <= truth) & (truth <= table["upper"]))
        width = np.median(table["upper"] - table["lower"]) / (3.92 * table["estimate"].std())
        print_row(name, f"{np.mean(table['pvalue'] < 0.05):.3f}", f"{covers:.3f} ({width:.2f})")


STUDIES = {
    "labels": random_labels,
    "activity": activity,
    "power": power,
    "coverage": coverage,
    "degree-coverage": degree_coverage,
    "latent": latent,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    STUDIES[options.study](options.trials)


if __name__ == "__main__":
    main()
