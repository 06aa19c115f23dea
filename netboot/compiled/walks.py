"""PageRank by Gauss–Seidel iteration, and the leading eigenvector by the power method.

Each kernel takes the lists of arcs that enter each vertex, and their weights or None. Its items
for `run_paced` are its steps, and it skips the rest once it has converged.
"""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.adjacency import inflow
from netboot.compiled.jit import kernel, reduction

# PageRank always converges sooner. An eigenvector that needs more steps is left to ARPACK.
MAX_STEPS = 500
_PLAIN_STEPS = 30


@reduction
def _send(ranks: Floats, passed_on: Floats, damping: float, flows: Floats) -> float:
    """Fill in what each vertex sends along a unit of weight; return the rank that jumps instead."""
    jumping = 0.0
    for v in range(len(ranks)):
        flows[v] = ranks[v] * passed_on[v]
        jumping += ranks[v] * (1 - damping if passed_on[v] else 1.0)
    return jumping


@kernel
def pagerank_steps(
    indptr: Ints,
    indices: Ints,
    weights: Floats | None,
    passed_on: Floats,
    damping: float,
    tolerance: float,
    ranks: Floats,
    start: int,
    budget: int,
) -> int:
    """Gauss–Seidel steps. `passed_on` is the share of a vertex's rank for each unit of weight."""
    n = len(ranks)
    flows, stop = np.empty(n), min(start + 1 + budget // (n + len(indices)), MAX_STEPS)
    for _ in range(start, stop):
        jumping = _send(ranks, passed_on, damping, flows) / n
        total = change = 0.0
        for v in range(n):
            rank = jumping + inflow(indptr, indices, weights, flows, v)
            total += rank
            change += abs(rank - ranks[v])
            ranks[v], flows[v] = rank, rank * passed_on[v]
        for v in range(n):
            ranks[v] *= 1 / total
        if change < tolerance:
            return MAX_STEPS
    return stop


@kernel
def power_steps(
    indptr: Ints,
    indices: Ints,
    weights: Floats | None,
    tolerance: float,
    vector: Floats,
    state: Floats,
    start: int,
    budget: int,
) -> int:
    """Multiply a unit vector by the matrix. `state` gets the eigenvalue and relative residual."""
    n = len(vector)
    product, stop = np.empty(n), min(start + 1 + budget // (n + len(indices)), MAX_STEPS)
    for step in range(start, stop):
        for v in range(n):
            product[v] = inflow(indptr, indices, weights, vector, v)
        # On a periodic graph the iteration cycles for ever, unless the matrix is shifted by keeping
        # some of the old vector. A shift slows other graphs, so it starts once most have converged.
        state[0], state[1] = _advance(vector, product, 0.25 if step >= _PLAIN_STEPS else 0.0)
        if state[1] <= tolerance:
            return MAX_STEPS
    return stop


@reduction
def _advance(vector: Floats, product: Floats, kept: float) -> tuple[float, float]:
    """Move to the next unit vector; return the last one's eigenvalue and relative residual."""
    value = residual = length = 0.0
    for v in range(len(vector)):
        value += product[v] * vector[v]
    for v in range(len(vector)):
        scaled = product[v] * (1 / value)
        is_spreading = (vector[v] == 0) & (scaled > 0)
        residual += (scaled - vector[v]) ** 2 + is_spreading
        vector[v] = scaled + kept * vector[v]
        length += vector[v] ** 2
    for v in range(len(vector)):
        vector[v] *= 1 / np.sqrt(length)
    return value, np.sqrt(residual)
