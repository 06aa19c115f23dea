"""Replicates from whole networks: draw a graph, check its condition, evaluate the terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from netboot.arrays import Floats
from netboot.network.network import Network
from netboot.network.paths import component_sizes
from netboot.resampling.deletion import Condition
from netboot.resampling.plan import Plan, evaluate, rows_of
from netboot.resampling.samplers import Sampler
from netboot.seeds import Seed
from netboot.terms.base import Draw, Term
from netboot.terms.statistic import Statistic

# A trial run must accept one draw in so many, so that a hopeless condition fails at once.
_TRIAL_DRAWS_EACH = 50
_TRIAL_ACCEPTS = 10
_MOST_DRAWS_EACH = 2000


def bind_condition(condition: Any, network: Network) -> Condition | None:
    if condition is None:
        return None
    if isinstance(condition, str) and condition == "connected":
        return _is_connected
    if not (callable(condition) or isinstance(condition, Statistic)):
        raise ValueError(
            f"condition must be None, 'connected' or a function of a graph; got {condition!r}."
        )
    predicate = condition if isinstance(condition, Statistic) else Statistic(condition)
    return partial(_holds, predicate.bind(network))


@dataclass(frozen=True)
class Conditioned:
    """Redraws another sampler's graphs until they meet a condition."""

    sampler: Sampler
    condition: Condition

    def draw(self, key: np.uint64) -> Draw:
        for _ in range(_MOST_DRAWS_EACH):
            draw = self.sampler.draw(key)
            if self.condition(draw):
                return draw
            key = np.random.PCG64(key).random_raw(1)[0]
        raise _too_rare(0, _MOST_DRAWS_EACH)


def conditioned(sampler: Sampler, condition: Condition | None, seed: Seed) -> Sampler:
    """The sampler under the condition, once a trial run shows that it is met often enough."""
    if condition is None:
        return sampler
    accepted = 0
    keys = seed.keys(range(_TRIAL_DRAWS_EACH * (_TRIAL_ACCEPTS + 2)), "trial")
    for tried, key in enumerate(keys, start=1):
        accepted += condition(sampler.draw(key))
        if accepted == _TRIAL_ACCEPTS or tried >= _TRIAL_DRAWS_EACH * (accepted + 2):
            break
    if accepted < _TRIAL_ACCEPTS:
        raise _too_rare(accepted, tried)
    return Conditioned(sampler, condition)


def draw_replicates(plan: Plan, terms: Sequence[Term], sampler: Sampler, indices: range) -> Floats:
    """One row of the terms' values for each replicate."""
    seed, embed, width = plan.seed, plan.observed.embed, len(rows_of(terms))

    def job(chunk: range) -> Floats:
        table = np.empty((len(chunk), width))
        for row, key in zip(table, seed.keys(chunk), strict=True):
            draw = sampler.draw(key)
            draw.embed = embed
            evaluate(terms, draw, row)
        return table

    has_predicate = isinstance(sampler, Conditioned) and sampler.condition is not _is_connected
    releases_gil = not has_predicate and all(term.releases_gil for term in terms)
    return plan.runner.run(job, indices, "replicates", releases_gil)


def _is_connected(draw: Draw) -> bool:
    return bool(draw.graph.degrees.all()) and len(component_sizes(draw.graph)) == 1


def _holds(predicate: Term, draw: Draw) -> bool:
    return bool(predicate.evaluate(draw)[0])


def _too_rare(accepted: int, tried: int) -> ValueError:
    return ValueError(
        f"Only {accepted} of {tried} drawn networks met the condition: an acceptance rate of "
        f"{accepted / tried:.1%}, where {1 / _TRIAL_DRAWS_EACH:.0%} is needed. Drop the condition, "
        "or weaken it. The built-in path terms are defined on disconnected networks too."
    )
