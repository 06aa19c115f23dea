"""The model-free covariance of functions of counts.

Write the variance as V₁ + V₂ + ..., where Vₖ belongs to sets of k vertices. The jackknife
estimates V₁ + 2 V₂ + 3 V₃ + ..., since it charges a set to each of its members. Keeping a share q
of the other vertices moves the influence of those that stay by Σ k Vₖ (q^(1-k) - 1) in squares.
Two values of q give two neighbouring orders, which is all that there are on up to three vertices.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netboot.arrays import Floats
from netboot.resampling.plan import Plan
from netboot.resampling.spread import Spread
from netboot.terms.base import Draw
from netboot.terms.counts import Count
from netboot.terms.smooth import CountTerm

# Each fold of a random partition is deleted in turn, so that no hub is missed.
_FOLDS = (4, 2)
_MOST_PARTITIONS = 4
_EDGES_FOR_ONE_PARTITION = 40_000


@dataclass(frozen=True, eq=False)
class CountSpreads:
    """Each term's spread, and a matrix F whose FᵀF is their covariance, up to each one's scale."""

    by_name: dict[str, Spread]
    loadings: Floats


def count_spreads(plan: Plan, terms: Sequence[CountTerm]) -> CountSpreads:
    n = plan.n
    counts = list(dict.fromkeys(count for term in terms for count in term.counts))
    full = _influences(counts, plan.observed)
    totals = [term.totals(plan.observed) for term in terms]
    slopes = [term.gradient(n, total) for term, total in zip(terms, totals, strict=True)]

    def linear(influences: dict[Count, Floats]) -> Floats:
        return np.array(
            [
                sum(
                    slope * influences[count] for slope, count in zip(own, term.counts, strict=True)
                )
                for term, own in zip(terms, slopes, strict=True)
            ]
        )

    moved, kept = np.zeros((len(_FOLDS), len(terms), len(terms))), np.ones(len(_FOLDS))
    for level, folds in enumerate(_FOLDS):
        size = n - -(-n // folds)
        subsets = _subsets(plan, folds, size) if size > 2 else []
        kept[level] = max(size - 1, 1) / n if size <= 2 else (size - 1) / (n - 1)
        for subset in subsets:
            changes = {}
            for count, thinned in _influences(counts, plan.observed.induced(subset)).items():
                scale = count.possible(n) / max(count.possible(size), 1) * kept[level]
                change = thinned * scale - full[count][subset]
                changes[count] = (change - change.mean()) * (size > count.order)
            moved[level] += _gram(linear(changes)) * (n - 1) / ((size - 1) * len(subsets))

    influence = np.array(
        [
            _leave_one_out(term, n, total, full, fallback)
            for term, total, fallback in zip(terms, totals, linear(full), strict=True)
        ]
    )
    jackknife = _gram(influence)
    by_name, lowest = {}, 2
    for index, term in enumerate(terms):
        top = max(count.order for count in term.counts)
        order, counted, remainder = _own_orders(moved[:, index, index], kept, top)
        first_order = max(jackknife[index, index] - counted, 0.0)
        by_name[term.name] = Spread(influence[index], first_order, remainder)
        lowest = max(lowest, order)
    return CountSpreads(by_name, _joint_loadings(jackknife, moved, kept, lowest))


def leave_one_out(term: CountTerm, draw: Draw) -> Floats:
    """How far each vertex's removal lowers the term, at the same number of vertices."""
    n, totals, influences = draw.graph.n, term.totals(draw), _influences(term.counts, draw)
    linear = term.gradient(n, totals) @ [influences[count] for count in term.counts]
    return _leave_one_out(term, n, totals, influences, linear)


def _influences(counts: Sequence[Count], draw: Draw) -> dict[Count, Floats]:
    return {count: count.influence(count.shares(draw)) for count in counts}


def _leave_one_out(
    term: CountTerm, n: int, totals: Floats, influences: dict[Count, Floats], linear: Floats
) -> Floats:
    if not term.is_linear:
        rest = [total - influences[count] for total, count in zip(totals, term.counts, strict=True)]
        rest = [
            np.where(abs(r) < 1e-9 * total, 0, r) for r, total in zip(rest, totals, strict=True)
        ]
        without = np.clip(term.function(n, *rest), term.support.lower, term.support.upper)
        linear = np.where(np.isfinite(without), term.function(n, *totals) - without, linear)
    return (linear - linear.mean()) * np.sqrt((n - 1) / n)


def _subsets(plan: Plan, folds: int, size: int) -> list[np.ndarray]:
    n, n_edges = plan.n, plan.observed.graph.n_edges
    stream = plan.seed.stream("thinning", folds)
    subsets = []
    for _ in range(min(-(-_EDGES_FOR_ONE_PARTITION // n_edges), _MOST_PARTITIONS)):
        places = stream.permutation(n)
        subsets += [np.flatnonzero((places + k * n // folds) % n < size) for k in range(folds)]
    return subsets


def _gram(rows: Floats) -> Floats:
    # Row by row, so that a term's entry does not depend on which other rows there are.
    return np.array([[row @ other for other in rows] for row in rows])


def _response(kept: Floats, orders: Sequence[int]) -> Floats:
    """How far thinning to each share moves the influence, for a unit of each order's variance."""
    k = np.asarray(orders)
    return k * (kept[:, None] ** (1.0 - k) - 1)


def _own_orders(moved: Floats, kept: Floats, top: int) -> tuple[int, float, float]:
    """The lower of the two orders that fit; and Σ k Vₖ and Σ Vₖ over them."""
    if not moved[0] > 0:
        return 2, 0.0, 0.0
    orders = np.arange(2, top + 1)
    slight, strong = _response(kept, orders.tolist())
    ratio, ratios = moved[1] / moved[0], strong / slight
    order, counted, remainder = (
        float(np.interp(ratio, ratios, values)) for values in (orders, orders / slight, 1 / slight)
    )
    return min(int(order), max(top - 1, 2)), counted * moved[0], remainder * moved[0]


def _joint_loadings(jackknife: Floats, moved: Floats, kept: Floats, order: int) -> Floats:
    lower, higher = np.tensordot(np.linalg.pinv(_response(kept, [order, order + 1])), moved, 1)
    first_order = jackknife - order * lower - (order + 1) * higher
    scale = np.sqrt(np.maximum(jackknife.diagonal(), moved[0].diagonal()))
    scale[scale == 0] = 1.0
    blocks = []
    for part in (first_order, lower + higher):
        variances, directions = np.linalg.eigh(part / np.outer(scale, scale))
        blocks.append((directions * np.sqrt(variances.clip(0))).T)
    return np.vstack(blocks)
