"""Each vertex's influence on a term, where the fit did not need it."""

import numpy as np

from netboot.arrays import Floats
from netboot.resampling.deletion import delete, vertex_influence
from netboot.resampling.overlap import leave_one_out
from netboot.resampling.plan import Plan, rows_of
from netboot.terms.smooth import CountTerm


def exact_influence(plan: Plan, term_names: set[str]) -> dict[str, Floats]:
    """By row. A term that is not a function of counts is evaluated once for each vertex."""
    terms = [term for term in plan.terms if term.name in term_names]
    with np.errstate(all="ignore"):
        influence = {
            term.name: leave_one_out(term, plan.observed)
            for term in terms
            if isinstance(term, CountTerm)
        }
    if others := [term for term in terms if term.name not in influence]:
        table = delete(plan, others, plan.groups(plan.n))
        for row, without in zip(rows_of(others), table.T, strict=True):
            if not np.isnan(without).all():
                influence[row] = vertex_influence(without)
    return influence
