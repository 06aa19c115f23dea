"""The closed-form variance of sums over edges, on every kind of network."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.terms.edge_sums import Edges, EdgeSum


class Weights(EdgeSum):
    def values(self, draw):
        return draw.graph.weights


@given(st.sampled_from(["undirected", "directed", "two-mode"]), st.integers(0, 1000))
def test_the_covariance_is_the_product_less_that_of_pairs_that_share_no_vertex(kind, seed):
    rng, modes = np.random.default_rng(seed), np.arange(7) >= 3
    is_pair = {
        "undirected": np.tri(7, k=-1, dtype=bool),
        "directed": ~np.eye(7, dtype=bool),
        "two-mode": np.outer(~modes, modes),
    }[kind]
    matrix = rng.poisson(1.0, (7, 7)) * is_pair
    graph = Graph(
        7,
        directed=kind == "directed",
        modes=modes if kind == "two-mode" else None,
        weights=matrix[matrix > 0].astype(float),
        edges=tuple(np.int32(np.nonzero(matrix))),
    )
    pairs = list(zip(*np.nonzero(is_pair), strict=True))
    apart = [matrix[a] * (matrix[b] > 0) for a, b in product(pairs, pairs) if not {*a} & {*b}]
    expected = matrix.sum() * graph.n_edges - np.mean(apart) * len(pairs) ** 2
    assert sum(Weights().covariance_parts(Edges(), Draw(graph))) == pytest.approx(expected)
