"""Generators of directed, weighted and two-mode networks, each a function of a NumPy generator."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit

import netboot as nb
from tests.studies.scenarios import DATA


def senders_and_receivers(rng, n=80, reciprocity=0.0):
    """Holland and Leinhardt's p₁, with correlated normal effects."""
    sends, receives = rng.multivariate_normal([0, 0], [[0.5, 0.2], [0.2, 0.5]], n).T
    odds = np.exp(sends[:, None] + receives - 2.2 - reciprocity / 4)
    states = np.cumsum([odds**0, odds, odds.T, odds * odds.T * np.exp(reciprocity)], axis=0)
    state = np.triu((rng.random((n, n)) * states[-1] > states).sum(axis=0), 1)
    return nb.Network((state & 1) + (state >> 1).T, directed=True)


def poisson_weights(rng, n=80):
    effects = rng.gamma(3, 1 / 3, n)
    upper = np.triu(rng.poisson(0.5 * np.outer(effects, effects)), 1)
    return nb.Network(upper + upper.T)


def lognormal_weights(rng, n=80):
    effects = rng.normal(0, 0.5, n)
    sums = effects[:, None] + effects
    upper = np.triu((rng.random((n, n)) < expit(sums - 2)) * rng.lognormal(sums / 2, 0.8), 1)
    return nb.Network(upper + upper.T)


def table(rng, shape, effects):
    """Rows and columns have no effects, normal ones on the rows, or skewed ones on both."""
    rows, columns = (np.ones(n) for n in shape)
    if effects == "rows":
        rows = rng.lognormal(-0.125, 0.5, shape[0])
    if effects == "both":
        rows, columns = (rng.gamma(2, 1 / 2, n) for n in shape)
    chances = -np.expm1(-0.2 * np.outer(rows, columns))
    return nb.Network.from_biadjacency(rng.random(shape) < chances)


@cache
def public_network(name):
    if name == "hospital":
        contacts = pd.read_csv(DATA / "hospital_contacts.dat.gz", sep="\t", header=None)
        return nb.Network.from_edgelist(contacts, 1, 2, directed=False, weight="repeats")
    if name == "pollinators":
        return nb.Network.from_biadjacency(pd.read_csv(DATA / "M_PL_017.csv", index_col=0))
    return nb.read_network(DATA / name, directed=name.startswith("email") or None)


def sample_of(rng, name, sizes):
    """Vertices drawn with replacement, so many from each mode."""
    graph = public_network(name).graph
    origin = np.concatenate([*map(rng.choice, graph.by_mode, sizes)])
    return nb.Network.from_graph(graph.copied(origin))


DIRECTED = {
    "independent": senders_and_receivers,
    "reciprocal": partial(senders_and_receivers, reciprocity=2.5),
    "email": partial(sample_of, name="email-Eu-core.txt", sizes=[150]),
    "polblogs": partial(sample_of, name="polblogs.gml", sizes=[250]),
    "drosophila": partial(sample_of, name="drosophila_left.csv", sizes=[70]),
}
WEIGHTED = {
    "poisson": poisson_weights,
    "lognormal": lognormal_weights,
    "thrones": partial(sample_of, name="got-edges.csv", sizes=[107]),
    "dolphins": partial(sample_of, name="asnr_337.graphml", sizes=[100]),
    "hospital": partial(sample_of, name="hospital", sizes=[75]),
}
TWO_MODE = {
    f"{effects}{shape[0]}x{shape[1]}": partial(table, shape=shape, effects=effects)
    for effects in ("none", "rows", "both")
    for shape in ((20, 200), (80, 80))
} | {"pollinators": partial(sample_of, name="pollinators", sizes=[25, 79])}
