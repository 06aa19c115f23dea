"""Networks from groups and events, against plain computation."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import netboot as nb

INDICES = ["count", "simple-ratio", "half-weight"]
LISTS = [["Ada", "Ben", "Cy"], ["Ben", "Ada"], ["Di"], ["Cy", "Di"]]
TABLE = pd.DataFrame(
    [[1, 1, 1, 0], [1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1]], columns=["Ada", "Ben", "Cy", "Di"]
)
EVENTS = pd.DataFrame(
    {"day": [1, 1, 1, 2, 2, 3], "a": list("xyxxzx"), "b": list("yxzyyx"), "min": [5, 1, 2, 3, 4, 9]}
)


def dense(network):
    return network.to_sparse().toarray()


def projected(table, index):
    weights = np.zeros((table.shape[1],) * 2)
    for (i, a), (j, b) in combinations(enumerate(table.T), 2):
        if together := np.sum(a & b):
            over = {"count": 1, "simple-ratio": np.sum(a | b), "half-weight": (sum(a) + sum(b)) / 2}
            weights[i, j] = weights[j, i] = together / over[index]
    return weights


@given(st.integers(0, 1000), st.sampled_from(INDICES), st.sampled_from([None, 0.3, 1]))
def test_each_subset_of_groups_gives_its_own_projection(seed, index, threshold):
    rng = np.random.default_rng(seed)
    table = rng.random((9, 7)) < 0.4
    network = nb.Network(nb.Network.from_groups(table, index=index), threshold=threshold)

    def expected(rows, columns=slice(None)):
        weights = projected(table[rows][:, columns], index)
        return weights * (weights > (threshold or 0))

    np.testing.assert_allclose(dense(network), expected(slice(None)))
    np.testing.assert_allclose(dense(network.subgraph([4, 1, 2])), expected(slice(None), [4, 1, 2]))
    observations, order = network.observations, rng.permutation(9)
    np.testing.assert_allclose(
        observations.graph_without(order[:3]).to_dense(True), expected(order[3:])
    )
    for group, effects in enumerate(observations.deletion_effects().toarray()):
        change = expected(slice(None)) - expected(np.arange(9) != group)
        np.testing.assert_allclose(effects, change[observations.pairs.edges], atol=1e-12)


@pytest.mark.parametrize(
    "build",
    [
        lambda: nb.Network.from_groups(TABLE),
        lambda: nb.Network.from_groups(TABLE > 0),
        lambda: nb.Network.from_groups(LISTS),
        lambda: nb.Network.from_groups(dict(zip("wxyz", map(set, LISTS), strict=True))),
        lambda: nb.Network.from_groups([[*each, each[0]] for each in LISTS]),
        lambda: nb.Network.from_groups(TABLE.to_numpy().tolist()).with_labels(TABLE.columns),
        lambda: nb.Network.from_groups(sparse.csc_matrix(TABLE)).with_labels(TABLE.columns),
        lambda: nb.Network.from_groups(
            pd.Series(LISTS, name="who").explode().reset_index(), group="index", member="who"
        ),
        lambda: nb.Network.from_biadjacency(TABLE).project(),
        lambda: nb.Network.from_biadjacency(TABLE.T).project("rows"),
    ],
)
def test_every_form_gives_the_same_network(build):
    network = build()
    assert (network.n_observations, network.labels.tolist()) == (4, list(TABLE))
    np.testing.assert_array_equal(dense(network), projected(TABLE.to_numpy() > 0, "count"))


def test_a_projection_is_that_of_networkx_and_keeps_its_modes_attributes():
    graph = nx.davis_southern_women_graph()
    women = graph.graph["top"]
    nx.set_node_attributes(graph, {name: len(name) for name in women}, "letters")
    network = nb.Network(graph).project("rows")
    expected = nx.bipartite.weighted_projected_graph(graph, women)
    np.testing.assert_array_equal(dense(network), nx.to_numpy_array(expected, women))
    assert network.attributes.to_dict("list") == {"letters": list(map(len, women))}
    assert nb.Network(graph).n_observations is None


@pytest.mark.parametrize(
    ("options", "whole", "without_first_day"),
    [
        ({"directed": False}, {"xy": 9, "xz": 2, "yz": 4}, {"xy": 3, "yz": 4}),
        ({"directed": False, "weight": "repeats"}, {"xy": 3, "xz": 1, "yz": 1}, {"xy": 1, "yz": 1}),
        ({"directed": False, "threshold": 3.5}, {"xy": 9, "yz": 4}, {"yz": 4}),
        (
            {"symmetrize": "either", "weight": None},
            dict.fromkeys(["xy", "xz", "yz"], 1),
            {"xy": 1, "yz": 1},
        ),
        ({"directed": True}, {"xy": 8, "yx": 1, "xz": 2, "zy": 4}, {"xy": 3, "zy": 4}),
    ],
)
def test_events_add_up(options, whole, without_first_day, tmp_path):
    def edges(graph):
        matrix = graph.to_dense(True) if graph.directed else np.triu(graph.to_dense(True))
        return {"xyz"[i] + "xyz"[j]: matrix[i, j] for i, j in zip(*matrix.nonzero(), strict=True)}

    before = EVENTS.copy()
    EVENTS.to_csv(tmp_path / "events.csv", index=False)
    for network in (
        nb.Network.from_edgelist(EVENTS, observation="day", **options),
        nb.read_network(tmp_path / "events.csv", observation="day", **options),
    ):
        assert network.n_observations == 3
        assert edges(network.graph) == whole
        assert edges(network.subgraph(list("xyz")).graph) == whole
        assert edges(network.observations.graph_without(np.array([0]))) == without_first_day
    pd.testing.assert_frame_equal(EVENTS, before)


def test_events_that_are_listed_in_both_directions_count_once():
    events = pd.DataFrame({"a": [1, 2, 1, 2], "b": [2, 1, 2, 1], "day": [1, 1, 2, 2], "weight": 3})
    assert dense(nb.Network.from_edgelist(events, observation="day")).max() == 6


def test_the_flocks_have_their_published_sums(shared_data):
    flocks = pd.read_csv(shared_data / "wytham-flocks.csv", index_col=0)
    for index, total in zip(INDICES, [23519, 423.8813, 717.2384], strict=True):
        network = nb.Network.from_groups(flocks, index=index)
        assert (network.n_edges, dense(network).sum() / 2) == (3137, pytest.approx(total))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: nb.Network.from_groups(2 * TABLE), "0 or 1.*2 for 'Ada'"),
        (lambda: nb.Network.from_groups(TABLE.where(TABLE > 0)), "0 or 1.*nan"),
        (lambda: nb.Network.from_groups(TABLE.assign(flock="a")), "make it the index"),
        (lambda: nb.Network.from_groups(EVENTS, group="day"), "two of the columns"),
        (lambda: nb.Network.from_groups(["Ada", "Ben"]), "a list of members"),
        (lambda: nb.Network.from_groups([["Ada", None]]), "missing member"),
        (lambda: nb.Network.from_groups([]), "0 groups"),
        (lambda: nb.Network.from_groups(LISTS, index="jaccard"), "half-weight"),
        (lambda: nb.Network.from_groups(np.ones((1, 20_000))), "20,000 members"),
        (lambda: nb.Network.from_biadjacency(2 * TABLE).project(), "weight=None"),
        (lambda: nb.Network(nx.path_graph(3)).project(), "two-mode"),
        (lambda: nb.Network.from_edgelist(EVENTS, "a", "b", observation="week"), "'day'"),
        (lambda: nb.Network(nb.Network.from_groups(LISTS), directed=True), "when you build"),
        (lambda: nb.NetworkBootstrap(nb.Network.from_groups(LISTS)).fit(), "4 observations"),
        (
            lambda: nb.Network.from_groups(np.ones((9, 5))).with_data(
                pd.DataFrame({"x": range(9)})
            ),
            "transpose",
        ),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
