"""Cross-validation: weigh the models of the edges by how well they predict held-out edges."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Protocol, Self

import numpy as np
import pandas as pd

from netboot._util.arrays import Flags, Floats
from netboot._util.progress import for_each
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.distance_model import DistanceFit
from netboot.edge_models.neighbours_model import NeighboursFit, fit_logistic
from netboot.edge_models.spectral_model import SpectralFit
from netboot.latent.denoising import Embedder
from netboot.network.graph import Graph

NAMES = ("spectral", "distance", "neighbours")
# Folds are held out in turn until so many edges have been, which on a large network takes one.
_FOLDS, _ENOUGH_HELD_OUT = 10, 250
# The spectral model is the fastest and has the theory. It is kept unless a blend adds this much to
# the log-likelihood for each held-out edge.
_MIN_GAIN = 0.02
# A model that adds less than this to a blend is left out, which saves fitting it to all edges.
_MIN_GAIN_TO_JOIN = 0.004
# The sizes of the case-control samples, for fitting and for scoring.
_PAIRS_FOR_EACH_EDGE, _MIN_PAIRS = 15, 50_000
_CONTROLS_FOR_EACH_HELD_OUT = 15
# Above this many edges, a sample first shows whether the spectral model has a rival at all.
_SCREENED_EDGES = 20_000


class LogitFit(Protocol):
    def logits(self, pairs: PairSample) -> Floats:
        """The log-odds of an edge, for pairs of the graph that the model was fitted to."""


def fitters(embed: Embedder) -> dict[str, Callable[[PairSample], LogitFit]]:
    """The function that fits each model, by the model's name."""
    return {
        "spectral": lambda pairs: SpectralFit(embed(pairs.graph)),
        "distance": DistanceFit.fit,
        "neighbours": NeighboursFit.fit,
    }


@dataclass(frozen=True)
class CrossValidation:
    """The outcome of stacking (Wolpert, 1992): a logistic regression on the models' log-odds.

    Attributes
    ----------
    scores : each model's log-likelihood for each held-out edge.
    weights : the slopes of the chosen models.
    """

    scores: dict[str, float]
    weights: dict[str, float]

    @classmethod
    def of(cls, graph: Graph, embed: Embedder) -> Self:
        if graph.n_edges > _SCREENED_EDGES:
            share = _SCREENED_EDGES / graph.n_edges
            screen = cls._among(graph, embed, ("spectral", "neighbours"), share)
            if screen.choice == "spectral":
                return screen
        return cls._among(graph, embed, NAMES, 1.0)

    @classmethod
    def _among(cls, graph: Graph, embed: Embedder, names: Sequence[str], share: float) -> Self:
        fits = [fitters(replace(embed, rough=True))[name] for name in names]
        folds = np.random.default_rng(0).permutation(graph.n_edges) % _FOLDS
        n_folds = min(math.ceil(_ENOUGH_HELD_OUT * _FOLDS / graph.n_edges), _FOLDS)
        tables = for_each(
            lambda fold: _predictions(graph, folds == fold, fits, share), range(n_folds), "choosing"
        )
        is_held_out, pair_weights, *rows = np.hstack(tables)
        logits, count = dict(zip(names, rows, strict=True)), max(int(is_held_out.sum()), 1)
        slopes, scores = {}, {}
        for size in range(1, len(names) + 1):
            for members in combinations(names, size):
                features = np.array([logits[name] for name in members])
                coefficients, likelihood = fit_logistic(features, is_held_out > 0, pair_weights)
                slopes[members], scores[members] = coefficients[1:], likelihood / count
        allowed = [each for each in slopes if each == ("spectral",) or slopes[each].min() > 0]
        best = max(allowed, key=lambda each: scores[each] - _MIN_GAIN_TO_JOIN * len(each))
        shown = {name: scores[name,] for name in names}
        if scores[best] < shown["spectral"] + _MIN_GAIN:
            return cls(shown, {"spectral": 1.0})
        if len(best) > 1:
            shown["blend"] = scores[best]
        return cls(shown, dict(zip(best, slopes[best].tolist(), strict=True)))

    @property
    def choice(self) -> str:
        return "blend" if len(self.weights) > 1 else next(iter(self.weights))

    def table(self) -> pd.DataFrame:
        """A row for each model. One that was not tried has no score."""
        total, names = sum(self.weights.values()), list(dict.fromkeys([*NAMES, *self.scores]))
        shares = {name: self.weights.get(name, 0.0) / total for name in NAMES}
        shares[self.choice] = 1.0
        return pd.DataFrame({"score": self.scores, "weight": shares}, index=names)


def split_edges(graph: Graph, is_held_out: Flags) -> tuple[Graph, Graph]:
    """The graph of the edges that are kept, and the graph of those that are held out."""
    kept, held_out = (
        Graph(graph.n, modes=graph.modes, edges=tuple(ends[which] for ends in graph.edges))
        for which in (~is_held_out, is_held_out)
    )
    return kept, held_out


def _predictions(
    graph: Graph,
    is_held_out: Flags,
    fits: Sequence[Callable[[PairSample], LogitFit]],
    share: float,
) -> Floats:
    """A column for each pair to predict: whether it is an edge, its weight, and each fit's logit.

    Holding out a pair with no edge would change no fit. So all such pairs are predicted in every
    fold, with a tenth of their weight.
    """
    training, held_out = split_edges(graph, is_held_out)
    size = max(_PAIRS_FOR_EACH_EDGE * graph.n_edges, _MIN_PAIRS)
    pairs = PairSample.of(training, size, held_out, share)
    unseen = pairs[np.flatnonzero(~pairs.is_edge)]
    unseen = unseen.thinned(unseen.is_held_out, _CONTROLS_FOR_EACH_HELD_OUT)
    weights = np.where(unseen.is_held_out, 1.0, unseen.weights / _FOLDS)
    return np.array([unseen.is_held_out, weights, *(fit(pairs).logits(unseen) for fit in fits)])
