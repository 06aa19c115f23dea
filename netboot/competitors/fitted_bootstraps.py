"""Bootstraps that draw networks from a model with few parameters."""

from dataclasses import replace
from typing import Any, Literal, get_args

import pandas as pd

from netboot._util.checks import check_choice, check_integer
from netboot.competitors.block_models import (
    MAX_BLOCKS,
    BlockSampler,
    clustered_blocks,
    histogram_blocks,
)
from netboot.competitors.competitor import SamplerBootstrap
from netboot.competitors.dirichlet import DirichletSampler
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.latent.denoising import Embedder
from netboot.latent.dimension import check_dim, choose_dimension
from netboot.samplers.sampler import Sampler

Family = Literal["beta", "dirichlet", "sbm", "dcsbm"]


class _FittedBootstrap(SamplerBootstrap):
    scope = "statistics of the whole network that need neither attributes nor latent positions"

    @classmethod
    def supports(cls, term: Term) -> bool:
        # The model knows nothing of attributes, so its networks lose the mixing between groups.
        return super().supports(term) and not term.needs_origin


class HistogramBootstrap(_FittedBootstrap):
    """Draw networks from a block model with equal blocks, fitted by least squares.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    n_bins : int, optional
        The number of blocks, at most 256. By default (n² ρ̂)^(1/4), which has the order that suits
        a smooth graphon.

    References
    ----------
    Green, A. and Shalizi, C. R. (2022). Bootstrapping exchangeable random graphs. Electronic
    Journal of Statistics 16(1).

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> nb.HistogramBootstrap(nx.les_miserables_graph()).n_bins
    5
    """

    title = "Histogram Bootstrap"
    method = "histogram"

    def __init__(
        self,
        network: Any,
        statistics: Any = None,
        data: pd.DataFrame | None = None,
        *,
        n_bins: int | None = None,
    ) -> None:
        super().__init__(network, statistics, data)
        n, density = self.network.n_nodes, self.network.graph.density
        most = min(n // 2, MAX_BLOCKS)
        if n_bins is None:
            n_bins = min(max(round((n**2 * density) ** 0.25), 2), max(n // 4, 1), most)
        self.n_bins = check_integer("n_bins", n_bins)
        if self.n_bins > most:
            raise ValueError(
                f"n_bins must be at most {most}: half of the vertices, and never over "
                f"{MAX_BLOCKS}; got {n_bins}."
            )

    def _sampler(self, plan: Plan) -> tuple[Sampler, str]:
        graph = plan.observed.graph
        blocks = histogram_blocks(graph, self.n_bins, plan.seed.stream("swaps"))
        return BlockSampler.fit(graph, blocks), f"from a histogram with {self.n_bins} equal bins"


class ParametricBootstrap(_FittedBootstrap):
    """Draw networks from a fitted parametric model. It is only as right as its family.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    family : {"beta", "dirichlet", "sbm", "dcsbm"}
        One-dimensional Beta positions, fitted by moments as in Levin and Levina's section 5.2;
        Dirichlet positions on a fitted simplex; a block model; or a degree-corrected one.
    dim : int or {"auto", "threshold", "elbow", "eigcv", "ecv"}
        The dimension of Dirichlet positions or the number of blocks, or the rule that chooses it.

    Examples
    --------
    >>> import netboot as nb
    >>> network = nb.simulate.sbm(200, [[0.3, 0.05], [0.05, 0.2]], rng=0)
    >>> res = nb.ParametricBootstrap(network, "~ transitivity", family="sbm").fit(rng=0)
    >>> "a block model with 2 blocks" in res.summary().as_html()
    True
    """

    title = "Parametric Bootstrap"
    method = "parametric"

    def __init__(
        self,
        network: Any,
        statistics: Any = None,
        data: pd.DataFrame | None = None,
        *,
        family: Family = "beta",
        dim: int | str = "auto",
    ) -> None:
        super().__init__(network, statistics, data)
        check_choice("family", family, get_args(Family))
        check_dim(dim, self.network.n_nodes)
        if family == "beta" and dim not in ("auto", 1):
            raise ValueError(f"Beta positions have one dimension. For {dim=}, use 'dirichlet'.")
        self.family, self._dim_rule = family, 1 if family == "beta" else dim

    def _sampler(self, plan: Plan) -> tuple[Sampler, str]:
        graph = plan.observed.graph
        dim = choose_dimension(graph, self._dim_rule)
        embed = Embedder(dim, debias=self.family != "beta")
        if self.family in ("sbm", "dcsbm"):
            corrected = self.family == "dcsbm"
            positions = embed.noisy(graph).positions
            blocks = clustered_blocks(positions, corrected, plan.seed.stream("clusters"))
            count = blocks.max() + 1
            return BlockSampler.fit(graph, blocks, corrected), (
                f"from a {'degree-corrected ' * corrected}block model with {count} "
                + ("block" if count == 1 else "blocks")
            )
        fit = DirichletSampler.beta if self.family == "beta" else DirichletSampler.simplex
        has_function = any(term.is_user_function for term in plan.terms)
        keeps_attributes = has_function and not self.network.attributes.empty
        sampler = replace(fit(embed(graph)), keeps_attributes=keeps_attributes)
        parameters = ", ".join(f"{each:.3g}" for each in sampler.alpha)
        return sampler, f"from {self.family.title()}({parameters}) latent positions"
