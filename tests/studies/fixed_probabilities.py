"""Scenarios for the conditional target: the probabilities are fixed, and only edges are drawn."""

from functools import partial

import numpy as np
from scipy.special import expit

import netboot as nb


def _distances(points):
    return np.linalg.norm(points[:, None] - points, axis=-1)


def beta200(rng):
    positions = rng.beta(2, 3, 200)
    return np.outer(positions, positions)


def logistic(rng):
    effects = rng.normal(0, 0.5, 150)
    return expit(2 + effects[:, None] + effects - 4 * _distances(rng.standard_normal((150, 2))))


def dcsbm6(rng):
    blocks, factors = rng.integers(6, size=150), rng.gamma(4, 1 / 4, 150)
    return (np.where(blocks[:, None] == blocks, 0.3, 0.02) * np.outer(factors, factors)).clip(0, 1)


def sharp(rng):
    return np.where(_distances(rng.random((150, 2))) < 0.16, 0.85, 0.004)


def ring(rng):
    gaps = _distances(rng.random((200, 1)))
    return np.where(np.minimum(gaps, 1 - gaps) < 0.04, 0.6, 0.005)


def teams(rng):
    """Overlapping groups of 4 to 12, most of whose pairs are joined."""
    members = np.array([rng.permutation(120) < size for size in rng.integers(4, 13, 25)], float)
    return 1 - 0.997 * 0.3 ** (members.T @ members)


def hyperbolic(rng):
    """Krioukov et al.'s model: popular vertices reach further around a circle."""
    popularity, gaps = np.minimum(1 + rng.pareto(2, 100), 8), _distances(rng.random((100, 1)))
    return 1 / (1 + (np.minimum(gaps, 1 - gaps) * 130 / np.outer(popularity, popularity)) ** 2.5)


def nested(rng):
    """Groups of six, in departments of 24."""
    groups, departments = (np.equal.outer(*[np.arange(96) // size] * 2) for size in (6, 24))
    factors = rng.gamma(8, 1 / 8, 96)
    return np.select([groups, departments], [0.7, 0.12], 0.008) * np.outer(factors, factors)


def lattice(rng):
    """Kleinberg's small world: a square lattice, with ties that fall off as a power of distance."""
    points = np.indices((10, 10)).reshape(2, -1).T + rng.normal(0, 0.15, (100, 2))
    return 0.8 * np.maximum(_distances(points), 1) ** -3.5


def interests(rng):
    """Each vertex mixes five interests, and ties grow with the square of their overlap."""
    mixtures = rng.dirichlet([0.25] * 5, 90)
    return 0.005 + 0.7 * (mixtures @ mixtures.T) ** 2


def classroom(rng):
    """Thin data: 25 pupils on a line."""
    effects = rng.normal(0, 0.5, 25)
    return expit(0.8 + effects[:, None] + effects - 3 * _distances(rng.standard_normal((25, 1))))


def core(rng):
    """A dense core, and a periphery with about two ties each."""
    coreness = np.where(np.arange(110) < 15, 1.6, -1.9) + rng.normal(0, 0.4, 110)
    return expit(coreness[:, None] + coreness - 1.7 - _distances(rng.standard_normal((110, 1))) / 2)


def sparse(rng):
    """Erdős and Rényi's model with a mean degree of 2.5, where the embedding finds only noise."""
    return np.full((100, 100), 0.025)


def _undirected(probabilities, rng):
    drawn = np.triu(rng.random(probabilities.shape) < probabilities, 1)
    return nb.Network(drawn + drawn.T)


def undirected(scenario, rng):
    return partial(_undirected, scenario(rng))


def directed(rng):
    """Holland and Leinhardt's p₁ with reciprocity, among points in the plane."""
    sends, receives = rng.normal(0, 0.6, (2, 100))
    nearness = -1.2 * _distances(rng.standard_normal((100, 2)))
    odds = np.exp(sends[:, None] + receives - 1.5)
    states = [np.exp(-nearness), odds, odds.T, odds * odds.T * np.exp(1.5)]
    ends = np.cumsum(states, axis=0)

    def draw(rng):
        state = np.triu((rng.random(odds.shape) * ends[-1] > ends).sum(axis=0), 1)
        return nb.Network((state & 1) + (state >> 1).T, directed=True)

    return draw


def citations(rng, reversed_share=0.0):
    """Papers cite earlier ones, by fitness, recency and topic. The vertices are in random order."""
    ages, topics = rng.permutation(120), rng.integers(3, size=120)
    gaps, same = ages[:, None] - ages, topics[:, None] == topics
    rates = (gaps > 0) * rng.gamma(2, 0.5, 120) * np.exp(-abs(gaps) / 40)
    rates *= np.where(same, 0.4, 0.05)

    def draw(rng):
        arcs = rng.random(rates.shape) < rates
        is_reversed = arcs & (rng.random(rates.shape) < reversed_share)
        return nb.Network((arcs & ~is_reversed) | is_reversed.T, directed=True)

    return draw


def hierarchy(rng):
    """Who beats whom: the higher rank always wins, and some are more active than others."""
    ranks, activity = rng.permutation(50), rng.gamma(4, 1 / 4, 50)
    chances = (ranks[:, None] > ranks) * 0.15 * np.outer(activity, activity)
    return lambda rng: nb.Network(rng.random(chances.shape) < chances, directed=True)


def weighted(rng):
    """Poisson counts that grow with both ends' activity, and within four groups."""
    factors, groups = rng.gamma(4, 1 / 4, 100), rng.integers(4, size=100)
    means = np.outer(factors, factors) * np.where(groups[:, None] == groups, 1.5, 0.06)

    def draw(rng):
        upper = np.triu(rng.poisson(means), 1)
        return nb.Network(upper + upper.T)

    return draw


def contacts(rng):
    """Log-normal durations, which grow with both ends' activity and within three shifts."""
    activity, shifts = rng.normal(0, 0.5, 70), rng.integers(3, size=70)
    chances = expit(1 - 1.5 * _distances(rng.standard_normal((70, 2))))
    levels = activity[:, None] + activity + (shifts[:, None] == shifts)

    def draw(rng):
        upper = np.triu((rng.random((70, 70)) < chances) * rng.lognormal(levels, 0.6), 1)
        return nb.Network(upper + upper.T)

    return draw


def two_mode(rng):
    """Rows and columns in the plane, joined when near."""
    points, effects = rng.standard_normal((140, 2)), rng.normal(0, 0.6, 140)
    chances = expit(1 + effects[:, None] + effects - 2.5 * _distances(points))[:50, 50:]
    return lambda rng: nb.Network.from_biadjacency(rng.random(chances.shape) < chances)


# Each takes a NumPy generator, fixes the probabilities, and gives a function that draws the edges.
UNDIRECTED = {
    each.__name__: partial(undirected, each)
    for each in (
        *(beta200, logistic, dcsbm6, sharp, ring, teams),
        *(hyperbolic, nested, lattice, interests, classroom, core, sparse),
    )
}
FIXED = UNDIRECTED | {each.__name__: each for each in (directed, weighted, contacts, two_mode)}
FIXED |= {
    "citations": citations,
    "preprints": partial(citations, reversed_share=0.01),
    "hierarchy": hierarchy,
}
