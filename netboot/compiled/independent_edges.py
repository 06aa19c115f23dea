"""Sums over a list of pairs of vertices, and edges drawn from such a list."""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import kernel
from netboot.compiled.streams import BATCH, fill_batch, uniform


@kernel
def expected_degrees(
    first: Ints, second: Ints, weights: Floats, odds: Floats, factors: Floats, moments: Floats
) -> None:
    """Add each vertex's mean degree and its variance, with each pair's odds times both factors."""
    pair = np.uint64(0)
    while pair < len(first):
        # The pairs of one first vertex come together, so its sums can stay in registers.
        u, total, variance = first[pair], 0.0, 0.0
        while pair < len(first) and first[pair] == u:
            v = np.uint32(second[pair])
            own = odds[pair] * factors[u] * factors[v]
            rest = 1 / (1 + own)
            mean = min(weights[pair] * own * rest, 1.0)
            total += mean
            variance += mean * rest
            moments[v, 0] += mean
            moments[v, 1] += mean * rest
            pair += np.uint64(1)
        moments[u, 0] += total
        moments[u, 1] += variance


@kernel
def draw_by_level(
    key: np.uint64, level_starts: Ints, pairs: Ints, chances: Floats, edges: Ints
) -> int:
    """Draw from pairs in runs of equal chance; return the count, or -1 if the edges overflow."""
    waits, uniforms = np.zeros(BATCH, np.float64), np.zeros(BATCH, np.float64)
    count, used = 0, 0
    for level in range(len(chances)):
        slot, stop = level_starts[level], level_starts[level + 1]
        scale = -1 / np.log1p(-chances[level])
        while slot < stop:
            index = np.uint64(used & (BATCH - 1))
            if index == 0:
                fill_batch(key, 2 * used, waits, uniforms)
            used += 1
            slot += int(waits[index] * scale)
            if slot >= stop:
                break
            if count == edges.shape[1]:
                return -1
            edges[0, np.uint64(count)] = pairs[np.uint64(slot), 0]
            edges[1, np.uint64(count)] = pairs[np.uint64(slot), 1]
            count += 1
            slot += 1
    return count


@kernel
def list_partners(pairs: Ints, levels: Ints, cursors: Ints, partners: Ints, kept: Ints) -> None:
    """Enter each pair in list 2 u of its first vertex, and in list 2 v + 1 of its second."""
    for pair in range(len(pairs)):
        u, v = pairs[pair, 0], pairs[pair, 1]
        for own, other in ((2 * u, v), (2 * v + 1, u)):
            partners[cursors[own]], kept[cursors[own]] = other, levels[pair]
            cursors[own] += 1


@kernel
def draw_listed(
    key: np.uint64,
    starts: Ints,
    partners: Ints,
    levels: Ints,
    twin_chances: Floats,
    copy_starts: Ints,
    copies: Ints,
    chances: Floats,
    edges: Ints,
) -> int:
    """Draw edges between copies of the vertices; return their number, or -1 if they overflow.

    Each vertex's partners are listed by falling probability. So candidates can be drawn by
    geometric skips at the probability of the last candidate, and each accepted with the ratio of
    its own probability to that (Miller and Hagberg, 2011). A pair of the i-th copy of one vertex
    and the j-th of another, with j < i, is drawn from the first one's list.
    """
    waits, uniforms = np.zeros(BATCH, np.float64), np.zeros(BATCH, np.float64)
    scales = -1 / np.log1p(-chances)
    count, used = 0, 0
    for u in range(len(copy_starts) - 1):
        for own in range(copy_starts[u + 1] - copy_starts[u]):
            source = copies[copy_starts[u] + own]
            for walk in range(2 * own + 1):
                other, slot = walk >> 1, starts[2 * u + (walk & 1)]
                stop = starts[2 * u + (walk & 1) + 1]
                if count + stop - slot >= edges.shape[1]:
                    return -1
                if walk & 1:
                    edges[0, count], edges[1, count] = source, copies[copy_starts[u] + other]
                    count += uniform(~key, ~(source * len(copies) + other)) < twin_chances[u]
                level = levels[slot]
                while slot < stop:
                    index = np.uint64(used & (BATCH - 1))
                    if index == 0:
                        fill_batch(key, 2 * used, waits, uniforms)
                    used += 1
                    slot += int(waits[index] * scales[level])
                    if slot >= stop:
                        break
                    bound, level = chances[level], levels[np.uint64(slot)]
                    v = np.uint32(partners[np.uint64(slot)])
                    place = np.uint64(copy_starts[v] + other)
                    edges[0, np.uint64(count)] = source
                    edges[1, np.uint64(count)] = copies[min(place, np.uint64(len(copies) - 1))]
                    exists = place < np.uint64(copy_starts[v + 1])
                    count += exists & (uniforms[index] * bound < chances[level])
                    slot += 1
    return count
