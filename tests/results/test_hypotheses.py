"""Reading and testing linear hypotheses."""

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contrast import ContrastResults

import netboot as nb

KARATE = nx.karate_club_graph()


@pytest.fixture(scope="module")
def results():
    statistics = {
        "density": "density",
        "edges": "edges",
        "triangles": "triangles",
        "subgraph('K3', normalized=True)": "subgraph('K3', normalized=True)",
        "I(2 * density)": "I(2 * density)",
        "a=b, c": "transitivity",
        "e": "assortativity",
        "density 2": "degree_variance",
    }
    return nb.NetworkBootstrap(KARATE, statistics).fit(rng=0)


@pytest.mark.parametrize(
    ("hypothesis", "row"),
    [
        ("density=1e-1", 0),
        ({"density": 0.1}, 0),
        ((np.eye(8)[:1], [0.1]), 0),
        ('subgraph("K3",normalized = True) = 0.1', 3),
        (["subgraph( K3, normalized=True )=.1"], 3),
        ("I(2*density) = 0.1", 4),
        ("a=b, c = 0.1", 5),
        ("e = 1e-1", 6),
        ("density 2 = 0.1", 7),
    ],
)
def test_spellings(results, hypothesis, row):
    test = results.t_test(hypothesis)
    assert isinstance(test, ContrastResults)
    assert test.effect == [results.params.iloc[row]]
    assert test.sd == [results.bse.iloc[row]]
    assert test.c_names == [f"{results.params.index[row]} = 0.1"]


@pytest.mark.parametrize(
    "hypothesis",
    [
        "densty = 0",
        "density * edges = 1",
        "density > 0",
        "density / 0 = 1",
        "_0_ = 1",
        "",
        [],
        None,
        [1, 0],
        [0] * 8,
        [np.nan] * 8,
        {"density": np.nan},
        {3: 1, "x": 1},
    ],
    ids=str,
)
def test_bad_hypotheses(results, hypothesis):
    with pytest.raises(ValueError, match="Cannot read the hypothesis"):
        results.t_test(hypothesis)


def test_a_difference_uses_the_covariance(results):
    test, row = results.t_test("edges - 2 * triangles = 5"), np.array([0, 1, -2, 0, 0, 0, 0, 0])
    assert test.effect == pytest.approx(78 - 2 * 45)
    assert test.sd**2 == pytest.approx(row @ results.cov_params() @ row)
    end = test.conf_int()[0, 1]
    assert results.t_test(f"edges - 2 * triangles = {end}").pvalue == pytest.approx(0.05)
    assert "edges - 2 * triangles = 5" in str(test)


def test_wald_keeps_a_density_beside_a_count():
    model = nb.NetworkBootstrap(nb.simulate.rdpg(500, rng=0), "~ density + triangles")
    results = model.fit(debias=False, rng=0)
    gaps = np.array([2.0, -1.0])
    test = results.wald_test((np.eye(2), results.params - gaps * results.bse))
    expected = gaps @ np.linalg.solve(results.replicates.corr(), gaps)
    assert test.statistic == pytest.approx(expected)
    assert test.pvalue == pytest.approx(stats.chi2.sf(expected, 2), rel=1e-4, abs=0)


def test_wald_counts_one_equation_once(results):
    twice = results.wald_test(f"density = 0.1, edges = {0.1 * 561}")
    assert twice.df_denom == 1
    assert twice.pvalue == pytest.approx(results.t_test("density = 0.1").pvalue)
    with pytest.raises(ValueError, match="move together"):
        results.wald_test("density = 0.1, edges = 100")


def test_an_impossible_value_is_rejected(results):
    assert results.t_test("density = 2").pvalue == 0
    assert results.wald_test("density = -1, triangles = 45").pvalue == 0


def test_rows_of_vertices_and_of_permutation_tests():
    model = nb.NetworkBootstrap(KARATE, "~ degree + mmd(club)")
    results = model.fit(target="conditional", n_boot=50, rng=0)
    assert results.t_test("degree[33] = degree[ 3 ]").effect == [17 - 6]
    results = nb.NetworkBootstrap(KARATE, "~ mmd(club)").fit(rng=0)
    assert results.t_test("mmd(club) = 0").pvalue == pytest.approx(results.pvalues.iloc[0])


@pytest.fixture(scope="module")
def karate():
    return nb.NetworkBootstrap(nx.karate_club_graph(), "~ density + transitivity").fit(rng=0)


def test_statsmodels_keywords_change_the_scale_and_not_the_pvalue(karate):
    equations = "density = 0.1, transitivity - density = 0"
    plain, as_t = karate.t_test(hypotheses=equations), karate.t_test(r_matrix=equations, use_t=True)
    assert plain.c_names == ["density = 0.1", "transitivity - density = 0"]
    assert as_t.pvalue == pytest.approx(plain.pvalue)
    assert (as_t.tvalue > plain.tvalue).all()
    assert "P>|t|" in repr(as_t)
    chi2, f = (karate.wald_test(r_matrix=equations, use_f=each) for each in (False, True))
    assert (f.distribution, f.fvalue, f.df_num) == ("F", chi2.statistic / 2, 2)
    assert f.pvalue == chi2.pvalue
    assert "F test" in str(f)
    assert karate.wald_test(equations, df_constraints=1).pvalue < chi2.pvalue


def test_a_covariance_of_the_users_gives_statsmodels_own_answers(karate):
    covariance = karate.cov_params() * 2
    theirs = sm.OLS(np.tile(karate.params, 2), np.tile(np.eye(2), (2, 1))).fit()
    equations = np.array([[1.0, 0], [1, -1]]), np.array([0.1, 0])
    ours = karate.t_test(equations, cov_p=covariance.iloc[::-1, ::-1])
    expected = theirs.t_test(equations, cov_p=covariance.to_numpy(), use_t=False)
    assert ours.pvalue == pytest.approx(expected.pvalue)
    assert ours.conf_int() == pytest.approx(expected.conf_int())
    for given in ({"cov_p": covariance.to_numpy()}, {"invcov": np.diag([400.0, 100.0])}):
        expected = theirs.wald_test(equations, use_f=False, scalar=True, **given)
        assert karate.wald_test(equations, **given).pvalue == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hypotheses": "density = 0.2"}, "once"),
        ({"cov_p": np.eye(3)}, "2 by 2"),
        ({"cov_p": [[1, 2], [2, 1]]}, "semidefinite"),
        ({"invcov": [[np.nan]]}, "finite"),
        ({"use_f": "yes"}, "use_f"),
        ({"df_constraints": 0}, "at least 1"),
    ],
)
def test_bad_keywords(karate, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        karate.wald_test("density = 0.1", **options)


def test_counts_that_were_not_seen_are_not_known_exactly():
    results = nb.NetworkBootstrap(nx.star_graph(20), "~ triangles + subgraph('C4')").fit(rng=0)
    assert not results.bse.any()
    upper = results.conf_int().loc["triangles", 1]
    test = results.t_test(f"triangles - subgraph('C4') = {upper}")
    assert test.pvalue == pytest.approx(0.05)
