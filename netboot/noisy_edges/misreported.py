"""Copies of a graph in which each pair is misreported independently."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from netboot._util.arrays import Flags, Ints
from netboot.network.dyad_index import on_same_vertices, pair_numbers, pairs_at
from netboot.network.graph import Graph
from netboot.noisy_edges.true_densities import Rates


@dataclass(frozen=True, eq=False)
class Misreports:
    """Draws in time proportional to the edges, true and false."""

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
        """Two independent copies, and the two that exchange their errors on half of the pairs."""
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
