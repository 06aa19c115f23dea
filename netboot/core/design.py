"""How the data were collected, which decides what may be deleted and what an interval is for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.seeds import Seed
from netboot.compiled.dyads import add_across_arcs
from netboot.network.graph import Graph

# Colours from three steps away tell apart nearly all vertices that are not interchangeable.
_ROUNDS = 3
# Beyond this many edges, it hardly matters which vertices share a group.
_MAX_COLOURED = 1_000_000


@dataclass(frozen=True, eq=False)
class Design:
    """The exchangeable units of a network, and which of them a new study would draw anew.

    Which units are deleted together depends on the graph's structure alone. So neither the seed nor
    the order of the vertices changes a model-free standard error.

    Attributes
    ----------
    share : the share of a finite population that the vertices are, or 0 if it is infinite.
    keeps_vertices : whether the target holds the vertices fixed, and redraws only the edges.
    """

    graph: Graph
    share: float = 0.0
    keeps_vertices: bool = False

    @property
    def strata(self) -> list[Ints]:
        """The sets of exchangeable units. Each mode of a network was sampled on its own."""
        return self.graph.strata

    @property
    def n_known_pairs(self) -> int:
        """The number of pairs of vertices, ordered if directed, whose tie was observed."""
        return self.graph.n_pairs

    @property
    def target(self) -> str:
        """What an interval is for, as results name it."""
        if self.share:
            return "whole network"
        return "conditional" if self.keeps_vertices else "population"

    @staticmethod
    def stream(purpose: str, index: int = 0) -> np.random.Generator:
        return Seed(0).stream(purpose, index)

    @cached_property
    def shuffled(self) -> list[Ints]:
        """Each stratum in a haphazard order, which relabelling the graph does not change."""
        strata = self.strata
        if self.graph.n_edges <= _MAX_COLOURED:
            colours = _structural_colours(self.graph)
            strata = [each[np.argsort(colours[each], kind="stable")] for each in strata]
        return list(map(self.stream("groups").permutation, strata))

    def groups(self, count: int) -> list[Ints]:
        """At most `count` groups, single vertices if possible: a table for each stratum.

        The last row wraps round to fill itself. A statistic that depends on n would otherwise take
        the difference in size for variation.
        """
        each = count if self.graph.n <= count else count // len(self.strata)
        sizes = [-(-len(stratum) // each) for stratum in self.strata]
        return [
            np.resize(order, (-(-len(order) // size), size))
            for order, size in zip(self.shuffled, sizes, strict=True)
        ]

    def folds(self, n_folds: int, count: int) -> list[Ints]:
        """`count` sets of equal size: the folds of one partition of each stratum after another.

        Each vertex is then in as many as any other, so that no hub is missed.
        """
        stream = self.stream("folds", n_folds)
        sets: list[Ints] = []
        while len(sets) < count:
            orders = map(stream.permutation, self.shuffled)
            tables = [np.resize(order, (n_folds, -(-len(order) // n_folds))) for order in orders]
            sets += list(np.hstack(tables))
        return sets[:count]

    def extremes(self, influence: Floats, n_folds: int) -> list[Ints]:
        """Two sets of the size of a fold: of the least influence, and of the most."""
        # Rounding errors depend on the order of the vertices, and must not break ties.
        rounded = np.round(influence / (np.abs(influence).max() or 1.0), 9)
        ranked = [each[np.argsort(rounded[each], kind="stable")] for each in self.shuffled]
        return [
            np.concatenate([each[::step][: -(-len(each) // n_folds)] for each in ranked])
            for step in (1, -1)
        ]

    def pool(self, influence: Floats, count: int) -> Floats:
        """Sum vertices' influence within `groups(count)`, unless it is already that short."""
        if len(influence) <= count:
            return influence
        sums = [influence[groups].sum(axis=1) for groups in self.groups(count)]
        return np.concatenate([each - each.mean() for each in sums])

    def standardize(self, changes: Floats) -> Floats:
        """Influence whose squares sum to the jackknife variance, from each deletion's change."""
        influence = np.empty(len(changes))
        for stratum in self.strata:
            own = changes[stratum]
            influence[stratum] = (own - own.mean()) * np.sqrt(1 - 1 / len(stratum))
        return influence


def _structural_colours(graph: Graph) -> Ints:
    """Weisfeiler and Leman's colour refinement, with sums of hashes for sets of colours."""
    colours = _hashed(np.zeros(graph.n) if graph.modes is None else graph.modes)
    for _ in range(_ROUNDS + 1):
        around = 5 * colours
        add_across_arcs(*graph.edges, colours, colours * (1 + 2 * graph.directed), around)
        colours = _hashed(around)
    return colours


def _hashed(numbers: np.ndarray) -> Ints:
    """Whole numbers, scrambled to 28 bits so that their sums cannot overflow."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(36)).astype(np.int64)
