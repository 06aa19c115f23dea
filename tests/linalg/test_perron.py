"""The leading eigenvector where the quick iterations could mislead, against LAPACK."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

import netboot as nb
from netboot.linalg.perron import leading_eigenvalue, leading_eigenvector


def with_weights(graph):
    weights = np.random.default_rng(0).uniform(0.5, 2, graph.size())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    return graph


def with_tail(graph, length):
    nx.add_path(graph, range(len(graph) - 1, len(graph) + length))
    return graph


GRAPHS = {
    "hubs": nx.barabasi_albert_graph(600, 2, seed=0),
    "scores of every magnitude": nx.lollipop_graph(12, 8),
    "a small gap": nx.grid_2d_graph(25, 20),
    "a long path": nx.path_graph(301),
    "a ring with shortcuts": nx.connected_watts_strogatz_graph(600, 4, 0.01, seed=1),
    "a long tree": nx.random_labeled_tree(700, seed=1),
    "two modes": nx.bipartite.random_graph(60, 200, 0.08, seed=0),
    "a hub in the largest, and a small one that leads": nx.disjoint_union(
        nx.star_graph(20), nx.complete_graph(7)
    ),
    "small parts beside the largest": nx.gnp_random_graph(500, 0.004, seed=0),
    "arcs in and out of the core": nx.gnp_random_graph(500, 0.004, seed=0, directed=True),
}


@pytest.mark.parametrize("kept", [2**25, 1], ids=["kept vectors", "too large to keep"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_leading_pair(name, weighted, kept, monkeypatch):
    monkeypatch.setattr("netboot.linalg.perron._MAX_KEPT", kept)
    network = nb.Network(with_weights(GRAPHS[name].copy()), weight="auto" if weighted else None)
    matrix = network.to_sparse().toarray().T
    values, vectors = (np.linalg.eig if network.is_directed else np.linalg.eigh)(matrix)
    first = values.real.argmax()
    assert leading_eigenvalue(network.graph, weighted, 1e-9) == pytest.approx(values[first].real)
    assert_allclose(leading_eigenvector(network.graph, weighted), abs(vectors[:, first]), atol=2e-7)


def test_every_vertex_that_the_core_reaches_has_a_score():
    graph = with_tail(nx.complete_graph(6, nx.DiGraph), 60)
    graph.add_edge(66, 0)
    vector = leading_eigenvector(nb.Network(graph).graph, weighted=False)
    assert (vector[:66] > 0).all()
    assert vector[66] == 0


def test_a_smaller_component_downstream_leads():
    graph = nx.disjoint_union(nx.cycle_graph(30, nx.DiGraph), nx.complete_graph(3, nx.DiGraph))
    graph.add_edges_from([(0, 30), (5, 0), (9, 0)])
    vector = leading_eigenvector(nb.Network(graph).graph, weighted=False)
    assert_allclose(vector, np.r_[np.zeros(30), np.full(3, 3**-0.5)], atol=1e-8)
