"""Graphs on the same vertices as another, with other edges."""

import numpy as np

from netboot._util.arrays import Flags, Ints
from netboot.network.graph import Graph


def with_edges(graph: Graph, kept: Flags, added: Ints | None = None) -> Graph:
    """Keep some edges, and add those in the rows of `added`: two ends, and an edge to copy."""
    first, second, like = np.array([] if added is None else added, np.int32).reshape(-1, 3).T
    rows = np.concatenate([np.flatnonzero(kept), like])
    return Graph(
        graph.n,
        directed=graph.directed,
        modes=graph.modes,
        weights=None if graph.weights is None else graph.weights[rows],
        weight_name=graph.weight_name,
        edge_data=None if graph.edge_data is None else graph.edge_data.take(rows),
        edges=(np.append(graph.edges[0][kept], first), np.append(graph.edges[1][kept], second)),
    )


def completed(graph: Graph) -> Graph:
    """The complete graph of the same kind on the same vertices, without weights."""
    allowed = ~np.eye(graph.n, dtype=bool) if graph.directed else ~np.tri(graph.n, dtype=bool)
    if graph.modes is not None:
        allowed = np.outer(~graph.modes, graph.modes)
    edges = tuple(np.array(np.nonzero(allowed), np.int32, order="C"))
    return Graph(graph.n, directed=graph.directed, modes=graph.modes, edges=edges)
