"""What every way of drawing a graph has in common."""

import zlib
from typing import Any, Protocol

import numpy as np

from netboot._util.arrays import Bits, Ints
from netboot._util.seeds import Seed
from netboot.compiled import sampling, streams
from netboot.core.draw import Draw
from netboot.network.graph import Graph


class Sampler(Protocol):
    def draw(self, key: np.uint64) -> Draw:
        """A graph that depends on the key alone."""


class LatentModel(Protocol):
    """A model of the edge probabilities, fitted to one graph."""

    def sampler(self, n_nodes: int | None) -> Sampler:
        """A sampler on `n_nodes` resampled vertices, or with None, on the observed ones."""

    def diagnostics(self) -> dict[str, Any]:
        """Numbers, text, arrays and tables that describe the fit, or functions that give them."""


def resample(key: np.uint64, n: int, size: int) -> Ints:
    """The vertices of one replicate. Every method gets the same ones from the same key."""
    vertices = np.empty(size, np.int64)
    sampling.draw_vertices(key, n, vertices)
    return vertices


def resample_strata(key: np.uint64, graph: Graph, size: int) -> Ints:
    """The vertices of one replicate of any kind. Each mode keeps its share, and rows come first."""
    if graph.modes is None:
        return resample(key, graph.n, size)
    keys, sizes = (key, subkey(key, "columns")), split_size(graph, size)
    parts = zip(keys, graph.by_mode, sizes, strict=True)
    return np.concatenate([own[resample(each, len(own), count)] for each, own, count in parts])


def split_size(graph: Graph, size: int) -> tuple[int, ...]:
    """A number of vertices, divided between the modes as the graph's own are."""
    if graph.modes is None:
        return (size,)
    if size < 2:
        raise ValueError(f"A two-mode network needs a vertex of each mode; got {size} in all.")
    rows = min(max(round(size * graph.sizes[0] / graph.n), 1), size - 1)
    return rows, size - rows


def subkey(key: np.uint64, purpose: str) -> np.uint64:
    """A key for an independent stream of random numbers within the same replicate."""
    return np.uint64(streams.derive_key(key, zlib.crc32(purpose.encode())))


def fixed_keys(count: int) -> Bits:
    """Keys for the draws that fit a model, which must not depend on the user's seed."""
    return Seed(0).keys(range(count), "model")
