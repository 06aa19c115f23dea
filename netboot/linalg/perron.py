"""The leading eigenvalue and eigenvector of a graph, which may be disconnected or directed.

In a strongly connected component the leading eigenvalue is real and simple, and its eigenvector is
positive (Perron and Frobenius). So the components are solved one by one, and then compared.

A fit solves a thousand such problems, so each gets a compiled iteration first: the Lanczos
recurrence if undirected, and the power method if directed. Where that stalls, it goes to the
general solver in `spectrum`, or to ARPACK.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, linalg

from netboot._util.arrays import Floats, Ints
from netboot.compiled import tridiagonal
from netboot.compiled.pacing import run_paced
from netboot.compiled.walks import MAX_STEPS, power_steps
from netboot.linalg.spectrum import LOOSE, TIGHT, GraphMatrix, outer_eigenpairs
from netboot.network.graph import Graph
from netboot.network.incidence import Incident, incident, per_graph, strengths_on, sums_at_ends
from netboot.network.paths import component_labels

_ALWAYS_DENSE = 100
_DENSE_FALLBACK = 1500
# An eigenvalue of at least this share of another counts as equal to it.
_TIE = 1 - 1e-8
# Deleting a share s of the vertices moves the eigenvalue by about that share, and the error is
# about the square of the residual. So this times √s leaves five digits of the change.
_UPDATE_RESIDUAL = 2e-3
# The eigenvector is built from the Lanczos vectors. The first attempt keeps `_USUALLY_KEPT` of
# them, and no attempt keeps more than `_MAX_KEPT` entries in all.
_USUALLY_KEPT, _MAX_KEPT = 64, 2**25
_NONE_DELETED = np.zeros(0, np.int64)


@dataclass(frozen=True)
class _WeightedMatrix(GraphMatrix):
    def multiply(self, vector: Floats) -> Floats:
        return incident(self.graph, "in", weighted=True).to_sparse() @ vector

    def to_dense(self) -> Floats:
        return self.graph.to_dense(weighted=True).T


def largest_weighted_eigenvalues(graph: Graph, k: int, tolerance: float) -> Floats:
    """The k algebraically largest of an undirected graph's matrix of weights, falling."""
    return outer_eigenpairs(_WeightedMatrix(graph), k, 0, tolerance)[0]


def leading_eigenvalue(graph: Graph, weighted: bool, tolerance: float) -> float:
    if not graph.n_edges:
        return 0.0
    if graph.directed:
        # For an asymmetric matrix, the error is of the order of the residual, not of its square.
        tolerance = max(tolerance**2, TIGHT / 100)
        found = _by_powers(graph, weighted, np.ones(graph.n), tolerance)
        return (found or _leading_components(graph, weighted, tolerance))[0]
    start = strengths_on(graph, "in", weighted)
    found = _by_recurrence(graph, weighted, start, tolerance, n_kept=2)
    return (found or _by_restarts(graph, weighted, tolerance))[0]


def leading_eigenvalue_without(graph: Graph, deleted: Ints, weighted: bool) -> float | None:
    """The leading eigenvalue of an undirected graph without some vertices, or None if in doubt.

    The iteration starts from the whole graph's eigenvector, and so could miss a larger eigenvalue
    elsewhere. But a subgraph has at most one eigenvalue above the whole graph's second (Cauchy's
    interlacing theorem), so a value found there is the leading one.
    """
    vector, second = _vector_and_second_value(graph, weighted)
    tolerance = _UPDATE_RESIDUAL * (len(deleted) / graph.n) ** 0.5
    found = _by_recurrence(graph, weighted, vector, tolerance, n_kept=2, deleted=deleted)
    return found[0] if found and found[0] > second else None


def leading_eigenvector(graph: Graph, weighted: bool) -> Floats:
    """Eigenvector centrality, of unit length.

    Each vertex's entry is in proportion to the sum of the entries of those with an arc to it.
    It is zero wherever no path leads from a component with the largest eigenvalue. Components that
    tie share it as repeated multiplication of a constant vector would. With no cycle it is NaN.
    """
    if (found := _vector_of_largest_component(graph, weighted)) is not None:
        return found
    vector, (_, leaders) = np.zeros(graph.n), _leading_components(graph, weighted, TIGHT)
    is_leader = np.zeros(graph.n, bool)
    for members, _ in leaders:
        is_leader[members] = True
    leaving = incident(graph, "out").to_sparse() if graph.directed else None
    for members, own in leaders:
        reached = members
        if leaving is not None:
            reached = np.sort(csgraph.breadth_first_order(leaving, members[0])[0])
        if is_leader[reached].sum() > len(members):
            continue  # It leads to a component with the same eigenvalue, which takes all the mass.
        if len(reached) > len(members):
            own = _leading_pair(graph.induced(reached), weighted, TIGHT)[1]
        vector[reached] += own * own.sum()
    return vector / np.linalg.norm(vector) if leaders else np.full(graph.n, np.nan)


def _vector_of_largest_component(graph: Graph, weighted: bool) -> Floats | None:
    """The eigenvector, if the largest component plainly has the largest eigenvalue, as is usual."""
    labels, strengths = component_labels(graph, True), strengths_on(graph, "in", weighted)
    sizes = np.bincount(labels)
    is_inside = labels == sizes.argmax()
    heaviest = np.asarray(graph.weights).max(initial=0) if weighted else 1.0
    # No eigenvalue of another component exceeds what one of its vertices can get from within it.
    rival = np.minimum(strengths, (sizes[labels] - 1) * heaviest)[~is_inside].max(initial=0)
    if sizes.max() == 1 or rival >= strengths[is_inside].max():
        return None
    found = _iterate(graph, weighted, strengths * is_inside, TIGHT)
    return found[1] if found and rival < _TIE * found[0] else None


def _leading_components(
    graph: Graph, weighted: bool, tolerance: float
) -> tuple[float, list[tuple[Ints, Floats]]]:
    """The largest eigenvalue, and the vertices and eigenvector of each component that has it."""
    labels = component_labels(graph, True)
    best, found = 0.0, []
    for bound, members, part in _components(graph, labels, weighted):
        if bound < _TIE * best:
            break
        value, vector = _leading_pair(part, weighted, tolerance)
        best = max(best, value)
        found.append((value, members, vector))
    return best, [(members, vector) for value, members, vector in found if value >= _TIE * best]


def _components(graph: Graph, labels: Ints, weighted: bool) -> Iterator[tuple[float, Ints, Graph]]:
    """Each component with edges: a bound on its eigenvalue, falling, its vertices and its graph."""
    # Renumbered in this order, a component is a run of vertices, and its edges are a run too.
    order = np.argsort(labels, kind="stable")
    places, sizes = np.argsort(order).astype(np.int32), np.bincount(labels)
    starts = (np.cumsum(sizes) - sizes).tolist()
    label_of = labels[graph.edges[0]]
    inner = np.flatnonzero(label_of == labels[graph.edges[1]])
    inner = inner[np.argsort(label_of[inner], kind="stable")]
    label_of, (tails, heads) = label_of[inner], (places[ends[inner]] for ends in graph.edges)
    weights = np.asarray(graph.weights)[inner] if weighted else np.ones(len(inner))
    borders = np.flatnonzero(np.diff(label_of, prepend=-1, append=-1))
    # No eigenvalue exceeds the largest geometric mean of the strengths at an arc's two ends.
    within = Graph(graph.n, directed=graph.directed, edges=(tails, heads))
    strengths = sums_at_ends(within, weights, "out")
    bounds = np.sqrt(np.maximum.reduceat(strengths[tails] * strengths[heads], borders[:-1]))
    for index in np.argsort(-bounds, kind="stable"):
        own, label = slice(*borders[index : index + 2]), label_of[borders[index]]
        start, size = starts[label], int(sizes[label])
        edges = tails[own] - start, heads[own] - start
        part = Graph(size, directed=graph.directed, weights=weights[own], edges=edges)
        yield bounds[index], order[start : start + size], part


def _leading_pair(graph: Graph, weighted: bool, tolerance: float) -> tuple[float, Floats]:
    if found := _iterate(graph, weighted, np.ones(graph.n), tolerance):
        return found
    if graph.directed:
        return _by_arnoldi(incident(graph, "in", weighted), tolerance)
    return _by_restarts(graph, weighted, tolerance)


def _iterate(
    graph: Graph, weighted: bool, start: Floats | Ints, tolerance: float
) -> tuple[float, Floats] | None:
    """The leading eigenpair of the part that the start reaches, or None if the iteration stalls."""
    if graph.directed:
        return _by_powers(graph, weighted, start, tolerance)
    for n_kept in _USUALLY_KEPT, tridiagonal.MAX_STEPS + 1:
        affordable = min(n_kept, max(_MAX_KEPT // graph.n, 2))
        found = _by_recurrence(graph, weighted, start, tolerance, affordable)
        if found is None or len(found[1]):
            return found
        if affordable < n_kept:
            break
    return None


@per_graph
def _vector_and_second_value(graph: Graph, weighted: bool) -> tuple[Floats, float]:
    """The leading eigenvector, and a bound on the second eigenvalue."""
    matrix = _WeightedMatrix(graph) if weighted else GraphMatrix(graph)
    values, vectors = outer_eigenpairs(matrix, 2, 0, LOOSE)
    found = _iterate(graph, weighted, np.abs(vectors[:, 0]), TIGHT)
    return found[1] if found else np.abs(vectors[:, 0]), values[1] + LOOSE * values[0]


def _by_recurrence(
    graph: Graph,
    weighted: bool,
    start: Floats | Ints,
    tolerance: float,
    n_kept: int,
    deleted: Ints = _NONE_DELETED,
) -> tuple[float, Floats] | None:
    """Run the Lanczos recurrence. The eigenvector is empty if it took `n_kept` steps or more."""
    vectors, state = np.empty((n_kept, graph.n)), np.zeros((4, tridiagonal.MAX_STEPS + 1))
    vectors[0], vectors[-1] = start, 0
    vectors[0, deleted] = 0
    if not (length := np.sqrt(vectors[0] @ vectors[0])):
        return None
    vectors[0] /= length
    inputs = *incident(graph, "in", weighted), deleted, tolerance, vectors, state
    run_paced(tridiagonal.lanczos_steps, tridiagonal.MAX_STEPS, "eigenvalue", *inputs)
    value, residual, n_steps = state[3, :3].tolist()
    if not residual <= tolerance:
        return None
    if n_steps >= n_kept:
        return value, np.empty(0)
    vector = np.abs(state[2, : int(n_steps)] @ vectors[: int(n_steps)])
    return value, vector / np.sqrt(vector @ vector)


def _by_restarts(graph: Graph, weighted: bool, tolerance: float) -> tuple[float, Floats]:
    matrix = _WeightedMatrix(graph) if weighted else GraphMatrix(graph)
    values, vectors = outer_eigenpairs(matrix, 1, 0, tolerance)
    return float(values[0]), np.abs(vectors[:, 0])


def _by_powers(
    graph: Graph, weighted: bool, start: Floats | Ints, tolerance: float
) -> tuple[float, Floats] | None:
    lists = incident(graph, "in", weighted)
    vector, state = start / np.linalg.norm(start), np.zeros(2)
    run_paced(power_steps, MAX_STEPS, "eigenvector", *lists, tolerance, vector, state)
    return (float(state[0]), vector) if state[1] <= tolerance else None


def _by_arnoldi(lists: Incident, tolerance: float) -> tuple[float, Floats]:
    matrix, n = lists.to_sparse(), len(lists.indptr) - 1
    try:
        if n <= _ALWAYS_DENSE:
            values, vectors = np.linalg.eig(matrix.toarray())
        else:
            values, vectors = linalg.eigs(
                matrix, 1, which="LR", v0=np.ones(n), tol=tolerance, ncv=40, maxiter=200
            )
    except linalg.ArpackNoConvergence:
        if n > _DENSE_FALLBACK:
            raise ValueError(
                "This network's leading eigenvalues are too close to separate, as on a long "
                "directed cycle. Leave out eigenvalue and eigenvector_centrality; pagerank works."
            ) from None
        values, vectors = np.linalg.eig(matrix.toarray())
    leading = values.real.argmax()
    return float(values[leading].real), np.abs(vectors[:, leading])
