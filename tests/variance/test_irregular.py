"""Default intervals for statistics that jump, sit on a bound or are skewed."""

import random
from functools import partial

import networkx as nx
import numpy as np
import pytest

import netboot as nb
from netboot.simulate import sbm
from tests.studies.irregular import louvain, median_degree
from tests.studies.scenarios import SCENARIOS
from tests.studies.stability import width_ratios
from tests.studies.trials import measure

LES_MISERABLES = nb.Network(nx.les_miserables_graph())


def fit(network, statistics, **options):
    return nb.NetworkBootstrap(network, statistics).fit(
        **{"n_boot": 50, "rng": 0, "n_jobs": 1} | options
    )


@pytest.mark.parametrize(
    "statistic", [nb.Statistic(louvain, "igraph"), nb.Statistic(median_degree, "sparse")]
)
def test_a_statistic_that_jumps_has_about_its_true_standard_error(statistic):
    # Deleting single vertices gives Louvain's modularity 5 times this, and the median often 0.
    random.seed(0)
    generator = partial(sbm, 100, 0.095)
    (row,) = measure(generator, [statistic], 8, 200, 0, n_boot=100).itertuples()
    assert 0.75 < row.se_ratio < 2.2  # Eight trials measure it to about a seventh.


def test_two_parts_may_be_joined_in_the_next_network():
    apart = nx.disjoint_union(*(nx.gnp_random_graph(50, 0.2, seed) for seed in (0, 1)))
    assert fit(apart, "largest_component").conf_int().iloc[0, 1] == 1
    apart.add_edges_from([(0, 50), (1, 51)])
    assert fit(apart, "largest_component").conf_int().iloc[0, 0] < 0.7


@pytest.mark.parametrize(
    ("scenario", "term"), [("bridges", "largest_component"), ("subcritical", "avg_clustering")]
)
def test_a_statistic_on_its_bound_is_covered(scenario, term):
    (row,) = measure(SCENARIOS[scenario], term, 40, 400, 0, n_boot=50).itertuples()
    assert row.coverage >= 0.85


def test_an_interval_from_a_bound_agrees_with_its_standard_error():
    results = fit(LES_MISERABLES, "largest_component + I(100 * largest_component)")
    (low, high), scaled = results.conf_int().to_numpy()
    assert low < 1 - 1.96 * results.bse.iloc[0] < high == 1
    np.testing.assert_allclose(scaled, [100 * low, 100])


@pytest.mark.parametrize(
    "graph", [nx.complete_graph(4), nx.cycle_graph(12), nx.star_graph(8), nx.petersen_graph()]
)
def test_no_interval_has_zero_width(graph):
    formula = "density + transitivity + avg_clustering + avg_path_length + diameter + randic"
    limits = fit(graph, formula + " + degree_variance + largest_component").conf_int()
    assert (limits[1] > limits[0]).all(), limits


@pytest.mark.parametrize("term", ["avg_clustering", "avg_path_length(weighted=True)"])
def test_two_lone_edges_give_no_interval_rather_than_a_point(term):
    graph = nx.empty_graph(25)
    graph.add_weighted_edges_from([(0, 1, 2.0), (2, 3, 2.1)])
    results = fit(graph, term)
    assert results.conf_int().isna().all(axis=None)
    assert "no interval" in results.summary().as_text()


def test_a_maximum_that_rests_on_unseen_hubs_gets_no_interval_and_the_reason():
    results = fit(LES_MISERABLES, "degree_centralization")
    assert results.conf_int().isna().all(axis=None)
    assert np.isnan(results.t_test("degree_centralization = 0.1").pvalue)
    assert "no interval: it rests on the largest degree" in results.summary().as_csv()
    fixed = fit(LES_MISERABLES, "degree_centralization", target="conditional")
    assert np.isfinite(fixed.conf_int()).all(axis=None)


def test_both_one_sided_bounds_of_a_skewed_count_hold():
    # Without the skewness correction, the upper bound misses 9% of the time.
    generator = partial(nb.simulate.rdpg, 30, nb.simulate.beta(0.7, 1.2))
    (row,) = measure(generator, "triangles", 400, 2000, 0, method="model-free").itertuples()
    assert max(row.low, row.high) < 0.075


def test_neither_the_seed_nor_the_order_of_the_vertices_changes_an_interval():
    terms = ["subgraph('C4')", "assortativity", "transitivity"]
    np.testing.assert_allclose(width_ratios(LES_MISERABLES, terms, 3), 1, rtol=1e-6)
    # The default rule may take a model's standard error, which can differ by a tenth either way.
    assert width_ratios(LES_MISERABLES, ["avg_path_length"], 3) < 1.3


def test_assortativity_of_a_nearly_regular_graph_is_no_less_certain_than_that_of_its_halves():
    graph = nx.random_regular_graph(6, 100, seed=0).subgraph(range(98))
    rng = np.random.default_rng(0)
    halves = [graph.subgraph(rng.choice(98, 49, replace=False).tolist()) for _ in range(60)]
    spread = np.std([nx.degree_assortativity_coefficient(half) for half in halves])
    assert 0.5 * spread < fit(graph, "assortativity").bse.item() < 1.3 * spread


def test_the_covariance_of_very_many_rows_is_refused():
    results = fit(sbm(10_001, 0.0005, rng=0), "degree", n_boot=2, debias=False)
    with pytest.raises(ValueError, match="at most 10,000 rows"):
        results.cov_params()
    assert "the 10 largest of 10,001" in results.summary().as_csv()
