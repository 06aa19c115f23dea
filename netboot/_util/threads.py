"""Settings that belong to the whole process, changed so that several threads can do it at once.

Saving a setting and putting it back goes wrong when two threads overlap: the second saves the
first one's change, and restores it for good.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Value = TypeVar("Value")

_ignored: ContextVar[tuple[type[Warning], ...]] = ContextVar("ignored", default=())
_filter_users: list[type[Warning]] = []
_blas_lock, _filter_lock = threading.Lock(), threading.Lock()


@contextmanager
def holding(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    """Give a variable this value, in this thread alone."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  # Its own BLAS must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep workers from oversubscribing the cores, and sums from depending on a thread count.

    One thread at a time holds the limit. It cannot hand it on, since threadpoolctl lets only the
    thread that set a limit lift it.
    """
    with ExitStack() as undo:
        if _blas_lock.acquire(blocking=False):
            undo.callback(_blas_lock.release)
            undo.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield


class _PerThreadCategory(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return issubclass(category, _ignored.get())


class _IgnoredHere(Warning, metaclass=_PerThreadCategory):
    """A category that matches the warnings that the current thread ignores, and no others."""


_FILTER = ("ignore", None, _IgnoredHere, None, 0)


@contextmanager
def ignoring_warnings(category: type[Warning] = Warning) -> Iterator[None]:
    """Ignore these warnings in this thread alone, which `warnings.catch_warnings` cannot do."""
    with _filter_lock:
        _filter_users.append(category)
        if list(warnings.filters[:1]) != [_FILTER]:
            warnings.simplefilter("ignore", _IgnoredHere)
    try:
        with holding(_ignored, (*_ignored.get(), category)):
            yield
    finally:
        with _filter_lock:
            _filter_users.remove(category)
            if not _filter_users and _FILTER in warnings.filters:
                warnings.filters.remove(_FILTER)  # type: ignore[attr-defined]
