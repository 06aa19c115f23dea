"""Figures of the latent-space model behind a fit."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats, Ints
from netboot.inference.record import Record, SavedModel
from netboot.network.attributes import align, group_codes
from netboot.reporting.figures import (
    BLUE,
    COLOURS,
    GREY,
    SKY,
    VERMILION,
    add_legend,
    caption,
    columns_for,
    literal,
    panels,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# More groups than this cannot be told apart by colour and marker.
_MAX_GROUPS = 12
_LARGEST_AREA = 28
_MAX_POINTS = 20_000
_GOF_AXES = {
    "degree": ("Degree", "Share of vertices"),
    "out-degree": ("Out-degree", "Share of vertices"),
    "in-degree": ("In-degree", "Share of vertices"),
    "row degree": ("Degree of a row", "Share of rows"),
    "column degree": ("Degree of a column", "Share of columns"),
    "weight": ("Weight, up to", "Share of edges"),
    "shared partners": ("Shared partners", "Share of edges"),
    "distance": ("Distance", "Share of pairs"),
}


class ModelPlots:
    """The plots of `BootstrapResults` that show its model. Each needs matplotlib."""

    record: Record
    model: Any

    def plot_scree(self, *, ax: Any = None) -> "Figure":
        """The first eigenvalues by magnitude, and where the embedding stops.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. By default, in a new figure.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0)
        >>> res.plot_scree().axes[0].get_xlabel()
        'Rank'
        """
        self.record.positions()
        dim, values = len(self.record.diagnostic("eigenvalues")), self.record.kept("scree")
        is_singular = self.record.info.graph_kind != "undirected"
        figure, (axis,) = panels(1, 1, 5.0, 2.9, ax)
        ranks = np.arange(1, len(values) + 1)
        for chosen, marker, colour, label in (
            (values >= 0, "o", BLUE, "Singular values" if is_singular else "Positive"),
            (values < 0, "v", VERMILION, "Negative"),
        ):
            if chosen.any():
                axis.plot(ranks[chosen], np.abs(values[chosen]), marker, color=colour, label=label)
        axis.axvline(dim + 0.5, color=GREY, linestyle="--", label=f"Dimension {dim}")
        ylabel = "Singular value" if is_singular else "Magnitude of the eigenvalue"
        axis.set(xlabel="Rank", ylabel=ylabel, ylim=(0, None))
        axis.locator_params(axis="x", integer=True)
        add_legend(axis, ax)
        return figure

    def plot_latent(
        self, groups: Any = None, dims: tuple[int, int] = (1, 2), *, ax: Any = None
    ) -> "Figure":
        """The positions in the model in use: a scatter plot, or a histogram in one dimension.

        The neighbour model and blends have none of their own, so they show the leading singular
        vectors of their fitted probabilities.

        Parameters
        ----------
        groups : str, Series or mapping, optional
            What to colour by: a vertex attribute's name, or each vertex label's group. By
            default, the modes if there are two. Numbers with more than 12 values get a colour bar,
            unless they are categorical. Of more than 12 groups, the smallest are grey.
        dims : (int, int)
            The two dimensions to show, counted from 1. In a directed network, the receiving
            ones follow the sending ones.
        ax : Axes, optional
            Where to draw. By default, in a new figure.

        Examples
        --------
        >>> import netboot as nb
        >>> network = nb.simulate.sbm(100, [[0.5, 0.1], [0.1, 0.5]], rng=0)
        >>> res = nb.NetworkBootstrap(network).fit(rng=0)
        >>> res.plot_latent("block").axes[0].get_ylabel()
        'Dimension 2'
        """
        positions, axis_names = self._coordinates()
        dim = positions.shape[1]
        shown = dims if dim > 1 else (1,)
        if np.shape(dims) != (2,) or not set(shown) <= set(range(1, dim + 1)):
            raise ValueError(f"dims must be two numbers between 1 and {dim}; got {dims}.")
        points = positions[:, np.subtract(shown, 1)]
        values = self._groups(groups)
        codes, levels = group_codes(values.to_frame("groups"), "groups")
        figure, (axis,) = panels(1, 1, 5.5, 3.7, ax)
        names = [axis_names[d - 1] for d in shown]
        axis.set(xlabel=names[0], ylabel=[*names, "No. vertices"][1])
        self._name_the_model(axis)
        title = literal(values.name or "", 20)
        if pd.api.types.is_numeric_dtype(values) and len(levels) > _MAX_GROUPS:
            _draw_shades(axis, points, values.to_numpy(float), title)
            return figure
        entries = _draw_groups(axis, points, codes, levels)
        if groups is not None or len(levels) > 1:
            style = {"title": title, "markerscale": (_LARGEST_AREA / _area(len(points))) ** 0.5}
            if ax is None:
                figure.legend(*entries, loc="outside right center", frameon=False, **style)
            else:
                axis.legend(*entries, fontsize="small", **style)
        return figure

    def plot_fit(self, *, ax: Any = None) -> "Figure":
        """The distributions of degree, shared partners and distance, beside drawn networks'.

        Direction and two modes each have two kinds of degree. Weights are shown if a term reads
        them.

        Parameters
        ----------
        ax : list of Axes, optional
            Where to draw, with one for each distribution in ``diagnostics.gof``.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(50, rng=0)).fit(rng=0)
        >>> [axis.get_xlabel() for axis in res.plot_fit().axes]
        ['Degree', 'Shared partners', 'Distance']
        """
        gof = self.record.kept("gof")
        if gof is None:
            raise ValueError(f"{self.record.info.title} has no model of whole networks to check.")
        names = gof.index.unique("distribution")
        figure, axes = panels(len(names), columns_for(len(names)), 3.2, 2.6, ax)
        for axis, name in zip(axes, names, strict=True):
            table, (xlabel, ylabel) = gof.loc[name], _GOF_AXES[name]
            axis.locator_params(axis="x", integer=True)
            if name == "weight":  # These are deciles, which are evenly spaced only in rank.
                axis.set_xticks(range(len(table)), [f"{each:.3g}" for each in table.index])
                axis.tick_params(axis="x", labelrotation=90)
                table = table.reset_index(drop=True)
            # The last 1% is cut off, or a few hubs would squeeze the rest against the axis.
            shares = table[["observed", "mean"]]
            table = table.iloc[: (shares.cumsum() < 0.99 * shares.sum()).any(axis=1).sum() + 2]
            band = table.index, table["lower"], table["upper"]
            axis.fill_between(*band, color=SKY, alpha=0.5, linewidth=0, label="Draws: 95% range")
            axis.plot(table["mean"], color=BLUE, label="Draws: mean")
            # Among many values, a line would show only the noise between neighbours.
            line, size = (".-", 6) if len(table) <= 40 else (".", 3)
            axis.plot(table["observed"], line, color="black", lw=0.8, ms=size, label="Observed")
            axis.set(xlabel=xlabel, ylabel=ylabel, ylim=(0, None))
        add_legend(axes[0], ax)
        self._name_the_model(axes[0])
        return figure

    def _name_the_model(self, axis: Any) -> None:
        if name := self.record.diagnostic("latent"):
            caption(axis, f"Model: {name}")

    def _coordinates(self) -> tuple[Floats, list[str]]:
        """The vertices' positions, and a name for each dimension."""
        if (own := self.record.kept("model positions")) is not None:
            return own, [f"Dimension {place + 1}" for place in range(own.shape[1])]
        positions, eigenvalues = self.record.positions(), self.record.diagnostic("eigenvalues")
        roles = ["Dimension"]
        if self.record.info.graph_kind == "directed":
            roles = ["Sending dimension", "Receiving dimension"]
        return positions, [
            f"{role} {place}{' (negative)' * bool(value < 0)}"
            for role in roles
            for place, value in enumerate(eigenvalues, 1)
        ]

    def _groups(self, groups: Any) -> pd.Series:
        """Each vertex's value, under the name that the legend shows."""
        labels = self.record.labels
        if groups is None and (modes := self.record.diagnostic("modes")) is not None:
            return pd.Series(pd.Categorical.from_codes(modes.astype(int), ["Rows", "Columns"]))
        if groups is None:
            return pd.Series("", labels)
        if not isinstance(groups, str):
            given = pd.Series(groups)
            return align(given.rename("groups"), labels)["groups"].rename(given.name)
        if isinstance(self.model, SavedModel):
            raise ValueError("Loaded results keep no attributes. Pass groups as a Series.")
        self.model.network.groups(groups)  # For its errors, which name the attributes.
        return self.model.network.attributes[groups]


def _area(n_points: int) -> float:
    return min(max(9000 / n_points, 4), _LARGEST_AREA)


def _scatter(axis: Any, points: Floats, n_points: int, **style: Any) -> Any:
    return axis.scatter(*points.T, s=_area(n_points), linewidths=0, **style)


def _draw_shades(axis: Any, points: Floats, values: Floats, name: str) -> None:
    """In one dimension, the values are the second axis too."""
    if points.shape[1] == 1:
        points = np.column_stack([points, values])
        axis.set_ylabel(name)
    step = -(-len(points) // _MAX_POINTS)
    dots = _scatter(axis, points[::step], len(points), c=values[::step], cmap="viridis")
    axis.figure.colorbar(dots, ax=axis, label=name)


def _draw_groups(
    axis: Any, points: Floats, codes: Ints, levels: pd.Index
) -> tuple[list[Any], list[str]]:
    """Return the legend's handles and labels."""
    kept = np.arange(len(levels))
    if len(levels) > _MAX_GROUPS:
        kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: _MAX_GROUPS - 1])
    layers = [
        (codes == code, levels[code], COLOURS[place % len(COLOURS)], "os^DvPX"[place % 7], 2)
        for place, code in enumerate(kept)
    ]
    if n_others := len(levels) - len(kept):
        layers.append((~np.isin(codes, kept), f"{n_others:,} others", "#CCCCCC", "o", 1))
    bins, handles = np.histogram_bin_edges(points[:, 0].astype(np.float32), 30), []
    for is_member, _, colour, marker, height in layers:
        own, style = points[is_member], {"color": colour, "alpha": 0.8, "zorder": height}
        if points.shape[1] == 1:
            # Outlines, since overlapping bars would mix their colours into a third.
            kind = "bar" if len(layers) == 1 else "step"
            bars = axis.hist(own[:, 0].astype(np.float32), bins, histtype=kind, lw=1.6, **style)
            handles.append(bars[2][0])
        else:
            step = -(-len(points) // _MAX_POINTS)
            handles.append(_scatter(axis, own[::step], len(points), marker=marker, **style))
    return handles, [literal(layer[1]) for layer in layers]
