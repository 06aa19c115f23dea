"""Generators of networks, each a function of a NumPy generator."""

from functools import cache, partial
from pathlib import Path

import numpy as np

import netboot as nb
from netboot.network.graph import Graph
from netboot.simulate import beta, dirichlet, rdpg, sbm, vertex_sample

DATA = Path(__file__).parents[3] / "shared" / "data"


@cache
def public_network(name):
    return nb.read_network(DATA / name, symmetrize="either")


def sample_of(name, n, rng):
    return vertex_sample(public_network(name), n, rng=rng)


def planted(k, within, between):
    return between + (within - between) * np.eye(k)


def pareto_factors(rng, n):
    return np.minimum(1 + rng.pareto(2.5, n), 5) / 1.6


def from_probabilities(probabilities, rng):
    drawn = np.triu(rng.random(probabilities.shape) < probabilities, 1)
    edges = tuple(ends.astype(np.int32) for ends in np.nonzero(drawn))
    return nb.Network.from_graph(Graph(len(drawn), edges=edges))


def geometric(rng):
    points = rng.standard_normal(300) + 1j * rng.standard_normal(300)
    return from_probabilities(0.9 * np.exp(-(abs(points[:, None] - points) ** 2) / 0.45**2), rng)


def ring(rng):
    angles = rng.random(250)
    gaps = abs(angles[:, None] - angles)
    return from_probabilities(np.where(np.minimum(gaps, 1 - gaps) < 0.04, 0.6, 0.01), rng)


def bridges(rng):
    return sbm(100, planted(2, 0.2, 0.0006), rng=rng)


def lognormal_degrees(rng):
    weights = rng.lognormal(0, 0.8, 120)
    return from_probabilities(-np.expm1(-0.04 * np.outer(weights, weights)), rng)


def hyperbolic(rng):
    """Popularity and nearness on a circle, which give both hubs and clustering."""
    popularity, angles = np.minimum(1 + rng.pareto(2, 150), 12), rng.random(150)
    gaps = abs(angles[:, None] - angles)
    distances = np.minimum(gaps, 1 - gaps) / np.outer(popularity, popularity)
    return from_probabilities(1 / (1 + (distances / 0.006) ** 2), rng)


def nested(rng):
    ranks = rng.random(40)
    return from_probabilities(0.8 * np.minimum.outer(ranks, ranks) ** 2 + 0.03, rng)


def shared_interests(rng):
    has = (rng.random((80, 15)) < 0.12).astype(float)
    return from_probabilities(1 - 0.99 * 0.6 ** (has @ has.T), rng)


def ages(rng):
    years = rng.gamma(3, 10, 60)
    return from_probabilities(0.6 * np.exp(-abs(years[:, None] - years) / 4), rng)


LOW_RANK = {
    "beta50": partial(rdpg, 50),
    "beta200": partial(rdpg, 200),
    "beta1000": partial(rdpg, 1000),
    "sparse": partial(rdpg, 400, sparsity=0.15),
    "er": partial(sbm, 200, 0.1),
    "sbm3": partial(sbm, 240, planted(3, 0.3, 0.05), [0.5, 0.3, 0.2]),
    "balanced": partial(sbm, 200, planted(2, 0.3, 0.05)),
    "disassortative": partial(sbm, 200, [[0.05, 0.3], [0.3, 0.1]], [0.7, 0.3]),
    "hubs": partial(sbm, 300, planted(2, 0.1, 0.02), [0.6, 0.4], degree_factors=pareto_factors),
}
GRID = LOW_RANK | {
    "geometric": geometric,
    "polblogs": partial(sample_of, "polblogs.gml", 250),
    "caltech": partial(sample_of, "socfb-Caltech36.mtx", 200),
    "facebook": partial(sample_of, "facebook_combined.txt", 400),
}
BEYOND_GRID = {
    "dense": partial(sbm, 100, 0.5),
    "thin": partial(sbm, 600, 0.01),
    "dirichlet": partial(rdpg, 300, dirichlet([0.5, 1, 2]), sparsity=0.2),
    "ring": ring,
    "email": partial(sample_of, "email-Eu-core.txt", 250),
    "jazz": partial(sample_of, "jazz.net", 100),
    "football": partial(sample_of, "football.gml", 115),
    "pages": partial(sample_of, "facebook_edges.csv", 3000),
}
SMALL = {
    "beta30": partial(rdpg, 30, beta(3, 2)),
    "blocks28": partial(sbm, 28, planted(2, 0.5, 0.1), [0.6, 0.4]),
    "jazz30": partial(sample_of, "jazz.net", 30),
}
VARIED = {
    "lognormal120": lognormal_degrees,
    "hyperbolic": hyperbolic,
    "nested": nested,
    "core": partial(sbm, 60, [[0.7, 0.2], [0.2, 0.04]], [0.2, 0.8]),
    "er25": partial(sbm, 25, 0.2),
    "dolphins": partial(sample_of, "dolphins.gml", 62),
    "coauthors": partial(sample_of, "ca-GrQc.txt", 700),
}
# No part of the default interval was chosen with these in view.
HELD_OUT = {
    "interests": shared_interests,
    "ages": ages,
    "eight blocks": partial(sbm, 100, planted(8, 0.45, 0.02)),
    "beta25": partial(rdpg, 25, beta(2, 2)),
    "lawyers": partial(sample_of, "ELwork.dat", 50),
}
ON_A_BOUND = {"bridges": bridges, "subcritical": partial(sbm, 200, 1.2 / 199)}
SCENARIOS = {
    name: lambda rng, generator=generator: generator(rng=rng)
    for name, generator in (GRID | BEYOND_GRID | SMALL | VARIED | HELD_OUT | ON_A_BOUND).items()
}
