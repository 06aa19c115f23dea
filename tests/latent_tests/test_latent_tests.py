import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import expm
from scipy.spatial.distance import cdist, pdist

import netboot as nb
from netboot.latent import discrepancy
from netboot.latent.discrepancy import group_discrepancy
from netboot.latent_tests.alignment import aligned_mmd_test
from tests.studies.latent_tests import CASES

KINDS = ["mmd", "energy"]


def reference(positions, in_first, kind):
    def kernel(distances):
        if kind == "energy":
            return -distances
        return np.exp(-(distances**2) / np.mean(pdist(positions) ** 2))

    x, y = positions[in_first], positions[~in_first]
    return kernel(pdist(x)).mean() + kernel(pdist(y)).mean() - 2 * kernel(cdist(x, y)).mean()


def two_groups(n, shift, rng):
    in_first = np.arange(n) < n // 3
    return rng.standard_normal((n, 2)) + shift * in_first[:, None], in_first


@given(st.integers(6, 40), st.floats(0, 2), st.sampled_from(KINDS), st.integers(0, 100))
def test_discrepancy_is_the_u_statistic(n, shift, kind, seed):
    rng = np.random.default_rng(seed)
    positions, in_first = two_groups(n, shift, rng)
    found = group_discrepancy(positions, in_first, kind, rng)
    assert found.value == pytest.approx(reference(positions, in_first, kind), abs=1e-10)
    assert found.influence.sum() == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shift", [0, 0.5, 3])
def test_variance_matches_simulation(kind, shift):
    rng = np.random.default_rng(0)
    found = [group_discrepancy(*two_groups(90, shift, rng), kind, rng) for _ in range(600)]
    variances = [
        f.second_order_variance + (f.influence @ f.influence if shift else 0) for f in found
    ]
    assert np.sqrt(np.mean(variances)) == pytest.approx(np.std([f.value for f in found]), rel=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_cells_stand_in_for_many_positions(kind, monkeypatch):
    rng = np.random.default_rng(0)
    positions, in_first = two_groups(1500, 0.5, rng)
    exact = group_discrepancy(positions, in_first, kind, rng)
    monkeypatch.setattr(discrepancy, "MAX_POINTS", 100)
    rough = group_discrepancy(positions, in_first, kind, rng)
    assert rough.value == pytest.approx(exact.value, rel=0.05)
    assert np.corrcoef(rough.influence, exact.influence)[0, 1] > 0.95
    assert rough.pvalue == 0.001
    null = [
        group_discrepancy(positions, rng.permutation(in_first), kind, rng, 99) for _ in range(60)
    ]
    assert np.mean([found.pvalue for found in null]) == pytest.approx(0.5, abs=4 / (12 * 60) ** 0.5)


def test_alignment_undoes_a_scaled_hyperbolic_rotation():
    rng = np.random.default_rng(0)
    x = rng.dirichlet([1, 2, 4, 1], 200)[:, :3] + [1, 0, 0]
    hidden = 3 * np.diag([1, -1, -1]) @ expm(np.array([[0, 0.3, 0.2], [-0.3, 0, 0], [0.2, 0, 0]]))
    statistic, pvalue = aligned_mmd_test(x, x @ hidden, np.array([1.0, 1, -1]), 99, rng)
    assert statistic < 1e-6
    assert pvalue == 1


@pytest.mark.parametrize("case", ["er/unlike", "balanced/alike", "groups/disassortative"])
def test_pvalues_are_uniform_under_the_null(case):
    pvalues = np.array([CASES[case](np.random.default_rng(trial)).pvalue for trial in range(100)])
    assert pvalues.mean() == pytest.approx(0.5, abs=4 / (12 * 100) ** 0.5)
    assert np.sum(pvalues <= 0.05) <= stats.binom.isf(1e-4, 100, 0.05)


@pytest.mark.parametrize("case", ["power/beta", "power/shares", "power/mixing", "groups/power"])
def test_power(case):
    rejected = sum(CASES[case](np.random.default_rng(trial)).pvalue <= 0.05 for trial in range(10))
    assert rejected >= stats.binom.isf(1e-4, 10, 0.05)


def test_the_sign_of_the_structure_matters():
    a = nb.simulate.sbm(150, [[0.4, 0.1], [0.1, 0.4]], rng=0)
    b = nb.simulate.sbm(150, [[0.1, 0.4], [0.4, 0.1]], rng=1)
    result, *others = (
        nb.latent_distribution_test(a, b, n_permutations=199, rng=s) for s in range(3)
    )
    # About one run in ten keeps few of its permutations, and so cannot give a small p-value.
    assert min(each.pvalue for each in (result, *others)) <= 0.05
    assert "3 (1 negative)" in repr(result)
    assert result == nb.latent_distribution_test(a, b, n_permutations=199, rng=0)


@pytest.mark.parametrize("dim", ["auto", 3])
@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(20), nx.star_graph(9), nx.path_graph(4), nx.turan_graph(15, 2)],
)
def test_degenerate_networks(graph, dim):
    assert (
        nb.latent_distribution_test(graph, graph, dim=dim, n_permutations=99, rng=0).pvalue > 0.05
    )
    other = nx.karate_club_graph()
    assert (
        0 < nb.latent_distribution_test(graph, other, dim=dim, n_permutations=99, rng=0).pvalue <= 1
    )


@pytest.mark.parametrize("kind", KINDS)
def test_identical_positions_do_not_differ(kind):
    data = pd.DataFrame({"half": np.arange(200) < 100})
    result = nb.latent_group_test(nx.complete_graph(200), "half", data, kind=kind, rng=0)
    assert (result.statistic, result.pvalue) == (0, 1)


@pytest.mark.parametrize(
    ("groups", "message"), [(np.arange(34) % 3, "defines 3"), (np.arange(34) == 0, "at least 2")]
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        nb.latent_group_test(nx.karate_club_graph(), "g", pd.DataFrame({"g": groups}))


def test_a_network_needs_edges():
    with pytest.raises(ValueError, match="second network has 9 vertices and 0 edges"):
        nb.latent_distribution_test(nx.karate_club_graph(), nx.empty_graph(9))


@pytest.mark.parametrize("most", [2048, 50])
@pytest.mark.parametrize("kind", ["mmd", "energy"])
def test_the_value_alone_is_that_of_the_whole_discrepancy(kind, most, monkeypatch):
    monkeypatch.setattr(discrepancy, "MAX_POINTS", most)
    rng = np.random.default_rng(0)
    positions, in_first = two_groups(150, 0.5, rng)
    whole = group_discrepancy(positions, in_first, kind, rng)
    assert discrepancy.group_distance(positions, in_first, kind) == pytest.approx(whole.value)


def test_repeated_positions_share_a_point_and_lose_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    positions, in_first = rng.random((20, 3))[rng.integers(20, size=300)], rng.random(300) < 0.4
    exact = discrepancy.group_distance(positions, in_first, "energy")
    monkeypatch.setattr(discrepancy, "MAX_POINTS", 50)
    assert discrepancy.group_distance(positions, in_first, "energy") == pytest.approx(exact)
