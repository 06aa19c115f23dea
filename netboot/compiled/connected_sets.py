"""Wernicke's (2006) RAND-ESU, which samples all connected vertex sets of one size equally."""

import numpy as np

from netboot._util.arrays import Bits, Floats, Ints
from netboot.compiled.jit import kernel
from netboot.compiled.pacing import run_paced
from netboot.compiled.streams import uniform

_STEPS_FOR_A_DRAW = 10


def sample_connected_sets(
    keys: Bits,
    indptr: Ints,
    indices: Ints,
    order: int,
    chance: float,
    copies: Floats,
    shares: Floats,
) -> None:
    """For each key, walk the tree of connected sets and follow each branch with this chance.

    A set that is reached adds its row of `copies` to its members' rows of `shares`. The row's
    number has bit b (b - 1) / 2 + a set if members a < b are joined.
    """
    n = len(indptr) - 1
    walk = np.zeros(n, np.uint8), np.zeros(n, np.int32), np.zeros((4, order + 1), np.int64)
    paused = np.array([-1, 0])
    arguments = keys, indptr, indices, order, chance, copies, shares, walk, paused
    run_paced(_walk_from, len(keys), "sampling subgraphs", *arguments)


@kernel
def _walk_from(
    keys: Bits,
    indptr: Ints,
    indices: Ints,
    order: int,
    chance: float,
    copies: Floats,
    shares: Floats,
    walk: tuple[Ints, Ints, Ints],
    paused: Ints,
    start: int,
    budget: int,
) -> int:
    """One key's walk may be long, so `walk` and `paused` keep its place from call to call."""
    n, steps = len(indptr) - 1, 0
    scale = 1 / np.log1p(-chance)
    joined_to, candidates, levels = walk  # `joined_to` has a bit for each member of the set.
    members, codes, places, ends = levels[0], levels[1], levels[2], levels[3]
    size, counter = paused[0], paused[1]
    for index in range(start, len(keys)):
        key = keys[index]
        if size < 0:
            size, counter = 0, 0
            places[0], ends[0] = -1, n
        while size >= 0:
            if steps > budget:
                paused[0], paused[1] = size, counter
                return index
            counter += 1
            steps += _STEPS_FOR_A_DRAW
            places[size] += 1 + int(min(np.log(1 - uniform(key, counter)) * scale, n))
            if places[size] >= ends[size]:
                size -= 1
                if size >= 0:
                    for slot in range(indptr[members[size]], indptr[members[size] + 1]):
                        joined_to[np.uint32(indices[np.uint64(slot)])] &= ~(1 << size)
                continue
            vertex = candidates[places[size]] if size else places[0]
            members[size] = vertex
            codes[size + 1] = codes[size] | np.int64(joined_to[vertex]) << size * (size - 1) // 2
            if size + 1 == order:
                for member in range(order):
                    for motif in range(copies.shape[1]):
                        shares[members[member], motif] += copies[codes[order], motif]
                continue
            # A child inherits the later candidates, and adds those that only its vertex reaches.
            place, end = (places[size], ends[size]) if size else (-1, 0)
            for slot in range(indptr[vertex], indptr[vertex + 1]):
                other = np.uint32(indices[np.uint64(slot)])
                candidates[np.uint64(end)] = other
                end += (joined_to[other] == 0) & (other > members[0])
                joined_to[other] |= 1 << size
            steps += indptr[vertex + 1] - indptr[vertex]
            size += 1
            places[size], ends[size] = place, end
    return len(keys)
