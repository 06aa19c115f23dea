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
        return _noisy_and_used(graph, self)[1]

    def noisy(self, graph: Graph) -> Embedding:
        """The positions before any denoising."""
        return _noisy_and_used(graph, self)[0]


@per_graph
def _noisy_and_used(graph: Graph, embedder: Embedder) -> tuple[Embedding, Embedding]:
    dim = min(embedder.dim, graph.n - 1, *graph.sizes)
    noisy = embed(graph, dim, published=not embedder.debias, rough=embedder.rough)
    return noisy, denoise(noisy) if embedder.debias else noisy
