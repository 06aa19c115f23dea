"""Differences between the statistics of two networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from netboot._util.arrays import Ints
from netboot._util.checks import check_choice, first_few
from netboot.core.estimate import Estimate, Shape, on_long_side
from netboot.core.plan import Plan, rows_of
from netboot.inference.combination import Sum, variance_shares
from netboot.inference.comparable import (
    check_same_design,
    check_same_effort,
    check_same_function,
    have_same_size,
)
from netboot.inference.record import SavedModel
from netboot.network.labels import check_same_numbering
from netboot.results.fit_results import FitResults
from netboot.two_sample.paired import paired_differences
from netboot.two_sample.results import TwoSampleResults

Align = Literal["exact", "intersection"]


def two_sample_test(
    res_a: FitResults,
    res_b: FitResults,
    paired: bool = False,
    *,
    align: Align = "exact",
    terms: str | Sequence[str] | None = None,
) -> TwoSampleResults:
    """Test whether two networks' statistics have the same expected values.

    Parameters
    ----------
    res_a, res_b : BootstrapResults or RegressionResults
        Fits of two networks of one kind, which may differ in size and in sparsity. Regressions
        must have the same response and family.
    paired : bool
        Whether the networks are on the same vertices, which are then aligned by label.
    align : {"exact", "intersection"}
        Whether paired networks must have the same vertices, or are compared on those that both
        have, with the edges among them.
    terms : str or list of str, optional
        The terms to compare. By default, all that both fits have.

    Returns
    -------
    TwoSampleResults

    Examples
    --------
    >>> import netboot as nb
    >>> dense = nb.NetworkBootstrap(nb.simulate.rdpg(150, rng=1)).fit(rng=0)
    >>> sparse = nb.NetworkBootstrap(nb.simulate.rdpg(300, sparsity=0.5, rng=2)).fit(rng=0)
    >>> bool(nb.two_sample_test(dense, sparse).pvalues["density"] < 0.001)
    True
    """
    if not (isinstance(res_a, FitResults) and isinstance(res_b, FitResults)):
        raise TypeError("two_sample_test takes two fits, such as NetworkBootstrap(network).fit().")
    check_choice("paired", paired, (True, False))
    check_choice("align", align, get_args(Align))
    if align != "exact" and not paired:
        raise ValueError(f"{align=} says which vertices to pair, so it needs paired=True.")
    a, b = res_a.record, res_b.record
    check_same_design([a.info, b.info])
    seconds = {each.name: each for each in b.select(terms)}
    shared = [(each, seconds[each.name]) for each in a.select(terms) if each.name in seconds]
    if not shared:
        raise ValueError(
            f"The fits share no term: one has {first_few(a.names)}, the other {first_few(b.names)}."
        )
    for first, second in shared:
        check_same_function([first, second])
        check_same_effort([first, second], [a.info, b.info])
        if first.term.across_sizes and not (paired or have_same_size([a.info, b.info])):
            sizes = f"{res_a.nobs:,} and {res_b.nobs:,}"
            if res_a.nobs == res_b.nobs:
                sizes = f"modes of different sizes: {a.info.kind}, and {b.info.kind}"
            raise ValueError(
                f"{first.name} depends on the number of vertices, and the networks have {sizes}. "
                f"Compare {first.term.across_sizes} instead, or choose the other terms with terms=."
            )
    differences = {first.name: _independent(first, second) for first, second in shared}
    own = {first.name: (first.value, second.value) for first, second in shared}
    if not paired:
        return TwoSampleResults(list(differences.values()), own, (a, b), None)
    places = _paired_places(a.labels, b.labels, align)
    for row, joint in _paired(res_a, res_b, places, list(differences)).items():
        differences[row] = Sum.of_parts(differences[row].term, row, [(1.0, joint)])
    if not len(places[0]) == res_a.nobs == res_b.nobs:
        values = _values_among(res_a.plan, places[0], list(differences))
        own = {row: (values[row], values[row] - each.value) for row, each in differences.items()}
    return TwoSampleResults(list(differences.values()), own, (a, b), len(places[0]))


def _independent(first: Estimate, second: Estimate) -> Sum:
    """The first less the second, each with the degrees of freedom and skewness of the difference.

    Two variances together are better known than either, and two like skews cancel.
    """
    term, parts = replace(first.term, tests_zero=True), [(1.0, first), (-1.0, second)]
    df = Sum.of_parts(term, first.name, parts).shape.df
    skews = [sign * each.shape.net_skew_correction for sign, each in parts]
    skew, adjusted = float(variance_shares(parts) ** 1.5 @ skews), []
    for sign, each in parts:
        shape = replace(each.shape, df=df, skew_corrections=on_long_side(sign * skew))
        # A term's own test of no association says nothing about a difference.
        adjusted.append((sign, replace(each, shape=shape, null=None)))
    return replace(Sum.of_parts(term, first.name, adjusted), shape=Shape(df=df))


def _values_among(plan: Plan | None, places: Ints, rows: Sequence[str]) -> dict[str, float]:
    """The statistics of the part of a network that was compared."""
    assert plan is not None  # Without one, the rows could not have been paired.
    part = replace(plan.observed.induced(places), is_observed=True)
    terms = [term for term in plan.terms if set(term.rows) & set(rows)]
    with np.errstate(all="ignore"):
        values = np.hstack([term.evaluate(part) for term in terms])
    return dict(zip(rows_of(terms), values.tolist(), strict=True))


def _paired_places(first: pd.Index, second: pd.Index, align: Align) -> tuple[Ints, Ints]:
    check_same_numbering(first, second)
    places = second.get_indexer(first)
    shared = np.flatnonzero(places >= 0)
    if not len(shared):
        raise ValueError(
            f"The networks have no vertex in common: one has {first_few(first)}, and the other "
            f"{first_few(second)}. Vertices are paired by label."
        )
    if align == "exact" and not len(shared) == len(first) == len(second):
        strays = first.symmetric_difference(second, sort=False)
        raise ValueError(
            f"Paired networks need the same vertices, but only one has {first_few(strays)}. "
            "To compare them on the vertices that both have, pass align='intersection'."
        )
    return shared, places[shared]


def _paired(
    a: FitResults, b: FitResults, places: tuple[Ints, Ints], rows: Sequence[str]
) -> dict[str, Estimate]:
    """Rows that it leaves out keep the independent test, which pairing makes conservative."""
    estimates = {}
    # With the vertices fixed, the two fits share no randomness.
    if a.record.info.target not in ("conditional", "true network"):
        if isinstance(a.model, SavedModel) or isinstance(b.model, SavedModel):
            raise ValueError(
                "A paired test needs the networks' edges, which saved results do not hold. "
                "Fit the networks again."
            )
        if a.plan is None or b.plan is None:
            raise ValueError(
                "A paired test takes statistics of networks, not regression coefficients. Leave "
                "out paired=True: that test is conservative if the two networks are alike."
            )
        first, second = a.plan.observed.graph.modes, b.plan.observed.graph.modes
        if first is not None and second is not None:
            strays = a.record.labels[places[0]][first[places[0]] != second[places[1]]]
            if len(strays):
                raise ValueError(
                    f"The vertices {first_few(strays)} are rows in one network and columns in the "
                    "other. Build both with the same mode as rows."
                )
        estimates = paired_differences([a.plan, b.plan], places, rows)
    left_out = [row for row in rows if row not in estimates]
    if left_out and not len(places[0]) == a.nobs == b.nobs:
        raise ValueError(
            f"{first_few(left_out)} can only be compared between whole fits. Choose the other "
            "terms with terms=, or fit network.subgraph(labels) of each, with the shared labels."
        )
    return estimates
