"""Block models: ways to group the vertices, and a sampler for any grouping."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from netboot._util.arrays import Floats, Ints, divide_or_zero
from netboot.compiled.block_swaps import swap_blocks
from netboot.core.draw import Draw
from netboot.latent.dimension import MAX_DIM
from netboot.latent.embedding import embed
from netboot.network.graph import Graph
from netboot.samplers.low_rank import EdgeModel
from netboot.samplers.sampler import resample

MAX_BLOCKS = 256
_SWAPS_FOR_EACH_VERTEX, _MAX_SWAPS = 200, 4_000_000
_CLUSTERING_SAMPLE = 5000


@dataclass(frozen=True, eq=False)
class BlockSampler:
    """Draws vertices with replacement, and edges from the densities between their blocks."""

    edges: EdgeModel

    @classmethod
    def fit(cls, graph: Graph, blocks: Ints, degree_corrected: bool = False) -> Self:
        """`blocks` numbers the groups from 0, and leaves none empty."""
        factors = np.ones(graph.n)
        if degree_corrected:
            means = np.bincount(blocks, graph.degrees) / np.bincount(blocks)
            factors = graph.degrees / np.where(means > 0, means, 1.0)[blocks]
        arcs = _indicators(blocks).T @ neighbours_by_block(graph, blocks)
        densities = arcs.toarray() * _per_pair(blocks, factors)
        return cls(EdgeModel.from_blocks(densities, blocks, factors))

    def draw(self, key: np.uint64) -> Draw:
        n = len(self.edges.positions)
        origin = resample(key, n, n)
        return Draw(self.edges.draw(key, origin), origin)


def neighbours_by_block(graph: Graph, blocks: Ints) -> sparse.csr_array:
    return graph.to_sparse() @ _indicators(blocks)


def histogram_blocks(graph: Graph, k: int, rng: np.random.Generator) -> Ints:
    """k groups of equal size whose densities fit the edges well, by least squares.

    The best fit is intractable. So pairs of vertices are swapped while that helps, from one start
    by degree and one by spectral position, and the better result is kept.
    """
    n = graph.n
    slots = np.arange(n) * k // n
    positions = embed(graph, min(k, MAX_DIM, n - 1)).positions
    orders = np.argsort(graph.degrees, kind="stable"), _bisected(positions, np.arange(n), slots)
    proposals = rng.integers(n, size=(min(_SWAPS_FOR_EACH_VERTEX * n, _MAX_SWAPS), 2))
    weights = _per_pair(slots, np.ones(n))
    fits = []
    for order in orders:
        blocks = slots[np.argsort(order)]
        towards = neighbours_by_block(graph, blocks)
        arcs = (_indicators(blocks).T @ towards).toarray("C")
        counts = towards.astype(np.int32).toarray()
        swap_blocks(*graph.csr, proposals, blocks, counts, arcs, weights)
        fits.append((np.sum(weights * arcs**2), blocks))
    return max(fits, key=lambda fit: fit[0])[1]


def clustered_blocks(positions: Floats, by_direction: bool, rng: np.random.Generator) -> Ints:
    """At most one group for each dimension, by k-means on the positions or their directions."""
    from scipy.cluster.vq import kmeans, vq

    n, k = positions.shape
    lengths = np.linalg.norm(positions, axis=1, keepdims=True)
    points = positions / (np.where(lengths > 0, lengths, 1.0) if by_direction else lengths.mean())
    centres, _ = kmeans(points[rng.permutation(n)[:_CLUSTERING_SAMPLE]], k, rng=rng)
    return np.unique(vq(points, centres)[0], return_inverse=True)[1]


def _bisected(positions: Floats, vertices: Ints, slots: Ints) -> Ints:
    """Order the vertices so that those in one slot lie close, by halving along the longest axis."""
    if slots[0] == slots[-1]:
        return vertices
    centred = positions[vertices] - positions[vertices].mean(axis=0)
    longest = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    vertices = vertices[np.argsort(centred @ longest, kind="stable")]
    cut = np.searchsorted(slots, (slots[0] + slots[-1] + 1) // 2)
    halves = slice(cut), slice(cut, None)
    return np.concatenate([_bisected(positions, vertices[half], slots[half]) for half in halves])


def _indicators(blocks: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(blocks)), blocks, np.arange(len(blocks) + 1)))


def _per_pair(blocks: Ints, factors: Floats) -> Floats:
    """One over the weighted number of ordered pairs between each two blocks, or 0 if none."""
    sizes = np.bincount(blocks, factors)
    pairs = np.outer(sizes, sizes) - np.diag(np.bincount(blocks, factors**2))
    return divide_or_zero(1.0, pairs)
