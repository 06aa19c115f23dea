import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from netboot.motifs.motif import K3, P3, Motif, density_expansion
from tests.motif_truth import ALL_MOTIFS, ATLAS, COUNTED, edge_products, ordered_tuples


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        *((f"K{order}", nx.complete_graph(order)) for order in (2, 3, 4, 5)),
        *((f"P{order}", nx.path_graph(order)) for order in (3, 4, 5)),
        *((f"C{order}", nx.cycle_graph(order)) for order in (4, 5)),
        *((f"star{leaves}", nx.star_graph(leaves)) for leaves in (3, 4)),
        ("paw", nx.lollipop_graph(3, 1)),
        ("diamond", nx.diamond_graph()),
    ],
)
def test_names(name, shape):
    assert Motif.parse(name) == Motif.parse(shape.edges)
    assert str(Motif.parse(shape.edges)) == name


def test_properties_match_networkx():
    assert len(set(ALL_MOTIFS)) == 2 + 4 + 11 + 34
    for motif, shape in zip(ALL_MOTIFS, ATLAS, strict=True):
        assert motif.n_automorphisms == len(list(nx.vf2pp_all_isomorphisms(shape, shape)))
        assert pickle.loads(pickle.dumps(motif)) == motif
        joined = nx.Graph(shape.edges)
        is_cycle = any(nx.is_isomorphic(joined, nx.cycle_graph(order)) for order in (3, 4, 5))
        assert motif.is_forest_or_cycle == (nx.is_forest(shape) or is_cycle)


@given(st.sampled_from(ALL_MOTIFS), st.permutations(["a", 7, (1, 2), None, 2.5]))
def test_labels_directions_and_repeats_do_not_matter(motif, labels):
    edges = [(labels[b], labels[a]) for a, b in motif.edges]
    assert Motif.parse(edges[::-1] + edges[:1], order=motif.order) == motif


def test_an_array_is_an_edge_list():
    assert Motif.parse(np.array([[5, 6], [6, 7]])) == P3


@pytest.mark.parametrize(
    ("shape", "order", "error", "message"),
    [
        ("K6", None, ValueError, "Unknown subgraph 'K6'.*diamond"),
        (3, None, TypeError, "edge list"),
        ([], None, ValueError, "order="),
        ([(0, 0)], None, ValueError, "loops"),
        ([(0, 1, 2)], None, ValueError, "pair"),
        ((0, 1), None, ValueError, "pair"),
        (["ab"], None, ValueError, "pair"),
        ([([0], [1])], None, ValueError, "pair"),
        (nx.path_graph(6).edges, None, ValueError, "at most 5"),
        (K3, 6, ValueError, "at most 5"),
        ("K3", 2, ValueError, "at least 3"),
        ("K3", 4.0, TypeError, "integer"),
    ],
)
def test_bad_shapes(shape, order, error, message):
    with pytest.raises(error, match=message):
        Motif.parse(shape, order=order)


def symmetric_probabilities(n):
    upper = np.triu(np.random.default_rng(0).random((n, n)), 1)
    return upper + upper.T


def test_kernel_and_density_expansion_match_brute_force():
    matrix = symmetric_probabilities(6)
    plain = {m: edge_products(matrix, m, ordered_tuples(6, m.order)).mean() for m in ALL_MOTIFS}
    for motif in ALL_MOTIFS:
        sets = np.array(list(combinations(range(6), motif.order)))
        assert_allclose(motif.kernel(matrix[sets[:, :, None], sets[:, None]]).mean(), plain[motif])

        tuples = ordered_tuples(6, motif.order)
        exactly = edge_products(matrix, motif, tuples)
        for a, b in set(combinations(range(motif.order), 2)) - set(motif.edges):
            exactly *= 1 - matrix[tuples[:, a], tuples[:, b]]
        induced_density = exactly.sum() / motif.n_automorphisms / len(sets)
        for induced, truth in ((True, induced_density), (False, plain[motif])):
            constant, coefficients = density_expansion(motif, induced)
            assert set(coefficients) <= set(COUNTED)
            expanded = constant + sum(value * plain[m] for m, value in coefficients.items())
            assert expanded == pytest.approx(truth, abs=1e-12)
