"""Rules that choose the dimension of the embedding."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from netboot._util.arrays import Flags, Floats
from netboot._util.checks import check_choice, check_integer
from netboot.linalg.spectrum import (
    GraphMatrix,
    check_eigenvectors_fit,
    count_beyond,
    dominant_eigenpairs,
    scree,
    two_mode_form,
)
from netboot.network.graph import Graph
from netboot.network.incidence import per_graph

# Real networks have hundreds of significant eigenvalues, and all later work grows with each.
MAX_DIM = 16

_HELD_OUT = 0.1
_TRAINING_TOLERANCE = 1e-2
_EIGCV_SPLITS = 10
_EIGCV_CRITICAL = 1.645
_ECV_SPLITS = 3


def check_dim(dim: int | str, n: int) -> None:
    """Refuse anything but a rule's name or a dimension that n vertices can have."""
    if isinstance(dim, str):
        check_choice("dim, if not an integer,", dim, RULES)
    elif check_integer("dim", dim) >= n:
        raise ValueError(
            f"dim={dim} is too large for a network of {n} vertices. "
            f"Use a dimension below {n}, or dim='auto'."
        )
    else:
        check_eigenvectors_fit("dim", dim, n)


def choose_dimension(graph: Graph, dim: int | str) -> int:
    """The dimension itself, or the named rule's choice between 1 and `MAX_DIM`."""
    check_dim(dim, graph.n)
    return _by_rule(graph, dim) if isinstance(dim, str) else int(dim)


@per_graph
def _by_rule(graph: Graph, rule: str) -> int:
    limit = min(MAX_DIM, min(graph.sizes) // 2)
    if limit <= 1 or graph.n_edges == 0:
        return 1
    # Each singular value is an eigenvalue of the two-mode form twice, once with each sign.
    copies = 1 if graph.kind == "undirected" or rule == "elbow" else 2
    return max(-(-RULES[rule](graph, copies * limit) // copies), 1)


def _threshold(graph: Graph, limit: int) -> int:
    """Count the eigenvalues of either sign that edge noise cannot explain.

    This is the Bethe Hessian count (Saade, Krzakala and Zdeborová, 2014), with the variance of
    each degree in place of the degree so that it holds on dense graphs too.
    """
    matrix = GraphMatrix.augmented(graph)
    form, n = matrix.graph, matrix.n
    partners = n if form.modes is None else np.where(form.modes, *form.sizes)
    variances = form.degrees * (1.0 - form.degrees / partners)
    if not variances.any():
        return 1
    rates = [own @ own / (own.sum() or 1.0) - 1.0 for own in map(variances.take, form.by_mode)]
    branching = max(np.prod(np.maximum(rates, 1.0)) ** (1 / len(rates)), 2.0)
    # A small perturbation splits the repeated eigenvalues of symmetric graphs, so each is counted.
    perturbation = np.random.default_rng(1).uniform(0.999, 1.001, n)
    scale = perturbation * np.sqrt(np.sqrt(branching) / (variances + branching - 1.0))
    # The scaled noise has eigenvalues up to about 1. By the Tracy–Widom law, the largest exceeds
    # that by n^(-2/3) about once in a hundred times.
    edge = 1.0 + min(form.sizes) ** (-2 / 3)
    return count_beyond(replace(matrix, scale=scale), edge, limit)


def _elbow(graph: Graph, limit: int) -> int:
    """The first elbow of the scree plot, by profile likelihood (Zhu and Ghodsi, 2006)."""
    values = np.abs(scree(graph, limit + 1))
    # With one variance for both sides, the likelihood falls as the residual sum of squares grows.
    residuals = [
        sum(side.var() * len(side) for side in np.split(values, [cut]))
        for cut in range(1, len(values))
    ]
    return int(np.argmin(residuals)) + 1


def _cross_validated_eigenvalues(graph: Graph, limit: int) -> int:
    """Count the eigenvectors that held-out edges confirm (Chen, Roch, Rohe and Yu, 2021)."""
    graph = two_mode_form(graph)
    first, second = graph.edges
    scores = np.zeros(limit)
    for held_out, values, vectors in _training_fits(graph, limit, _EIGCV_SPLITS):
        for k, vector in enumerate(vectors):
            products = np.sign(values[k]) * vector[first] * vector[second]
            spread = np.sqrt(_HELD_OUT * (products @ products))
            scores[k] += products[held_out].sum() / spread if spread else 0.0
    confirmed = scores / _EIGCV_SPLITS > _EIGCV_CRITICAL
    return int(np.cumprod(confirmed).sum())


def _edge_cross_validation(graph: Graph, limit: int) -> int:
    """The rank that best predicts held-out pairs (Li, Levina and Zhu, 2020).

    Holding out a pair with no edge changes no fit, so those pairs enter through their expected
    loss, and the time is linear in the edges.
    """
    graph = two_mode_form(graph)
    first, second = graph.edges
    losses = np.zeros(limit)
    for held_out, values, vectors in _training_fits(graph, limit, _ECV_SPLITS):
        values = values / (1.0 - _HELD_OUT)
        on_edges, on_diagonal = np.zeros(graph.n_edges), np.zeros(graph.n)
        for k, vector in enumerate(vectors):
            on_edges += values[k] * vector[first] * vector[second]
            on_diagonal += values[k] * vector**2
            all_pairs = (np.sum(values[: k + 1] ** 2) - on_diagonal @ on_diagonal) / 2
            losses[k] += _HELD_OUT * (all_pairs - on_edges @ on_edges)
            losses[k] += np.sum((1.0 - on_edges[held_out]) ** 2)
    return int(np.argmin(losses)) + 1


def _training_fits(graph: Graph, k: int, splits: int) -> Iterator[tuple[Flags, Floats, Floats]]:
    """For each split: the held-out edges, and the others' eigenvalues and vectors (in rows)."""
    first, second = graph.edges
    rng = np.random.default_rng(2)
    for _ in range(splits):
        held_out = rng.random(graph.n_edges) < _HELD_OUT
        training = Graph(graph.n, modes=graph.modes, edges=(first[~held_out], second[~held_out]))
        matrix = GraphMatrix.augmented(training)
        values, vectors = dominant_eigenpairs(matrix, k, _TRAINING_TOLERANCE)
        yield held_out, values, vectors.T


RULES: dict[str, Callable[[Graph, int], int]] = {
    "auto": _threshold,
    "threshold": _threshold,
    "elbow": _elbow,
    "eigcv": _cross_validated_eigenvalues,
    "ecv": _edge_cross_validation,
}
