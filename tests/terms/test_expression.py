"""What an expression in I(...) knows of itself: its range, its null, and how it grows with n."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netboot as nb
from netboot.core.draw import Draw
from netboot.terms.binding import bind_terms

KARATE = nb.Network(nx.karate_club_graph(), weight=None)


def observed(expression, network=KARATE):
    (term,) = bind_terms(f"I({expression})", network)
    with np.errstate(all="ignore"):
        return term.observe(Draw(network.graph, is_observed=True))


def fit(network, statistics):
    return nb.NetworkBootstrap(network, statistics).fit(n_boot=100, rng=0, n_jobs=1)


@pytest.mark.parametrize(
    ("expression", "lower", "upper"),
    [
        ("100 * largest_component", 0, 100),
        ("1 - density", 0, 1),
        ("transitivity - density", -1, 1),
        ("triangles / edges", 0, math.inf),
        ("1 / -density", -math.inf, -1),
        ("1 / assortativity", -math.inf, math.inf),
        ("1 / avg_path_length", 0, 1),
        ("assortativity ** 2", 0, 1),
        ("log(density)", -math.inf, 0),
        ("2 ** assortativity", 0.5, 2),
        ("sqrt(4 * assortativity)", 0, 2),
    ],
)
def test_ranges(expression, lower, upper):
    support = observed(expression)[0].support
    assert (support.lower, support.upper) == (lower, upper)


EXPRESSIONS = st.recursive(
    st.sampled_from(["density", "assortativity", "avg_path_length", "triangles", "2", "0.5"]),
    lambda parts: (
        st.builds("({} {} {})".format, parts, st.sampled_from([*"+-*/", "**"]), parts)
        | st.builds("{}({})".format, st.sampled_from(["-", "log", "exp", "sqrt"]), parts)
    ),
    max_leaves=5,
)


@given(st.lists(EXPRESSIONS, min_size=8, max_size=8))
def test_a_value_lies_in_its_range(expressions):
    for expression in filter(lambda text: "i" in text or "avg" in text, expressions):
        term, value = observed(expression)
        assert not np.isfinite(value) or term.support.lower <= value <= term.support.upper


@pytest.mark.parametrize("network", [nx.les_miserables_graph(), nx.gnp_random_graph(60, 0.04, 1)])
def test_a_change_of_units_changes_only_the_units(network):
    results = fit(network, "~ largest_component + I(100 * largest_component)")
    share, percent = results.conf_int().to_numpy()
    np.testing.assert_allclose(percent, 100 * share, rtol=1e-6)
    assert 0 < percent[0] < percent[1] <= 100


@pytest.mark.parametrize(
    ("expression", "tests_zero"),
    [
        ("transitivity - density", True),
        ("100 * (transitivity - density) / density", True),
        ("transitivity / density - 1", True),
        ("log(transitivity / density)", True),
        ("log(transitivity) - log(density)", True),
        ("density - 0.1", True),
        ("-assortativity / 2", True),
        ("1 - density", False),
        ("-density", False),
        ("log(density)", False),
        ("log(triangles)", False),
        ("2 * eigenvalue(2)", False),
        ("(transitivity - density) ** 3", False),
        ("(transitivity - density) * (density - 0.1)", False),
        ("assortativity * homophily(club)", False),
        ("density / assortativity", False),
        ("mmd(club) - energy(club)", False),
    ],
)
def test_which_expressions_have_a_null_at_zero(expression, tests_zero):
    assert bind_terms(f"I({expression})", KARATE)[0].tests_zero == tests_zero


@pytest.mark.parametrize("term", ["homophily(club)", "energy(club)"])
def test_a_multiple_of_a_term_has_its_test(term):
    pvalues = fit(KARATE, f"~ {term} + I(-100 * {term})").pvalues
    assert pvalues.iloc[1] == pytest.approx(pvalues.iloc[0])


@pytest.mark.parametrize(
    ("expression", "is_free"),
    [
        ("nodematch(club) / edges", True),
        ("transitivity / density", True),
        ("log(nodematch(club)) - log(edges)", True),
        ("nodematch(club) / (edges - nodematch(club) / 2)", True),
        ("avg_clustering * I(nodematch(club) / edges)", True),
        ("triangles / edges", False),
        ("nodematch(club) / (edges + 1)", False),
        ("mean_degree / edges", False),
        ("edges - nodematch(club)", False),
        ("avg_path_length / diameter", False),
    ],
)
def test_which_expressions_are_free_of_n(expression, is_free):
    assert (observed(expression)[0].across_sizes is None) == is_free


def test_a_count_of_zero_hides_no_factor():
    assert observed("triangles / edges", nb.Network(nx.path_graph(9)))[0].across_sizes
