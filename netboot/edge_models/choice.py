"""The choice of the model that draws whole networks."""

from dataclasses import dataclass
from typing import Any, Literal

from netboot._util.progress import showing
from netboot._util.runner import Runner
from netboot._util.threads import one_blas_thread
from netboot.edge_models.blend import BlendedModel
from netboot.edge_models.held_out import CrossValidation
from netboot.edge_models.spectral_model import SpectralModel
from netboot.latent.denoising import Embedder
from netboot.latent.dimension import choose_dimension
from netboot.network.network import Network
from netboot.samplers.sampler import LatentModel, Sampler

LatentName = Literal["auto", "spectral", "distance", "neighbours"]

# The other models keep some tens of pairs for each edge, which takes about 3 GiB at this size.
MAX_BLENDED_EDGES = 2_000_000
# Fewer edges than this, or fewer pairs without one, cannot tell the models apart.
_MIN_TO_CHOOSE = 20


@dataclass(frozen=True)
class ChosenModel:
    """A model under its name, with the cross-validation that chose it if there was one."""

    model: LatentModel
    name: str
    validation: CrossValidation | None

    def sampler(self, n_nodes: int | None) -> Sampler:
        return self.model.sampler(n_nodes)

    def diagnostics(self) -> dict[str, Any]:
        scores = self.validation.table() if self.validation else None
        return self.model.diagnostics() | {"latent": self.name, "scores": scores}


def fit_latent_model(
    network: Network, latent: LatentName, dim: int | str, debias: bool, runner: Runner
) -> ChosenModel:
    """Fit the named model, or the best one. It does not depend on the user's seed."""
    graph, validation = network.graph, None
    if latent not in ("auto", "spectral") and graph.n_edges > MAX_BLENDED_EDGES:
        raise ValueError(
            f"latent={latent!r} takes at most {MAX_BLENDED_EDGES:,} edges, and this network has "
            f"{graph.n_edges:,}. Use latent='spectral'."
        )
    with showing(runner.progress), one_blas_thread():
        if latent != "spectral" and graph.n_edges <= MAX_BLENDED_EDGES:
            skeleton, weights = graph.skeleton, {str(latent): 1.0}
            # A pair is joined through either of its arcs, which doubles a given rank.
            rank = min(2 * dim, graph.n - 1) if graph.directed and not isinstance(dim, str) else dim
            embed = Embedder(choose_dimension(skeleton, rank), debias)
            if latent == "auto":
                rarer = min(skeleton.n_edges, skeleton.n_pairs - skeleton.n_edges)
                validation = (
                    CrossValidation.of(skeleton, embed) if rarer >= _MIN_TO_CHOOSE else None
                )
                weights = validation.weights if validation else {"spectral": 1.0}
            if weights.keys() != {"spectral"}:
                name = validation.choice if validation else latent
                return ChosenModel(BlendedModel.fit(graph, weights, embed), name, validation)
        embedding = Embedder(choose_dimension(graph, dim), debias)(graph)
        return ChosenModel(SpectralModel(graph, embedding), "spectral", validation)
