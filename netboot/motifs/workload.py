"""What counting will cost, estimated from degrees and triangles before any of it is done."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.motifs import ranked
from netboot.motifs.homomorphisms import (
    BARE,
    BARE_SQUARE,
    BARE_TRIANGLE,
    bits_find_squares_faster,
    folded,
    folds_within,
)
from netboot.motifs.motif import Motif
from netboot.motifs.quotients import Block, blocks_within, expansion
from netboot.network.graph import Graph

MAX_SECONDS = 60
MAX_HOURS = 2  # This is for all the replicates of a fit together.
MAX_GIGABYTES = 4
BYTES_PER_ARC = 80
# With more vertices than about this, each jump to a vertex waits for memory.
CACHED_VERTICES = 100_000

# For each job, the nanoseconds for each unit of the sizes in `_Sizes` that it grows with.
NANOSECONDS: dict[str, dict[str, float]] = {
    "vertex sum": {"vertices": 6, "calls": 1},
    "neighbour sum": {"arcs": 1, "calls": 1},
    "vertex triangles": {"jumps": 3, "closing_steps": 0.5},
    "ranking": {"jumps": 8, "vertices": 60, "calls": 5},
    "arc sum": {"arcs": 4, "calls": 2},
    "square bits": {"row_pairs": 1},
    "triangle": {"jumps": 4, "closing_steps": 2},
    "loaded triangle": {"jumps": 6, "upward_paths": 1.5, "triangles": 15},
    "square": {"jumps": 8, "lower_paths": 2},
    "loaded square": {"jumps": 20, "lower_paths": 7},
    "clique": {"jumps": 5, "upward_paths": 1, "triangle_words": 3},
    "5-cycle": {"jumps": 10, "lower_paths": 3, "path_extensions": 0.6},
    "5-clique": {"jumps": 5, "upward_paths": 1, "clique_words": 1},
    "near clique": {"jumps": 4, "lower_paths": 2, "tip_steps": 0.5},
    "common neighbours": {"jumps": 4, "branching_paths": 4},
    "among common neighbours": {"jumps": 4, "branching_paths": 5, "inner_steps": 0.5},
}

DIRECT_JOBS = {
    ranked.K23: ("common neighbours",),
    ranked.SUBDIVIDED_K4: ("among common neighbours",),
    ranked.WHEEL: ("among common neighbours",),
    ranked.K5_LESS_EDGE: ("triangle", "clique", "near clique"),
    ranked.EARED_K4: ("triangle", "clique", "near clique"),
    ranked.K5: ("5-clique",),
}


def counting_seconds(graph: Graph, motifs: Iterable[Motif]) -> float:
    """Roughly how long one core takes to count the motifs at each vertex, compilation aside."""
    return _seconds(graph, _jobs(graph, motifs))


def check_affordable(graph: Graph, motifs: Iterable[Motif]) -> None:
    """Refuse motifs that would take too long to count, or too much memory."""
    # Up to 3 vertices, counting costs about as much as estimating would.
    larger = [motif for motif in motifs if motif.order > 3]
    jobs = _jobs(graph, larger)
    arc_bytes = jobs["ranking"] * BYTES_PER_ARC * 2 * graph.n_edges
    gigabytes = (arc_bytes + jobs["vertex sum"] * 8 * graph.n) / 1e9
    if gigabytes > MAX_GIGABYTES:
        excess = f"about {gigabytes:,.1f} GB of memory, and the limit is {MAX_GIGABYTES} GB"
    elif (seconds := _seconds(graph, jobs)) > MAX_SECONDS:
        excess = f"about {seconds:,.0f} seconds, and the limit is {MAX_SECONDS} seconds"
    else:
        return
    raise ValueError(
        f"Counting subgraphs on {max(motif.order for motif in larger)} vertices in this network "
        f"({graph.n:,} vertices, {graph.n_edges:,} edges, largest degree {graph.degrees.max():,}) "
        f"would take {excess}. Ask for a smaller subgraph, for a star or a path with "
        "induced=False (an induced count needs every denser subgraph too), or analyse the "
        "network among a random sample of the vertices."
    )


def check_replicates_affordable(
    graph: Graph, motifs: Iterable[Motif], n_networks: int, way_out: str
) -> None:
    """Refuse to count the motifs in `n_networks` like this one, if that would take hours."""
    if (hours := n_networks * counting_seconds(graph, motifs) / 3600) > MAX_HOURS:
        raise ValueError(
            f"Counting these subgraphs in {n_networks:,} networks would take about {hours:.0f} "
            f"hours of one core, and the limit is {MAX_HOURS}. Lower n_boot, or {way_out}."
        )


def _seconds(graph: Graph, jobs: Counter[str]) -> float:
    sizes = _Sizes(graph)
    return 1e-9 * sum(
        repeats * rate * getattr(sizes, size)
        for job, repeats in jobs.items()
        for size, rate in NANOSECONDS[job].items()
    )


def _jobs(graph: Graph, motifs: Iterable[Motif]) -> Counter[str]:
    """How many times each job is done, given that the motifs share their work."""
    once: set[str] = set()
    blocks: set[Block] = set()
    for motif in motifs:
        if motif in DIRECT_JOBS:
            once.update(("ranking", *DIRECT_JOBS[motif]))
        else:
            for pattern, _ in expansion(motif, per_vertex=True, simple=True):
                blocks.update(blocks_within(pattern))
    jobs: Counter[str] = Counter()
    for side in map(folded, blocks):
        jobs["vertex sum"] += 1
        if side is None:
            once.update(("ranking", "5-cycle"))
        elif side == BARE_TRIANGLE:
            once.add("vertex triangles")
        elif side == BARE_SQUARE and bits_find_squares_faster(graph):
            once.add("square bits")
        elif side.folds:
            once.add("ranking")
            for fold in folds_within(side):
                jobs["arc sum"] += 1
                if fold.sides:
                    jobs[f"loaded {fold.shape}"] += 1
                else:
                    once.add(fold.shape)
        elif side != BARE:
            jobs["neighbour sum"] += 1
    return jobs + Counter(once)


class _Sizes:
    """The numbers of steps that the kernels' loops take on a graph, exactly or roughly."""

    calls = 5_000  # The nanoseconds that Python takes around one call of a kernel.

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.degrees = graph.degrees.astype(np.float64)
        self.vertices = graph.n
        self.arcs = 2 * graph.n_edges
        self.cache_factor = 1 + 3 * graph.n / (graph.n + 3 * CACHED_VERTICES)
        self.jumps = self.arcs * self.cache_factor**2
        self.row_pairs = graph.n**2 / 2 * (graph.n // 512 + 2)

    def _neighbour_sums(self, values: Floats) -> Floats:
        return self.graph.to_sparse() @ values

    @cached_property
    def rank(self) -> Ints:
        return np.argsort(np.argsort(self.graph.degrees, kind="stable"))

    @cached_property
    def upward(self) -> Floats:
        """Each vertex's number of neighbours that rank above it."""
        first, second = self.graph.edges
        lower = np.where(self.rank[first] < self.rank[second], first, second)
        return np.bincount(lower, minlength=self.vertices).astype(np.float64)

    @cached_property
    def lowest_in(self) -> Floats:
        """Roughly how many triangles have each vertex as their lowest."""
        shares = self.graph.triangles * (self.upward / np.maximum(self.degrees, 1)) ** 2
        return shares * self.triangles / max(shares.sum(), 1)

    @cached_property
    def branching(self) -> Floats:
        """Each vertex's number of pairs of neighbours that both have degree 3 or more."""
        counts = self._neighbour_sums((self.degrees >= 3).astype(np.float64))
        return counts * (counts - 1) / 2

    @property
    def triangles(self) -> float:
        return self.graph.triangles.sum() / 3

    @property
    def upward_paths(self) -> float:
        return float(self.upward @ (self.degrees - self.upward))

    @property
    def closing_steps(self) -> float:
        return (
            self.arcs * (self.vertices // 512 + 1) / 2 if self.graph.is_dense else self.upward_paths
        )

    @property
    def lower_paths(self) -> float:
        return float(self.upward @ (self.degrees - self.upward / 2) * self.cache_factor)

    @property
    def path_extensions(self) -> float:
        """For 5-cycles, a vertex's upward arcs are walked from each higher one two steps away."""
        higher = self.vertices - self.rank
        reached = -higher * np.expm1(-self._neighbour_sums(self.upward) / higher)
        return float(reached @ (self.upward + 8) * self.cache_factor**2)

    @property
    def branching_paths(self) -> float:
        """The steps to group paths by their end. No vertex walks its highest neighbour's list."""
        is_branching, highest = self.degrees >= 3, np.zeros(self.vertices, np.int64)
        for ends, others in (self.graph.edges, self.graph.edges[::-1]):
            np.maximum.at(highest, ends, self.rank[others])
        spared = np.bincount(highest[is_branching], minlength=self.vertices)[self.rank]
        counts = self._neighbour_sums(is_branching.astype(np.float64))
        return float((counts - spared) @ counts / 2 * self.cache_factor)

    @property
    def inner_steps(self) -> float:
        """The steps among the common neighbours of pairs that have three or more of them."""
        clustering = self.graph.triangles / np.maximum(self.branching, 1)
        shared = self.degrees * np.maximum(clustering, self.degrees / self.vertices)
        return float((self.branching * np.minimum(shared / 2, 1)) @ self.upward)

    @property
    def tip_steps(self) -> float:
        return float(self.lowest_in @ (self.degrees + 30) + 6 * self.cliques.sum())

    @property
    def triangle_words(self) -> float:
        return float(self.lowest_in @ (self.upward / 64 + 2))

    @property
    def cliques(self) -> Floats:
        """Roughly how many 4-cliques have each vertex as their lowest."""
        closed = np.minimum(2 * self.lowest_in / np.maximum(self.upward, 1) ** 2, 1)
        return self.lowest_in * self.upward * closed**2 / 3

    @property
    def clique_words(self) -> float:
        return float(self.cliques @ (self.upward / 128 + 2) + self.triangle_words)
