"""Cached kernels are used exactly when nothing that they are made of has changed."""

import gc
import importlib
import os
import subprocess
import sys

import pytest
from numba import TypingError

KERNEL = """
from netboot.compiled.jit import kernel
from package import helpers
from package.helpers import OFFSET, scaled

@kernel
def compute(x):
    return scaled(x) + OFFSET + helpers.last()
"""
HELPERS = """
from netboot.compiled.jit import inline
from netboot.compiled.jit import kernel

OFFSET = 100
FACTOR = 2
UNUSED = 1

@inline
def inner(x):
    return x + 0

@inline
def scaled(x):
    return FACTOR * inner(x)

@kernel
def last():
    return 1000
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the package afresh, and give its result and whether that came from the cache."""
    (folder := tmp_path / "package").mkdir()
    (folder / "main.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(helpers):
        (folder / "helpers.py").write_text(helpers)
        importlib.invalidate_caches()
        try:
            compute = importlib.import_module("package.main").compute
            return compute(5), bool(compute.stats.cache_hits)
        finally:
            for name in ("package", "package.main", "package.helpers"):
                del sys.modules[name]

    return run


@pytest.mark.parametrize(
    ("old", "new", "result", "is_cached"),
    [
        ("x + 0", "x + 1", 1112, False),
        ("FACTOR = 2", "FACTOR = 3", 1115, False),
        ("OFFSET = 100", "OFFSET = 200", 1210, False),
        ("return 1000", "return 2000", 2110, False),
        ("UNUSED = 1", "UNUSED = 2\n\n", 1110, True),
    ],
)
def test_a_change_in_another_file(run, old, new, result, is_cached):
    assert run(HELPERS) == (1110, False)
    assert run(HELPERS.replace(old, new)) == (result, is_cached)


def test_kernels_compile_when_numba_is_told_not_to(tmp_path):
    program = """
import networkx as nx, numba, netboot as nb
print(nb.evaluate(nx.karate_club_graph(), "triangles")["triangles"])
def own(): pass
print(numba.njit(own) is own)
"""
    settings = {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
    assert printed.split() == [b"45.0", b"True"]


@pytest.mark.parametrize("collects", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(run, collects):
    (gc.enable if collects else gc.disable)()
    try:
        run(HELPERS)
        assert gc.isenabled() == collects
        with pytest.raises(TypingError):
            run(HELPERS.replace("x + 0", "x + 'text'"))
        assert gc.isenabled() == collects
    finally:
        gc.enable()
