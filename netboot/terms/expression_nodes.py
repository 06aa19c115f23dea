"""The parts of an expression in I(...): each one's value, its range, and what its zero means."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from netboot.core.term import Term


@dataclass(frozen=True)
class Node:
    """A function of the operands' values.

    Attributes
    ----------
    multiple_of : if it is one operand times factors of known sign, its place and that sign.
    is_contrast : whether it is zero where two things are equal, and crosses zero there.
    is_ratio : whether it divides one term by another, so that its logarithm is a contrast.
    """

    compute: Callable[[Sequence[Any]], Any]
    lower: float
    upper: float
    is_constant: bool = False
    multiple_of: tuple[int, int] | None = None
    is_contrast: bool = False
    is_ratio: bool = False

    @classmethod
    def constant(cls, number: float) -> Self:
        value = np.float64(number)  # Python's own integers would let 9**9**9 run for ever.
        return cls(lambda values: value, value, value, is_constant=True)

    @classmethod
    def operand(cls, term: Term, place: int) -> Self:
        return cls(
            lambda values: values[place],
            term.support.lower,
            term.support.upper,
            multiple_of=(place, 1) if term.tests_zero else None,
        )

    @classmethod
    def apply(cls, function: Callable[..., Any], parts: Sequence["Node"]) -> Self:
        deciding, sign = _part_deciding_sign(function, parts)
        multiple_of = deciding.multiple_of if deciding else None
        divides = function is np.divide and not any(part.is_constant for part in parts)
        keeps_ratio = function in (np.multiply, np.divide, np.power, np.sqrt)
        return cls(
            lambda values: function(*(part.compute(values) for part in parts)),
            *_range_of(function, parts),
            is_constant=all(part.is_constant for part in parts),
            multiple_of=multiple_of and (multiple_of[0], multiple_of[1] * sign),
            is_contrast=function in (np.add, np.subtract)
            or (function is np.log and parts[0].is_ratio)
            or bool(deciding and deciding.is_contrast),
            is_ratio=divides or (keeps_ratio and any(part.is_ratio for part in parts)),
        )

    @property
    def sign(self) -> int:
        """1 or -1 if it is never on the other side of zero, and otherwise 0."""
        return int(self.lower >= 0) - int(self.upper <= 0)


def _range_of(function: Callable[..., Any], parts: Sequence[Node]) -> tuple[float, float]:
    """Each function is monotone on either side of zero, so its extremes are at these points."""

    def ends(part: Node) -> list[float]:
        below = [part.lower, min(-0.0, part.upper)] if part.lower < 0 else []
        above = [max(0.0, part.lower), part.upper] if part.upper > 0 else []
        return below + above or [0.0]

    with np.errstate(all="ignore"):
        values = [float(function(*corner)) for corner in product(*map(ends, parts))]
    defined = [value + 0.0 for value in values if not math.isnan(value)]
    return min(defined, default=-math.inf), max(defined, default=math.inf)


def _part_deciding_sign(
    function: Callable[..., Any], parts: Sequence[Node]
) -> tuple[Node | None, int]:
    """The one part that decides the result's sign, if there is one, and whether it is flipped."""
    if function in (np.positive, np.negative):
        return parts[0], int(function(1))
    if function in (np.multiply, np.divide):
        for part, factor in [parts, parts[::-1]][: 2 if function is np.multiply else 1]:
            # A product of two things that may both be zero has no test that keeps its level.
            if factor.sign and not factor.multiple_of and (part.multiple_of or part.is_contrast):
                return part, factor.sign
    return None, 0
