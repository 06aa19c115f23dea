"""The random dot product graph, fitted by eigenvectors or by singular vectors."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from netboot.core.draw import Draw
from netboot.latent.embedding import Embedding
from netboot.linalg.spectrum import scree
from netboot.network.graph import Graph
from netboot.samplers.directed import ArcModel, reciprocity_of
from netboot.samplers.edge_values import with_edge_values
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.sampler import Sampler, resample_strata

_SCREE_BEYOND = 10


@dataclass(frozen=True)
class SpectralModel:
    graph: Graph
    embedding: Embedding

    def sampler(self, n_nodes: int | None) -> Sampler:
        return with_edge_values(_SpectralSampler(self, n_nodes), self.graph)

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
