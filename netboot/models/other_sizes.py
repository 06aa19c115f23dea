"""Fits that speak of networks of another size: a finite population, or smaller draws."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netboot._util.checks import check_integer
from netboot.core.estimate import Estimate
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.terms.smooth import split_counts
from netboot.variance.spread import Spread


def as_sample_of(plan: Plan, population_size: int) -> Plan:
    """The plan for vertices that are a simple random sample of a network of this size."""
    size = check_integer("population_size", population_size, minimum=plan.n)
    if len(plan.design.strata) > 1:
        raise ValueError("population_size takes one-mode networks, since two modes have two sizes.")
    _require_size_free(plan.terms, "population_size")
    for term in split_counts(plan.terms)[1]:
        if not term.is_user_function:
            raise ValueError(
                f"{term.name} is not the same in a sample of the vertices as in the whole network. "
                "Use a share of subgraphs, such as transitivity, density or closure."
            )
    return replace(plan, design=replace(plan.design, share=plan.n / size))


def check_smaller_draws(plan: Plan, n_nodes: int) -> None:
    _require_size_free(plan.terms, "n_nodes")
    fewest = max(term.order for term in plan.terms) + 1
    if check_integer("n_nodes", n_nodes, minimum=fewest) > plan.n:
        raise ValueError(f"n_nodes must be at most the network's {plan.n:,}; got {n_nodes}.")


def rescaled(estimate: Estimate, share: float, spread: Spread | None) -> Estimate:
    """From draws that have this share of the vertices, to the spread at full size.

    The vertices' variance falls as 1 / n and the edges' as 1 / n². The jackknife says how much
    there is of each. Without it, all is taken to be the vertices'.
    """
    noise = spread.remainder / spread.se**2 if spread and spread.se else 0.0
    factor = math.sqrt(share / (1 - noise + noise / share))
    replicates = estimate.mean + factor * (estimate.replicates - estimate.mean)
    return replace(estimate, replicates=replicates, se=np.float64(factor * estimate.se))


def _require_size_free(terms: Sequence[Term], option: str) -> None:
    for term in terms:
        if term.across_sizes:
            raise ValueError(
                f"{term.name} depends on the number of vertices, so it cannot be used with "
                f"{option}=. Use {term.across_sizes} instead."
            )
