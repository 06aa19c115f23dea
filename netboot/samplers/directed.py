"""Directed graphs from sending and receiving positions, with a pair's two arcs drawn together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints
from netboot.compiled.arcs_and_weights import draw_arcs
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.network.paths import component_sizes
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.sampler import Sampler, fixed_keys, subkey

# Reciprocity is linear in the coupling between these values.
_COUPLINGS = (-2.0, -1.0, 0.0, 1.0, 2.0)
_PILOT_PAIRS, _MAX_PILOTS = 100_000, 200


class ArcModel:
    """An arc from i to j has probability senders[i] · receivers[j], clipped.

    With a `coupling` of 0 a pair's arcs are independent. At -2 none is returned, and at 2 all are.
    """

    def __init__(
        self,
        senders: Floats,
        receivers: Floats,
        coupling: float = 0.0,
        n_nodes: int | None = None,
        *,
        is_reused: bool = False,
    ) -> None:
        self.senders, self.receivers = map(np.ascontiguousarray, (senders, receivers))
        self.coupling = coupling
        # Under this signature, a pair's product is the sum of its two arcs' probabilities.
        positions = np.hstack([senders + receivers, senders - receivers]) / np.sqrt(2)
        signs = np.repeat([1, -1], senders.shape[1])
        self._candidates = EdgeModel(positions, signs, n_nodes, is_reused=is_reused)

    def with_reciprocity(self, reciprocity: float) -> Self:
        """Set the coupling so that this share of all drawn arcs is returned."""
        if not 0 < reciprocity < 1:
            self.coupling = _COUPLINGS[0 if reciprocity <= 0 else -1]
            return self
        counts = np.zeros((len(_COUPLINGS), 2))
        for key in fixed_keys(_MAX_PILOTS):
            pairs = self._candidates.draw(key).edges
            for row, coupling in zip(counts, _COUPLINGS, strict=True):
                row += [each.shape[1] for each in self._arcs(key, pairs, coupling, None)]
            if counts[0].sum() > _PILOT_PAIRS:
                break
        shares = 2 * counts[:, 1] / np.maximum(counts @ [1, 2], 1)
        self.coupling = float(np.interp(reciprocity, shares, _COUPLINGS))
        return self

    def draw(self, key: np.uint64, origin: Ints | None = None) -> Graph:
        """A graph on all the vertices, or on copies of those in `origin`."""
        candidates = self._candidates.draw(key, origin)
        return from_dyads(candidates.n, *self._arcs(key, candidates.edges, self.coupling, origin))

    def _arcs(
        self, key: np.uint64, pairs: tuple[Ints, Ints], coupling: float, origin: Ints | None
    ) -> tuple[Ints, Ints]:
        one_way, mutual = np.empty((2, 2, len(pairs[0])), np.int32)
        left, right = self.senders, self.receivers
        if origin is not None:
            left, right = left.take(origin, 0), right.take(origin, 0)
        counts = draw_arcs(subkey(key, "arcs"), left, right, coupling, *pairs, one_way, mutual)
        return one_way[:, : counts[0]], mutual[:, : counts[1]]


def from_dyads(n: int, one_way: Ints, mutual: Ints) -> Graph:
    """The graph with an arc for each column of `one_way`, and two for each column of `mutual`."""
    graph = Graph(n, directed=True, edges=tuple(np.hstack([one_way, mutual, mutual[::-1]])))
    single, pairs = one_way.shape[1], mutual.shape[1]
    graph.memo["dyads"] = slice(single), slice(single, single + pairs), slice(single + pairs, None)
    graph.memo["skeleton"] = Graph(n, edges=tuple(ends[: single + pairs] for ends in graph.edges))
    return graph


def dyads_of(graph: Graph) -> tuple[Ints | slice, ...]:
    """The places of the arcs that are not returned, of one arc of each other pair, and its mate."""
    if "dyads" not in graph.memo:
        reverse = reverse_arcs(graph)
        forth = np.flatnonzero(reverse > np.arange(len(reverse)))
        graph.memo["dyads"] = np.flatnonzero(reverse < 0), forth, reverse[forth]
    return graph.memo["dyads"]


def reciprocity_of(graph: Graph) -> float:
    return 1 - len(graph.edges[0][dyads_of(graph)[0]]) / graph.n_edges


@dataclass(frozen=True, eq=False)
class AcyclicSampler:
    """Points each edge that another sampler draws along a topological order of the observed graph.

    Citations and hierarchies have such an order. A few arcs against it would close long cycles,
    and multiply the number of paths.
    """

    sampler: Sampler
    observed: Graph

    def draw(self, key: np.uint64) -> Draw:
        draw = self.sampler.draw(key)
        pairs, places = np.sort(draw.graph.skeleton.edges, axis=0), draw.follow(self._places)
        arcs = np.where(places[pairs[0]] <= places[pairs[1]], pairs, pairs[::-1])
        return Draw(from_dyads(draw.graph.n, arcs, arcs[:, :0]), draw.origin)

    @cached_property
    def _places(self) -> Floats:
        """Each vertex's relative place on the longest path through it, which every arc raises."""
        matrix = self.observed.to_sparse()
        before, after = _longest_paths_to(matrix), _longest_paths_to(matrix.T.tocsr())
        return (before + 1) / (before + after + 2)


def is_acyclic(graph: Graph) -> bool:
    return graph.directed and component_sizes(graph, strong=True).max() == 1


def _longest_paths_to(matrix: sparse.csr_array) -> Ints:
    """The length of the longest path to each vertex of an acyclic graph, by Kahn's algorithm."""
    waiting = np.bincount(matrix.indices, minlength=matrix.shape[0])
    lengths, layer = np.zeros_like(waiting), np.flatnonzero(waiting == 0)
    while len(layer):
        heads, counts = np.unique(matrix[layer].indices, return_counts=True)
        waiting[heads] -= counts
        lengths[heads] = lengths[layer[0]] + 1
        layer = heads[waiting[heads] == 0]
    return lengths
