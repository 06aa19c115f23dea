"""The graphs on 2 to 5 vertices whose copies are counted, and how their densities relate."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations
from typing import TypeAlias

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.checks import check_integer

Edges: TypeAlias = tuple[tuple[int, int], ...]

MAX_ORDER = 5

NAMED_EDGES: dict[str, Edges] = {
    **{f"K{order}": tuple(combinations(range(order), 2)) for order in (2, 3, 4, 5)},
    **{f"P{order}": tuple((v - 1, v) for v in range(1, order)) for order in (3, 4, 5)},
    **{f"C{order}": tuple((v, (v + 1) % order) for v in range(order)) for order in (4, 5)},
    **{f"star{leaves}": tuple((0, v + 1) for v in range(leaves)) for leaves in (3, 4)},
    "paw": ((0, 1), (0, 2), (1, 2), (0, 3)),
    "diamond": ((0, 1), (0, 2), (1, 2), (0, 3), (1, 3)),
}


@dataclass(frozen=True, order=True)
class Motif:
    """A graph on the vertices 0 to `order` - 1, relabelled so that isomorphic ones are equal."""

    order: int
    edges: Edges

    def __post_init__(self) -> None:
        object.__setattr__(self, "edges", _labellings(self.order, tuple(self.edges))[0])

    @classmethod
    def parse(cls, shape: object, order: int | None = None) -> "Motif":
        """Read a name or an edge list; `order` adds isolated vertices up to that many in all."""
        if isinstance(shape, Motif):
            seen, edges = shape.order, shape.edges
        else:
            edges = _numbered(_named(shape) if isinstance(shape, str) else shape)
            seen = len(vertices_of(edges))
        order = seen if order is None else check_integer("order", order, minimum=max(seen, 2))
        if order == 0:
            raise ValueError("The subgraph has no edges; give its number of vertices as order=.")
        if order > MAX_ORDER:
            raise ValueError(
                f"A subgraph can have at most {MAX_ORDER} vertices; this one has {order}. "
                "Count larger ones with a function of your own."
            )
        return cls(order, edges)

    def __str__(self) -> str:
        names = (name for name in NAMED_EDGES if Motif.parse(name) == self)
        return next(names, str(list(self.edges)))

    @property
    def n_automorphisms(self) -> int:
        return math.factorial(self.order) // len(_labellings(self.order, self.edges))

    @property
    def is_forest_or_cycle(self) -> bool:
        """Whether the limit theorem for sparse networks covers it, isolated vertices aside."""
        is_forest = len(self.edges) == self.order - len(components(range(self.order), self.edges))
        # Five vertices are too few for two disjoint cycles.
        return is_forest or set(Counter(v for edge in self.edges for v in edge).values()) == {2}

    def copies_in_complete(self, n: int) -> int:
        """The number of copies in the complete graph on n vertices."""
        return math.perm(n, self.order) // self.n_automorphisms

    def kernel(self, probabilities: Floats) -> Floats:
        """Average the product over edges across labellings, for (k, order, order) probabilities."""
        by_pair = np.ascontiguousarray(np.moveaxis(probabilities, 0, -1), dtype=np.float64)
        labellings = _labellings(self.order, self.edges)
        total = np.zeros(len(probabilities))
        for edges in labellings:
            total += math.prod(by_pair[edge] for edge in edges)
        return total / len(labellings)


def vertices_of(edges: Edges) -> set[int]:
    """The vertices that the edges touch."""
    return {vertex for edge in edges for vertex in edge}


def components(vertices: Iterable[int], edges: Edges) -> list[set[int]]:
    """The connected components of the subgraph that the vertices induce."""
    part_of = {vertex: {vertex} for vertex in vertices}
    for a, b in edges:
        if a in part_of and b in part_of:
            joined = part_of[a] | part_of[b]
            part_of.update(dict.fromkeys(joined, joined))
    return [part for vertex, part in part_of.items() if vertex == min(part)]


def density_expansion(motif: Motif, induced: bool) -> tuple[float, dict[Motif, float]]:
    """Write a density as a constant plus multiples of non-induced densities.

    The motifs that come back have no isolated vertices, which leave such a density unchanged.
    """
    constant, coefficients = _expansion(motif, induced)
    return constant, dict(coefficients)


@cache
def _expansion(motif: Motif, induced: bool) -> tuple[float, Mapping[Motif, float]]:
    """Inclusion and exclusion over the pairs that an induced copy must leave unjoined."""
    pairs = combinations(range(motif.order), 2)
    absent = [pair for pair in pairs if pair not in motif.edges] if induced else []
    scale = motif.copies_in_complete(motif.order) if induced else 1
    by_code: Counter[int] = Counter()
    for size in range(len(absent) + 1):
        for added in combinations(absent, size):
            by_code[int(_codes(motif.order, motif.edges + added).min())] += (-1) ** size * scale
    constant = float(by_code.pop(0, 0))
    return constant, {
        Motif.parse(_decode(motif.order, code)): float(value) for code, value in by_code.items()
    }


@cache
def _pair_bits(order: int) -> Ints:
    """The bit that stands for the pair (a, b) under each relabelling: shape (a, b, order!)."""
    bits = np.zeros((order, order), dtype=np.int64)
    bits[np.triu_indices(order, 1)] = 1 << np.arange(math.comb(order, 2))
    labels = np.array(list(permutations(range(order)))).T
    return (bits + bits.T)[labels[:, None], labels[None, :]]


def _codes(order: int, edges: Edges) -> Ints:
    """The edge set as a bit mask, under each relabelling."""
    first, second = np.array(edges, dtype=np.intp).reshape(-1, 2).T
    return np.bitwise_or.reduce(_pair_bits(order)[first, second], axis=0)


def _decode(order: int, code: int) -> Edges:
    return tuple(pair for bit, pair in enumerate(combinations(range(order), 2)) if code >> bit & 1)


@cache
def _labellings(order: int, edges: Edges) -> tuple[Edges, ...]:
    """The distinct edge sets isomorphic to this one. The first is the canonical one."""
    return tuple(_decode(order, code) for code in sorted(set(_codes(order, edges).tolist())))


def _named(name: str) -> Edges:
    if name not in NAMED_EDGES:
        raise ValueError(
            f"Unknown subgraph {name!r}. Use one of {', '.join(NAMED_EDGES)}, "
            "or an edge list such as [(0, 1), (1, 2)]."
        )
    return NAMED_EDGES[name]


def _numbered(edge_list: object) -> Edges:
    """Replace the labels of an edge list by 0, 1, 2 and so on."""
    if not isinstance(edge_list, Iterable):
        raise TypeError(
            "A subgraph is a name such as 'K3' or an edge list such as [(0, 1), (1, 2)]; "
            f"got {edge_list!r}."
        )
    numbers: dict[Hashable, int] = {}
    edges = []
    for edge in edge_list:
        ends = tuple(edge) if isinstance(edge, Iterable) and not isinstance(edge, str) else ()
        if len(ends) != 2 or not all(isinstance(end, Hashable) for end in ends):
            raise ValueError(
                f"Each edge of a subgraph is a pair of vertex labels, such as (0, 1); got {edge!r}."
            )
        first, second = (numbers.setdefault(end, len(numbers)) for end in ends)
        if first == second:
            raise ValueError(f"A subgraph cannot have loops; remove the edge {edge!r}.")
        edges.append((first, second))
    return tuple(edges)


EDGE = Motif.parse("K2")
P3 = Motif.parse("P3")
K3 = Motif.parse("K3")
P4 = Motif.parse("P4")
STAR3 = Motif.parse("star3")
STAR4 = Motif.parse("star4")
C4 = Motif.parse("C4")
DIAMOND = Motif.parse("diamond")
