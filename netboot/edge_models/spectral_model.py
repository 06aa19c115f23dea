"""The random dot product graph, fitted by eigenvectors or by singular vectors."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.edge_models.case_control import PairSample
from netboot.latent.embedding import Embedding
from netboot.linalg.spectrum import scree
from netboot.network.graph import Graph
from netboot.samplers.directed import ArcModel, reciprocity_of
from netboot.samplers.edge_levels import products
from netboot.samplers.edge_values import with_edge_values
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.orientation import AcyclicSampler, is_acyclic
from netboot.samplers.sampler import Sampler, resample_strata

# The scree plot shows this many eigenvalues beyond those of the embedding.
_SCREE_BEYOND = 10
# An inner product can leave (0, 1), where it has no log-odds. So this share of a probability comes
# from the degrees alone, and none comes closer to 1 than this.
_MARGIN = 0.05


@dataclass(frozen=True)
class SpectralFit:
    """The model as log-odds, the form in which it is scored and blended with the others."""

    embedding: Embedding

    def logits(self, pairs: PairSample) -> Floats:
        positions, signs = self.embedding.positions, self.embedding.signs
        inner = products(positions * signs, positions, pairs.first, pairs.second).clip(0)
        probabilities = np.minimum((1 - _MARGIN) * inner + _MARGIN * pairs.chung_lu(), 1 - _MARGIN)
        return np.log(probabilities / (1 - probabilities)).astype(np.float32)


@dataclass(frozen=True)
class SpectralModel:
    """The model on its own, which draws networks straight from the latent positions."""

    graph: Graph
    embedding: Embedding

    def sampler(self, n_nodes: int | None) -> Sampler:
        sampler: Sampler = _SpectralSampler(self, n_nodes)
        if is_acyclic(self.graph):
            sampler = AcyclicSampler(sampler, self.graph)
        return with_edge_values(sampler, self.graph)

    def diagnostics(self) -> dict[str, Any]:
        positions = self.embedding.positions
        return {
            "positions": np.hstack(np.split(positions, 2)) if self.graph.directed else positions,
            "eigenvalues": self.embedding.eigenvalues,
            "clipped": partial(getattr, self.embedding, "clipped"),
            "scree": partial(scree, self.graph, self.embedding.dim + _SCREE_BEYOND),
            "modes": self.graph.modes,
        }


@dataclass(frozen=True)
class _SpectralSampler:
    model: SpectralModel
    n_nodes: int | None

    @cached_property
    def _edges(self) -> EdgeModel | ArcModel:
        graph, embedding = self.model.graph, self.model.embedding
        if not graph.directed:
            return EdgeModel(
                embedding.positions, embedding.signs, self.n_nodes, graph.modes, is_reused=True
            )
        senders, receivers = np.split(embedding.positions, 2)
        arcs = ArcModel(senders, receivers, n_nodes=self.n_nodes, is_reused=True)
        return arcs.with_reciprocity(reciprocity_of(graph))

    def draw(self, key: np.uint64) -> Draw:
        graph, size = self.model.graph, self.n_nodes
        origin = None if size is None else resample_strata(key, graph, size)
        return Draw(self._edges.draw(key, origin), origin)
