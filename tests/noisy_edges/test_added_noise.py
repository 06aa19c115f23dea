import networkx as nx
import numpy as np
import pytest

import netboot as nb
from netboot.network.dyad_index import pair_numbers
from netboot.noisy_edges.added_noise import Misreports
from netboot.noisy_edges.true_densities import Rates

GRAPH = nb.Network(nx.gnp_random_graph(12, 0.4, seed=0)).graph


def test_each_copy_has_the_rates_and_a_quartets_errors_balance():
    sampler = Misreports(GRAPH, Rates(0.2, 0.3))
    draws = np.array(
        [
            [np.bincount(pair_numbers(g), minlength=66) for g in sampler.quartet(np.uint64(key))]
            for key in range(1000)
        ]
    )
    chances = np.where(np.isin(np.arange(66), pair_numbers(GRAPH)), 0.7, 0.2)
    assert draws.max() == 1
    assert abs(draws.mean(axis=0) - chances).max() < 5 * (0.7 * 0.3 / 1000) ** 0.5
    assert abs(((draws[:, 0] - chances) * (draws[:, 1] - chances)).mean()) < 0.003
    np.testing.assert_array_equal(draws[:, 0] + draws[:, 1], draws[:, 2] + draws[:, 3])


@pytest.mark.parametrize(("alpha", "beta"), [(0.05, 0.3), (0, 0.2), (0.1, 0), (0, 0)])
def test_added_noise_has_its_share_of_the_errors_variance(alpha, beta):
    absent, present = Misreports.mimicking(GRAPH, Rates(alpha, beta), 0.5).rates.variances
    means = [absent + seen * (present - absent) for seen in (alpha, 1 - beta)]
    assert means == pytest.approx([0.5 * alpha * (1 - alpha), 0.5 * beta * (1 - beta)])
