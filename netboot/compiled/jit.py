"""The one way that kernels are compiled."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

from netboot._util.fingerprints import Ingredients

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, release the GIL, and cache on disk."""
    compiled = _compile_lazily(function, nogil=True, no_cfunc_wrapper=True, **options)
    # Numba raises when neither the install folder nor the user's cache folder is writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no array, and so need not count references each time it passes one on."""
    return kernel(function, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return cast(Function, _compile_lazily(function, inline="always"))


def arithmetic(function: Function, **options: Any) -> Function:
    """A helper that takes only numbers. LLVM inlines it, which compiles faster than `inline`."""
    options |= {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, _compile_lazily(function, **options))


def reduction(function: Function) -> Function:
    """A helper that sums over arrays in whatever order vectorises."""
    return arithmetic(function, fastmath={"reassoc": True, "contract": True}, _nrt=False)


def _compile_lazily(function: Callable[..., Any], **options: Any) -> Any:
    with _compiling():
        compiled = numba.njit(error_model="numpy", **options)(function)
    compiled.compile = _compiling()(compiled.compile)
    return compiled


@contextmanager
def _compiling() -> Iterator[None]:
    """Override NUMBA_DISABLE_JIT, since vector instructions and wrapping sums have no Python form.

    The garbage collector waits meanwhile. Its searches would take a fifth of the time.
    """
    with global_compiler_lock:
        was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = was_disabled
            if was_collecting:
                gc.enable()


class _Cache(FunctionCache):
    """Numba watches only a kernel's own file. This also watches what it takes from others."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        digest = _Compiled(self._py_func.__module__.partition(".")[0]).digest(self._py_func)
        return (*super()._index_key(signature, codegen), digest)


class _Compiled(Ingredients):
    """The code and the constants of one package that compiling a function reads."""

    def __init__(self, package: str) -> None:
        super().__init__()
        self._package = package

    def of(self, value: Any) -> Iterator[str]:
        if hasattr(value, "targetoptions"):
            yield repr(sorted(value.targetoptions.items()))
        yield from super().of(inspect.unwrap(value) if callable(value) else value)

    def looks_into(self, value: FunctionType | ModuleType) -> bool:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        return module.partition(".")[0] == self._package

    def of_other(self, value: Any) -> Iterator[str]:
        yield repr((getattr(value, "__name__", type(value)), getattr(value, "_fields", None)))
