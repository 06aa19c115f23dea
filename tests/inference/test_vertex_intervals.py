import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netboot as nb
from netboot.core.estimate import Estimate
from netboot.core.support import POSITIVE, REAL
from netboot.core.term import Traits
from netboot.inference.vertex_intervals import for_vertices, vertex_limit, vertex_score


@pytest.mark.parametrize("spread", [0.3, 0.01])
def test_degrees_and_their_ranks_cover_whether_or_not_the_vertices_differ(spread):
    positions = 0.45 + spread * np.linspace(-1, 1, 120)
    truth = pd.Series(positions * (positions.sum() - positions))
    covered = []
    for seed in range(8):
        model = nb.NetworkBootstrap(nb.simulate.rdpg(120, positions, rng=seed), "degree")
        table = model.fit(target="conditional", n_boot=300, rng=seed).vertex_intervals()
        values = truth.between(table["lower"], table["upper"])
        ranks = truth.rank(ascending=False).between(table["rank_lower"], table["rank_upper"])
        covered.append([values.mean(), ranks.mean()])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


def stable(value, replicates, support=POSITIVE):
    estimate = Estimate(
        term=Traits(name="x", per_vertex=True, support=support),
        names=[f"x[{i}]" for i in range(len(value))],
        value=np.array(value, float),
        se=np.std(replicates, axis=1),
        method="network",
        replicates=np.array(replicates, float),
    )
    return for_vertices(estimate)


def test_a_poisson_count_gets_nearly_its_exact_interval_though_the_draws_are_half_as_large():
    estimate = stable([40], np.random.default_rng(0).poisson(20, (1, 5000)))
    found = [vertex_limit(estimate, z, estimate.value).item() for z in (-1.96, 1.96)]
    np.testing.assert_allclose(found, stats.gamma(40.5).ppf([0.025, 0.975]), rtol=0.02)


def test_values_that_the_draws_miss_are_named():
    draws = np.random.default_rng(0).poisson(20, (3, 200))
    assert stable([22, 18, 25], draws).notes == ()
    assert "1 of 3 vertices ('x[1]')" in stable([22, 60, 25], draws).notes[0]


@given(st.integers(0, 1000), st.sampled_from([(0, 1), (0, 50), (-1, 1)]), st.floats(0.1, 3))
def test_limits_stay_in_the_seen_range_and_the_test_inverts_them(seed, ends, z):
    draws = ends[0] + np.ptp(ends) * np.random.default_rng(seed).beta(0.5, 1.5, (4, 51))
    for row in stable(draws[:, 0], draws[:, 1:], REAL if ends[0] < 0 else POSITIVE).rows():
        for side in -z, z:
            end = vertex_limit(row, side, row.value)
            assert ends[0] < 0 or end >= 0
            if end != 0:
                assert vertex_score(row, end) == pytest.approx(-side)


def test_the_plot_of_ranks_shows_the_leaders_intervals_under_their_labels():
    res = nb.NetworkBootstrap(nx.florentine_families_graph(), "betweenness").fit(n_boot=50, rng=0)
    leaders = res.vertex_intervals().sort_values("rank").iloc[:4]
    (axis,) = res.plot_ranks(top=4).axes
    assert [label.get_text() for label in axis.get_yticklabels()] == list(leaders.index)
    drawn = [segment[:, 0] for segment in axis.collections[0].get_segments()]
    np.testing.assert_array_equal(drawn, leaders[["rank_lower", "rank_upper"]])
    plt.close("all")


def test_no_vertex_gets_an_interval_of_no_width():
    steady = {"own": lambda g: dict(g.degree) | {0: 5}}
    results = nb.NetworkBootstrap(nx.karate_club_graph(), steady).fit(n_boot=50, rng=0)
    lower, upper = results.conf_int().iloc[0]
    assert results.bse.iloc[0] == 0
    assert lower < 5 < upper
    assert results.t_test((np.eye(34)[:1], upper)).pvalue == pytest.approx(0.05)


def test_values_that_never_vary_get_no_interval():
    results = nb.NetworkBootstrap(nx.complete_graph(5), "degree").fit(n_boot=50, rng=0)
    assert results.vertex_intervals()[["lower", "upper"]].isna().all(axis=None)
    assert "no interval" in results.summary().as_text()


def test_one_vertex_of_a_function_stays_above_zero():
    model = nb.NetworkBootstrap(nx.karate_club_graph(), [lambda g: g.degree[11]])
    results = model.fit(target="conditional", n_boot=100, rng=0)
    assert results.conf_int(method="normal").iloc[0, 0] == 0 <= results.conf_int().iloc[0, 0] < 1
