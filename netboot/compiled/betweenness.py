"""Betweenness by Brandes's (2001) algorithm, from 32 sources at once.

Let σ(v) count the shortest paths from a source to v, and δ(v) be the source's dependency on v.
The kernels keep σ in `paths` and (1 + δ) / σ in `onward`. Then δ(v) is σ(v) times the sum of
`onward` over the vertices that follow v on a shortest path.
"""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import inline, kernel
from netboot.compiled.lanes import (
    LANES,
    lanes_below,
    load_floats,
    plus,
    repeated,
    store,
    times,
    trailing_zeros,
)

# Lengths this close are equal, so that rounding does not decide between 1/2 and 1/3 + 1/6.
_TIE = 1 + 1e-13


@inline
def _sum_rows(
    indptr: Ints, indices: Ints, v: int, lanes: int, filled: Ints, rows: Floats, useful: Ints
) -> Floats:
    """The sum of the rows of v's neighbours, without those that have none of these lanes filled."""
    count = 0
    for slot in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
        neighbour = np.uint32(indices[slot])
        useful[np.uint64(count)] = neighbour
        count += (filled[neighbour] & lanes) != 0
    total = repeated(0.0)
    for index in range(count):
        total = plus(total, load_floats(rows, useful[index] * LANES))
    return total


@kernel
def add_paths_through(
    leaving: tuple[Ints, Ints],
    entering: tuple[Ints, Ints],
    scratch: Floats,
    visits: Ints,
    scores: Floats,
    sources: Ints,
) -> None:
    """Add these sources' dependencies to the scores, by breadth-first search.

    Each source has a lane. A visit is a vertex, with the lanes in which it is at the current level.
    A lane is filled only once its level is complete, so the neighbours that have it filled are
    just those of the level before. `scratch` has 3n rows, and `visits` 2 × (32n + 1) places.
    """
    (out_starts, heads), (in_starts, tails), n = leaving, entering, len(scores)
    paths, onward, sums = scratch[:n], scratch[n : 2 * n], scratch[2 * n :]
    for v in range(2 * n):
        store(scratch, v * LANES, repeated(0.0))
    vertices, lanes = visits[0], visits[1]
    filled, arriving = np.zeros(n, np.uint32), np.zeros(n, np.uint32)
    useful, level_starts = np.empty(n, np.uint32), np.zeros(n + 2, np.int64)
    for lane in range(len(sources)):
        vertices[lane] = sources[lane]
        lanes[lane] = filled[sources[lane]] = 1 << lane
        paths[sources[lane], lane] = 1.0

    level, top = 0, len(sources)
    while level_starts[level] < top:
        begin, end = level_starts[level], top
        level += 1
        level_starts[level] = end
        for visit in range(begin, end):
            u, own = vertices[visit], lanes[visit]
            for slot in range(np.uint64(out_starts[u]), np.uint64(out_starts[u + 1])):
                w = np.uint32(heads[slot])
                new, before = own & ~filled[w], arriving[w]
                vertices[np.uint64(top)] = w
                top += (new != 0) & (before == 0)
                arriving[w] = before | new
        for visit in range(end, top):
            w = vertices[visit]
            lanes[visit], arriving[w] = arriving[w], 0
            total = _sum_rows(in_starts, tails, w, lanes[visit], filled, paths, useful)
            store(sums, (visit - end) * LANES, total)
        for visit in range(end, top):
            w, rest = vertices[visit], np.int64(lanes[visit])
            filled[w] |= rest
            while rest:
                at = np.uint64(trailing_zeros(rest))
                rest &= rest - 1
                paths[w, at] = sums[np.uint64(visit - end), at]

    filled = arriving  # This array is all zero again, so the backward pass can reuse it.
    for back in range(level - 1, 0, -1):
        begin, end = level_starts[back], level_starts[back + 1]
        for visit in range(begin, end):
            u = vertices[visit]
            total = _sum_rows(out_starts, heads, u, lanes[visit], filled, onward, useful)
            store(sums, (visit - begin) * LANES, total)
        for visit in range(begin, end):
            u, rest, through = vertices[visit], np.int64(lanes[visit]), 0.0
            filled[u] |= rest
            while rest:
                at = np.uint64(trailing_zeros(rest))
                rest &= rest - 1
                further = sums[np.uint64(visit - begin), at]
                through += paths[u, at] * further
                onward[u, at] = 1 / paths[u, at] + further
            scores[u] += through


@kernel
def add_weighted_paths_through(
    indptr: Ints, indices: Ints, lengths: Floats, scores: Floats, sources: Ints, distances: Floats
) -> None:
    """Given the distances, list each source's arcs that lie on shortest paths, and follow them."""
    n = len(scores)
    on_paths, n_arcs = np.empty(len(indices), np.uint32), np.zeros(LANES + 1, np.int64)
    for u in range(n):
        own = load_floats(distances, u * LANES)
        for slot in range(indptr[u], indptr[u + 1]):
            other = load_floats(distances, indices[slot] * LANES)
            is_short = lanes_below(plus(own, repeated(lengths[slot])), times(other, repeated(_TIE)))
            on_paths[slot] = is_short & lanes_below(own, other)
            rest = np.int64(on_paths[slot])
            while rest:
                n_arcs[trailing_zeros(rest) + 1] += 1
                rest &= rest - 1
    cursors = np.cumsum(n_arcs)
    heads, starts = np.empty(cursors[LANES], np.uint32), np.empty((LANES, n + 1), np.uint32)
    waiting = np.zeros((LANES, n), np.uint32)
    for u in range(n + 1):
        for lane in range(LANES):
            starts[lane, u] = cursors[lane]
        for slot in range(indptr[u], indptr[min(u + 1, n)]):
            w, rest = np.uint32(indices[slot]), np.int64(on_paths[slot])
            while rest:
                at = np.uint64(trailing_zeros(rest))
                rest &= rest - 1
                heads[cursors[at]] = w
                cursors[at] += 1
                waiting[at, w] += 1

    order = np.empty(n + 1, np.uint32)
    for lane in range(len(sources)):
        paths, onward = np.zeros(n), np.zeros(n)
        order[0], paths[sources[lane]], done, count = sources[lane], 1.0, 0, 1
        while done < count:  # A vertex takes its turn once every arc into it has had its own.
            v = order[done]
            done += 1
            for arc in range(starts[lane, v], starts[lane, v + 1]):
                w = heads[arc]
                paths[w] += paths[v]
                waiting[lane, w] -= 1
                order[np.uint64(count)] = w
                count += waiting[lane, w] == 0
        for place in range(count - 1, 0, -1):
            v, further = order[place], 0.0
            for arc in range(starts[lane, v], starts[lane, v + 1]):
                further += onward[heads[arc]]
            scores[v] += paths[v] * further
            onward[v] = 1 / paths[v] + further
