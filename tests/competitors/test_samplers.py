"""The parts that the competing methods are made of, against plain versions."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import netboot as nb
from netboot._util.runner import Runner
from netboot._util.seeds import Seed
from netboot.competitors.block_models import histogram_blocks
from netboot.competitors.dirichlet import DirichletSampler
from netboot.competitors.local_bootstrap import MatrixSampler, nearest_vertices, smoothed
from netboot.competitors.subgraph_sampling import sampled_shares
from netboot.core.plan import Plan
from netboot.latent.embedding import embed
from netboot.motifs.motif import NAMED_EDGES, Motif
from netboot.motifs.observed import vertex_counts
from netboot.samplers.sampler import resample

MOTIFS = [Motif.parse(name) for name in NAMED_EDGES]
seeds = st.integers(0, 10**6)


def shares(network, motifs, scheme, fraction, n_boot):
    plan = Plan.observe(network, [], n_boot, Seed(0), Runner())
    return sampled_shares(plan, motifs, scheme, fraction)


@given(seeds, st.sampled_from([0.2, 0.5, 0.9]))
def test_unthinned_walk_meets_every_copy_once(seed, density):
    network = nb.simulate.sbm(12, density, rng=seed)
    for motif, batches in shares(network, MOTIFS, "wernicke", 1.0, 2).items():
        assert (batches == vertex_counts(network.graph, motif)).all()


@pytest.mark.parametrize(
    ("scheme", "fraction", "count"), [("wernicke", 0.05, 20_000), ("uniform", 0.6, 3000)]
)
def test_sampled_counts_are_unbiased(scheme, fraction, count):
    network = nb.simulate.rdpg(20, nb.simulate.beta(8, 3), rng=0)
    motifs = [Motif.parse(name) for name in ("K2", "K3", "P4")]
    for motif, batches in shares(network, motifs, scheme, fraction, count).items():
        assert batches.std(axis=0).all()
        assert batches.mean(axis=0) == pytest.approx(vertex_counts(network.graph, motif), rel=0.08)


@given(seeds, st.integers(1, 40))
def test_local_probabilities_match_their_definition(seed, k):
    graph = nb.simulate.rdpg(40, nb.simulate.beta(3, 2), rng=seed).graph
    adjacency = graph.to_sparse().toarray()
    square = adjacency @ adjacency
    distances = -np.eye(40)
    for i, j in combinations(range(40), 2):
        distances[i, j] = distances[j, i] = np.delete(abs(square[i] - square[j]), [i, j]).max()
    nearest = nearest_vertices(graph, k, np.random.default_rng(seed))
    chosen = np.take_along_axis(distances, nearest, axis=1)
    assert (np.sort(chosen) == np.sort(distances)[:, :k]).all()
    means = adjacency[nearest].mean(axis=1)[:, nearest].mean(axis=2)
    assert np.allclose(smoothed(graph, nearest), means)


def test_matrix_sampler_draws_each_pair_with_its_probability():
    groups = np.arange(150) % 3
    chances = np.array([[0, 0.1, 1], [0.1, 0.5, 0.3], [1, 0.3, 0.9]], np.float32)
    sampler = MatrixSampler(chances[np.ix_(groups, groups)].copy())
    arcs, pairs = np.zeros((2, 3, 3))
    for key in Seed(0).keys(range(30)):
        draw = sampler.draw(key)
        assert (draw.origin == np.sort(resample(key, 150, 150))).all()
        members = np.eye(3)[groups[draw.origin]]
        arcs += members.T @ draw.graph.to_sparse() @ members
        pairs += members.T @ (1 - np.eye(150)) @ members
    assert arcs / pairs == pytest.approx(chances, abs=0.01)


@given(seeds, st.integers(2, 4))
@example(18, 2)  # Here a swap gains only because its two vertices are joined.
def test_no_swap_improves_the_histogram(seed, k):
    graph = nb.simulate.sbm(13, 0.4, rng=seed).graph
    adjacency, apart = graph.to_sparse().toarray(), 1 - np.eye(13)

    def loss(blocks):
        members = np.eye(k)[blocks]
        means = (members.T @ adjacency @ members) / (members.T @ apart @ members)
        return np.sum(apart * (adjacency - members @ means @ members.T) ** 2)

    blocks = histogram_blocks(graph, k, np.random.default_rng(seed))
    assert np.ptp(np.bincount(blocks)) <= 1
    for i, j in combinations(range(13), 2):
        swapped = blocks.copy()
        swapped[[i, j]] = blocks[[j, i]]
        assert loss(swapped) > loss(blocks) - 1e-8


def test_histogram_finds_equal_blocks():
    graph = nx.planted_partition_graph(4, 40, 0.5, 0.05, seed=0)
    blocks = histogram_blocks(nb.Network(graph).graph, 4, np.random.default_rng(0))
    assert (np.ptp(blocks.reshape(4, 40), axis=1) == 0).all()


def test_beta_fit_recovers_its_parameters():
    graph = nb.simulate.rdpg(2000, rng=0).graph
    assert DirichletSampler.beta(embed(graph, 1)).alpha == pytest.approx([2, 3], rel=0.08)


def test_dirichlet_fit_has_the_positions_moments():
    embedding = embed(nb.simulate.rdpg(300, nb.simulate.dirichlet([1, 1, 2]), rng=0).graph, 3)
    sampler = DirichletSampler.simplex(embedding)
    drawn = np.random.default_rng(0).dirichlet(sampler.alpha, 100_000) @ sampler.corners
    assert drawn.mean(axis=0) == pytest.approx(embedding.positions.mean(axis=0), abs=0.003)
    assert np.cov(drawn.T) == pytest.approx(np.cov(embedding.positions.T), abs=0.002)
