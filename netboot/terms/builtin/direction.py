"""Reciprocity and triads."""

import math

from netboot._util.checks import check_choice
from netboot.core.support import SHARE
from netboot.core.term import Term
from netboot.motifs.triads import TRIADS
from netboot.network.network import Network
from netboot.terms.arc_counts import ReturnedArcs, Triads
from netboot.terms.registry import DIRECTED, term
from netboot.terms.smooth import CountTerm

_FOR_TRIADS = {"undirected": "subgraph(R)", "two-mode": "closure"}


def _share_of_triples(name: str, keys: tuple[str] | None = None) -> Term:
    return CountTerm(
        counts=(Triads(name),),
        function=lambda size, count: count / float(math.comb(size.n, 3)),
        is_linear=True,
        poisson_counts={Triads(name): 1.0},
        support=SHARE,
        order=3,
        keys=keys,
    )


@term(kinds=DIRECTED)
def reciprocity(network: Network) -> Term:
    """The share of arcs that are returned."""
    counts = (ReturnedArcs(True), ReturnedArcs(False))
    return CountTerm(
        counts=counts,
        function=lambda size, returned, one_way: returned / (returned + one_way),
        poisson_counts=dict.fromkeys(counts, 1.0),
        support=SHARE,
    )


@term("('030T')", kinds=DIRECTED, instead=_FOR_TRIADS)
def triad(network: Network, name: str) -> Term:
    """The share of triples that are of the type with this name, from `'003'` to `'300'`."""
    check_choice("name", str(name), TRIADS)
    return _share_of_triples(str(name))


@term(kinds=DIRECTED, instead=_FOR_TRIADS)
def triad_census(network: Network) -> list[Term]:
    """The share of triples of each of the 16 types, a row each."""
    return [_share_of_triples(name, (name,)) for name in TRIADS]
