"""Independent edges from a low-rank matrix of probabilities."""

from functools import cached_property
from typing import Self, cast

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled import sampling
from netboot.compiled.adjacency import blank_rows
from netboot.network.graph import MAX_BIT_ROWS, Graph
from netboot.samplers.cells import Cells

MAX_EDGES = 2**30
_ALWAYS_DENSE = 512

_ByCell = tuple[Floats, Floats, Ints, Ints, Floats]


class EdgeModel:
    """Vertices with latent positions, joined with probability x · diag(signs) · y, clipped.

    It visits every pair of a dense graph, and skips from edge to edge in a sparse one. With
    `modes`, it joins only rows to columns. One that `is_reused` takes longer to prepare its draws.
    """

    def __init__(
        self,
        positions: Floats,
        signs: Floats,
        n_nodes: int | None = None,
        modes: Flags | None = None,
        *,
        is_reused: bool = False,
    ) -> None:
        self.modes = modes
        self.positions = np.ascontiguousarray(positions, dtype=float)
        self.signs = np.asarray(signs, dtype=float)
        n = n_nodes or len(positions)
        self._cells = None
        if n > _ALWAYS_DENSE:
            cells = Cells.split(self.positions, self.signs, n, modes, is_reused)
            candidates = cells.candidates(np.bincount(cells.of_vertex) * n / len(positions))
            if candidates > MAX_EDGES:
                raise ValueError(
                    f"A network of {n:,} vertices from this model has up to {candidates:.2g} "
                    f"edges, and the limit is {MAX_EDGES:.2g}. Use fewer vertices."
                )
            if n > MAX_BIT_ROWS or _skipping_is_faster(n, len(self.signs), candidates):
                self._cells = cells

    @classmethod
    def from_blocks(
        cls, probabilities: Floats, blocks: Ints, factors: Floats | None = None
    ) -> Self:
        """The block model, with each vertex's probabilities scaled by its factor."""
        eigenvalues, vectors = np.linalg.eigh(probabilities)
        positions = (vectors * np.sqrt(np.abs(eigenvalues)))[blocks]
        if factors is not None:
            positions *= factors[:, None]
        return cls(positions, np.sign(eigenvalues))

    def draw(self, key: np.uint64, origin: Ints | None = None) -> Graph:
        """A graph on all the vertices, or on copies of those in `origin`."""
        if self._cells is None:
            everyone = np.arange(len(self.positions))
            graph = self._draw_dense(key, everyone if origin is None else origin)
        else:
            arranged = self._all_by_cell if origin is None else self._by_cell(origin)
            graph = _draw_sparse(key, *arranged)
        graph.modes = self.modes if self.modes is None or origin is None else self.modes[origin]
        return graph

    def _draw_dense(self, key: np.uint64, origin: Ints) -> Graph:
        n = len(origin)
        right = self.positions.take(origin, axis=0)
        left = right * self.signs
        if self.modes is not None:  # Each mode meets the other in its own half of the dimensions.
            is_column = self.modes[origin, None]
            left = np.hstack([left * is_column, left * ~is_column])
            right = np.hstack([right * ~is_column, right * is_column])
        columns = np.zeros((right.shape[1], -(-n // 64) * 64))
        columns[:, :n] = right.T
        rows = blank_rows(n, n)
        sampling.draw_dense(key, left, columns, rows)
        sampling.mirror(rows, np.empty(64, np.uint64))
        return Graph(n, bits=rows)

    @cached_property
    def _all_by_cell(self) -> tuple[float, _ByCell]:
        return self._by_cell(np.arange(len(self.positions)))

    def _by_cell(self, origin: Ints) -> tuple[float, _ByCell]:
        """The expected number of candidate edges among these vertices, and the kernel's inputs."""
        cells = cast(Cells, self._cells)
        cell = cells.of_vertex[origin]
        order = np.argsort(cell, kind="stable")
        sizes = np.bincount(cell, minlength=len(cells.bounds))
        starts = np.concatenate([[0], np.cumsum(sizes)])
        right = self.positions.take(origin[order], axis=0)
        left = right if (self.signs == 1).all() else right * self.signs
        return cells.candidates(sizes), (left, right, order, starts, cells.bounds)


def _draw_sparse(key: np.uint64, candidates: float, by_cell: _ByCell) -> Graph:
    # Ten standard deviations of room. Pages that are never written cost no memory.
    edges = np.empty((2, int(candidates + 10 * candidates**0.5) + 100), np.int32)
    count = sampling.draw_sparse(key, *by_cell, edges)
    assert count >= 0, "more edges than ten standard deviations of room"
    return Graph(len(by_cell[0]), edges=(edges[0, :count], edges[1, :count]))


def _skipping_is_faster(n: int, dim: int, candidates: float) -> bool:
    # Nanoseconds for a candidate edge, and for a pair.
    return candidates * (12 + dim / 2) < n**2 / 2 * (0.3 + dim / 16)
