import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netboot as nb
from netboot.latent.denoising import Embedder
from netboot.latent.dimension import RULES, choose_dimension
from netboot.latent.embedding import embed
from netboot.samplers.directed import ArcModel
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.sampler import fixed_keys
from netboot.simulate import directed, rdpg, two_mode, weighted

FACTORS = stats.lognorm(0.6)


def dense(network):
    return network.to_sparse().toarray()


def reciprocity(matrix):
    return ((matrix > 0) & (matrix.T > 0)).sum() / (matrix > 0).sum()


def draws(network, count=30, **options):
    model = nb.NetworkBootstrap(network, [lambda g: 0.0], latent="spectral")
    return list(model.sample(count, rng=0, **options))


@pytest.mark.parametrize("coupling", [-1, -0.4, 0, 0.5, 1])
def test_arcs_have_their_own_and_their_joint_probabilities(coupling):
    senders, receivers = np.random.default_rng(0).uniform(0.1, 0.7, (2, 6, 2))
    model, p = ArcModel(senders, receivers, coupling), senders @ receivers.T
    np.fill_diagonal(p, 0)
    drawn = np.zeros((4000, 6, 6))
    for matrix, key in zip(drawn, fixed_keys(4000), strict=True):
        matrix[model.draw(key).edges] += 1
    extreme = np.minimum(p, p.T) if coupling > 0 else (p + p.T - 1).clip(0)
    both = p * p.T + abs(coupling) * (extreme - p * p.T)
    np.testing.assert_allclose(drawn.mean(axis=0), p, atol=0.03)
    np.testing.assert_allclose((drawn * drawn.transpose(0, 2, 1)).mean(axis=0), both, atol=0.03)


@pytest.mark.parametrize(("n", "scale"), [(60, 0.6), (3000, 0.05)])
def test_two_modes_are_joined_only_to_each_other_at_the_right_rate(n, scale):
    rng = np.random.default_rng(0)
    positions, modes = rng.random((n, 2)) * scale, rng.random(n) < 0.3
    model, degrees = EdgeModel(positions, np.ones(2), modes=modes), np.zeros(n)
    for key in fixed_keys(100):
        graph = model.draw(key)
        assert (modes[graph.edges[0]] != modes[graph.edges[1]]).all()
        degrees += graph.degrees
    sums = np.where(modes[:, None], positions[~modes].sum(axis=0), positions[modes].sum(axis=0))
    expected = 100 * (positions * sums).sum(axis=1)
    assert np.mean((degrees - expected) ** 2 / expected) < 1.3


@pytest.mark.parametrize("n", [30, 200])
def test_the_embedding_is_the_singular_value_decomposition(n):
    network = two_mode(n, 2 * n, rng=0)
    left, values, right = np.linalg.svd(dense(network)[:n, n:])
    found = embed(network.graph, 2)
    np.testing.assert_allclose(found.eigenvalues, values[:2])
    product = found.positions[:n] @ found.positions[n:].T
    np.testing.assert_allclose(product, left[:, :2] * values[:2] @ right[:2], atol=1e-6)

    matrix = dense(network := directed(n, rng=0))
    filled = matrix + np.diag(np.sqrt(matrix.sum(0) * matrix.sum(1)) / (n - 1))
    left, values, right = np.linalg.svd(filled)
    senders, receivers = np.split(embed(network.graph, 2).positions, 2)
    np.testing.assert_allclose(
        senders @ receivers.T, left[:, :2] * values[:2] @ right[:2], atol=1e-6
    )


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "elbow"])
def test_dimension_rules_find_the_rank_of_a_cycle_of_blocks(rule):
    blocks = np.eye(3)[np.arange(180) % 3]
    receivers = 0.02 + 0.5 * np.roll(blocks, 1, axis=1)
    assert choose_dimension(directed(180, blocks, receivers, rng=0).graph, rule) == 3
    assert choose_dimension(two_mode(90, 180, blocks[:90], receivers, rng=0).graph, rule) == 3


def test_denoising_leaves_each_mode_its_true_spread():
    rows = np.linspace(0.3, 0.7, 300)

    def spreads_of(seed):
        network = two_mode(300, 60, rows, np.full(60, 0.5), rng=seed)
        found = np.split(Embedder(1, True)(network.graph).positions, [300])
        return [each.std() / each.mean() for each in found]

    # One network's spread has an error of about 7%, so the mean of ten has one of 2%.
    spreads = np.mean([spreads_of(seed) for seed in range(10)], axis=0)
    assert spreads[0] == pytest.approx(rows.std() / rows.mean(), rel=0.12)
    assert spreads[1] < 0.06  # Noise alone gives 0.1.


@pytest.mark.parametrize("share", [0, 0.1, 0.6, 0.95, 1])
@pytest.mark.parametrize("target", ["population", "conditional"])
def test_draws_reproduce_any_reciprocity(share, target):
    pairs, rng = np.triu(dense(rdpg(100, rng=1))), np.random.default_rng(0)
    matrix = pairs + (pairs * (rng.random(pairs.shape) < share / (2 - share))).T
    found = [dense(each) for each in draws(nb.Network(matrix, directed=True), target=target)]
    assert np.mean(list(map(reciprocity, found))) == pytest.approx(reciprocity(matrix), abs=0.02)
    assert np.mean(found) == pytest.approx(matrix.mean(), rel=0.06)


@pytest.mark.parametrize("family", ["lognormal", "poisson"])
@pytest.mark.parametrize("edges", [rdpg(120, rng=0), directed(90, rng=0), two_mode(30, 200, rng=0)])
def test_draws_keep_the_spread_of_weights_and_who_has_the_heavy_ones(edges, family):
    network = weighted(edges, family, level=3, vertex_factors=FACTORS, sigma=0.5, rng=1)
    found = draws(network, target="conditional")
    pooled = np.concatenate([each.graph.weights for each in found])
    assert stats.ks_2samp(pooled, network.graph.weights, method="asymp").statistic < 0.02

    def mean_log_weights(matrix):
        return np.log(matrix + (matrix == 0)).sum(axis=1) / np.maximum((matrix > 0).sum(axis=1), 1)

    drawn = np.mean([mean_log_weights(dense(each)) for each in found], axis=0)
    # Over other networks this falls to about 0.8. Weights dealt out at random would give 0.
    assert np.corrcoef(drawn, mean_log_weights(dense(network)))[0, 1] > 0.7


def test_weights_keep_blocks_that_the_edges_do_not_show():
    same = np.equal.outer(*[np.arange(60) % 3] * 2)
    upper = np.triu(np.random.default_rng(0).lognormal(same * 1.5, 0.5), 1)
    matrix = upper + upper.T
    drawn = np.mean([dense(each) for each in draws(matrix, target="conditional")], axis=0)
    assert drawn[same].sum() / drawn.sum() == pytest.approx(matrix[same].sum() / matrix.sum(), 0.03)


def test_an_arc_and_its_return_keep_related_weights():
    matrix = dense(weighted(rdpg(80, rng=0), rng=0))
    matrix *= np.random.default_rng(0).lognormal(0, 0.1, matrix.shape)
    (drawn,) = map(dense, draws(matrix, 1))
    assert np.corrcoef(np.log(drawn[drawn > 0]), np.log(drawn.T[drawn > 0]))[0, 1] > 0.95


def test_edge_attributes_come_with_their_weights_and_survive_pickling():
    graph = nx.les_miserables_graph()
    nx.set_edge_attributes(
        graph, {(u, v): f"w{w}" for u, v, w in graph.edges(data="weight")}, "tag"
    )
    (drawn,) = draws(graph, 1)
    edges = pickle.loads(pickle.dumps(drawn)).to_networkx().edges(data=True)
    assert len(edges) > 100
    assert all(data["tag"] == f"w{data['weight']:.0f}" for *_, data in edges)


def test_weights_change_no_edge_and_cost_nothing_until_they_are_read():
    graph = nx.les_miserables_graph()
    (heavy,), (plain,) = draws(graph, 1), draws(nb.Network(graph, weight=None), 1)
    np.testing.assert_array_equal(heavy.graph.edges, plain.graph.edges)
    assert "_donors" not in vars(heavy.graph)
    assert heavy.is_weighted


def test_each_mode_keeps_its_size_or_its_share():
    network = two_mode(20, 60, rng=0)
    assert {each.graph.sizes for each in draws(network, 5)} == {(20, 60)}
    assert {each.graph.sizes for each in draws(network, 5, n_nodes=40)} == {(10, 30)}
    assert nb.simulate.vertex_sample(network, (7, 9), rng=0).graph.sizes == (7, 9)


@given(st.integers(0, 10**6), st.integers(2, 7), st.booleans(), st.booleans())
def test_any_small_network_gives_simple_draws_of_its_kind(seed, n, has_modes, has_weights):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((n, n)) < rng.random()) * rng.integers(1, 2 + 3 * has_weights, (n, n))
    matrix[0, 1] = 1
    network = (
        nb.Network.from_biadjacency(matrix) if has_modes else nb.Network(matrix, directed=True)
    )
    for drawn in draws(network, 3):
        graph = drawn.graph
        assert (graph.kind, graph.sizes) == (network.graph.kind, network.graph.sizes)
        assert drawn.is_weighted == network.is_weighted
        assert not pd.DataFrame(np.transpose(graph.edges)).duplicated().any()
        assert (graph.edges[0] != graph.edges[1]).all()
        assert set(drawn.to_sparse().data) <= set(matrix.ravel())
