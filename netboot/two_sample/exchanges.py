"""The variance of any statistic's difference between two networks on the same vertices.

Edge noise is most of it, so it is measured rather than bounded. Exchanging what the two networks
have on a pair of vertices, for a random half of the pairs, leaves nothing but that noise. What the
observed jackknife has beyond the jackknife of such exchanges belongs to the vertices.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot.core.plan import Plan, rows_of
from netboot.core.term import Term
from netboot.network.edits import with_edges
from netboot.network.graph import Graph
from netboot.variance.deletion import evaluate_without, influence_of
from netboot.variance.spread import Spread

_PROCEDURE = (
    "The edge noise is measured by exchanging the two networks' ties on random halves of the "
    "pairs. The vertices add what the observed jackknife has beyond that of those exchanges."
)


def exchange_spreads(plan: Plan, terms: Sequence[Term]) -> dict[str, Spread]:
    """The spreads of differences between two layers, if most deletions leave them defined."""
    tables = plan.design.groups(plan.n_deletions)
    first, second = (layer.graph for layer in plan.observed.layers)
    groups, keeps_values = (
        plan.design.all_groups(plan.n_deletions),
        any(t.uses_weights for t in terms),
    )
    stacks = [_stacked([first, second], like, keeps_values) for like in (first, second)]
    # Both arcs of a pair go together, or the exchange would lose their reciprocity.
    rank = np.argsort(np.concatenate(plan.design.shuffled))
    low, high = np.sort(rank[np.array(stacks[0].edges)], axis=0)
    joined, pair_of = np.unique(low * plan.n + high, return_inverse=True)
    is_first = np.arange(len(pair_of)) < first.n_edges

    def measure(index: int) -> list[Floats]:
        is_exchanged = plan.design.stream("exchanges", index).random(len(joined)) < 0.5
        to_first, group = is_first ^ is_exchanged[pair_of], groups[index % len(groups)]
        exchanged = plan.observed.with_graphs(*map(with_edges, stacks, (to_first, ~to_first)))
        whole = evaluate_without(terms, exchanged, group[:0])
        observed = evaluate_without(terms, plan.observed, group) if index < len(groups) else whole
        return [whole, evaluate_without(terms, exchanged, group) - whole, observed]

    def influence(values: Floats) -> Floats:
        """From a row of values for each pass through the groups."""
        parts = np.split(values, np.cumsum(list(map(len, tables)))[:-1], axis=1)
        return np.concatenate(
            [
                influence_of(part.ravel(), len(stratum), table.shape[1])
                for part, stratum, table in zip(parts, plan.design.strata, tables, strict=True)
            ]
        )

    n_passes = max(plan.n_deletions // len(groups), 1)
    releases_gil = all(term.releases_gil for term in terms)
    table = plan.runner.tabulate(measure, n_passes * len(groups), "exchanges", releases_gil)
    table[np.isinf(table)] = np.nan
    spreads = {}
    for row, columns in zip(rows_of(terms), table.T, strict=True):
        whole, moved, observed = columns.reshape(3, n_passes, len(groups))
        if max(np.isnan(each).mean() for each in (moved, observed[0])) < 0.5:
            of_observed, of_noise = influence(observed[:1]), influence(moved)
            noise = float(np.nanvar(whole, ddof=1))
            excess = float(of_observed @ of_observed - of_noise @ of_noise)
            spreads[row] = Spread(of_observed, noise + excess, noise, procedure=(_PROCEDURE,))
    return spreads


def _stacked(graphs: Sequence[Graph], like: Graph, keeps_values: bool) -> Graph:
    """All the graphs' edges, repeats included, with the edge values that `like` has."""
    edges = tuple(np.hstack([graph.edges for graph in graphs]))
    stack = Graph(like.n, directed=like.directed, modes=like.modes, edges=edges)
    if keeps_values and like.weights is not None:
        # In the units of `like`, since a statistic that has no units may compare any two.
        weights = [np.ones(g.n_edges) if g.weights is None else g.weights for g in graphs]
        unit, stack.weight_name = abs(like.weights).mean(), like.weight_name
        stack.weights = np.concatenate([each * (unit / abs(each).mean()) for each in weights])
    if keeps_values and like.edge_data is not None:
        tables = [
            pd.DataFrame(index=range(g.n_edges)) if g.edge_data is None else g.edge_data
            for g in graphs
        ]
        stack.edge_data = pd.concat(tables, ignore_index=True)[like.edge_data.columns]
    return stack
