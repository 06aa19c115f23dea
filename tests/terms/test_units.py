"""A change of units rescales estimates and limits, and leaves p-values as they are."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import netboot as nb
from netboot.terms.registry import TERMS
from tests.studies.attributed import from_values

KINDS = ["undirected", "directed", "two-mode"]
FACTORS = [1e-48, 1 / 300, 1e48]
# The power of the weights' unit that a term has, where that is not 0.
POWERS = {"avg_path_length": -1, "diameter": -1} | dict.fromkeys(
    ["efficiency", "eigenvalue", "mean_strength", "mean_weight", "nodematch", "nodemix"], 1
)
EPOCH, DAY = 1.7e12, 8.64e7


def network_of(kind, weight=1.0, unit=1.0, origin=0.0):
    """It has a group of four, whose cell is thin."""
    rng, n = np.random.default_rng(0), 24
    values = (rng.random((n, n)) < 0.35) * rng.lognormal(size=(n, n)) * weight
    data = {"club": np.arange(n) % 6 == 0, "age": origin + unit * rng.integers(0, 40, n)}
    return from_values(values, kind, data, weighted=True)


def table_of(results):
    return results.summary_frame()[["estimate", "lower", "upper"]], results.pvalues


@cache
def fit(source, kind, **units):
    model = nb.NetworkBootstrap(network_of(kind, **units), source)
    return table_of(model.fit(rng=0, n_boot=20, n_jobs=1))


def assert_scaled(found, expected, factors):
    scaled = expected[0].mul(factors, axis=0)
    pd.testing.assert_frame_equal(found[0], scaled, rtol=1e-5, atol=0)
    pd.testing.assert_series_equal(found[1], expected[1], rtol=1e-5, atol=0)


def weighted_terms():
    """Every term of the whole network that uses weights, on each kind that it suits."""
    for name, entry in TERMS.items():
        source = "assortativity(age)" if name == "assortativity" else entry.example
        if "weighted" in entry.signature.parameters:
            source = source.replace(")", ", weighted=True)") if "(" in source else source
            source += "(weighted=True)" * ("(" not in source)
        for kind in entry.kinds:
            if kind != "directed" or "clustering" not in name:  # Barrat's has no direction.
                term = nb.NetworkBootstrap(network_of(kind), source).terms[0]
                if term.uses_weights and not term.per_vertex:
                    yield name, source, kind


@pytest.mark.parametrize(("name", "source", "kind"), list(weighted_terms()))
def test_the_unit_of_weights_scales_every_term(name, source, kind):
    for factor in FACTORS:
        found = fit(source, kind, weight=factor)
        assert_scaled(found, fit(source, kind), factor ** POWERS.get(name, 0))
    for factor in (1e-170, 1e170):
        with pytest.raises(ValueError, match=r"largest weight .* between 1e-50 and 1e\+50"):
            fit(source, kind, weight=factor)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_unit_and_origin_of_an_attribute_scale_its_terms(kind, weighted):
    source = f"absdiff(age, {weighted=}) + assortativity(age, {weighted=})"
    for unit, origin in [*((factor, 0.0) for factor in FACTORS), (DAY, EPOCH)]:
        found = fit(source, kind, unit=unit, origin=origin, weight=unit)
        assert_scaled(found, fit(source, kind), [unit, 1])
    with pytest.raises(ValueError, match="largest value of 'age'"):
        fit(source, kind, unit=1e-170)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", ["logit", "linear", "poisson"])
def test_units_scale_a_regression(kind, family):
    def regress(**units):
        response = "tie" if family == "logit" else "weight"
        formula = f"{response} ~ nodematch(club) + nodecov(age) + absdiff(age)"
        model = nb.DyadicRegression(network_of(kind, **units), formula, family=family)
        return [each[1:] for each in table_of(model.fit(rng=0, n_boot=2))]

    expected = regress()
    changes = [(weight, unit, 0.0) for weight in FACTORS for unit in FACTORS]
    for weight, unit, origin in [*changes, (1.0, DAY, EPOCH), (1.0, 1.0, EPOCH)]:
        factors = np.array([1, 1 / unit, 1 / unit]) * (weight if family == "linear" else 1)
        assert_scaled(regress(weight=weight, unit=unit, origin=origin), expected, factors)
    with pytest.raises(ValueError, match="must lie between"):
        regress(weight=1e170, unit=1e170)
