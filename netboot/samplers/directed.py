"""Directed graphs from sending and receiving positions, with a pair's two arcs drawn together."""

from typing import Self

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.arcs_and_weights import draw_arcs
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.sampler import fixed_keys, subkey

# Reciprocity is linear in the coupling between each two of these values, so it is interpolated.
_COUPLINGS = (-2.0, -1.0, 0.0, 1.0, 2.0)
_PILOT_PAIRS, _MAX_PILOTS = 100_000, 200


class ArcModel:
    """An arc from i to j has probability senders[i] · receivers[j], clipped.

    With a `coupling` of 0, a pair's two arcs are independent. At -2 no pair is mutual, and at 2
    every joined pair is.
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
        """Set the coupling so that the draws have this reciprocity."""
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
    """The indices of the one-way arcs, of one arc of each mutual pair, and of its reverse."""
    if "dyads" not in graph.memo:
        reverse = reverse_arcs(graph)
        forth = np.flatnonzero(reverse > np.arange(len(reverse)))
        graph.memo["dyads"] = np.flatnonzero(reverse < 0), forth, reverse[forth]
    return graph.memo["dyads"]


def reciprocity_of(graph: Graph) -> float:
    return 1 - len(graph.edges[0][dyads_of(graph)[0]]) / graph.n_edges
