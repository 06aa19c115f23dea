"""The residuals of a network from a model in which vertices differ only in activity.

Under no association, the expected weight from i to j is a product, sending[i] × receiving[j], as
in Chung and Lu's model. An undirected edge is two arcs, and a two-mode edge an arc from its row.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netboot._util.arrays import Floats, Ints, divide_or_zero
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs
from netboot.terms.edge_sums import as_arcs

_MAX_SWEEPS = 100
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Residuals:
    """A network's arcs, and the product models of their mean and of their variance.

    Attributes
    ----------
    weights : of the arcs from `tails` to `heads`. An undirected edge is listed once, for both.
    sending, receiving : the factors of each pair's expected weight.
    sending_noise, receiving_noise : the factors of its variance, fitted to the squared residuals.
    reciprocity : the correlation between the residuals of a pair's two arcs.
    """

    tails: Ints
    heads: Ints
    weights: Floats
    sending: Floats
    receiving: Floats
    sending_noise: Floats
    receiving_noise: Floats
    reciprocity: float

    @classmethod
    def of(cls, graph: Graph, weights: Floats) -> Self:
        (tails, heads), is_undirected = as_arcs(graph), graph.kind == "undirected"

        def margins(values: Floats) -> list[Floats]:
            sums = [np.bincount(ends, values, graph.n) * 1.0 for ends in (tails, heads)]
            return [sums[0] + sums[1]] * 2 if is_undirected else sums

        sending, receiving = _factors(*margins(weights))
        sent, received = margins(weights * (weights - 2 * sending[tails] * receiving[heads]))
        sent = sent + sending**2 * _sum_of_others(receiving**2)
        received = received + receiving**2 * _sum_of_others(sending**2)
        if sent.sum() <= _TOLERANCE * (weights @ weights):  # The model fits exactly.
            sent = received = np.zeros(graph.n)
        reciprocity = float(is_undirected)
        if graph.directed and sent.any():
            reverse, both = reverse_arcs(graph), sending * receiving
            returned = weights[reverse] * (reverse >= 0) - 2 * sending[heads] * receiving[tails]
            reciprocity = (weights @ returned + both @ _sum_of_others(both)) / sent.sum()
        noise = _factors(sent.clip(0), received.clip(0))
        return cls(
            tails, heads, weights * (1 + is_undirected), sending, receiving, *noise, reciprocity
        )


def _factors(sent: Floats, received: Floats) -> tuple[Floats, Floats]:
    """Factors aᵢ and bⱼ whose products, for i ≠ j, have these row and column sums.

    They are found by iterative proportional fitting.
    """
    receiving = received
    for _ in range(_MAX_SWEEPS):
        sending = divide_or_zero(sent, _sum_of_others(receiving))
        before, receiving = receiving, divide_or_zero(received, _sum_of_others(sending))
        if np.all(abs(receiving - before) <= _TOLERANCE * receiving):
            break
    return sending, receiving


def _sum_of_others(values: Floats) -> Floats:
    return values.sum() - values
