"""Tests of statistics against random networks that share something with the observed one."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot._util.checks import check_choice, check_integer, first_few
from netboot._util.progress import Progress, showing
from netboot._util.runner import Runner
from netboot._util.seeds import RngLike, Seed
from netboot.core.draw import Draw
from netboot.core.plan import rows_of, values_by_row
from netboot.core.term import Term
from netboot.inference.intervals import Alternative
from netboot.latent.denoising import Embedder
from netboot.models.model import check_table_size
from netboot.models.network_bootstrap import NetworkBootstrap
from netboot.null_tests.null_models import Null, null_sampler
from netboot.null_tests.results import NullTestResults
from netboot.terms.statistic import StatisticError


def null_test(
    network: Any,
    statistics: Any,
    data: pd.DataFrame | None = None,
    *,
    null: Null = "degree",
    n_draws: int = 999,
    alternative: Alternative = "two-sided",
    rng: RngLike = None,
    n_jobs: int | None = -1,
    progress: Progress = "auto",
) -> NullTestResults:
    """Test whether statistics are unusual for a random network that is like this one in one way.

    Parameters
    ----------
    network, statistics, data
        As for `NetworkBootstrap`.
    null : {"degree", "edges", "dyads", "labels"}
        What the random networks keep: each vertex's degree (in and out, if directed); the number
        of edges; the numbers of mutual, one-way and empty pairs; or the whole structure, with the
        vertices and their attributes shuffled. The first three deal any weights out at random.
        On a network made from groups, "degree" shuffles their members instead, and keeps each
        group's size and each individual's number of sightings.
    n_draws : int
        The number of random networks. No one-sided p-value is below 1 / (`n_draws` + 1).
    alternative : {"two-sided", "larger", "smaller"}
        Which observed values count against the null.
    rng, n_jobs, progress
        As for `NetworkBootstrap.fit`.

    Returns
    -------
    NullTestResults

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> test = nb.null_test(nx.les_miserables_graph(), "~ transitivity", rng=0)
    >>> test.params.round(2).item(), test.null_mean.round(2).item(), test.pvalues.item()
    (0.5, 0.21, 0.002)
    """
    check_choice("null", null, get_args(Null))
    check_choice("alternative", alternative, get_args(Alternative))
    n_draws = check_integer("n_draws", n_draws, minimum=2)
    seed, runner = Seed.from_rng(rng), Runner(n_jobs, progress)
    if isinstance(network, str) and "~" in network:
        raise TypeError("The network comes first: null_test(network, formula).")
    model = NetworkBootstrap(network, statistics, data)
    graph, terms = model.network.graph, model.terms
    if null == "labels" and not any(
        term.needs_origin or term.per_vertex or term.is_user_function for term in terms
    ):
        raise ValueError(
            f"Shuffling the labels cannot change {first_few(rows_of(terms))}, which uses no vertex "
            "attribute. Use null='degree', 'edges' or 'dyads'."
        )
    with showing(progress), np.errstate(all="ignore"):
        if any(term.needs_positions for term in terms):
            model.network.check_ties_are_independent("A term of latent positions")
            embed = Embedder(model.dim, debias=True)
            terms = [term.with_embedder(embed) for term in terms]
        terms, params = _observe(terms, Draw(graph, is_observed=True))
        check_table_size("n_draws", n_draws, len(params))
        sampler = null_sampler(graph, null, seed, model.network.observations)

        def job(chunk: range) -> Floats:
            table = np.array([_values(terms, sampler.draw(key)) for key in seed.keys(chunk)])
            return np.where(np.isinf(table), np.nan, table)

        table = runner.run(job, range(n_draws), "draws", all(t.releases_gil for t in terms))
        # Some terms are approximated on drawn networks, such as by sampling the sources of paths.
        # The observed value is compared with them under the same approximation.
        compared = params.to_numpy(copy=True)
        if built_in := [term for term in terms if not term.is_user_function]:
            compared[params.index.get_indexer(rows_of(built_in))] = _values(built_in, Draw(graph))
    return NullTestResults(params, compared, table, null, alternative, model, terms)


def _observe(terms: Sequence[Term], observed: Draw) -> tuple[list[Term], pd.Series]:
    settled, values = zip(*(term.observe(observed) for term in terms), strict=True)
    return list(settled), pd.Series(values_by_row(settled, values))


def _values(terms: Sequence[Term], draw: Draw) -> Floats:
    values = []
    for term in terms:
        try:
            values.append(np.ravel(term.evaluate(draw)))
        except StatisticError as error:
            if (cause := error.__cause__) is None:
                raise
            raise StatisticError(
                f"The statistic {term.name!r} failed on a network drawn from the null: "
                f"{type(cause).__name__}: {cause} (To leave such networks out, return NaN.)"
            ) from cause
    return np.concatenate(values, dtype=float)
