"""Checks that fits of different networks estimate the same thing."""

from collections.abc import Sequence

from netboot._util.checks import first_few
from netboot.core.estimate import Estimate
from netboot.inference.record import FitInfo


def check_same_design(infos: Sequence[FitInfo]) -> None:
    if len({(info.target, info.condition) for info in infos}) > 1:
        raise ValueError("The fits differ in target or condition. Fit all with the same ones.")
    # Weights make no other kind, since only a term that names them uses them.
    kinds = dict.fromkeys(info.graph_kind for info in infos)
    if len(kinds) > 1:
        raise ValueError(
            f"The networks are of different kinds, {first_few(kinds)}, on which a term means "
            "different things. Build them alike, with directed=, symmetrize= or two_mode=."
        )


def have_same_size(infos: Sequence[FitInfo]) -> bool:
    """The phrase for a two-mode kind holds the size of each mode."""
    return len({(info.n_nodes, info.kind.removesuffix(", weighted")) for info in infos}) == 1


def check_same_function(rows: Sequence[Estimate]) -> None:
    if len({row.term.fingerprint for row in rows} - {None}) > 1:
        raise ValueError(
            f"{rows[0].term.name!r} stands for different functions in these fits. Fit all with the "
            "same function or, if they do measure the same thing, say so by giving them one name: "
            "statistics={'name': function}."
        )
