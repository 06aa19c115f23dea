"""Weigh the models of edge probabilities by how well they predict edges that they did not see."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Protocol, Self

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot._util.progress import for_each
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.distance_model import DistanceFit
from netboot.edge_models.neighbours_model import NeighbourRegression, fit_logistic
from netboot.latent.denoising import Embedder
from netboot.latent.embedding import Embedding
from netboot.network.graph import Graph
from netboot.samplers.edge_levels import products

NAMES = ("spectral", "distance", "neighbours")
_FOLDS = 10
_MIN_HELD_OUT = 250
_PAIRS_FOR_EACH_EDGE, _MIN_PAIRS = 15, 50_000
_OTHERS_FOR_EACH_HELD_OUT = 15
# The spectral model is the fastest and has the theory, so a blend must gain this much
# log-likelihood: in all, which chance seldom gives, and for each held-out edge.
_MIN_GAIN, _MIN_GAIN_EACH = 5.0, 0.02
# A model joins a blend only if it adds this much: in all, and for each held-out edge.
_PRICE, _PRICE_EACH = 1.0, 0.004
# On more edges than this, a sample first shows whether the spectral model has a rival at all.
_SCREENED_EDGES = 20_000
# The share of a spectral probability that comes from the degrees, since it may be 0 itself.
_BY_DEGREES = 0.05


class PairFit(Protocol):
    def logits(self, pairs: PairSample) -> Floats:
        """The log-odds of an edge, for pairs of the graph that it was fitted to."""


@dataclass(frozen=True)
class _SpectralFit:
    embedding: Embedding

    def logits(self, pairs: PairSample) -> Floats:
        positions, signs = self.embedding.positions, self.embedding.signs
        own = products(positions * signs, positions, pairs.first, pairs.second).clip(0)
        chances = np.minimum((1 - _BY_DEGREES) * own + _BY_DEGREES * pairs.chung_lu(), 0.95)
        return np.log(chances / (1 - chances)).astype(np.float32)


def fitters(embed: Embedder) -> dict[str, Callable[[PairSample], PairFit]]:
    return {
        "spectral": lambda pairs: _SpectralFit(embed(pairs.graph)),
        "distance": DistanceFit.fit,
        "neighbours": NeighbourRegression.fit,
    }


@dataclass(frozen=True)
class Contest:
    """Each model's log-likelihood for each held-out edge, and the weights of the chosen logits."""

    scores: dict[str, float]
    weights: dict[str, float]

    @classmethod
    def of(cls, graph: Graph, embed: Embedder) -> Self:
        if graph.n_edges > _SCREENED_EDGES:
            share = _SCREENED_EDGES / graph.n_edges
            screen = cls._between(graph, embed, ("spectral", "neighbours"), share)
            if screen.choice == "spectral":
                return screen
        return cls._between(graph, embed, NAMES, 1.0)

    @classmethod
    def _between(cls, graph: Graph, embed: Embedder, names: Sequence[str], share: float) -> Self:
        fits = [fitters(replace(embed, rough=True))[name] for name in names]
        folds = np.random.default_rng(0).permutation(graph.n_edges) % _FOLDS
        n_folds = min(math.ceil(_MIN_HELD_OUT * _FOLDS / graph.n_edges), _FOLDS)
        tables = for_each(
            lambda fold: _predictions(graph, folds == fold, fits, share), range(n_folds), "choosing"
        )
        is_held_out, pair_weights, *rows = np.hstack(tables)
        logits, count = dict(zip(names, rows, strict=True)), max(int(is_held_out.sum()), 1)
        slopes, likelihoods = {}, {}
        for size in range(1, len(names) + 1):
            for members in combinations(names, size):
                features = np.array([logits[name] for name in members])
                found, likelihoods[members] = fit_logistic(features, is_held_out > 0, pair_weights)
                slopes[members] = found[1:]
        price = max(_PRICE, _PRICE_EACH * count)
        allowed = [each for each in slopes if each == ("spectral",) or slopes[each].min() > 0]
        best = max(allowed, key=lambda members: likelihoods[members] - price * len(members))
        scores = {name: likelihoods[name,] / count for name in names}
        if likelihoods[best] - likelihoods["spectral",] < max(_MIN_GAIN, _MIN_GAIN_EACH * count):
            return cls(scores, {"spectral": 1.0})
        scores |= {"blend": likelihoods[best] / count} if len(best) > 1 else {}
        return cls(scores, dict(zip(best, slopes[best].tolist(), strict=True)))

    @property
    def choice(self) -> str:
        return "blend" if len(self.weights) > 1 else next(iter(self.weights))

    def table(self) -> pd.DataFrame:
        """A row for each model. One that was not tried has no score."""
        total, names = sum(self.weights.values()), list(dict.fromkeys([*NAMES, *self.scores]))
        shares = {name: self.weights.get(name, 0.0) / total for name in NAMES}
        shares[self.choice] = 1.0
        return pd.DataFrame({"score": self.scores, "weight": shares}, index=names)


def split_edges(graph: Graph, is_held_out: np.ndarray) -> tuple[Graph, Graph]:
    """The graph without some edges, and the graph of those."""
    kept, held_out = (
        Graph(graph.n, modes=graph.modes, edges=tuple(ends[which] for ends in graph.edges))
        for which in (~is_held_out, is_held_out)
    )
    return kept, held_out


def _predictions(
    graph: Graph,
    is_held_out: np.ndarray,
    fits: Sequence[Callable[[PairSample], PairFit]],
    share: float,
) -> Floats:
    """Rows for the pairs to predict: whether each is an edge, its weight, and each fit's logit.

    Holding out a pair with no edge changes no fit, so all such pairs enter at a tenth of their
    weight.
    """
    training, held_out = split_edges(graph, is_held_out)
    size = max(_PAIRS_FOR_EACH_EDGE * graph.n_edges, _MIN_PAIRS)
    pairs = PairSample.of(training, size, held_out, share)
    unseen = pairs[np.flatnonzero(~pairs.is_edge)]
    unseen = unseen.thinned(unseen.is_held_out, _OTHERS_FOR_EACH_HELD_OUT)
    weights = np.where(unseen.is_held_out, 1.0, unseen.weights / _FOLDS)
    return np.array([unseen.is_held_out, weights, *(fit(pairs).logits(unseen) for fit in fits)])
