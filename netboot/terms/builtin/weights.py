"""Statistics of the edges' weights."""

from netboot.core.support import POSITIVE
from netboot.core.term import Term
from netboot.network.network import Network
from netboot.terms.edge_sums import Edges, TotalWeight
from netboot.terms.registry import EVERY_KIND, check_weighted, term
from netboot.terms.smooth import CountTerm


@term(kinds=EVERY_KIND)
def mean_weight(network: Network) -> Term:
    """The mean weight of an edge."""
    return CountTerm(
        counts=(TotalWeight(), Edges()),
        function=lambda size, weight, edges: weight / edges,
        support=POSITIVE,
        uses_weights=check_weighted(network),
    )


@term(kinds=EVERY_KIND)
def mean_strength(network: Network) -> Term:
    """The mean over vertices of their edges' total weight. An arc counts at both of its ends."""
    return CountTerm(
        counts=(TotalWeight(),),
        function=lambda size, weight: 2 * weight / size.n,
        is_linear=True,
        support=POSITIVE,
        uses_weights=check_weighted(network),
        across_sizes="mean_weight",
    )
