from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special
from scipy.spatial.distance import pdist, squareform

import netboot as nb
from netboot.compiled.distance_likelihood import SMOOTHING, distance_loss
from netboot.edge_models import case_control
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.distance_model import DistanceFit
from netboot.edge_models.held_out import split_edges
from netboot.edge_models.neighbours_model import fit_logistic
from tests.studies.scenarios import from_probabilities


def plain_paths(graph, u, v, longest):
    """The count and flow of paths of two and of three edges, through vertices that allow them."""
    found = []
    for inner in (1, 2):
        middles = [
            middle
            for middle in permutations(set(graph) - {u, v}, inner)
            if nx.is_path(graph, [u, *middle, v])
            and (longest[list(middle)] >= [2, 3][:inner]).all()
        ]
        found += [len(middles), sum(1 / np.prod([graph.degree[k] for k in m]) for m in middles)]
    return found


@given(st.integers(0, 10**6), st.floats(0.2, 0.9), st.sampled_from([2e9, 150, 60]))
def test_paths_equal_brute_force_and_never_use_the_pairs_own_edge(seed, density, budget):
    plain = nx.gnp_random_graph(8, density, seed)
    graph = nb.Network(plain).graph
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(case_control, "_STEPS_ALWAYS", budget)
        patch.setattr(case_control, "_STEPS_FOR_EACH_EDGE", 0)
        pairs, longest = PairSample.of(graph, 100), case_control._longest_paths(graph)
    listed = list(zip(pairs.first.tolist(), pairs.second.tolist(), strict=True))
    assert sorted(listed) == list(combinations(range(8), 2))
    assert pairs.is_edge.tolist() == [plain.has_edge(*pair) for pair in listed]
    expected = [plain_paths(plain, *pair, longest) for pair in listed]
    np.testing.assert_allclose(pairs.paths.T, expected, atol=1e-5)
    assert (pairs.weights == 1).all()


@pytest.mark.parametrize("two_modes", [False, True])
def test_a_sample_of_pairs_stands_for_all_of_them(two_modes):
    simulate = nb.simulate
    network = simulate.rdpg(900, sparsity=0.06, rng=0)
    if two_modes:
        network = simulate.two_mode(300, 600, sparsity=0.1, rng=0)
    graph, held_out = split_edges(network.graph, np.arange(network.n_edges) % 10 == 0)
    whole, sample = (PairSample.of(graph, size, held_out) for size in (1e6, 5e4))
    assert len(whole) == graph.n_pairs > 3 * len(sample)
    for part in sample, sample.thinned(sample.is_edge, 8):
        assert part.is_edge.sum() == graph.n_edges
        assert part.weights.sum() == pytest.approx(graph.n_pairs, rel=0.03)
        np.testing.assert_allclose(part.paths @ part.weights, whole.paths.sum(axis=1), rtol=0.04)
    assert sample.is_held_out.sum() == held_out.n_edges


def test_the_logistic_fit_equals_statsmodels():
    from statsmodels.api import GLM, add_constant, families

    rng = np.random.default_rng(0)
    features, weights = rng.standard_normal((2, 5000)), rng.integers(1, 4, 5000)
    is_case = rng.random(5000) < special.expit(np.array([1.5, -0.5]) @ features - 2)
    plain = GLM(is_case, add_constant(features.T), families.Binomial(), freq_weights=weights).fit()
    np.testing.assert_allclose(fit_logistic(features, is_case, weights)[0], plain.params, atol=0.01)


def test_the_distance_loss_has_the_slopes_that_it_reports():
    pairs = PairSample.of(nb.Network(nx.florentine_families_graph()).graph, 1000)

    def loss_and_slopes(values):
        by_position, by_effect = np.zeros((15, 4)), np.zeros(15)
        data = pairs.first, pairs.second, pairs.is_edge, pairs.weights
        loss = distance_loss(*data, values[:60].reshape(15, 4), values[60:], by_position, by_effect)
        return loss, np.r_[by_position.ravel(), by_effect]

    start = np.random.default_rng(0).standard_normal(75)
    numeric = optimize.approx_fprime(start, lambda values: loss_and_slopes(values)[0])
    np.testing.assert_allclose(loss_and_slopes(start)[1], numeric, atol=1e-4)
    distances = np.sqrt(pdist(start[:60].reshape(15, 4), "sqeuclidean") + SMOOTHING)
    odds = np.exp(start[60:, None] + start[60:] - squareform(distances))
    odds = odds[pairs.first, pairs.second]
    expected = np.sum(np.log1p(odds) - pairs.is_edge * np.log(odds))
    assert loss_and_slopes(start)[0] == pytest.approx(expected, rel=1e-12)


def test_the_distance_model_finds_the_points():
    rng = np.random.default_rng(0)
    points = rng.random((150, 2))
    chances = special.expit(2 - 10 * np.linalg.norm(points[:, None] - points, axis=-1))
    fit = DistanceFit.fit(PairSample.of(from_probabilities(chances, rng).graph, 1e5))
    assert np.corrcoef(pdist(fit.positions), pdist(points))[0, 1] > 0.9
