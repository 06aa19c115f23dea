"""Users' functions of a network."""

from collections import Counter
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netboot as nb

KARATE = nx.karate_club_graph()
FAMILIES = nx.florentine_families_graph()


def fit(statistics, network=KARATE, method="network", **options):
    model = nb.NetworkBootstrap(network, statistics)
    return model.fit(method, **{"n_boot": 30, "rng": 0, "n_jobs": 1} | options)


@pytest.mark.parametrize("method", ["auto", "network"])
def test_every_form_of_input_gives_the_built_in_result(method):
    def of_matrix(a):
        a = (a > 0).astype(float)
        degrees = a.sum(axis=0)
        return np.mean((a @ a * a).sum(axis=0) / np.maximum(degrees * (degrees - 1), 1))

    statistics = [
        "avg_clustering",
        nb.Statistic(nx.average_clustering, bounds=(0, 1)),
        nb.Statistic(lambda g: g.transitivity_avglocal_undirected("zero"), "igraph", bounds=(0, 1)),
        nb.Statistic(of_matrix, "sparse", bounds=(0, 1)),
        nb.Statistic(of_matrix, "dense", bounds=(0, 1)),
    ]
    results = fit(statistics, method=method)
    for table in (results.params, results.bse, results.replicates.T):
        assert_allclose(table.iloc[1:], table.iloc[[0] * 4])


def test_names():
    statistics = [nx.density, len, lambda g: 1, lambda g: 2, partial(nx.transitivity), "edges"]
    names = ["density", "len", "statistic", "statistic_2", "transitivity", "edges"]
    assert list(fit(statistics).params.index) == names
    assert list(fit({"a": len, "b": "edges"}).params.items()) == [("a", 34), ("b", 78)]
    assert list(fit(nb.Statistic(len, name="size")).params.index) == ["size"]


@pytest.mark.parametrize(
    ("wrap", "keys"),
    [
        (list, "01"),
        (tuple, "01"),
        (np.array, "01"),
        (lambda v: {"m": v[0], "d": v[1]}, "md"),
        (lambda v: dict(list(zip("md", v, strict=True))[:: 1 if v[0] % 2 == 0 else -1]), "md"),
        (lambda v: pd.Series(v, ["m", "d"]), "md"),
    ],
)
def test_vectors_and_mappings(wrap, keys):
    results = fit({"f": lambda g: wrap([g.size(), nx.density(g)]), "m": "edges", "d": "density"})
    assert list(results.params.index[:2]) == [f"f[{key}]" for key in keys]
    assert_allclose(results.replicates.iloc[:, :2], results.replicates.iloc[:, 2:])


def test_a_counter_is_zero_where_it_has_no_key():
    results = fit({"f": lambda g: Counter(degree for _, degree in g.degree)})
    assert results.params["f[17]"] == 1
    assert results.replicates["f[17]"].min() == 0
    assert results.replicates.notna().all(axis=None)


@pytest.mark.parametrize(
    "function",
    [
        lambda g: dict(sorted(g.degree)),
        lambda g: pd.Series(dict(g.degree)).sort_values(),
        nx.degree,
        nb.Statistic(lambda a: a.sum(axis=0), "sparse"),
        nb.Statistic(lambda g: g.degree(), "igraph"),
    ],
)
@pytest.mark.parametrize("graph", [FAMILIES, nx.Graph([(0, 2), (2, 1), (2, 3), (3, 1), (4, 0)])])
def test_per_vertex_values_keep_their_labels(function, graph):
    results = fit({"own": function, "degree": "degree"}, graph, target="conditional")
    table = results.vertex_intervals("own")
    assert table["estimate"].to_dict() == dict(graph.degree)
    builtin, ranks = results.vertex_intervals("degree"), ["rank_lower", "rank_upper"]
    assert_allclose(table["std_err"], builtin["std_err"])
    # Only the built-in term knows its upper bound, which bends its scale a little.
    assert_allclose(table[ranks], builtin[ranks], atol=1)


@pytest.mark.parametrize("statistic", [nx.clustering, "degree"])
def test_per_vertex_values_need_fixed_vertices(statistic):
    with pytest.raises(ValueError, match="target='conditional'"):
        fit(["density", statistic])


def test_a_vector_that_happens_to_be_as_long_as_the_network():
    with pytest.warns(nb.NetbootWarning, match="as many values as there are vertices"):
        results = fit({"f": lambda g: sorted(degree for _, degree in g.degree)}, FAMILIES)
    assert results.params["f[14]"] == 6


@pytest.mark.parametrize(
    "options", [{}, {"method": "auto"}, {"target": "conditional"}, {"condition": "connected"}]
)
def test_attributes_follow_their_vertices(options):
    cliques = nb.simulate.sbm(30, [[1, 0.1], [0.1, 1]], rng=0)

    def within(g):
        return sum(g.nodes[u]["block"] == g.nodes[v]["block"] for u, v in g.edges) / g.size()

    def by_igraph(g):
        return np.mean([g.vs[u]["block"] == g.vs[v]["block"] for u, v in g.get_edgelist()])

    statistics = [within, nb.Statistic(by_igraph, "igraph"), "I(nodematch(block) / edges)"]
    results = fit(statistics, cliques, **options)
    assert results.replicates.min(axis=None) > 0.75
    assert_allclose(results.replicates["within"], results.replicates["by_igraph"])
    if "method" not in options:
        assert_allclose(results.replicates["within"], results.replicates.iloc[:, 2])


@pytest.mark.parametrize(
    "vandal",
    [
        lambda g: ([g.nodes[v].clear() for v in g] and g.clear()) or 0,
        nb.Statistic(lambda a: a.indices.fill(0) or a.data.fill(0) or 0, "sparse"),
        nb.Statistic(lambda g: g.delete_vertices() or 0, "igraph"),
    ],
)
def test_a_function_may_change_its_argument(vandal):
    others = {
        "a": "homophily(club)",
        "b": lambda g: nx.attribute_assortativity_coefficient(g, "club"),
    }
    alone, beside = fit(others), fit({"vandal": vandal, **others})
    pd.testing.assert_frame_equal(alone.replicates, beside.replicates[["a", "b"]])


@pytest.mark.parametrize("wrap", [float, lambda x: [x], lambda x: {"a": x}])
@pytest.mark.parametrize("undefined", [np.nan, np.inf])
def test_undefined_replicates_are_counted_and_reported(wrap, undefined):
    with pytest.warns(nb.NetbootWarning, match=r"even.* (was|were) NaN"):
        results = fit(
            {"m": "edges", "even": lambda g: undefined if g.size() % 2 else wrap(g.size())}
        )
    is_odd = results.replicates["m"] % 2 == 1
    assert results.replicates.iloc[:, 1].isna().tolist() == is_odd.tolist()
    assert f"{is_odd.sum()} of 30 replicates were NaN" in results.summary().as_csv()
    for method in ("auto", "normal", "percentile", "basic", "bca", "studentized"):
        assert results.conf_int(method=method).notna().all(axis=None)
    assert results.cov_params().notna().all(axis=None)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda g: 1 / 0, "failed on the observed network: ZeroDivisionError"),
        (nx.diameter, "failed on a resampled network: NetworkXError"),
        (lambda g: np.nan, "is undefined"),
        (lambda g: 1.0 if g.size() == 78 else np.nan, "NaN on almost every replicate"),
        (lambda g: None, "real number"),
        (lambda g: "1.5", "real number"),
        (lambda g: ["1.5", "2"], "real number"),
        (lambda g: 1j, "real number"),
        (lambda g: g, "real number"),
        (lambda g: {1, 2}, "real number"),
        (lambda g: (1, [2, 3]), "real number"),
        (lambda g: {"a": [2, 3], "b": [4, 5]}, "one number for each key"),
        (lambda g: pd.Series([1, 2], ["a", "a"]), "one number for each key"),
        (lambda g: [], "no values"),
        (nx.degree_histogram, "values on a resampled network, but 18"),
        (nb.Statistic(len, bounds=(0, 1)), "outside its bounds"),
    ],
)
def test_errors_name_the_statistic(function, message):
    with pytest.raises(ValueError, match=f"'mine'.*{message}"):
        fit({"mine": function}, n_boot=12)


def test_bounds_hold_the_interval():
    def rare(g):
        return np.mean([degree > 12 for _, degree in g.degree])

    limits = fit(
        {"free": nb.Statistic(rare, bounds=(None, None)), "held": nb.Statistic(rare, bounds=(0, 1))}
    ).conf_int(0.001)
    assert limits.loc["free", 0] < 0 < limits.loc["held", 0]


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (["len"], {}, "callable"),
        ([len, "scipy"], {}, "input"),
        ([len], {"bounds": (1, 0)}, "bounds"),
        ([len], {"bounds": 1}, "bounds"),
        ([len], {"bounds": (0, 1, 2)}, "bounds"),
    ],
)
def test_bad_arguments(arguments, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        nb.Statistic(*arguments, **keywords)


def test_a_dense_matrix_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="input='sparse'"):
        nb.NetworkBootstrap(nx.path_graph(30_001), nb.Statistic(np.sum, "dense"))


@pytest.mark.parametrize(
    ("function", "upper"),
    [(nx.average_clustering, 1), (nx.density, 1), (lambda g: g.size() / len(g) / 3, np.inf)],
)
def test_a_share_shows_its_upper_bound(function, upper):
    (row,) = fit([function], nx.karate_club_graph()).record.estimates
    assert (row.term.support.lower, row.term.support.upper) == (0, upper)
