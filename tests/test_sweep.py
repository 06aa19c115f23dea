"""A slice of the sweep of every analysis over thin networks."""

import numpy as np
import pytest

import netboot as nb
from tests.studies import sweep

TERMS = ["density", "nodemix('club')", "homophily('club')", "nodefactor(club)", "none"]


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("a cell with no tie", "undirected"),
        ("a few edges", "directed"),
        ("a group of four", "two-mode"),
    ],
)
def test_every_outcome_is_a_result_or_a_refusal(case, kind):
    cells = list(sweep.sweep(terms=TERMS, cases=[case], kinds=[kind]))
    assert [cell for cell in cells if cell[-1]] == []
    assert sum(outcome == "result" for *_, outcome, _ in cells) > len(cells) / 3


def test_the_sweep_tells_a_refusal_from_a_fault():
    fit = nb.NetworkJackknife(nb.simulate.rdpg(30, rng=0), "density").fit()
    analyses = {
        "result": lambda trial: [fit],
        "refusal": lambda trial: [fit.conf_int(alpha=2)],
        "library's error": lambda trial: [np.ones(3).reshape(2)],
        "tiny p-value": lambda trial: [fit.t_test("density = 0.99")],
    }
    outcomes = [sweep.outcome_of(each, None)[0] for each in analyses.values()]
    assert outcomes == ["result", "refusal", "fault", "fault"]
