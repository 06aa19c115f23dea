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


def in_blocks(summarize: Callable[[Any], Any], table: NDArray[Any]) -> Any:
    """A summary of each row, from a few rows at a time so that temporary arrays stay small."""
    if table.ndim == 1 or table.size <= _BLOCK_ENTRIES:
        return summarize(table)
    blocks = np.array_split(table, min(table.size // _BLOCK_ENTRIES, len(table)))
    return np.concatenate([summarize(block) for block in blocks])


def divide_or_zero(top: Floats | float, bottom: Floats | Ints) -> Floats:
    """The quotient, or 0 where the divisor is not positive."""
    return np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom > 0)
