"""The corrected jackknife of a regression's coefficients, from one pass over the pairs.

With information H, and Uᵢ, Hᵢ and Sᵢ the sums over vertex i's pairs of the score, the information
and the squared score, deleting i moves the coefficients by (H − Hᵢ)⁻¹ Uᵢ to first order. If pairs
were independent, the square of that move would average (H − Hᵢ)⁻¹ Sᵢ H⁻¹. That part is taken out,
which leaves what the vertices cause, and the pairs' own variance H⁻¹ S H⁻¹ is put in once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot._util.checks import first_few
from netboot.compiled.regression_scores import add_at_vertices
from netboot.core.design import Design
from netboot.regression.design_matrix import PairTable
from netboot.regression.likelihood import FAMILIES, Family
from netboot.variance.spread import Spread

# If one vertex holds all but this share of the information in some direction, it holds all.
_SINGULAR = 1e-8


@dataclass(frozen=True, eq=False)
class ScoreJackknife:
    """Sums by vertex, in coordinates where H is the identity. `back` leads to the coefficients'."""

    scores: Floats
    information: Floats
    squares: Floats
    back: Floats
    dispersion: float
    pairs_per_freedom: float

    @classmethod
    def of(cls, table: PairTable, family: Family, coefficients: Floats) -> Self:
        n, size, residual_squares = table.graph.n, table.size, 0.0
        scores, lower = np.zeros((n, size)), np.zeros((2, n, size, size))
        for block in table.blocks():
            predictor = np.tensordot(coefficients, block.design, 1)
            residuals, weights = family.residuals(block, predictor)
            add_at_vertices(
                block.ends, block.design, residuals, weights, scores, lower[0], lower[1]
            )
            residual_squares += float(np.vdot(residuals, residuals))
        information, squares = lower + np.triu(lower.swapaxes(-1, -2), 1)
        whiten = np.linalg.inv(np.linalg.cholesky(information.sum(axis=0) / 2))
        back = whiten.T.copy()
        back[0] -= table.centres @ whiten.T
        freedom = max(table.graph.n_pairs - size, 1)
        return cls(
            scores @ whiten.T,
            whiten @ information @ whiten.T,
            whiten @ squares @ whiten.T,
            back,
            residual_squares / freedom if family is FAMILIES["linear"] else 1.0,
            table.graph.n_pairs / freedom,
        )

    def refuse_lone_vertices(self, names: Sequence[str], labels: pd.Index) -> None:
        shares = np.linalg.eigvalsh(self.information)[:, -1]
        if shares[vertex := shares.argmax()] > 1 - _SINGULAR:
            direction = np.linalg.eigh(self.information[vertex])[1][:, -1]
            moves = abs(self.back @ direction) / np.linalg.norm(self.back, axis=1)
            name = names[int(moves[1:].argmax()) + 1 if len(names) > 1 else 0]
            raise ValueError(
                f"The coefficient of {name} rests on one vertex, {first_few(labels[[vertex]])}, so "
                "it has no standard error. Merge its group with another, or leave the term out."
            )

    def spreads(self, design: Design) -> tuple[list[Spread], Floats]:
        """Each coefficient's spread, and a matrix F with their correlation in FᵀF."""
        inverses = np.linalg.inv(np.eye(len(self.back)) - self.information)
        moves = np.einsum("iab,ib->ai", inverses, self.scores)
        influence = np.array([design.standardize(each) for each in moves])
        squares = self.squares * self.pairs_per_freedom  # Fitting shrinks the residuals.
        counted = sum(
            np.sum(inverses[each] @ squares[each], axis=0) * (1 - 1 / len(each))
            for each in design.strata
        )
        of_vertices = influence @ influence.T - (counted + np.transpose(counted)) / 2
        of_pairs = squares.sum(axis=0) / 2
        spreads = [
            Spread(own, total, noise)
            for own, total, noise in zip(
                self.back @ influence,
                self._variances(of_vertices + of_pairs).tolist(),
                self._variances(of_pairs).tolist(),
                strict=True,
            )
        ]
        parts = map(np.linalg.eigh, (of_vertices, of_pairs))
        roots = [axes * np.sqrt(variances.clip(0)) for variances, axes in parts]
        return spreads, (self.back @ np.hstack(roots)).T

    def usual_errors(self) -> dict[str, Floats]:
        """The standard errors of a plain GLM, and of the dyadic sandwich (NaN if negative)."""
        meat = self.scores.T @ self.scores - self.squares.sum(axis=0) / 2
        return {
            "independent": np.sqrt(self._variances(self.dispersion * np.eye(len(meat)))),
            "sandwich": np.sqrt(self._variances(meat)),
        }

    def _variances(self, covariance: Floats) -> Floats:
        return np.sum(self.back @ covariance * self.back, axis=1)
