"""Denoising: shrink the estimated positions to remove the variance that edge noise added."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from netboot._util.arrays import Floats, Ints
from netboot.latent.embedding import Embedding, embed, representatives
from netboot.network.graph import Graph
from netboot.network.incidence import per_graph

_SAMPLE = 400
_NEGLIGIBLE = 1e-12


def denoise(embedding: Embedding) -> Embedding:
    """Shrink each group of similar positions, so that its covariance loses that of the noise.

    One shrinkage for all vertices would keep the noise inside the blocks of a block model, because
    it is small beside the distance between them. Where there are no blocks, grouping does no harm:
    the total covariance falls by the mean noise for any partition.
    """
    positions = embedding.positions
    if not embedding.eigenvalues.any():
        return embedding
    inverse = np.linalg.pinv(np.diag(embedding.eigenvalues)).diagonal()
    sides = embedding.sides
    groups = [group for side in sides for group in _noisy_groups(embedding, inverse, *side)]
    noise_totals = sum(len(members) * noise.diagonal() for members, noise in groups) / len(sides)
    # Noise of variance s² a row raises an eigenvalue l to l + s²/l (Benaych-Georges and
    # Nadakuditi, 2011), so dividing by the observed one understates the noise.
    inflation = 2.0 / (1.0 + np.sqrt(np.maximum(1.0 - 4.0 * noise_totals * np.abs(inverse), 0.0)))
    shrunk = np.empty_like(positions)
    for members, noise in groups:
        shrunk[members] = _shrink(positions[members], noise * np.outer(inflation, inflation))
    return replace(embedding, positions=shrunk)


def _noisy_groups(
    embedding: Embedding, inverse: Floats, vertices: Ints, others: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """Groups of the vertices, each with the covariance of the noise in its members' positions."""
    positions = embedding.positions[vertices]
    partners, partner_weights = embedding.representatives(others, _SAMPLE)
    # To first order, an edge to j moves a vertex by this much.
    moves = embedding.positions[partners] * inverse
    anchors = representatives(positions, _SAMPLE)[0]
    labels = _group_by_direction(positions * np.sqrt(np.abs(inverse)), anchors)
    for label in np.flatnonzero(np.bincount(labels)):
        members = vertices[labels == label]
        sample, weights = embedding.representatives(members, _SAMPLE)
        probabilities = embedding.inner_products(sample, partners).clip(0.0, 1.0)
        variances = weights @ (probabilities * (1.0 - probabilities)) / weights.sum()
        yield members, (moves.T * (variances * partner_weights)) @ moves


def _group_by_direction(eigenvectors: Floats, candidates: Ints) -> Ints:
    """One group for each dimension, by pivoted QR (Damle, Minden and Ying, 2019)."""
    _, pivots = linalg.qr(eigenvectors[candidates].T, mode="r", pivoting=True)
    anchors = eigenvectors[candidates[pivots[: eigenvectors.shape[1]]]]
    axes, _ = linalg.polar(anchors.T)
    return np.argmax(eigenvectors @ axes, axis=1)


def _shrink(points: Floats, noise: Floats) -> Floats:
    """Move points linearly towards their mean, so that their covariance falls by `noise`."""
    mean = points.mean(axis=0)
    centred = points - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    varying = variances > _NEGLIGIBLE * (variances.sum() + mean @ mean)
    axes, spreads = axes[:, varying], np.sqrt(variances[varying])
    whiten = axes / spreads
    noise_shares, basis = np.linalg.eigh(whiten.T @ noise @ whiten)
    kept = np.sqrt(np.clip(1.0 - noise_shares, 0.0, 1.0))
    return mean + centred @ (whiten @ (basis * kept) @ basis.T @ (axes * spreads).T)


@dataclass(frozen=True)
class Embedder:
    """Embeds a graph as published or with denoising, and keeps the result with the graph."""

    dim: int
    debias: bool
    rough: bool = False

    def __call__(self, graph: Graph) -> Embedding:
        return _denoised(graph, self) if self.debias else self.noisy(graph)

    def noisy(self, graph: Graph) -> Embedding:
        """The positions before any denoising."""
        return _noisy(graph, self)


@per_graph
def _noisy(graph: Graph, embedder: Embedder) -> Embedding:
    dim = min(embedder.dim, graph.n - 1, *graph.sizes)
    return embed(graph, dim, published=not embedder.debias, rough=embedder.rough)


@per_graph
def _denoised(graph: Graph, embedder: Embedder) -> Embedding:
    return denoise(embedder.noisy(graph))
