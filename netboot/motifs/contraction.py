"""The homomorphism sum of one block in P = X diag(signs) X^T: two routes, and what each costs.

Through moment tensors the time is linear in n and a power of the dimension. Through n x n matrices
it does not depend on the dimension, which wins for few vertices in many dimensions.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from netboot._util.arrays import Floats
from netboot.motifs.motif import Edges, vertices_of

# The limit on one tensor or matrix. A few of them are in memory at once.
MAX_ENTRIES = 8_000_000
CHUNK_ENTRIES = 2**16
MIN_CHUNK = 256
# The rough costs of one multiplication in a matrix product, and of writing one entry of an array.
SECONDS_PER_PRODUCT = 6e-11
SECONDS_PER_ENTRY = 2e-9


class Step(NamedTuple):
    """Multiply one vertex's moment tensor into the running tensor, whose axes are edges."""

    vertex: int
    axes: tuple[int, ...]  # The running tensor's axes, with the vertex's own edges last.
    closed: int  # The number of its edges whose other end came earlier.
    opened: int  # The number whose other end comes later.


class Route(NamedTuple):
    seconds: float
    through_matrices: bool


@lru_cache(maxsize=4096)
def best_route(edges: Edges, n: int, dim: int) -> Route:
    """The quicker route among those that fit in memory; the time is infinite if neither does."""
    return min(Route(_moment_seconds(edges, n, dim), False), Route(_matrix_seconds(edges, n), True))


def through_moments(
    edges: Edges, columns: Floats, signs: Floats, weights: Sequence[Floats | None]
) -> Floats:
    """The sum for each place of the root. `columns` is X^T; `weights` start at vertex 1."""
    dim = len(signs)
    tensor = np.ones(())
    # The last step has no moment: its edges are closed by the root's own position.
    *steps, root = _steps(edges)
    for vertex, axes, closed, opened in steps:
        moment = _moment(columns, weights[vertex - 1], closed + opened).reshape(dim**closed, -1)
        signed = moment * _tensor_power(signs[:, None], closed)
        product = tensor.transpose(axes).reshape(-1, dim**closed) @ signed
        tensor = product.reshape((dim,) * (len(axes) - closed + opened))
    signed = tensor.reshape(-1, 1) * _tensor_power(signs[:, None], root.closed)
    if root.closed == 1:
        return signed[:, 0] @ columns
    form = signed.reshape(dim ** (root.closed // 2), -1)
    sums = np.empty(columns.shape[1])
    for chunk, left, right in _halves(columns, root.closed):
        np.einsum("ai,ai->i", left, form @ right, out=sums[chunk])
    return sums


def through_matrices(edges: Edges, matrix: Floats, weights: Sequence[Floats | None]) -> Floats:
    """The same sum from P itself, by removing vertices that have two neighbours."""
    factors = {edge: [matrix] * repeats for edge, repeats in Counter(edges).items()}

    def take(start: int, end: int) -> Floats:
        product = math.prod(factors.pop((min(start, end), max(start, end))), start=np.ones(()))
        return product if start < end else product.T

    def take_weighted(start: int, end: int) -> Floats:
        weight = weights[end - 1]
        return take(start, end) if weight is None else take(start, end) * weight

    for middle, start, end in _series(edges):
        factors.setdefault((start, end), []).append(
            take_weighted(start, middle) @ take(middle, end)
        )
    (last,) = factors
    return take_weighted(*last).sum(axis=1)


def _tensor_power(columns: Floats, order: int) -> Floats:
    """Each column's tensor power, flattened."""
    power = columns if order else np.ones((1, columns.shape[1]))
    for _ in range(order - 1):
        power = (power[:, None] * columns).reshape(-1, columns.shape[1])
    return power


def _halves(columns: Floats, order: int) -> Iterator[tuple[slice, Floats, Floats]]:
    """Tensor powers of orders that add up to `order`, for a few vertices at a time."""
    dim, n = columns.shape
    size = max(MIN_CHUNK, CHUNK_ENTRIES // dim ** (order - order // 2))
    for start in range(0, n, size):
        chunk = slice(start, start + size)
        left = _tensor_power(columns[:, chunk], order // 2)
        yield chunk, left, _tensor_power(columns[:, chunk], order // 2 + 1) if order % 2 else left


def _moment(columns: Floats, weights: Floats | None, order: int) -> Floats:
    """The weighted sum of the positions' tensor powers. It is symmetric, so any reshape will do."""
    if order == 1:
        return columns.sum(axis=1) if weights is None else columns @ weights
    total = np.zeros((len(columns) ** (order // 2), len(columns) ** (order - order // 2)))
    for chunk, left, right in _halves(columns, order):
        total += (left if weights is None else left * weights[chunk]) @ right.T
    return total


@cache
def _steps(edges: Edges) -> tuple[Step, ...]:
    """The order of vertices, root last, that keeps the tensors smallest."""

    def steps_in(order: tuple[int, ...]) -> tuple[Step, ...]:
        steps: list[Step] = []
        open_edges: list[int] = []
        for vertex in (*order, 0):
            own = [index for index, edge in enumerate(edges) if vertex in edge]
            axes = sorted(
                range(len(open_edges)), key=[edge in own for edge in open_edges].__getitem__
            )
            opened = [edge for edge in own if edge not in open_edges]
            steps.append(Step(vertex, tuple(axes), len(own) - len(opened), len(opened)))
            open_edges = [edge for edge in open_edges if edge not in own] + opened
        return tuple(steps)

    return min(
        map(steps_in, permutations(vertices_of(edges) - {0})),
        key=lambda steps: sorted((len(step.axes) + step.opened for step in steps), reverse=True),
    )


@cache
def _series(edges: Edges) -> tuple[tuple[int, int, int], ...]:
    """Vertices to remove in turn, each with its two neighbours, for as long as there is one."""
    pairs = set(edges)
    for middle in sorted(vertices_of(edges) - {0}):
        ends = sorted(a + b - middle for a, b in pairs if middle in (a, b))
        if len(ends) == 2:
            rest = {pair for pair in pairs if middle not in pair} | {(ends[0], ends[1])}
            return ((middle, ends[0], ends[1]), *_series(tuple(sorted(rest))))
    return ()


def _moment_seconds(edges: Edges, n: int, dim: int) -> float:
    products = entries = 0
    for _, axes, closed, opened in _steps(edges):
        degree = closed + opened
        if dim ** max(degree, len(axes)) > MAX_ENTRIES:
            return math.inf
        products += n * dim**degree + dim ** (len(axes) + opened)
        entries += n * dim ** (degree - degree // 2) + dim ** len(axes) + 3 * dim**degree
    return products * SECONDS_PER_PRODUCT + entries * SECONDS_PER_ENTRY


def _matrix_seconds(edges: Edges, n: int) -> float:
    removed = len(_series(edges))
    if n * n > MAX_ENTRIES or removed < len(vertices_of(edges)) - 2:
        return math.inf
    return removed * n**3 * SECONDS_PER_PRODUCT + (len(edges) + 2) * n * n * SECONDS_PER_ENTRY
