"""Users' U-statistics of latent positions."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.checks import check_integer
from netboot._util.fingerprints import fingerprint
from netboot._util.seeds import Seed
from netboot.core.draw import Draw
from netboot.core.support import POSITIVE, REAL, Support
from netboot.core.term import LatentTerm
from netboot.core.u_statistic import Latent, Projection, without_sampling_error
from netboot.network.network import Network
from netboot.terms.statistic import StatisticError, function_name
from netboot.terms.tuples import replicate_mean, tuple_means

_TRIAL_TUPLES = 64
# Without a first-order part, the jackknife's variance is twice the second-order variance times
# about a χ² variable with one degree of freedom, which stays below 7 in 99 cases of 100.
_DEGENERATE_RATIO = 2 * 7


@dataclass(frozen=True)
class Kernel:
    """A U-statistic of the latent positions: the mean of `h` over all sets of `order` vertices.

    Parameters
    ----------
    h : callable
        Takes `order` arrays of shape (k, d) and returns k values. It must be symmetric in its
        arguments, and unchanged by the rotations that the model cannot identify. If it has a
        ``signature`` keyword, that gets the d signs of the eigenvalues: the inner product of the
        model is ``(x * signature * y).sum(axis=1)``.
    order : int
        The number of arguments.
    name : str, optional
        Its name in the results. By default, the function's.

    Examples
    --------
    >>> import netboot as nb
    >>> def squared_probability(x, y, signature):
    ...     return (x * signature * y).sum(axis=1) ** 2
    >>> network = nb.simulate.rdpg(200, rng=0)
    >>> kernel = nb.Kernel(squared_probability, order=2)
    >>> low, high = nb.NetworkBootstrap(network, [kernel]).fit(rng=0).conf_int().iloc[0]
    >>> low < 0.04 < high  # The true value, under the default Beta(2, 3) positions.
    True
    """

    h: Callable[..., Any]
    order: int = 2
    name: str | None = None

    def __post_init__(self) -> None:
        if not callable(self.h):
            raise TypeError(f"h must be callable; got {self.h!r}.")
        check_integer("order", self.order)

    def bind(self, network: Network) -> "KernelTerm":
        """:meta private:"""
        if (kind := network.graph.kind) != "undirected":
            raise ValueError(
                f"A Kernel is for undirected networks of one mode, and this one is {kind}. Pass a "
                "function of the network instead, or build it with symmetrize='either', "
                "two_mode=False."
            )
        return KernelTerm(
            name=self.name or function_name(self.h, "kernel"),
            order=self.order,
            fingerprint=None if self.name else fingerprint(self.h),
            h=self.h,
            takes_signature=_takes_signature(self.h),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelTerm(LatentTerm):
    h: Callable[..., Any]
    takes_signature: bool

    def evaluate(self, draw: Draw) -> float:
        embedding = self.embed(draw.graph)
        latent = Latent(embedding.positions, embedding.signs, Seed(0))
        if draw.is_observed:
            self._check_invariance(latent)
            return self.project(latent).value
        return self.reweigh(latent, np.arange(draw.graph.n), distinct=False)

    def inferred_support(self, draw: Draw, keeps_vertices: bool) -> Support:
        embedding = self.embed(draw.graph)
        points = self._trial_points(embedding.positions, np.random.default_rng(0))
        return POSITIVE if (self._call(points, embedding.signs) >= 0).all() else REAL

    def project(self, latent: Latent) -> Projection:
        n, order = len(latent.positions), self.order
        means = tuple_means(
            partial(self._on_tuples, latent), n, order, latent.seed, latent.n_tuples
        )
        value = float(means.halves.mean())
        centred = means.halves - means.halves.mean(axis=1, keepdims=True)
        influence = without_sampling_error(centred * order / n)
        first_order = float(influence @ influence)
        # The kernel's variance, less its first-order part, is an upper bound on the second order.
        unexplained = max(means.mean_square - value**2 - n * first_order / order, 0.0)
        second_order = math.comb(order, 2) * unexplained / math.comb(n, 2)
        is_degenerate = (
            unexplained > 1e-12 * means.mean_square
            and first_order < _DEGENERATE_RATIO * second_order
        )
        return Projection(
            value, influence, second_order * is_degenerate, means.n_tuples, is_degenerate
        )

    def reweigh(self, latent: Latent, origin: Ints, distinct: bool) -> float:
        kernel = partial(self._on_tuples, latent)
        return replicate_mean(kernel, origin, self.order, latent.seed, distinct)

    def _on_tuples(self, latent: Latent, tuples: Ints) -> Floats:
        return self._call(latent.positions.take(tuples, axis=0), latent.signs)

    def _call(self, points: Floats, signs: Floats) -> Floats:
        keywords = {"signature": signs.copy()} if self.takes_signature else {}
        try:
            values = np.asarray(self.h(*points, **keywords))
        except Exception as error:
            raise StatisticError(
                f"The kernel {self.name!r} failed on {self.order} arrays of shape "
                f"{points.shape[1:]}: {type(error).__name__}: {error}"
            ) from error
        if values.shape != points.shape[1:2] or values.dtype.kind not in "biuf":
            raise StatisticError(
                f"The kernel {self.name!r} must return one real number for each of the "
                f"{points.shape[1]} rows of its arguments; it returned shape {values.shape} "
                f"of {values.dtype}."
            )
        return values.astype(float, copy=False)

    def _trial_points(self, positions: Floats, rng: np.random.Generator) -> Floats:
        n = len(positions)
        tuples = [rng.choice(n, self.order, replace=False) for _ in range(_TRIAL_TUPLES)]
        return positions[np.transpose(tuples)]

    def _check_invariance(self, latent: Latent) -> None:
        rng, signs = np.random.default_rng(0), latent.signs
        points = self._trial_points(latent.positions, rng)
        values = self._call(points.copy(), signs)
        # Rounding error is measured, since a sparse network's values can be below any tolerance.
        rounding = self._call(points * (1 + 1e-13 * rng.random(points.shape)), signs) - values
        tolerance = np.nan_to_num(1e-7 * np.abs(values) + 100 * np.abs(rounding)).max()

        def changes(moved: Floats) -> bool:
            return bool((np.abs(self._call(moved, signs) - values) > tolerance).any())

        # A rotation and one swap generate every permutation of the arguments.
        swap = [*range(min(self.order, 2))[::-1], *range(2, self.order)]
        if changes(np.roll(points, 1, axis=0)) or changes(points[swap]):
            raise ValueError(
                f"The kernel {self.name!r} is not symmetric: its value depends on the order of its "
                "arguments. Average it over their orders."
            )
        if any(changes(points @ move) for move in _unidentified_moves(signs, rng)):
            advice = (
                "This network has negative eigenvalues, so the inner product is signed: give the "
                "kernel a `signature` keyword and use (x * signature * y).sum(axis=1)."
                if (signs < 0).any()
                else "Write it with inner products or distances only."
            )
            raise ValueError(
                f"The kernel {self.name!r} is not invariant to the rotations of the positions, "
                f"which the network cannot identify. {advice}"
            )


def _takes_signature(h: Callable[..., Any]) -> bool:
    # Compiled functions may show no parameters, and a ufunc's `signature` is about its types.
    if isinstance(h, np.ufunc) or inspect.isbuiltin(h):
        return False
    return "signature" in inspect.signature(h).parameters


def _unidentified_moves(signs: Floats, rng: np.random.Generator) -> list[Floats]:
    """Matrices that generate O(p, q): a random rotation, hyperbolic too, and the reflections."""
    from scipy.linalg import expm

    noise = rng.standard_normal((len(signs), len(signs))) / math.sqrt(4 * len(signs))
    reflections = [np.diag(row) for row in 1 - 2 * np.eye(len(signs))]
    return [expm((noise - noise.T) * signs), *reflections]
