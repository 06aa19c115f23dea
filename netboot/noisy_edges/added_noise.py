"""The variance of larger motifs' corrected counts, by simulation and extrapolation.

As in Cook and Stefanski's SIMEX, further errors are added to the measured graph, and their effect
is extrapolated back to the errors that the data already hold.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.core.plan import Plan
from netboot.motifs.motif import Motif
from netboot.motifs.workload import check_replicates_affordable
from netboot.network.dyad_index import on_same_vertices, pair_numbers, pairs_at
from netboot.network.graph import Graph
from netboot.noisy_edges.true_densities import LARGEST_EXACT_ORDER, Rates, TrueDensities, parts_of

# Draws add this share of the errors' variance. Less would leave a draw too few errors, and more
# would lengthen the extrapolation.
_ADDED_NOISE = 0.5
_MIN_QUARTETS = 25


@dataclass(frozen=True, eq=False)
class Misreports:
    """Draws copies of a graph with independent errors, in time proportional to their edges."""

    graph: Graph
    rates: Rates

    @classmethod
    def mimicking(cls, graph: Graph, errors: Rates, share: float) -> Self:
        """Add noise whose variance, once corrected, is on average this share of the errors' own.

        That takes a variance of α(1 - β) where no edge was seen, and β(1 - α) where one was. A
        corrected pair has two values, low ≤ 0 and high ≥ 1, which those two equations settle.
        """
        alpha, beta = (max(rate, 0.0) for rate in errors)
        absent, present = share * alpha * (1 - beta), share * beta * (1 - alpha)
        middle = (1 + present - absent) / 2
        half = math.sqrt(middle**2 + absent)
        low, high = min(middle - half, 0.0), max(middle + half, 1.0)
        return cls(graph, Rates(-low / (high - low), (high - 1) / (high - low)))

    def quartet(self, key: np.uint64) -> list[Graph]:
        """Two independent copies, and the two that result if they swap errors on half the pairs."""
        rng, graph = np.random.default_rng(key), self.graph
        is_kept = _exchanged(rng, rng.random((2, graph.n_edges)) >= self.rates.false_negative)
        pairs, is_drawn = self._false_pairs(rng)
        first, second = map(np.concatenate, zip(graph.edges, pairs_at(graph, pairs), strict=True))
        return [
            on_same_vertices(graph, first[chosen], second[chosen])
            for chosen in np.hstack([is_kept, _exchanged(rng, is_drawn)])
        ]

    def _false_pairs(self, rng: np.random.Generator) -> tuple[Ints, Flags]:
        """The non-edges that either of two copies reports, and whether each copy does."""
        rate, n_absent = self.rates.false_positive, self.graph.n_pairs - self.graph.n_edges
        count = rng.binomial(n_absent, rate * (2 - rate))
        ranks = np.sort(rng.choice(n_absent, count, replace=False, shuffle=False))
        # The first copy has those below 1, and the second those above 1 - rate.
        places = rng.uniform(0, 2 - rate, count)
        pairs = ranks + np.searchsorted(self._non_edges_before, ranks, side="right")
        return pairs, np.array([places < 1, places >= 1 - rate])

    @cached_property
    def _non_edges_before(self) -> Ints:
        return np.sort(pair_numbers(self.graph)) - np.arange(self.graph.n_edges)


def _exchanged(rng: np.random.Generator, two: Flags) -> Flags:
    return np.vstack([two, np.where(rng.random(two.shape[1]) < 0.5, two, two[::-1])])


def simulated_moves(plan: Plan, densities: TrueDensities, motifs: Sequence[Motif]) -> Floats:
    """How far further errors move each density: an array of quartets × 4 × motifs."""
    graph, rates, seed = densities.graph, densities.rates, plan.seed
    n_quartets = max(plan.n_boot // 4, _MIN_QUARTETS)
    counted = {part for motif in motifs for part in parts_of(motif) if part}
    way_out = f"keep to subgraphs of {LARGEST_EXACT_ORDER} vertices, for which none are drawn"
    check_replicates_affordable(graph, counted, 4 * n_quartets, way_out)
    sampler = Misreports.mimicking(graph, rates, _ADDED_NOISE)
    # Two rounds of independent errors are one round, at these rates.
    compounded = Rates(*np.multiply(rates, sampler.rates.contrast) + sampler.rates)
    centre = np.array([densities.of(motif) for motif in motifs])

    def moves(drawn: Graph) -> Floats:
        corrected = TrueDensities(drawn, compounded)
        return [corrected.of(motif) for motif in motifs] - centre

    def job(chunk: range) -> Floats:
        return np.array([[*map(moves, sampler.quartet(key))] for key in seed.keys(chunk)])

    return plan.runner.run(job, range(n_quartets), "replicates") / math.sqrt(_ADDED_NOISE)


def extrapolated_variances(moves: Floats) -> tuple[Floats, Floats]:
    """Each term's variance, and the Monte Carlo variance of that.

    Added errors also combine with those in the data, so their effect is too large. The variance
    per unit of added noise is a polynomial in that noise, and is unbiased at -1 unit. The contrast
    between a quartet's two halves measures how much lower it is at half the noise, and it is
    extrapolated geometrically from those two points.
    """
    whole = np.mean(moves**2, axis=1)
    joint = (moves[:, :2].sum(axis=1) - moves[:, 2:].sum(axis=1)) ** 2 / 4
    mean, steps = whole.mean(axis=0), (1 + _ADDED_NOISE) / (_ADDED_NOISE / 2)
    halved = np.maximum(mean - joint.mean(axis=0), mean / 2)
    variances = np.nan_to_num(mean * (halved / mean) ** steps)
    influence = np.nan_to_num((1 - steps) * whole / mean + steps * (whole - joint) / halved)
    return variances, variances**2 * influence.var(axis=0) / len(moves)
