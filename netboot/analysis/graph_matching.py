"""Relabelling one network so that it shares as many edges as possible with another."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints
from netboot.network.network import Network

_BATCH = 64
# On small graphs, the solver's answer depends noticeably on which of the two it moves.
_MAX_SOLVED_TWICE = 150


def most_shared_edges(first: list[Network], second: list[Network]) -> Floats:
    """The best of all relabellings, for each pair of tiny networks."""
    n = first[0].n_nodes
    rows, columns = np.triu_indices(n, 1)
    pairs = np.array([_dense(b)[rows, columns] for b in second])
    orders = _all_orders(n)
    moved_pairs = orders[:, rows] * n + orders[:, columns]
    shared = np.empty((len(first), len(second)))
    for at, a in enumerate(first):
        relabelled = _dense(a).take(moved_pairs)
        for start in range(0, len(second), _BATCH):
            batch = slice(start, start + _BATCH)
            shared[at, batch] = (pairs[batch] @ relabelled.T).max(axis=1)
    return shared


def search_shared_edges(a: Network, b: Network) -> float:
    """The best of several promising relabellings."""
    # The search treats its two sides differently, so their order must not be the caller's.
    a, b = sorted([a, b], key=lambda network: np.packbits(_dense(network) > 0).tobytes())
    fixed, moved = _dense(a), _dense(b)
    best = 0.0
    for order in _promising_orders(fixed, moved, by_label=b.labels.get_indexer(a.labels)):
        best = max(best, _improve_by_swaps(fixed, moved[np.ix_(order, order)]))
        if best == min(a.n_edges, b.n_edges):
            break
    return best


def _dense(network: Network) -> Floats:
    return network.graph.to_dense()


@cache
def _all_orders(n: int) -> Ints:
    return np.array(list(permutations(range(n))))


def _promising_orders(fixed: Floats, moved: Floats, by_label: Ints) -> Iterator[Ints]:
    """For each vertex of `fixed`, its partner in `moved`. The cheap guesses come first."""
    from scipy.optimize import quadratic_assignment

    n = len(fixed)
    if np.array_equal(np.sort(fixed.sum(axis=0)), np.sort(moved.sum(axis=0))):
        yield _canonical_order(moved)[np.argsort(_canonical_order(fixed))]
    yield np.arange(n)
    if (by_label >= 0).all() and (by_label != np.arange(n)).any():
        yield by_label
    # Nothing is drawn, but without a generator SciPy would reach for the global one.
    options = {"maximize": True, "rng": np.random.default_rng(0)}
    yield quadratic_assignment(fixed, moved, options=options).col_ind
    if n <= _MAX_SOLVED_TWICE:
        yield np.argsort(quadratic_assignment(moved, fixed, options=options).col_ind)


def _canonical_order(matrix: Floats) -> Ints:
    """An order in which two isomorphic graphs are equal, unless they are very regular.

    Vertices are coloured by their neighbours' colours until nothing changes. Then one of those
    that still look alike gets a colour of its own, and so on.
    """
    n = len(matrix)
    neighbours = sparse.csr_array(matrix).astype(np.uint64)
    own_hash, neighbour_hash = np.random.default_rng(0).integers(2**63, size=(2, n), dtype="u8")
    colours, n_colours = np.zeros(n, np.intp), 1
    while n_colours < n:
        signatures = own_hash[colours] + neighbours @ neighbour_hash[colours]
        _, colours, sizes = np.unique(signatures, return_inverse=True, return_counts=True)
        if len(sizes) == n_colours:
            colours[np.argmax(colours == sizes.argmax())] = n_colours
        n_colours = colours.max() + 1
    return np.argsort(colours)


def _improve_by_swaps(fixed: Floats, moved: Floats) -> float:
    """Swap vertices of `moved`, in place, while that helps. Return the number of shared edges."""
    # overlap[i, j] is the number of edges that vertex i would share if j took its place.
    overlap = fixed @ moved
    current = overlap.diagonal()
    is_improving = True
    while is_improving:
        is_improving = False
        for i in range(len(fixed)):
            gains = overlap[i] + overlap[:, i] - current - current[i] + 2 * fixed[i] * moved[i]
            if gains[j := gains.argmax()] > 0:
                change = fixed[i] - fixed[j]
                rows = np.flatnonzero(change)
                overlap[rows] += np.outer(change[rows], moved[j] - moved[i])
                overlap[:, [i, j]] = overlap[:, [j, i]]
                moved[:, [i, j]] = moved[:, [j, i]]
                moved[[i, j]] = moved[[j, i]]
                is_improving = True
    return float(current.sum() / 2)
