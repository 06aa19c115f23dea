"""What a term is evaluated on: a graph whose vertices stand for observed ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from netboot._util.arrays import Ints
from netboot.network.graph import Graph
from netboot.network.observations import Observations


class Size(NamedTuple):
    """A graph's numbers of vertices, of possible edges, and of vertices in each mode."""

    n: int
    n_pairs: int
    mode_sizes: tuple[int, ...]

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

    Several networks on the same vertices are held as `layers`, and `graph` is then the first one's.
    A vertex is deleted from all of them at once. Each layer has an `origin` of its own, since the
    observed networks may list their vertices in different orders.

    `observations` are those that the graph is the sum of. A changed graph no longer has them.
    """

    graph: Graph
    origin: Ints | None = None
    is_observed: bool = False
    keeps_labels: bool = False
    layers: tuple["Draw", ...] = ()
    observations: Observations | None = None

    @classmethod
    def of_layers(cls, layers: Sequence["Draw"]) -> Self:
        return cls(layers[0].graph, is_observed=True, layers=tuple(layers))

    def with_graphs(self, *graphs: Graph) -> "Draw":
        """The same vertices, with other edges in the first layer or layers."""
        changed = [
            layer.with_graphs(graph) for layer, graph in zip(self.layers, graphs, strict=False)
        ]
        layers = (*changed, *self.layers[len(changed) :])
        return replace(self, graph=graphs[0], is_observed=False, layers=layers, observations=None)

    @property
    def size(self) -> Size:
        return Size.of(self.graph)

    def follow(self, per_vertex: Any) -> Any:
        """Carry values of the observed vertices over to this graph's."""
        return per_vertex if self.origin is None else per_vertex[self.origin]

    def induced(self, vertices: Ints) -> "Draw":
        origin = vertices if self.origin is None else self.origin[vertices]
        keeps_labels = self.keeps_labels or self.origin is None
        layers = tuple(layer.induced(vertices) for layer in self.layers)
        graph = layers[0].graph if layers else self.graph.induced(vertices)
        return Draw(graph, origin, keeps_labels=keeps_labels, layers=layers)

    def without(self, deleted: Ints) -> "Draw":
        is_kept = np.ones(self.graph.n, bool)
        is_kept[deleted] = False
        return self.induced(np.flatnonzero(is_kept))
