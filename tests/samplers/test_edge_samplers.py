"""Both samplers draw independent Bernoulli edges with exactly the clipped probabilities."""

import numpy as np
import pytest
from scipy import stats

from netboot._util.seeds import Seed
from netboot.samplers import low_rank
from netboot.samplers.sampler import resample

N, DRAWS = 70, 2000
PAIRS = np.triu_indices(N, 1)
RNG = np.random.default_rng(0)
MODELS = {
    "one dimension": (RNG.beta(2, 3, (N, 1)), [1]),
    "negative eigenvalue": (RNG.uniform([0.5, -0.4], [0.7, 0.4], (N, 2)), [1, -1]),
    "clipped at both ends": (RNG.normal(0, 0.7, (N, 3)), [1, 1, -1]),
    "hubs": (np.r_[6.0, 3.0, 0.0, RNG.uniform(0.1, 0.3, N - 3)][:, None], [1]),
}


@pytest.fixture(params=["every pair", "skipping"])
def sampler(request, monkeypatch):
    if request.param == "skipping":
        monkeypatch.setattr(low_rank, "_ALWAYS_DENSE", 0)
        monkeypatch.setattr(low_rank, "MAX_BIT_ROWS", 0)
    return request.param


def draw_pairs(name, sampler, origin=None):
    """A row for each draw, a column for each pair; and the pairs' probabilities."""
    positions, signs = MODELS[name]
    model = low_rank.EdgeModel(positions, np.array(signs))
    table = np.zeros((DRAWS, N, N), np.int8)
    for matrix, key in zip(table, Seed(0).keys(range(DRAWS)), strict=True):
        graph = model.draw(key, origin)
        assert ("bits" in vars(graph)) == (sampler == "every pair")
        np.add.at(matrix, graph.edges, 1)
    table = table + table.transpose(0, 2, 1)
    assert table.max() == 1, "a repeated edge or a loop"
    rows = positions if origin is None else positions[origin]
    return table[:, *PAIRS], (rows * signs @ rows.T)[PAIRS].clip(0, 1)


@pytest.mark.parametrize("is_resampled", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_edge_frequencies(name, sampler, is_resampled):
    origin = np.random.default_rng(1).integers(N, size=N) if is_resampled else None
    drawn, p = draw_pairs(name, sampler, origin)
    counts, is_certain = drawn.sum(axis=0), np.isin(p, (0, 1))
    assert (counts[is_certain] == DRAWS * p[is_certain]).all()
    counts, p = counts[~is_certain], p[~is_certain]
    # Breaking ties at random makes binomial tail probabilities exactly uniform.
    ties = np.random.default_rng(2).random(len(p)) * stats.binom.pmf(counts, DRAWS, p)
    z = stats.norm.ppf(stats.binom.cdf(counts - 1, DRAWS, p) + ties)
    assert abs(z.sum()) < 4 * np.sqrt(len(z))
    assert z.std() == pytest.approx(1, abs=0.08)
    assert np.abs(z).max() < 5


def test_edges_are_independent(sampler):
    drawn, p = draw_pairs("negative eigenvalue", sampler)
    z = ((drawn - p) / np.sqrt(p * (1 - p))).astype(np.float32)
    between_pairs = (z.T @ z)[np.triu_indices(len(p), 1)] / np.sqrt(DRAWS)
    assert between_pairs.std() == pytest.approx(1, abs=0.01)
    assert np.abs(between_pairs).max() < 6.5
    assert z.sum(axis=1).var() == pytest.approx(len(p), rel=0.12)
    assert abs((z[1:] * z[:-1]).sum()) < 4 * np.sqrt(z.size), "between draws"


@pytest.mark.parametrize("n", [63, 64, 65, 511, 512, 513])
def test_certain_edges_land_in_the_right_places(n, sampler):
    blocks = np.random.default_rng(n).integers(3, size=n)
    graph = low_rank.EdgeModel(np.eye(3)[blocks], np.ones(3)).draw(np.uint64(1))
    assert (graph.to_sparse().toarray() == (blocks[:, None] == blocks) - np.eye(n)).all()


def test_a_large_sparse_graph_has_its_expected_degrees():
    rng, signs = np.random.default_rng(0), np.array([1.0, -1.0])
    positions = (1 + rng.pareto(3, (40_000, 1))) * rng.uniform([1, -0.5], [1, 0.5], (40_000, 2))
    positions /= 100
    degrees = low_rank.EdgeModel(positions, signs).draw(np.uint64(3)).degrees
    expected = (positions * signs * (positions.sum(axis=0) - positions)).sum(axis=1)
    z = (degrees - expected) / np.sqrt(expected)
    assert z.mean() == pytest.approx(0, abs=0.03)
    assert z.std() == pytest.approx(1, abs=0.02)


def test_cells_bound_every_pair_and_waste_few_candidates():
    rng, signs = np.random.default_rng(0), np.r_[np.ones(11), -1]
    positions = rng.dirichlet([0.05] * 12, 3000) * (1 + rng.pareto(2, (3000, 1))) / 8
    cells, chances = (
        low_rank.Cells.split(positions, signs, 3000, None, is_reused=True),
        (positions * signs @ positions.T).clip(0, 1),
    )
    assert (chances <= cells.bounds[np.ix_(cells.of_vertex, cells.of_vertex)] + 1e-12).all()
    wasted = cells.candidates(np.bincount(cells.of_vertex)) - chances.sum() / 2
    assert wasted < 12 * len(cells.bounds) ** 2


def test_vertices_are_drawn_uniformly_and_independently():
    drawn = np.array([resample(key, 7, 2) for key in Seed(0).keys(range(5000))])
    assert stats.chisquare(np.bincount(drawn @ [7, 1], minlength=49)).pvalue > 0.001
