import pickle

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netboot as nb
from netboot.edge_models import choice
from netboot.edge_models.independent_edges import IndependentEdges
from netboot.samplers.sampler import fixed_keys
from tests.studies.conditional import held_out_score
from tests.studies.fixed_probabilities import FIXED

SHAPE = "~ transitivity + avg_path_length"


def example(name):
    rng = np.random.default_rng(0)
    return FIXED[name](rng)(rng)


def relative_errors(network, formula, latent="auto"):
    draws = nb.NetworkBootstrap(network, formula, latent=latent).sample(
        30, target="conditional", rng=0
    )
    means = np.mean([nb.evaluate(each, formula) for each in draws], axis=0)
    return np.abs(means / nb.evaluate(network, formula) - 1)


@pytest.mark.parametrize("origin", [None, np.array([2, 0, 4, 2, 2, 1, 4, 0])])
def test_listed_pairs_are_independent_edges_with_their_probabilities(origin):
    first, second = (ends.astype(np.int32) for ends in np.triu_indices(5, 1))
    chances = np.array([0.9, 0.02, 0.5, 0.3, 0.7, 0.1, 0.0, 1.0, 0.4, 0.2])
    matrix = np.zeros((5, 5))
    matrix[first, second] = matrix[second, first] = chances
    np.fill_diagonal(matrix, (matrix**2).sum(axis=0) / matrix.sum(axis=0))
    places = np.arange(5) if origin is None else origin
    upper, model = np.triu_indices(len(places), 1), IndependentEdges(5, first, second, chances)
    drawn = np.zeros((5000, len(places), len(places)))
    for counts, key in zip(drawn, fixed_keys(5000), strict=True):
        np.add.at(counts, model.draw(key, origin).edges, 1)
    drawn = (drawn + drawn.transpose(0, 2, 1))[:, *upper]
    expected = matrix[np.ix_(places, places)][upper]
    assert drawn.max() == 1
    np.testing.assert_allclose(drawn.mean(axis=0), expected, atol=0.04)
    np.testing.assert_allclose(np.cov(drawn.T), np.diag(expected * (1 - expected)), atol=0.02)


@pytest.mark.parametrize("latent", ["auto", "distance", "neighbours"])
def test_draws_of_a_spatial_network_have_its_clustering_and_paths(latent):
    # No setting matches both moments of these networks, and the compromise is off by up to 6%.
    assert (relative_errors(example("sharp"), SHAPE, latent) < 0.09).all()


@pytest.mark.parametrize("name", ["dolphins.gml", "football.gml", "jazz.net"])
def test_draws_of_real_networks_have_their_clustering_and_paths(name, shared_data):
    assert (relative_errors(nb.read_network(shared_data / name), SHAPE) < 0.05).all()


def test_the_draws_predict_unseen_edges_better_than_spectral_ones():
    graph = nb.Network(nx.les_miserables_graph(), weight=None).graph
    assert held_out_score(graph, "neighbours") > held_out_score(graph, "spectral") + 0.2


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("directed", "~ density + reciprocity + transitivity + avg_path_length"),
        ("weighted", "~ density + mean_weight + avg_path_length(weighted=True)"),
        ("two_mode", "~ density + closure + avg_path_length"),
    ],
)
def test_the_neighbour_model_serves_the_other_kinds(name, formula):
    errors = relative_errors(example(name), formula, "neighbours")
    # Weighted paths are not matched, and run up to about 11% short.
    assert (errors < np.where(errors.index.str.contains("weighted"), 0.16, 0.08)).all()


def test_arcs_still_point_down_a_hierarchy():
    matrix = np.triu(example("logistic").to_sparse().toarray())
    matrix[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]  # With a cycle, no order is imposed.
    model = nb.NetworkBootstrap(matrix, "density", latent="neighbours")
    drawn = model.sample(target="conditional", rng=0).to_sparse().toarray()
    assert not (drawn * drawn.T).any()
    assert np.triu(drawn).sum() > 0.85 * drawn.sum()


@pytest.mark.parametrize("latent", ["auto", "spectral"])
@pytest.mark.parametrize("target", ["conditional", "population"])
def test_draws_of_an_acyclic_network_are_acyclic(latent, target):
    network = example("citations")
    for drawn in nb.NetworkBootstrap(network, latent=latent).sample(5, target=target, rng=0):
        assert nx.is_directed_acyclic_graph(drawn.to_networkx())
        assert drawn.n_edges > network.n_edges / 4


def test_draws_of_an_acyclic_network_have_about_its_betweenness():
    results = nb.NetworkBootstrap(example("citations"), "betweenness").fit(n_boot=50, rng=0)
    assert 0.6 < results.replicates.to_numpy().mean() / results.params.mean() < 1.3


def test_draws_of_a_very_sparse_network_have_its_number_of_edges():
    for seed in range(3):
        network = nb.Network(nx.gnm_random_graph(100, 120, seed))
        assert relative_errors(network, "edges").item() < 0.1  # Its error is 0.02.


def test_drawn_degrees_spread_as_the_observed_ones_do():
    """Drawing about the observed degrees would add their noise again, and double the variance."""
    network = nb.Network(nx.gnp_random_graph(300, 0.04, seed=0))
    assert relative_errors(network, "degree_variance", "neighbours").item() < 0.3


def test_auto_keeps_the_spectral_model_where_it_is_true():
    network = nb.simulate.sbm(150, [[0.05, 0.3], [0.3, 0.1]], rng=0)
    auto, spectral = (
        nb.NetworkBootstrap(network, "degree", latent=latent).fit(n_boot=20, rng=0)
        for latent in ("auto", "spectral")
    )
    assert auto.replicates.equals(spectral.replicates)
    assert auto.diagnostics.latent == auto.diagnostics.scores["score"].idxmax() == "spectral"


def test_the_choice_is_shown_saved_and_free_of_the_seed(tmp_path):
    network = example("logistic")
    res, other = (nb.NetworkBootstrap(network, "degree").fit(n_boot=20, rng=i) for i in (0, 1))
    res.save(tmp_path / "fit.npz")
    loaded = nb.BootstrapResults.load(tmp_path / "fit.npz")
    assert loaded.diagnostics.scores.equals(other.diagnostics.scores)
    assert loaded.diagnostics.scores["score"].idxmax() == loaded.diagnostics.latent == "blend"
    assert all(name in repr(loaded.diagnostics) for name in ("spectral", "distance", "neighbours"))
    assert loaded.latent_positions.shape[1] == res.model.dim
    for figure in loaded.plot_latent(), loaded.plot_fit():
        assert figure.axes[0].get_title("left") == "Model: blend"
    plt.close("all")
    copy = pickle.loads(pickle.dumps(res.model))
    assert copy.fit(n_boot=20, rng=0).replicates.equals(res.replicates)


def test_a_fit_of_counts_fits_no_other_model(monkeypatch):
    monkeypatch.delattr(choice, "BlendedModel")
    monkeypatch.delattr(choice, "CrossValidation")
    res = nb.NetworkBootstrap(example("sharp"), latent="distance").fit(n_boot=20, rng=0)
    assert res.diagnostics.scores is None


def test_too_many_edges_are_refused_or_left_to_the_spectral_model(monkeypatch):
    monkeypatch.setattr(choice, "MAX_BLENDED_EDGES", 100)
    network = example("sharp")
    with pytest.raises(ValueError, match=r"at most 100 edges.*spectral"):
        nb.NetworkBootstrap(network, latent="distance").sample()
    assert nb.NetworkBootstrap(network, "degree").fit(n_boot=5).diagnostics.latent == "spectral"


@settings(max_examples=15)
@given(
    st.integers(0, 10**6),
    st.integers(2, 12),
    st.sampled_from(["undirected", "directed", "two-mode"]),
    st.sampled_from(["auto", "distance", "neighbours"]),
)
def test_any_small_network_gives_simple_draws(seed, n, kind, latent):
    rng = np.random.default_rng(seed)
    matrix = rng.random((n, n)) < rng.choice([0, 0.1, 0.5, 1])
    matrix[0, 1] = True
    network = nb.Network(matrix, directed=kind == "directed", weight=None)
    if kind == "two-mode":
        network = nb.Network.from_biadjacency(matrix)
    for drawn in nb.NetworkBootstrap(network, "density", latent=latent).sample(3, rng=0):
        assert (drawn.graph.kind, drawn.graph.sizes) == (kind, network.graph.sizes)
        assert drawn.to_sparse().max() <= 1
        assert not drawn.to_sparse().diagonal().any()
