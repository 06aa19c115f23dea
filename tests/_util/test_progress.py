"""Long steps show progress, and come back to Python often enough for Ctrl-C."""

import math
import threading
import time

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import netboot as nb
from netboot._util import progress
from netboot._util.progress import for_each, resume, showing
from netboot._util.runner import Runner
from netboot.compiled import connected_sets, pacing
from netboot.motifs import ranked
from netboot.motifs.motif import Motif
from netboot.motifs.observed import vertex_counts
from netboot.network.graph import Graph


@pytest.fixture
def _terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_BAR_DELAY", 0.01)
    monkeypatch.setattr(progress, "_REFRESH_SECONDS", 0.01)
    monkeypatch.setattr(progress, "_is_watched", lambda: True)


def slowly(done):
    time.sleep(0.05)
    return done + 1


@pytest.mark.usefixtures("_terminal")
@pytest.mark.parametrize("choice", ["auto", False])
def test_steps_at_any_depth_follow_the_callers_choice(choice, capsys):
    threads = threading.active_count()
    with showing(choice):
        time.sleep(0.3)
        resume(slowly, 6, "alone")
        for_each(lambda item: resume(slowly, 3, "inner"), range(2), "outer")
    shown = capsys.readouterr().err
    if choice:
        assert all(text in shown for text in ("working: 00:0", "alone", "/6", "outer"))
        assert "inner" not in shown
    else:
        assert not shown
    assert threading.active_count() <= threads + 1  # tqdm keeps a monitor of its own.


def test_a_short_call_shows_nothing(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    resume(lambda done: done + 1, 3, "short")
    assert not capsys.readouterr().err


def test_worker_threads_stop_when_the_caller_does():
    stopped = threading.Event()

    def job(chunk):
        if chunk.start == 2:
            try:
                resume(slowly, 400, "long")
            except KeyboardInterrupt:
                stopped.set()
        elif chunk.start == 3:
            time.sleep(0.1)
            raise KeyboardInterrupt
        return np.zeros(len(chunk))

    with joblib.parallel_config("threading"), pytest.raises(KeyboardInterrupt):
        Runner(2).run(job, range(4), "test")
    assert stopped.wait(10)


@pytest.fixture
def calls(monkeypatch):
    """The places at which kernels were resumed."""
    places = []

    def recording(work, total, label):
        resume(lambda first: places.append(first) or work(first), total, label)

    monkeypatch.setattr(pacing, "resume", recording)
    return places


def complete(n):
    return Graph(n, edges=tuple(ends.astype(np.int32) for ends in np.triu_indices(n, 1)))


@pytest.mark.parametrize(
    ("motif", "n"),
    [
        (Motif.parse("C5"), 520),
        (Motif.parse("K4"), 520),
        (Motif.parse([(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4)]), 520),
        (ranked.K5, 260),
        (ranked.WHEEL, 130),
        (ranked.K5_LESS_EDGE, 130),
    ],
)
def test_counts_are_right_across_pauses(motif, n, calls):
    counts = vertex_counts(complete(n), motif)
    assert any(calls)
    assert_array_equal(counts, motif.copies_in_complete(n) * motif.order / n)


def test_a_walk_over_connected_sets_goes_on_where_it_paused(calls):
    n, keys = 110, np.arange(2, dtype=np.uint64)
    shares = np.zeros((n, 1))
    connected_sets.sample_connected_sets(keys, *complete(n).csr, 4, 1.0, np.ones((64, 1)), shares)
    assert len(calls) > len(keys)
    assert_array_equal(shares, 2 * math.comb(n - 1, 3))


def test_a_hub_costs_no_more_than_its_edges(calls):
    """A wheel: each of its n 5-cycles is the hub and four vertices in a row on the rim."""
    n = 50_000
    rim = np.arange(n)
    edges = np.column_stack([np.r_[rim, rim], np.r_[np.roll(rim, 1), np.full(n, n)]])
    wheel = nb.Network.from_graph(Graph(n + 1, edges=tuple(edges.T.astype(np.int32, "C"))))
    assert nb.evaluate(wheel, "subgraph('C5')").item() == 0
    assert_array_equal(vertex_counts(wheel.graph, Motif.parse("C5")), np.r_[np.full(n, 4), n])
    assert not any(calls)
