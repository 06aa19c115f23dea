"""A covariate of pairs, as a matrix with a network's senders in rows and receivers in columns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netboot._util.arrays import Ints
from netboot._util.checks import first_few
from netboot.network.labels import as_labels, check_labels, locate
from netboot.network.network import Network


def aligned_matrix(source: Any, network: Network) -> sparse.csr_array:
    """From a network or a DataFrame by label, or from a plain matrix by position."""
    graph = network.graph
    sides = graph.strata[0], graph.strata[-1]
    if isinstance(source, np.ndarray | list) or sparse.issparse(source):
        matrix = _numbers(source)
        if matrix.shape != (shape := (len(sides[0]), len(sides[1]))):
            raise ValueError(
                f"a matrix without labels must have shape {shape}; got {matrix.shape}."
            )
    else:
        if isinstance(source, pd.DataFrame):
            matrix, axes = _numbers(source), [as_labels(each) for each in source.axes]
        else:
            other = Network(source)
            matrix, axes = other.to_sparse(), [other.labels] * 2
        rows, columns = (_places(network, *each) for each in zip(sides, axes, strict=True))
        matrix = matrix[rows][:, columns]
    if graph.modes is None:
        matrix = sparse.csr_array(sparse.triu(matrix, 1) + sparse.tril(matrix, -1))
    if not np.isfinite(matrix.data).all():
        entries = matrix.tocoo()
        place = np.argmin(np.isfinite(entries.data))
        pair = network.labels[[sides[0][entries.row[place]], sides[1][entries.col[place]]]]
        raise ValueError(f"its value is missing or infinite for the pair {first_few(pair)}.")
    if graph.kind == "undirected" and abs(matrix - matrix.T).max() > 1e-9 * abs(matrix).max():
        raise ValueError(
            "it has direction, and the network has none. Make it symmetric, as "
            "Network(..., symmetrize='either') does."
        )
    return matrix


def _numbers(source: Any) -> sparse.csr_array:
    try:
        values = source if sparse.issparse(source) else np.asarray(source, float)
        return sparse.csr_array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            "it must be a network, or a matrix of numbers. For a list of edges, use "
            "Network.from_edgelist."
        ) from None


def _places(network: Network, vertices: Ints, axis: pd.Index) -> Ints:
    check_labels(axis, "its rows or columns")
    labels = network.labels[vertices]
    places = locate(labels, axis)
    if network.is_two_mode and (places < 0).all():
        # Where two modes share labels, the network put each mode's name in front.
        bare = as_labels([str(label).partition(" ")[2] for label in labels])
        places = locate(bare, axis)
    if (absent := labels[places < 0]).size:
        raise ValueError(
            f"it lacks {absent.size:,} of the network's vertices: {first_few(absent)}. They are "
            f"matched by label, and it has {first_few(axis)}."
        )
    return places
