"""Cliques of 4 and 5 vertices, and the two shapes that are a 4-clique and one more vertex."""

import numpy as np

from netboot._util.arrays import Bits, Ints
from netboot.compiled.adjacency import ONE, bit, bits_above, span
from netboot.compiled.jit import inline, kernel
from netboot.compiled.lanes import popcount, trailing_zeros
from netboot.compiled.ranked_lists import Lists


@kernel
def _link_above(lists: Lists, u: int, place: Ints, rows: Bits, links: Ints) -> tuple[int, int]:
    """The graph among u's higher neighbours, as bit rows and as (i, j, arc) with i < j.

    Returns its number of edges, and the work done. `place` is scratch space, left as zeros.
    """
    starts, upward, heads, _ = lists
    base = np.int64(upward[u])
    size = starts[u + 1] - base
    for i in range(size):
        place[heads[base + i]] = i
        for word in range((size + 63) >> 6):
            rows[i, word] = 0
    n_links = steps = np.int64(0)
    for i in range(size):
        v = heads[base + i]
        steps += span(upward[v], starts[v + 1])
        for arc in range(upward[v], starts[v + 1]):
            # The link is written even if it is not kept, since a branch here is unpredictable.
            links[n_links, 0], links[n_links, 1], links[n_links, 2] = i, place[heads[arc]], arc
            n_links += place[heads[arc]] != 0
    for link in range(n_links):
        i, j = links[link, 0], links[link, 1]
        rows[i, j >> 6] |= bit(j)
        rows[j, i >> 6] |= bit(i)
    for i in range(size):
        place[heads[base + i]] = 0
    return int(n_links), int(steps)


def link_space(lists: Lists) -> tuple[Ints, Bits, Ints]:
    """The scratch arrays that the clique kernels need."""
    size = int((lists.starts[1:] - lists.upward).max(initial=0))
    return (
        np.zeros(len(lists.upward), np.uint32),
        np.empty((size, -(-size // 64)), np.uint64),
        np.empty((size * (size - 1) // 2 + 1, 3), np.uint32),
    )


@inline
def _words_above(lists: Lists, u: int) -> np.int64:
    return (span(lists.upward[u], lists.starts[u + 1]) + 63) >> 6


@kernel
def arc_four_cliques(
    lists: Lists, place: Ints, rows: Bits, links: Ints, doubled: Ints, start: int, budget: int
) -> int:
    """Twice the 4-cliques on each edge, on its upward arc."""
    steps = np.int64(0)
    for u in range(start, len(place)):
        if steps > budget:
            return u
        base, n_words = lists.upward[u], _words_above(lists, u)
        n_links, searched = _link_above(lists, u, place, rows, links)
        steps += searched + n_links * n_words
        for link in range(n_links):
            i, j = links[link, 0], links[link, 1]
            cliques = 0
            for word in range(n_words):
                cliques += popcount(rows[i, word] & rows[j, word])
            doubled[links[link, 2]] += 2 * cliques
            doubled[base + i] += cliques
            doubled[base + j] += cliques
    return len(place)


@kernel
def five_cliques(
    lists: Lists, place: Ints, rows: Bits, links: Ints, twelvefold: Ints, start: int, budget: int
) -> int:
    """Twelve times the 5-cliques at each vertex.

    A clique is met from its lowest vertex four times: once for each triangle among the others.
    """
    heads = lists.heads
    steps = np.int64(0)
    for u in range(start, len(place)):
        if steps > budget:
            return u
        base, n_words = np.int64(lists.upward[u]), _words_above(lists, u)
        n_links, searched = _link_above(lists, u, place, rows, links)
        steps += searched
        for link in range(n_links):
            i, j = links[link, 0], links[link, 1]
            on_link = 0
            mask = bits_above(j)
            for word in range(j >> 6, n_words):
                rest = rows[i, word] & rows[j, word] & mask
                mask = ~np.uint64(0)
                while rest:
                    k = 64 * word + trailing_zeros(rest)
                    rest &= rest - ONE
                    steps += n_words
                    cliques = 0
                    for other in range(n_words):
                        cliques += popcount(rows[i, other] & rows[j, other] & rows[k, other])
                    twelvefold[heads[base + k]] += 4 * cliques
                    on_link += cliques
            twelvefold[u] += 3 * on_link
            twelvefold[heads[base + i]] += 4 * on_link
            twelvefold[heads[base + j]] += 4 * on_link
    return len(place)


@kernel
def near_cliques(
    lists: Lists, triangles: Ints, cliques: Ints, doubled: Ints, start: int, budget: int
) -> int:
    """Twice the copies at each vertex of K5 less an edge (row 0) and of K4 with an ear (row 1).

    Both follow from the tips of each triangle a > b > c: the vertices joined to all three.
    `triangles` and `cliques` count the triangles and the 4-cliques on each arc.
    """
    starts, upward, heads, _ = lists
    after_arc_to = np.zeros(len(upward), np.uint32)
    beside_ab = np.zeros(len(upward), np.uint8)
    tips = np.zeros(len(upward), np.uint32)
    steps = np.int64(0)
    for a in range(start, len(upward)):
        if steps > budget:
            return a
        for arc in range(starts[a], starts[a + 1]):
            after_arc_to[heads[arc]] = arc + 1
        for ab in range(starts[a], upward[a]):
            if triangles[ab] == 0:
                continue
            b = heads[ab]
            steps += span(starts[b], starts[b + 1])
            for arc in range(starts[b], starts[b + 1]):
                beside_ab[heads[arc]] = after_arc_to[heads[arc]] != 0
            for bc in range(starts[b], upward[b]):
                c = heads[bc]
                if not beside_ab[c]:
                    continue
                ac = after_arc_to[c] - 1
                n_tips = 0
                steps += span(starts[c], starts[c + 1])
                for arc in range(starts[c], starts[c + 1]):
                    tips[np.uint32(n_tips)] = heads[arc]
                    n_tips += beside_ab[heads[arc]]
                ears = triangles[ab] + triangles[ac] + triangles[bc] - 6
                for tip in range(n_tips):
                    doubled[0, tips[tip]] += 2 * (n_tips - 1)
                    doubled[1, tips[tip]] += 2 * ears
                for corner, far in (
                    (a, np.int64(bc)),
                    (np.int64(b), ac),
                    (np.int64(c), np.int64(ab)),
                ):
                    doubled[0, corner] += n_tips * (n_tips - 1)
                    # The corner is an end of the edge that bears the ear, or it is the ear.
                    doubled[1, corner] += n_tips * (ears - (triangles[far] - 2))
                    doubled[1, corner] += 2 * (cliques[far] - n_tips)
            for arc in range(starts[b], starts[b + 1]):
                beside_ab[heads[arc]] = 0
        for arc in range(starts[a], starts[a + 1]):
            after_arc_to[heads[arc]] = 0
    return len(upward)
