"""The test that an attribute has no bearing on who is joined to whom, though it may on degree.

The statistic is the similarity of the two ends, summed over the residuals of `Residuals` and
divided by its standard deviation. Shuffling the attribute gives its distribution. That is exact if
the attribute is independent of the network. Because the statistic is studentized, it also holds
where some groups are more active than others (the idea is Janssen's, 1997).
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from netboot._util.arrays import Floats, Ints, divide_or_zero
from netboot.compiled import relabelling
from netboot.core.draw import Draw
from netboot.core.term import NullTest
from netboot.network.graph import Graph
from netboot.terms.association.edge_residuals import Residuals
from netboot.terms.attribute_sums import edge_weights
from netboot.terms.smooth import CountTerm

# A shuffle takes about a nanosecond for each edge and 20 for each vertex. The budget is 0.1 s.
_BUDGET, _VERTEX_COST = 100_000_000, 20
_MIN_SHUFFLES, _MAX_SHUFFLES, _BATCH = 1000, 10_000, 500
# This many shuffles beyond the observed statistic give its p-value to within 5% of itself.
_ENOUGH_BEYOND = 400
# A p-value above this needs no more precision than one batch gives.
_ORDINARY = 0.25
_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class Similarity:
    """How alike two vertices are. Its methods take a table with a labelling in each row."""

    residuals: Residuals

    def moments(self, labellings: Any) -> tuple[Floats, Floats]:
        """The sum over pairs of residual times similarity, and its variance if arcs were apart."""
        raise NotImplementedError

    def centred(self, labels: Any) -> Floats:
        """Each edge's similarity, less what either end explains alone."""
        raise NotImplementedError

    def standardized(self, labellings: Any) -> Floats:
        excess, variance = self.moments(labellings)
        deviation = np.sqrt((variance * (1 + self.residuals.reciprocity)).clip(0))
        return divide_or_zero(excess, deviation)

    def _over_edges(self, add: Any, labellings: Any) -> Floats:
        fit, totals = self.residuals, np.empty(len(labellings))
        add(labellings, fit.tails, fit.heads, fit.weights, totals)
        return totals


class SameGroup(Similarity):
    """1 within a group, and 0 between groups."""

    def moments(self, labellings: Ints) -> tuple[Floats, Floats]:
        fit = self.residuals
        sending, receiving, rows, columns, loops = self._by_group(labellings)
        expected = (sending * receiving).sum(-1) - fit.sending @ fit.receiving
        of_tail, of_head = _group_effects(sending, receiving)
        same = rows * columns * (1 + 2 * (of_tail + of_head)) - loops * (1 + of_tail + of_head) ** 2
        variance = (
            same.sum(-1)
            + (rows * of_tail**2).sum(-1) * columns.sum(-1)
            + (columns * of_head**2).sum(-1) * rows.sum(-1)
            + 2 * (rows * of_tail).sum(-1) * (columns * of_head).sum(-1)
        )
        return self._over_edges(relabelling.weight_within, labellings) - expected, variance

    def centred(self, labels: Ints) -> Floats:
        (of_tail,), (of_head,) = _group_effects(*self._by_group(labels[None])[:2])
        tails, heads = labels[self.residuals.tails], labels[self.residuals.heads]
        return (tails == heads) + of_tail[tails] + of_head[heads]

    def _by_group(self, labellings: Ints) -> Floats:
        fit = self.residuals
        noise = fit.sending_noise, fit.receiving_noise
        table = np.column_stack([fit.sending, fit.receiving, *noise, noise[0] * noise[1]])
        sums = np.zeros((len(labellings), labellings[0].max() + 1, table.shape[1]))
        relabelling.add_by_group(labellings, table, sums)
        return np.moveaxis(sums, -1, 0)


class Product(Similarity):
    """The product of two numbers."""

    def moments(self, labellings: Floats) -> tuple[Floats, Floats]:
        fit = self.residuals
        expected = (labellings @ fit.sending) * (labellings @ fit.receiving)
        expected -= labellings**2 @ (fit.sending * fit.receiving)
        rows, columns = (np.square(each, out=each) for each in self._deviations(labellings))
        variance = (rows @ fit.sending_noise) * (columns @ fit.receiving_noise)
        variance -= (rows * columns) @ (fit.sending_noise * fit.receiving_noise)
        return self._over_edges(relabelling.end_products, labellings) - expected, variance

    def centred(self, labels: Floats) -> Floats:
        (of_tail,), (of_head,) = self._deviations(labels[None])
        return of_tail[self.residuals.tails] * of_head[self.residuals.heads]

    def _deviations(self, labellings: Floats) -> list[Floats]:
        factors = self.residuals.sending, self.residuals.receiving
        return [labellings - (labellings @ each / each.sum())[:, None] for each in factors]


def with_attribute_test(term: CountTerm, measure: type[Similarity], labels: Any) -> CountTerm:
    """Give a term the test that these labels of the vertices have no bearing on the edges.

    The term's first count must be the edges, and its second the one that sums their similarity.
    """

    def null_test(draw: Draw) -> NullTest:
        excess, score = _excess_and_score(
            draw.graph, term.uses_weights, measure, draw.follow(labels)
        )
        edges, similarity, *others = term.totals(draw)
        mean = term.function(draw.size, edges, similarity - excess * edges, *others)
        return NullTest(float(term.support.clip(mean)), float(score))

    return replace(term, tests_zero=True, null_test=null_test)


def _excess_and_score(
    graph: Graph, weighted: bool, measure: type[Similarity], labels: Any
) -> tuple[float, float]:
    """How far the mean similarity over edges is above its null mean, and the normal score."""
    fit = Residuals.of(graph, edge_weights(graph, weighted))
    similarity = measure(fit)
    (excess,), _ = similarity.moments(labels[None])
    (z,), excess = similarity.standardized(labels[None]), excess / fit.weights.sum()
    if abs(z) <= _TIE:
        return excess, 0.0
    # Where few edges decide the statistic, it is as skewed as a Poisson count of them.
    steps = fit.weights * similarity.centred(labels)
    step = (steps * steps) @ steps / (steps @ steps or 1.0)
    step *= 1 + fit.reciprocity * graph.directed
    skew = abs(step * z / (excess * fit.weights.sum()))
    affordable = min(_BUDGET // (graph.n_edges + _VERTEX_COST * graph.n), _MAX_SHUFFLES)
    if affordable < _MIN_SHUFFLES:
        return excess, gamma_score(z, skew)

    draws = _shuffled(graph, similarity, labels, abs(z), affordable)
    beyond = np.sum(abs(draws) >= abs(z) - _TIE)
    score = normal_score((beyond + 1) / (len(draws) + 1), z)
    if beyond or not (spread := math.sqrt(np.mean(draws**2))):
        return excess, score
    # No shuffle is as extreme, so a curve with their spread and skew says how far out it is.
    further = gamma_score(z / spread, max(skew, abs(np.mean(draws**3)) / spread**3))
    return excess, max(score, further, key=abs)


def _shuffled(graph: Graph, similarity: Similarity, labels: Any, z: float, most: int) -> Floats:
    """The statistic under shuffles within each mode, until it is plain how unusual z is."""
    # The same shuffles every time, so that no p-value depends on the seed of the fit.
    stream, draws = np.random.default_rng(0), np.empty(0)
    labellings = np.tile(labels, (_BATCH, 1))
    while len(draws) < most:
        for stratum in graph.strata:
            relabelling.shuffle_rows(stream.random((_BATCH, len(stratum))), stratum, labellings)
        draws = np.concatenate([draws, similarity.standardized(labellings)])
        beyond = np.sum(abs(draws) >= z - _TIE)
        is_far_out = len(draws) >= _MIN_SHUFFLES and z > 2 * abs(draws).max()
        if is_far_out or beyond >= min(_ENOUGH_BEYOND, _ORDINARY * len(draws)):
            break
    return draws


def _group_effects(sending: Floats, receiving: Floats) -> tuple[Floats, Floats]:
    """What to add for the tail's group and the head's, so that the similarity is centred."""
    sent, received = (each / each.sum(-1, keepdims=True) for each in (sending, receiving))
    return (sent * received).sum(-1, keepdims=True) - received, -sent


# Below this, a gamma distribution is normal for every purpose, and slow to evaluate.
_MIN_SKEW = 1e-3


def normal_score(pvalue: float, sign: float) -> float:
    return math.copysign(special.ndtri(min(pvalue, 1.0) / 2), sign)


def gamma_score(z: float, skew: float) -> float:
    """From the chance that a standardised gamma variable of this skew is as far from 0 as z."""
    shape = 4 / max(abs(skew), _MIN_SKEW) ** 2
    gap = abs(z) * math.sqrt(shape)
    pvalue = special.gammaincc(shape, shape + gap) + special.gammainc(shape, max(shape - gap, 0))
    if pvalue > 1e-300:
        return normal_score(pvalue, z)
    # The tail underflows. So far out, the root of the deviance is its normal score.
    return math.copysign(math.sqrt(2 * (gap - shape * math.log1p(gap / shape))), z)
