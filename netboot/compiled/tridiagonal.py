"""The leading eigenpair of an undirected graph, by the three-term Lanczos recurrence.

It does without reorthogonalisation, which only the later eigenvalues need (Paige, 1980). A fit
solves a thousand small problems, on which this is 1.4 to 4 times as fast as SciPy's `eigsh`.
"""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.adjacency import inflow
from netboot.compiled.jit import inline, kernel

MAX_STEPS = 300


@inline
def _largest_root(diagonal: Floats, couplings: Floats, size: int, above: float) -> float:
    """A tridiagonal matrix's largest eigenvalue.

    The characteristic polynomial is a product of pivots, and Newton's method falls from `above` to
    its largest root. Each step removes at least 1 / `size` of the error, so the loop's limit is
    enough for double precision even where the roots crowd together, as on a long path.
    """
    for _ in range(40 * size):
        pivot, slope = above - diagonal[0], 1.0
        rate = slope / pivot
        for row in range(1, size):
            ratio = couplings[row] / pivot
            pivot, slope = above - diagonal[row] - couplings[row] * ratio, 1 + slope * ratio**2
            rate += slope / pivot
        if not 1 / rate > 1e-15 * above:
            break
        above -= 1 / rate
    return above


@inline
def _fill_vector(
    diagonal: Floats, couplings: Floats, size: int, value: float, own: Floats
) -> float:
    """Fill `own` with the tridiagonal matrix's eigenvector for this value, and return its norm.

    The recurrence starts from a last entry of 1, because it is stable only in that direction.
    """
    own[size - 1], own[size], square = 1.0, 0.0, 1.0
    for row in range(size - 1, 0, -1):
        rest = (value - diagonal[row]) * own[row] - couplings[row + 1] * own[row + 1]
        own[row - 1] = rest / couplings[row]
        square += own[row - 1] ** 2
    return float(np.sqrt(square))


@kernel
def lanczos_steps(
    indptr: Ints,
    indices: Ints,
    weights: Floats | None,
    deleted: Ints,
    tolerance: float,
    vectors: Floats,
    state: Floats,
    start: int,
    budget: int,
) -> int:
    """Take Lanczos steps on the graph without the `deleted` vertices.

    `vectors` is a ring buffer of at least two rows for the Lanczos vectors. The caller puts a unit
    vector in its first row and zeros in its last. The rows of `state` get the tridiagonal matrix's
    diagonal, its off-diagonal (the couplings), and its leading eigenvector. The fourth gets the
    eigenvalue, its relative residual and the number of steps.
    """
    (ring, n), diagonal, couplings, found = vectors.shape, state[0], state[1], state[3]
    stop = min(start + 1 + budget // (n + len(indices)), MAX_STEPS)
    for step in range(start, stop):
        before, last = vectors[(step - 1) % ring], vectors[step % ring]
        new, overlap, square = vectors[(step + 1) % ring], 0.0, 0.0
        for v in range(n):
            new[v] = inflow(indptr, indices, weights, last, v) - couplings[step] * before[v]
            overlap += new[v] * last[v]
        for v in deleted:
            new[v] = 0.0
        for v in range(n):
            new[v] -= overlap * last[v]
            square += new[v] ** 2
        diagonal[step], couplings[step + 1] = overlap, np.sqrt(square)
        bound = max(found[0], overlap) + couplings[step]
        found[0], found[2] = _largest_root(diagonal, couplings, step + 1, bound), step + 1
        length = _fill_vector(diagonal, couplings, step + 1, found[0], state[2])
        found[1] = couplings[step + 1] / length / found[0]
        if found[1] <= tolerance or square == 0:
            return MAX_STEPS
        scale = 1 / couplings[step + 1]
        for v in range(n):
            new[v] *= scale
    return stop
