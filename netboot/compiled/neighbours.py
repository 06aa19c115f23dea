"""Common neighbours, distances between vertices' counts of them, and edges from a full matrix."""

import numpy as np

from netboot._util.arrays import Bits, Floats, Ints
from netboot.compiled.adjacency import bits_above
from netboot.compiled.jit import kernel
from netboot.compiled.pacing import run_paced
from netboot.compiled.streams import random_word

_ROWS_IN_CACHE = 32


def common_at_edges(indptr: Ints, indices: Ints, common: Floats) -> None:
    """Count each edge's triangles in its slot at the end of higher degree, and skip the other."""
    run_paced(_common_at_edges, len(indptr) - 1, "triangles", indptr, indices, common)


@kernel
def _common_at_edges(indptr: Ints, indices: Ints, common: Floats, start: int, budget: int) -> int:
    n, steps = len(indptr) - 1, 0
    marked = np.zeros(n, np.uint8)
    for u in range(start, n):
        if steps > budget:
            return u
        for slot in range(indptr[u], indptr[u + 1]):
            marked[indices[slot]] = 1
        for slot in range(indptr[u], indptr[u + 1]):
            v = indices[slot]
            gap = (indptr[u + 1] - indptr[u]) - (indptr[v + 1] - indptr[v])
            if gap > 0 or (gap == 0 and v < u):
                count = 0
                steps += indptr[v + 1] - indptr[v]
                for far in range(indptr[v], indptr[v + 1]):
                    count += marked[np.uint32(indices[np.uint64(far)])]
                common[slot] = count
        for slot in range(indptr[u], indptr[u + 1]):
            marked[indices[slot]] = 0
    return n


@kernel
def common_at_pairs(indptr: Ints, indices: Ints, common: Ints, start: int, budget: int) -> int:
    """Add some rows of the square of the adjacency matrix, and return the next."""
    steps = 0
    for u in range(start, len(common)):
        if steps > budget:
            return u
        for slot in range(indptr[u], indptr[u + 1]):
            v = indices[slot]
            steps += indptr[v + 1] - indptr[v]
            for far in range(indptr[v], indptr[v + 1]):
                common[u, np.uint32(indices[np.uint64(far)])] += 1
    return len(common)


@kernel
def largest_gaps(first: int, rows: Ints, gaps: Ints) -> int:
    """For each two int16 rows i < j, their largest difference outside the columns i and j.

    One call handles a few values of i, from `first`, and returns the next one.
    """
    n = len(rows)
    stop = min(first + _ROWS_IN_CACHE, n)
    for j in range(first + 1, n):
        other = rows[j].copy()
        for i in range(first, min(stop, j)):
            row = rows[i]
            other[i], other[j] = row[i], row[j]
            high, low = np.int16(0), np.int16(0)
            for k in range(n):
                gap = np.int16(row[k] - other[k])
                high, low = max(high, gap), min(low, gap)
            gaps[i, j] = gaps[j, i] = max(high, -low)
            other[i] = rows[j, i]
    return stop


@kernel
def draw_from_matrix(key: np.uint64, probabilities: Floats, origin: Ints, rows: Bits) -> None:
    """Draw the pairs i < j into bit rows, with the probabilities between their origins."""
    n = len(origin)
    width = (n + 63) & ~63
    thresholds, words = np.zeros(width, np.float32), np.zeros(width // 2, np.uint64)
    draws = words.view(np.uint32)
    for i in range(n):
        # The loops are separate so that each is vectorised. A pair gets a float32's 24 random bits.
        chances, start = probabilities[origin[i]], i & ~63
        for j in range(n - start):
            thresholds[j] = chances[np.uint64(origin[np.uint64(start + j)])] * np.float32(2**24)
        thresholds[n - start : width - start] = 0
        for j in range((width - start) // 2):
            words[j] = random_word(key, i * width + j)
        for word in range((width - start) >> 6):
            packed = np.uint64(0)
            for offset in range(64):
                pair = np.uint64(64 * word + offset)
                is_edge = np.float32(np.int32(draws[pair] >> 8)) < thresholds[pair]
                packed |= np.uint64(is_edge) << np.uint64(offset)
            rows[i, (start >> 6) + word] = packed
        rows[i, i >> 6] &= bits_above(i)
