"""Reading linear hypotheses about the rows of results."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from netboot._util.arrays import Floats
from netboot._util.checks import first_few
from netboot.inference.combination import Part, Sum

_STAND_IN = "netboot_row_"


@dataclass(frozen=True)
class Constraint:
    """The hypothesis that the combination on the `left` has the true value on the `right`."""

    left: Sum
    right: float

    @property
    def score(self) -> float:
        return self.left.score(self.right)


def t_of(score: float, df: float) -> float:
    """The t statistic that has the same p-value as a normal score."""
    if math.isinf(df):
        return score
    return math.copysign(special.stdtrit(df, special.ndtr(-abs(score))), score)


def read_hypotheses(hypotheses: Any, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The matrix R and the vector q of R θ = q."""
    from patsy import DesignInfo, PatsyError

    # Patsy reads only names that are spelled exactly, and that look like names.
    def stand_ins(text: Any) -> Any:
        return _replace_names(text, names) if isinstance(text, str) else text

    if isinstance(hypotheses, Mapping):
        plain: Any = {stand_ins(name): value for name, value in hypotheses.items()}
    elif isinstance(hypotheses, list | tuple) and all(isinstance(h, str) for h in hypotheses):
        plain = [stand_ins(hypothesis) for hypothesis in hypotheses]
    else:
        plain = stand_ins(hypotheses)
    try:
        design = DesignInfo([f"{_STAND_IN}{index}" for index in range(len(names))])
        with np.errstate(all="ignore"):
            parsed = design.linear_constraint(plain)
        if not (np.isfinite(parsed.coefs).all() and np.isfinite(parsed.constants).all()):
            raise ValueError("its numbers must be finite")
        if not parsed.coefs.any(axis=1).all():
            raise ValueError("each equation must have a term")
    except (PatsyError, ValueError, TypeError, IndexError) as error:
        raise ValueError(
            f"Cannot read the hypothesis {hypotheses!r}: {getattr(error, 'message', error)}. Write "
            f'linear equations such as "{names[0]} = 0.3" in the terms {first_few(names, 12)}.'
        ) from None
    return parsed.coefs, parsed.constants.ravel()


def read_covariance(keyword: str, matrix: Any, names: Sequence[str]) -> Floats:
    """A user's matrix with a row and a column for each name, in their order if it is labelled."""
    if isinstance(matrix, pd.DataFrame) and set(matrix.index) == set(matrix) == set(names):
        matrix = matrix.loc[names, names]
    values, size = np.atleast_2d(np.asarray(matrix, float)), len(names)
    if values.shape != (size, size):
        raise ValueError(f"{keyword} must be {size} by {size}; got the shape {values.shape}.")
    scales = np.sqrt(abs(values.diagonal()))
    unit = values / np.outer(*[np.where(scales > 0, scales, 1.0)] * 2)
    if not (np.isfinite(unit).all() and np.allclose(unit, unit.T)) or (
        np.linalg.eigvalsh(unit)[0] < -1e-8
    ):
        raise ValueError(f"{keyword} must be finite, symmetric and positive semidefinite.")
    return values


def equation_name(parts: Sequence[Part], constant: float) -> str:
    ordered = sorted(parts, key=lambda part: part[0] < 0)  # So that it reads "b - a", not "-a + b".
    sides = " ".join(
        f"{'-' if slope < 0 else '+'} {'' if abs(slope) == 1 else f'{abs(slope):g} * '}{each.name}"
        for slope, each in ordered
    )
    return f"{'-' * (sides[0] == '-')}{sides[2:]} = {constant + 0.0:g}"


def _spelling(name: str) -> str:
    """A pattern that matches a name whatever its spacing and its style of quotes."""
    tokens = re.findall(r"\w+|\S", name)
    return r"\s*".join("['\"]?" if token in "'\"" else re.escape(token) for token in tokens)


def _replace_names(text: str, names: Sequence[str]) -> str:
    # Only names whose words all occur can match; with a row for each vertex, few do.
    words = set(re.findall(r"\w+", text))
    present = [i for i, name in enumerate(names) if words.issuperset(re.findall(r"\w+", name))]
    present.sort(key=lambda index: -len(names[index]))
    if not present:
        return text
    exact = [f"(?P<e{index}>{re.escape(names[index])})" for index in present]
    loose = [f"(?P<l{index}>{_spelling(names[index])})" for index in present]
    pattern = rf"(?<![\w.])(?:{'|'.join(exact + loose)})(?![\w.]|\s*[(\[])"
    return re.sub(pattern, lambda match: _STAND_IN + str(match.lastgroup)[1:], text)
