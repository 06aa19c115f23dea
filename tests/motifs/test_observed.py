import math
import tracemalloc
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from netboot.motifs.motif import K3, P3, STAR4, Motif, density_expansion
from netboot.motifs.observed import total_count, vertex_counts
from netboot.motifs.ranked import K23
from netboot.motifs.workload import check_affordable, counting_seconds
from netboot.network.graph import Graph
from tests.motif_truth import CONNECTED, COUNTED, brute_vertex_counts


def from_edges(n, first, second):
    return Graph(n, edges=(np.array(first, np.int32), np.array(second, np.int32)))


def from_matrix(matrix):
    return from_edges(len(matrix), *np.nonzero(np.triu(matrix)))


def random_matrix(n, density, seed):
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < density, 1)
    return (upper | upper.T).astype(float)


def complete_bipartite(left, right):
    first, second = np.divmod(np.arange(left * right), right)
    return from_edges(left + right, first, left + second)


@pytest.mark.parametrize("density", [0, 0.3, 0.55, 0.8, 1])
@pytest.mark.parametrize("n_isolated", [0, 500])
def test_every_motif_matches_brute_force(density, n_isolated):
    matrix = random_matrix(10, density, seed=1)
    graph = from_matrix(np.pad(matrix, (n_isolated, 0)))
    assert graph.is_dense == (density > 0 and not n_isolated)
    for motif in COUNTED:
        truth = brute_vertex_counts(matrix, motif)
        assert total_count(graph, motif) == truth.sum() / motif.order, motif
        assert_array_equal(vertex_counts(graph, motif), np.pad(truth, (n_isolated, 0)), str(motif))


@given(st.integers(1, 8), st.floats(0.2, 1), st.integers(0, 999), st.permutations(COUNTED))
def test_counts_do_not_depend_on_what_was_counted_before(n, density, seed, motifs):
    matrix = random_matrix(n, density, seed)
    graph = from_matrix(matrix)
    check_affordable(graph, motifs)
    for motif in motifs + motifs[:5]:
        counts = vertex_counts(graph, motif)
        assert_array_equal(counts, brute_vertex_counts(matrix, motif), str(motif))
        counts[:] = -1


def assert_matches_igraph(network):
    n = network.vcount()
    graph = from_edges(n, *zip(*network.get_edgelist(), strict=True))
    truth = {order: network.motifs_randesu(order) for order in (3, 4, 5)}
    for motif in CONNECTED[1:]:
        _, coefficients = density_expansion(motif, induced=True)
        density = sum(
            coefficient * total_count(graph, denser) / denser.copies_in_complete(n)
            for denser, coefficient in coefficients.items()
        )
        expected = truth[motif.order][igraph.Graph(motif.edges).isoclass()]
        assert density * math.comb(n, motif.order) == pytest.approx(expected, abs=1e-5), motif
        assert vertex_counts(graph, motif).sum() == motif.order * total_count(graph, motif)


@pytest.mark.parametrize("name", ["dolphins", "football"])
def test_public_networks_match_igraph(shared_data, name):
    assert_matches_igraph(igraph.Graph.from_networkx(nx.read_gml(shared_data / f"{name}.gml")))


def test_karate_club_matches_igraph():
    assert_matches_igraph(igraph.Graph.Famous("Zachary"))


def test_complete_graph_with_rows_of_several_words():
    graph = from_matrix(1 - np.eye(131))
    for motif in COUNTED:
        assert_array_equal(
            vertex_counts(graph, motif), motif.copies_in_complete(131) * motif.order // 131
        )


def test_cliques_in_rows_of_several_words_match_igraph():
    matrix = random_matrix(100, 0.3, seed=2)
    matrix[0, 1:] = matrix[1:, 0] = 1
    # Leaves raise the others' degrees, so that all 99 rank above vertex 0.
    network = igraph.Graph.Adjacency(matrix.tolist(), mode="undirected")
    cliques = {order: network.cliques(order, order) for order in (4, 5)}
    first, second = np.nonzero(np.triu(matrix))
    stems = np.arange(1, 100).repeat(100)
    graph = from_edges(10_000, [*first, *stems], [*second, *range(100, 10_000)])
    for order, found in cliques.items():
        truth = np.bincount(np.ravel(found), minlength=graph.n)
        assert_array_equal(vertex_counts(graph, Motif.parse(f"K{order}")), truth)


def test_a_hub_neither_overflows_nor_leaves_rounding_errors():
    leaves = 300_000
    star = complete_bipartite(1, leaves)
    assert math.comb(leaves, 4) > 2**64
    assert total_count(star, STAR4) == pytest.approx(math.comb(leaves, 4), rel=1e-15)
    counts = vertex_counts(star, STAR4)
    assert counts[0] == pytest.approx(math.comb(leaves, 4), rel=1e-15)
    assert_array_equal(counts[1:], math.comb(leaves - 1, 3))
    for motif in COUNTED:
        if max(Counter(v for edge in motif.edges for v in edge).values()) < len(motif.edges):
            check_affordable(star, [motif])
            assert total_count(star, motif) == 0, motif
            assert not vertex_counts(star, motif).any(), motif


def test_triangles_on_one_edge_beyond_64_bits():
    pages = 2_200_000
    first, second = complete_bipartite(2, pages).edges
    book = from_edges(pages + 2, np.append(first, 0), np.append(second, 1))
    three_pages = Motif.parse(nx.complete_multipartite_graph(1, 1, 3).edges)
    assert 6 * math.comb(pages, 3) > 2**63
    assert_allclose(total_count(book, three_pages), math.comb(pages, 3), rtol=1e-15)


def test_sparse_graphs_need_no_square_array():
    n = 20_000
    ring = from_edges(n, np.tile(np.arange(n), 2), np.r_[1:n, 0, 2:n, 0, 1])
    small = nx.to_numpy_array(nx.circulant_graph(11, [1, 2]))
    for motif in CONNECTED:
        assert_array_equal(vertex_counts(ring, motif), brute_vertex_counts(small, motif)[0])
    ring.memo.clear()
    tracemalloc.start()
    for motif in COUNTED:
        vertex_counts(ring, motif)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000 * n


def test_hopeless_requests_are_refused():
    dense = from_matrix(random_matrix(2_500, 0.6, seed=0))
    check_affordable(dense, [P3, K3, STAR4, Motif.parse("P5"), Motif.parse("K4")])
    with pytest.raises(ValueError, match=r"limit is 60 seconds.*smaller subgraph"):
        check_affordable(dense, [Motif.parse("K5")])
    with pytest.raises(ValueError, match="largest degree 300,000"):
        check_affordable(complete_bipartite(3, 300_000), [K23])
    seconds = [counting_seconds(dense, [Motif.parse(name)]) for name in ("K3", "K4", "K5")]
    assert 0 < seconds[0] < seconds[1] < seconds[2]


def test_requests_beyond_the_memory_limit_are_refused(monkeypatch):
    monkeypatch.setattr("netboot.motifs.workload.MAX_GIGABYTES", 0.01)
    graph = complete_bipartite(400, 400)
    check_affordable(graph, [STAR4])
    with pytest.raises(ValueError, match=r"memory, and the limit is 0\.01 GB"):
        check_affordable(graph, [Motif.parse("K4")])
