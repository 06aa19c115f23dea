"""Cells of similar positions, between which a sparse draw skips from edge to edge."""

import heapq
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints

_MAX_CELLS = 1024
# Twice as many cells pay if each ordered pair of them wastes more candidate edges than this.
_MOST_WASTED = 10


class _Box(NamedTuple):
    """One cell and the range of its positions. In a heap, the most wasteful comes first."""

    priority: float
    first: int
    members: Ints
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Cells:
    """Each vertex's cell, and a bound on the probabilities between each two cells."""

    of_vertex: Ints
    bounds: Floats

    @classmethod
    def split(
        cls, positions: Floats, signs: Floats, n: int, modes: Flags | None, is_reused: bool
    ) -> Self:
        """Keep halving the cell whose spread wastes the most candidate edges among n vertices.

        Cells that many draws will use are worth splitting further, for as long as much is wasted.
        """
        columns = np.ascontiguousarray(positions.T)
        typical = np.abs(columns).mean(axis=1)
        n_cells = min(_MAX_CELLS, 2 + int(n * np.linalg.norm(typical) / 6))

        def box(members: Ints) -> _Box:
            block = columns.take(members, axis=1)
            low, high = block.min(axis=1), block.max(axis=1)
            waste = len(members) * float((high - low) @ typical)
            return _Box(-waste, members[0], members, low, high)

        sides = [np.ones(len(positions), bool)] if modes is None else [~modes, modes]
        heap = [box(np.flatnonzero(side)) for side in sides]
        heapq.heapify(heap)
        while True:
            while len(heap) < n_cells and heap[0].priority < 0:
                _, _, members, low, high = heapq.heappop(heap)
                axis = np.argmax((high - low) * typical)
                middle = max((low[axis] + high[axis]) / 2, np.nextafter(low[axis], np.inf))
                below = columns[axis, members] < middle
                heapq.heappush(heap, box(members[below]))
                heapq.heappush(heap, box(members[~below]))
            cells = cls._of_boxes(heap, positions, signs, modes)
            is_final = not is_reused or n_cells == _MAX_CELLS or len(heap) < n_cells
            if is_final or cells._wasted(positions, signs, n) < _MOST_WASTED * n_cells**2:
                return cells
            n_cells = min(_MAX_CELLS, 2 * n_cells)

    @classmethod
    def _of_boxes(
        cls, boxes: list[_Box], positions: Floats, signs: Floats, modes: Flags | None
    ) -> Self:
        of_vertex = np.empty(len(positions), np.uint16)
        for cell, each in enumerate(boxes):
            of_vertex[each.members] = cell
        norms = np.linalg.norm(positions, axis=1)
        longest = np.array([norms[each.members].max() for each in boxes])
        corners = np.array([(each.low, each.high) for each in boxes]).transpose(2, 1, 0)
        by_box = sum(
            np.maximum.reduce([np.outer(sign * a, b) for a in ends for b in ends])
            for sign, ends in zip(signs, corners, strict=True)
        )
        bounds = np.minimum(by_box, np.outer(longest, longest)).clip(0, 1)
        if modes is not None:
            mode_of_cell = modes[[each.first for each in boxes]]
            bounds *= mode_of_cell[:, None] != mode_of_cell
        return cls(of_vertex, bounds)

    def candidates(self, sizes: Floats | Ints) -> float:
        """The expected number of pairs that skipping lands on."""
        return float(sizes @ self.bounds @ sizes + sizes**2 @ self.bounds.diagonal()) / 2

    def _wasted(self, positions: Floats, signs: Floats, n: int) -> float:
        """About how many candidates the bounds' excess over the mean probabilities makes."""
        sizes = np.bincount(self.of_vertex)
        means = np.array([np.bincount(self.of_vertex, axis) for axis in positions.T]) / sizes
        excess = self.bounds - ((means.T * signs) @ means).clip(0, self.bounds)
        return float(sizes @ excess @ sizes) * (n / len(positions)) ** 2 / 2
