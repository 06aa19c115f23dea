"""Users' U-statistics."""

import math
from itertools import combinations

import numpy as np
import pytest

import netboot as nb
from netboot._util.seeds import Seed
from netboot.core.u_statistic import Latent

NETWORK = nb.simulate.rdpg(200, rng=0)
DISASSORTATIVE = nb.simulate.sbm(120, [[0.05, 0.5], [0.5, 0.2]], rng=0)


def dot(x, y, signature=1):
    return (x * signature * y).sum(axis=1)


def triangle(x, y, z, signature):
    return dot(x, y, signature) * dot(y, z, signature) * dot(x, z, signature)


def fit(kernel, network=NETWORK, dim=1, **options):
    return nb.NetworkBootstrap(network, [kernel], dim=dim).fit(rng=0, n_jobs=1, **options)


@pytest.mark.parametrize(("network", "dim"), [(NETWORK, 1), (DISASSORTATIVE, 2)])
@pytest.mark.parametrize("debias", [True, False])
def test_the_triangle_kernel_agrees_with_the_built_in_term(network, dim, debias):
    model = nb.NetworkBootstrap(network, [nb.Kernel(triangle, 3), "triangle_density"], dim=dim)
    results = model.fit("ustat", debias=debias, rng=0)
    own, built_in = results.replicates.mean()
    assert own == pytest.approx(built_in, rel=0.01)
    assert results.params["triangle"] == pytest.approx(own, rel=0.02)
    assert results.bse["triangle"] == pytest.approx(results.bse["triangle_density"], rel=0.1)


def test_projection_and_reweighting_match_brute_force():
    n, rng = 9, np.random.default_rng(0)
    latent = Latent(rng.random((n, 2)), np.array([1.0, -1.0]), Seed(0))
    p = latent.positions * latent.signs @ latent.positions.T
    term, origin = nb.Kernel(triangle, 3).bind(NETWORK), rng.integers(n, size=n)

    def h(i, j, k):
        return p[i, j] * p[j, k] * p[i, k]

    means = np.array(
        [np.mean([h(*t) for t in combinations(range(n), 3) if i in t]) for i in range(n)]
    )
    assert term.project(latent).value == pytest.approx(means.mean())
    assert term.project(latent).influence == pytest.approx(3 * (means - means.mean()) / n)
    for distinct in (True, False):
        total = sum(h(*t) for t in combinations(origin, 3) if len(set(t)) == 3 or not distinct)
        assert term.reweigh(latent, origin, distinct) == pytest.approx(total / math.comb(n, 3))


@pytest.mark.parametrize(
    "options",
    [
        {"method": "network"},
        {"target": "conditional"},
        {"weights": "efron"},
        {"weights": "resample"},
        {"n_tuples": 50},
    ],
    ids=str,
)
def test_every_method_sees_the_edge_kernel_as_the_density(options):
    model = nb.NetworkBootstrap(nb.simulate.rdpg(80, rng=0), [nb.Kernel(dot), "density"], dim=1)
    results = model.fit(n_boot=60, rng=0, n_jobs=1, **options)
    assert results.params["dot"] == pytest.approx(results.params["density"], rel=0.05)
    assert results.bse["dot"] == pytest.approx(results.bse["density"], rel=0.25)


def test_a_kernel_of_one_vertex():
    results = fit(nb.Kernel(lambda x: dot(x, x), 1), debias=False)
    squares = results.latent_positions["x1"] ** 2
    assert results.params["kernel"] == pytest.approx(squares.mean())
    assert results.bse["kernel"] == pytest.approx(squares.sem(), rel=0.08)


def test_a_numpy_function_is_a_kernel():
    assert fit(nb.Kernel(np.vecdot)).bse["vecdot"] == pytest.approx(fit(nb.Kernel(dot)).bse["dot"])


@pytest.mark.parametrize(
    ("h", "order", "message"),
    [
        (lambda x, y: dot(x, x), 2, "not symmetric"),
        (lambda x, y, z: dot(x, y), 3, "not symmetric"),
        (
            lambda x, y, z: dot(x, y) * dot(y, y) + dot(y, z) * dot(z, z) + dot(z, x) * dot(x, x),
            3,
            "not symmetric",
        ),
        (lambda x, y: (x + y)[:, 0], 2, "not invariant"),
        (lambda x, y: 1e-20 * (x + y)[:, 0], 2, "not invariant"),
        (lambda x, y: (x * y)[:, 0], 2, "not invariant"),
        (lambda x, y: x * y, 2, "one real number for each"),
        (lambda x, y: dot(x, y) * 1j, 2, "real"),
        (lambda x, y: 1 / 0, 2, "'kernel' failed.*ZeroDivisionError"),
        (lambda x, y: dot(x, y), 3, "'kernel' failed on 3 arrays"),
        (lambda x, y: dot(x, y) * np.nan, 2, "'kernel' is undefined"),
    ],
)
def test_bad_kernels(h, order, message):
    network = nb.simulate.sbm(60, [[0.6, 0.1], [0.1, 0.6]], rng=0)
    with pytest.raises(ValueError, match=message):
        fit(nb.Kernel(h, order), network, dim=2)


def test_a_euclidean_kernel_is_refused_where_the_inner_product_is_signed():
    with pytest.raises(ValueError, match="`signature` keyword"):
        fit(nb.Kernel(lambda x, y: dot(x, y)), DISASSORTATIVE, dim=2)


def test_a_kernel_that_is_zero_up_to_rounding_is_not_called_asymmetric():
    def area(x, y):
        return dot(x, x) * dot(y, y) - dot(x, y) ** 2

    assert fit(nb.Kernel(area), n_boot=20).params["area"] == pytest.approx(0, abs=1e-12)


def test_a_degenerate_kernel_gets_no_first_order_interval_in_silence():
    centre = (fit("density").latent_positions["x1"] ** 2).mean()
    kernel = nb.Kernel(lambda x, y: (dot(x, x) - centre) * (dot(y, y) - centre))
    with pytest.warns(nb.NetbootWarning, match="degenerate"):
        results = fit(kernel)
    variance = (results.latent_positions["x1"] ** 2).var()
    assert results.bse["kernel"] == pytest.approx(variance / math.comb(200, 2) ** 0.5, rel=0.25)
    assert "unreliable" in str(results.summary())


def test_batches_are_bounded():
    sizes = []
    fit(nb.Kernel(lambda x, y: sizes.append(len(x)) or dot(x, y)), nb.simulate.rdpg(600, rng=0))
    assert max(sizes) < math.comb(600, 2) / 5


def test_bad_arguments():
    with pytest.raises(TypeError, match="callable"):
        nb.Kernel("dot")
    with pytest.raises(ValueError, match="order"):
        nb.Kernel(dot, order=0)


@pytest.mark.parametrize(
    "network", [nb.simulate.directed(20, rng=0), nb.simulate.two_mode(10, 10, rng=0)]
)
def test_a_kernel_on_another_kind_names_the_way_out(network):
    kernel = nb.Kernel(lambda x, y, signature: (x * signature * y).sum(axis=1))
    with pytest.raises(ValueError, match="symmetrize='either', two_mode=False"):
        nb.NetworkBootstrap(network, [kernel])
    plain = nb.Network(network, symmetrize="either", two_mode=False)
    assert nb.NetworkBootstrap(plain, [kernel]).fit(n_boot=20, rng=0).params.item() > 0
