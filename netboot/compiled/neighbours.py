"""Common neighbours, distances between vertices' counts of them, and edges from a full matrix."""

import numpy as np

from netboot.arrays import Bits, Floats, Ints
from netboot.compiled.adjacency import bits_above
from netboot.compiled.jit import kernel
from netboot.compiled.sampling import _uniform

_ROWS_IN_CACHE = 32


@kernel
def common_at_edges(indptr: Ints, indices: Ints, common: Floats) -> None:
    """Count each edge's triangles in its slot at the end of higher degree, and skip the other."""
    n = len(indptr) - 1
    marked = np.zeros(n, np.uint8)
    for u in range(n):
        for slot in range(indptr[u], indptr[u + 1]):
            marked[indices[slot]] = 1
        for slot in range(indptr[u], indptr[u + 1]):
            v = indices[slot]
            gap = (indptr[u + 1] - indptr[u]) - (indptr[v + 1] - indptr[v])
            if gap > 0 or (gap == 0 and v < u):
                count = 0
                for far in range(indptr[v], indptr[v + 1]):
                    count += marked[np.uint32(indices[np.uint64(far)])]
                common[slot] = count
        for slot in range(indptr[u], indptr[u + 1]):
            marked[indices[slot]] = 0


@kernel
def common_at_pairs(indptr: Ints, indices: Ints, common: Ints) -> None:
    """Add the square of the adjacency matrix."""
    for u in range(len(common)):
        for slot in range(indptr[u], indptr[u + 1]):
            v = indices[slot]
            for far in range(indptr[v], indptr[v + 1]):
                common[u, np.uint32(indices[np.uint64(far)])] += 1


@kernel
def largest_gaps(rows: Ints, gaps: Ints) -> None:
    """For each two int16 rows i and j, their largest difference outside the columns i and j."""
    n = len(rows)
    for top in range(0, n, _ROWS_IN_CACHE):
        for j in range(top + 1, n):
            other = rows[j].copy()
            for i in range(top, min(top + _ROWS_IN_CACHE, j)):
                row = rows[i]
                other[i], other[j] = row[i], row[j]
                high, low = np.int16(0), np.int16(0)
                for k in range(n):
                    gap = np.int16(row[k] - other[k])
                    high, low = max(high, gap), min(low, gap)
                gaps[i, j] = gaps[j, i] = max(high, -low)
                other[i] = rows[j, i]


@kernel
def draw_from_matrix(key: np.uint64, probabilities: Floats, origin: Ints, rows: Bits) -> None:
    """Draw the pairs i < j into bit rows, with the probabilities between their origins."""
    n = len(origin)
    for i in range(n):
        chances = probabilities[origin[i]]
        for start in range(i & ~63, n, 64):
            packed = np.uint64(0)
            for offset in range(min(64, n - start)):
                chance = chances[np.uint64(origin[np.uint64(start + offset)])]
                is_edge = _uniform(key, i * n + start + offset) < chance
                packed |= np.uint64(is_edge) << np.uint64(offset)
            rows[i, start >> 6] = packed
        rows[i, i >> 6] &= bits_above(i)
