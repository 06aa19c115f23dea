"""Four-cycles and nestedness in two-mode graphs, whose vertices are numbered by degree."""

import numpy as np

from netboot._util.arrays import Ints
from netboot.compiled.adjacency import append_list
from netboot.compiled.jit import kernel
from netboot.compiled.ranked_lists import Lists


@kernel
def squares_at_vertices(lists: Lists, ends: Ints, squares: Ints, start: int, budget: int) -> int:
    """Count the 4-cycles through each vertex.

    Each is found from its highest vertex u, as two paths u-v-w with the same end.
    """
    starts, upward, heads, reverse = lists
    paths = np.zeros(len(upward), np.uint32)
    for u in range(start, len(upward)):
        if budget <= 0:
            return u
        n_ends = found = 0
        for uv in range(starts[u], upward[u]):
            n_ends = append_list(heads, starts[heads[uv]], reverse[uv], ends, n_ends)
        budget -= 1 + n_ends
        for end in range(n_ends):
            found += paths[ends[end]]
            paths[ends[end]] += 1
        if found:
            squares[u] += found
            for uv in range(starts[u], upward[u]):
                through = 0
                for vw in range(starts[heads[uv]], reverse[uv]):
                    through += int(np.int64(paths[heads[vw]]) - 1)
                squares[heads[uv]] += through
            for end in range(n_ends):
                count = np.int64(paths[ends[end]])
                squares[ends[end]] += count * (count - 1) // 2
                paths[ends[end]] = 0
        for end in range(n_ends):
            paths[ends[end]] = 0
    return len(upward)


@kernel
def nested_overlap(lists: Lists, degrees: Ints) -> float:
    """The sum, over pairs of unequal degree, of their common neighbours over the lower degree."""
    starts, _, heads, _ = lists
    total = 0.0
    for middle in range(len(degrees)):
        higher = previous = 0
        last = np.int64(starts[middle + 1]) - 1
        for passed in range(degrees[middle]):
            degree = degrees[heads[last - passed]]
            higher = higher if degree == previous else passed
            total += higher / degree
            previous = degree
    return total
