"""The Lanczos iteration with thick restarts (Wu and Simon, 2000).

SciPy's `eigsh` (ARPACK) does the same, but it cannot be stopped or resumed, so it must resolve
eigenvalues in the noise just to learn that they are small. With it, a default fit of a large
network takes up to 1.7 times as long. It also misses copies of a repeated eigenvalue, which any
network with identical components has.
"""

from collections.abc import Callable

import numpy as np

from netboot._util.arrays import Floats, Ints

_SPARE_VECTORS = 20
_BLOCK = 4096
_BREAKDOWN: dict[type, float] = {np.float64: 1e-12, np.float32: 1e-5}


class Lanczos:
    """A Krylov subspace that grows until it holds the wanted eigenvectors of a symmetric matrix.

    `order` ranks eigenvalues, the most wanted first. After `advance`, `values` holds the current
    estimates (Ritz values) in that order, and `residuals` bounds their errors.
    """

    def __init__(
        self,
        multiply: Callable[[Floats], Floats],
        n: int,
        wanted: int,
        order: Callable[[Floats], Ints],
        dtype: type = np.float64,
    ) -> None:
        self._multiply, self._order = multiply, order
        self._capacity = wanted + max(_SPARE_VECTORS, wanted)
        self._kept = (wanted + self._capacity) // 2 - 2
        self._basis: Floats = np.empty((self._capacity + 1, n), dtype)
        self._breakdown = _BREAKDOWN[dtype]
        self._projected = np.zeros((self._capacity, self._capacity))
        self._rng = np.random.default_rng(0)
        self._size = 0
        self._coupling = 0.0
        self.steps = 0
        self._draw_direction()

    def advance(self, steps: int) -> None:
        """Multiply by the matrix `steps` more times, and update the estimates."""
        for _ in range(steps):
            if self._size == self._capacity:
                self._estimate()
                self._compress(self._kept)
            self._extend()
        self.steps += steps
        self._estimate()

    def vectors(self, count: int) -> Floats:
        """The first estimated eigenvectors, one in each row."""
        return self._rotation[:, :count].T.astype(self._basis.dtype) @ self._basis[: self._size]

    def start_afresh(self, converged: int) -> None:
        """Keep the converged eigenvectors, and search again from a new random direction."""
        self._compress(converged)
        self._draw_direction()

    def _extend(self) -> None:
        last, basis = self._size, self._basis
        vector = self._multiply(basis[last])
        # In exact arithmetic, the new vector overlaps only the last two. Once they are removed,
        # one pass of Gram–Schmidt over the whole basis is enough for the rounding errors.
        recent = basis[max(last - 1, 0) : last + 1]
        large = _dot(recent, vector)
        vector -= large @ recent
        column, self._coupling = self._orthogonalize(vector, last + 1)
        column[-len(large) :] += large
        self._projected[last, : last + 1] = column
        self._size += 1
        if self._coupling > self._breakdown * np.sqrt(column @ column):
            np.divide(vector, self._coupling, out=basis[last + 1])
        else:
            self._draw_direction()

    def _orthogonalize(self, vector: Floats, count: int) -> tuple[Floats, float]:
        """Remove the first basis vectors in place; return the overlaps and the remaining length."""
        basis = self._basis[:count]
        overlap = _dot(basis, vector)
        vector -= overlap @ basis
        # If most of the vector cancelled, what is left is inexact, and a second pass corrects it.
        if (square := _dot(vector, vector)) < overlap @ overlap:
            vector -= _dot(basis, vector) @ basis
            square = _dot(vector, vector)
        return overlap, float(np.sqrt(square))

    def _draw_direction(self) -> None:
        vector = np.asarray(self._rng.random(self._basis.shape[1]) - 0.5, self._basis.dtype)
        self._basis[self._size] = vector / self._orthogonalize(vector, self._size)[1]

    def _estimate(self) -> None:
        values, rotation = np.linalg.eigh(self._projected[: self._size, : self._size])
        order = self._order(values)
        self.values, self._rotation = values[order], rotation[:, order]
        self.residuals = self._coupling * np.abs(self._rotation[-1])

    def _compress(self, count: int) -> None:
        """Restart from the first `count` Ritz vectors."""
        self._basis[:count] = self.vectors(count)
        self._basis[count] = self._basis[self._size]
        self._projected[:count, :count] = np.diag(self.values[:count])
        self._size = count


def _dot(rows: Floats, vector: Floats) -> Floats:
    """Inner products. Single precision is summed in blocks, or a long sum would lose its digits."""
    if vector.dtype == np.float64:
        return rows @ vector
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(vector), _BLOCK))
    parts = [rows[..., block] @ vector[block] for block in blocks]
    return np.asarray(np.sum(parts, axis=0, dtype=np.float64), vector.dtype)
