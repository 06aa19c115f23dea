"""Model-free estimates from the first observations of a network, for more and more of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netboot.core.design import MIN_OBSERVATIONS
from netboot.core.draw import Draw
from netboot.core.estimate import Estimate
from netboot.core.plan import Plan, rows_of
from netboot.variance.deletion import attempt
from netboot.variance.jackknife import CorrectedJackknife


def accumulate(plan: Plan, n_points: int) -> Iterator[tuple[int, list[Estimate]]]:
    """Each number of observations, and the estimates of the rows that are defined there."""
    (observations,), terms = plan.design.observations, [t for t in plan.terms if not t.per_vertex]
    if not terms:
        raise ValueError("Every term has a value for each vertex. Add one such as mean_strength.")
    total = len(observations)
    counts = np.linspace(max(total / n_points, MIN_OBSERVATIONS), total, n_points)
    for count in np.unique(counts.round().astype(int)).tolist():
        first = observations.take(np.arange(count))
        observed = Draw(first.graph, is_observed=True)
        with np.errstate(all="ignore"):
            found = dict(zip(terms, attempt(terms, observed), strict=True))
            defined = [term for term in terms if np.isfinite(found[term]).all()]
            if not (defined and first.graph.n_edges):
                continue
            values = np.concatenate([found[term] for term in defined]).tolist()
            part = replace(
                plan,
                observed=observed,
                terms=defined,
                values=dict(zip(rows_of(defined), values, strict=True)),
                design=replace(plan.design, graph=first.graph, observations=(first,)),
            )
            estimates = CorrectedJackknife.of(part, part.n_deletions).estimates()
        yield count, list(estimates.values())
