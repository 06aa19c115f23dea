"""A figure of how estimates and their intervals settle as observations are added."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from netboot.reporting.figures import BLUE, SKY, add_legend, columns_for, literal, panels
from netboot.reporting.row_names import Speller
from netboot.reporting.wording import level

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_accumulation(table: pd.DataFrame, alpha: float, rename: Speller, ax: Any) -> "Figure":
    """`table` is as `BootstrapResults.accumulation` gives it."""
    by_term = table.groupby(level="term", sort=False)
    figure, axes = panels(by_term.ngroups, columns_for(by_term.ngroups), 3.2, 2.4, ax)
    for axis, (name, rows) in zip(axes, by_term, strict=True):
        counts = rows.index.get_level_values("n_observations")
        label = f"{level(alpha)} interval"
        axis.fill_between(counts, rows["lower"], rows["upper"], color=SKY, alpha=0.5, label=label)
        axis.plot(counts, rows["estimate"], "o-", color=BLUE, markersize=3, label="Estimate")
        axis.set_xlabel("No. observations")
        axis.set_ylabel(literal(rename(str(name))))
        axis.set_xlim(left=0)
    add_legend(axes[0], ax)
    return figure
