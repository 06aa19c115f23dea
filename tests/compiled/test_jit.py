"""Cached kernels are used only while no file of their package has changed."""

import importlib
import shutil
import sys

import numba
import pytest

from netboot.compiled import jit

KERNEL = """
from package import helpers
from package.helpers import OFFSET, scaled
from package.jit import kernel

@kernel
def compute(x):
    return scaled(x) + OFFSET + helpers.last()
"""
HELPERS = """
from package.jit import helper, inline, kernel

OFFSET = 100

@helper
def inner(x):
    return x + 0

@inline
def scaled(x):
    return 2 * inner(x)

@kernel
def last():
    return 1000
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import a small package afresh, and give its result and whether that came from the cache."""
    (folder := tmp_path / "package").mkdir()
    shutil.copy(jit.__file__, folder)
    (folder / "__init__.py").touch()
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
            for name in ("package", "package.jit", "package.main", "package.helpers"):
                sys.modules.pop(name, None)

    return run


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [("x + 0", "x + 1", 1112), ("= 100", "= 200", 1210), ("return 1000", "return 2000", 2110)],
)
def test_a_change_in_another_file_is_compiled(run, old, new, result):
    assert run(HELPERS) == (1110, False)
    assert run(HELPERS) == (1110, True)
    assert run(HELPERS.replace(old, new)) == (result, False)


def test_kernels_run_where_no_cache_folder_can_be_made(run, tmp_path, monkeypatch):
    # A file in the folder's place stops even the superuser, whom permissions do not.
    (obstacle := tmp_path / "package" / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(obstacle))
    assert run(HELPERS) == run(HELPERS) == (1110, False)


def test_disabling_the_compiler_is_refused(run, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(ImportError, match="NUMBA_DISABLE_JIT"):
        run(HELPERS)
