"""Bhattacharyya and Bickel's variance of counts, from samples of subgraphs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations
from numbers import Real
from typing import Any, Literal, cast, get_args

import numpy as np
import pandas as pd

from netboot._util.arrays import Bits, Floats
from netboot._util.checks import check_choice
from netboot.competitors.competitor import ResamplingCompetitor
from netboot.competitors.subsampling import SubsetSampler
from netboot.compiled.connected_sets import sample_connected_sets
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.models.model import Outcome
from netboot.motifs.motif import MAX_ORDER, Motif, components
from netboot.motifs.observed import vertex_counts
from netboot.network.graph import Graph
from netboot.terms.counts import Copies
from netboot.terms.smooth import CountTerm
from netboot.variance.count_variance import count_spreads
from netboot.variance.spread import Spread

Scheme = Literal["wernicke", "uniform"]

MAX_SETS = 2 * 10**9
# A standard error with a larger relative Monte Carlo error than this is flagged as unreliable.
_MAX_MC_ERROR = 0.2
_BATCHES = 8
_SHARE_OF_VERTICES = 0.25
_MIN_SETS, _EDGES_FOR_EACH_SET = 10_000, 20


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


def sampled_shares(
    plan: Plan, motifs: Sequence[Motif], scheme: Scheme, fraction: float | None
) -> dict[Motif, Floats]:
    """Estimates of the copies at each vertex: a row for each independent batch of samples."""
    graph, keys = plan.observed.graph, plan.seed.keys(range(plan.n_boot), "subgraphs")
    n_batches = min(_BATCHES, plan.n_boot)
    estimate = (
        _by_subsets(graph, motifs, fraction or _SHARE_OF_VERTICES)
        if scheme == "uniform"
        else _by_connected_sets(graph, motifs, fraction, plan.n_boot)
    )

    def batch(index: int) -> Floats:
        return estimate(keys[index::n_batches].copy())

    table = plan.runner.tabulate(batch, n_batches, "batches", releases_gil=True)
    return dict(zip(motifs, table.transpose(1, 0, 2), strict=True))


def sampled_spread(
    plan: Plan, term: CountTerm, shares: dict[Motif, Floats], overlaps: Spread
) -> Spread:
    """The term's spread, with the copies that share a vertex taken from the samples.

    Products across batches carry none of a batch's own Monte Carlo variance. Copies that share
    more than one vertex are too rare in samples, so `overlaps` gives their part.
    """
    n = plan.n
    slopes = term.gradient(plan.observed.size, term.totals(plan.observed)) * math.sqrt((n - 1) / n)
    by_count = [Copies(motif).influence(shares[motif], plan.observed) for motif in term.motifs]
    batches = np.tensordot(slopes, by_count, 1)
    k = len(batches)
    with_others = np.sum(batches * (batches.sum(axis=0) - batches), axis=1) / (k - 1)
    excess = overlaps.influence @ overlaps.influence - overlaps.unbiased
    unbiased = float(with_others.mean() - excess)
    spread = replace(overlaps, influence=batches.mean(axis=0), unbiased=unbiased)
    # A mean over pairs of batches is a U-statistic of order 2, whose error is twice this. The
    # square root that gives the standard error halves the relative error again.
    error = with_others.std(ddof=1) / math.sqrt(k)
    return replace(spread, mc_error=float(error / spread.se**2) if spread.se else 0.0)


def _by_subsets(graph: Graph, motifs: Sequence[Motif], fraction: float) -> Callable[[Bits], Floats]:
    n = graph.n
    size = min(max(math.ceil(fraction * n), MAX_ORDER), n)
    sampler = SubsetSampler(graph, size)
    # The chance that the rest of a copy is drawn, given that one of its vertices is.
    chances = [
        [math.comb(size - 1, r - 1) / max(math.comb(n - 1, r - 1), 1) or 1.0]
        for r in (motif.order for motif in motifs)
    ]

    def estimate(keys: Bits) -> Floats:
        shares, times = np.zeros((len(motifs), n)), np.zeros(n)
        for draw in map(sampler.draw, keys):
            shares[:, draw.origin] += [vertex_counts(draw.graph, motif) for motif in motifs]
            times[draw.origin] += 1
        seen = times > 0
        shares /= np.maximum(times, 1) * chances
        # Vertices that were never drawn get the mean. The others' deviations are weighted by one
        # over the share that was drawn, so that each estimate stays unbiased.
        mean = shares[:, seen].mean(axis=1, keepdims=True)
        return mean + (shares - mean) * seen / seen.mean()

    return estimate


def _by_connected_sets(
    graph: Graph, motifs: Sequence[Motif], fraction: float | None, n_samples: int
) -> Callable[[Bits], Floats]:
    # A set is reached from its first vertex. With hubs last, no one branch holds many sets.
    by_degree = np.argsort(graph.degrees, kind="stable")
    lists = graph.induced(by_degree).csr
    budget = max(_MIN_SETS, graph.n_edges / _EDGES_FOR_EACH_SET)
    walks = []
    for order in sorted({motif.order for motif in motifs}):
        n_sets = _rough_number_of_sets(graph, order)
        chance = fraction or min(budget / n_sets, 1.0)
        if fraction and fraction * n_sets * n_samples > MAX_SETS:
            raise ValueError(
                f"{n_samples:,} samples with fraction={fraction:g} would visit about "
                f"{fraction * n_sets * n_samples:.1e} sets of {order} vertices, and the limit is "
                f"{MAX_SETS:.0e}. Lower fraction or n_boot."
            )
        rows = [row for row, motif in enumerate(motifs) if motif.order == order]
        walks.append((order, chance, rows, np.column_stack([_copies_in(motifs[r]) for r in rows])))

    def estimate(keys: Bits) -> Floats:
        shares = np.empty((len(motifs), graph.n))
        for order, chance, rows, copies in walks:
            found = np.zeros((graph.n, len(rows)))
            sample_connected_sets(keys, *lists, order, chance ** (1 / order), copies, found)
            shares[np.ix_(np.array(rows), by_degree)] = found.T / (chance * len(keys))
        return shares

    return estimate


def _rough_number_of_sets(graph: Graph, order: int) -> float:
    """About how many connected vertex sets there are. Most are spanned by a path or a star."""
    adjacency, walks = graph.to_sparse(), np.ones(graph.n)
    for _ in range(order - 1):
        walks = adjacency @ walks
    stars = np.sum(graph.degrees ** (order - 1.0)) / math.factorial(order - 1)
    return float(walks.sum() / 2 + stars * (order > 3))


@cache
def _copies_in(motif: Motif) -> Floats:
    """The motif's copies in each graph of its order, numbered as `sample_connected_sets` does."""
    labellings = set()
    for labels in permutations(range(motif.order)):
        ends = (sorted((labels[a], labels[b])) for a, b in motif.edges)
        labellings.add(sum(1 << (math.comb(b, 2) + a) for a, b in ends))
    graphs = np.arange(2 ** math.comb(motif.order, 2))
    return np.sum([graphs & code == code for code in labellings], axis=0, dtype=float)
