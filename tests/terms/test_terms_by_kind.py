"""Terms on directed, weighted and two-mode networks, against networkx, igraph and brute force."""

import math
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import netboot as nb
from netboot.core.draw import Draw
from netboot.network import paths
from netboot.terms.binding import bind_terms
from netboot.terms.registry import EVERY_KIND
from netboot.terms.smooth import split_counts


def observed(source, network):
    with np.errstate(all="ignore"):
        draw = Draw(network.graph, is_observed=True)
        return np.hstack([term.evaluate(draw) for term in bind_terms(source, network)])


def random_graph(kind, n, density, seed):
    """Small whole weights, so that many paths tie. Their lengths are exact fractions."""
    if kind == "two-mode":
        graph = nx.bipartite.random_graph(n // 3 + 1, n - n // 3 - 1, density, seed)
    else:
        graph = nx.gnp_random_graph(n, density, seed, directed=kind == "directed")
    graph.add_edge(0, n - 1)
    weights = np.random.default_rng(seed).integers(1, 7, graph.size()).tolist()
    for (*_, data), weight in zip(graph.edges(data=True), weights, strict=True):
        data.update(weight=weight, length=Fraction(1, weight))
    graph.edges[0, n - 1].update(weight=2, length=Fraction(1, 2))
    return graph


def as_network(graph):
    return nb.Network(graph, directed=graph.is_directed())


def graphs(kind):
    density = st.sampled_from([0.05, 0.12, 0.25, 0.5, 0.9])
    return st.builds(random_graph, st.just(kind), st.integers(5, 13), density, st.integers(0, 999))


def by_vertex(values, g):
    return np.array([values[vertex] for vertex in g], float)


def distances(g, length):
    rows = nx.all_pairs_dijkstra_path_length(g, weight=length)
    return np.array([d for _, row in rows for d in row.values() if d], float)


def matrix(g, weight=None):
    return nx.to_numpy_array(g, weight=weight)


def table(g):
    is_column = by_vertex(dict(g.nodes(data="bipartite")), g) == 1
    return matrix(g)[~is_column][:, is_column]


def spectral_radius(g, weight):
    parts = nx.strongly_connected_components(g.to_directed())
    return max(abs(np.linalg.eigvals(matrix(g.subgraph(part), weight))).max() for part in parts)


def directed_transitivity(g):
    closed = [g.has_edge(i, k) for i, j in g.edges for k in g[j] if k != i]
    return np.mean(closed) if closed else 0


def nodf(g):
    scores = [
        100 * (a @ b) / min(a.sum(), b.sum())
        if 0 < min(a.sum(), b.sum()) < max(a.sum(), b.sum())
        else 0
        for side in (table(g), table(g).T)
        for a, b in combinations(side, 2)
    ]
    return np.mean(scores)


def barrat(g):
    return ig.Graph.from_networkx(g).transitivity_local_undirected(mode="zero", weights="weight")


def with_or_without_weights(argument, weight, length):
    truth = {
        "avg_path_length": lambda g: distances(g, length).mean(),
        "efficiency": lambda g: (1 / distances(g, length)).sum() / math.perm(len(g), 2),
        "diameter": lambda g: distances(g, length).max(),
        "eigenvalue": lambda g: spectral_radius(g, weight),
        "degree": lambda g: by_vertex(g.degree(weight=weight), g),
        "betweenness": lambda g: by_vertex(nx.betweenness_centrality(g, weight=length), g),
        "closeness": lambda g: by_vertex(nx.closeness_centrality(g, distance=length), g),
        "pagerank": lambda g: by_vertex(nx.pagerank(g, weight=weight, tol=1e-13, max_iter=999), g),
    }
    outward = f"closeness(weighted={bool(weight)}, direction='out')"
    return {name + argument: function for name, function in truth.items()} | {
        outward: lambda g: truth["closeness"](g.reverse() if g.is_directed() else g)
    }


ON_EVERY_KIND = {
    **with_or_without_weights("", None, None),
    **with_or_without_weights("(weighted=True)", "weight", "length"),
    "edges": nx.number_of_edges,
    "mean_degree": lambda g: by_vertex(g.degree, g).mean(),
    "degree_variance": lambda g: by_vertex(g.degree, g).var(),
    "largest_component": lambda g: max(map(len, nx.connected_components(nx.Graph(g)))) / len(g),
    "mean_weight": lambda g: g.size("weight") / g.size(),
    "mean_strength": lambda g: by_vertex(g.degree(weight="weight"), g).mean(),
    "strength": lambda g: by_vertex(g.degree(weight="weight"), g),
    "coreness": lambda g: by_vertex(nx.core_number(g), g),
}
TRUTH_BY_KIND = {
    "undirected": ON_EVERY_KIND
    | {
        "local_clustering(weighted=True)": barrat,
        "avg_clustering(weighted=True)": lambda g: np.mean(barrat(g)),
        "eigenvalue(2, weighted=True)": lambda g: np.linalg.eigvalsh(matrix(g, "weight"))[-2],
    },
    "directed": ON_EVERY_KIND
    | {
        "density": nx.density,
        "reciprocity": nx.reciprocity,
        "transitivity": directed_transitivity,
        "triad_census": lambda g: np.divide([*nx.triadic_census(g).values()], math.comb(len(g), 3)),
        "triad('120C')": lambda g: nx.triadic_census(g)["120C"] / math.comb(len(g), 3),
        "indegree_variance": lambda g: by_vertex(g.in_degree, g).var(),
        "outdegree_variance": lambda g: by_vertex(g.out_degree, g).var(),
        "indegree": lambda g: by_vertex(g.in_degree, g),
        "outdegree": lambda g: by_vertex(g.out_degree, g),
        "indegree(weighted=True)": lambda g: by_vertex(g.in_degree(weight="weight"), g),
        "outdegree(weighted=True)": lambda g: by_vertex(g.out_degree(weight="weight"), g),
        "local_clustering": lambda g: by_vertex(nx.clustering(g), g),
        "avg_clustering": nx.average_clustering,
        "largest_component(strong=True)": lambda g: (
            max(map(len, nx.strongly_connected_components(g))) / len(g)
        ),
    },
    "two-mode": ON_EVERY_KIND
    | {
        "density": lambda g: table(g).mean(),
        "closure": nx.bipartite.robins_alexander_clustering,
        "nestedness": nodf,
        "eigenvalue(2)": lambda g: np.linalg.svd(table(g))[1][1],
    },
}


def check_against_truth(graph, kind):
    network = as_network(graph)
    assert network.graph.kind == kind
    for source, truth in TRUTH_BY_KIND[kind].items():
        assert_allclose(observed(source, network), truth(graph), 1e-8, 1e-9, err_msg=source)


@pytest.mark.parametrize("kind", EVERY_KIND)
@given(data=st.data())
def test_terms_match_networkx(kind, data):
    check_against_truth(data.draw(graphs(kind)), kind)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_kernels_that_pause_at_every_step_agree(kind, monkeypatch):
    monkeypatch.setattr("netboot.compiled.pacing.STEPS_PER_CALL", 1)
    check_against_truth(random_graph(kind, 37, 0.12, seed=1), kind)


@pytest.mark.parametrize("kind", EVERY_KIND)
@given(data=st.data())
def test_a_share_is_what_deleting_the_vertex_takes_away(kind, data):
    network = as_network(data.draw(graphs(kind)))
    terms, _ = split_counts(bind_terms(list(TRUTH_BY_KIND[kind]), network))
    whole, vertices = Draw(network.graph), np.arange(network.n_nodes)
    rests = [whole.induced(np.delete(vertices, vertex)) for vertex in vertices]
    for count in {count for term in terms for count in term.counts}:
        assert_allclose(count.without_each(whole), [*map(count.total, rests)], err_msg=repr(count))
        in_strata = [count.shares(whole)[stratum].sum() for stratum in network.graph.by_mode]
        assert_allclose(in_strata, np.multiply(count.orders(whole.size), count.total(whole)))


def plain_covariance(whole, a, b, orders):
    """The unbiased estimate: the totals' product, less its mean over disjoint sets of vertices."""
    choices = map(combinations, whole.graph.by_mode, orders)
    sets = [np.concatenate(parts) for parts in product(*choices)]
    members = np.array([np.isin(np.arange(whole.graph.n), each) for each in sets])
    parts = np.array([[count.total(whole.induced(each)) for each in sets] for count in (a, b)])
    disjoint = ~(members @ members.T)
    of_means = parts[0] @ disjoint @ parts[1] / disjoint.sum() / parts.mean(axis=1).prod()
    return a.total(whole) * b.total(whole) * (1 - of_means)


@pytest.mark.parametrize(
    ("kind", "n", "formula", "orders"),
    [
        ("directed", 8, "transitivity + degree_variance + triad('111D')", [3]),
        ("two-mode", 9, "closure + degree_variance", [2, 2]),
    ],
)
def test_covariance_formulas_match_brute_force(kind, n, formula, orders):
    network = as_network(random_graph(kind, n, 0.55, seed=2))
    whole = Draw(network.graph)
    counts = {count for term in bind_terms(formula, network) for count in term.counts}
    for a, b in combinations_with_replacement(counts, 2):
        parts = a.covariance_parts(b, whole) or b.covariance_parts(a, whole)
        assert sum(parts) == pytest.approx(plain_covariance(whole, a, b, orders)), (a, b)


@pytest.mark.parametrize(
    ("kind", "formula"), [("directed", "transitivity + triad('030C')"), ("two-mode", "closure")]
)
def test_single_vertices_explain_nothing_when_edges_are_independent(kind, formula):
    found = []
    for seed in range(150):
        network = as_network(random_graph(kind, 18, 0.4, seed))
        counts = [count for term in bind_terms(formula, network) for count in term.counts]
        found.append([count.covariance_parts(count, Draw(network.graph)) for count in counts])
    first_order, remainder = np.mean(found, axis=0).T
    assert (abs(first_order) < 0.15 * remainder).all()


@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("kind", EVERY_KIND)
@given(data=st.data())
def test_eigenvector_centrality_is_a_leading_eigenvector(kind, weight, data):
    graph = data.draw(graphs(kind))
    source, value = f"eigenvector_centrality({bool(weight)})", spectral_radius(graph, weight)
    if value == 0:
        with pytest.raises(ValueError, match=r"no cycle.*pagerank"):
            observed(source, as_network(graph))
        return
    vector = observed(source, as_network(graph))
    assert vector.min() >= 0
    assert vector @ vector == pytest.approx(1)
    assert_allclose(vector @ matrix(graph, weight), value * vector, atol=1e-7)


@pytest.mark.parametrize(
    "parts",
    [
        [nx.path_graph(9), nx.complete_graph(4), nx.empty_graph(2)],
        [nx.cycle_graph(5), nx.star_graph(4), nx.path_graph(3), nx.cycle_graph(3)],
        [nx.path_graph(2)] * 300,
        [nx.gnp_random_graph(450, 0.02, seed=0), nx.complete_graph(5)],
    ],
    ids=["the smaller leads", "unlike ties", "many ties", "large"],
)
def test_eigenvector_centrality_of_a_disconnected_network(parts):
    graph = nx.disjoint_union_all(parts)
    expected = by_vertex(nx.eigenvector_centrality(graph, max_iter=999, tol=1e-13), graph)
    found = observed("eigenvector_centrality", nb.Network(graph))
    assert_allclose(found, expected, atol=1e-7)
    assert ((found == 0) == (expected < 1e-8)).all()


@pytest.mark.parametrize("n", [40, 150])
def test_a_directed_cycle_with_a_chord(n):
    graph = nx.cycle_graph(n, nx.DiGraph)
    graph.add_edge(0, n // 2)
    assert observed("eigenvalue", as_network(graph)) == pytest.approx(spectral_radius(graph, None))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_sampled_sources_come_close(kind, weighted):
    rng = np.random.default_rng(0)
    ends = (1200 * rng.random((2, 5000)) ** [[2], [1]]).astype(int)
    edges = pd.DataFrame({"from": ends[0], "to": ends[1], "weight": rng.lognormal(size=5000)})
    graph = nb.Network.from_edgelist(edges, directed=kind == "directed").graph
    exact, sampled = (paths.summarize_distances(graph, each, weighted) for each in (False, True))
    assert sampled[:3] == pytest.approx(exact[:3], rel=0.02)
    assert 0.7 * exact.longest < sampled.longest <= exact.longest * (1 + 1e-12)


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("email-Eu-core.txt", {"directed": True}),
        ("polblogs.gml", {}),
        ("drosophila_left.csv", {}),
        ("got-edges.csv", {}),
        ("asnr_337.graphml", {}),
    ],
)
def test_real_networks_match_igraph(shared_data, file, options):
    network = nb.read_network(shared_data / file, **options)
    graph, n = network.to_igraph(), network.n_nodes
    expected = {"coreness": graph.coreness(), "degree": graph.degree()}
    for weights in [None, "weight"][: 1 + network.is_weighted]:
        lengths, argument = weights and 1 / np.array(graph.es[weights]), f"({bool(weights)})"
        pairs = math.perm(n - 1, 2) / (1 if network.is_directed else 2)
        expected["betweenness" + argument] = np.divide(graph.betweenness(weights=lengths), pairs)
        expected["pagerank" + argument] = graph.pagerank(weights=weights)
        expected["avg_path_length" + argument] = graph.average_path_length(weights=lengths)
        expected["diameter" + argument] = graph.diameter(weights=lengths)
    if network.is_directed:
        expected["reciprocity"] = graph.reciprocity()
        expected["triad_census"] = np.divide(tuple(graph.triad_census()), math.comb(n, 3))
    for source, value in expected.items():
        assert_allclose(observed(source, network), value, 1e-8, 1e-12, err_msg=source)


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("undirected", ["density", "triangle_density", "transitivity"]),
        ("directed", ["density", "reciprocity", "transitivity"]),
        ("two-mode", ["density", "closure"]),
    ],
)
def test_the_default_statistics_suit_the_kind(kind, rows):
    results = nb.NetworkBootstrap(random_graph(kind, 30, 0.3, seed=0)).fit(rng=0)
    assert results.params.index.tolist() == rows
    assert (results.bse > 0).all()
    assert "weights were not used" in results.summary().as_csv()


@pytest.mark.parametrize(
    ("kind", "source", "message"),
    [
        ("undirected", "reciprocity", "for directed networks.*directed=True"),
        ("undirected", "indegree", "Use degree instead"),
        ("undirected", "nestedness", "two_mode=True"),
        ("directed", "closure", "Use transitivity instead.*two_mode=True"),
        ("directed", "triangles", "triad_census.*symmetrize="),
        ("directed", "eigenvalue(2)", "complex"),
        ("directed", "avg_clustering(weighted=True)", "undirected"),
        ("directed", "triad('031')", "'030T'"),
        ("two-mode", "transitivity", "Use closure instead.*two_mode=False"),
        ("two-mode", "pagerank(weighted='weight')", "True, False"),
    ],
)
def test_an_unsuited_term_names_the_way_out(kind, source, message):
    with pytest.raises(ValueError, match=message):
        nb.NetworkBootstrap(random_graph(kind, 12, 0.4, seed=0), source)


def test_weighted_terms_need_positive_weights():
    graph = random_graph("undirected", 12, 0.4, seed=0)
    weighted, plain = nb.Network(graph), nb.Network(graph, weight=None)
    graph.edges[0, 11]["weight"] = -2
    negative = nb.Network(graph)
    for source in TRUTH_BY_KIND["undirected"]:
        uses_weights = "weight" in source.replace("weighted=False", "") or "strength" in source
        assert bind_terms(source, weighted)[0].uses_weights == uses_weights
        for network, message in ((plain, "has none.*weight="), (negative, "-2.*threshold=0")):
            if uses_weights:
                with pytest.raises(ValueError, match=message):
                    bind_terms(source, network)
            else:
                assert_allclose(observed(source, network), observed(source, weighted))


def test_all_paths_are_refused_where_they_are_out_of_reach(monkeypatch):
    monkeypatch.setattr(paths, "EXACT_ONCE", 1e6)
    with pytest.raises(ValueError, match=r"out of reach.*pagerank"):
        nb.NetworkBootstrap(nx.path_graph(3000), "betweenness")
