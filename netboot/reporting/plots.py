"""Figures of a fit's estimates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.checks import check_choice
from netboot.core.estimate import Estimate
from netboot.inference.intervals import Center, limit, scores_of
from netboot.inference.record import Record
from netboot.inference.vertex_intervals import to_stable, vertex_limit
from netboot.reporting.figures import (
    MAX_PANELS,
    columns_for,
    draw_histogram,
    interval_label,
    label_histograms,
    panels,
)
from netboot.reporting.forest import plot_forest, shown_rows
from netboot.reporting.row_names import Names, renamer, speller_of
from netboot.reporting.rows import frame_of
from netboot.reporting.wording import level
from netboot.variance.reweighting import inside, with_spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plots:
    """The plots of `BootstrapResults` that show its estimates. Each needs matplotlib."""

    record: Record

    def plot_distribution(
        self,
        terms: str | Sequence[str] | None = None,
        alpha: float = 0.05,
        *,
        center: Center = "observed",
        names: Names = None,
        ax: Any = None,
    ) -> "Figure":
        """Each term's replicates, with the observed value and the default interval.

        Parameters
        ----------
        terms : str or list of str, optional
            The terms or rows to show. At most 24 are.
        alpha : float
            One less the confidence level.
        center : {"observed", "bootstrap"}
            Move the replicates to the observed value, as the default interval does; or leave them
            where they fell, with the interval about them, which shows their bias.
        names : "readable" or dict, optional
            As for ``summary().as_latex``.
        ax : Axes or list of Axes, optional
            Where to draw, with one for each row. By default, in a new figure.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0)
        >>> len(res.plot_distribution().axes)
        3
        """
        check_choice("center", center, get_args(Center))
        selected, scores, info = self.record.select(terms), scores_of(alpha), self.record.info
        rename = renamer(names, speller_of(info), self.record.names)
        rows = selected[:MAX_PANELS]
        if not any(len(row.replicates) for row in rows):
            raise ValueError(f"{info.title} draws no replicates. Use plot_intervals.")
        figure, axes = panels(len(rows), columns_for(len(rows)), 3.0, 2.1, ax)
        for axis, row in zip(axes, rows, strict=True):
            ends = [limit(row, z, center=center) for z in scores]
            axis.axvspan(*ends, color="#E5E5E5", label=f"{level(alpha)} interval")
            values, label = (
                _about_observed(row) if center == "observed" else (row.defined, "Replicates")
            )
            draw_histogram(axis, values, label, row.value, rename(row.name))
        label_histograms(axes, ax, "No. replicates", len(selected))
        return figure

    def plot_intervals(
        self,
        terms: str | Sequence[str] | None = None,
        alpha: float = 0.05,
        *,
        names: Names = None,
        ax: Any = None,
    ) -> "Figure":
        """The estimates and their default intervals. Rows that can be compared share an axis.

        Those are one term's rows, measures of association, one statistic of several attributes,
        and shares or regression slopes of like size.

        Parameters
        ----------
        terms : str or list of str, optional
            The terms or rows to show. Of a term with many rows, the 20 largest are.
        alpha : float
            One less the confidence level.
        names : "readable" or dict, optional
            As for ``summary().as_latex``.
        ax : Axes, optional
            Where to draw all the rows, on one scale. By default, in a new figure.

        Examples
        --------
        >>> import networkx as nx
        >>> import netboot as nb
        >>> formula = "~ homophily(club) + assortativity + edges"
        >>> res = nb.NetworkBootstrap(nx.karate_club_graph(), formula).fit(rng=0)
        >>> len(res.plot_intervals().axes)
        2
        """
        rows = self.record.select(terms)
        frame = frame_of(shown_rows(rows), alpha)
        return plot_forest(self.record, rows, frame, interval_label(alpha), names, ax)


def _about_observed(row: Estimate) -> tuple[Floats, str]:
    """The replicates as the default interval places them, and what to call them."""
    values, label = row.defined, "Replicates, centred"
    if not row.se > 0:
        return np.full(len(values), row.value), label
    if row.term.per_vertex:
        scores: Any = with_spread(to_stable(values, row.term.support), 1.0)
        return vertex_limit(row, scores, row.value), label
    moves = values - row.mean
    if not row.is_resampled:  # Deleting one vertex moves a statistic far less than chance does.
        moves, label = with_spread(-values, row.se), "Pseudo-values, rescaled"
    return inside(row.value + moves, row.term.support), label
