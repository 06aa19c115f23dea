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
from netboot.noisy_edges.added_noise import extrapolated_variances, simulated_moves
from netboot.noisy_edges.error_rates import ErrorModel, Measurements
from netboot.noisy_edges.true_densities import LARGEST_EXACT_ORDER, Rates, TrueDensities
from netboot.terms.smooth import CountTerm

_NORMAL_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Correction:
    """Corrects the graph of the pairs that `votes` or more measurements report."""

    densities: TrueDensities
    shift_covariance: Floats
    votes: int

    @classmethod
    def best(cls, measurements: Measurements, model: ErrorModel) -> Self:
        """Choose the number of votes that gives the edges and triangles the least variance.

        All the variances use one pilot estimate of the true network, so that the choice does not
        favour a consensus whose own estimate is small by chance.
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
        known, of_densities, mc_variances = self._at_known_rates(plan, motifs, slopes, terms)
        of_rates = _of_rates(self.densities, motifs, self.shift_covariance)
        total = known + slopes @ of_rates @ slopes.T
        floors = [self._least_variance(motifs, row) for row in slopes]
        np.fill_diagonal(total, np.maximum(total.diagonal(), floors))
        widenings = [
            self._widening(term, motifs, own + of_rates)
            for term, own in zip(terms, of_densities, strict=True)
        ]
        mc_errors = np.nan_to_num(np.sqrt(mc_variances) / (2 * total.diagonal()), posinf=0)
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
        """The terms' covariance if the rates were known, and two things for each term.

        Those are the covariance of the motifs' densities that matches its variance, and the Monte
        Carlo variance of that variance. A term of small motifs keeps its exact variance.
        """
        small = [motif for motif in motifs if motif.order <= LARGEST_EXACT_ORDER]
        exact = _exact(self.densities, small, self.densities.rates)
        exact = np.pad(exact, (0, len(motifs) - len(small)))
        known = slopes @ exact @ slopes.T
        if small == motifs:
            return known, [exact] * len(terms), np.zeros(len(terms))

        moves = simulated_moves(plan, self.densities, motifs)
        rows = moves.reshape(-1, len(motifs))
        drawn = rows.T @ rows / len(rows)
        variances, mc_variances = extrapolated_variances(moves @ slopes.T)
        is_exact = np.array([{*term.motifs} <= {*small} for term in terms])
        variances = np.where(is_exact, known.diagonal().clip(0), variances)
        inflated = slopes @ drawn @ slopes.T
        shares = np.nan_to_num(variances / inflated.diagonal().clip(0), posinf=0)
        known = inflated * np.sqrt(np.outer(shares, shares))
        np.fill_diagonal(known, variances)
        of_densities = [
            exact if own else s * drawn for own, s in zip(is_exact, shares, strict=True)
        ]
        return known, of_densities, mc_variances * ~is_exact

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
        """The term's central 95% range over that of its linearisation, if counts are normal.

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
        """The highest-order term of Hoeffding's decomposition, for the term's largest motif.

        It is a lower bound. The unbiased variance is a difference, and can fall below it by chance.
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
