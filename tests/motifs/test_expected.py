import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from netboot.motifs.expected import exact_is_affordable, expected_count, expected_vertex_counts
from netboot.motifs.motif import EDGE, K3, P3, Motif
from tests.motif_truth import ALL_MOTIFS, COUNTED, brute_vertex_counts


# Nine vertices go through moment tensors in few dimensions, and through matrices in many.
@pytest.mark.parametrize("signs", [[1], [-1], [1, 1], [1, -1], [1, -1, 1], [1, 1, -1, 1, -1]])
def test_every_motif_matches_brute_force(signs):
    rng = np.random.default_rng(len(signs))
    positions = rng.uniform(-0.3, 1, (9, len(signs)))
    weights = rng.poisson(1.5, 9)
    matrix = (positions * signs) @ positions.T
    for motif in ALL_MOTIFS:
        truth = brute_vertex_counts(matrix, motif)
        weighted = brute_vertex_counts(matrix, motif, weights).sum() / motif.order
        assert_allclose(expected_vertex_counts(positions, signs, motif), truth, atol=1e-8)
        assert_allclose(expected_count(positions, signs, motif), truth.sum() / motif.order)
        assert_allclose(expected_count(positions, signs, motif, weights), weighted, atol=1e-8)


@given(st.sampled_from(COUNTED), st.integers(1, 7), st.integers(1, 4), st.integers(0, 99))
def test_any_size_matches_brute_force(motif, n, dim, seed):
    rng = np.random.default_rng(seed)
    positions, signs = rng.uniform(-1, 1, (n, dim)), rng.choice([-1, 1], dim)
    truth = brute_vertex_counts((positions * signs) @ positions.T, motif)
    assert_allclose(expected_vertex_counts(positions, signs, motif), truth, atol=1e-8)


@pytest.mark.parametrize("name", ["K3", "K4", "K5"])
def test_cliques_of_a_large_block_model_in_bounded_memory(name):
    motif, sizes, within, between = Motif.parse(name), (70_000, 30_001), 0.2, 0.5
    block_positions = np.sqrt([within + between, between - within]) * [[1, 1], [1, -1]] / 2**0.5
    positions = block_positions.repeat(sizes, axis=0)
    tracemalloc.start()
    counts = expected_vertex_counts(positions, [1, -1], motif)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for vertex, (own, other) in ((0, sizes), (-1, sizes[::-1])):
        truth = sum(
            math.comb(own - 1, k - 1)
            * math.comb(other, motif.order - k)
            * within ** len(motif.edges)
            * (between / within) ** (k * (motif.order - k))
            for k in range(1, motif.order + 1)
        )
        assert counts[vertex] == pytest.approx(truth, rel=1e-9)
    assert peak < 25 * positions.nbytes


def test_what_is_affordable():
    for motif in (EDGE, P3, K3):
        assert exact_is_affordable(1_000_000, 10, motif)
        assert exact_is_affordable(100_000, 50, motif)
    assert all(exact_is_affordable(10_000, 3, motif) for motif in COUNTED)
    assert exact_is_affordable(300, 100, Motif.parse("C5"))
    assert not exact_is_affordable(1_000, 30, Motif.parse("K5"))
