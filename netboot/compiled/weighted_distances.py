"""Shortest paths along edges that have lengths, from 32 sources at once.

This is Bellman and Ford's method with a queue. It scans a vertex a few times for all the sources
together, where Dijkstra's would scan it once for each.
"""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.adjacency import blank_rows
from netboot.compiled.jit import kernel
from netboot.compiled.lanes import (
    LANES,
    lanes_below,
    load_floats,
    plus,
    repeated,
    smaller,
    store,
)


def float_rows(n_rows: int) -> Floats:
    """Zeroed rows with a float for each source, aligned to a cache line."""
    return blank_rows(n_rows, 64 * LANES).view(np.float64)


@kernel
def shorten_paths(
    indptr: Ints,
    indices: Ints,
    lengths: Floats,
    sources: Ints,
    distances: Floats,
    queue: Ints,
    state: Ints,
    start: int,
    budget: int,
) -> int:
    """Fill in each vertex's row of distances from the sources. It is one item for `run_paced`.

    `queue` is a ring of n + 1 places, and `state` holds its two ends, which are equal at first.
    """
    n = len(distances)
    front, back = state[0], state[1]
    if front == back:
        for v in range(n):
            store(distances, v * LANES, repeated(np.inf))
        front, back = 0, len(sources)
        for lane in range(back):
            distances[sources[lane], lane] = 0.0
            queue[lane] = sources[lane]
    is_queued = np.zeros(n, np.uint8)
    for place in range(front, back if back > front else back + n + 1):
        is_queued[queue[place % (n + 1)]] = 1
    while front != back and budget > 0:
        u = queue[front]
        front = front + 1 if front < n else 0
        is_queued[u] = 0
        own = load_floats(distances, u * LANES)
        for slot in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            w = np.uint32(indices[slot])
            offered, known = plus(own, repeated(lengths[slot])), load_floats(distances, w * LANES)
            store(distances, w * LANES, smaller(offered, known))
            joins = (lanes_below(offered, known) != 0) & (is_queued[w] == 0)
            queue[np.uint64(back)] = w
            is_queued[w] |= joins
            back += joins
            back = back if back <= n else 0
        budget -= 4 * (1 + indptr[u + 1] - indptr[u])
    state[0], state[1] = front, back
    return start + int(front == back)


@kernel
def sum_distances(distances: Floats, sums: Floats) -> None:
    """Add to each vertex's number of finite distances, their sum, inverses and largest."""
    for v in range(len(distances)):
        joined = total = inverse = longest = 0.0
        for lane in range(LANES):
            distance = distances[v, lane]
            is_joined = (distance > 0) & (distance < np.inf)
            joined += is_joined
            total += distance if is_joined else 0.0
            inverse += 1 / distance if is_joined else 0.0
            longest = max(longest, distance if is_joined else 0.0)
        sums[v, 0] += joined
        sums[v, 1] += total
        sums[v, 2] += inverse
        sums[v, 3] = max(sums[v, 3], longest)
