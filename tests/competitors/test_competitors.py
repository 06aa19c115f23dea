import inspect
import math
import pickle
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netboot as nb
from netboot.models import supported_methods

SAMPLERS = {
    "graphon": (nb.EmpiricalGraphonBootstrap, {}),
    "vertex": (nb.VertexBootstrap, {}),
    "local": (nb.LocalBootstrap, {}),
    "local3": (nb.LocalBootstrap, {"n_neighbors": 3}),
    "histogram": (nb.HistogramBootstrap, {}),
    "beta": (nb.ParametricBootstrap, {}),
    "dirichlet": (nb.ParametricBootstrap, {"family": "dirichlet"}),
    "sbm": (nb.ParametricBootstrap, {"family": "sbm"}),
    "dcsbm": (nb.ParametricBootstrap, {"family": "dcsbm"}),
}
GENERAL = SAMPLERS | {
    "subsampling": (nb.SubsamplingBootstrap, {}),
    "p": (nb.SubsamplingBootstrap, {"scheme": "p"}),
    "jackknife": (nb.NetworkJackknife, {}),
}
METHODS = GENERAL | {
    "wernicke": (nb.SubgraphSamplingBootstrap, {}),
    "uniform": (nb.SubgraphSamplingBootstrap, {"scheme": "uniform"}),
    "linear": (nb.MultiplierBootstrap, {}),
    "quadratic": (nb.MultiplierBootstrap, {"scheme": "quadratic"}),
    "edgeworth": (nb.EdgeworthExpansion, {}),
}
KARATE = nx.karate_club_graph()


def fit(name, network, statistics=None, **options):
    method, keywords = METHODS[name]
    options = {"n_boot": 100, "rng": 0, "n_jobs": 1, **options}
    accepted = inspect.signature(method.fit).parameters
    model = method(network, statistics, **keywords)
    return model.fit(**{key: value for key, value in options.items() if key in accepted})


def true_sd(generator, measure, count=1500):
    return np.std([measure(generator(seed).graph) for seed in range(count)], ddof=1)


def triangle_density(graph):
    return graph.triangles.sum() / 3 / math.comb(graph.n, 3)


@cache
def beta_sd():
    return true_sd(lambda seed: nb.simulate.rdpg(250, rng=seed), triangle_density)


# One block cannot describe Beta positions, and the published local smoothing gives about 0.73.
@pytest.mark.parametrize("name", [name for name in METHODS if name not in ("sbm", "local")])
def test_standard_error_is_near_the_true_one(name):
    networks = (nb.simulate.rdpg(250, rng=seed) for seed in range(12))
    errors = [fit(name, g, "triangle_density", rng=i).bse.item() for i, g in enumerate(networks)]
    assert 0.75 < np.mean(errors) / beta_sd() < 1.35


@pytest.mark.parametrize(
    ("name", "generator"),
    [
        ("sbm", lambda seed: nb.simulate.sbm(200, [[0.4, 0.05], [0.05, 0.2]], rng=seed)),
        ("dirichlet", lambda seed: nb.simulate.rdpg(200, nb.simulate.dirichlet([1, 2]), rng=seed)),
        # Counting an edge at both of its ends would give √2.
        ("wernicke", lambda seed: nb.simulate.sbm(120, 0.3, rng=seed)),
        ("uniform", lambda seed: nb.simulate.sbm(120, 0.3, rng=seed)),
    ],
)
def test_methods_are_right_where_they_should_be(name, generator):
    fits = [fit(name, generator(seed), "density", n_boot=200, rng=seed) for seed in range(12)]
    sd = true_sd(generator, lambda graph: graph.density, 800)
    assert np.mean([res.bse.item() for res in fits]) == pytest.approx(sd, rel=0.17)
    assert abs(np.mean([res.replicates.mean() - res.params for res in fits])) < sd / 2


@pytest.mark.parametrize("name", METHODS)
def test_default_fit_has_the_whole_results_interface(name, tmp_path):
    graph = nx.les_miserables_graph()
    res = fit(name, graph)
    assert res.params["transitivity"] == pytest.approx(nx.transitivity(graph))
    low, high = res.conf_int().to_numpy().T
    assert ((low >= 0) & (low < res.params) & (res.params < high)).all()
    assert np.diag(res.cov_params()) == pytest.approx(res.bse.to_numpy() ** 2)
    assert res.t_test(f"density = {high[0]}").pvalue == pytest.approx(0.05)
    assert res.model.title in res.summary().as_text()
    assert res.influence["density"].idxmax() == "Valjean"
    assert pickle.loads(pickle.dumps(res)).bse.equals(res.bse)
    assert (res.record.diagnostics.get("gof") is not None) == (name in SAMPLERS)
    if name not in SAMPLERS:  # Saving a sampler's fit draws more networks.
        res.save(tmp_path / "fit.npz")
        assert nb.BootstrapResults.load(tmp_path / "fit.npz").conf_int().equals(res.conf_int())


@pytest.mark.parametrize("name", METHODS)
def test_replicates_depend_on_the_seed_alone(name):
    from joblib import parallel_config

    network = nb.simulate.rdpg(60, rng=0)
    alone = fit(name, network, "transitivity", n_boot=400)
    with parallel_config("threading"):
        shared = fit(name, network, "~ density + transitivity", n_boot=400, n_jobs=2)
    assert shared.replicates["transitivity"].equals(alone.replicates["transitivity"])
    assert shared.bse["transitivity"] == alone.bse["transitivity"]


@pytest.mark.parametrize("name", GENERAL)
def test_functions_match_built_in_terms_and_see_attributes(name):
    def officers(graph):
        return np.mean([club == "Officer" for _, club in graph.nodes(data="club")])

    res = fit(name, KARATE, {"a": "density", "b": nx.density, "c": officers}, n_boot=30)
    assert res.replicates["a"].to_numpy() == pytest.approx(res.replicates["b"].to_numpy())
    assert res.bse["c"] == pytest.approx(0.5 / math.sqrt(34), rel=0.5)


@pytest.mark.parametrize("name", SAMPLERS)
def test_condition_holds_on_every_replicate(name):
    network = nb.simulate.rdpg(40, rng=2)
    res = fit(name, network, "largest_component", condition="connected", n_boot=40)
    assert (res.replicates == 1).all(axis=None)
    assert "given that it is connected" in res.summary().as_html()


@pytest.mark.parametrize(
    ("formula", "refused"),
    [
        ("transitivity", ""),
        ("triangles", "subsampling"),
        ("avg_path_length", "subsampling wernicke linear edgeworth"),
        ("avg_clustering", "wernicke linear edgeworth"),
        ("homophily('club')", "histogram beta wernicke edgeworth"),
        ("mmd('club')", " ".join(METHODS)),
        ("degree", " ".join(METHODS)),
    ],
)
def test_an_invalid_term_names_the_methods_that_are_valid(formula, refused):
    (term,) = nb.NetworkBootstrap(KARATE, formula).terms
    invalid = {METHODS[name][0] for name in refused.split()}
    valid = {method for method, _ in METHODS.values()} - invalid
    assert set(supported_methods(term)) == {"NetworkBootstrap", *(m.__name__ for m in valid)}
    for method in invalid:
        with pytest.raises(ValueError, match="is not valid for") as error:
            method.from_formula(f"~ {formula}", KARATE)
        assert all(word in str(error.value) for word in [term.name, *supported_methods(term)])


@pytest.mark.parametrize(
    ("method", "statistics", "options", "message"),
    [
        (nb.ParametricBootstrap, None, {"family": "gamma"}, "family must be one of"),
        (nb.ParametricBootstrap, None, {"dim": 2}, "use 'dirichlet'"),
        (nb.HistogramBootstrap, None, {"n_bins": 18}, "at most 17"),
        (nb.LocalBootstrap, None, {"n_neighbors": 35}, "at most the 34"),
        (nb.SubsamplingBootstrap, None, {"size": 34}, "leave a vertex out"),
        (nb.SubsamplingBootstrap, None, {"size": 2}, "at least 3"),
        (nb.SubgraphSamplingBootstrap, None, {"fraction": 0}, "above 0"),
        (nb.SubgraphSamplingBootstrap, "subgraph([(0, 1), (2, 3)])", {}, "scheme='uniform'"),
        (nb.MultiplierBootstrap, "nodematch('club')", {"scheme": "quadratic"}, "scheme='linear'"),
    ],
)
def test_bad_options_name_the_way_out(method, statistics, options, message):
    with pytest.raises(ValueError, match=message):
        method(KARATE, statistics, **options)


def test_limits_are_refused_at_once():
    network = nb.simulate.sbm(20_001, 2e-4, rng=0)
    with pytest.raises(ValueError, match="at most 10,000"):
        nb.LocalBootstrap(network)
    with pytest.raises(ValueError, match="at most 20,000"):
        nb.NetworkJackknife(network, "efficiency")
    with pytest.raises(ValueError, match="3,000 vertices"):
        nb.EdgeworthExpansion(network, "subgraph('C4')")
    with pytest.raises(ValueError, match="Lower fraction"):
        nb.SubgraphSamplingBootstrap(network, fraction=1).fit(n_boot=100_000)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(8),
        nx.star_graph(9),
        nx.cycle_graph(12),
        nx.path_graph(4),
        nx.disjoint_union(nx.path_graph(2), nx.empty_graph(20)),
    ],
    ids=["complete", "star", "cycle", "path", "one edge"],
)
def test_extreme_networks_give_intervals_in_range(name, graph):
    res = fit(name, graph, n_boot=20)
    low, high = res.conf_int().to_numpy().T
    assert ((low >= 0) & (low <= res.params) & (res.params <= high) & (high <= 1)).all()
    assert high[1] > 0  # Seeing no triangle does not rule them out.


def test_copies_of_a_vertex_are_joined_only_by_the_vertex_bootstrap():
    network = nb.simulate.sbm(10, 0.5, rng=0)
    for name, share in (("graphon", 0.9), ("vertex", 1.0)):
        replicates = fit(name, network, "density", n_boot=3000).replicates["density"]
        assert abs(replicates.mean() - share * network.graph.density) < 4 * replicates.sem()


@pytest.mark.parametrize("scheme", ["vertex", "p"])
def test_subsampling_is_rescaled_at_any_size(scheme):
    values = np.random.default_rng(0).normal(size=200)
    graph = nx.path_graph(200)
    nx.set_node_attributes(graph, dict(enumerate(values)), "x")
    mean = nb.Statistic(lambda g: np.mean(g.vs["x"]), "igraph")
    for size in (20, 150):
        model = nb.SubsamplingBootstrap(graph, [mean], scheme=scheme, size=size)
        res = model.fit(n_boot=400, rng=0, n_jobs=1)
        assert res.bse.item() == pytest.approx(stats.sem(values), rel=4 / (2 * 400) ** 0.5)


@given(st.integers(0, 10**6))
def test_jackknife_values_are_those_of_the_smaller_networks(seed):
    graph = nx.gnm_random_graph(12, 34, seed)
    nx.set_node_attributes(graph, {v: v % 3 for v in graph}, "a")

    def modularity(g):
        return nx.community.modularity(g, [[v for v in g if v % 3 == k] for k in range(3)])

    truths = {
        "triangles": lambda g: sum(nx.triangles(g).values()) / 3,
        "transitivity": nx.transitivity,
        "degree_variance": lambda g: np.var([d for _, d in g.degree]),
        "modularity('a')": modularity,
        "efficiency": nx.global_efficiency,
    }
    res = fit("jackknife", graph, list(truths))
    smaller = [graph.subgraph(set(graph) - {v}).copy() for v in graph]
    values = np.array([[truth(g) for truth in truths.values()] for g in smaller])
    assert res.replicates.to_numpy() == pytest.approx(values)
    assert res.bse.to_numpy() == pytest.approx(np.sqrt(12 * values.var(axis=0)))


def hoeffding(graph, shape):
    """A subgraph's order, and the first two projections of its density, by enumeration."""
    n, r = len(graph), len(shape)
    pair_means = np.zeros((n, n))
    for members in combinations(graph, r):
        if nx.is_isomorphic(graph.subgraph(members).copy(), shape):
            pair_means[np.ix_(members, members)] += 1 / math.comb(n - 2, r - 2)
    apart = 1 - np.eye(n)
    mean = np.sum(pair_means * apart) / apart.sum()
    first = np.sum(pair_means * apart, axis=1) / (n - 1) - mean
    return r, first, (pair_means - first - first[:, None] - mean) * apart


SHAPES = {
    "K2": nx.path_graph(2),
    "K3": nx.cycle_graph(3),
    "P3": nx.path_graph(3),
    "C4": nx.cycle_graph(4),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_edgeworth_interval_is_zhang_and_xias(shape):
    n, graph = 13, nx.gnp_random_graph(13, 0.55, seed=1)
    r, g1, g2 = hoeffding(graph, SHAPES[shape])
    xi, z = math.sqrt(np.mean(g1**2)), stats.norm.ppf(0.75)
    third, mixed = np.mean(g1**3), g1 @ g2 @ g1 / (n * (n - 1))
    shift = ((2 * z**2 + 1) / 6 * third + (r - 1) / 2 * (z**2 + 1) * mixed) / (n**0.5 * xi**3)
    res = fit("edgeworth", graph, f"subgraph('{shape}')")
    expected = res.params.item() + (np.array([-z, z]) + shift) * r * xi / n**0.5
    assert res.conf_int(0.5).to_numpy()[0] == pytest.approx(expected)


def test_edgeworth_interval_follows_a_transformation():
    # To second order it must, so this checks the curvature and the bias of a smooth function.
    res = fit("edgeworth", nb.simulate.rdpg(400, rng=0), "~ triangles + I(log(triangles))")
    plain, logged = res.conf_int().to_numpy()
    normal, normal_logged = res.conf_int(method="normal").to_numpy()
    gap = np.mean(np.log(plain) - logged)
    assert abs(gap) < abs(np.mean(np.log(normal) - normal_logged)) / 2


@pytest.mark.parametrize("shape", SHAPES)
def test_multiplier_moments_are_those_of_the_projections(shape, monkeypatch):
    n, graph = 13, nx.gnp_random_graph(13, 0.55, seed=1)
    r, g1, g2 = hoeffding(graph, SHAPES[shape])
    # Replicates are kept within the range, which would change their moments.
    monkeypatch.setattr("netboot.models.model.inside", lambda replicates, support: replicates)
    linear, quadratic = (
        fit(name, graph, f"subgraph('{shape}')", n_boot=40_000).replicates.iloc[:, 0]
        for name in ("linear", "quadratic")
    )
    assert linear.var() == pytest.approx(r**2 * np.mean(g1**2) / n, rel=0.04)
    assert linear.skew() == pytest.approx(np.sum(g1**3) / np.sum(g1**2) ** 1.5, abs=0.07)
    of_pairs = (math.comb(r, 2) / math.comb(n, 2)) ** 2 * np.sum(g2**2) / 2
    assert (quadratic - linear).var() == pytest.approx(of_pairs, rel=0.08)


def test_too_few_sampled_copies_are_flagged():
    network = nb.simulate.rdpg(200, rng=0)
    for fraction, is_flagged in ((2e-5, True), (None, False)):
        model = nb.SubgraphSamplingBootstrap(network, "transitivity", fraction=fraction)
        assert ("too few copies" in model.fit(n_boot=200, rng=0).summary().as_html()) == is_flagged
