"""Methods that look at parts of the network."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, cast, get_args

import numpy as np
import pandas as pd

from netboot._util.checks import check_choice, check_integer
from netboot.competitors.competitor import ResamplingCompetitor, without_unread_values
from netboot.competitors.sampled_counts import Scheme, sampled_shares, sampled_spread
from netboot.competitors.vertex_samplers import SubsetSampler
from netboot.core.estimate import from_replicates
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.models.model import Outcome
from netboot.motifs.motif import components
from netboot.samplers.replicates import draw_replicates
from netboot.terms.smooth import CountTerm
from netboot.variance.count_variance import count_spreads

Subsets = Literal["vertex", "p"]

# In a sparser subsample, edge noise would swamp the variance between vertices, and it does not
# scale to the whole network at the same rate.
_MEAN_DEGREE_KEPT = 10
# A standard error with a larger relative Monte Carlo error than this is flagged as unreliable.
_MAX_MC_ERROR = 0.2


class SubsamplingBootstrap(ResamplingCompetitor):
    """Evaluate the statistics on induced subgraphs, and scale their spread to the whole network.

    A statistic must estimate the same number at every size, at the rate √n. That is checked for
    built-in terms, and assumed of functions. A replicate is the observed value, plus √(b / (n − b))
    times the distance from it to the value on b vertices.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    scheme : {"vertex", "p"}
        Draw exactly `size` vertices, or keep each with probability p = size / n.
    size : int, optional
        By default n^(2/3), or as many as keep a mean degree of 10, but at most half. Two modes
        each keep the same share.

    References
    ----------
    Lunde, R. and Sarkar, P. (2023). Subsampling sparse graphons under minimal assumptions.
    Biometrika 110(1).

    Examples
    --------
    >>> import netboot as nb
    >>> nb.SubsamplingBootstrap(nb.simulate.rdpg(500, rng=0), "~ transitivity").size < 100
    True
    """

    title = "Subsampling"
    method = "subsampling"
    scope = "statistics of the whole network that mean the same at every size"
    takes_every_kind = True

    def __init__(
        self,
        network: Any,
        statistics: Any = None,
        data: pd.DataFrame | None = None,
        *,
        scheme: Subsets = "vertex",
        size: int | None = None,
    ) -> None:
        super().__init__(network, statistics, data)
        check_choice("scheme", scheme, get_args(Subsets))
        n, self._smallest = self.network.n_nodes, max(term.order for term in self.terms)
        graph = self.network.graph
        if graph.modes is not None:  # The smaller mode needs its half of a term's vertices.
            self._smallest = math.ceil(math.ceil(self._smallest / 2) * n / min(graph.sizes))
        if size is None:
            # With two modes, it is the larger one whose degrees run out first.
            degree_share = graph.density * min(graph.sizes) / n
            wanted = max(n / min(graph.sizes) ** (1 / 3), _MEAN_DEGREE_KEPT / degree_share)
            size = max(min(math.ceil(wanted), n // 2), self._smallest)
        self.scheme, self.size = scheme, check_integer("size", size, minimum=self._smallest)
        if self.size >= n:
            raise ValueError(
                f"A subsample must leave a vertex out, but its size is {size} and the network has "
                f"{n}. Lower size, or use NetworkBootstrap."
            )

    @classmethod
    def supports(cls, term: Term) -> bool:
        return super().supports(term) and term.across_sizes is None

    def _resample(self, plan: Plan) -> Outcome:
        is_random, indices = self.scheme == "p", range(plan.n_boot)
        graph = without_unread_values(plan).observed.graph
        sampler = SubsetSampler(graph, self.size, is_random, self._smallest)
        table = draw_replicates(plan, plan.terms, sampler, indices)
        sizes = np.array([[self.size]])
        if is_random:
            sizes = np.array([[len(sampler.vertices(key))] for key in plan.seed.keys(indices)])
        values = np.array(list(plan.values.values()))
        table = values + (table - values) * np.sqrt(sizes / (plan.n - sizes))
        details = [f"Subsamples have {self.size:,} vertices{' on average' * is_random}."]
        notes = []
        if any(term.is_user_function for term in plan.terms):
            notes.append("A function must estimate the same number in a subsample as in the whole.")
        estimates = from_replicates(plan, plan.terms, table, self.method)
        scaling = "A change on b of the n vertices is multiplied by the square root of b / (n - b)."
        return self._outcome(plan, estimates, scaling, details=details, notes=notes)


class SubgraphSamplingBootstrap(ResamplingCompetitor):
    """Estimate the variance of subgraph counts from overlapping copies, found by sampling.

    `n_boot` is also the number of samples. Their own spread is only the error of counting, so the
    replicates reweight the vertices' estimated counts, and have the estimated sampling variance.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    scheme : {"wernicke", "uniform"}
        Sample connected vertex sets by Wernicke's RAND-ESU, or count in uniform subsets of the
        vertices. Only the second finds subgraphs that are not connected.
    fraction : float, optional
        The share of connected sets, or of vertices, in one sample. By default, about 10,000 sets or
        one for every 20 edges, whichever is more; or a quarter of the vertices.

    References
    ----------
    Bhattacharyya, S. and Bickel, P. J. (2015). Subsampling bootstrap of count features of networks.
    Annals of Statistics 43(6).

    Examples
    --------
    >>> import netboot as nb
    >>> model = nb.SubgraphSamplingBootstrap(nb.simulate.rdpg(100, rng=0), "~ subgraph('C4')")
    >>> model.fit(rng=0).methods.tolist()
    ['subgraph sampling']
    """

    title = "Subgraph Sampling Bootstrap"
    method = "subgraph sampling"
    scope = "functions of subgraph counts"

    def __init__(
        self,
        network: Any,
        statistics: Any = None,
        data: pd.DataFrame | None = None,
        *,
        scheme: Scheme = "wernicke",
        fraction: float | None = None,
    ) -> None:
        super().__init__(network, statistics, data)
        check_choice("scheme", scheme, get_args(Scheme))
        if not (fraction is None or (isinstance(fraction, Real) and 0 < fraction <= 1)):
            raise ValueError(f"fraction must be above 0 and at most 1; got {fraction!r}.")
        self.scheme, self.fraction = scheme, fraction and float(fraction)
        for term in cast(list[CountTerm], self.terms):
            is_split = any(len(components(range(m.order), m.edges)) > 1 for m in term.motifs)
            if is_split and scheme == "wernicke":
                raise ValueError(
                    f"{term.name} involves a subgraph that is not connected, which Wernicke's "
                    "sampling cannot find. Use scheme='uniform'."
                )

    @classmethod
    def supports(cls, term: Term) -> bool:
        return super().supports(term) and isinstance(term, CountTerm) and not term.needs_origin

    def _resample(self, plan: Plan) -> Outcome:
        terms = cast(list[CountTerm], plan.terms)
        motifs = sorted({motif for term in terms for motif in term.motifs})
        shares = sampled_shares(plan, motifs, self.scheme, self.fraction)
        overlaps, loadings = count_spreads(plan, terms)
        estimates = []
        for term in terms:
            spread = sampled_spread(plan, term, shares, overlaps[term.name])
            traits = term.traits
            if spread.mc_error > _MAX_MC_ERROR:
                caveat = "the samples hold too few copies; raise fraction or n_boot"
                traits = replace(traits, caveat=caveat)
            estimates.append(spread.estimate(plan, traits, term.name, self.method))
        sampled = "connected vertex sets" if self.scheme == "wernicke" else "the vertices"
        details = [f"Variances come from overlapping copies, in samples of {sampled}."]
        settings = {"scheme": self.scheme}
        exact = "The part from copies that share several vertices is taken from the whole network."
        return self._outcome(
            plan, estimates, exact, loadings=loadings, details=details, settings=settings
        )
