"""The statistics of a network, without their uncertainty."""

from typing import Any

import numpy as np
import pandas as pd

from netboot.core.draw import Draw
from netboot.network.network import Network
from netboot.terms.binding import bind_terms


def evaluate(network: Any, statistics: Any = None, data: pd.DataFrame | None = None) -> pd.Series:
    """The values that a fit would give as ``params``, without fitting.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.

    Returns
    -------
    Series
        NaN for a term that is undefined on this network, or exists only in latent space.

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> nb.evaluate(nx.karate_club_graph(), "~ triangles + diameter")
    triangles    45.0
    diameter      5.0
    dtype: float64
    """
    network = Network(network).with_data(data)
    observed = Draw(network.graph, is_observed=True)
    values: dict[str, float] = {}
    with np.errstate(all="ignore"):
        for term in bind_terms(statistics, network):
            term, value = (term, np.nan) if term.needs_positions else term.observe(observed)
            values |= dict(zip(term.rows, np.ravel(value), strict=True))
    return pd.Series(values, dtype=float)
