"""Conditions that a drawn network must meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netboot.core.draw import Draw
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.network.network import Network
from netboot.network.paths import component_sizes
from netboot.samplers.sampler import Sampler
from netboot.terms.statistic import Statistic

# Rejection sampling may take this many draws for each replicate, on average. The number is as large
# as keeps all draws within the budget of edges, in which each draw has a fixed cost too.
_MIN_DRAWS_EACH, _MAX_DRAWS_EACH = 50, 500
_EDGES_IN_ALL_DRAWS = 50_000_000
_EDGES_THAT_A_CALL_COSTS = 500
# The trial run ends once it has accepted this many draws.
_TRIAL_ACCEPTS = 10
# A replicate gives up after this many times the allowed average, which chance never reaches.
_PATIENCE = 50


@dataclass(frozen=True)
class Condition:
    """A user's predicate or, if there is none, the condition that the network is connected."""

    predicate: Term | None = None

    @classmethod
    def bind(cls, condition: Any, network: Network) -> Self | None:
        if condition is None:
            return None
        if isinstance(condition, str) and condition == "connected":
            return cls()
        if not (callable(condition) or isinstance(condition, Statistic)):
            raise ValueError(
                f"condition must be None, 'connected' or a function of a graph; got {condition!r}."
            )
        statistic = condition if isinstance(condition, Statistic) else Statistic(condition)
        return cls(statistic.bind(network))

    @property
    def phrase(self) -> str:
        return "is connected" if self.predicate is None else "meets the condition"

    def __call__(self, draw: Draw) -> bool:
        if self.predicate is not None:
            return bool(self.predicate.evaluate(draw)[0])
        return bool(draw.graph.degrees.all()) and len(component_sizes(draw.graph)) == 1


@dataclass(frozen=True)
class Conditioned:
    """Redraws another sampler's graphs until they meet a condition."""

    sampler: Sampler
    condition: Condition
    draws_each: int

    def draw(self, key: np.uint64) -> Draw:
        for _ in range(_PATIENCE * self.draws_each):
            draw = self.sampler.draw(key)
            if self.condition(draw):
                return draw
            key = np.random.PCG64(key).random_raw(1)[0]
        raise _too_rare(0, _PATIENCE * self.draws_each, self.draws_each)


def conditioned(sampler: Sampler, condition: Condition | None, plan: Plan) -> Sampler:
    """The sampler under the condition. A trial run first makes a hopeless one fail at once."""
    if condition is None:
        return sampler
    cost = plan.n_boot * (plan.observed.graph.n_edges + _EDGES_THAT_A_CALL_COSTS)
    draws_each = min(max(_EDGES_IN_ALL_DRAWS // cost, _MIN_DRAWS_EACH), _MAX_DRAWS_EACH)
    accepted = 0
    keys = plan.seed.keys(range(draws_each * (_TRIAL_ACCEPTS + 2)), "trial")
    for tried, key in enumerate(keys, start=1):
        accepted += condition(sampler.draw(key))
        if accepted == _TRIAL_ACCEPTS or tried >= draws_each * (accepted + 2):
            break
    if accepted < _TRIAL_ACCEPTS:
        raise _too_rare(accepted, tried, draws_each)
    return Conditioned(sampler, condition, draws_each)


def releases_gil(terms: Sequence[Term], condition: Condition | None) -> bool:
    """Whether threads can share the work of checking the condition and evaluating the terms."""
    is_compiled = condition is None or condition.predicate is None
    return is_compiled and all(term.releases_gil for term in terms)


def _too_rare(accepted: int, tried: int, draws_each: int) -> ValueError:
    return ValueError(
        f"Only {accepted} of {tried} drawn networks met the condition: an acceptance rate of "
        f"{accepted / tried:.1%}, where {1 / draws_each:.1%} is needed. Drop the condition, "
        "or weaken it. The built-in path terms are defined on disconnected networks too."
    )
