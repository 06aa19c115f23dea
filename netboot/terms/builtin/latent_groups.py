"""Distances between two groups' latent positions.

They use the embedding as it is. Denoising shrinks positions with no regard to the groups, and on a
sparse network it can shrink them all to one point, though the groups plainly differ.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from netboot._util.arrays import Flags, Floats, Ints
from netboot._util.checks import first_few
from netboot._util.progress import for_each
from netboot.core.design import Design
from netboot.core.draw import Draw
from netboot.core.support import Support
from netboot.core.term import LatentTerm, NullTest, Term
from netboot.core.u_statistic import Latent, Projection
from netboot.latent.discrepancy import (
    MAX_POINTS,
    Discrepancy,
    DistanceKind,
    group_discrepancy,
    group_distance,
)
from netboot.network.graph import Graph
from netboot.network.network import Network
from netboot.terms.registry import term

_N_PERMUTATIONS = 1999
# A deletion leaves out an eighth of the vertices and embeds the rest. A large graph gets fewer.
_N_FOLDS, _MAX_DELETIONS, _EDGES_IN_ALL_DELETIONS = 8, 32, 5_000_000
# An eigenvector's error comes from edges and short paths: sets of two to four vertices.
_ORDER = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupDistance(LatentTerm):
    """A distance between two groups. It embeds the observed `graph`, and ignores a `Latent`."""

    kind: DistanceKind
    in_first: Flags
    graph: Graph

    def evaluate(self, draw: Draw) -> float:
        return self._value(self._positions(draw.graph), draw.follow(self.in_first))

    def project(self, latent: Latent) -> Projection:
        found = self._observed
        return Projection(
            found.value, found.influence, found.second_order_variance + self._embedding_variance
        )

    def reweigh(self, latent: Latent, origin: Ints, distinct: bool) -> float:
        # Both kernels vanish between two copies of a vertex, so `distinct` changes nothing.
        return self._value(self._positions(self.graph)[origin], self.in_first[origin])

    def with_embedder(self, embed: Any) -> Self:
        def permute(draw: Draw) -> NullTest:
            return NullTest(0.0, -ndtri(bound._observed.pvalue / 2))

        bound = replace(self, embed=embed, null_test=permute)
        return bound

    @cached_property
    def _observed(self) -> Discrepancy:
        # The permutations are always the same, so that no p-value depends on the seed of the fit.
        positions, stream = self._positions(self.graph), np.random.default_rng(0)
        return group_discrepancy(positions, self.in_first, self.kind, stream, _N_PERMUTATIONS)

    @cached_property
    def _embedding_variance(self) -> float:
        """The variance from errors in the embedding that are correlated between vertices.

        The positions' own influence values miss it. A delete-d jackknife that embeds each subgraph
        anew sees it, but counts it `_ORDER` times: once for each vertex of the set that causes it.
        """
        if not self.embed.debias or self.graph.n < 2 * _N_FOLDS:
            return 0.0
        # A pair of points in the kernel costs about as much as an edge in the embedding.
        cost = self.graph.n_edges + math.comb(min(self.graph.n, MAX_POINTS), 2)
        count = min(max(_EDGES_IN_ALL_DELETIONS // cost, _N_FOLDS), _MAX_DELETIONS)
        whole, folds = Draw(self.graph), Design(self.graph).folds(_N_FOLDS, count)
        rough = replace(self, embed=replace(self.embed, rough=True))
        values = np.array(for_each(lambda f: rough.evaluate(whole.without(f)), folds, "deletions"))
        if len(values := values[~np.isnan(values)]) < 2:
            return 0.0
        jackknife = values.var(ddof=1) * (self.graph.n / len(folds[0]) - 1)
        found = self._observed
        shown = found.influence @ found.influence + found.second_order_variance
        return float(max(jackknife - shown, 0.0) / _ORDER)

    def _positions(self, graph: Graph) -> Floats:
        return self.embed.noisy(graph).positions

    def _value(self, positions: Floats, in_first: Flags) -> float:
        if not 2 <= in_first.sum() <= len(in_first) - 2:
            return np.nan
        return group_distance(positions, in_first, self.kind)


def _between_groups(network: Network, a: str, kind: DistanceKind) -> Term:
    codes, levels = network.groups(a)
    if len(levels) != 2 or np.bincount(codes).min() < 2:
        raise ValueError(
            f"{a!r} must define two groups of at least 2 vertices each; it has {len(levels)}: "
            f"{first_few(levels)}."
        )
    return GroupDistance(
        kind=kind,
        in_first=codes == 0,
        graph=network.graph,
        support=Support(0.0, has_link=False),
        order=4,
        tests_zero=True,
        needs_origin=True,
    )


@term("('club')")
def mmd(network: Network, a: str) -> Term:
    """The squared maximum mean discrepancy between the embedded positions of `a`'s two groups.

    Its kernel is Gaussian, and its p-value comes from permutations.
    """
    return _between_groups(network, a, "mmd")


@term("('club')")
def energy(network: Network, a: str) -> Term:
    """The energy distance between the embedded positions of `a`'s two groups.

    Its p-value comes from permutations.
    """
    return _between_groups(network, a, "energy")
