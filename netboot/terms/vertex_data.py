"""A vertex attribute as terms read it: as groups, or as numbers."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from netboot._util.arrays import Floats, Ints
from netboot._util.checks import check_magnitude, first_few
from netboot.network.attributes import group_codes
from netboot.network.labels import as_labels, locate

# Up to this many values can be the names of groups, whatever they look like.
_FEW_VALUES = 12


def as_groups(
    attributes: pd.DataFrame, a: Hashable, instead: str = "assortativity"
) -> tuple[Ints, pd.Index]:
    """Each vertex's group and the groups' values. For a measurement, advise the term `instead`."""
    codes, levels = group_codes(attributes, a)
    if len(levels) <= _FEW_VALUES:
        return codes, levels
    facts = f"{len(levels):,} values for {len(codes):,} vertices"
    if is_numeric_dtype(attributes[a]) and _is_measured(levels.to_numpy(float), np.bincount(codes)):
        raise ValueError(
            f"{a!r} is a continuous attribute, with {facts}. Use {instead}({a!r}), or cut it "
            "into groups. If its values do name groups, convert it with astype('category')."
        )
    if len(levels) == len(codes):
        raise ValueError(
            f"{a!r} has {facts}, so it defines no groups. If it is a measurement, make it numeric "
            f"and use {instead}({a!r})."
        )
    return codes, levels


def _is_measured(values: Floats, sizes: Ints) -> bool:
    """Whether a column's sorted distinct values look like measurements, and not codes of groups.

    They do if any is a fraction, if nearly all vertices differ, or if the values are far apart and
    most vertices have one to themselves.
    """
    if (values != values.round()).any() or len(values) > 0.9 * sizes.sum():
        return True
    return values[-1] - values[0] > 2 * len(values) and 2 * np.sum(sizes == 1) > sizes.sum()


def as_numbers(attributes: pd.DataFrame, a: Hashable, instead: str = "homophily") -> Floats:
    """Each vertex's value. For an attribute that is no number, advise the term `instead`."""
    codes, levels = group_codes(attributes, a)
    if not is_numeric(levels):
        raise ValueError(
            f"{a!r} is not numeric: it has the values {first_few(levels)}. For groups, use "
            f"{instead}({a!r})."
        )
    numbers = levels.to_numpy(float)
    if not np.isfinite(numbers).all():
        raise ValueError(f"{a!r} has an infinite value. Replace it, or remove those vertices.")
    check_magnitude(f"value of {a!r}", numbers)
    return numbers[codes]


def is_numeric(levels: pd.Index) -> bool:
    return levels.inferred_type in ("integer", "floating", "mixed-integer-float", "boolean")


def level_code(levels: pd.Index, a: Hashable, level: Hashable) -> int:
    (code,) = locate(as_labels([level]), levels)
    if code < 0:
        raise ValueError(f"{a!r} has no value {level!r}. It has {first_few(levels, 12)}.")
    return int(code)
