"""Checks of users' arguments, and the package's warning class."""

import importlib
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice
from numbers import Integral, Real
from types import ModuleType
from typing import Any

_MAX_MAGNITUDE = 1e50


class NetbootWarning(UserWarning):
    """The base class of every warning that netboot issues.

    Examples
    --------
    >>> import warnings
    >>> import netboot as nb
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", nb.NetbootWarning)
    """


def check_choice(name: str, value: object, choices: Iterable[Any]) -> None:
    """Refuse a value that is not among the choices."""
    choices = tuple(choices)
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_integer(name: str, value: object, minimum: int = 1) -> int:
    """Return the value as an int, if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}.")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}; got {value}.")
    return int(value)


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise ValueError(f"alpha must lie between 0 and 1, as 0.05 does for 95%; got {alpha!r}.")


def check_magnitude(what: str, values: Any) -> None:
    """Refuse data whose powers, which variances and skewness need, would overflow or underflow."""
    largest = max(values.max(initial=0), -values.min(initial=0))
    if largest and not 1 / _MAX_MAGNITUDE <= largest <= _MAX_MAGNITUDE:
        raise ValueError(
            f"The largest {what} has the size {largest:.3g}, and it must lie between "
            f"{1 / _MAX_MAGNITUDE:.0e} and {_MAX_MAGNITUDE:.0e}. Rescale the data to other units."
        )


def first_few(items: Iterable[object], limit: int = 5) -> str:
    """List the first items for an error message."""
    shown = [repr(item) for item in islice(items, limit + 1)]
    return ", ".join(shown[:limit]) + (", ..." if len(shown) > limit else "")


def import_extra(module: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"This needs {package}. Install it: pip install {package}") from error


def suggestion(name: str, terms: Collection[str]) -> str:
    """The advice for an unknown term, which names the nearest one or else lists them all."""
    nearest = get_close_matches(name, terms, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"The terms are {', '.join(terms)}."
