"""The range of a user's function, where the user declared none."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.core.draw import Draw
from netboot.core.support import POSITIVE, REAL, SHARE, Support
from netboot.network.edits import completed, with_edges

# The trials use a half, a quarter and an eighth of the vertices, ten times each.
_DIVISORS = (2, 4, 8) * 10
_COMPLETE_SIZE = 12


def infer_range(evaluate: Callable[[Draw], Floats], draw: Draw, keeps_vertices: bool) -> Support:
    """The range that a function shows on small samples of the vertices.

    Small samples vary so much that they would take the function below zero if it could go there.
    One that can, but never does, lies so far above zero that the log scale changes little. A share
    stays within 1 and equals 1 on a complete graph, whatever the units of its weights.

    `evaluate` gives NaN where the function fails.
    """
    rng, graph, strata = np.random.default_rng(0), draw.graph, draw.graph.by_mode

    def among(sample: Ints) -> Draw:
        if not keeps_vertices:
            return draw.induced(sample)
        # The function may name any vertex, so the others stay and only lose their edges.
        first, second = np.isin(graph.edges, sample)
        return Draw(with_edges(graph, first & second))

    found = [evaluate(draw)]
    if (found[0] < 0).any():
        return REAL
    for divisor in _DIVISORS:
        samples = [rng.permutation(each)[: max(len(each) // divisor, 2)] for each in strata]
        found.append(evaluate(among(np.concatenate(samples))))
    values = np.array(found)
    is_mostly_defined = np.isfinite(values).any(axis=1).mean() > 0.5
    if (values < 0).any() or not ((values > 0).any() and is_mostly_defined):
        return REAL
    if (values > 1).any():
        return POSITIVE
    few = draw.induced(np.concatenate([each[:_COMPLETE_SIZE] for each in strata]))
    complete = completed(few.graph)
    if graph.weights is not None:
        complete.weights = np.full(complete.n_edges, graph.weights.mean())
        complete.weight_name = graph.weight_name
    full = evaluate(replace(few, graph=complete))
    defined = full[np.isfinite(full)]
    return SHARE if len(defined) and np.allclose(defined, 1, rtol=1e-12, atol=0) else POSITIVE
