import pickle
import tracemalloc

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import netboot as nb
from netboot.null_tests.null_test import null_test

KARATE = nx.karate_club_graph()


def run(network, statistics, data=None, **options):
    return null_test(network, statistics, data, **{"rng": 0, "n_jobs": 1} | options)


def test_the_same_edges_give_a_hypergeometric_count():
    test = run(KARATE, "nodematch(club)", null="edges", n_draws=4000)
    truth = stats.hypergeom(34 * 33 // 2, 17 * 16, 78)
    assert test.null_mean.item() == pytest.approx(truth.mean(), abs=4 * truth.std() / 4000**0.5)
    assert test.null_std.item() == pytest.approx(truth.std(), rel=4 / 8000**0.5)
    assert test.zscores.item() == pytest.approx(
        (67 - truth.mean()) / truth.std(), rel=4 / 8000**0.5
    )
    assert test.pvalues.item() == 2 / 4001


@pytest.mark.parametrize(
    ("alternative", "pvalue"), [("larger", 0.1), ("smaller", 1.0), ("two-sided", 0.2)]
)
def test_p_values_count_ties(alternative, pvalue):
    """Of the 20 ways to halve a path of 6, two leave four edges within the halves."""
    data = pd.DataFrame({"half": list("aaabbb")})
    options = {"null": "labels", "n_draws": 3000, "alternative": alternative}
    test = run(nx.path_graph(6), "~ nodematch(half) + I(nodematch(half) / 3)", data, **options)
    np.testing.assert_allclose(test.pvalues, pvalue, atol=4 * 2 * (0.1 * 0.9 / 3000) ** 0.5)


@pytest.mark.parametrize("null", ["degree", "edges", "dyads", "labels"])
def test_a_function_sees_the_labels_attributes_and_weights(null):
    graph = nx.relabel_nodes(KARATE, lambda vertex: f"v{vertex}")
    clubs = dict(graph.nodes(data="club"))
    statistics = {
        "built in": "nodematch(club)",
        "attributes": lambda g: sum(g.nodes[u]["club"] == g.nodes[v]["club"] for u, v in g.edges),
        "labels": lambda g: sum(clubs[u] == clubs[v] for u, v in g.edges),
        "weight": lambda g: g.size("weight"),
    }
    draws = run(graph, statistics, null=null, n_draws=20).replicates
    assert draws["built in"].nunique() > 1
    assert draws["built in"].equals(draws["attributes"])
    assert draws["built in"].equals(draws["labels"])
    assert (draws["weight"] == graph.size("weight")).all()


def test_what_a_null_fixes_is_not_tested():
    network = nb.simulate.directed(40, coupling=0.7, rng=0)
    terms = "~ reciprocity + indegree_variance + outdegree"
    degree, dyads = (run(network, terms, null=null, n_draws=99) for null in ("degree", "dyads"))
    assert degree.pvalues["reciprocity"] == dyads.pvalues["indegree_variance"] == 0.02
    assert (degree.pvalues.drop("reciprocity") == 1).all()
    assert dyads.pvalues["reciprocity"] == 1
    assert np.isnan(dyads.zscores["reciprocity"])
    assert "cannot test it" in " ".join(str(dyads.summary()).split())


def test_two_modes_keep_their_vertices_when_labels_are_shuffled():
    def rows_to_columns(graph):
        modes = dict(graph.nodes(data="bipartite"))
        return sum(modes[u] != modes[v] for u, v in graph.edges)

    test = run(nx.davis_southern_women_graph(), [rows_to_columns], null="labels", n_draws=20)
    assert (test.replicates == 89).all(axis=None)


def test_terms_of_latent_positions():
    assert run(KARATE, "energy(club)", null="labels", n_draws=39).pvalues.item() == 0.05


def test_one_seed_gives_one_result_on_any_workers():
    alone = run(KARATE, "transitivity", n_draws=50)
    with joblib.parallel_config("threading"):
        assert_frame_equal(
            run(KARATE, "transitivity", n_draws=50, n_jobs=2).replicates, alone.replicates
        )
    assert_frame_equal(pickle.loads(pickle.dumps(alone)).summary_frame(), alone.summary_frame())


def test_undefined_draws_are_left_out():
    def length(graph):
        return nx.average_shortest_path_length(graph) if nx.is_connected(graph) else np.nan

    test = run(nx.cycle_graph(9), [length], n_draws=50)
    assert 0 < test.replicates.count().item() < 50
    assert test.pvalues.item() == 1
    assert "left out" in str(test.summary())
    with pytest.raises(ValueError, match=r"drawn from the null.*return NaN"):
        run(nx.cycle_graph(9), [nx.average_shortest_path_length], n_draws=50)


@pytest.mark.parametrize(
    ("statistics", "options", "message"),
    [
        ("density", {"null": "degrees"}, "null must be one of"),
        ("density", {"alternative": "up"}, "alternative must be one of"),
        ("density", {"n_draws": 1}, "at least 2"),
        ("density", {"n_draws": 10**9}, "Lower n_draws"),
        ("density", {"null": "labels"}, "uses no vertex attribute"),
        ("I(log(density - 1))", {}, "undefined"),
    ],
)
def test_bad_input(statistics, options, message):
    with pytest.raises(ValueError, match=message):
        run(KARATE, statistics, **options)


def test_the_summary_and_the_figure():
    test = run(KARATE, {"<b>": "triangles", "$x": "density"}, n_draws=30)
    assert "&lt;b&gt;" in test.summary().as_html()
    assert "An interval from a fit answers another" in test.summary().as_html()
    counted, fixed = test.plot_distribution().axes
    for axis in (counted, fixed):
        assert sum(bar.get_height() for bar in axis.patches) == 30
    assert counted.lines[0].get_xdata()[0] == 45
    with pytest.raises(ValueError, match="terms must name some of"):
        test.plot_distribution("triangle")


def test_the_summary_says_when_a_pvalue_is_the_least_possible():
    graph = nx.les_miserables_graph()
    assert "below 0.02" in nb.null_test(graph, "triangles", n_draws=99, rng=0).summary().as_csv()
    assert "below" not in nb.null_test(graph, "edges", n_draws=99, rng=0).summary().as_csv()


@pytest.mark.parametrize("null", ["degree", "edges", "dyads", "labels"])
def test_terms_whose_values_are_whole_numbers(null):
    test = run(KARATE, "~ coreness + degree", null=null, n_draws=30)
    assert test.params.tolist() == [*nx.core_number(KARATE).values(), *dict(KARATE.degree).values()]
    np.testing.assert_allclose(test.null_mean, test.replicates.mean())
    np.testing.assert_allclose(test.null_std, test.replicates.std())
    assert test.pvalues["degree[33]"] == (1 if null == "degree" else pytest.approx(0.1, abs=0.25))


def test_a_test_of_every_vertex_keeps_one_table_and_shows_the_largest():
    network = nb.simulate.sbm(5000, 0.001, rng=0)
    str(run(KARATE, "degree", null="edges", n_draws=2).summary())
    tracemalloc.start()
    test = run(network, "degree", null="edges", n_draws=999)
    summary = test.summary()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * 999 * 5000 * 8
    assert summary.tables[1].stubs[0] == test.params.idxmax()
    assert len(summary.tables[1].stubs) == 10
    assert "10 largest of 5,000" in summary.as_csv()
    assert "For degree, it is" in test.describe()


def test_draws_that_never_vary_give_no_z_score():
    graph = nx.disjoint_union(nx.complete_graph(3), nx.empty_graph(300))
    test = run(graph, "triangle_density", null="edges", n_draws=19)
    assert (test.null_std.item(), test.pvalues.item()) == (0, 0.1)
    assert test.zscores.isna().all()


def test_units_change_no_test():
    test = run(KARATE, "~ triangles + I(1e170 * triangles) + I(1e-170 * triangles)", n_draws=30)
    assert test.pvalues.nunique() == 1
    np.testing.assert_allclose(test.zscores, test.zscores.iloc[0])
