import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from scipy import stats

import netboot as nb
from netboot.simulate import directed, rdpg, two_mode, weighted

KINDS = {
    "directed": directed(40, coupling=0.6, sparsity=2, rng=0),
    "two-mode": two_mode(20, 30, sparsity=2, rng=0),
    "weighted": weighted(rdpg(40, sparsity=2, rng=0), rng=0),
    "weighted directed": weighted(directed(40, coupling=0.6, sparsity=2, rng=0), rng=0),
    "weighted two-mode": weighted(two_mode(20, 30, sparsity=2, rng=0), rng=0),
}
MEAN_ENTRY = nb.Statistic(lambda matrix: matrix.sum() / matrix.shape[0] ** 2, "sparse", name="mean")
OPTIONS = {"n_boot": 200, "rng": 0, "n_jobs": 1}


@pytest.mark.parametrize("kind", KINDS)
def test_the_general_methods_agree_with_a_plain_jackknife(kind):
    network = KINDS[kind]
    matrix, n = network.to_sparse().toarray(), network.n_nodes
    without = np.array([np.delete(np.delete(matrix, v, 0), v, 1).mean() for v in range(n)])
    plain = np.sqrt(sum(len(own) * without[own].var() for own in network.graph.by_mode))
    assert nb.NetworkJackknife(network, MEAN_ENTRY).fit().bse.item() == pytest.approx(plain)
    for method in nb.VertexBootstrap, nb.EmpiricalGraphonBootstrap, nb.SubsamplingBootstrap:
        assert 0.75 < method(network, MEAN_ENTRY).fit(**OPTIONS).bse.item() / plain < 1.45
    drawn = nb.NetworkBootstrap(network, MEAN_ENTRY).fit("network", **OPTIONS)
    assert 0.7 < drawn.bse.item() / plain < 1.2


def test_the_vertex_bootstrap_keeps_the_mean_of_arcs_and_weights():
    res = nb.VertexBootstrap(KINDS["weighted directed"], MEAN_ENTRY).fit(n_boot=2000, rng=0)
    assert abs(res.bias.item()) < 4 * res.bse.item() / np.sqrt(2000)


@pytest.mark.parametrize("kind", ["directed", "two-mode"])
def test_other_methods_refuse_and_name_one_that_suits(kind):
    network = KINDS[kind]
    for method in (
        nb.LocalBootstrap,
        nb.HistogramBootstrap,
        nb.ParametricBootstrap,
        nb.MultiplierBootstrap,
        nb.EdgeworthExpansion,
        nb.SubgraphSamplingBootstrap,
    ):
        with pytest.raises(ValueError, match=f"is {kind}.*VertexBootstrap"):
            method(network, MEAN_ENTRY)
    for function in nb.latent_distribution_test, nb.graph_matching_distance:
        with pytest.raises(ValueError, match=f"is {kind}.*two_sample_test"):
            function(network, network)
    with pytest.raises(ValueError, match="NetworkBootstrap"):
        nb.latent_group_test(network, "group")


def test_a_function_finds_weights_in_the_draws_of_a_model_that_has_none():
    res = nb.HistogramBootstrap(KINDS["weighted"], MEAN_ENTRY).fit(**OPTIONS)
    assert abs(res.bias.item()) < res.bse.item()


def test_graph_matching_ignores_weights():
    graph = nx.karate_club_graph()
    assert nb.graph_matching_distance(graph, nb.Network(graph, weight=None)) == 0


@pytest.mark.parametrize("kind", ["weighted directed", "two-mode"])
def test_plots_and_diagnostics_survive_saving(kind, tmp_path):
    res = nb.NetworkBootstrap(KINDS[kind], MEAN_ENTRY).fit("network", n_boot=20, rng=0)
    res.save(tmp_path / "fit.npz")
    loaded = nb.BootstrapResults.load(tmp_path / "fit.npz")
    assert loaded.diagnostics.gof.equals(res.diagnostics.gof)
    assert "Singular values" in repr(loaded.diagnostics)
    first = {"two-mode": "Degree of a row"}.get(kind, "Out-degree")
    assert loaded.plot_fit().axes[0].get_xlabel() == first
    assert loaded.plot_scree().axes[0].get_ylabel() == "Singular value"
    assert "imension 1" in loaded.plot_latent().axes[0].get_xlabel()
    plt.close("all")


@pytest.mark.parametrize("kind", ["weighted directed", "weighted two-mode"])
def test_studies_and_comparisons_take_every_kind(kind):
    def generator(rng):
        return nb.simulate.vertex_sample(KINDS[kind], 40, rng=rng)

    methods = [nb.NetworkBootstrap, nb.NetworkJackknife]
    study = nb.coverage_study(generator, "mean_weight", methods, n_trials=20, n_truth=100, rng=0)
    assert (study["coverage"] >= stats.binom.ppf(1e-4, 20, 0.92) / 20).all()
    table = nb.compare([method(KINDS[kind], "mean_weight").fit() for method in methods]).table
    np.testing.assert_allclose(table["estimate"], KINDS[kind].graph.weights.mean())


def test_reading_the_dimension_changes_no_fit():
    graph = nx.DiGraph(nx.random_geometric_graph(80, 0.25, seed=0))
    graph.remove_edges_from(list(graph.edges)[::3])
    first, second = (nb.NetworkBootstrap(graph, "transitivity") for _ in range(2))
    assert first.dim >= 1
    fits = [model.fit("network", n_boot=20, rng=0) for model in (first, second)]
    assert fits[0].replicates.equals(fits[1].replicates)
