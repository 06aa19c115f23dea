"""Sums over distinct vertices, rewritten as sums in which vertices may repeat.

The latter (homomorphism sums) factorise at cut vertices, so they are cheap. Möbius inversion over
the partitions of a motif's vertices gives the former as a signed sum of the latter, one for each
quotient: the multigraph in which each part of the partition has become one vertex.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple, TypeAlias

from netboot.motifs.motif import Edges, Motif, components


class Block(NamedTuple):
    """A piece without cut vertices, rooted at its vertex 0. Edges may repeat."""

    edges: Edges
    hanging: tuple["Pattern", ...]  # What is attached at vertices 1, 2 and so on.


class Pattern(NamedTuple):
    """A rooted multigraph, taken apart at its cut vertices."""

    merged: int  # How many of the motif's vertices the root stands for.
    loops: int
    blocks: tuple[Block, ...]
    detached: tuple["Pattern", ...]  # The components that do not hold the root.


Expansion: TypeAlias = tuple[tuple[Pattern, int], ...]

POINT = Pattern(1, 0, (), ())


@cache
def expansion(motif: Motif, *, per_vertex: bool, simple: bool) -> Expansion:
    """The patterns and coefficients whose sum counts each copy once for each automorphism.

    With `per_vertex`, fixing the root at a vertex gives the copies that contain it. Otherwise the
    root is summed over too. `simple` is for a 0/1 matrix with a zero diagonal, in which loops
    vanish and repeated edges count once.
    """
    coefficients: Counter[Pattern] = Counter()
    for part_of in _partitions(motif.order):
        sizes = tuple(Counter(part_of).values())
        edges = _relabel(motif.edges, dict(enumerate(part_of)))
        if simple and any(a == b for a, b in edges):
            continue
        moebius = math.prod((-1) ** (size - 1) * math.factorial(size - 1) for size in sizes)
        vertices = set(part_of)
        quotient = (tuple(set(edges)), (1,) * len(sizes)) if simple else (edges, sizes)
        if per_vertex:
            for root in vertices:
                coefficients[_rooted(*quotient, vertices, root)] += moebius * sizes[root]
        else:
            coefficients[_unrooted(*quotient, vertices)] += moebius
    return tuple(coefficients.items())


def blocks_within(pattern: Pattern) -> Iterator[Block]:
    """Every block of the pattern, however deep."""
    for block in pattern.blocks:
        yield block
        for hanging in block.hanging:
            yield from blocks_within(hanging)
    for detached in pattern.detached:
        yield from blocks_within(detached)


def _partitions(order: int) -> list[tuple[int, ...]]:
    """Each set partition, as the part of each vertex, with parts numbered as they first appear."""
    found: list[tuple[int, ...]] = [(0,)]
    for _ in range(order - 1):
        found = [(*start, part) for start in found for part in range(max(start) + 2)]
    return found


def _relabel(edges: Edges, labels: dict[int, int]) -> Edges:
    """The edges among the labelled vertices, under their new labels, sorted."""
    kept = ((labels[a], labels[b]) for a, b in edges if a in labels and b in labels)
    return tuple(sorted((a, b) if a < b else (b, a) for a, b in kept))


def _unrooted(edges: Edges, sizes: tuple[int, ...], vertices: set[int]) -> Pattern:
    """Root at a vertex of the highest degree, where the pattern falls into the smallest pieces."""
    degrees = {v: sum(v in edge for edge in edges if edge[0] != edge[1]) for v in vertices}
    highest = max(degrees.values())
    return min(_rooted(edges, sizes, vertices, v) for v in vertices if degrees[v] == highest)


def _rooted(edges: Edges, sizes: tuple[int, ...], vertices: set[int], root: int) -> Pattern:
    neighbours = {a + b - root for a, b in edges if root in (a, b)}
    blocks, detached = [], []
    for part in components(vertices - {root}, edges):
        if part & neighbours:
            blocks.append(_block(edges, sizes, part, root))
        else:
            detached.append(_unrooted(edges, sizes, part))
    loops = edges.count((root, root))
    return Pattern(sizes[root], loops, tuple(sorted(blocks)), tuple(sorted(detached)))


def _block(edges: Edges, sizes: tuple[int, ...], branch: set[int], root: int) -> Block:
    """The block that joins a branch to the root, labelled canonically so that work is shared."""
    behind = {
        cut: {
            vertex
            for part in components((branch | {root}) - {cut}, edges)
            if root not in part
            for vertex in part
        }
        for cut in branch
    }
    core = branch.difference(*behind.values())
    hanging = {vertex: _rooted(edges, sizes, behind[vertex] | {vertex}, vertex) for vertex in core}
    links = tuple((a, b) for a, b in edges if a != b)
    return min(
        Block(
            _relabel(links, {vertex: label for label, vertex in enumerate((root, *order))}),
            tuple(hanging[vertex] for vertex in order),
        )
        for order in permutations(core)
    )
