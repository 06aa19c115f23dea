"""Null draws are uniform: each against a full enumeration of the graphs that it may give."""

from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import stats

from netboot._util.seeds import Seed
from netboot.network.dyad_index import pair_numbers, pairs_at, unordered_pairs_at
from netboot.network.graph import Graph
from netboot.null_tests import rewired
from netboot.null_tests.null_models import null_sampler

MODES = np.array([False, True, True, False, True, False, True])


def build(n, kind, edges, **values):
    ends = tuple(np.array(edges, np.int32).reshape(-1, 2).T.copy())
    modes = np.resize(MODES, n) if kind == "two-mode" else None
    return Graph(n, directed=kind == "directed", modes=modes, edges=ends, **values)


def all_pairs(n, kind):
    if kind == "directed":
        return list(permutations(range(n), 2))
    modes = np.resize(MODES, n)
    return [
        (u, v) for u, v in combinations(range(n), 2) if kind != "two-mode" or modes[u] ^ modes[v]
    ]


def edge_set(graph):
    pairs = zip(*(ends.tolist() for ends in graph.edges), strict=True)
    return frozenset(pairs if graph.directed else (tuple(sorted(pair)) for pair in pairs))


def kept_by(null, kind, edges):
    if null == "degree" and kind == "directed":
        return Counter(u for u, _ in edges), Counter(v for _, v in edges)
    if null == "degree":
        return Counter(end for edge in edges for end in edge)
    return len(edges), null == "dyads" and sum((v, u) in edges for u, v in edges)


DEGREE_CASES = [
    (6, "undirected", [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)]),
    (4, "undirected", [(0, 1), (2, 3)]),
    (5, "undirected", [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4), (0, 2)]),  # Over half of all pairs.
    (3, "directed", [(0, 1), (1, 2), (2, 0)]),  # No swap of two arcs leads to its reverse.
    (5, "directed", [(0, 1), (1, 2), (2, 0), (3, 0), (3, 1), (3, 2)]),
    (5, "directed", [(0, 1), (1, 0), (1, 2), (2, 3), (3, 4)]),
    (4, "directed", [(0, 1), (1, 0), (1, 2), (2, 3), (3, 0), (3, 2), (0, 2)]),
    (7, "two-mode", [(0, 1), (0, 2), (3, 4), (5, 6), (1, 3)]),
    (7, "two-mode", [(0, 1), (0, 2), (0, 4), (3, 4), (5, 6), (1, 3), (2, 5)]),
]
OTHER_CASES = [
    ("edges", 4, "undirected", [(0, 1), (0, 2), (2, 3)]),
    ("edges", 3, "directed", [(0, 1), (1, 0)]),
    ("edges", 5, "two-mode", [(0, 1), (2, 3)]),
    ("dyads", 4, "directed", [(0, 1), (1, 0), (2, 3)]),
]


def assert_uniform(null, n, kind, edges):
    kept = kept_by(null, kind, edges)
    graphs = combinations(all_pairs(n, kind), len(edges))
    allowed = {frozenset(each) for each in graphs if kept_by(null, kind, each) == kept}
    sampler, keys = null_sampler(build(n, kind, edges), null, Seed(1)), Seed(1).keys(range(1500))
    drawn = Counter(edge_set(sampler.draw(key).graph) for key in keys)
    assert set(drawn) == allowed
    assert len(allowed) > 1
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-5


@pytest.mark.parametrize(("is_hashed", "case"), list(product([False, True], DEGREE_CASES)))
def test_draws_with_the_same_degrees_are_uniform(is_hashed, case, monkeypatch):
    monkeypatch.setattr(rewired, "_MAX_WORDS", 0 if is_hashed else 10**6)
    assert_uniform("degree", *case)


@pytest.mark.parametrize("case", OTHER_CASES)
def test_draws_with_the_same_edges_or_dyads_are_uniform(case):
    assert_uniform(*case)


@st.composite
def graphs(draw):
    n, kind = (
        draw(st.integers(2, 40)),
        draw(st.sampled_from(["undirected", "directed", "two-mode"])),
    )
    pairs, rng = all_pairs(n, kind), np.random.default_rng(draw(st.integers(0, 99)))
    count = draw(st.integers(1, len(pairs)))
    return build(n, kind, rng.permutation(pairs)[:count], weights=np.arange(1.0, count + 1))


@given(graphs())
def test_a_draw_is_a_simple_graph_that_keeps_what_it_should(graph):
    for null in ("degree", "edges", "dyads"):
        drawn = null_sampler(graph, null, Seed(0)).draw(np.uint64(7)).graph
        assert drawn.kind == graph.kind
        assert len(edge_set(drawn)) == drawn.n_edges
        assert edge_set(drawn) <= set(all_pairs(graph.n, graph.kind))
        assert kept_by(null, graph.kind, edge_set(drawn)) == kept_by(
            null, graph.kind, edge_set(graph)
        )
        assert_array_equal(np.sort(drawn.weights), graph.weights)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_the_table_and_the_pauses_do_not_change_a_draw(kind, monkeypatch):
    """Large enough for both tables to be read ahead."""
    n, rng = 2500, np.random.default_rng(0)
    empty = build(n, kind, [])
    graph = build(n, kind, np.transpose(pairs_at(empty, rng.choice(empty.n_pairs, 20_000, False))))
    plain = rewired.RewiredSampler.fit(graph, Seed(0))
    first = edge_set(plain.draw(np.uint64(1)).graph)
    monkeypatch.setattr(rewired, "_MAX_WORDS", 0)
    monkeypatch.setattr(rewired, "_STEPS_PER_CALL", 999)
    hashed = rewired.RewiredSampler.fit(graph, Seed(0))
    assert (plain.is_hashed, hashed.is_hashed) == (False, True)
    assert edge_set(hashed.draw(np.uint64(1)).graph) == first
    assert len(first & edge_set(graph)) < 0.02 * graph.n_edges


@given(graphs())
def test_pairs_and_their_numbers(graph):
    every = build(graph.n, graph.kind, np.transpose(pairs_at(graph, np.arange(graph.n_pairs))))
    assert edge_set(every) == set(all_pairs(graph.n, graph.kind))
    assert_array_equal(pair_numbers(every), np.arange(graph.n_pairs))


def test_pairs_among_very_many_vertices():
    high = 2**31 - 1
    low_ends, high_ends = unordered_pairs_at(high * (high - 1) // 2 + np.array([-1, 0]))
    assert (low_ends.tolist(), high_ends.tolist()) == ([high - 2, 0], [high - 1, high])
