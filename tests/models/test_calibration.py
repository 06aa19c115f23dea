"""Small seeded parts of the coverage grid, and the standard errors of both methods."""

from functools import partial

import numpy as np
import pytest

import netboot as nb
from netboot.simulate import rdpg
from tests.studies.calibration import TERMS
from tests.studies.scenarios import SCENARIOS

COUNTS = list(TERMS.values())[:4]


def spectral_draws(network, terms, rng):
    model = nb.NetworkBootstrap(network, terms, latent="spectral")
    return model.fit("network", n_boot=200, rng=rng, n_jobs=1)


BOTH = {"ustat": {"method": "ustat"}, "network": spectral_draws}


def study(generator, terms, methods=None, **options):
    return nb.coverage_study(generator, terms, methods, rng=1, n_jobs=1, **options)


@pytest.mark.parametrize("scenario", ["beta50", "er", "geometric"])
def test_default_intervals_cover_and_are_no_wider_than_they_must_be(scenario):
    table = study(SCENARIOS[scenario], COUNTS, n_trials=300, n_truth=1500)
    # Each coverage has a Monte Carlo error of 0.013, and the limits are four of those from 0.95.
    assert table["coverage"].between(0.895, 1).all(), table
    assert table["se_ratio"].between(0.87, 1.13).all(), table
    assert table["width"].median() < 1.2, table


@pytest.mark.parametrize(("scenario", "falls_back"), [("sbm3", False), ("geometric", True)])
def test_path_length_covers_on_and_off_the_model(scenario, falls_back):
    (row,) = study(SCENARIOS[scenario], "avg_path_length", n_trials=100, n_truth=1000).itertuples()
    assert row.coverage >= 0.95 - 4 * np.sqrt(0.95 * 0.05 / 100)
    assert row.width < 1.3
    assert (row.model_free > 0.5) == falls_back


def test_both_methods_have_the_true_standard_error():
    # Without the factor m, the U-statistic's would be a half and a third of it.
    terms = ["density", "triangle_density"]
    table = study(partial(rdpg, 400), terms, BOTH, n_trials=25, n_truth=1500)
    assert table["se_ratio"].between(0.9, 1.15).all(), table


def test_denoising_counts_edge_noise_once():
    methods = BOTH | {"published": {"method": "network", "debias": False}}
    table = study(SCENARIOS["er"], COUNTS, methods, n_trials=25, n_truth=1500)
    ratios = table.set_index(["method", "term"])["se_ratio"]
    assert ratios[list(BOTH)].between(0.85, 1.2).all(), table
    assert ratios["published", "density"] == pytest.approx(np.sqrt(3), rel=0.1)


def test_normalised_subgraphs_of_a_sparse_network():
    terms = [f"subgraph('{shape}', normalized=True)" for shape in ("P3", "K3", "C4")]
    generator = partial(rdpg, 1000, sparsity=0.3)
    table = study(generator, terms, {"ustat": BOTH["ustat"]}, n_trials=10, n_truth=400)
    assert table["se_ratio"].between(0.85, 1.2).all(), table


def test_the_fit_check_tells_a_right_model_from_a_wrong_one():
    formula = "~ transitivity + avg_path_length"
    rng = np.random.default_rng(0)
    fits = [
        nb.NetworkBootstrap(SCENARIOS["beta200"](rng), formula).fit(n_boot=300, rng=rng)
        for _ in range(24)
    ]
    # The check is strict, so a right model fails it now and then.
    assert sum(fit.methods["transitivity"] == "ustat" for fit in fits) >= 18
    assert sum(fit.methods["avg_path_length"] == "network" for fit in fits) >= 9
    wrong = SCENARIOS["geometric"](rng)
    assert set(nb.NetworkBootstrap(wrong, formula).fit(rng=0).methods) == {"model-free"}
    insisted = nb.NetworkBootstrap(wrong, formula, latent="spectral").fit(
        "network", n_boot=200, rng=0
    )
    assert set(insisted.methods) == {"network"}
    assert not insisted.diagnostics.fit_check["passed"].any()
    assert insisted.summary().as_text().count("fit check failed") == 2


def test_path_length_from_sampled_sources_has_the_true_standard_error(monkeypatch):
    monkeypatch.setattr("netboot.network.paths.EXACT_ONCE", 0)
    monkeypatch.setattr("netboot.network.paths.EXACT_REPEATEDLY", 0)
    generator = partial(rdpg, 2500, sparsity=0.02)
    (row,) = study(generator, "avg_path_length", n_trials=8, n_truth=300, n_boot=100).itertuples()
    assert 0.85 < row.se_ratio < 1.25
    summary = nb.NetworkBootstrap(generator(rng=0), "avg_path_length").fit(n_boot=10).summary()
    assert "512 sampled" in " ".join(summary.as_text().split())
