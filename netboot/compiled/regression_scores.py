"""A regression's scores and information, summed over the pairs that each vertex is in."""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import kernel


@kernel
def add_at_vertices(
    ends: Ints,
    design: Floats,
    residuals: Floats,
    weights: Floats,
    scores: Floats,
    information: Floats,
    squares: Floats,
) -> None:
    """Add each pair's score, information and squared score at both ends, in lower triangles.

    The design's axes are the covariate, the direction and the pair. A pair's directions add up.
    """
    size, n_directions, n_pairs = design.shape
    score = np.zeros(size)
    for pair in range(n_pairs):
        u, v = ends[0, pair], ends[1, pair]
        for a in range(size):
            score[a] = 0.0
            for way in range(n_directions):
                score[a] += design[a, way, pair] * residuals[way, pair]
            scores[u, a] += score[a]
            scores[v, a] += score[a]
            for b in range(a + 1):
                own, square = 0.0, score[a] * score[b]
                for way in range(n_directions):
                    own += design[a, way, pair] * design[b, way, pair] * weights[way, pair]
                information[u, a, b] += own
                information[v, a, b] += own
                squares[u, a, b] += square
                squares[v, a, b] += square


@kernel
def add_by_role(
    ends: Ints, design: Floats, residuals: Floats, weights: Floats, sums: Floats
) -> None:
    """Add each arc's r, r², v, v² and v x, for its residual r and weight v, at its tail and head.

    The axes of `sums` are the end (tail or head), the vertex and those quantities.
    """
    size, n_directions, n_pairs = design.shape
    for way in range(n_directions):
        for role in range(2):
            for pair in range(n_pairs):
                vertex, r, v = ends[role ^ way, pair], residuals[way, pair], weights[way, pair]
                sums[role, vertex, 0] += r
                sums[role, vertex, 1] += r * r
                sums[role, vertex, 2] += v
                sums[role, vertex, 3] += v * v
                for a in range(size):
                    sums[role, vertex, 4 + a] += v * design[a, way, pair]
