"""Ties from a table with one row for each edge."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from netboot.checks import first_few
from netboot.network.labels import as_labels, check_labels, locate
from netboot.network.ties import Ties, arcs_from_edges

# The usual names of an edge's two ends, which may then stand anywhere in the table.
END_NAMES = (("source", "target"), ("from", "to"), ("src", "dst"), ("sender", "receiver"))


def from_edge_table(
    frame: pd.DataFrame,
    source: Hashable | None,
    target: Hashable | None,
    nodes: Iterable[Hashable] | pd.DataFrame | None,
    threshold: float | None,
) -> Ties:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(
            f"An edge list must be a DataFrame; got {type(frame).__name__}. "
            "Wrap a list or an array of pairs in pandas.DataFrame."
        )
    source, target = _end_columns(frame.columns, source, target)
    if (incomplete := frame.index[frame[source].isna() | frame[target].isna()]).size:
        raise ValueError(
            f"The edge list lacks an end in the rows {first_few(incomplete)}. Drop those rows, "
            "and name any vertices without edges in nodes=."
        )
    ends = [frame[source], frame[target]]
    if ends[0].dtype != ends[1].dtype:
        ends = [end.astype(object) for end in ends]  # or large integers could become floats
    codes, named = pd.factorize(pd.concat(ends, ignore_index=True))
    named = as_labels(list(named) if named.dtype == object else named)

    labels = _ordered(named) if nodes is None else _listed(nodes)
    positions = locate(named, labels)
    if (unknown := named[positions < 0]).size:
        raise ValueError(
            f"The edge list names vertices that nodes= lacks: {first_few(unknown)}. Add them. "
            "If nodes is a DataFrame, its index must hold the labels."
        )
    tails, heads = np.split(positions[codes], 2)

    others = frame.drop(columns=[source, target])
    weights = _weights(others)
    if threshold is not None and weights is None:
        raise ValueError("threshold= needs the edge list's weights: name their column 'weight'.")
    arcs = arcs_from_edges(len(labels), tails, heads, () if weights is None else weights, threshold)
    attributes = nodes.copy() if isinstance(nodes, pd.DataFrame) else None
    return Ties(arcs, None, labels, attributes, has_weights=weights is not None)


def _end_columns(
    columns: pd.Index, source: Hashable | None, target: Hashable | None
) -> tuple[Hashable, Hashable]:
    if len(columns) < 2 or not columns.is_unique:
        raise ValueError(
            "An edge list needs two or more columns with distinct names; "
            f"got {first_few(columns) or 'none'}."
        )
    if source is None and target is None:
        by_spelling = {str(column).lower(): column for column in columns}
        for first, second in END_NAMES:
            if first in by_spelling and second in by_spelling:
                return by_spelling[first], by_spelling[second]
        return columns[0], columns[1]
    if source not in columns or target not in columns or source == target:
        raise ValueError(
            f"source= and target= must name two of the columns {first_few(columns, 20)}; "
            f"got {source!r} and {target!r}."
        )
    return source, target


def _ordered(named: pd.Index) -> pd.Index:
    """The labels in sorted order, so that the order of the rows cannot change a result."""
    if named.dtype != object:
        return named.sort_values()
    numerals = {str(label) for label in named if isinstance(label, int | np.integer)}
    if twins := [label for label in named if label in numerals]:
        raise ValueError(
            f"The edge list spells some vertices both as numbers and as text: {first_few(twins)}. "
            "Give both columns one type, as with frame.astype(str)."
        )
    try:
        return as_labels(sorted(named))
    except TypeError:
        return as_labels(sorted(named, key=repr))


def _listed(nodes: Iterable[Hashable] | pd.DataFrame) -> pd.Index:
    if isinstance(nodes, str) or not isinstance(nodes, Iterable):
        raise TypeError(
            f"nodes must be a list of labels, or a DataFrame indexed by them; got {nodes!r}."
        )
    labels = as_labels(nodes.index if isinstance(nodes, pd.DataFrame) else list(nodes))
    check_labels(labels, "nodes")
    return labels


def _weights(others: pd.DataFrame) -> pd.Series | None:
    """The column named weight, or else the only one that holds numbers."""
    for name, column in others.items():
        if str(name).lower() == "weight":
            return column
    numbers = others.select_dtypes("number")
    return numbers.iloc[:, 0] if numbers.shape[1] == 1 else None
