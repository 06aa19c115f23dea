"""How alike two vertices are in an attribute, and the sum of that over a network's residuals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netboot._util.arrays import Floats, Ints, divide_or_zero
from netboot.compiled import relabelling
from netboot.terms.association.edge_residuals import Residuals


@dataclass(frozen=True, eq=False)
class Similarity:
    """How alike two vertices are. Its methods take a table with a labelling in each row."""

    residuals: Residuals

    def moments(self, labellings: Any) -> tuple[Floats, Floats]:
        """The sum of residual times similarity, and its variance if arcs were independent."""
        raise NotImplementedError

    def centred(self, labels: Any, tails: Ints, heads: Ints) -> Floats:
        """The similarity of these pairs, less the main effect of either end."""
        raise NotImplementedError

    def standardized(self, labellings: Any) -> Floats:
        """The studentized statistic, whose variance allows for the correlation of returned arcs."""
        excess, variance = self.moments(labellings)
        deviation = np.sqrt((variance * (1 + self.residuals.reciprocity)).clip(0))
        return divide_or_zero(excess, deviation)

    def _over_edges(self, add: Any, labellings: Any) -> Floats:
        fit, totals = self.residuals, np.empty(len(labellings))
        add(labellings, fit.tails, fit.heads, fit.weights, totals)
        return totals


class SameGroup(Similarity):
    """A similarity of 1 within a group, and 0 between groups."""

    def moments(self, labellings: Ints) -> tuple[Floats, Floats]:
        fit = self.residuals
        sending, receiving, rows, columns, loops = self._by_group(labellings)
        expected = (sending * receiving).sum(-1) - fit.sending @ fit.receiving
        of_tail, of_head = _group_effects(sending, receiving)
        same = rows * columns * (1 + 2 * (of_tail + of_head)) - loops * (1 + of_tail + of_head) ** 2
        variance = (
            same.sum(-1)
            + (rows * of_tail**2).sum(-1) * columns.sum(-1)
            + (columns * of_head**2).sum(-1) * rows.sum(-1)
            + 2 * (rows * of_tail).sum(-1) * (columns * of_head).sum(-1)
        )
        return self._over_edges(relabelling.weight_within, labellings) - expected, variance

    def centred(self, labels: Ints, tails: Ints, heads: Ints) -> Floats:
        (of_tail,), (of_head,) = _group_effects(*self._by_group(labels[None])[:2])
        tails, heads = labels[tails], labels[heads]
        return (tails == heads) + of_tail[tails] + of_head[heads]

    def _by_group(self, labellings: Ints) -> Floats:
        fit = self.residuals
        noise = fit.sending_noise, fit.receiving_noise
        table = np.column_stack([fit.sending, fit.receiving, *noise, noise[0] * noise[1]])
        sums = np.zeros((len(labellings), labellings[0].max() + 1, table.shape[1]))
        relabelling.add_by_group(labellings, table, sums)
        return np.moveaxis(sums, -1, 0)


class Product(Similarity):
    """A similarity that is the product of the two vertices' numbers."""

    def moments(self, labellings: Floats) -> tuple[Floats, Floats]:
        fit = self.residuals
        expected = (labellings @ fit.sending) * (labellings @ fit.receiving)
        expected -= labellings**2 @ (fit.sending * fit.receiving)
        rows, columns = (np.square(each, out=each) for each in self._deviations(labellings))
        variance = (rows @ fit.sending_noise) * (columns @ fit.receiving_noise)
        variance -= (rows * columns) @ (fit.sending_noise * fit.receiving_noise)
        return self._over_edges(relabelling.end_products, labellings) - expected, variance

    def centred(self, labels: Floats, tails: Ints, heads: Ints) -> Floats:
        (of_tail,), (of_head,) = self._deviations(labels[None])
        return of_tail[tails] * of_head[heads]

    def _deviations(self, labellings: Floats) -> list[Floats]:
        factors = self.residuals.sending, self.residuals.receiving
        return [labellings - (labellings @ each / each.sum())[:, None] for each in factors]


def _group_effects(sending: Floats, receiving: Floats) -> tuple[Floats, Floats]:
    """What to add for the tail's group and for the head's, to centre the similarity."""
    sent, received = (each / each.sum(-1, keepdims=True) for each in (sending, receiving))
    return (sent * received).sum(-1, keepdims=True) - received, -sent
