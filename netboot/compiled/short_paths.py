"""A case-control sample of pairs of vertices, with each pair's paths of two and three edges."""

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled.jit import inline, kernel
from netboot.compiled.pacing import STEPS_PER_CALL
from netboot.compiled.streams import uniform

EDGE, HELD_OUT = 1, 2


@inline
def _extend(
    indptr: Ints,
    indices: Ints,
    middle: int,
    count: float,
    flow: float,
    paths: Floats,
    touched: Ints,
    n_touched: int,
) -> int:
    """Continue paths from their last vertex to each of its neighbours."""
    flow /= indptr[middle + 1] - indptr[middle]
    for slot in range(np.uint64(indptr[middle]), np.uint64(indptr[middle + 1])):
        v = np.uint32(indices[slot])
        touched[np.uint64(n_touched)] = v
        n_touched += paths[v, 0] == 0
        paths[v, 0] += count
        paths[v, 1] += flow
    return n_touched


@kernel
def sample_pairs(
    first: int,
    key: np.uint64,
    rows: Ints,
    indptr: Ints,
    indices: Ints,
    held_indptr: Ints,
    held_indices: Ints,
    passes: Ints,
    onward: Floats,
    modes: Flags,
    rate: float,
    found: Ints,
    values: Floats,
) -> tuple[int, int]:
    """Sample the pairs (u, v > u) for u in `rows[first:]`; return the next row and their number.

    Every edge and held-out edge is taken. Another pair's chance is `rate` times the sum of its
    flows and of a Chung-Lu probability. A path's flow is one over its inner vertices' degrees.

    A path may go on from a vertex to its second or third edge if `passes` is at least that.
    `onward` has the count and flow of each vertex's neighbours that allow a third. `found` gets u,
    v and their state; `values` the weight, and the count and flow of paths of two and of three.
    """
    n = len(indptr) - 1
    two, three = np.zeros((n, 2)), np.zeros((n, 2))
    near, far, listed = (
        np.empty(n + 1, np.uint32),
        np.empty(n + 1, np.uint32),
        np.empty(n, np.uint32),
    )
    states, seen_by = np.zeros(n, np.uint8), np.full(n, -1, np.int32)
    ends = indptr + np.arange(n + 1)  # Each vertex has a stretch as long as its degree plus one.
    count, steps = 0, 0
    for row in range(first, len(rows)):
        if steps > STEPS_PER_CALL or count + n > found.shape[1]:
            return row, count
        u, n_near, n_far, n_listed = rows[row], 0, 0, 0
        degree = indptr[u + 1] - indptr[u]
        for k in indices[indptr[u] : indptr[u + 1]]:
            states[k] = EDGE
            if passes[k] >= 2:
                n_near = _extend(indptr, indices, k, 1.0, 1.0, two, near, n_near)
                steps += indptr[k + 1] - indptr[k]
        for k in held_indices[held_indptr[u] : held_indptr[u + 1]]:
            states[k] = HELD_OUT
        for k in near[:n_near]:
            if k != u and passes[k] >= 3:
                n_far = _extend(indptr, indices, k, two[k, 0], two[k, 1], three, far, n_far)
                steps += indptr[k + 1] - indptr[k]
        for k in indices[indptr[u] : indptr[u + 1]]:
            if passes[k] >= 2:  # A path that uses the pair's own edge must not predict that edge.
                is_open = passes[u] >= 3
                three[k, 1] -= (onward[k, 1] - is_open / degree) / (indptr[k + 1] - indptr[k])
                three[k, 0] -= onward[k, 0] - is_open

        for source in range(4):
            if source == 0:
                members = indices[indptr[u] : indptr[u + 1]].view(np.uint32)
            elif source == 1:
                members = held_indices[held_indptr[u] : held_indptr[u + 1]].view(np.uint32)
            else:
                members = near[:n_near] if source == 2 else far[:n_far]
            for v in members:
                if v > u and seen_by[v] != u:
                    seen_by[v], listed[n_listed] = u, v
                    n_listed += 1
        # The pairs that no path reaches are sampled at even steps along the stretches.
        n_reached, step = n_listed, ends[n] / (rate * (degree + 1))
        place = ends[u + 1] + step * uniform(key, 2 * u)
        while place < ends[n]:
            v = np.searchsorted(ends, place, side="right") - 1
            listed[n_listed] = v
            n_listed += seen_by[v] != u
            place = max(place + step * np.ceil((ends[v + 1] - place) / step), ends[v + 1])

        credit = uniform(key, 2 * u + 1)
        for index in range(n_listed):
            v = listed[index]
            if len(modes) and modes[u] == modes[v]:
                continue
            flows = two[v, 1] + max(three[v, 1], 0.0)
            chance = 1.0 if states[v] else min((ends[v + 1] - ends[v]) / step + rate * flows, 1.0)
            credit += chance if index < n_reached else 1.0
            if credit >= 1:
                credit -= 1
                found[0, count], found[1, count], found[2, count] = u, v, states[v]
                values[0, count], values[1, count], values[2, count] = (
                    1 / chance,
                    two[v, 0],
                    two[v, 1],
                )
                values[3, count], values[4, count] = three[v, 0], max(three[v, 1], 0.0)
                count += 1
        steps += 5 * n_listed

        for v in near[:n_near]:
            two[v, 0] = two[v, 1] = 0
        for v in far[:n_far]:
            three[v, 0] = three[v, 1] = 0
        for k in indices[indptr[u] : indptr[u + 1]]:
            states[k] = three[k, 0] = three[k, 1] = 0
        for k in held_indices[held_indptr[u] : held_indptr[u + 1]]:
            states[k] = 0
    return len(rows), count
