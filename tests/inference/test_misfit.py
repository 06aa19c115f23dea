import networkx as nx
import numpy as np
import pytest

import netboot as nb
from netboot.inference.misfit import with_misfit
from tests.inference.test_vertex_intervals import estimate_of

DRAWS = np.random.default_rng(0).poisson(20, (10, 500))


def test_values_that_the_draws_reproduce_pass():
    estimate = with_misfit(estimate_of([18, 22] * 5, DRAWS))
    assert (estimate.notes, estimate.term.no_interval) == ((), None)


def test_a_vertex_that_the_draws_miss_is_named():
    estimate = with_misfit(estimate_of([20, 60] + [20] * 8, DRAWS))
    assert "1 of 10 vertices ('x[1]')" in estimate.notes[0]
    assert estimate.term.no_interval is None


@pytest.mark.parametrize(("value", "ratio"), [(40, "0.5"), (10, "2")])
def test_a_term_that_the_draws_miss_gets_no_interval(value, ratio):
    assert f"have {ratio} times" in with_misfit(estimate_of([value] * 10, DRAWS)).term.no_interval


def test_a_large_miss_that_may_be_chance_is_noted():
    estimate = with_misfit(estimate_of([10] * 10, np.tile([5.0, 45.0], (10, 50))))
    assert estimate.term.no_interval is None
    assert "2.5 times the observed value" in estimate.notes[0]


@pytest.mark.parametrize(
    ("graph", "term"),
    [
        (nx.cycle_graph(40, nx.DiGraph), "betweenness"),
        (nx.cycle_graph(40, nx.DiGraph), "avg_path_length"),
        (nx.grid_2d_graph(15, 15), "avg_path_length"),
    ],
)
def test_a_model_that_fails_is_not_passed_in_silence(graph, term):
    model = nb.NetworkBootstrap(graph, [term, "density"], latent="spectral")
    results = model.fit(target="conditional", n_boot=50, rng=0)
    limits = results.conf_int()
    assert limits.drop("density").isna().all(axis=None)
    assert "times the observed value" in " ".join(results.summary().as_text().split())
