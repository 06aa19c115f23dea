"""Embed two networks so that, if they share a latent law, their errors share a law too."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats
from netboot.latent.dimension import choose_dimension
from netboot.latent.embedding import embed
from netboot.linalg.spectrum import LOOSE, GraphMatrix, dominant_eigenpairs, outer_eigenpairs
from netboot.network.graph import Graph


def equalize_noise(graphs: list[Graph], dim: int | str, rng: np.random.Generator) -> list[Graph]:
    """Drop edges at random until every graph's positions are as noisy as the noisiest one's.

    Dropping edges changes only the sparsity factor. Unlike added Gaussian noise, it also
    reproduces the skew and the bias of a sparse graph's embedding. Keeping a share t of the edges
    gives a relative variance of (1 − t q) / (t d), where d is the mean degree and q is the mean
    probability of an edge that is present.
    """
    degrees = np.array([graph.degrees.mean() for graph in graphs])
    chances = np.array([_mean_chance_of_edges(graph, dim) for graph in graphs])
    noise = np.max((1.0 - chances) / degrees)
    thinned = []
    for graph, share in zip(graphs, 1.0 / (noise * degrees + chances), strict=True):
        kept = rng.permutation(graph.n_edges) < share * graph.n_edges - 1e-6
        thinned.append(Graph(graph.n, edges=tuple(ends[kept] for ends in graph.edges)))
    return thinned


def embed_alike(
    graphs: list[Graph], dim: int | str, rng: np.random.Generator
) -> tuple[list[Floats], Floats]:
    """Positions with as many dimensions of each sign as any graph needs, and those signs."""
    # The matrices are scaled by the degrees. Otherwise the noise among vertices of high degree
    # could hide a small block in one graph and not in the other.
    scales = [1.0 / np.sqrt(graph.degrees + graph.degrees.mean()) for graph in graphs]
    matrices = [
        replace(GraphMatrix.augmented(graph), scale=scale)
        for graph, scale in zip(graphs, scales, strict=True)
    ]
    spectra = [
        dominant_eigenpairs(matrix, choose_dimension(graph, dim), LOOSE)[0]
        for graph, matrix in zip(graphs, matrices, strict=True)
    ]
    positive = max(int(np.sum(values >= 0)) for values in spectra)
    negative = max(int(np.sum(values < 0)) for values in spectra)
    fewest_vertices = min(graph.n for graph in graphs)
    positive = min(positive, fewest_vertices)
    negative = min(negative, fewest_vertices - positive)
    signs = np.repeat([1.0, -1.0], [positive, negative])
    positions = []
    for graph, matrix, scale in zip(graphs, matrices, scales, strict=True):
        values, vectors = outer_eigenpairs(matrix, positive, negative, LOOSE)
        fitted = vectors * np.sqrt(np.abs(values)) / scale[:, None]
        duals = np.linalg.pinv(fitted * scale[:, None]).T * scale[:, None]
        positions.append(_add_shared_noise(graph, fitted, duals, signs, rng))
    return positions, signs


def _add_shared_noise(
    graph: Graph, positions: Floats, duals: Floats, signs: Floats, rng: np.random.Generator
) -> Floats:
    """Make the errors of the positions behave as if independent, as permutations assume.

    The two ends of an edge share its noise, so the error along the eigenvectors has half the
    variance that independent errors would give it. This draws the other half. `duals` turns a
    matrix into the coordinates of the positions.
    """
    first, second = graph.edges
    columns = zip(signs, positions.T, strict=True)
    chances = sum(sign * column[first] * column[second] for sign, column in columns)
    draws = rng.standard_normal(graph.n_edges) * np.sqrt(1.0 - np.clip(chances, 0.0, 1.0))
    noise = duals.T @ (sparse.coo_array((draws, (first, second)), (graph.n, graph.n)) @ duals)
    return positions + positions @ (noise + noise.T) * signs / 2


def _mean_chance_of_edges(graph: Graph, dim: int | str) -> float:
    """The sum of the squared probabilities over the sum of the probabilities."""
    values = embed(graph, choose_dimension(graph, dim)).eigenvalues
    return min(float(values @ values) / (2 * graph.n_edges) * (graph.n - 1) / graph.n, 1.0)
