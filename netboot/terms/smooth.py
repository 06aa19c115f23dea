"""Terms that are smooth functions of counts. One declaration gives them every method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.core.draw import Draw, Size
from netboot.core.term import Term
from netboot.core.u_statistic import Latent, Projection, UStatistic, without_sampling_error
from netboot.motifs.motif import Motif
from netboot.terms.counts import Copies, Count, LatentCount

_COMPLEX_STEP = 1e-20
# The upper end of a 95% interval for a Poisson mean, after a count of zero.
_POISSON_BOUND = -np.log(0.025)


@dataclass(frozen=True, eq=False, kw_only=True)
class CountTerm(Term):
    """A function of some counts.

    Attributes
    ----------
    function : takes a `Size` and then the counts, which may be arrays, real or complex.
    is_linear : whether it is itself a U-statistic.
    shape : the subgraph that it is the density of, if the formula gave one.
    poisson_counts : counts that may have no copy, though the population has some.
    """

    counts: tuple[Count, ...]
    function: Callable[..., Any]
    is_linear: bool = False
    shape: Motif | None = None
    poisson_counts: tuple[Count, ...] = ()

    @property
    def u_statistic(self) -> UStatistic | None:
        counts = [count for count in self.counts if isinstance(count, LatentCount)]
        return _ExpectedCounts(self, counts) if len(counts) == len(self.counts) else None

    @property
    def motifs(self) -> list[Motif]:
        return [count.motif for count in self.counts if isinstance(count, Copies)]

    def totals(self, draw: Draw) -> Floats:
        return np.array([count.total(draw) for count in self.counts])

    def evaluate(self, draw: Draw) -> float:
        return self.function(draw.size, *self.totals(draw))

    def gradient(self, size: Size, totals: Floats) -> Floats:
        """The derivative in each count, exact to rounding."""
        stepped = totals[:, None] + 1j * _COMPLEX_STEP * np.eye(len(totals))
        return np.nan_to_num(
            np.imag(self.function(size, *stepped)) / _COMPLEX_STEP, posinf=0, neginf=0
        )

    def poisson_step(self, draw: Draw) -> float:
        size, totals = draw.size, self.totals(draw)
        value = self.function(size, *totals)
        moves = [0.0]
        for count in self.poisson_counts:
            is_it = np.array([each == count for each in self.counts])
            if value == self.support.lower == 0 or totals[is_it] == 0:
                move = self.function(size, *(totals + _POISSON_BOUND * is_it)) - value
                moves.append(float(np.nan_to_num(move / _POISSON_BOUND)))
        return max(moves, key=abs)


@dataclass(frozen=True)
class _ExpectedCounts:
    """A function of counts, taken at their expected values given the positions."""

    term: CountTerm
    counts: list[LatentCount]

    def project(self, latent: Latent) -> Projection:
        for count in self.counts:
            if count not in latent.memo:
                latent.memo[count] = count.expected_shares(latent)
        shares, sampled = zip(*(latent.memo[count] for count in self.counts), strict=True)
        size = Size.undirected(len(latent.positions))
        totals = [s.mean() * size.n / c.order for c, s in zip(self.counts, shares, strict=True)]
        halves = sum(
            slope * (share - share.mean(axis=1, keepdims=True))
            for slope, share in zip(self.term.gradient(size, np.array(totals)), shares, strict=True)
        )
        value, n_tuples = self.term.function(size, *totals), next(filter(None, sampled), None)
        return Projection(value, without_sampling_error(np.asarray(halves)), n_tuples=n_tuples)

    def reweigh(self, latent: Latent, origin: Ints, distinct: bool) -> float:
        totals = np.array([count.expected_total(latent, origin, distinct) for count in self.counts])
        return self.term.function(Size.undirected(len(origin)), *totals)


def split_counts(terms: Sequence[Term]) -> tuple[list[CountTerm], list[Term]]:
    """The functions of counts, whose variance needs no deletions, and the other terms."""
    counts = [term for term in terms if isinstance(term, CountTerm)]
    return counts, [term for term in terms if term not in counts]
