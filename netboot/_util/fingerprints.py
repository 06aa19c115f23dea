"""Digests of what a function computes, which stay the same from one run to the next."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from numbers import Number
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

_known: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def fingerprint(function: Any) -> str:
    """A digest that two functions share only if they have the same code and read equal values."""
    # The first digest is remembered, since a function may change what it reads, as by counting
    # its calls.
    with suppress(TypeError):  # Not every callable object can be a weak key.
        if function not in _known:
            _known[function] = _digest(function)
        return _known[function]
    return _digest(function)


def _digest(value: Any) -> str:
    return hashlib.sha256("\n".join(_spell(value, set())).encode()).hexdigest()


def _spell(value: Any, seen: set[FunctionType]) -> Iterator[str]:
    """Write a value out as text: a function as its code and what it reads, and so on in turn."""
    if isinstance(value, FunctionType) and not _is_from_library(value):
        if value not in seen:
            seen.add(value)
            yield from _spell((value.__code__, value.__defaults__, *_read_by(value)), seen)
    elif isinstance(value, CodeType):
        yield from _spell((value.co_code, value.co_names, value.co_consts), seen)
    elif isinstance(value, tuple):
        yield f"{len(value)} items"
        for item in value:
            yield from _spell(item, seen)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield repr((value.dtype, value.shape, value.tobytes()))
    elif isinstance(value, Number | str | bytes | None):
        yield repr(value)
    elif isinstance(value, partial):
        yield from _spell((value.func, value.args, *sorted(value.keywords.items())), seen)
    elif isinstance(value, MethodType):
        yield from _spell((value.__func__, value.__self__), seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    else:
        try:
            yield hashlib.sha256(pickle.dumps(value)).hexdigest()
        except Exception:  # An object that cannot be pickled may raise any kind of error.
            yield f"the object at {id(value)}"


def _is_from_library(function: FunctionType) -> bool:
    """A library's function is known by its name, which stays when the library is upgraded."""
    module = sys.modules.get(function.__module__)
    is_importable = getattr(module, function.__name__, None) is function
    return is_importable and function.__module__ != "__main__"


def _read_by(function: FunctionType) -> list[Any]:
    """A function's keyword defaults, the variables that it encloses, and the globals it names."""
    values: list[Any] = list((function.__kwdefaults__ or {}).items())
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    scope = function.__globals__
    return values + [scope[name] for name in _names_in(function.__code__) if name in scope]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
