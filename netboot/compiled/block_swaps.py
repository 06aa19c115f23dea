"""Improve a least-squares block model by swapping two vertices' blocks."""

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import inline, kernel
from netboot.compiled.pacing import run_paced

_ROUNDING = 1e-9


def swap_blocks(
    indptr: Ints,
    indices: Ints,
    proposals: Ints,
    blocks: Ints,
    towards: Ints,
    arcs: Floats,
    weights: Floats,
) -> None:
    """Make each proposed swap that raises Σ weights · arcs², and keep the counts up to date.

    `towards[i, b]` counts the neighbours of i in block b, and `arcs` sums that by the block of i.
    """
    arguments = indptr, indices, proposals, blocks, towards, arcs, weights
    run_paced(_swap_from, len(proposals), "fitting blocks", *arguments)


@kernel
def _swap_from(
    indptr: Ints,
    indices: Ints,
    proposals: Ints,
    blocks: Ints,
    towards: Ints,
    arcs: Floats,
    weights: Floats,
    start: int,
    budget: int,
) -> int:
    stop = min(start + 1 + budget // (len(arcs) + len(indices) // len(blocks)), len(proposals))
    for proposal in range(start, stop):
        i, j = proposals[proposal, 0], proposals[proposal, 1]
        a, b = blocks[i], blocks[j]
        # Few swaps gain, so the search for an edge between the two comes second.
        if a == b or (
            _gain(towards, arcs, weights, i, j, a, b, 0) <= _ROUNDING
            and _gain(towards, arcs, weights, i, j, a, b, 1) <= _ROUNDING
        ):
            continue
        joined = 0
        for slot in range(indptr[i], indptr[i + 1]):
            joined += indices[slot] == j
        if _gain(towards, arcs, weights, i, j, a, b, joined) <= _ROUNDING:
            continue
        for vertex, old, new in ((i, a, b), (j, b, a)):
            for c in range(len(arcs)):
                arcs[old, c] -= towards[vertex, c]
                arcs[c, old] -= towards[vertex, c]
                arcs[new, c] += towards[vertex, c]
                arcs[c, new] += towards[vertex, c]
            for slot in range(indptr[vertex], indptr[vertex + 1]):
                towards[indices[slot], old] -= 1
                towards[indices[slot], new] += 1
            blocks[vertex] = new
    return stop


@inline
def _gain(
    towards: Ints, arcs: Floats, weights: Floats, i: int, j: int, a: int, b: int, joined: int
) -> float:
    gain = 0.0
    for c in range(len(arcs)):
        if c != a and c != b:
            step = towards[j, c] - towards[i, c]
            gain += 2 * _rise(arcs, weights, a, c, step) + 2 * _rise(arcs, weights, b, c, -step)
    step_a, step_b = towards[j, a] - towards[i, a], towards[j, b] - towards[i, b]
    gain += _rise(arcs, weights, a, a, 2 * step_a - 2 * joined)
    gain += _rise(arcs, weights, b, b, -2 * step_b - 2 * joined)
    return gain + 2 * _rise(arcs, weights, a, b, step_b - step_a + 2 * joined)


@inline
def _rise(arcs: Floats, weights: Floats, a: int, b: int, step: int) -> float:
    return weights[a, b] * step * (2 * arcs[a, b] + step)
