"""Extreme eigenvalues of a graph: LAPACK for small problems, Lanczos for the rest."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from netboot._util.arrays import Floats, Ints
from netboot._util.checks import NetbootWarning
from netboot.compiled.adjacency import multiply_lists
from netboot.linalg.lanczos import Lanczos
from netboot.network.graph import Graph
from netboot.network.incidence import per_graph

# LAPACK takes a matrix up to this size: always; if the wanted eigenvalues may lie among the noise;
# and if Lanczos has not converged.
_ALWAYS_DENSE, _DENSE_IN_NOISE, _DENSE_FALLBACK = 128, 400, 3000
# Longer vectors do not fit in the processor's cache.
_BEYOND_CACHE = 150_000
_MAX_ENTRIES = 100_000_000
_MAX_STEPS = 10_000
_STEPS_PER_CHECK = 4
_ROUNDING = 1e-11

# Tolerances for a residual, relative to the leading eigenvalue.
TIGHT = 1e-9
LOOSE = 1e-3
# With more vertices, LOOSE saves much time, and its error is still far below the sampling error.
LARGE = 20_000


@dataclass(frozen=True)
class GraphMatrix:
    """An adjacency matrix plus a diagonal, with rows and columns scaled. It is never copied.

    The diagonal lies `shift` places to the right, and wraps round.
    """

    graph: Graph
    diagonal: Floats | None = None
    scale: Floats | None = None
    shift: int = 0

    @classmethod
    def augmented(cls, graph: Graph, *, published: bool = False) -> Self:
        """Fill the diagonal, where a network has no data, with each vertex's mean edge rate.

        A directed graph gives the matrix of its `two_mode_form`.
        """
        if graph.directed:
            form = two_mode_form(graph)
            rates = np.sqrt(np.prod(form.degrees.reshape(2, -1), axis=0)) / max(graph.n - 1, 1)
            return cls(form, np.tile(rates, 2), shift=graph.n)
        if graph.modes is not None:
            return cls(graph)
        return cls(graph, graph.degrees / (graph.n if published else max(graph.n - 1, 1)))

    @property
    def n(self) -> int:
        return self.graph.n

    def multiply(self, vector: Floats) -> Floats:
        if self.scale is not None:
            vector = np.multiply(self.scale, vector, out=np.empty_like(vector))
        product = np.zeros_like(vector)
        multiply_lists(*self.graph.csr, np.ascontiguousarray(vector), product)
        if self.diagonal is not None:
            product += self.diagonal * (np.roll(vector, self.shift) if self.shift else vector)
        if self.scale is not None:
            product *= self.scale
        return product

    def to_dense(self) -> Floats:
        dense = self.graph.to_dense()
        if self.diagonal is not None:
            dense += np.roll(np.diag(self.diagonal), self.shift, axis=1)
        return dense if self.scale is None else dense * np.outer(self.scale, self.scale)


def two_mode_form(graph: Graph) -> Graph:
    """A directed graph with its senders as rows and its receivers as columns; any other as it is.

    The positive eigenvalues of a two-mode graph are the singular values of its rows by columns.
    """
    return _senders_and_receivers(graph) if graph.directed else graph


@per_graph
def _senders_and_receivers(graph: Graph) -> Graph:
    (tails, heads), n = graph.edges, graph.n
    return Graph(2 * n, modes=np.arange(2 * n) >= n, edges=(tails, heads + np.int32(n)))


def check_eigenvectors_fit(name: str, k: int, n: int) -> None:
    if k * n > _MAX_ENTRIES:
        raise ValueError(
            f"{name}={k} needs that many eigenvectors of length {n:,}, and the limit is "
            f"{_MAX_ENTRIES:,} entries in all. Use {name}={_MAX_ENTRIES // n} or less."
        )


def largest_eigenpairs(graph: Graph, k: int, tolerance: float = TIGHT) -> tuple[Floats, Floats]:
    """The k algebraically largest adjacency eigenvalues, falling, and their vectors in columns."""
    matrix = GraphMatrix(graph)
    # Eigenvalues after the first tend to lie in the noise, where Lanczos converges slowly.
    iterate = k == 1 or graph.n > _DENSE_IN_NOISE
    found = _iterate(matrix, k, _by_value, tolerance) if iterate else None
    if found is None:
        wanted = (graph.n - k, graph.n - 1)
        values, vectors = linalg.eigh(matrix.to_dense(), subset_by_index=wanted, check_finite=False)
        if len(values) < k:  # LAPACK's search by index can come up short among tied eigenvalues.
            values, vectors = np.linalg.eigh(matrix.to_dense())
        found = values[::-1][:k], vectors[:, ::-1][:, :k]
    return found[0], _fix_signs(found[1])


def dominant_eigenpairs(matrix: GraphMatrix, k: int, tolerance: float) -> tuple[Floats, Floats]:
    """The k eigenvalues of largest magnitude, falling, and their vectors in columns.

    Residuals are at most `tolerance` times the first eigenvalue.
    """
    return _eigenpairs(matrix, k, _by_magnitude, tolerance)


def outer_eigenpairs(
    matrix: GraphMatrix, highest: int, lowest: int, tolerance: float
) -> tuple[Floats, Floats]:
    """The `highest` eigenvalues and then the `lowest`, and their vectors in columns."""

    def order(values: Floats) -> Ints:
        top, rest = np.split(_by_value(values), [highest])
        bottom, middle = np.split(rest[::-1], [lowest])
        return np.concatenate([top, bottom, middle[_by_magnitude(values[middle])]])

    return _eigenpairs(matrix, highest + lowest, order, tolerance)


def embedding_eigenpairs(
    graph: Graph, k: int, tolerance: float, *, published: bool = False
) -> tuple[Floats, Floats]:
    """The dominant eigenpairs, or with direction or two modes the singular values and vectors.

    The left and the right singular vectors each have unit length, and share a column.
    """
    matrix = GraphMatrix.augmented(graph, published=published)
    if graph.kind == "undirected":
        return dominant_eigenpairs(matrix, k, tolerance)
    values, vectors = _eigenpairs(matrix, k, _by_value, tolerance)
    return values.clip(0), vectors * np.sqrt(2)


def scree(graph: Graph, count: int) -> Floats:
    """The embedding's first eigenvalues (at most n), signed, to the accuracy that a plot needs."""
    return embedding_eigenpairs(graph, min(count, *graph.sizes), LOOSE)[0]


def count_beyond(matrix: GraphMatrix, bound: float, limit: int) -> int:
    """How many eigenvalues exceed `bound` in magnitude, up to `limit`.

    Lanczos estimates lie inside the spectrum, so the count only rises towards the truth. On a large
    matrix it can miss an eigenvalue within a few percent of the bound, or an exact repeat.
    """
    if _is_small(matrix.n, limit):
        return min(int(np.sum(np.abs(np.linalg.eigvalsh(matrix.to_dense())) > bound)), limit)
    # A random start has a share 1/n along each eigenvector, and each step multiplies that share by
    # a constant. So an eigenvalue that has not shown after some log(n) steps is taken to be absent.
    patience = 1.5 * np.log(matrix.n) + _STEPS_PER_CHECK
    search = Lanczos(matrix.multiply, matrix.n, limit, _by_magnitude, _precision(matrix.n, LOOSE))
    count = last_found = 0
    while count < limit and search.steps < last_found + patience:
        search.advance(_STEPS_PER_CHECK)
        beyond = int(np.sum(np.abs(search.values) > bound))
        if beyond > count:
            count, last_found = beyond, search.steps
    return min(count, limit)


def _precision(n: int, tolerance: float) -> type:
    """Vectors too long for the cache are read twice as fast in single precision."""
    return np.float32 if n > _BEYOND_CACHE and tolerance >= LOOSE else np.float64


def _is_small(n: int, k: int) -> bool:
    return n <= max(_ALWAYS_DENSE, 8 * k)


def _eigenpairs(
    matrix: GraphMatrix, k: int, order: Callable[[Floats], Ints], tolerance: float
) -> tuple[Floats, Floats]:
    found = _iterate(matrix, k, order, tolerance)
    if found is None:
        values, vectors = np.linalg.eigh(matrix.to_dense())
        wanted = order(values)[:k]
        found = values[wanted], vectors[:, wanted]
    values, vectors = found
    return np.where(np.abs(values) > _ROUNDING * abs(values[0]), values, 0.0), _fix_signs(vectors)


def _iterate(
    matrix: GraphMatrix, k: int, order: Callable[[Floats], Ints], tolerance: float
) -> tuple[Floats, Floats] | None:
    """The first k eigenpairs by Lanczos, or None where a dense solver is the better tool."""
    n = matrix.n
    if _is_small(n, k):
        return None
    budget = n if n <= _DENSE_FALLBACK else _MAX_STEPS + 20 * k
    search = Lanczos(matrix.multiply, n, k, order, _precision(n, tolerance))
    search.advance(k + _STEPS_PER_CHECK)
    first_run = 0
    while search.steps < budget:
        values = search.values[:k]
        error = tolerance * abs(values[0])
        if search.residuals[:k].max() > error:
            # On a small graph, a check of many values costs more than the steps that it saves.
            search.advance(max(_STEPS_PER_CHECK, k // 2 * (n <= LARGE)))
            continue
        if np.ptp(values) <= error or (n > LARGE and tolerance >= LOOSE):
            break
        # Lanczos finds only one copy of a repeated eigenvalue from each start, so it starts again
        # to look for others: for half as many steps at first, and for as many once it has found
        # one. Only exact symmetry repeats an eigenvalue, so a large graph's rough fit skips this.
        probe_steps = first_run or search.steps // 2
        first_run = first_run or search.steps
        search.start_afresh(k)
        search.advance(probe_steps)
        if np.abs(np.abs(search.values[:k]) - np.abs(values)).max() <= error:
            break
    else:
        if n <= _DENSE_FALLBACK:
            return None
        warnings.warn(
            "This network's leading eigenvalues are too close to separate, as on a long path or a "
            f"lattice. They are accurate to about {search.residuals[:k].max():.0e}, and their "
            "eigenvectors are mixed.",
            NetbootWarning,
            stacklevel=2,
        )
    return search.values[:k], search.vectors(k).T.astype(float)


def _by_value(values: Floats) -> Ints:
    return np.argsort(-values, kind="stable")


def _by_magnitude(values: Floats) -> Ints:
    """Of two eigenvalues that differ only in sign, the positive one comes first."""
    return np.argsort(-np.abs(values) - _ROUNDING * values, kind="stable")


def _fix_signs(vectors: Floats) -> Floats:
    """Make the largest entry of each column positive."""
    peaks = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return vectors * np.sign(peaks)
