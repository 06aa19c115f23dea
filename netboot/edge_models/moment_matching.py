"""Adjust fitted logits until draws have the network's degrees, clustering and path lengths.

Predictions hedge: they are less extreme than the true probabilities, so networks drawn from them
have too few triangles and too many shortcuts. A factor on all logits, the sharpness, restores the
triangles. A shift in the logits of the pairs that no short path joins restores the path lengths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.progress import for_each
from netboot.compiled.independent_edges import expected_degrees
from netboot.core.draw import Draw
from netboot.edge_models.case_control import PairSample
from netboot.edge_models.probabilities import PairModel
from netboot.network import paths
from netboot.network.graph import Graph
from netboot.samplers.sampler import fixed_keys
from netboot.terms.two_mode_counts import Squares, ThreeEdgePaths

_FIRST_PASSES, _PASSES = 4, 8
_DAMPING = 0.6
_EDGES_IN_ALL_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 200_000, 12, 160
_SHARPNESS_STEP, _LEAST_SHARPNESS, _MOST_SHARPNESS = 1.3, 0.7, 2.85
# Fewer shortcuts first lengthen the paths, and then split the network and shorten them again. So
# all of these are tried.
_FAR_SHIFTS = (1.0, -1.0, -2.5, -4.0, -6.0)
# A moment need be no closer than these shares of its spread over the draws, and of its value.
_OF_SPREAD, _OF_VALUE = 0.4, 0.01
# So large a logarithm of the sharpness, or so large a shift, costs as much as missing by that much.
_PRIOR_SPREADS = np.array([0.7, 3.0])


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A pair's log-odds are sharpness × (logit - centre), and any shift for being far apart.

    The odds are then multiplied by a factor of each end.
    """

    centre: float
    factors: Floats
    sharpness: float = 1.0
    far_shift: float = 0.0

    @classmethod
    def fit(cls, pairs: PairSample, logits: Floats) -> "Adjustment":
        graph, centre = pairs.graph, float(logits[pairs.is_edge].mean())
        start = cls(centre, np.full(graph.n, np.exp(centre / 2)))
        start, moments = start.with_degrees(pairs, logits, graph.degrees + 0.1, _FIRST_PASSES)
        search = _Search(pairs, logits, _denoised_degrees(graph, moments), _moments(graph))
        best = search.over_sharpness(search.trial(start), counted=np.array([1, 0]))
        if abs(best.gaps[1]) > 1:
            best = search.over_sharpness(search.over_shifts(best), counted=np.ones(2))
        return best.adjustment

    def chances(self, pairs: PairSample, logits: Floats) -> Floats:
        factors = self.factors.astype(np.float32)
        odds = self._odds(pairs, logits) * factors[pairs.first] * factors[pairs.second]
        return odds / (1 + odds)

    def pair_model(self, pairs: PairSample, logits: Floats) -> PairModel:
        """A sampled pair also takes the probability of those that it stands for."""
        graph, chances = pairs.graph, pairs.weights * self.chances(pairs, logits)
        return PairModel(graph.n, pairs.first, pairs.second, chances, graph.modes)

    def with_degrees(
        self, pairs: PairSample, logits: Floats, degrees: Floats, n_passes: int
    ) -> tuple[Self, Floats]:
        """With factors that give these mean degrees; and each degree's last mean and variance."""
        odds, factors = self._odds(pairs, logits), self.factors.copy()
        moments = np.empty((len(factors), 2))

        def improve(_: int) -> None:
            moments[:] = 1e-12
            expected_degrees(pairs.first, pairs.second, pairs.weights, odds, factors, moments)
            means, variances = moments.T
            steps = _DAMPING * np.log(degrees / means) * means / variances
            np.clip(factors * np.exp(steps.clip(-2, 2)), 1e-10, 1e10, out=factors)

        for_each(improve, range(n_passes), "matching")
        return replace(self, factors=factors), moments

    def _odds(self, pairs: PairSample, logits: Floats) -> Floats:
        shifts = pairs.is_far * np.float32(self.far_shift)
        return np.exp((self.sharpness * (logits - self.centre) + shifts).clip(-40, 20))


@dataclass(frozen=True, eq=False)
class _Trial:
    """An adjustment, and how far its draws' moments are from the observed ones."""

    adjustment: Adjustment
    errors: Floats
    tolerances: Floats

    @property
    def gaps(self) -> Floats:
        return self.errors / self.tolerances

    @property
    def numbers(self) -> Floats:
        settings = np.log(self.adjustment.sharpness), self.adjustment.far_shift
        return np.r_[settings, self.errors, self.tolerances]


@dataclass(frozen=True, eq=False)
class _Search:
    pairs: PairSample
    logits: Floats
    degrees: Floats
    observed: Floats

    @cached_property
    def _keys(self) -> np.ndarray:
        count = _EDGES_IN_ALL_DRAWS // self.pairs.graph.n_edges
        return fixed_keys(min(max(count, _FEWEST_DRAWS), _MOST_DRAWS))

    def trial(self, near: Adjustment, **changes: float) -> _Trial:
        adjustment = self._moved(near, **changes)
        model = adjustment.pair_model(self.pairs, self.logits)
        drawn = for_each(lambda key: _moments(model.draw(key)), self._keys, "matching")
        tolerances = np.hypot(_OF_SPREAD * np.std(drawn, axis=0), _OF_VALUE * self.observed) + 1e-9
        return _Trial(adjustment, np.mean(drawn, axis=0) - self.observed, tolerances)

    def over_sharpness(self, start: _Trial, counted: Floats) -> _Trial:
        """Step outwards for as long as the best lies at an end of what was tried."""
        trials, end = [start], -1 if start.errors[0] < 0 else 0
        while True:
            near = trials[end].adjustment
            sharpness = near.sharpness * _SHARPNESS_STEP ** (1 if end else -1)
            sharpness = min(max(sharpness, _LEAST_SHARPNESS), _MOST_SHARPNESS)
            if np.isclose(sharpness, near.sharpness):
                break
            trials.insert(len(trials) if end else 0, self.trial(near, sharpness=sharpness))
            if 0 < (place := _best_place(trials, counted)) < len(trials) - 1:
                break
            end = -1 if place else 0
        return self._between(trials, _best_place(trials, counted))

    def over_shifts(self, start: _Trial) -> _Trial:
        trials = [start]
        for shift in _FAR_SHIFTS:
            near = min(trials, key=lambda each: abs(each.adjustment.far_shift - shift))
            trials.append(self.trial(near.adjustment, far_shift=shift))
            if shift < 0 and trials[-1].errors[1] * start.errors[1] < 0:
                break
        trials.sort(key=lambda each: each.adjustment.far_shift)
        return self._between(trials, _best_place(trials, counted=np.array([0, 1])))

    def _between(self, trials: Sequence[_Trial], place: float) -> _Trial:
        (log_sharpness, shift), errors, tolerances = _interpolated(trials, place)
        near = trials[round(place)].adjustment
        moved = self._moved(near, sharpness=float(np.exp(log_sharpness)), far_shift=float(shift))
        return _Trial(moved, errors, tolerances)

    def _moved(self, near: Adjustment, **changes: float) -> Adjustment:
        moved = replace(near, **changes)  # type: ignore[arg-type]
        return moved.with_degrees(self.pairs, self.logits, self.degrees, _PASSES)[0]


def _interpolated(trials: Sequence[_Trial], places: float | Floats) -> list[Floats]:
    """The settings, the errors and the tolerances, at fractional places in a row of trials."""
    columns = np.transpose([each.numbers for each in trials])
    table = np.transpose([np.interp(places, range(len(trials)), each) for each in columns])
    return np.split(table, 3, axis=-1)


def _best_place(trials: Sequence[_Trial], counted: Floats) -> float:
    places = np.linspace(0, len(trials) - 1, 40 * len(trials))
    settings, errors, tolerances = _interpolated(trials, places)
    misfit = (errors / tolerances) ** 2 @ counted + ((settings / _PRIOR_SPREADS) ** 2).sum(axis=1)
    return float(places[np.argmin(misfit)])


def _denoised_degrees(graph: Graph, moments: Floats) -> Floats:
    """Expected degrees that spread as the observed ones do once the edges' noise is added.

    On the scale of Anscombe's square root, that noise is about the same at every degree.
    """
    degrees = np.empty(graph.n)
    for stratum in graph.strata:
        own, (means, variances) = graph.degrees[stratum], moments[stratum].T
        roots, noise = np.sqrt(own + 3 / 8), np.mean(variances / (means + 3 / 8)) / 4
        kept = np.sqrt(max(1 - noise / (roots.var() + 1e-12), 0.0))
        shrunk = (roots.mean() + kept * (roots - roots.mean())) ** 2 - 3 / 8 + noise
        degrees[stratum] = shrunk.clip(1e-6) * (own.sum() / shrunk.sum())
    return degrees


def _moments(graph: Graph) -> Floats:
    """Transitivity, or with two modes the share of closed paths; and the mean path length."""
    if graph.modes is None:
        closed, opened = 2.0 * graph.triangles.sum(), float(graph.degrees @ (graph.degrees - 1))
    else:
        closed, opened = 4 * Squares().total(draw := Draw(graph)), ThreeEdgePaths().total(draw)
    counts = paths.pairs_at_distance(graph, paths.samples_sources(graph, limit=0))
    return np.array(
        [closed / max(opened, 1), counts @ np.arange(len(counts)) / (counts.sum() or 1)]
    )
