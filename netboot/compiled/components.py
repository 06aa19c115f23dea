"""Decompositions of a graph: into connected components, strong components and k-cores."""

import numpy as np

from netboot._util.arrays import Ints
from netboot.compiled.jit import inline, kernel


@inline
def _root(parents: Ints, vertex: np.uint32) -> np.uint32:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex


@kernel
def label_components(first: Ints, second: Ints, parents: Ints) -> None:
    """Label each vertex with the first of its component, by union–find. Pass 0 to n - 1."""
    for edge in range(len(first)):
        u, v = parents[np.uint32(first[edge])], parents[np.uint32(second[edge])]
        if u != v:
            u, v = _root(parents, u), _root(parents, v)
            parents[max(u, v)] = min(u, v)
            parents[np.uint32(first[edge])] = parents[np.uint32(second[edge])] = min(u, v)
    for vertex in range(len(parents)):
        parents[vertex] = parents[parents[vertex]]


@kernel
def label_strong_components(indptr: Ints, indices: Ints, labels: Ints) -> None:
    """Label each vertex with a member of its strong component, by Tarjan's (1972) algorithm."""
    n = len(labels)
    # A vertex's `earliest` is 0 until it is met, and n + 1 once it has its label.
    met, earliest = np.zeros(n, np.uint32), np.zeros(n, np.uint32)
    path, waiting, cursors = np.empty(n, np.uint32), np.empty(n, np.uint32), indptr[:-1].copy()
    clock = n_waiting = 0
    for root in range(n):
        path[0], depth = root, 0 if met[root] else 1
        while depth:
            u = path[depth - 1]
            if not met[u]:
                clock += 1
                met[u] = earliest[u] = clock
                waiting[n_waiting] = u
                n_waiting += 1
            slot = cursors[u]
            while slot < indptr[u + 1] and met[indices[slot]]:
                earliest[u] = min(earliest[u], earliest[indices[slot]])
                slot += 1
            cursors[u] = slot
            if slot < indptr[u + 1]:
                path[depth] = indices[slot]
                depth += 1
                continue
            depth -= 1
            if earliest[u] == met[u]:
                while earliest[u] <= n:
                    n_waiting -= 1
                    labels[waiting[n_waiting]], earliest[waiting[n_waiting]] = u, n + 1


@kernel
def peel(indptr: Ints, indices: Ints, order: Ints, starts: Ints, degrees: Ints) -> None:
    """Lower the degrees to core numbers, by Batagelj and Zaveršnik's (2003) algorithm.

    `order` lists the vertices by rising degree, and those of degree d begin at `starts[d]`.
    """
    places = np.empty(len(order), np.uint32)
    for place in range(len(order)):
        places[order[place]] = place
    for place in range(len(order)):
        u = order[place]
        for slot in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            v = np.uint32(indices[slot])
            if degrees[v] > degrees[u]:
                # Swap v to the front of its degree's run, and move the border past it.
                front = starts[degrees[v]]
                other = order[front]
                order[places[v]], order[front] = other, v
                places[other], places[v] = places[v], front
                starts[degrees[v]] += 1
                degrees[v] -= 1
