"""A random-effects meta-regression: y = X β + a network's own effect + its sampling error."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Floats

# A variance falls as 1 / n where vertices differ, and faster where they do not. This is how far
# the power is expected to lie from 1; networks of very different sizes then show the rest.
_POWER_SPREAD = 0.5
_GRIDS, _GRID_POINTS = 5, 65
_ROUNDING = 1e-24


@dataclass(frozen=True, eq=False)
class MetaRegression:
    """A fit by restricted maximum likelihood, with Knapp and Hartung's covariance.

    Attributes
    ----------
    tau2 : the variance of the networks' own effects.
    weights : each network's share of the fit.
    q : Cochran's statistic, the weighted squares that are left if tau2 is 0.
    i2 : the share of a typical network's variance that tau2 is.
    """

    params: Floats
    covariance: Floats
    df: int
    tau2: float
    weights: Floats
    q: float
    i2: float

    @classmethod
    def fit(cls, design: Floats, values: Floats, variances: Floats) -> Self:
        df, tau2 = design.shape[0] - design.shape[1], _reml(design, values, variances)
        total = variances + tau2
        fit = _Weighted.of(design, values, total if total.all() else np.ones(len(values)))
        q, i2 = np.nan, np.nan
        if variances.all():
            fixed = _Weighted.of(design, values, variances)
            q, i2 = fixed.squares, tau2 / (tau2 + df / fixed.residual_weight)
        # Values that agree to the last digit do so by luck, as small counts can.
        is_exact = fit.squares <= _ROUNDING * (fit.weights @ values**2) and variances.all()
        covariance = fit.inverse_root @ fit.inverse_root.T * (1 if is_exact else fit.squares / df)
        return cls(fit.params, covariance, df, tau2, fit.weights / fit.weights.sum(), q, i2)


def variances_by_size(variances: Floats, sizes: Floats) -> Floats:
    """Replace each network's variance by that of a typical network of its size.

    A network whose value happens to be low has a low standard error too. Weighted by their own
    variances, such networks would count for most, and pull the mean down.
    """
    is_known, power = variances > 0, 1.0
    if is_known.sum() > 2:
        x, y = np.log(sizes[is_known]), np.log((variances * sizes)[is_known])
        x, y = x - x.mean(), y - y.mean()
        noise = np.var(y - x * (x @ y) / (x @ x or 1.0), ddof=2)
        power -= (x @ y) / (x @ x + noise / _POWER_SPREAD**2 or 1.0)
    return sizes**-power * np.mean(variances * sizes**power)


@dataclass(frozen=True, eq=False)
class _Weighted:
    """Weighted least squares. `inverse_root` is R⁻¹, where RᵀR = XᵀWX."""

    weights: Floats
    params: Floats
    inverse_root: Floats
    squares: float
    residual_weight: float

    @classmethod
    def of(cls, design: Floats, values: Floats, variances: Floats) -> Self:
        weights = 1 / variances
        basis, root = np.linalg.qr(design * np.sqrt(weights)[:, None])
        inverse_root = np.linalg.inv(root)
        params = inverse_root @ (basis.T @ (values * np.sqrt(weights)))
        squares = float(weights @ (values - design @ params) ** 2)
        return cls(weights, params, inverse_root, squares, weights @ (1 - (basis**2).sum(axis=1)))


def _reml(design: Floats, values: Floats, variances: Floats) -> float:
    basis = np.linalg.qr(design)[0]
    residuals = values - basis @ (basis.T @ values)
    if not variances.all():
        return float(residuals @ residuals) / (design.shape[0] - design.shape[1])
    # The likelihood can have two peaks, so a grid closes in on the higher one.
    low, high = 0.0, 2 * float(np.linalg.norm(residuals))
    for _ in range(_GRIDS):
        taus = np.linspace(low, high, _GRID_POINTS)
        weights = 1 / (variances + taus[:, None] ** 2)
        information, sums = basis.T * weights[:, None] @ basis, weights * residuals @ basis
        explained = np.vecdot(sums, np.linalg.solve(information, sums[..., None])[..., 0])
        deviances = weights @ residuals**2 - explained - np.log(weights).sum(axis=1)
        deviances += np.linalg.slogdet(information)[1]
        best = int(np.argmax(deviances <= deviances.min() + 1e-12))
        low, high = taus[max(best - 1, 0)], taus[min(best + 1, _GRID_POINTS - 1)]
    return float(taus[best] ** 2)
