"""What a term is evaluated on: a graph whose vertices stand for observed ones."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from netboot._util.arrays import Ints
from netboot.network.graph import Graph


class Size(NamedTuple):
    """A graph's numbers of vertices, of possible edges, and of vertices in each stratum."""

    n: int
    n_pairs: int
    strata: tuple[int, ...]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(graph.n, graph.n_pairs, graph.sizes)

    @classmethod
    def undirected(cls, n: int) -> Self:
        return cls(n, math.comb(n, 2), (n,))


@dataclass(eq=False)
class Draw:
    """A graph, and the observed vertex that each of its vertices came from.

    `origin` is None where the vertices are the observed ones, in order. With `keeps_labels`, they
    are some of the observed ones and not copies.
    """

    graph: Graph
    origin: Ints | None = None
    is_observed: bool = False
    keeps_labels: bool = False

    @property
    def size(self) -> Size:
        return Size.of(self.graph)

    def follow(self, per_vertex: Any) -> Any:
        """Carry values of the observed vertices over to this graph's."""
        return per_vertex if self.origin is None else per_vertex[self.origin]

    def induced(self, vertices: Ints) -> "Draw":
        origin = vertices if self.origin is None else self.origin[vertices]
        keeps_labels = self.keeps_labels or self.origin is None
        return Draw(self.graph.induced(vertices), origin, keeps_labels=keeps_labels)

    def without(self, deleted: Ints) -> "Draw":
        is_kept = np.ones(self.graph.n, bool)
        is_kept[deleted] = False
        return self.induced(np.flatnonzero(is_kept))
