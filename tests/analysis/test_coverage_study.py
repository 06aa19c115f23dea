from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netboot as nb
from netboot.simulate import rdpg, sbm

SMALL = {"n_trials": 30, "n_truth": 200, "n_boot": 50, "rng": 0, "n_jobs": 1}


def test_the_truth_and_its_spread_are_those_of_the_closed_form():
    (row,) = nb.coverage_study(
        partial(sbm, 40, 0.3), "edges", **SMALL | {"n_truth": 2000}
    ).itertuples()
    assert row.truth == pytest.approx(780 * 0.3, abs=4 * row.true_sd / 2000**0.5)
    assert row.true_sd == pytest.approx(np.sqrt(780 * 0.3 * 0.7), rel=4 / (2 * 2000) ** 0.5)
    assert row.coverage_se == pytest.approx(np.sqrt(row.coverage * (1 - row.coverage) / 30))


def test_a_wrong_truth_is_never_covered():
    table = nb.coverage_study(partial(rdpg, 60), "density", truth={"density": 0.6}, **SMALL)
    assert table["coverage"].item() == 0
    assert table["bias"].item() == pytest.approx(0.16 - 0.6, abs=0.02)


def test_every_way_to_name_a_method_sees_the_same_networks():
    methods = {
        "class": nb.NetworkBootstrap,
        "options": {"method": "auto"},
        "function": lambda network, terms, rng: nb.NetworkBootstrap(network, terms).fit(rng=rng),
        "no replicates": nb.EdgeworthExpansion,
    }
    table = nb.coverage_study(lambda seed: rdpg(40, rng=seed), "density", methods, **SMALL)
    assert table["method"].tolist() == list(methods)
    assert table["bias"].nunique() == 1
    assert table["width"][:3].nunique() == 1


def test_a_latent_term_needs_its_truth():
    kernel = nb.Kernel(lambda x, y, signature: (x * signature * y).sum(axis=1), name="p")
    with pytest.raises(ValueError, match="'p' has no value on a graph"):
        nb.coverage_study(partial(rdpg, 80), [kernel], **SMALL)
    table = nb.coverage_study(partial(rdpg, 80), [kernel], truth={"p": 0.16}, **SMALL)
    assert table["coverage"].item() >= stats.binom.ppf(1e-4, 30, 0.95) / 30


def test_refused_networks_are_counted_and_reported():
    def generator(rng):
        return rdpg(30, rng=rng).with_data(pd.DataFrame({"skip": [rng.random() < 0.3] * 30}))

    def method(network, terms, rng):
        if network.attributes["skip"].any() and calls:
            raise ValueError("refused")
        calls.append(network)
        return nb.NetworkBootstrap(network, terms).fit(rng=rng)

    calls = []
    with pytest.warns(nb.NetbootWarning, match=r"refused \d+ of 30"):
        table = nb.coverage_study(generator, "density", method, **SMALL)
    assert table["n_trials"].item() == len(calls) - 1 < 30
