"""Expected numbers of copies given latent positions, for P = X diag(signs) X^T, unclipped."""

from functools import cached_property

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.motifs.contraction import MAX_ENTRIES, best_route, through_matrices, through_moments
from netboot.motifs.motif import Motif
from netboot.motifs.quotients import POINT, Block, Pattern, blocks_within, expansion

MAX_SECONDS = 5.0


def expected_vertex_counts(positions: Floats, signs: Floats | Ints, motif: Motif) -> Floats:
    """For each vertex, the sum over the copies that contain it of the product of P on the edges."""
    return _Sums(positions, signs, None).over_copies(motif, per_vertex=True)


def expected_count(
    positions: Floats, signs: Floats | Ints, motif: Motif, weights: Floats | Ints | None = None
) -> float:
    """The sum over all copies, each times the product of its vertices' weights."""
    return float(_Sums(positions, signs, weights).over_copies(motif, per_vertex=False).sum())


def exact_is_affordable(n: int, dim: int, motif: Motif) -> bool:
    """Whether the expected counts take at most a few seconds and a few hundred megabytes."""
    patterns = expansion(motif, per_vertex=True, simple=False)
    blocks = [block for pattern, _ in patterns for block in blocks_within(pattern)]
    distinct = set(blocks)
    computed = distinct if len(distinct) * n <= MAX_ENTRIES else blocks
    return sum(best_route(block.edges, n, dim).seconds for block in computed) <= MAX_SECONDS


class _Sums:
    """Homomorphism sums for one set of positions and weights, as functions of the root."""

    def __init__(
        self, positions: Floats, signs: Floats | Ints, weights: Floats | Ints | None
    ) -> None:
        self.n, self.dim = positions.shape
        self.columns = np.ascontiguousarray(positions.T, dtype=np.float64)
        self.signs = np.asarray(signs, dtype=np.float64)
        self.weights = None if weights is None else np.asarray(weights, dtype=np.float64)
        self.diagonal = np.einsum("a,ai,ai->i", self.signs, self.columns, self.columns)
        self.known: dict[Block, Floats] = {}

    @cached_property
    def matrix(self) -> Floats:
        return (self.columns.T * self.signs) @ self.columns

    def over_copies(self, motif: Motif, per_vertex: bool) -> Floats:
        total = np.zeros(self.n)
        if self.n >= motif.order:
            for pattern, coefficient in expansion(motif, per_vertex=per_vertex, simple=False):
                total += coefficient * self.of_pattern(pattern)
        return total / motif.n_automorphisms

    def of_pattern(self, pattern: Pattern) -> Floats:
        product = np.ones(self.n)
        if self.weights is not None:
            for _ in range(pattern.merged):
                product *= self.weights
        for _ in range(pattern.loops):
            product *= self.diagonal
        for block in pattern.blocks:
            product *= self.of_block(block)
        for detached in pattern.detached:
            product *= self.of_pattern(detached).sum()
        return product

    def of_block(self, block: Block) -> Floats:
        if block in self.known:
            return self.known[block]
        weights = [
            self.weights if pattern == POINT else self.of_pattern(pattern)
            for pattern in block.hanging
        ]
        if best_route(block.edges, self.n, self.dim).through_matrices:
            sums = through_matrices(block.edges, self.matrix, weights)
        else:
            sums = through_moments(block.edges, self.columns, self.signs, weights)
        if (len(self.known) + 1) * self.n <= MAX_ENTRIES:
            self.known[block] = sums
        return sums
