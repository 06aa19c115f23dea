"""The cost of choosing a latent model, and of whole networks of each kind, on one core.

python -m tests.benchmarks.draws [models] [kinds]
"""

import argparse
import resource
import time

import igraph
import numpy as np
from threadpoolctl import threadpool_limits

import netboot as nb
from netboot._util.runner import Runner
from netboot.edge_models.choice import fit_latent_model
from netboot.samplers.sampler import fixed_keys
from netboot.terms.binding import bind_terms
from tests.benchmarks.timing import shown
from tests.studies.scenarios import public_network
from tests.tables import print_header, print_row

SHAPE = "transitivity + avg_path_length"


def cpu_seconds(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def fitted(network, latent):
    return fit_latent_model(network, latent, "auto", True, Runner())


def replicate_seconds(network, model, formula, count=20):
    """To draw new vertices and edges, and evaluate the terms."""
    sampler, terms = model.sampler(network.n_nodes), bind_terms(formula, network)

    def run(keys):
        for draw in map(sampler.draw, keys):
            for term in terms:
                term.evaluate(draw)

    run(fixed_keys(1))
    return cpu_seconds(lambda: run(fixed_keys(count)))[0] / count


def models():
    fitted(public_network("jazz.net"), "auto")  # Loads the compiled loops.
    print_header(
        "network",
        "choice and fit",
        "in spectral replicates",
        "replicate",
        "spectral",
        "peak memory",
    )
    for name in "socfb-Caltech36.mtx", "facebook_edges.csv":
        network = public_network(name)
        seconds, model = cpu_seconds(lambda network=network: fitted(network, "auto"))
        own, spectral = (
            replicate_seconds(network, each, SHAPE) for each in (model, fitted(network, "spectral"))
        )
        peak = f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB"
        print_row(
            name, shown(seconds), round(seconds / spectral), shown(own), shown(spectral), peak
        )


def plain_replicate(kind, left, right, rng):
    """With NumPy and igraph: resample positions, draw a dense matrix, and take the same terms."""
    n = len(left)
    own = rng.integers(n, size=n)
    other = rng.integers(n, size=n) if kind == "two-mode" else own
    drawn = rng.random((n, n)) < np.outer(left[own], right[other])
    tails, heads = np.nonzero(np.triu(drawn, 1) if kind == "weighted" else drawn)
    if kind == "two-mode":
        graph = igraph.Graph(2 * n, np.column_stack([tails, heads + n]))
        return graph.ecount() / n**2, graph.average_path_length()
    graph = igraph.Graph(n, np.column_stack([tails, heads]), directed=kind == "directed")
    if kind == "directed":
        return graph.reciprocity(), graph.average_path_length()
    weights = left[own[tails]] * left[own[heads]] * rng.lognormal(size=len(tails))
    return weights.mean(), graph.transitivity_avglocal_undirected(weights=weights)


def kinds():
    rng, simulate = np.random.default_rng(0), nb.simulate
    print_header("kind", "vertices", "terms", "netboot", "NumPy + igraph", "ratio")
    for n, sparsity in (1000, 1.0), (3000, 0.04):
        left, right = rng.beta(2, 3, (2, n)) * np.sqrt(sparsity)
        cases = {
            "directed": (
                simulate.directed(n, left, right, coupling=0.3, rng=0),
                "reciprocity + avg_path_length",
            ),
            "weighted": (
                simulate.weighted(simulate.rdpg(n, left, rng=0), vertex_factors=left, rng=0),
                "mean_weight + avg_clustering(weighted=True)",
            ),
            "two-mode": (simulate.two_mode(n, n, left, right, rng=0), "density + avg_path_length"),
        }
        for kind, (network, formula) in cases.items():
            ours = replicate_seconds(network, fitted(network, "spectral"), formula)
            positions = left, left if kind == "weighted" else right
            theirs = cpu_seconds(lambda k=kind, p=positions: plain_replicate(k, *p, rng))[0]
            cells = shown(ours), shown(theirs), f"{theirs / ours:.0f}"
            print_row(kind, f"{network.n_nodes:,}", f"`{formula}`", *cells)


def main():
    parts = {part.__name__: part for part in (models, kinds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    with threadpool_limits(1):
        for name in parser.parse_args().parts:
            parts[name]()


if __name__ == "__main__":
    main()
