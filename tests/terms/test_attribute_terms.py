"""Terms of vertex attributes on every kind, against networkx, igraph and plain matrices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netboot as nb
from netboot.core.draw import Draw
from netboot.terms.binding import bind_terms
from netboot.variance.jackknife import leave_out_values
from tests.studies.attributed import from_values, real, sides

KINDS = ["undirected", "directed", "two-mode"]


def network_of(kind, n, density, seed):
    rng = np.random.default_rng(seed)
    values = (rng.random((n, n)) < density) * rng.integers(1, 9, (n, n))
    values[0, -1] = values[1, -2] = 3
    data = {"a": rng.permutation(np.arange(n) % 3), "x": 1000 + rng.normal(size=n)}
    return from_values(values, kind, data, weighted=True)


networks = st.builds(
    network_of, st.sampled_from(KINDS), st.integers(9, 16), st.floats(0.2, 0.9), st.integers(0, 999)
)


def observed(source, network, draw=None):
    with np.errstate(all="ignore"):
        return [t.evaluate(draw or Draw(network.graph)) for t in bind_terms(source, network)]


def plain_values(network, weighted):
    kind, w = network.graph.kind, network.to_sparse().toarray()
    w = w if weighted else 1.0 * (w > 0)
    a, x = network.attributes["a"].to_numpy(), network.attributes["x"].to_numpy()
    same, arcs_per_edge = a[:, None] == a, 1 if kind == "directed" else 2
    chance = w.sum(1) @ same @ w.sum(0) / w.sum() ** 2
    tails, heads = np.nonzero(w)
    cov = np.cov(x[tails], x[heads], aweights=w[tails, heads])
    rows, columns = sides(kind, len(w))
    w_or_nan = np.where(np.eye(len(w)), np.nan, w)
    blocks = [
        w_or_nan[np.ix_(rows[a[rows] == g], columns[a[columns] == h])]
        for g in range(3)
        for h in range(g if kind == "undirected" else 0, 3)
    ]
    return {
        "nodematch(a": [np.sum(w * same) / arcs_per_edge],
        "nodematch(a, 1": [np.sum(w * same * (a == 1)) / arcs_per_edge],
        "homophily(a": [(np.sum(w * same) / w.sum() - chance) / (1 - chance)],
        "absdiff(x": [np.sum(w * abs(x[:, None] - x)) / w.sum()],
        "assortativity(x": [cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1])],
        "nodemix(a": [np.nanmean(block) for block in blocks if block.size],
    }


@given(networks, st.booleans())
def test_values_match_plain_matrices(network, weighted):
    for start, expected in plain_values(network, weighted).items():
        found = observed(f"{start}, {weighted=})", network)
        assert found == pytest.approx(expected, abs=1e-8), start


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(networks)
def test_values_match_networkx(network):
    g = network.to_networkx()
    groups = nx.utils.groups(dict(g.nodes(data="a"))).values()
    for source, expected in {
        "assortativity": nx.degree_assortativity_coefficient(g),
        "assortativity(x)": nx.numeric_assortativity_coefficient(g, "x"),
        "homophily(a)": nx.attribute_assortativity_coefficient(g, "a"),
        "modularity(a)": nx.community.modularity(g, groups, weight=None),
        "modularity(a, weighted=True)": nx.community.modularity(g, groups),
    }.items():
        if np.isfinite(expected):
            assert observed(source, network) == pytest.approx([expected], abs=1e-6), source


def test_values_match_igraph_on_a_real_directed_network(shared_data):
    network = real("polblogs.gml")
    g, leaning = network.to_igraph(), network.groups("value")[0].tolist()
    found = observed("assortativity + homophily(value) + modularity(value)", network)
    expected = g.assortativity_degree(), g.assortativity_nominal(leaning), g.modularity(leaning)
    assert found == pytest.approx(expected)


EVERY_TERM = (
    "assortativity + assortativity(x, weighted=True) + absdiff(x) + nodemix(a, weighted=True) + "
    "nodematch(a, 0) + homophily(a) + modularity(a, weighted=True)"
)


@pytest.mark.parametrize("kind", KINDS)
def test_values_without_each_vertex(kind):
    network = network_of(kind, 27, 0.4, 1)
    plan = nb.NetworkBootstrap(network, EVERY_TERM).fit("model-free", n_boot=2, rng=0).plan
    with np.errstate(all="ignore"):
        found = np.transpose(list(leave_out_values(plan, plan.terms).values()))
    others = (plan.observed.induced(np.delete(np.arange(27), v)) for v in range(27))
    expected = [observed(EVERY_TERM, network, draw) for draw in others]
    assert found == pytest.approx(np.array(expected), abs=1e-8, nan_ok=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["auto", "network"])
def test_every_term_has_an_interval(kind, method):
    model = nb.NetworkBootstrap(network_of(kind, 90, 0.3, 2), EVERY_TERM)
    table = model.fit(method, n_boot=20, rng=0, n_jobs=1).summary_frame()
    assert ((table["lower"] < table["estimate"]) & (table["estimate"] < table["upper"])).all()


def test_a_block_is_as_uncertain_as_a_network_of_its_own():
    network = network_of("undirected", 45, 0.3, 3)
    whole = nb.NetworkBootstrap(network, "nodemix(a)").fit("model-free", rng=0)
    members = [np.flatnonzero(network.attributes["a"] == group) for group in (0, 1)]
    between = nb.Network.from_biadjacency(network.to_sparse()[members[0]][:, members[1]])
    for row, part in (("0, 0", network.subgraph(members[0])), ("0, 1", between)):
        own = nb.NetworkBootstrap(part, "density").fit("model-free", rng=0).bse["density"]
        assert whole.bse[f"nodemix('a')[{row}]"] == pytest.approx(own)


def test_returned_arcs_tie_the_two_directions_of_a_block():
    mutual = nb.Network(network_of("undirected", 60, 0.3, 4), directed=True)
    covariance = nb.NetworkBootstrap(mutual, "nodemix(a)").fit(rng=0).cov_params()
    there, back = "nodemix('a')[0, 1]", "nodemix('a')[1, 0]"
    assert covariance.loc[there, back] == pytest.approx(covariance.loc[there, there], rel=0.1)


def test_a_block_without_edges_has_a_poisson_bound():
    graph = nx.disjoint_union(nx.cycle_graph(10), nx.cycle_graph(10))
    data = pd.DataFrame({"a": np.arange(20) // 10})
    limits = nb.NetworkBootstrap(graph, "nodemix(a)", data).fit(rng=0).conf_int()
    assert limits.loc["nodemix('a')[0, 1]"].tolist() == pytest.approx([0, 0.0369], abs=0.005)


def test_a_full_block_has_clopper_and_pearsons_limit():
    graph = nx.disjoint_union(nx.complete_graph(4), nx.cycle_graph(40))
    data = pd.DataFrame({"a": np.arange(44) >= 4})
    limits = nb.NetworkBootstrap(graph, "nodemix(a)", data).fit(rng=0).conf_int()
    assert limits.iloc[0].tolist() == pytest.approx([stats.beta(6, 1).ppf(0.025), 1])


def test_a_block_with_one_light_tie_may_have_missed_heavy_ones():
    values = 9.0 * (np.random.default_rng(0).random((60, 60)) < 0.1)
    values[:4, :4], values[0, 1] = 0, 1e-3
    network = from_values(values, "undirected", {"a": np.arange(60) >= 4}, weighted=True)
    terms = "nodemix(a, weighted=True) + nodematch(a, False, weighted=True)"
    results = nb.NetworkBootstrap(network, terms).fit(rng=0)
    bound = 9 * stats.gamma(1).ppf(0.975)
    assert results.conf_int().iloc[[0, 3], 1].tolist() == pytest.approx([bound / 6, bound], 0.01)
    assert results.t_test([1, 0, -1, 0]).pvalue > 0.5


@pytest.mark.filterwarnings("ignore::netboot.NetbootWarning")  # Some draws have no edge.
@pytest.mark.parametrize("weights", [[3.5], [3.5, 1.0], [2.0] * 6])
@pytest.mark.parametrize("target", ["population", "conditional"])
def test_a_mean_weight_needs_weights_that_vary(weights, target):
    values = np.diag(np.pad(weights, (0, 11 - len(weights))), 1)
    network = from_values(values, "undirected", {"a": range(12)}, weighted=True)
    results = nb.NetworkBootstrap(network, "mean_weight").fit(target=target, n_boot=50, rng=0)
    assert results.params.item() == np.mean(weights)
    assert results.conf_int().isna().all(axis=None)
    assert "how much weights vary" in results.describe()


def bind(source, values):
    return bind_terms(source, nb.Network(nx.cycle_graph(71)).with_data(pd.DataFrame({"a": values})))


@pytest.mark.parametrize("name", ["nodematch", "nodemix", "homophily", "modularity"])
@pytest.mark.parametrize(
    "values",
    [np.arange(71), np.arange(71) % 20 / 7, np.minimum(np.arange(71), 50) ** 2],
    ids=["ranks", "fractions", "incomes"],
)
def test_a_continuous_attribute_defines_no_groups(name, values):
    with pytest.raises(ValueError, match=r"continuous.*assortativity\('a'\)"):
        bind(f"{name}(a)", values)


def test_many_groups_are_groups():
    for values in (
        np.arange(71) % 30,
        np.arange(71) // 2 * 1.0,
        pd.Categorical(np.arange(71) % 20 / 7),
    ):
        assert bind("homophily(a)", values)[0].tests_zero


@pytest.mark.parametrize(
    ("source", "values", "message"),
    [
        ("assortativity(a)", ["x", "y"] * 35 + ["z"], r"not numeric.*homophily\('a'\)"),
        ("absdiff(a)", [np.inf] + [1.0] * 70, "infinite"),
        ("absdiff(a)", [np.nan] + [1.0] * 70, "missing for 1"),
        ("homophily(a)", list(map(str, range(71))), "defines no groups"),
        ("nodematch(a, 5)", np.arange(71) % 2, "no value 5. It has 0, 1"),
        ("nodemix(a)", np.arange(71) % 21, "at most 20 groups"),
        ("homophily(a, weighted=True)", np.arange(71) % 2, "has none"),
        ("assortativity(weighted=True)", np.arange(71), "needs an attribute"),
    ],
)
def test_unsuitable_attributes_are_named(source, values, message):
    with pytest.raises(ValueError, match=message):
        bind(source, values)
