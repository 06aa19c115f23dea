"""For each vertex, the sum over its edges of their weight times their number of triangles."""

import numpy as np

from netboot._util.arrays import Bits, Floats, Ints
from netboot.compiled.arcs import span
from netboot.compiled.jit import kernel
from netboot.compiled.lanes import WORDS
from netboot.compiled.pacing import run_paced
from netboot.compiled.triangles import codegree, upward_lists


def weigh_in_bits(first: Ints, second: Ints, weights: Floats, rows: Bits, sums: Floats) -> None:
    run_paced(_weigh_bits, len(first), "triangles", first, second, weights, rows, sums)


def weigh_in_lists(first: Ints, second: Ints, weights: Floats, degrees: Ints, sums: Floats) -> None:
    lists = upward_lists(first, second, degrees, weights)
    run_paced(_weigh_lists, len(degrees), "triangles", *lists, sums)


@kernel
def _weigh_bits(
    first: Ints, second: Ints, weights: Floats, rows: Bits, sums: Floats, start: int, budget: int
) -> int:
    stop = min(start + 1 + budget * WORDS // rows.shape[1], len(first))
    for edge in range(start, stop):
        u, v = np.uint32(first[edge]), np.uint32(second[edge])
        amount = codegree(rows, u, v) * weights[edge]
        sums[u] += amount
        sums[v] += amount
    return stop


@kernel
def _weigh_lists(
    starts: Ints, heads: Ints, weights: Floats, sums: Floats, start: int, budget: int
) -> int:
    after_arc_to = np.zeros(len(sums), np.uint32)
    for u in range(start, len(sums)):
        if budget <= 0:
            return u
        for uv in range(starts[u], starts[u + 1]):
            after_arc_to[heads[uv]] = uv + 1
        for uv in range(starts[u], starts[u + 1]):
            v = heads[uv]
            budget -= 1 + int(span(starts[v], starts[v + 1]))
            for vw in range(starts[v], starts[v + 1]):
                if after_arc_to[heads[vw]]:
                    uw = np.uint32(after_arc_to[heads[vw]] - 1)
                    sums[u] += weights[uv] + weights[uw]
                    sums[v] += weights[uv] + weights[vw]
                    sums[heads[vw]] += weights[uw] + weights[vw]
        for uv in range(starts[u], starts[u + 1]):
            after_arc_to[heads[uv]] = 0
    return len(sums)
