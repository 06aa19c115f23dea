"""Thin data: small groups, cells with no tie, heavy-tailed weights and few vertices.

python -m tests.studies.thin_cells {regressions,cells} [--trials 1000]
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import special

import netboot as nb
from tests.studies.attributed import coins, from_values
from tests.tables import print_header, print_row

# Each draws the weights of ties.
WEIGHTS = {
    "ones": lambda rng, size: np.ones(size),
    "uniform": lambda rng, size: rng.uniform(0, 1, size),
    "counts": lambda rng, size: 1.0 + rng.poisson(1, size),
    "normal": lambda rng, size: rng.normal(0, 1, size),
    "log-normal(1)": lambda rng, size: rng.lognormal(0, 1, size),
    "log-normal(1.5)": lambda rng, size: rng.lognormal(0, 1.5, size),
    "log-normal(2.5)": lambda rng, size: rng.lognormal(0, 2.5, size),
}


@dataclass(frozen=True)
class Case:
    """Networks whose attribute `g` is 1 for `group` vertices, or pairs off all if that is 0."""

    kind: str
    n: int
    density: float
    weights: str
    group: int
    activity: float = 0.0
    ratio: float = 1.0
    covariate: str = ""

    @property
    def term(self):
        return self.covariate or ("nodematch(g, 1)" if self.group else "nodematch(g)")

    def __call__(self, rng):
        n = self.n
        g = np.arange(n) % (n // 2)
        if self.group:
            g = np.isin(np.arange(n), np.linspace(0, n - 1, self.group).round()).astype(int)
        is_within = (g[:, None] == g) & ((g == 1) | (self.group == 0))
        factors = 1 + self.activity * rng.choice([-1, 1], n)
        chances = self.density * np.outer(factors, factors) * self.ratio**is_within
        ties = coins(rng, n, 0.5 * (self.kind == "directed")) < chances
        return from_values(ties * WEIGHTS[self.weights](rng, (n, n)), self.kind, {"g": g}, True)

    @property
    def mean_weight(self):
        if self.weights.startswith("log-normal"):
            return np.exp(float(self.weights[11:-1]) ** 2 / 2)
        return {"ones": 1.0, "uniform": 0.5, "counts": 2.0, "normal": 0.0}[self.weights]

    def __str__(self):
        group = f"a group of {self.group}" if self.group else "couples"
        extras = ", uneven activity" * bool(self.activity)
        extras += f", {self.ratio:g} times as dense" * (self.ratio != 1)
        extras += f", `{self.covariate}`" * bool(self.covariate)
        return f"{self.kind}, n = {self.n}, density {self.density}, {self.weights}, {group}{extras}"


U, D, T = "undirected", "directed", "two-mode"
REGRESSIONS = [
    ("linear", Case(U, 100, 0.05, "uniform", 4)),
    ("linear", Case(U, 100, 0.05, "uniform", 0)),
    ("poisson", Case(U, 100, 0.05, "log-normal(2.5)", 0)),
    ("poisson", Case(U, 50, 0.5, "log-normal(2.5)", 25)),
    ("linear", Case(U, 50, 0.5, "log-normal(1.5)", 16)),
    ("linear", Case(U, 25, 0.7, "ones", 3)),
    ("linear", Case(U, 25, 1.0, "normal", 5)),
    ("linear", Case(D, 25, 0.25, "counts", 4, 0.8)),
    ("poisson", Case(D, 25, 0.3, "log-normal(1)", 6, 0.8)),
    ("logit", Case(D, 25, 0.1, "ones", 4, 0.8)),
    ("linear", Case(T, 30, 0.3, "log-normal(1)", 8, 0.8)),
    ("poisson", Case(T, 30, 0.6, "ones", 6)),
    ("logit", Case(T, 60, 0.03, "ones", 8)),
    ("logit", Case(U, 50, 0.01, "ones", 5)),
    ("linear", Case(U, 50, 0.15, "counts", 4, 0.9, covariate="nodefactor(g)")),
    ("logit", Case(D, 50, 0.2, "ones", 4, 0.9, covariate="receiver(C(g))")),
    ("poisson", Case(T, 45, 0.25, "log-normal(1)", 9, 0.8, covariate="sender(C(g))")),
    ("linear", Case(U, 60, 0.05, "uniform", 4, ratio=5)),
    ("linear", Case(U, 60, 0.05, "counts", 6, ratio=12)),
    ("linear", Case(U, 100, 0.05, "uniform", 0, ratio=6)),
    ("linear", Case(D, 40, 0.3, "counts", 8, ratio=0.2)),
    ("poisson", Case(U, 60, 0.05, "log-normal(1)", 10, ratio=6)),
    ("logit", Case(U, 60, 0.05, "ones", 6, ratio=8)),
]


def regress(family, case, trials, seed=0):
    """The p-values of the fits that are not refused, and whether their intervals cover."""
    rng, rows, inside = np.random.default_rng(seed), [], case.density * case.ratio
    truth = {
        "linear": (inside - case.density) * case.mean_weight,
        "poisson": np.log(case.ratio),
        "logit": special.logit(inside) - special.logit(case.density) if family == "logit" else 0,
    }[family]
    formula = f"{'tie' if family == 'logit' else 'weight'} ~ {case.term}"
    for _ in range(trials):
        try:
            results = nb.DyadicRegression(case(rng), formula, family=family).fit(0, n_boot=2)
        except ValueError:  # A cell with no tie has no log odds, and no log mean.
            continue
        lower, upper = results.conf_int().iloc[1]
        rows.append((results.pvalues.iloc[1], lower <= truth <= upper))
    return np.transpose(rows)


def regressions(trials):
    print_header("family", "network", "fitted", "rejects", "smallest p", "covers")
    for family, case in REGRESSIONS:
        pvalues, covers = regress(family, case, trials)
        rates = f"{np.mean(pvalues < 0.05):.3f}", f"{pvalues.min():.0e}", f"{covers.mean():.3f}"
        print_row(family, str(case), len(pvalues), *rates)


CELLS = [
    Case(U, 50, 0.015, "uniform", 4),
    Case(U, 50, 0.1, "log-normal(2.5)", 12),
    Case(D, 25, 0.15, "counts", 4, 0.8),
    Case(T, 30, 0.8, "counts", 6),
    Case(U, 25, 0.015, "log-normal(1)", 8),
    Case(U, 50, 0.04, "counts", 4, ratio=6),
]


def cells(trials):
    """Coverage for the small group's cell, and the level of its `t_test` against the other's."""
    print_header("network", "`nodemix`", "`t_test`", "`mean_weight`", "`homophily`", "`absdiff`")
    for case in CELLS:
        rng, rows = np.random.default_rng(0), []
        while len(rows) < trials:
            network = case(rng)
            if not (network.n_edges and np.isfinite(nb.evaluate(network, "homophily(g)").item())):
                continue
            cell, others = (
                nb.NetworkBootstrap(network, terms).fit("model-free", n_boot=2, n_jobs=1)
                for terms in (
                    "nodemix(g, weighted=True)",
                    "mean_weight + homophily(g) + absdiff(g)",
                )
            )
            contrast = np.zeros(len(cell.params))
            contrast[[0, -1]] = 1, -1
            limits = np.vstack([cell.conf_int()[-1:], others.conf_int()])
            rows.append((limits, others.params[1:], float(cell.t_test(contrast).pvalue)))
        limits, values, pvalues = map(np.array, zip(*rows, strict=True))
        means = case.mean_weight * np.array([case.density * case.ratio, 1])
        truth = np.r_[means, values.mean(axis=0)]
        covers = np.sum((limits[..., 0] <= truth) & (truth <= limits[..., 1]), axis=0)
        rates = list(covers / np.isfinite(limits[..., 0]).sum(axis=0))
        rates.insert(1, np.mean(pvalues < 0.05))
        print_row(str(case), *(f"{rate:.3f}" for rate in rates))


def main():
    studies = {"regressions": regressions, "cells": cells}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    studies[options.study](options.trials)


if __name__ == "__main__":
    main()
