"""Sums over edges, whose variance has a closed form on every kind of network."""

from dataclasses import dataclass

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.core.draw import Draw
from netboot.motifs.gluing import parts_by_order
from netboot.motifs.motif import EDGE
from netboot.motifs.triads import mutual_degrees
from netboot.network.graph import Graph
from netboot.network.incidence import reverse_arcs, sums_at_ends
from netboot.terms.counts import Copies, Count

# Room for two edges that share no vertex.
_MIN_VERTICES = 4


class EdgeSum(Count):
    """The sum of a value of each edge or arc, which may depend only on its own pair of vertices."""

    @property
    def order(self) -> int:
        return 2

    def values(self, draw: Draw) -> Floats:
        """In the order of the graph's `edges`."""
        raise NotImplementedError

    def total(self, draw: Draw) -> float:
        return float(self.values(draw).sum())

    def shares(self, draw: Draw) -> Floats:
        return sums_at_ends(draw.graph, self.values(draw))

    def pair_products(self, other: "EdgeSum", draw: Draw) -> float:
        """The sum over pairs of vertices of what they add to this sum times that to the other."""
        a, b = self.values(draw), other.values(draw)
        if draw.graph.directed:
            reverse = reverse_arcs(draw.graph)
            b = b + np.where(reverse >= 0, b[reverse], 0.0)
        return float(a @ b)

    def covariance_parts(self, other: Count, draw: Draw) -> tuple[float, float] | None:
        graph, partner = draw.graph, Edges() if other == Copies(EDGE) else other
        if not isinstance(partner, EdgeSum) or graph.n < _MIN_VERTICES or min(graph.sizes) < 2:
            return None
        on_none = self.total(draw) * partner.total(draw)
        on_one, on_two = self.shares(draw) * partner.shares(draw), self.pair_products(partner, draw)
        if graph.modes is None:
            return parts_by_order(graph.n, 2, 2, [on_none, on_one.sum(), on_two])
        # The analysis of variance of a table with random rows and columns.
        (rows, columns), cells = graph.sizes, graph.n_pairs
        of_rows = on_one[~graph.modes].sum() / columns - on_none / cells
        of_columns = on_one[graph.modes].sum() / rows - on_none / cells
        noise = (on_two - on_none / cells - of_rows - of_columns) / ((rows - 1) * (columns - 1))
        of_vertices = of_rows / (rows - 1) + of_columns / (columns - 1) - 2 * noise
        return cells * of_vertices, cells * noise


@dataclass(frozen=True)
class Edges(EdgeSum):
    """The number of edges or arcs."""

    def values(self, draw: Draw) -> Floats:
        return np.ones(draw.graph.n_edges)

    def total(self, draw: Draw) -> float:
        return float(draw.graph.n_edges)

    def shares(self, draw: Draw) -> Floats:
        return draw.graph.degrees.astype(float)

    @property
    def on_pairs(self) -> tuple[int, int]:
        """What a pair with one arc adds, and a pair with both."""
        return 1, 2

    def pair_products(self, other: EdgeSum, draw: Draw) -> float:
        if not isinstance(other, Edges):
            return super().pair_products(other, draw)
        mutual = mutual_degrees(draw.graph).sum() // 2 if draw.graph.directed else 0
        products = np.multiply(self.on_pairs, other.on_pairs)
        return float(products @ [draw.graph.n_edges - 2 * mutual, mutual])


@dataclass(frozen=True)
class TotalWeight(EdgeSum):
    """The sum of the weights."""

    def values(self, draw: Draw) -> Floats:
        return np.asarray(draw.graph.weights, float)


def edge_count(graph: Graph) -> Count:
    """The number of edges, with a latent expectation where that exists."""
    return Copies(EDGE) if graph.kind == "undirected" else Edges()


def as_arcs(graph: Graph) -> tuple[Ints, Ints]:
    """The two ends of each edge, with the row first if there are two modes."""
    first, second = graph.edges
    if graph.modes is None or not (is_reversed := graph.modes[first]).any():
        return first, second
    return np.where(is_reversed, second, first), np.where(is_reversed, first, second)
