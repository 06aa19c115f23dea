"""A function of counts, expanded to second order in weights on the vertices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints
from netboot.compiled.neighbours import common_at_edges
from netboot.core.draw import Draw
from netboot.core.plan import Plan
from netboot.motifs.motif import EDGE, K3, P3, Motif
from netboot.motifs.observed import vertex_counts
from netboot.motifs.workload import MAX_SECONDS, counting_seconds
from netboot.network.graph import Graph
from netboot.terms.smooth import CountTerm

PairSum = Callable[[Floats], Floats]
"""For each column u, the sum over ordered pairs of uᵢ uⱼ times the copies that hold both."""

MAX_RECOUNTED_VERTICES = 3000
_RELATIVE_STEP = 1e-6
_MULTIPLIERS_AT_ONCE, _MAX_COLUMNS = 2**18, 128


@dataclass(frozen=True, eq=False)
class Expansion:
    """Under weights 1 + u, a term moves by `influence` · u, and by half of `second_order(u)`.

    Attributes
    ----------
    shares : for each count, the copies that hold each vertex, less their mean.
    slopes, hessian : the term's derivatives in the counts.
    """

    term: CountTerm
    totals: Floats
    shares: Floats
    slopes: Floats
    hessian: Floats

    @classmethod
    def of(cls, term: CountTerm, draw: Draw) -> Self:
        size, totals = draw.size, term.totals(draw)
        shares = np.array([count.shares(draw) for count in term.counts])
        steps = _RELATIVE_STEP * np.maximum(totals, 1.0)
        rises = [
            term.gradient(size, totals + step) - term.gradient(size, totals - step)
            for step in np.diag(steps)
        ]
        centred = shares - shares.mean(axis=1, keepdims=True)
        return cls(term, totals, centred, term.gradient(size, totals), rises / (2 * steps[:, None]))

    @property
    def influence(self) -> Floats:
        return self.slopes @ self.shares

    def second_order(self, u: Floats, pair_sums: dict[Motif, Floats]) -> Floats:
        """For each column of u, given each motif's `PairSum` of it."""
        n, moves = len(u), self.shares @ u
        sums, squares = u.sum(axis=0), u * u
        total = np.sum(moves * (self.hessian @ moves), axis=0)
        for index, motif in enumerate(self.term.motifs):
            # Hoeffding's second projection is each pair's count less the parts of the mean and of
            # its two vertices.
            r = motif.order
            of_mean = (sums**2 - squares.sum(axis=0)) * self.totals[index] * r / n
            of_vertices = 2 * (moves[index] * sums - self.shares[index] @ squares)
            explained = (of_mean + of_vertices) * (r - 1) / (n - 1)
            total += self.slopes[index] * (pair_sums[motif] - explained)
        return total

    def edgeworth(self, pair_sums: dict[Motif, PairSum]) -> tuple[float, float]:
        """The (a, b) for which the studentized term has the distribution Φ(x) + φ(x) (a + b x²)."""
        se = np.linalg.norm(self.influence)
        if se == 0:
            return 0.0, 0.0
        u = self.influence[:, None] / se
        skew = np.sum(u**3)
        curve = self.second_order(u, {m: pair_sums[m](u) for m in self.term.motifs})[0] / se
        bias = np.sum(self.shares * (self.hessian @ self.shares)) / (2 * se)
        return float(skew / 6 + curve / 2 - bias), float(skew / 3 + curve / 2)


def multiplier_deviations(
    plan: Plan, expansions: Sequence[Expansion], pair_sums: dict[Motif, PairSum] | None
) -> Floats:
    """A row for each replicate: to first order, or to second if there are `pair_sums`."""
    n, seed = plan.n, plan.seed
    influences = [each.influence for each in expansions]
    width = min(max(_MULTIPLIERS_AT_ONCE // n, 1), _MAX_COLUMNS)

    def batch(index: int) -> Floats:
        # The product of these two normals has mean, variance and third central moment 1.
        normal = seed.stream("multipliers", index).normal
        u = normal(1, 2**-0.5, (n, width)) * normal(1, 3**-0.5, (n, width)) - 1
        moves = np.array([influence @ u for influence in influences])
        if pair_sums is not None:
            sums = {motif: pair_sum(u) for motif, pair_sum in pair_sums.items()}
            moves += np.array([each.second_order(u, sums) for each in expansions]) / 2
        return moves.T

    table = plan.runner.tabulate(batch, -(-plan.n_boot // width), "batches", releases_gil=True)
    return table.reshape(-1, len(expansions))[: plan.n_boot]


def check_pairs_affordable(graph: Graph, terms: Sequence[CountTerm], way_out: str) -> None:
    """Refuse motifs on 4 or 5 vertices if counting them again without each vertex is too much."""
    for term in terms:
        larger = [motif for motif in term.motifs if motif.order > 3]
        if larger and (
            graph.n > MAX_RECOUNTED_VERTICES
            or graph.n * sum(counting_seconds(graph, [motif]) for motif in larger) > MAX_SECONDS
        ):
            raise ValueError(
                f"{term.name} involves subgraphs on more than 3 vertices, which this method counts "
                f"again without each vertex. The limits are {MAX_RECOUNTED_VERTICES:,} vertices "
                f"and about {MAX_SECONDS} seconds, and this network exceeds one. Use {way_out}."
            )


def pair_sums_of(graph: Graph, terms: Sequence[CountTerm]) -> dict[Motif, PairSum]:
    motifs = dict.fromkeys(motif for term in terms for motif in term.motifs)
    return {motif: _pair_sum(graph, motif) for motif in motifs}


def _pair_sum(graph: Graph, motif: Motif) -> PairSum:
    if motif == P3:
        return partial(_of_paths, graph.to_sparse(), graph.degrees[:, None])
    if motif == EDGE:
        return partial(_quadratic_form, graph.to_sparse())
    if motif == K3:
        triangles = graph.to_sparse().copy()
        triangles.data[:] = 0.0
        common_at_edges(*graph.csr, triangles.data)
        triangles.eliminate_zeros()
        return partial(_quadratic_form, 2 * triangles)  # Each edge is there in one direction.
    together = np.tile(vertex_counts(graph, motif), (graph.n, 1))
    for vertex, row in enumerate(together):
        others = np.delete(np.arange(graph.n), vertex)
        row[others] -= vertex_counts(graph.induced(others), motif)
        row[vertex] = 0.0
    return partial(_quadratic_form, together)


def _quadratic_form(matrix: Floats | sparse.csr_array, u: Floats) -> Floats:
    return np.sum(u * (matrix @ u), axis=0)


def _of_paths(adjacency: sparse.csr_array, degrees: Ints, u: Floats) -> Floats:
    # Two vertices of a path on three are joined by one of its edges, or are its two ends.
    around = adjacency @ u
    return np.sum(2 * (degrees - 1) * u * around + around**2 - degrees * u**2, axis=0)
