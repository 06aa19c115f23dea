"""The decorators that compile this package's functions, through Numba's documented options."""

import hashlib
from collections.abc import Callable
from importlib import resources
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def _digest_of_sources() -> str:
    """A short hash of every file in this package, which holds all that a kernel may call."""
    files = sorted(resources.files(__package__).iterdir(), key=lambda file: file.name)
    sources = b"".join(file.read_bytes() for file in files if file.name.endswith(".py"))
    return hashlib.sha256(sources).hexdigest()[:12]


_SOURCES = _digest_of_sources()


def kernel(function: Function) -> Function:
    """Compile a loop on its first call, release the GIL while it runs, and cache it on disk."""
    # Numba notices a change in a kernel's own file, but not in a helper from another. It finds
    # cached code by the function's name, so with this suffix no kernel outlives an upgrade.
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return _compile(function, nogil=True, cache=True)
    except RuntimeError:  # No cache folder is writable, so each process compiles for itself.
        return _compile(function, nogil=True)


def inline(function: Function) -> Function:
    """Have Numba copy a helper's body into each kernel that calls it, before it compiles that."""
    return _compile(function, inline="always")


def helper(function: Function) -> Function:
    """Compile a helper once, and have LLVM inline it. This takes less time than `inline` does."""
    return _compile(function, forceinline=True)


def reduction(function: Function) -> Function:
    """Compile a helper whose sums may be taken in any order, so that they can be vectorised."""
    return _compile(function, forceinline=True, fastmath={"reassoc", "contract"})


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(error_model="numpy", **options)(function)
    if not is_jitted(compiled):
        raise ImportError(
            "netboot cannot run with NUMBA_DISABLE_JIT set, because its loops use processor "
            "instructions that Python does not have. Unset that variable, or set it to 0."
        )
    return cast(Function, compiled)
