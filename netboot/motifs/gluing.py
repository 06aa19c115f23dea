"""The covariance of counts on up to three vertices, from the ways that two copies can overlap.

It is unbiased under every exchangeable model. The idea is Bhattacharyya and Bickel's (2015).
"""

from collections.abc import Sequence
from fractions import Fraction
from math import comb

import numpy as np

from netboot.motifs.motif import C4, DIAMOND, EDGE, K3, P3, Motif
from netboot.motifs.observed import total_count, vertex_counts
from netboot.network.graph import Graph
from netboot.network.incidence import per_graph

SMALL_MOTIFS = (EDGE, P3, K3)
# An unbiased estimate needs room for two copies that do not overlap.
MIN_VERTICES = 6
_MAX_TABULATED = 128


@per_graph
def covariance_parts(graph: Graph, a: Motif, b: Motif) -> tuple[float, float]:
    """The first-order (Hájek) term of two counts' covariance, and the sum of the higher terms."""
    a, b = sorted((a, b), key=SMALL_MOTIFS.index)
    return parts_by_order(graph.n, a.order, b.order, _overlaps(graph, a, b))


def _overlaps(graph: Graph, a: Motif, b: Motif) -> list[Fraction]:
    """For k = 0, 1, ..., a sum over all sets of k vertices.

    Each set adds the number of copies of a that contain it, times that of b.
    """
    on_none = Fraction(total_count(graph, a)) * Fraction(total_count(graph, b))
    on_one = float(vertex_counts(graph, a) @ vertex_counts(graph, b))
    if b == EDGE:
        return [on_none, Fraction(on_one), Fraction(graph.n_edges)]
    paths, closed = total_count(graph, P3), total_count(graph, K3)
    if a == EDGE:
        return [on_none, Fraction(on_one), Fraction(3 * closed + 2 * paths * (b == P3))]

    # A pair lies in t triangles if it is an edge with t common neighbours. It lies in a path for
    # each common neighbour, and if it is an edge, for each of the s other edges that touch it.
    degrees = graph.degrees.astype(float)
    s_t = 2 * float(degrees @ graph.triangles) - 6 * closed
    if b == K3:
        t_t = 3 * closed + 2 * _count_of(graph, DIAMOND)
        on_two, on_three = (t_t, closed) if a == K3 else (s_t + t_t, 3 * closed)
    else:
        s_s = float((degrees - 1) @ (vertex_counts(graph, P3) + degrees * (degrees - 1) / 2))
        on_two, on_three = s_s + 2 * s_t + paths + 4 * _count_of(graph, C4), paths + 6 * closed
    return [on_none, *map(Fraction, (on_one, on_two, on_three))]


def _count_of(graph: Graph, motif: Motif) -> float:
    """The 4-cycles or the diamonds. A small graph's come from a table, so no kernel is compiled."""
    if graph.n > _MAX_TABULATED:
        return total_count(graph, motif)
    joined = graph.to_dense()
    common = np.triu(joined @ joined, 1)
    squares = common * (common - 1) / 2
    # A pair and two common neighbours make a 4-cycle, which the other two would also make.
    return float(squares.sum() / 2 if motif == C4 else np.vdot(squares, joined))


def parts_by_order(
    n: int, a: int, b: int, overlaps: Sequence[Fraction | float]
) -> tuple[float, float]:
    """Hoeffding's decomposition for motifs of a and b vertices, in exact arithmetic."""
    sizes = range(len(overlaps))
    # The mean product over pairs of vertex sets that share exactly k vertices.
    means = [
        sum((-1) ** (j - k) * comb(j, k) * Fraction(overlaps[j]) for j in sizes[k:])
        / Fraction(comb(a, k) * comb(n - a, b - k))
        for k in sizes
    ]
    parts = [
        sum((-1) ** (j - k) * comb(j, k) * means[k] for k in range(j + 1))
        * Fraction(comb(n, b) * comb(a, j) * comb(b, j), comb(n, j))
        for j in sizes[1:]
    ]
    return float(parts[0]), float(sum(parts[1:]))
