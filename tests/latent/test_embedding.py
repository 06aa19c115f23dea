import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netboot.latent.denoising import denoise
from netboot.latent.dimension import MAX_DIM, RULES, choose_dimension
from netboot.latent.embedding import Embedding, embed
from netboot.linalg.spectrum import largest_eigenpairs, scree
from netboot.network.graph import Graph


def from_dense(adjacency):
    first, second = np.nonzero(np.triu(adjacency, 1))
    return Graph(len(adjacency), edges=(first.astype(np.int32), second.astype(np.int32)))


def draw(probabilities, rng):
    return from_dense(rng.random(probabilities.shape) < probabilities)


def blocks(matrix, n):
    labels = np.arange(n) % len(matrix)
    return np.array(matrix)[np.ix_(labels, labels)]


def copies(graph, count):
    return nx.disjoint_union_all([graph] * count)


SHAPES = {
    "edge": nx.path_graph(2),
    "path3": nx.path_graph(3),
    "karate": nx.karate_club_graph(),
    "small complete": nx.complete_graph(40),
    "empty": nx.empty_graph(300),
    "one edge": nx.disjoint_union(nx.path_graph(2), nx.empty_graph(300)),
    "complete": nx.complete_graph(300),
    "bipartite": nx.complete_bipartite_graph(120, 200),
    "star": nx.star_graph(400),
    "cycle": nx.cycle_graph(300),
    "hypercube": nx.hypercube_graph(9),
    "regular": nx.random_regular_graph(6, 600, seed=0),
    "cliques": copies(nx.complete_graph(60), 6),
    "twins": copies(nx.gnp_random_graph(250, 0.1, seed=0), 3),
    "karates": copies(nx.karate_club_graph(), 20),
}


@pytest.fixture(params=SHAPES, scope="module")
def adjacency(request):
    return nx.to_numpy_array(SHAPES[request.param], weight=None)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_largest_eigenpairs_match_lapack(adjacency, k):
    k = min(k, len(adjacency))
    values, vectors = largest_eigenpairs(from_dense(adjacency), k)
    assert values == pytest.approx(np.linalg.eigvalsh(adjacency)[::-1][:k], abs=1e-8)
    np.testing.assert_allclose(adjacency @ vectors, vectors * values, atol=1e-6)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-9)


@pytest.mark.parametrize(("dim", "published"), [(1, False), (2, True), (5, False)])
def test_embedding_is_a_best_low_rank_fit(adjacency, dim, published):
    n, graph = len(adjacency), from_dense(adjacency)
    dim = min(dim, n - 1)
    target = adjacency + np.diag(adjacency.sum(axis=1) / (n if published else n - 1))
    magnitudes = np.sort(np.abs(np.linalg.eigvalsh(target)))[::-1]
    fit = embed(graph, dim, published=published)
    residual = target - (fit.positions * fit.signs) @ fit.positions.T
    assert np.abs(fit.eigenvalues) == pytest.approx(magnitudes[:dim], abs=1e-8)
    assert np.sum(residual**2) == pytest.approx(np.sum(magnitudes[dim:] ** 2), abs=1e-6)
    assert fit.positions.flags.c_contiguous
    assert np.array_equal(fit.positions, embed(graph, dim, published=published).positions)
    assert np.isfinite(denoise(fit).positions).all()
    assert 0 <= fit.clipped <= 1
    if not published:
        assert np.abs(scree(graph, 6)) == pytest.approx(magnitudes[:6], abs=0.01 * magnitudes[0])


@pytest.mark.parametrize("rule", ["auto", "elbow", "eigcv", "ecv"])
def test_rules_cope_with_any_shape(adjacency, rule):
    assert 1 <= choose_dimension(from_dense(adjacency), rule) <= min(MAX_DIM, len(adjacency) - 1)


@pytest.mark.parametrize(
    ("shape", "rank"),
    [("complete", 1), ("bipartite", 2), ("regular", 1), ("cliques", 6), ("twins", 3)],
)
def test_default_rule_on_symmetric_graphs(shape, rank):
    assert choose_dimension(from_dense(nx.to_numpy_array(SHAPES[shape])), "auto") == rank


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("matrix", "signature"),
    [([[0.2]], (1, 0)), ([[0.02, 0.4], [0.4, 0.02]], (1, 1)), (0.02 + 0.5 * np.eye(3), (3, 0))],
)
def test_rules_find_a_clear_rank(rule, matrix, signature):
    graph = draw(blocks(matrix, 300), np.random.default_rng(0))
    assert embed(graph, choose_dimension(graph, rule)).signature == signature


def test_hubs_are_not_structure():
    rng = np.random.default_rng(0)
    weights = np.minimum(1 + rng.pareto(2.0, 2000), 20)
    assert choose_dimension(draw(0.001 * np.outer(weights, weights), rng), "auto") == 1


@pytest.mark.parametrize(
    ("dim", "error", "message"),
    [
        (5, ValueError, "dim=5.*4 vertices"),
        (0, ValueError, "at least 1"),
        (1.5, TypeError, "integer"),
        (True, TypeError, "integer"),
        ("best", ValueError, "'elbow'"),
    ],
)
def test_bad_dimensions(dim, error, message):
    with pytest.raises(error, match=message):
        choose_dimension(from_dense(np.ones((4, 4))), dim)


@pytest.mark.parametrize(("n", "tolerance"), [(100, 1e-9), (2500, 0.05)])
def test_clipped_mass_matches_all_pairs(n, tolerance):
    positions = np.random.default_rng(0).lognormal(-1.5, 0.8, (n, 2))
    products = (positions * [1, -1] @ positions.T)[np.triu_indices(n, 1)]
    share = np.abs(products - products.clip(0, 1)).sum() / np.abs(products).sum()
    assert Embedding(positions, np.array([2.0, -1.0])).clipped == pytest.approx(
        share, rel=tolerance
    )


def test_complete_graph_is_fitted_exactly():
    fit = denoise(embed(from_dense(np.ones((200, 200))), 1))
    np.testing.assert_allclose(fit.positions, 1.0)
    assert fit.clipped == 0


@pytest.mark.parametrize("n", [300, 900])
def test_denoising_recovers_the_variance_of_the_positions(n):
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(15):
        truth = np.sqrt(30 / n) * rng.beta(8, 4, n)
        fit = embed(draw(np.outer(truth, truth), rng), 1)
        ratios.append(np.array([fit.positions.var(), denoise(fit).positions.var()]) / truth.var())
    raw, denoised = np.mean(ratios, axis=0)
    assert raw > 2
    assert denoised == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("matrix", [[[0.3, 0.05], [0.05, 0.3]], [[0.05, 0.3], [0.3, 0.1]]])
def test_denoising_removes_the_noise_inside_blocks(matrix):
    fit = embed(draw(blocks(matrix, 300), np.random.default_rng(0)), 2)
    before, after = fit.positions[::2], denoise(fit).positions[::2]
    assert (after.var(axis=0) < 0.3 * before.var(axis=0)).all()
    np.testing.assert_allclose(after.mean(axis=0), before.mean(axis=0), atol=1e-3)


@given(st.integers(2, 260), st.floats(0, 1), st.integers(1, 4), st.integers(0, 100))
def test_denoising_keeps_the_mean_and_adds_no_spread(n, p, dim, seed):
    fit = embed(draw(np.full((n, n), p), np.random.default_rng(seed)), min(dim, n - 1))
    shrunk = denoise(fit).positions
    np.testing.assert_allclose(shrunk.mean(axis=0), fit.positions.mean(axis=0), atol=1e-9)
    assert (shrunk.var(axis=0) <= fit.positions.var(axis=0) + 1e-9).all()
