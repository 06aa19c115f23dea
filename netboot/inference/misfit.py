"""The check that networks drawn on the observed vertices reproduce the observed statistic.

An interval for the conditional target takes its spread from the draws, and has nothing to fall back
on. Where the draws are far from the observed network, that spread belongs to other networks.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from netboot._util.checks import first_few
from netboot.core.estimate import MAX_SHIFT, Estimate, mean_of, std_of
from netboot.inference.vertex_intervals import stable_spread, to_stable

# A count's variance is proportional to its mean. If the draws' mean is too low by this factor, a
# 95% interval with their spread covers 89%.
_MAX_FACTOR = 1.5
# A gap of fewer standard deviations than this may be chance.
_CHANCE = 2.5


def with_misfit(estimate: Estimate) -> Estimate:
    """Withhold the interval of a term that the draws miss badly, and note any lesser miss."""
    term, (ratio, is_chance) = estimate.term, _drawn_over_observed(estimate)
    if term.no_interval:
        return estimate
    notes = _outliers(estimate)
    if not 1 / _MAX_FACTOR <= ratio <= _MAX_FACTOR:
        miss = f"networks drawn from the fitted model have {ratio:.2g} times the observed value"
        miss += ", on average over the vertices" * term.per_vertex
        if not is_chance:
            reason = f"{miss}, so the model cannot show how this network's value would vary"
            return replace(estimate, term=replace(term, no_interval=reason))
        notes += [f"{miss}. They vary so widely that this may be chance."] * term.per_vertex
    return replace(estimate, notes=(*estimate.notes, *notes))


def _drawn_over_observed(estimate: Estimate) -> tuple[float, bool]:
    """For a positive term, the ratio of its means over the rows, and whether chance explains it."""
    observed = np.mean(estimate.value)
    if estimate.term.support.lower < 0 or not observed > 0:
        return 1.0, True
    ratios = mean_of(np.atleast_2d(estimate.replicates).T).clip(0) / observed
    roots = np.sqrt(ratios)
    return mean_of(ratios), not abs(mean_of(roots) - 1) > _CHANCE * std_of(roots)


def _outliers(estimate: Estimate) -> list[str]:
    """A note on the rows whose observed values are outliers among their own draws."""
    support, count = estimate.term.support, len(estimate.names)
    gaps = np.abs(to_stable(estimate.value, support) - to_stable(estimate.mean, support))
    bound = max(MAX_SHIFT, -special.ndtri(0.025 / count))  # Bonferroni's, at the 5% level.
    missed = np.flatnonzero((gaps > bound * stable_spread(estimate)) & (estimate.se > 0))
    if not len(missed):
        return []
    miss = f"the draws' mean is over {bound:.1f} standard errors from the observed value: see bias."
    if not estimate.term.per_vertex:
        return [miss]
    rows = (estimate.names[i] for i in missed[np.argsort(-gaps[missed], kind="stable")])
    return [
        f"at {len(missed):,} of {count:,} vertices ({first_few(rows, 3)}), {miss} Their intervals "
        "span both."
    ]
