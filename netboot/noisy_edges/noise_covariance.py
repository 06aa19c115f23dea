"""How far errors in the edges move the corrected estimates of functions of motif counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.seeds import Seed
from netboot.core.draw import Draw, Size
from netboot.core.plan import Plan
from netboot.inference.combination import root_of
from netboot.motifs.motif import EDGE, K3, Motif
from netboot.motifs.workload import check_replicates_affordable
from netboot.network.graph import Graph
from netboot.noisy_edges.error_rates import ErrorModel, Measurements
from netboot.noisy_edges.misreported import Misreports
from netboot.noisy_edges.true_densities import LARGEST_EXACT_ORDER, Rates, TrueDensities, parts_of
from netboot.terms.smooth import CountTerm

# Draws add this share of the errors' variance. Less would leave a draw too few errors, and more
# would lengthen the extrapolation.
_ADDED_NOISE = 0.5
_MIN_QUARTETS = 25
_NORMAL_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Correction:
    """Corrects the graph of the pairs that `votes` or more measurements report."""

    densities: TrueDensities
    shift_covariance: Floats
    votes: int

    @classmethod
    def best(cls, measurements: Measurements, model: ErrorModel) -> Self:
        """Take the consensus that pins down the numbers of edges and triangles most closely.

        One pilot estimate of the true network judges them all, so that chance plays little part.
        """
        majority = model.count // 2 + 1
        pilot = TrueDensities(measurements.consensus(majority), model.consensus_rates(majority))
        motifs = [EDGE, K3][: pilot.graph.n - 1]

        def uncertainty(votes: int) -> float:
            variances = np.diag(
                _exact(pilot, motifs, model.consensus_rates(votes))
                + _of_rates(pilot, motifs, model.shift_covariance(votes))
            )
            return float(variances.prod()) if (variances >= 0).all() else math.inf

        votes = majority
        if model.count > 1:
            votes = min([majority, *{*range(1, model.count + 1)} - {majority}], key=uncertainty)
        if votes != majority:
            pilot = TrueDensities(measurements.consensus(votes), model.consensus_rates(votes))
        return cls(pilot, model.shift_covariance(votes), votes)

    def value(self, term: CountTerm) -> float:
        """The term at the corrected counts, which may be outside its range."""
        return float(term.function(self._size, *self._totals(term)))

    def covariance(self, plan: Plan, terms: Sequence[CountTerm]) -> tuple[Floats, Floats]:
        """That of the terms, and the relative Monte Carlo error of each standard error."""
        motifs = sorted({motif for term in terms for motif in term.motifs})
        slopes = np.array([self._slopes(term, motifs) for term in terms])
        known, views, unsure = self._at_known_rates(plan, motifs, slopes, terms)
        of_rates = _of_rates(self.densities, motifs, self.shift_covariance)
        total = known + slopes @ of_rates @ slopes.T
        floors = [self._least_variance(motifs, row) for row in slopes]
        np.fill_diagonal(total, np.maximum(total.diagonal(), floors))
        widenings = [
            self._widening(term, motifs, view + of_rates)
            for term, view in zip(terms, views, strict=True)
        ]
        mc_errors = np.nan_to_num(np.sqrt(unsure) / (2 * total.diagonal()), posinf=0)
        return total * np.outer(widenings, widenings), mc_errors

    def df(self, term: CountTerm, se: float) -> float:
        """The degrees of freedom of the t distribution with the kurtosis of a count of errors.

        A Poisson count with mean λ has an excess kurtosis of 1 / λ, and t has 6 / (df - 4). The
        errors are wrong pairs, or wrong copies of a subgraph if the variance implies fewer.
        """
        rates, density = np.maximum(self.densities.rates, 0), np.clip(self.densities.of(EDGE), 0, 1)
        n_errors = self.densities.graph.n_pairs * float(rates @ [1 - density, density])
        if one_copy := np.abs(term.gradient(self._size, self._totals(term))).max():
            n_errors = min(n_errors, (se / one_copy) ** 2)
        return 4 + 6 * n_errors

    def poisson_step(self, term: CountTerm) -> float:
        """If no copy of something was seen, how far each of a few missed ones would move it."""
        size = max(len(motif.edges) for motif in term.motifs)
        seen = (1 - max(self.densities.rates.false_negative, 0.0)) ** size
        draw = Draw(self.densities.graph)
        step = max(term.poisson_steps(draw), key=abs) if 0 in term.totals(draw) else 0.0
        return step / -math.log1p(-seen) if seen < 1 else 0.0

    def _at_known_rates(
        self, plan: Plan, motifs: Sequence[Motif], slopes: Floats, terms: Sequence[CountTerm]
    ) -> tuple[Floats, list[Floats], Floats]:
        """The terms' covariance, each term's view of the densities', and Monte Carlo variances.

        A term of small motifs keeps its exact variance, whatever else is drawn.
        """
        small = [motif for motif in motifs if motif.order <= LARGEST_EXACT_ORDER]
        exact = _exact(self.densities, small, self.densities.rates)
        exact = np.pad(exact, (0, len(motifs) - len(small)))
        known = slopes @ exact @ slopes.T
        if small == motifs:
            return known, [exact] * len(terms), np.zeros(len(terms))

        moves = _simulated(plan, self.densities, motifs)
        rows = moves.reshape(-1, len(motifs))
        drawn = rows.T @ rows / len(rows)
        variances, unsure = _extrapolated(moves @ slopes.T)
        is_exact = np.array([{*term.motifs} <= {*small} for term in terms])
        variances = np.where(is_exact, known.diagonal().clip(0), variances)
        inflated = slopes @ drawn @ slopes.T
        shares = np.nan_to_num(variances / inflated.diagonal().clip(0), posinf=0)
        known = inflated * np.sqrt(np.outer(shares, shares))
        np.fill_diagonal(known, variances)
        views = [exact if own else s * drawn for own, s in zip(is_exact, shares, strict=True)]
        return known, views, unsure * ~is_exact

    @property
    def _size(self) -> Size:
        return Size.of(self.densities.graph)

    def _possible(self, term: CountTerm) -> Floats:
        return np.array([motif.copies_in_complete(self._size.n) for motif in term.motifs], float)

    def _totals(self, term: CountTerm) -> Floats:
        return self._possible(term) * [self.densities.of(motif) for motif in term.motifs]

    def _slopes(self, term: CountTerm, motifs: Sequence[Motif]) -> Floats:
        """The term's derivative in each of these densities."""
        own = term.gradient(self._size, self._totals(term)) * self._possible(term)
        return own @ np.eye(len(motifs))[[motifs.index(motif) for motif in term.motifs]]

    def _widening(self, term: CountTerm, motifs: Sequence[Motif], covariance: Floats) -> float:
        """How much wider the term's central 95% is than its tangent's, under normal counts.

        It matters for a ratio whose denominator is uncertain, where it does the work of Fieller's
        interval.
        """
        if term.is_linear:
            return 1.0
        places, totals = [motifs.index(motif) for motif in term.motifs], self._totals(term)
        noise = Seed(0).stream("model").standard_normal((_NORMAL_DRAWS, len(places)))
        moves = noise @ root_of(covariance[np.ix_(places, places)]) * self._possible(term)
        curved = term.function(self._size, *(totals + moves).T)
        straight = moves @ term.gradient(self._size, totals)
        if not (is_defined := np.isfinite(curved)).any():
            return 1.0
        ends = np.quantile([curved[is_defined], straight[is_defined]], [0.025, 0.975], axis=1)
        wide, narrow = ends[1] - ends[0]
        return max(wide / narrow, 1.0) if narrow else 1.0

    def _least_variance(self, motifs: Sequence[Motif], slopes: Floats) -> float:
        """The part that errors on all edges of one copy give, for the term's largest motif.

        The unbiased variance is a difference, which a tiny network can push below this.
        """
        sizes = [len(m.edges) * bool(slope) for m, slope in zip(motifs, slopes, strict=True)]
        place, (absent, present) = int(np.argmax(sizes)), self.densities.rates.variances
        if (size := sizes[place]) < 2:
            return 0.0
        motif = motifs[place]
        # This share of the possible copies has all its edges, and at least this one has none.
        full, empty = max(self.densities.of(motif), 0), max(1 - size * self.densities.of(EDGE), 0)
        each = max(min(absent, present) ** size, full * present**size + empty * absent**size)
        return slopes[place] ** 2 * each / motif.copies_in_complete(self.densities.graph.n)


def _exact(densities: TrueDensities, motifs: Sequence[Motif], rates: Rates) -> Floats:
    entries = [densities.covariance(a, b, rates) for a in motifs for b in motifs]
    return np.reshape(entries, (len(motifs), len(motifs)))


def _of_rates(densities: TrueDensities, motifs: Sequence[Motif], shifts: Floats) -> Floats:
    slopes = np.array([densities.slopes(motif) for motif in motifs])
    return slopes @ shifts @ slopes.T


def _simulated(plan: Plan, densities: TrueDensities, motifs: Sequence[Motif]) -> Floats:
    """How far further errors move each density: an array of quartets × 4 × motifs."""
    graph, rates, seed = densities.graph, densities.rates, plan.seed
    n_quartets = max(plan.n_boot // 4, _MIN_QUARTETS)
    counted = {part for motif in motifs for part in parts_of(motif) if part}
    way_out = f"keep to subgraphs of {LARGEST_EXACT_ORDER} vertices, for which none are drawn"
    check_replicates_affordable(graph, counted, 4 * n_quartets, way_out)
    sampler = Misreports.mimicking(graph, rates, _ADDED_NOISE)
    # Errors on top of errors are errors again, at these rates.
    compounded = Rates(*np.multiply(rates, sampler.rates.contrast) + sampler.rates)
    centre = np.array([densities.of(motif) for motif in motifs])

    def moves(drawn: Graph) -> Floats:
        corrected = TrueDensities(drawn, compounded)
        return [corrected.of(motif) for motif in motifs] - centre

    def job(chunk: range) -> Floats:
        return np.array([[*map(moves, sampler.quartet(key))] for key in seed.keys(chunk)])

    return plan.runner.run(job, range(n_quartets), "replicates") / math.sqrt(_ADDED_NOISE)


def _extrapolated(moves: Floats) -> tuple[Floats, Floats]:
    """Each term's variance, and the Monte Carlo variance of that.

    Added errors also combine with those in the data, so their effect is too large. The variance
    for each unit of added noise is a polynomial in that noise, and is unbiased at -1 unit. A
    quartet's contrast shows how much lower it is at half the noise, and a ratio carries that on.
    """
    whole = np.mean(moves**2, axis=1)
    joint = (moves[:, :2].sum(axis=1) - moves[:, 2:].sum(axis=1)) ** 2 / 4
    mean, steps = whole.mean(axis=0), (1 + _ADDED_NOISE) / (_ADDED_NOISE / 2)
    halved = np.maximum(mean - joint.mean(axis=0), mean / 2)
    variances = np.nan_to_num(mean * (halved / mean) ** steps)
    influence = np.nan_to_num((1 - steps) * whole / mean + steps * (whole - joint) / halved)
    return variances, variances**2 * influence.var(axis=0) / len(moves)
