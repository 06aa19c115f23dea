"""A case-control sample of a graph's pairs: all edges, and a weighted sample of the other pairs.

Raftery, Niu, Hoff and Yeung (2012) fit latent space models to such a sample.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot._util.progress import resume
from netboot.compiled import short_paths
from netboot.network.graph import Graph

# Paths through the largest hubs are not counted if that would take more steps than these allow.
_STEPS_FOR_EACH_EDGE, _STEPS_ALWAYS = 3000, 2e9
_BUFFER = 2**20


@dataclass(frozen=True, eq=False)
class PairSample:
    """Pairs of an undirected graph. Those that short paths join are the likeliest to be sampled.

    Attributes
    ----------
    states : 0, `short_paths.EDGE` or `short_paths.HELD_OUT`.
    weights : one over each pair's chance of being sampled.
    paths : four rows: the count and the flow of the paths of two edges, and of three. None of
        them uses the pair's own edge. A path's flow is one over its inner vertices' degrees.
    """

    graph: Graph
    first: Ints
    second: Ints
    states: Ints
    weights: Floats
    paths: Floats

    @classmethod
    def of(
        cls, graph: Graph, size: float, held_out: Graph | None = None, row_share: float = 1.0
    ) -> Self:
        """Sample at most about `size` pairs, whose first vertex is in a random `row_share`."""
        n, rng = graph.n, np.random.default_rng(0)
        rows = np.flatnonzero(rng.random(n) < row_share)
        # A pair's chance is the rate times the sum of its two flows and its Chung–Lu probability.
        # Over all pairs, each of those three adds up to about the number of edges.
        rate = size / (3 * graph.n_edges + n)
        if graph.n_pairs <= size:
            rate = 2.0 * (2 * graph.n_edges + n)  # Even two isolates then have a chance above 1.
        held_out = held_out or Graph.from_csr(np.zeros(n + 1, np.int64), np.zeros(0, np.int32))
        passes, key = _longest_paths(graph), rng.bit_generator.random_raw(1)[0]
        is_open = passes >= 3
        onward = graph.to_sparse() @ np.column_stack([is_open, is_open / graph.degrees.clip(1)])
        modes = np.zeros(0, bool) if graph.modes is None else graph.modes
        found = np.empty((3, _BUFFER + n), np.int32)
        values = np.empty((5, _BUFFER + n), np.float32)
        inputs: tuple[Any, ...] = key, rows, *graph.csr, *held_out.csr, passes, onward, modes, rate
        inputs += found, values
        blocks = []

        def work(first: int) -> int:
            done, count = short_paths.sample_pairs(first, *inputs)
            blocks.append((found[:, :count].copy(), values[:, :count].copy()))
            return done

        resume(work, len(rows), "paths")
        (first, second, states), table = map(np.hstack, zip(*blocks, strict=True))
        return cls(graph, first, second, states.astype(np.uint8), table[0].copy(), table[1:])

    def __len__(self) -> int:
        return len(self.first)

    @property
    def is_edge(self) -> Flags:
        return self.states == short_paths.EDGE

    @property
    def is_held_out(self) -> Flags:
        return self.states == short_paths.HELD_OUT

    @cached_property
    def is_far(self) -> Flags:
        """Whether no path of up to three edges joins the pair, not even an edge of its own."""
        return ~self.is_edge & (self.paths[0] + self.paths[2] == 0)

    def __getitem__(self, which: Ints | slice) -> Self:
        ends, states = (self.first[which], self.second[which]), self.states[which]
        return type(self)(self.graph, *ends, states, self.weights[which], self.paths[:, which])

    def chung_lu(self) -> Floats:
        """Each pair's probability from the degrees alone, before any clipping."""
        graph, sizes = self.graph, (self.graph.degrees + 0.5).astype(np.float32)
        totals = [sizes[stratum].sum() for stratum in graph.by_mode]
        all_pairs = totals[0] ** 2 / 2 if graph.modes is None else totals[0] * totals[1]
        return sizes[self.first] * sizes[self.second] * np.float32(graph.n_edges / all_pairs)

    def thinned(self, is_case: Flags, controls_each: float, most_cases: float = np.inf) -> Self:
        """A sample of at most `most_cases` cases, and `controls_each` other pairs for each case."""
        masses = (self.chung_lu() + self.paths[1] + self.paths[3]) * self.weights
        scale = controls_each * is_case.sum() / max(masses[~is_case].sum(), 1e-9)
        chances = np.where(is_case, 1, np.minimum(scale * masses, 1))
        chances *= min(most_cases / max(is_case.sum(), 1), 1.0)
        kept = np.flatnonzero(np.diff(np.floor(np.cumsum(chances, dtype=float)), prepend=0))
        sample = self[kept]
        sample.weights[:] /= chances[kept]
        return sample


def _longest_paths(graph: Graph) -> Ints:
    """For each vertex, the most edges that a counted path has on leaving it: 3, or less at hubs."""
    degrees = graph.degrees.astype(float)
    budget = _STEPS_FOR_EACH_EDGE * graph.n_edges + _STEPS_ALWAYS
    order = np.argsort(degrees, kind="stable")

    def affordable(costs: Floats) -> Flags:
        beyond = np.searchsorted(np.cumsum(costs[order]), budget)
        return degrees < (degrees[order[beyond]] if beyond < graph.n else np.inf)

    in_two = affordable(degrees**2)
    visits = np.minimum(graph.to_sparse() @ (degrees * in_two), graph.n)
    return (1 + in_two + (in_two & affordable(visits * degrees))).astype(np.uint8)
