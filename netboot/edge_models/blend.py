"""Models that give each pair a probability of its own: distance, neighbours and their blends."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.distance_model import DistanceFit
from netboot.edge_models.held_out import PairFit, fitters
from netboot.edge_models.moment_matching import Adjustment
from netboot.edge_models.orientation import OrientedSampler
from netboot.edge_models.probabilities import PairModel
from netboot.latent.denoising import Embedder
from netboot.network.graph import Graph
from netboot.samplers.edge_values import with_edge_values
from netboot.samplers.sampler import Sampler, resample_strata

# Beyond these numbers of pairs, unlikely ones are sampled, and each stands for those left out.
_PAIRS_FOR_EACH_EDGE, _PAIRS_ALWAYS = 30, 2_000_000


@dataclass(frozen=True, eq=False)
class PairwiseModel:
    """A weighted sum of fitted logits, adjusted to the network. Direction is drawn afterwards."""

    graph: Graph
    parts: list[tuple[float, PairFit]]
    adjustment: Adjustment
    edges: PairModel

    @classmethod
    def fit(cls, graph: Graph, weights: dict[str, float], embed: Embedder) -> Self:
        skeleton = graph.skeleton
        pairs = PairSample.of(skeleton, max(_PAIRS_FOR_EACH_EDGE * skeleton.n_edges, _PAIRS_ALWAYS))
        parts = [(weight, fitters(embed)[name](pairs)) for name, weight in weights.items()]
        logits = _blend(parts, pairs)
        adjustment = Adjustment.fit(pairs, logits)
        return cls(graph, parts, adjustment, adjustment.pair_model(pairs, logits))

    def chances(self, pairs: PairSample) -> Floats:
        """The probabilities of some of the graph's pairs."""
        return self.adjustment.chances(pairs, _blend(self.parts, pairs))

    def sampler(self, n_nodes: int | None) -> Sampler:
        self.edges.check_size(n_nodes or self.graph.n)
        sampler: Sampler = _PairSampler(self.graph, self.edges, n_nodes)
        if self.graph.directed:
            sampler = OrientedSampler(sampler, self.graph)
        return with_edge_values(sampler, self.graph)

    def diagnostics(self) -> dict[str, Any]:
        (_, first), *others = self.parts
        positions = first.positions if isinstance(first, DistanceFit) and not others else None
        return {
            "sharpness": self.adjustment.sharpness,
            "model positions": self.edges.layout if positions is None else positions,
            "modes": self.graph.modes,
        }


@dataclass(frozen=True)
class _PairSampler:
    graph: Graph
    edges: PairModel
    n_nodes: int | None

    def draw(self, key: np.uint64) -> Draw:
        origin = None if self.n_nodes is None else resample_strata(key, self.graph, self.n_nodes)
        return Draw(self.edges.draw(key, origin), origin)


def _blend(parts: list[tuple[float, PairFit]], pairs: PairSample) -> Floats:
    logits = np.zeros(len(pairs), np.float32)
    for weight, fit in parts:
        logits += weight * fit.logits(pairs)
    return logits
