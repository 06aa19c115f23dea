"""A term's update after a deletion equals its recomputation."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netboot as nb
from netboot.core.draw import Draw
from netboot.terms.binding import bind_terms
from netboot.variance.deletion import evaluate_without

TRUTHS = {
    "avg_clustering": nx.average_clustering,
    "eigenvalue(1)": lambda g: np.linalg.eigvalsh(nx.to_numpy_array(g, weight=None))[-1],
    "eigenvalue(1, weighted=True)": lambda g: np.linalg.eigvalsh(nx.to_numpy_array(g))[-1],
}
GRAPHS = {
    "Les Misérables": nx.convert_node_labels_to_integers(nx.les_miserables_graph()),
    "rival cliques": nx.disjoint_union(nx.complete_graph(20), nx.complete_graph(19)),
    "a hub beside a clique": nx.disjoint_union(nx.star_graph(50), nx.complete_graph(5)),
    "geometric": nx.random_geometric_graph(200, 0.1, seed=0),
    "cycle": nx.cycle_graph(40),
    "one edge": nx.disjoint_union(nx.path_graph(2), nx.empty_graph(40)),
}


@pytest.mark.parametrize("name", GRAPHS)
@given(deleted=st.sets(st.integers(0, 38), min_size=1, max_size=4))
def test_values_without_some_vertices(name, deleted):
    graph = GRAPHS[name]
    network = nb.Network(graph)
    sources = list(TRUTHS)[: 2 + network.is_weighted]
    terms, rest = bind_terms(sources, network), graph.subgraph(set(graph) - deleted)
    found = evaluate_without(terms, Draw(network.graph), np.array(list(deleted)))
    assert found == pytest.approx([TRUTHS[source](rest) for source in sources], rel=2e-5)


@pytest.mark.parametrize("source", TRUTHS)
def test_updates_give_each_vertex_its_influence(source):
    graph = GRAPHS["Les Misérables"]
    network = nb.Network(graph)
    (term,), whole = bind_terms(source, network), TRUTHS[source](graph)
    updates = [term.update(network.graph, np.array([vertex])) for vertex in graph]
    changes = np.array([TRUTHS[source](nx.restricted_view(graph, [v], [])) for v in graph]) - whole
    assert np.array(updates) - whole == pytest.approx(changes, abs=1e-4 * abs(changes).max())


def test_a_small_clique_that_outgrows_a_large_graph_is_not_missed():
    graph = nx.disjoint_union(nx.random_regular_graph(6, 5000, seed=0), nx.complete_graph(8))
    network = nb.Network(graph)
    (term,) = bind_terms("eigenvalue(1)", network)
    assert term.evaluate(Draw(network.graph)) == pytest.approx(7)
