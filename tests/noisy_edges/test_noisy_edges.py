import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import netboot as nb
from tests.studies.noisy_edges import TERMS, measured, trials

RATES = {"false_positive": 0.02, "false_negative": 0.2}
TRUE = nb.Network(nx.random_geometric_graph(80, 0.25, seed=0))


def measurements(count, alpha=0.02, beta=0.2, seed=0):
    rng = np.random.default_rng(seed)
    return [measured(TRUE.graph, alpha, beta, rng) for _ in range(count)]


def fit(network, statistics=None, n_boot=100, **rates):
    return nb.NoisyEdgeBootstrap(network, statistics, **rates).fit(n_boot=n_boot, rng=0, n_jobs=1)


def test_estimates_equal_the_dense_formulas():
    (network,) = measurements(1)
    z = (network.to_sparse().toarray() - 0.02) / 0.78
    np.fill_diagonal(z, 0)
    closed, paths = np.trace(z @ z @ z), (z @ z).sum() - np.trace(z @ z)
    formula = "~ density + triangles + transitivity + I(triangles / edges)"
    res = nb.NoisyEdgeBootstrap.from_formula(formula, network, **RATES).fit(rng=0)
    expected = [z.sum() / (80 * 79), closed / 6, closed / paths, closed / 3 / z.sum()]
    np.testing.assert_allclose(res.params, expected)
    pd.testing.assert_series_equal(res.diagnostics.uncorrected, nb.evaluate(network, formula))


@given(st.integers(3, 12), st.integers(0, 1000))
def test_without_errors_the_values_are_exact(n, seed):
    graph = nx.gnm_random_graph(n, n - 1, seed=seed)
    res = fit(graph, false_positive=0, false_negative=0)
    for column in (res.params, *res.conf_int().T.to_numpy()):
        np.testing.assert_allclose(column, nb.evaluate(graph, None), atol=1e-7)


@pytest.mark.parametrize("design", ["both", "α", "β", "none"])
def test_intervals_cover_the_true_network(design):
    rows = trials(TRUE, TERMS, (0.02, 0.2), design, 150, np.random.default_rng(0))
    assert rows["coverage"].min() >= stats.binom.ppf(1e-4, 150, 0.95) / 150
    assert rows["width"].between(0.8, 1.25).all()
    assert not rows["refused"].any()


def test_drawn_networks_give_the_exact_standard_error():
    """A larger count with no weight sends the triangles down the other path."""
    terms = {"exact": "triangles", "drawn": "I(triangles + 0 * subgraph('star3', induced=False))"}
    sparse_truth = nb.Network(nx.barabasi_albert_graph(200, 3, seed=0))
    network = measured(sparse_truth.graph, 0.05, 0.2, np.random.default_rng(0))
    res = fit(network, terms, n_boot=1200, false_positive=0.05, false_negative=0.2)
    assert res.bse["drawn"] == pytest.approx(res.bse["exact"], rel=0.2)


def test_a_small_terms_interval_ignores_the_seed_and_the_other_terms():
    networks = measurements(3)
    alone = nb.NoisyEdgeBootstrap(networks, "~ transitivity").fit(rng=5).conf_int()
    beside = fit(networks, "~ assortativity + transitivity + edges").conf_int()
    np.testing.assert_allclose(beside.loc[["transitivity"]], alone)


def test_more_measurements_narrow_the_intervals():
    networks = measurements(5)
    errors = [fit(networks[:count], "~ edges + triangles", **RATES).bse for count in (1, 3, 5)]
    assert (np.diff(errors, axis=0) < 0).all()


def test_measurements_are_matched_by_label_in_any_form():
    networks = measurements(3)
    expected = fit(networks).params
    shuffled = networks[1].subgraph(np.random.default_rng(0).permutation(80))
    dense = [each.to_sparse().toarray() for each in networks]
    mixed = (networks[0].to_sparse(), shuffled.to_networkx(), networks[2])
    for form in (mixed, dense, np.array(dense), np.array(dense).tolist()):
        np.testing.assert_allclose(fit(form).params, expected)
    for one in (dense[0].tolist(), list(dense[0]), [dense[0]]):
        np.testing.assert_allclose(fit(one, **RATES).params, fit(networks[0], **RATES).params)


def test_the_summary_survives_saving_and_names_its_target(tmp_path):
    res = fit(measurements(2), false_positive=0.02)
    res.save(tmp_path / "fit.npz")
    text = nb.BootstrapResults.load(tmp_path / "fit.npz").summary().as_text()
    assert text == res.summary().as_text() == pickle.loads(pickle.dumps(res)).summary().as_text()
    assert all(words in text for words in ("uncorrected", "true network", "false_negative"))
    assert "population" not in text
    rates = res.diagnostics.error_rates(alpha=1e-4)
    assert list(rates["method"]) == ["given", "estimated"]
    assert rates["lower"].iloc[1] < 0.2 < rates["upper"].iloc[1]


def test_results_work_with_the_other_tools():
    first, second = (fit(each, n_boot=2000, **RATES) for each in measurements(2))
    plain = nb.NetworkJackknife(first.model.network).fit()
    assert "targets differ" in nb.compare(first, plain).summary().as_text()
    assert nb.two_sample_test(first, second, paired=True).pvalues.min() > 1e-4
    gaps = (first.replicates.cov() - first.cov_params()) / np.outer(first.bse, first.bse)
    assert (gaps.abs() < 4 * (2 / 2000) ** 0.5).all(axis=None)
    assert first.bias.isna().all()


def test_triangles_that_may_all_have_been_missed():
    res = fit(nx.path_graph(30), "~ triangles", false_positive=0, false_negative=0.3)
    lower, upper = res.conf_int().iloc[0]
    assert lower == 0
    assert (1 - 0.7**3) ** upper == pytest.approx(0.025)


def test_a_complete_network_is_possible_if_no_edge_is_missed():
    res = fit(nx.complete_graph(8), "~ density", false_positive=0.1, false_negative=0)
    assert res.params.item() == pytest.approx(1)


def test_an_uncertain_denominator_widens_a_ratio():
    triples = nb.Network(nx.caveman_graph(33, 3))
    rows = trials(triples, "transitivity", (0.05, 0.3), "both", 400, np.random.default_rng(0))
    assert rows["coverage"].item() >= stats.binom.ppf(1e-4, 400, 0.95) / 400


def test_it_stays_sparse():
    n = 100_000
    ring = sparse.diags_array([1.0] * 4, offsets=[-2, -1, 1, 2], shape=(n, n))
    truth, rng = nb.Network(ring).graph, np.random.default_rng(0)
    networks = [measured(truth, 1e-6, 0.2, rng) for _ in range(2)]
    fit(measurements(2), false_negative=0.2)
    tracemalloc.start()
    res = fit(networks, "~ transitivity", false_negative=0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert res.params.item() == pytest.approx(0.5, abs=4 * res.bse.item())


def unequal_errors():
    """Half of the edges are always seen, and the others seldom."""
    rng, upper = np.random.default_rng(0), np.triu(np.ones((150, 150)), 1)
    chances = upper * rng.choice([0.01, 0.4, 1.0], upper.shape, p=[0.8, 0.1, 0.1])
    return [(seen := rng.random(upper.shape) < chances) | seen.T for _ in range(5)]


@pytest.mark.parametrize(
    ("network", "rates", "message"),
    [
        (TRUE, {}, "cannot be identified from one"),
        (TRUE, {"false_positive": 0.01}, "cannot be identified from one"),
        (measurements(2), {}, "cannot be identified from two"),
        ([nx.gnp_random_graph(60, 0.2, seed=s) for s in range(3)], {}, "unrelated"),
        ([nx.complete_graph(5)] * 3, {}, "cannot be identified"),
        (TRUE, {"false_positive": 0.3, "false_negative": 0.1}, "contradict false_positive"),
        (TRUE, {"false_positive": 0, "false_negative": 0.9}, "contradict false_negative"),
        (TRUE, {"false_positive": 0, "false_negative": 0.7}, "contradict.*outside its range"),
        (measurements(2, 0.001, 0.05), {"false_positive": 0.06}, "contradict.*would have to be"),
        (measurements(2), {"false_positive": 0, "false_negative": 0.02}, "contradict.*less often"),
        (measurements(3, 0.1), {"false_positive": 0.001}, "contradict false_positive"),
        (unequal_errors(), {}, "harder to observe"),
        ([*measurements(1), *measurements(2, 0.1, seed=1)], {}, "contradict equal error rates"),
        (TRUE, {"false_positive": 0.5, "false_negative": 0.5}, "add up"),
        (TRUE, {"false_positive": -0.1, "false_negative": 0.5}, "at least 0"),
        (TRUE, {"false_positive": np.nan, "false_negative": 0.5}, "at least 0"),
        ([TRUE, TRUE.subgraph(range(79))], RATES, "same vertices.*79"),
        (nx.gn_graph(20, seed=0), RATES, "directed.*symmetrize="),
        ([nx.path_graph(20), nx.gn_graph(20, seed=0)], RATES, "directed"),
        (nx.davis_southern_women_graph(), RATES, "two-mode.*NetworkBootstrap"),
    ],
)
def test_what_cannot_be_fitted_is_refused(network, rates, message):
    with pytest.raises(ValueError, match=message):
        fit(network, **rates)


@pytest.mark.parametrize(
    "term", ["avg_path_length", "degree", "homophily('club')", "mean_weight", nx.transitivity]
)
def test_terms_that_cannot_be_corrected_are_refused(term):
    with pytest.raises(ValueError, match="cannot be corrected"):
        nb.NoisyEdgeBootstrap(nx.karate_club_graph(), term, **RATES)


def test_a_rate_must_be_a_number():
    with pytest.raises(TypeError, match="false_negative must be a number"):
        nb.NoisyEdgeBootstrap(TRUE, false_positive=0.1, false_negative="0.1")


@pytest.mark.parametrize(
    ("count", "rates", "chance"),
    [
        (1, {"false_positive": 0, "false_negative": 0.002}, 1 - 0.998**20),
        (2, {"false_positive": 0}, 20 * 0.1**2 * 0.9**38),  # If one edge in ten is missed.
    ],
)
def test_one_missed_edge_among_few_is_not_ruled_out(count, rates, chance):
    true = nx.star_graph(20)
    seen = nx.restricted_view(true, [], [(0, 1)]).copy()
    res = fit([seen] * count, "~ edges + degree_variance", **rates)
    truth = nb.evaluate(true, "~ edges + degree_variance")
    assert res.t_test((np.eye(2), truth)).pvalue.min() > chance / 10
