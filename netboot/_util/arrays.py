"""The array types that the package passes around, and small tools for arrays."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bits: TypeAlias = NDArray[np.uint64]
Flags: TypeAlias = NDArray[np.bool_]

_BLOCK_ENTRIES = 2**14
# Values are tied within this share of their own size, or this share of the largest size.
_TIED, _TIED_NEAR_ZERO = 1e-8, 1e-14


def in_blocks(summarize: Callable[[Any], Any], table: NDArray[Any]) -> Any:
    """A summary of each row, from a few rows at a time so that temporary arrays stay small."""
    if table.ndim == 1 or table.size <= _BLOCK_ENTRIES:
        return summarize(table)
    blocks = np.array_split(table, min(table.size // _BLOCK_ENTRIES, len(table)))
    return np.concatenate([summarize(block) for block in blocks])


def dense_ranks(values: Floats) -> Ints:
    """Number the distinct values from 0 for the smallest. Those that differ by rounding are tied.

    Sums in different orders, and iterative solvers, give equal quantities different last digits.
    """
    order = np.argsort(values)
    ordered = values[order]
    sizes = np.abs(ordered)
    is_larger = np.diff(ordered) > _TIED * sizes[1:] + _TIED_NEAR_ZERO * sizes.max()
    ranks = np.empty_like(order)
    ranks[order] = np.concatenate([[0], np.cumsum(is_larger)])
    return ranks


def divide_or_zero(top: Floats | float, bottom: Floats | Ints) -> Floats:
    """The quotient, or 0 where the divisor is not positive."""
    return np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom > 0)
