"""Predictive mean matching (Little, 1988): a drawn edge copies the values of an observed one.

The observed edge, or donor, is one whose predicted value is near the drawn edge's. These
predictions, from `EdgeLevels`, are called levels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.arcs_and_weights import pick_donors
from netboot.core.draw import Draw
from netboot.latent.denoising import Embedder
from netboot.latent.dimension import choose_dimension
from netboot.network.graph import Graph
from netboot.samplers.sampler import Sampler, fixed_keys

_KNOTS = 1024
# Uniform noise of up to this many standard deviations is added to a drawn edge's level. Without it,
# all edges of one level would share a few of the donors of that level.
_BLUR = 0.25
_PILOT_EDGES, _MAX_PILOTS = 50_000, 100


@dataclass(frozen=True, eq=False)
class Donors:
    """The observed edges in order of level, and a table from a level to its rank among them."""

    order: Ints
    lowest: float
    step: float
    blur: float
    ranks: Floats

    @classmethod
    def match(cls, observed: Floats, drawn: Floats) -> Self:
        """Match by quantile, so that drawn edges use all donors equally and keep their spread."""
        rng = np.random.default_rng(0)
        drawn = drawn if len(drawn) >= len(observed) / 2 else observed
        drawn = np.resize(drawn if len(drawn) else np.zeros(1), max(len(drawn), _PILOT_EDGES))
        blur = max(_BLUR * drawn.std(), 1e-6)
        blurred = drawn + rng.uniform(-blur, blur, len(drawn))
        counts, knots = np.histogram(blurred, _KNOTS)
        ranks = np.concatenate([[0], np.cumsum(counts)]) * (len(observed) / len(drawn))
        order = np.lexsort((rng.random(len(observed)), observed)).astype(np.int32)
        return cls(order, knots[0], knots[1] - knots[0], blur, ranks)

    def pick(self, key: np.uint64, levels: Floats) -> Ints:
        picked, window = np.empty(len(levels), np.int64), len(self.order) ** 0.4
        table = self.lowest, self.step, self.blur, self.ranks
        pick_donors(key, levels, *table, window, self.order, picked)
        return picked


def pilot_draws(sampler: Sampler) -> Iterator[Draw]:
    """Draws from fixed keys, with enough edges in all to show the distribution of their levels."""
    n_edges = 0
    for key in fixed_keys(_MAX_PILOTS):
        yield (draw := sampler.draw(key))
        if (n_edges := n_edges + draw.graph.n_edges) >= _PILOT_EDGES:
            return


def latent_features(graph: Graph) -> list[tuple[Floats, Floats]]:
    """Two features of a pair: its spectral probability, and the cosine of its positions.

    Each is the inner product of a row of a left factor and a row of a right one.
    """
    graph = graph.skeleton
    embedding = Embedder(choose_dimension(graph, "auto"), debias=False)(graph)
    positions, lengths = embedding.positions, np.linalg.norm(embedding.positions, axis=1)
    directions = positions / np.where(lengths > 0, lengths, 1.0)[:, None]
    probabilities: tuple[Floats, Floats] = positions * embedding.signs, positions
    return [probabilities, (directions, directions)] if embedding.dim > 1 else [probabilities]
