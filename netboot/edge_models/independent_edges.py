"""Independent edges from a list of pairs, each with a probability of its own."""

from functools import cached_property, partial

import numpy as np
from scipy import sparse, special

from netboot._util.arrays import Flags, Floats, Ints
from netboot._util.progress import for_each
from netboot.compiled import adjacency, independent_edges
from netboot.network.graph import Graph
from netboot.samplers.edge_levels import rough_singular_vectors
from netboot.samplers.low_rank import MAX_EDGES

# Probabilities are rounded to 256 levels, evenly spaced in their logits and so within 4%.
_HIGHEST_LOGIT, _LOGIT_STEP = 6.0, 0.08
_LEVELS = special.expit(_HIGHEST_LOGIT - _LOGIT_STEP * np.arange(256))
_LAYOUT_DIM = 4
_BLOCK = 2**20


class IndependentEdges:
    """A draw skips from edge to edge, so its time does not grow with the length of the list."""

    def __init__(
        self, n: int, first: Ints, second: Ints, probabilities: Floats, modes: Flags | None = None
    ) -> None:
        self.n, self.modes = n, modes
        probabilities = probabilities.clip(_LEVELS[-1], _LEVELS[0], dtype=np.float32)
        logits = np.log(probabilities / (1 - probabilities))
        levels = np.rint((_HIGHEST_LOGIT - logits) / _LOGIT_STEP).astype(np.uint8)
        sizes = np.bincount(levels, minlength=len(_LEVELS))
        self._level_starts, self._n_edges = np.r_[0, np.cumsum(sizes)], sizes @ _LEVELS
        # Sort the pairs by level. Viewing a pair as one 64-bit integer moves both ends at once.
        words = np.stack([first, second], axis=1, dtype=np.int32).view(np.int64).ravel()
        ordered = np.empty_like(words)
        adjacency.list_by_tail(levels, words, None, self._level_starts.copy(), ordered, np.empty(0))
        self._pairs = ordered.view(np.int32).reshape(-1, 2)

    @cached_property
    def _lists(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Each vertex's partners and their levels, and the chance that two copies of it are joined.

        Only draws on copies of the vertices need these.
        """
        n, sizes = self.n, np.diff(self._level_starts)
        levels = np.repeat(np.arange(len(sizes), dtype=np.uint8), sizes)
        lengths = np.column_stack([np.bincount(ends, minlength=n) for ends in self._pairs.T])
        starts = np.concatenate([[0], np.cumsum(lengths)])
        # The kernel reads one entry past the end if the last list is empty.
        partners, kept = np.zeros(starts[-1] + 1, np.int32), np.zeros(starts[-1] + 1, np.uint8)
        cursors, sums = starts.copy(), np.zeros((2, n))

        def enter(start: int) -> None:
            pairs, own = self._pairs[start : start + _BLOCK], levels[start : start + _BLOCK]
            independent_edges.list_partners(pairs, own, cursors, partners, kept)
            for total, power in zip(sums, (_LEVELS, _LEVELS**2), strict=True):
                total += np.bincount(pairs.ravel(), power[own].repeat(2), n)

        for_each(enter, range(0, len(levels), _BLOCK), "listing")
        # Two copies of a vertex are as likely to be joined as it is to its typical neighbour.
        return starts, partners, kept, sums[1] / np.maximum(sums[0], 1e-9) * (self.modes is None)

    def layout(self) -> Floats:
        """Coordinates for a picture: the leading singular vectors of the probabilities."""
        starts, partners, levels = self._lists[:3]
        matrix = sparse.csr_array((_LEVELS[levels[:-1]], partners[:-1], starts[::2]), (self.n,) * 2)
        if self.modes is None:
            left, values, _ = rough_singular_vectors(matrix)
        else:
            left, values, right = rough_singular_vectors(
                sparse.diags_array(1.0 * self.modes) @ matrix
            )
            left += right
        return (left * np.sqrt(values) * np.where(left.sum(axis=0) < 0, -1, 1))[:, :_LAYOUT_DIM]

    def check_size(self, n_nodes: int) -> None:
        if (n_edges := self._n_edges * (n_nodes / self.n) ** 2) > MAX_EDGES:
            raise ValueError(
                f"A network of {n_nodes:,} vertices from this model has about {n_edges:.2g} "
                f"edges, and the limit is {MAX_EDGES:.2g}. Use fewer vertices."
            )

    def draw(self, key: np.uint64, origin: Ints | None = None) -> Graph:
        """A graph on all the vertices, or on copies of those in `origin`."""
        n, count = self.n if origin is None else len(origin), -1
        room = int(self._n_edges * (n / self.n) ** 2) + 100
        if origin is None:
            fill = partial(independent_edges.draw_by_level, key, self._level_starts, self._pairs)
        else:
            copy_starts = np.concatenate([[0], np.cumsum(np.bincount(origin, minlength=self.n))])
            copies = np.argsort(origin, kind="stable")
            fill = partial(independent_edges.draw_listed, key, *self._lists, copy_starts, copies)
            room += self.n  # The kernel asks for room for a vertex's whole list of partners.
        while count < 0:
            edges = np.empty((2, room := 2 * room), np.int32)
            count = fill(_LEVELS, edges)
        modes = self.modes if self.modes is None or origin is None else self.modes[origin]
        return Graph(n, modes=modes, edges=(edges[0, :count], edges[1, :count]))
