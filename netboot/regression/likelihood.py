"""The coefficients of a generalised linear model on the table of pairs, by Newton's method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from netboot._util.arrays import Floats
from netboot.regression.design_matrix import Block, PairTable

FamilyName = Literal["logit", "linear", "poisson"]

_MAX_STEPS = 200
# The share of a covariate's variance that the earlier ones must leave unexplained.
_COLLINEAR = 1e-10
# Newton's method stops once its decrement is below this, in units of the mean response.
_MIN_DECREMENT = 1e-9
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Family:
    """An exponential family: its canonical link, cumulant, inverse link and variance function."""

    link: Callable[[Any], Any]
    cumulant: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]

    def residuals(self, block: Block, predictor: Floats) -> tuple[Floats, Floats]:
        """Each arc's residual, and its variance function (its weight in the information)."""
        mean = self.mean(predictor)
        return block.response - mean, self.variance(mean)


FAMILIES = {
    # Written out, these are several times as fast as logaddexp and expit.
    "logit": Family(
        special.logit,
        lambda x: np.maximum(x, 0) + np.log(1 + np.exp(-abs(x))),
        lambda x: 1 / (1 + np.exp(-x)),
        lambda mean: mean * (1 - mean),
    ),
    "linear": Family(np.positive, lambda x: x**2 / 2, np.positive, np.ones_like),
    "poisson": Family(np.log, np.exp, np.exp, np.positive),
}


def maximize(table: PairTable, family: Family, names: Sequence[str], response: Floats) -> Floats:
    """The coefficients of the centred covariates. `response` holds the values that are not 0."""
    coefficients = np.zeros(table.size)
    coefficients[0] = family.link(response.sum() / table.graph.n_pairs)
    if not np.isfinite(coefficients[0]):
        raise ValueError("Every pair has a tie, so there is nothing to explain.")
    log_likelihood, score, information = _derivatives(table, family, coefficients)
    if not np.isfinite(information).all():
        raise ValueError("A product of covariates overflows. Rescale them to be nearer to 1.")
    _refuse_collinear(information, names)
    if family is FAMILIES["linear"]:
        return coefficients + _solve(information, score)
    spreads = np.sqrt(information.diagonal() / information[0, 0])
    length, moves = np.inf, spreads
    for _ in range(_MAX_STEPS):
        step = _solve(information, score)
        if not np.isfinite(score @ step):
            break
        decrement, moves, before = score @ step, abs(step) * spreads, length
        length = moves.max()
        if decrement < _MIN_DECREMENT * response.mean():
            # Near a maximum the steps shrink fast. Under separation they keep their length.
            if length < max(before / 2, 1e-6):
                return coefficients + step
            break
        least = log_likelihood - _ROUNDING * (abs(log_likelihood) + response.sum())
        log_likelihood, score, information = _derivatives(table, family, coefficients + step)
        # Armijo's rule halves the step until it gains half of what a quadratic would.
        while not log_likelihood >= least + decrement / 4:
            step, decrement = step / 2, decrement / 2
            log_likelihood, score, information = _derivatives(table, family, coefficients + step)
        coefficients = coefficients + step
    raise ValueError(
        f"Separation: {_listed(names[1:], moves[1:])} predicts some pairs perfectly, as when a "
        "group has no ties, so a coefficient is infinite. Leave it out, or merge groups."
    )


def _listed(names: Sequence[str], sizes: Floats) -> str:
    """The names whose sizes are not negligible beside the largest."""
    return ", ".join(n for n, size in zip(names, sizes, strict=True) if size >= sizes.max() / 100)


def _derivatives(
    table: PairTable, family: Family, coefficients: Floats
) -> tuple[float, Floats, Floats]:
    """The log-likelihood up to a constant, the score and the information."""
    log_likelihood, score, information = (
        0.0,
        np.zeros(table.size),
        np.zeros((table.size, table.size)),
    )
    for block in table.blocks():
        predictor = np.tensordot(coefficients, block.design, 1)
        log_likelihood += np.vdot(block.response, predictor) - family.cumulant(predictor).sum()
        residuals, weights = family.residuals(block, predictor)
        design = block.design.reshape(table.size, -1)
        score += design @ residuals.ravel()
        information += (design * weights.ravel()) @ design.T
    return log_likelihood, score, information


def _solve(matrix: Floats, vector: Floats) -> Floats:
    scales = np.sqrt(matrix.diagonal())
    try:
        return np.linalg.solve(matrix / np.outer(scales, scales), vector / scales) / scales
    except np.linalg.LinAlgError:
        return np.full(len(vector), np.nan)


def _refuse_collinear(products: Floats, names: Sequence[str]) -> None:
    for last in range(1, len(names)):
        slopes = _solve(products[:last, :last], products[:last, last])
        if (
            products[last, last] - slopes @ products[:last, last]
            > _COLLINEAR * products[last, last]
        ):
            continue
        parts = abs(slopes) * np.sqrt(products.diagonal()[:last])
        problem = "has the same value for every pair"
        if parts[1:].max(initial=0) > 1e-6 * parts.max():
            problem = f"is collinear with {_listed(names[1:last], parts[1:])}"
        raise ValueError(f"{names[last]} {problem}, so it has no coefficient. Leave it out.")
