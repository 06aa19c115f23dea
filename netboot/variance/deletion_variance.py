"""The model-free variance of any statistic, from deleting vertices, pairs and quarters of them.

The jackknife's J₁ = Σ k Vₖ counts a set of k vertices k times, and the second differences
J₂ = Σ k (k - 1) Vₖ / 2 show how much of it such sets are. The excess is 2 J₂ / k.

That holds for a smooth statistic. A maximum, a median or the result of an algorithm jumps when one
vertex goes, or does not move at all. Deleting a quarter of the vertices reveals that, and measures
such a statistic consistently (Shao and Wu's delete-d jackknife).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.core.plan import Plan
from netboot.core.term import Term
from netboot.samplers.conditions import Condition
from netboot.variance.deletion import delete, influence_of
from netboot.variance.higher_moments import curvature_of
from netboot.variance.spread import Spread

# Unlike a count, a general statistic does not reveal k. Edges make it 2 or more, and paths to 4.
_ORDER = 3
# Joined pairs interact most, but the others must have their chance too.
_SHARE_OF_PAIRS_BY_EDGE = 2 / 3
# Deletions that give fewer different values than this show steps, not a slope.
_MIN_DISTINCT = 4
# This many quarters show a variance to 20%, and a smooth statistic's is rarely under half of J₁.
_N_QUARTERS, _ROUGH_RATIO = 48, 2.0
# Quarters give 1 to 3.5 times the true variance: 1 if the vertices cause it, more if the edges do.
_MIN_SHARE_OF_QUARTERS, _SHARE_OF_QUARTERS = 0.25, 0.7
_MEDIAN_CHI_SQUARED = 0.455


def deletion_spreads(
    plan: Plan, terms: Sequence[Term], n_groups: int, condition: Condition | None = None
) -> dict[str, Spread]:
    """A spread for each row that most deletions leave defined."""
    deletions = _Deletions(plan, terms, n_groups, condition)
    spreads = {row: deletions.spread(term, row) for term in terms for row in term.rows}
    return {row: replace(each, drift=deletions.drift(row)) for row, each in spreads.items() if each}


@dataclass(eq=False)
class _Deletions:
    """The deletions of one fit. Each kind is made when the first row needs it."""

    plan: Plan
    terms: Sequence[Term]
    n_groups: int
    condition: Condition | None

    def __post_init__(self) -> None:
        self.tables = self.plan.design.groups(self.n_groups)
        self.groups = list(chain.from_iterable(self.tables))
        self.strata = np.repeat(np.arange(len(self.tables)), list(map(len, self.tables)))
        self.found: dict[object, dict[str, Floats]] = {}

    def spread(self, term: Term, row: str) -> Spread | None:
        plan, singles = self.plan, self._values(row, "groups", self.groups)
        defined = singles[~np.isnan(singles)]
        if len(defined) < max(len(singles) / 2, 2):
            return None
        growth = _growth(term, plan.values[row], self._folds(row, 4, _N_QUARTERS))
        # The same power law of n gives the growth from one group less to the whole network.
        scale = growth ** (math.log(1 - 1 / len(singles)) / math.log(3 / 4))
        influence = self._influence(singles)
        jackknife = scale**2 * float(influence @ influence)
        quarters = growth**2 * self._variance(row, 4, _N_QUARTERS)
        typical = np.median((scale * influence) ** 2) * len(influence) / _MEDIAN_CHI_SQUARED
        is_stepped = len(np.unique(defined.astype(np.float32))) < _MIN_DISTINCT
        mc_error = math.sqrt((1 - len(singles) / max(plan.n, len(singles))) / (2 * len(singles)))
        if len(singles) == plan.n:
            influence = influence[np.argsort(np.concatenate(self.groups))]
        if quarters >= 0 and (is_stepped or jackknife > _ROUGH_RATIO * quarters):
            count = max(self.n_groups // 2, _N_QUARTERS)
            # Each quarter's value also has the jitter that any deletion causes, which is taken out.
            total, jitter = growth**2 * self._variance(row, 4, count), 3 * jackknife / len(singles)
            variance = _SHARE_OF_QUARTERS * max(total - jitter, total / 2)
            variance = variance or self._variance_of_halves(row) or jackknife
            error, is_jittery = 1 / math.sqrt(2 * count), bool(typical > quarters)
            curvature = 0.0 if is_jittery else self._curvature(term, row, scale * influence, growth)
            return Spread(influence, variance, variance / 2, None, error, curvature, is_jittery)
        second = scale**2 * self._second_differences(row, singles)
        # Every set is counted at least twice, so at most half of J₁ is certain to be excess.
        variance = max(jackknife - 2 * second / _ORDER, jackknife / 2)
        # Two or three edges that alone join two parts show only when several vertices go.
        variance = np.fmax(variance, _MIN_SHARE_OF_QUARTERS * quarters)
        curvature = self._curvature(term, row, scale * influence, growth)
        return Spread(influence, variance, min(second, variance), None, mc_error, curvature)

    def drift(self, row: str) -> float:
        """The bias, taken to fall as 1 / n: it is then a third larger without a quarter."""
        quarters = self._folds(row, 4, _N_QUARTERS)
        return 3 * float(quarters.mean() - self.plan.values[row]) if len(quarters) else 0.0

    def _values(self, row: str, kind: object, deleted: Sequence[Ints]) -> Floats:
        if kind not in self.found:
            table = delete(self.plan, self.terms, deleted, self.condition)
            rows = (row for term in self.terms for row in term.rows)
            self.found[kind] = dict(zip(rows, table.T, strict=True))
        return self.found[kind][row]

    def _influence(self, singles: Floats) -> Floats:
        parts = zip(self.tables, self.plan.design.strata, strict=True)
        return np.concatenate(
            [
                influence_of(singles[self.strata == index], len(stratum), table.shape[1])
                for index, (table, stratum) in enumerate(parts)
            ]
        )

    def _folds(self, row: str, n_folds: int, count: int) -> Floats:
        """The values without each of `count` folds, if most are defined; or else none."""
        key = n_folds, count
        sets = [] if key in self.found else self.plan.design.folds(n_folds, count)
        values = self._values(row, key, sets)
        defined = values[~np.isnan(values)]
        return defined if 2 * len(defined) >= count else defined[:0]

    def _variance(self, row: str, n_folds: int, count: int) -> float:
        """That of the delete-d jackknife; NaN if the statistic is mostly undefined."""
        values, size = self._folds(row, n_folds, count), len(self.plan.design.folds(n_folds, 1)[0])
        if not len(values):
            return math.nan
        return float(np.sum(influence_of(values, self.plan.n, size) ** 2))

    def _variance_of_halves(self, row: str) -> float:
        """For a statistic that no quarter moves, the variance from halves."""
        return float(np.nan_to_num(self._variance(row, 2, _N_QUARTERS)))

    @cached_property
    def _pairs(self) -> tuple[Ints, Floats]:
        """Pairs of groups, mostly ones that an edge joins, and one over each one's probability."""
        count = len(self.groups)
        group_of = np.empty(self.plan.n, int)
        for index in reversed(range(count)):  # A last group may wrap round into the first.
            group_of[self.groups[index]] = index
        first, second = self.plan.observed.graph.edges
        cells = group_of.take(first) * count + group_of.take(second)
        between = np.bincount(cells, minlength=count**2).reshape(count, count)
        is_whole = [(group_of[group] == index).all() for index, group in enumerate(self.groups)]
        rows, columns = np.nonzero(np.triu(np.outer(is_whole, is_whole), 1))
        edges = between[rows, columns] + between[columns, rows]
        chances = _SHARE_OF_PAIRS_BY_EDGE * edges / max(edges.sum(), 1)
        chances += (1 - chances.sum()) / len(chances)
        stream = self.plan.design.stream("pairs")
        chosen = stream.choice(len(chances), self.n_groups // 2, p=chances)
        return np.column_stack([rows[chosen], columns[chosen]]), 1 / chances[chosen]

    def _second_differences(self, row: str, singles: Floats) -> float:
        """Their sum of squares over all pairs, from a weighted sample."""
        pairs, weights = self._pairs
        sets = (
            []
            if "pairs" in self.found
            else [np.append(*(self.groups[i] for i in p)) for p in pairs]
        )
        interactions = self._values(row, "pairs", sets) - singles[pairs].sum(axis=1)
        defined, kinds = ~np.isnan(interactions), self.strata[pairs].sum(axis=1)
        total = 0.0
        for kind in np.unique(kinds[defined]):
            own = defined & (kinds == kind)
            mean = np.average(interactions[own], weights=weights[own])
            total += (interactions[own] - mean) ** 2 @ weights[own] / defined.sum()
        return total

    def _curvature(self, term: Term, row: str, influence: Floats, growth: float) -> float:
        plan, quarters = self.plan, self._folds(row, 4, _N_QUARTERS)
        if not len(quarters):
            return 0.0
        of_vertices = influence
        if len(influence) < plan.n:
            of_vertices = np.empty(plan.n)
            for group, own in zip(self.groups, influence, strict=True):
                of_vertices[group] = own / len(group)
        sets = plan.design.extremes(of_vertices, 4)
        values = delete(plan, [term], sets, self.condition)[:, term.rows.index(row)]
        linear = np.array(
            [-of_vertices[each].sum() * plan.n / (plan.n - len(each)) for each in sets]
        )
        return curvature_of(growth * (values - quarters.mean()), linear, influence)


def _growth(term: Term, value: float, quarters: Floats) -> float:
    """How many times larger a positive statistic is than on three quarters of the vertices.

    One that grows with n, as a count does, varies that much less on what deletions leave.
    """
    is_positive = term.support.lower >= 0 and len(quarters) and quarters.mean() > 0
    return max(value / quarters.mean(), 1.0) if is_positive else 1.0
