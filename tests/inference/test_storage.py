"""Saving and loading results."""

import gzip
import io
import json
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from statsmodels.iolib.summary2 import summary_col

import netboot as nb

load = nb.BootstrapResults.load
KARATE = nx.karate_club_graph()
VERSION_1 = Path(__file__).parents[1] / "data" / "results-v1.npz"


@pytest.fixture(scope="module")
def results():
    statistics = ["density + diameter + mmd(club) + subgraph('C5')", lambda g: {"é": g.size()}]
    return nb.NetworkBootstrap(KARATE, statistics).fit(n_boot=50, rng=0)


def rewritten(path, change):
    """The version 1 file, after `change(document, arrays)`."""
    with np.load(VERSION_1) as archive:
        arrays = dict(archive)
    document = json.loads(arrays.pop("document").tobytes())
    change(document, arrays)
    np.savez(path, document=np.frombuffer(json.dumps(document).encode(), np.uint8), **arrays)
    return path


@pytest.mark.parametrize(
    ("graph", "statistics", "options"),
    [
        (KARATE, ["density + diameter + mmd(club)", lambda g: {"é": g.size()}], {}),
        (KARATE, "density + randic", {"debias": False, "condition": lambda g: g.size() > 50}),
        (nx.grid_2d_graph(3, 4), "degree + triangles", {"target": "conditional"}),
        (nx.Graph([("a", 1), (1, 2.5), (2.5, (0, "b")), ("a", 2.5)]), "edges + triangles", {}),
    ],
)
def test_a_loaded_result_gives_the_same_answers(graph, statistics, options, tmp_path):
    results = nb.NetworkBootstrap(graph, statistics).fit(n_boot=50, rng=0, **options)
    influence = results.influence
    results.save(tmp_path / "fit")
    load(tmp_path / "fit").save(tmp_path / "again")
    loaded = load(str(tmp_path / "again"))
    assert_frame_equal(loaded.influence, influence)
    for view in (
        lambda r: r.replicates,
        lambda r: r.cov_params(),
        lambda r: r.latent_positions,
        lambda r: r.diagnostics.gof,
        lambda r: r.t_test(np.eye(len(r.params))).summary_frame(),
        *(
            lambda r, kind=kind: r.conf_int(0.1, kind)
            for kind in ("auto", "normal", "percentile", "basic", "bca", "studentized")
        ),
    ):
        assert_frame_equal(view(loaded), view(results), check_exact=True)
    for view in (lambda r: r.summary(), lambda r: r.diagnostics, lambda r: summary_col([r])):
        assert str(view(loaded)) == str(view(results))


@pytest.mark.parametrize("plot", ["distribution", "intervals", "scree", "latent", "fit"])
def test_a_loaded_result_draws_the_same_figures(results, plot, tmp_path):
    plt.switch_backend("agg")
    results.save(tmp_path / "fit")
    images = []
    for each in (load(tmp_path / "fit"), results):
        figure = getattr(each, f"plot_{plot}")()
        figure.canvas.draw()
        images.append(bytes(figure.canvas.buffer_rgba()))
        plt.close(figure)
    assert images[0] == images[1]


def test_file_objects(results, tmp_path):
    results.save(buffer := io.BytesIO())
    with pytest.raises(ValueError, match=r"seek\(0\)"):
        load(buffer)
    buffer.seek(0)
    assert load(buffer).describe() == results.describe()
    with (tmp_path / "fit").open("wb") as file:
        file.write(b"header")
        results.save(file)
    with (tmp_path / "fit").open("rb") as file:
        file.seek(6)
        assert_frame_equal(load(file).conf_int(), results.conf_int())
    with gzip.open(tmp_path / "fit.gz", "wb") as file:
        results.save(file)
    with gzip.open(tmp_path / "fit.gz") as file:
        assert_frame_equal(load(file).conf_int(), results.conf_int())
    for action in (results.save, load):
        with pytest.raises(TypeError, match="binary"):
            action(io.StringIO())


def test_a_large_network_saves_only_the_diagnostics_that_were_used(tmp_path):
    results = nb.NetworkBootstrap(nb.simulate.rdpg(400, rng=0)).fit(n_boot=20, rng=0)
    scree = results.diagnostics.scree
    results.save(tmp_path / "fit")
    load(tmp_path / "fit").save(tmp_path / "again", diagnostics=True)
    loaded = load(tmp_path / "again")
    assert str(loaded.summary()) == str(results.summary())
    assert loaded.describe() == results.describe()
    assert loaded.diagnostics.scree.tolist() == scree.tolist()
    assert "saved without" in str(loaded.diagnostics)
    with pytest.raises(ValueError, match="diagnostics=True"):
        loaded.plot_fit()
    results.save(tmp_path / "fit", diagnostics=True)
    assert_frame_equal(load(tmp_path / "fit").diagnostics.gof, results.diagnostics.gof)


def test_version_1_stays_readable():
    results = load(VERSION_1)
    assert results.params.tolist() == pytest.approx(
        [nx.density(KARATE), nx.transitivity(KARATE), nx.average_shortest_path_length(KARATE)]
    )
    assert results.replicates.shape == (50, 3)
    assert results.bse.tolist() == pytest.approx([0.0392244, 0.0975091, 0.218966], rel=1e-5)
    assert results.conf_int()[1].tolist() == pytest.approx([0.263135, 0.514588, 2.90347], rel=1e-5)
    assert "Edge weights were not used" in str(results.summary())
    assert "netboot 0.1.0" in results.describe()


def test_version_1_keeps_per_vertex_rows_and_poisson_bounds():
    results = load(VERSION_1.with_name("results-v1-vertices.npz"))
    table = results.vertex_intervals()
    assert table["estimate"].to_dict() == dict(KARATE.degree)
    assert table.loc[33].tolist() == pytest.approx(
        [17.0, 2.226633, 12.635879, 21.364121, 1.0, 1.0, 3.0]
    )
    assert results.pvalues["mmd('club')"] == pytest.approx(1.296008e-07)
    assert results.conf_int().loc["largest_component", 0] == pytest.approx(1 + np.log(0.025) / 34)


def test_version_2_keeps_its_limits():
    results = load(VERSION_1.with_name("results-v2.npz"))
    lower, upper = results.conf_int().T.to_numpy()
    assert lower == pytest.approx([0.074128, 0.15559, 1.709342, 2.84718, 0.361276, 0.35817], 1e-5)
    assert upper == pytest.approx([0.261235, 0.414462, 3.176955, 8.202685, 0.869818, 1], 1e-5)
    studentized = results.conf_int(method="studentized").loc["density"]
    assert studentized.tolist() == pytest.approx([0.073405, 0.280944], 1e-5)
    assert results.pvalues["homophily('club')"] == pytest.approx(5.342717e-12, abs=0, rel=1e-6)
    assert "Efron and Stein, 1981" in results.describe()
    results.save(buffer := io.BytesIO())
    assert_frame_equal(load(io.BytesIO(buffer.getvalue())).conf_int(), results.conf_int())


def test_a_newer_file(tmp_path):
    path = rewritten(tmp_path / "fit.npz", lambda document, _: document.update(version=99))
    with pytest.raises(ValueError, match=r"version 99.*upgrade"):
        load(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"a,b\n1,2\n",
        lambda data: data[: len(data) // 2],
        lambda data: data[:500] + bytes(8) + data[508:],
    ],
)
def test_damaged_bytes(damage, tmp_path):
    (tmp_path / "fit").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        load(tmp_path / "fit")


@pytest.mark.parametrize(
    "change",
    [
        lambda document, arrays: document.update(format="other"),
        lambda document, arrays: document.pop("info"),
        lambda document, arrays: arrays.pop("positions"),
        lambda document, arrays: arrays.update(replicates=arrays["replicates"][:-1]),
    ],
)
def test_damaged_contents(change, tmp_path):
    with pytest.raises(ValueError, match="damaged"):
        load(rewritten(tmp_path / "fit.npz", change))


def test_loading_unpickles_nothing(tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path = rewritten(tmp_path / "fit.npz", lambda _, arrays: arrays.update(scree=[Marker()]))
    with pytest.raises(ValueError, match="damaged"):
        load(path)
    assert not (tmp_path / "ran").exists()


def test_a_failed_save_keeps_the_old_file(results, tmp_path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left on device")

    (path := tmp_path / "fit").write_bytes(b"old")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        results.save(path)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_missing_places(results, tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        results.save(tmp_path / "nowhere" / "fit")
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "fit")


def test_a_regression_comes_back_as_one():
    results = nb.DyadicRegression(KARATE, "tie ~ nodematch(club)").fit(rng=0)
    results.save(buffer := io.BytesIO())
    loaded = load(io.BytesIO(buffer.getvalue()))
    assert_frame_equal(loaded.odds_ratios(), results.odds_ratios())
    assert str(summary_col([loaded])) == str(summary_col([results]))
