"""Error bars for the network of characters in Les Misérables (Knuth, 1993).

python examples/quickstart.py [FIGURE.png]
"""

import sys

import networkx as nx

import netboot as nb

formula = "Les Misérables ~ density + triangles + transitivity + avg_path_length"
results = nb.NetworkBootstrap.from_formula(formula, nx.les_miserables_graph()).fit(rng=0)
print(results.summary())

if len(sys.argv) > 1:
    results.plot_distribution().savefig(sys.argv[1], dpi=110)
