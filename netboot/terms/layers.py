"""Terms of a draw that holds several networks on the same vertices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from netboot._util.arrays import Floats
from netboot.core.draw import Draw, Size
from netboot.core.support import Support
from netboot.core.term import GraphTerm, Term
from netboot.terms.counts import Count
from netboot.terms.expression import combine
from netboot.terms.smooth import split_counts


def difference_between_layers(first: Term, second: Term) -> Term:
    """One term of the first layer less another of the second. That of two counts is a count."""
    a, b = first.support, second.support
    support = Support(a.lower - b.upper, a.upper - b.lower, has_link=False)
    counts, others = split_counts([first, second])
    if others:
        return GraphTerm(
            name=first.name,
            keys=first.keys,
            support=support,
            compute=lambda draw: first.evaluate(draw.layers[0]) - second.evaluate(draw.layers[1]),
            releases_gil=first.releases_gil,
            uses_weights=first.uses_weights,
        )
    sides: Sequence[Term] = [
        replace(term, counts=tuple(_LayerCount(count, layer) for count in term.counts))
        for layer, term in enumerate(counts)
    ]
    (difference,), _ = split_counts([combine(sides, lambda values: values[0] - values[1])])
    is_linear = all(term.is_linear for term in counts)
    return replace(
        difference,
        name=first.name,
        keys=first.keys,
        support=support,
        is_linear=is_linear,
        poisson_counts={_LayerCount(c, 0): jump for c, jump in counts[0].poisson_counts.items()},
    )


@dataclass(frozen=True)
class _LayerCount(Count):
    """A count in one of a draw's layers."""

    count: Count
    layer: int

    @property
    def order(self) -> int:
        return self.count.order

    def orders(self, size: Size) -> tuple[int, ...]:
        return self.count.orders(size)

    def possible(self, size: Size) -> float:
        return self.count.possible(size)

    def shares(self, draw: Draw) -> Floats:
        return self.count.shares(draw.layers[self.layer])

    def total(self, draw: Draw) -> float:
        return self.count.total(draw.layers[self.layer])
