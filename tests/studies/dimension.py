"""How often each rule finds the true rank, and its cost: python -m tests.studies.dimension."""

import time

import numpy as np
import pandas as pd

from netboot.latent.dimension import choose_dimension
from tests.studies.scenarios import LOW_RANK, SCENARIOS

TRIALS = 100
RULES = ["threshold", "elbow", "eigcv", "ecv"]
RANKS = dict.fromkeys(LOW_RANK, 1) | {"sbm3": 3, "balanced": 2, "disassortative": 2, "hubs": 2}


def main():
    rows = []
    for name, rank in RANKS.items():
        rng = np.random.default_rng(0)
        for _ in range(TRIALS):
            graph = SCENARIOS[name](rng).graph
            graph.to_sparse()
            for rule in RULES:
                start = time.process_time()
                found = choose_dimension(graph, rule)
                rows.append((name, rule, found == rank, 1000 * (time.process_time() - start)))
    table = pd.DataFrame(rows, columns=["scenario", "rule", "right", "ms"])
    print(table.pivot_table(index="scenario", columns="rule", sort=False).round(2).to_string())


if __name__ == "__main__":
    main()
