"""Pieces that the figures share."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot._util.checks import import_extra
from netboot.reporting.wording import level

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BLUE, VERMILION, *_, SKY = COLOURS
GREY = "#999999"
MAX_PANELS = 24

_MAX_BINS = 30
# Values with a smaller relative difference than this are equal but for rounding.
TIE = 1e-9


def panels(
    count: int, columns: int, width: float, height: float, ax: Any = None, **options: Any
) -> tuple[Any, list[Any]]:
    """A new figure with `count` axes, each of this size in inches; or the user's own axes."""
    pyplot = import_extra("matplotlib.pyplot")
    if ax is not None:
        axes = np.ravel(ax).tolist()
        if not all(isinstance(each, pyplot.Axes) for each in axes):
            raise TypeError(f"ax must be a matplotlib Axes, or a list of them; got {ax!r:.80}.")
        if len(axes) != count:
            raise ValueError(
                f"This figure has {count} {'panel' if count == 1 else 'panels'}, and ax has "
                f"{len(axes)}. Pass one Axes for each panel, or leave ax out."
            )
        return axes[0].figure, axes
    columns = min(columns, count)
    rows = -(-count // columns)
    size = (max(columns * width, 5.0), rows * height + 0.5)
    figure, grid = pyplot.subplots(
        rows, columns, figsize=size, layout="constrained", squeeze=False, **options
    )
    for axis in grid.flat[count:]:
        axis.remove()
    for axis in grid.flat[:count]:
        axis.spines[["top", "right"]].set_visible(False)
        axis.ticklabel_format(scilimits=(-3, 5), useMathText=True)
        axis.locator_params(nbins=5, min_n_ticks=3)
    if "inline" in pyplot.get_backend():
        # Otherwise a notebook would show it twice: as a new figure, and as the cell's value.
        pyplot.close(figure)
    return figure, list(grid.flat[:count])


def columns_for(count: int) -> int:
    return 2 if count == 4 else 3


def literal(text: object, width: int = 34) -> str:
    """Users' text, wrapped, and kept from being read as mathematics."""
    return textwrap.fill(str(text), width).replace("$", r"\$")


def caption(axis: Any, text: str) -> None:
    axis.set_title(literal(text, 70), loc="left", size="medium")


def add_legend(axis: Any, ax: Any) -> None:
    """Put it above a new figure, or inside the user's axis so as to leave their figure alone."""
    if ax is not None:
        axis.legend(fontsize="small")
    else:
        entries = axis.get_legend_handles_labels()
        axis.figure.legend(
            *entries,
            loc="outside upper center",
            ncols=3,
            frameon=False,
            columnspacing=1.0,
            handlelength=1.2,
        )


def draw_intervals(axis: Any, frame: pd.DataFrame, labels: Iterable[object]) -> None:
    """A forest plot of the columns estimate, lower and upper, with the first row on top."""
    places = range(len(frame))
    axis.hlines(places, frame["lower"], frame["upper"], color=BLUE, linewidth=2)
    axis.plot(frame["estimate"], places, "o", color="black", markersize=4)
    axis.set_yticks(places, [literal(label, 44) for label in labels])
    axis.set_ylim(len(frame) - 0.4, -0.6)
    axis.tick_params(axis="y", length=0)
    axis.spines["left"].set_visible(False)
    axis.grid(axis="x", color="#EEEEEE")
    axis.set_axisbelow(True)
    for place in np.flatnonzero(frame["lower"].isna() & frame["estimate"].notna()):
        point = frame["estimate"].iloc[place], place
        style = {"textcoords": "offset points", "va": "center", "color": "dimgrey", "size": "small"}
        axis.annotate("no interval", point, (6, 0), **style)


def interval_label(alpha: float, subject: str = "Estimate") -> str:
    return f"{subject} and {level(alpha)} interval"


def draw_histogram(axis: Any, values: Floats, label: str, observed: float, name: str) -> None:
    axis.hist(values, edges := _bin_edges(values), color=SKY, label=label)
    axis.axvline(observed, color="black", label="Observed")
    axis.set_xlabel(literal(name))
    if edges[1] - edges[0] > 0.9 * axis.dataLim.width:
        # A single bar would otherwise fill the panel, and look like a wide spread.
        axis.margins(x=4)


def label_histograms(axes: Sequence[Any], ax: Any, counted: str, n_rows: int) -> None:
    figure = axes[0].figure
    if ax is not None:
        axes[0].set_ylabel(counted)
        axes[0].margins(y=0.4)  # Room for the legend.
    else:
        figure.supylabel(counted, fontsize="medium")
        if n_rows > len(axes):
            figure.supxlabel(f"The first {len(axes)} of {n_rows:,}", fontsize="medium")
    add_legend(axes[0], ax)


def _bin_edges(values: Floats) -> Floats:
    """Bins that hold equally many points of the grid on which counts and their ratios lie."""
    if not len(values):
        return np.array([0.0, 1.0])
    size, gaps = abs(values).max() or 1.0, np.diff(np.sort(values))
    gaps = gaps[gaps > TIE * size]
    # The step is the median gap, not the least, since values cut off at a bound lie off the grid.
    step = np.quantile(gaps, 0.5, method="lower") if len(gaps) else size / 50
    width = step * max(np.ceil(np.ptp(values) / step / _MAX_BINS), 1)
    return np.arange(values.min() - step / 2, values.max() + width, width)
