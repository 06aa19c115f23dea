"""The logarithm, the exponential and the inner product, written so that they vectorise.

A call to the C library would stop that. All have double precision.
"""

import math

import numpy as np

from netboot._util.arrays import Floats
from netboot.compiled.jit import arithmetic, reduction

_ROOT_TWO, _LOG_TWO = np.sqrt(2.0), np.log(2.0)
_ARTANH = tuple(1 / power for power in range(19, 0, -2))
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@arithmetic
def logarithm(x: float) -> float:
    """With x = 2ᵉ m and m within √2 of 1, it is e log 2 + 2 artanh((m - 1) / (m + 1))."""
    exponent = (np.float64(x * _ROOT_TWO).view(np.int64) >> 52) - 1023
    mantissa = x * np.int64((1023 - exponent) << 52).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _ARTANH:
        series = series * (ratio * ratio) + coefficient
    return exponent * _LOG_TWO + 2 * ratio * series


@arithmetic
def decay(x: float) -> float:
    """exp(-x) for x ≥ 0, as a power of two times the exponential of a small remainder."""
    x = x if x < 700 else 700.0
    halvings = np.int64(x / _LOG_TWO + 0.5)
    rest, series = halvings * _LOG_TWO - x, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * np.int64((1023 - halvings) << 52).view(np.float64)


@reduction
def row_product(left: Floats, right: Floats, i: np.unsignedinteger, j: np.unsignedinteger) -> float:
    total = 0.0
    for k in range(left.shape[1]):
        total += left[i, k] * right[j, k]
    return total
