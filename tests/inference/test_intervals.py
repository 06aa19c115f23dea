"""Every kind of interval against its textbook form, and the tests that invert the default."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import netboot as nb
from netboot.core.estimate import Estimate, Shape
from netboot.core.support import CORRELATION, POSITIVE, REAL, SHARE, Support
from netboot.core.term import Traits
from netboot.inference.default_interval import score
from netboot.inference.intervals import limit

KINDS = ["auto", "normal", "percentile", "basic", "bca", "studentized"]
MODEL = nb.NetworkBootstrap(
    nx.karate_club_graph(),
    "~ density + triangles + avg_path_length + assortativity + modularity(club) + degree_moment(3)",
)
Z = stats.norm.ppf([0.05, 0.95])


@pytest.fixture(scope="module", params=["auto", "network"])
def results(request):
    return MODEL.fit(request.param, n_boot=200, rng=0)


def estimate_of(value, se, support=REAL, replicates=(), **shape):
    return Estimate(
        term=Traits(support=support),
        names=["t"],
        value=value,
        se=se,
        method="network",
        replicates=np.asarray(replicates),
        shape=Shape(**shape),
    )


def in_range(limits):
    supports = [term.support for term in MODEL.terms]
    return np.array(
        [
            np.clip(ends, s.lower, s.upper)
            for ends, s in zip(np.array(limits), supports, strict=True)
        ]
    )


def test_the_papers_three_intervals():
    results = MODEL.fit("network", n_boot=200, debias=False, rng=0)
    table = results.replicates
    half_widths = pd.DataFrame(np.outer(table.std(), Z), table.columns)
    assert_allclose(
        results.conf_int(0.1, "percentile", "bootstrap"), table.quantile([0.05, 0.95]).T
    )
    assert_allclose(
        results.conf_int(0.1, "normal", "bootstrap"),
        in_range(half_widths.add(table.mean(), axis=0)),
    )
    assert_allclose(
        results.conf_int(0.1, "normal"), in_range(half_widths.add(results.params, axis=0))
    )
    assert_allclose(results.conf_int(0.1).iloc[:3], results.conf_int(0.1, "normal").iloc[:3])


def test_shifted_percentile_and_basic_intervals(results):
    bias = results.replicates.mean() - results.params
    assert_allclose(results.bias, bias.where(results.methods != "model-free"))
    shifted = results.replicates - bias
    assert_allclose(results.conf_int(0.1, "percentile"), in_range(shifted.quantile([0.05, 0.95]).T))
    for center, table in (("observed", shifted), ("bootstrap", results.replicates)):
        expected = (2 * results.params - table.quantile([0.95, 0.05])).T
        assert_allclose(results.conf_int(0.1, "basic", center), in_range(expected))


@pytest.mark.parametrize("graph", [nx.les_miserables_graph(), nx.star_graph(6), nx.bull_graph()])
def test_replicates_and_every_interval_stay_in_range(graph):
    results = nb.NetworkBootstrap(graph, "triangles + transitivity + assortativity").fit(rng=0)
    tables = [results.replicates, *(results.conf_int(0.001, kind).T for kind in KINDS)]
    for table in tables:
        assert (table.min() >= [0, 0, -1]).all()
        assert (table.max().iloc[1:] <= 1).all()


def test_replicates_that_are_brought_into_range_keep_their_mean_and_spread():
    results = nb.NetworkBootstrap(nx.les_miserables_graph(), "subgraph('C4')").fit(
        "model-free", rng=0
    )
    assert results.params.item() < 2 * results.bse.item()
    assert (results.replicates > 0).all(axis=None)
    assert_allclose(results.replicates.mean(), results.params, rtol=0.01)
    assert_allclose(results.replicates.std(), results.bse, rtol=0.01)


def test_bca_matches_scipy():
    sample = np.random.default_rng(0).exponential(size=30)
    truth = stats.bootstrap([sample], np.mean, confidence_level=0.9, method="BCa", rng=0)
    estimate = estimate_of(
        sample.mean(),
        truth.standard_error,
        replicates=truth.bootstrap_distribution,
        acceleration=stats.skew(sample) / 6 / np.sqrt(30),
    )
    assert_allclose([limit(estimate, z, "bca", "bootstrap") for z in Z], truth.confidence_interval)


def test_skew_aware_intervals_of_the_density_are_those_of_the_mean_degree():
    """To first order the density is the mean of 2 dᵢ / (n - 1), less a constant."""
    network = nb.simulate.sbm(150, 0.15, degree_factors=stats.lognorm(0.6), rng=0)
    model = nb.NetworkBootstrap(network, "density", dim=1)
    fits = [model.fit("ustat", n_boot=2000, rng=seed) for seed in range(10)]
    degrees = network.to_sparse().sum(axis=0)
    draws = np.random.default_rng(0).choice(degrees, (20_000, 150))
    pivots = (draws.mean(axis=1) - degrees.mean()) / stats.sem(draws, axis=1)
    bca = stats.bootstrap([degrees], np.mean, confidence_level=0.9, rng=0).confidence_interval
    for kind, expected in {
        "studentized": -np.quantile(pivots, [0.95, 0.05]),
        "bca": (bca - degrees.mean()) / stats.sem(degrees),
    }.items():
        ends = [(r.conf_int(0.1, kind).iloc[0] - r.params.iloc[0]) / r.bse.iloc[0] for r in fits]
        assert_allclose(np.mean(ends, axis=0), expected, atol=0.08)


def test_the_default_is_a_t_interval_on_the_scale_of_its_range():
    t = stats.t.ppf([0.05, 0.95], 9)
    for support, expected in {
        REAL: 0.2 + t * 0.15,
        POSITIVE: 0.2 * np.exp(t * 0.15 / 0.2),
        SHARE: special.expit(special.logit(0.2) + t * 0.15 / (0.2 * 0.8)),
        CORRELATION: np.tanh(np.arctanh(0.2) + t * 0.15 / (1 - 0.2**2)),
        Support(0, 1, has_link=False): (0.2 + t * 0.15).clip(0),
    }.items():
        assert_allclose([limit(estimate_of(0.2, 0.15, support, df=9), z) for z in Z], expected)


@settings(max_examples=200)
@given(
    value=st.floats(0.05, 0.95),
    se=st.floats(0.001, 0.05),
    z=st.floats(-4, 4),
    support=st.sampled_from([REAL, POSITIVE, SHARE, CORRELATION, Support(upper=9)]),
    shape=st.sampled_from(
        [
            {},
            {"df": 8, "skew_corrections": (0, 0.3)},
            {"skew_corrections": (0.4, -0.1)},
            {"edgeworth": (0.1, 0.2)},
            {"edgeworth": (-0.1, -0.2)},
        ]
    ),
)
def test_the_score_inverts_the_limit(value, se, z, support, shape):
    estimate = estimate_of(value, se, support, **shape)
    assert score(estimate, limit(estimate, z)) == pytest.approx(-z, abs=1e-5)


@pytest.mark.parametrize("support", [POSITIVE, Support(0, 1e9)])
def test_a_large_error_does_not_make_the_log_scale_explode(support):
    estimate = estimate_of(1.0, 6.0, support, df=2)
    upper = limit(estimate, 1.96)
    assert 1 + 6 * stats.t.ppf(0.975, 2) < upper < 1000
    assert score(estimate, upper) == pytest.approx(-1.96)


def test_the_poisson_bound_and_its_test():
    estimate = estimate_of(0.0, 0.0, POSITIVE, poisson_steps=(0, 0.5))
    assert stats.poisson.pmf(0, limit(estimate, Z[1]) / 0.5) == pytest.approx(0.05)
    assert score(estimate, limit(estimate, Z[1])) == pytest.approx(Z[0])
    mirrored = estimate_of(0.0, 0.0, poisson_steps=(-0.5, 0))
    assert limit(mirrored, Z[0]) == pytest.approx(-limit(estimate, Z[1]))


def test_pvalues_invert_the_default_interval(results):
    tested = results.pvalues.dropna()
    assert list(tested.index) == ["assortativity", "modularity('club')", "degree_moment(3)"]
    for each in results.record.select(list(tested.index)):
        test, null = results.t_test(f"{each.name} = 0"), each.null.mean if each.null else 0
        assert (test.tvalue, test.pvalue) == pytest.approx(
            (results.tvalues[each.name], tested[each.name])
        )
        for factor in (0.99, 1.01):
            low, high = results.conf_int(factor * tested[each.name]).loc[each.name]
            assert (low <= null <= high) == (factor < 1)


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_a_test_at_an_intervals_end_has_its_level(results, alpha):
    # An end at a null mean is a jump in the p-value, which the test above covers.
    nulls = {each.name: each.null.mean for each in results.record.estimates if each.null}
    for name, ends in results.conf_int(alpha).iterrows():
        for end in ends[~np.isclose(ends, nulls.get(name, np.nan))]:
            test = results.t_test(f"{name} = {end}")
            assert test.pvalue == pytest.approx(alpha)
            assert_allclose(test.conf_int(alpha), [ends])
            assert results.t_test(f"-2 * {name} = {-2 * end}").pvalue == pytest.approx(alpha)
            assert results.wald_test(f"{name} = {end}").pvalue == pytest.approx(alpha)


@pytest.mark.parametrize("kind", KINDS)
def test_one_sided_and_nested_intervals(results, kind):
    both, wider = results.conf_int(0.1, kind), results.conf_int(0.02, kind)
    assert ((wider[0] <= both[0]) & (both[1] <= wider[1])).all()
    assert (wider[1] - wider[0] > both[1] - both[0]).all()
    larger, smaller = (results.conf_int(0.05, kind, alternative=a) for a in ("larger", "less"))
    assert_allclose(larger[0], both[0])
    assert_allclose(smaller[1], both[1])
    assert larger.loc["density", 1] == 1


@pytest.mark.parametrize(
    "options",
    [{"alpha": 95}, {"alpha": 0}, {"method": "BCa"}, {"center": "mean"}, {"alternative": "both"}],
)
def test_bad_options(results, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        results.conf_int(**options)


def test_ranks_of_vertices():
    graph = nx.les_miserables_graph()
    model = nb.NetworkBootstrap(graph, "~ degree + local_clustering")
    results = model.fit(target="conditional", n_boot=200, rng=0)
    table = results.vertex_intervals("degree")
    assert_allclose(table["rank"], stats.rankdata([-degree for _, degree in graph.degree]))
    assert table["rank"].between(table["rank_lower"], table["rank_upper"]).all()
    assert table.loc["Valjean", ["rank_lower", "rank_upper"]].tolist() == [1, 1]
    assert table.loc["Napoleon", "rank_upper"] > 70
    with pytest.raises(ValueError, match="Name one"):
        results.vertex_intervals()
