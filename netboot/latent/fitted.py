"""The embedding that a fit uses, before and after denoising."""

from dataclasses import dataclass

from netboot.latent.denoise import denoise
from netboot.latent.embedding import Embedding, embed
from netboot.network.graph import Graph
from netboot.network.incidence import per_graph


@dataclass(frozen=True)
class Embedder:
    """Embeds a graph once, as published or with denoising."""

    dim: int
    debias: bool
    rough: bool = False

    def __call__(self, graph: Graph) -> Embedding:
        return _denoised(graph, self) if self.debias else self.noisy(graph)

    def noisy(self, graph: Graph) -> Embedding:
        """The positions before any denoising."""
        return _noisy(graph, self)


@per_graph
def _noisy(graph: Graph, embedder: Embedder) -> Embedding:
    dim = min(embedder.dim, graph.n - 1, *graph.sizes)
    return embed(graph, dim, published=not embedder.debias, rough=embedder.rough)


@per_graph
def _denoised(graph: Graph, embedder: Embedder) -> Embedding:
    return denoise(embedder.noisy(graph))
