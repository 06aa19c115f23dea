"""Replicates from whole networks: draw a graph, and evaluate the terms on it."""

from collections.abc import Sequence

import numpy as np

from netboot.arrays import Floats
from netboot.resampling.conditions import Conditioned, releases_gil
from netboot.resampling.plan import Plan
from netboot.resampling.samplers import Sampler
from netboot.terms.base import Term


def draw_replicates(plan: Plan, terms: Sequence[Term], sampler: Sampler, indices: range) -> Floats:
    """One row of the terms' values for each replicate."""
    seed, embed = plan.seed, plan.observed.embed
    ends = np.cumsum([len(term.rows) for term in terms]).tolist()
    columns = list(zip(terms, map(slice, [0, *ends], ends), strict=True))

    def job(chunk: range) -> Floats:
        table = np.empty((len(chunk), ends[-1]))
        for row, key in zip(table, seed.keys(chunk), strict=True):
            draw = sampler.draw(key)
            draw.embed = embed
            for term, own in columns:
                row[own] = term.evaluate(draw)
        return table

    condition = sampler.condition if isinstance(sampler, Conditioned) else None
    return plan.runner.run(job, indices, "replicates", releases_gil(terms, condition))
