"""The tests of no association that homophily, modularity and assortativity bring."""

from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import netboot as nb
from netboot.core.draw import Draw
from netboot.terms.association import permutation_test
from netboot.terms.association.edge_residuals import Residuals
from netboot.terms.association.permutation_test import gamma_score
from netboot.terms.association.similarity import Product, SameGroup
from netboot.terms.binding import bind_terms
from tests.studies.mixing import active_groups, pvalues_of
from tests.terms.test_attribute_terms import KINDS, network_of

KARATE = nb.Network(nx.karate_club_graph())


def null_of(source, network, values=None):
    network = nb.Network(network).with_data(None if values is None else pd.DataFrame({"a": values}))
    (term,), draw = bind_terms(source, network), Draw(network.graph)
    return term.evaluate(draw), term.null_test(draw)


def test_the_karate_club_is_plainly_divided():
    model = nb.NetworkBootstrap(KARATE, "homophily(club) + modularity(club, weighted=True)")
    first, second = (model.fit(rng=seed).pvalues for seed in (0, 1))
    assert (first < 0.001).all()
    assert first.equals(second)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("measure", [SameGroup, Product])
def test_moments_match_plain_matrices(kind, measure):
    network = network_of(kind, 15, 0.5, 0)
    fit = Residuals.of(network.graph, network.graph.weights)
    w, apart = network.to_sparse().toarray(), 1 - np.eye(15)
    w = np.triu(w) if kind == "two-mode" else w
    residuals = w - np.outer(fit.sending, fit.receiving) * apart
    noise = np.outer(fit.sending_noise, fit.receiving_noise) * apart
    for axis in (0, 1):
        assert residuals.sum(axis) == pytest.approx(np.zeros(15), abs=1e-5)
        assert noise.sum(axis) == pytest.approx(np.sum(residuals**2, axis))
    assert fit.reciprocity == pytest.approx(np.sum(residuals * residuals.T) / noise.sum())

    a = network.groups("a")[0]
    labels, similar = (a * 1.0, np.outer(a, a)) if measure is Product else (a, a[:, None] == a)
    p, q = fit.sending / fit.sending.sum(), fit.receiving / fit.receiving.sum()
    centred = similar - (similar @ q)[:, None] - p @ similar + p @ similar @ q
    expected = np.sum(residuals * similar), np.sum(noise * centred**2)
    assert np.ravel(measure(fit).moments(labels[None])) == pytest.approx(expected)
    ends = fit.tails, fit.heads
    assert measure(fit).centred(labels, *ends) == pytest.approx(centred[ends])


def test_p_values_are_uniform_over_all_labellings():
    graph = nx.gnp_random_graph(11, 0.4, seed=1)
    groups = (np.isin(range(11), chosen) for chosen in combinations(range(11), 3))
    values, nulls = zip(*(null_of("modularity(a)", graph, each) for each in groups), strict=True)
    pvalues = 2 * special.ndtr(-np.abs([null.score for null in nulls]))
    for level in (0.05, 0.2, 0.5):
        # Permutations err by up to 0.02, and tied labellings move the share in steps.
        assert np.mean(pvalues <= level) == pytest.approx(level, abs=0.02 + level / 8)
    assert np.mean(values) < -0.03
    assert np.mean([null.mean for null in nulls]) == pytest.approx(np.mean(values))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("source", "shares"), [("homophily(a)", [1] * 10), ("assortativity(a)", None)]
)
def test_level_without_shuffles_where_groups_differ_in_degree(kind, source, shares, monkeypatch):
    monkeypatch.setattr(permutation_test, "_MAX_COST", 0)
    generator = partial(active_groups, kind, 90, 0.08, False, shares)
    pvalues = pvalues_of(generator, source, 150)
    assert np.sum(pvalues < 0.05) <= stats.binom(150, 0.05).isf(1e-4)
    # The mean of uniform p-values has the standard error 0.024. The design effect only raises it.
    assert 0.41 < pvalues.mean() < 0.64


def test_one_edge_in_a_tiny_group_is_no_more_surprising_than_it_is():
    n = 20_000
    score = null_of("homophily(a)", nx.cycle_graph(n), np.isin(range(n), [0, 1, 50, 90]))[1].score
    assert 0.1 < 2 * special.ndtr(-score) / (6 * 2 / n) < 10


def test_a_network_that_its_degrees_determine_is_no_evidence():
    value, null = null_of("homophily(a)", nx.complete_graph(9), np.arange(9) % 2)
    assert (null.mean, null.score) == pytest.approx((value, 0))


def test_tastes_that_cancel_do_not_push_the_interval_off_the_truth():
    """Half of the vertices prefer their own group, and half the other.

    Coverage is about 0.92, with a Monte Carlo error of 0.035. Without the design effect it fails.
    """
    rng, limits, values = np.random.default_rng(0), [], []
    for _ in range(60):
        group, taste = rng.choice([-1, 1], (2, 80))
        chances = 0.3 * (1 + np.outer(group, group) * np.add.outer(taste, taste) / 2)
        upper = np.triu(rng.random((80, 80)) < chances, 1)
        model = nb.NetworkBootstrap(upper | upper.T, "homophily(a)", pd.DataFrame({"a": group}))
        results = model.fit("model-free", n_boot=2)
        limits.append(results.conf_int().iloc[0])
        values.append(results.params.item())
    lower, upper = np.transpose(limits)
    assert np.mean((lower <= np.mean(values)) & (np.mean(values) <= upper)) > 0.75


def test_assortativity_covers_on_samples_of_a_network_with_hubs():
    network = nb.Network(nx.les_miserables_graph(), weight=None)
    study = nb.coverage_study(
        lambda rng: nb.simulate.vertex_sample(network, 77, rng=rng),
        "assortativity",
        {"default": {"method": "model-free"}},
        n_trials=30,
        n_truth=300,
        n_boot=2,
        rng=0,
        n_jobs=1,
    )
    assert study["coverage"].item() > 0.65  # Four Monte Carlo errors below 0.9.


def test_a_small_group_may_have_missed_ties():
    """None of the four is joined to another. The interval must allow for three such ties."""
    graph, group = nx.circulant_graph(80, [1, 2]), np.isin(range(80), [0, 20, 40, 60])
    data = pd.DataFrame({"a": group})
    results = nb.NetworkBootstrap(graph, "homophily(a)", data).fit("model-free", n_boot=2)
    graph.add_edges_from([(0, 20), (20, 40), (40, 60)])
    assert results.conf_int().iloc[0, 1] > null_of("homophily(a)", graph, group)[0]


def test_gamma_scores():
    assert gamma_score(-2.5, 0.0) == pytest.approx(-2.5, abs=1e-4)
    chi_squared = stats.chi2(1).sf(1 + 3 * np.sqrt(2))
    assert 2 * special.ndtr(-gamma_score(3, np.sqrt(8))) == pytest.approx(chi_squared)
    assert (np.diff([gamma_score(z, 0.1) for z in range(30, 90)]) > 0).all()
