"""A covariate of pairs, as a matrix with a network's senders in rows and receivers in columns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netboot._util.arrays import Ints
from netboot._util.checks import first_few
from netboot.network.labels import as_labels, check_labels, is_default, locate
from netboot.network.network import Network

_LABEL_IT = "Pass pandas.DataFrame(matrix, index=labels, columns=labels)"


def aligned_matrix(source: Any, network: Network) -> sparse.csr_array:
    """Match a network or a DataFrame to the vertices by label, or a plain matrix by position."""
    graph = network.graph
    sides = graph.by_mode[0], graph.by_mode[-1]
    if isinstance(source, np.ndarray | list) or sparse.issparse(source):
        matrix = _numbers(source)
        network.check_order_is_known("the matrix", _LABEL_IT)
        if matrix.shape != (shape := (len(sides[0]), len(sides[1]))):
            raise ValueError(
                f"a matrix without labels must have shape {shape}; got {matrix.shape}."
            )
    else:
        if isinstance(source, pd.DataFrame):
            matrix, axes = _numbers(source), _axes(source, network)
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


def _axes(frame: pd.DataFrame, network: Network) -> list[pd.Index]:
    """The labels of the rows and of the columns. A side without any takes those of the other."""
    rows, columns = (as_labels(each) for each in frame.axes)
    if network.is_two_mode or is_default(rows) == is_default(columns):
        return [rows, columns]
    if len(rows) != len(columns):
        raise ValueError(
            f"it has {len(rows):,} rows and {len(columns):,} columns, and only one side has "
            "labels. If the rows' labels are in a column, pass frame.set_index(column)."
        )
    labelled = columns if is_default(rows) else rows
    # As in Network, row numbers do count as labels beside the same integers in another order.
    return [rows, columns] if rows.isin(columns).all() else [labelled, labelled]


def _places(network: Network, vertices: Ints, axis: pd.Index) -> Ints:
    check_labels(axis, "its rows or columns")
    labels = network.labels[vertices]
    if is_default(axis) and not network.counts_from_zero:
        raise ValueError(
            f"its rows or columns are only numbered from 0, and the vertices are "
            f"{first_few(labels)}. {_LABEL_IT}, or a network with_labels."
        )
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
