"""Forest plots of several terms, in which rows that can be compared share an axis."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netboot.core.estimate import Estimate
from netboot.inference.record import FitInfo
from netboot.reporting.figures import GREY, MAX_PANELS, caption, draw_intervals, panels
from netboot.reporting.row_names import Speller
from netboot.reporting.rows import frame_of, leading
from netboot.terms.registry import TERMS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_ROWS = 20
# Rows whose sizes differ by more than this factor get separate axes, or the smaller row's interval
# would shrink to a dot.
_WIDEST_RATIO = 15


def plot_forest(
    rows: Sequence[Estimate], info: FitInfo, alpha: float, label: str, rename: Speller, ax: Any
) -> "Figure":
    """A panel for each group of comparable rows. If the user passes one axis, it takes them all."""
    shown, totals = leading(rows, _MAX_ROWS), Counter(row.term.name for row in rows)
    frame = frame_of(shown, alpha)
    groups = [shown] if np.size(ax) == 1 and ax is not None else _comparable(shown, info)
    heights = [0.24 * len(group) + 0.1 for group in groups[:MAX_PANELS]]
    figure, axes = panels(len(heights), 1, 6.5, np.mean(heights) + 0.35, ax, height_ratios=heights)
    for axis, group in zip(axes, groups, strict=False):
        own = [row.name for row in group]
        draw_intervals(axis, frame.loc[own], map(rename, own))
        if (total := sum(totals[term] for term in {row.term.name for row in group})) > len(own):
            caption(axis, f"The {len(own)} largest of {total:,}")
        if any(row.term.tests_zero for row in group):
            axis.axvline(0, color=GREY, linestyle=":")
    axes[-1].set_xlabel(
        label + f": {len(axes)} of {len(groups)} panels" * (len(axes) < len(groups))
    )
    return figure


def scales_of(rows: Sequence[Estimate], info: FitInfo) -> dict[str, Hashable]:
    """For each row, a key that it shares with the rows that are measured in the same units.

    It is None for shares and for slopes, which are comparable only if they are of like size.
    """
    counts = Counter(row.term.name for row in rows)
    return {
        row.name: ("term", row.term.name) if counts[row.term.name] > 1 else _scale(row, info)
        for row in rows
    }


def _comparable(rows: Sequence[Estimate], info: FitInfo) -> list[list[Estimate]]:
    scales = scales_of(rows, info)
    reaches = {row.name: abs(row.value) + 2 * row.se for row in rows if scales[row.name] is None}
    largest = np.inf
    for name in sorted(reaches, key=lambda name: -reaches[name]):
        if reaches[name] * _WIDEST_RATIO < largest:
            largest = reaches[name]
        scales[name] = "size", largest
    groups = defaultdict(list)
    for row in rows:
        groups[scales[row.name]].append(row)
    return list(groups.values())


def _scale(row: Estimate, info: FitInfo) -> Hashable:
    support, function = row.term.support, row.name.partition("(")[0]
    if info.family:
        return row.name if row.name == "Intercept" else None
    if row.term.per_vertex:
        return "term", row.term.name
    if -1 <= support.lower < 0 < support.upper <= 1:
        return "association"
    if (support.lower, support.upper) == (0, 1):
        return None
    # The two exceptions take their units from an argument, so their rows share no scale.
    if function in TERMS and function not in ("absdiff", "degree_moment"):
        return function, "weighted=True" in row.name
    return row.name
