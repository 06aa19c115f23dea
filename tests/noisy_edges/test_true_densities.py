"""Every measurement of a tiny network, with its probability, gives exact expectations."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

from netboot.motifs.motif import C4, EDGE, K3, P3, Motif
from netboot.network.graph import Graph
from netboot.noisy_edges.true_densities import Rates, TrueDensities

RATES, EXACT = Rates(0.1, 0.25), Rates(0.0, 0.0)
PAIRS = np.array(list(combinations(range(5), 2)), np.int32)
TRUTH = np.array([1, 1, 1, 0, 1, 0, 1, 1, 0, 1], bool)


def graph_of(is_edge):
    return Graph(5, edges=tuple(np.ascontiguousarray(PAIRS[is_edge].T)))


@cache
def measurements():
    outcomes = np.array(list(product([False, True], repeat=len(PAIRS))))
    seen = np.where(TRUTH, 1 - RATES.false_negative, RATES.false_positive)
    chances = np.where(outcomes, seen, 1 - seen).prod(axis=1)
    return chances, [TrueDensities(graph_of(each), RATES) for each in outcomes]


@pytest.mark.parametrize("motif", [EDGE, P3, K3, C4, Motif.parse("P5")], ids=str)
def test_densities_are_unbiased(motif):
    chances, estimates = measurements()
    truth = TrueDensities(graph_of(TRUTH), EXACT).of(motif)
    assert truth > 0
    assert chances @ [each.of(motif) for each in estimates] == pytest.approx(truth)


@pytest.mark.parametrize(("a", "b"), list(product([EDGE, P3, K3], repeat=2)), ids=str)
def test_covariances_are_unbiased(a, b):
    chances, estimates = measurements()
    table = [[each.of(motif) for each in estimates] for motif in (a, b)]
    truth = np.cov(table, aweights=chances, bias=True)[0, 1]
    assert chances @ [each.covariance(a, b, RATES) for each in estimates] == pytest.approx(truth)


def test_slopes_are_derivatives():
    def density(at_non_edges, at_edges):
        z = np.zeros((1, 5, 5))
        z[0, PAIRS[:, 0], PAIRS[:, 1]] = np.where(TRUTH, 1 + at_edges, at_non_edges)
        z += z.transpose(0, 2, 1)
        return np.mean([C4.kernel(z[:, *np.ix_(own, own)]) for own in combinations(range(5), 4)])

    expected = (np.array([density(1e-7, 0), density(0, 1e-7)]) - density(0, 0)) / 1e-7
    np.testing.assert_allclose(TrueDensities(graph_of(TRUTH), EXACT).slopes(C4), expected, 1e-5)
