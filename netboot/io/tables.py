"""Tables, which may hold an edge list, adjacency lists or a matrix."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from netboot._util.checks import check_choice
from netboot.io.delimited import read_delimited
from netboot.io.edge_tables import read_adjacency_lists, read_edges
from netboot.io.konect import is_konect, read_konect
from netboot.io.matrix_tables import read_matrix
from netboot.io.table_layout import holds_matrix
from netboot.network.edgelists import EndAttributes, Nodes
from netboot.network.ties import Reading, Ties

TABLE_FORMATS = ("edgelist", "adjacency", "adjlist")


@dataclass(frozen=True)
class TableOptions:
    """The options of `read_network` that only tables have."""

    sep: str | None
    header: bool | None
    index: bool | None
    source: str | int | None
    target: str | int | list[str | int] | None
    nodes: Nodes | None
    comment: str | None
    drop: Sequence[Hashable] | None
    end_attributes: EndAttributes | None

    def __post_init__(self) -> None:
        check_choice("header", self.header, (None, True, False))
        check_choice("index", self.index, (None, True, False))
        if self.sep not in (None, r"\s+") and not re.fullmatch(r"[\t !#-~]", str(self.sep)):
            raise ValueError(f"sep must be one character of ASCII; got {self.sep!r}.")
        if not isinstance(self.comment, str | None):
            raise TypeError(f"comment must be a string; got {self.comment!r}.")
        if not isinstance(self.drop, list | tuple | None):
            raise TypeError(f"drop must be a list of labels; got {self.drop!r}.")

    def refuse_for(self, format: str, allowed: tuple[str, ...] = ()) -> None:
        for name, value in vars(self).items():
            if value is not None and name not in allowed:
                raise ValueError(f"{name}= does not apply to the {format} format. Leave it out.")


def read_table(data: bytes, format: str | None, options: TableOptions, reading: Reading) -> Ties:
    sep = " " if options.sep == r"\s+" else options.sep
    table = read_delimited(data, sep, options.comment, has_titles=format != "adjlist")
    # SNAP states the direction in a comment.
    stated = re.search(r"^# *(un)?directed graph", "\n".join(table.comments), re.I | re.MULTILINE)
    has_ends = options.source is not None or options.target is not None
    if format is None:
        is_list = stated or has_ends or options.nodes is not None or is_konect(table)
        has_matrix_option = options.drop is not None or options.index is not None
        if not is_list and (has_matrix_option or holds_matrix(table)):
            format = "adjacency"

    layout = ("sep", "header", "comment")
    if format == "adjacency":
        options.refuse_for(format, (*layout, "index", "drop"))
        ties = read_matrix(table, options.header, options.index, options.drop, reading)
    elif format == "adjlist":
        options.refuse_for(format, (*layout, "nodes"))
        ties = read_adjacency_lists(table, options.header, options.nodes, reading)
    elif is_konect(table) and not has_ends:
        options.refuse_for("KONECT", ("sep", "comment", "nodes"))
        ties = read_konect(table, options.nodes, reading)
    else:
        options.refuse_for("edgelist", (*layout, "source", "target", "nodes", "end_attributes"))
        ends = options.source, options.target
        ties = read_edges(
            table,
            options.header,
            ends,
            options.nodes,
            options.end_attributes,
            reading,
            format is not None,
        )
        ties = replace(ties, directed=not stated[1]) if stated else ties
    return replace(ties, notes=(*table.notes, *ties.notes))
