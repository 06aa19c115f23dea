"""Drawing the direction of each drawn edge, and the observed edge whose values it copies."""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import kernel
from netboot.compiled.sampling import row_product
from netboot.compiled.streams import random_word, uniform


@kernel
def pair_products(left: Floats, right: Floats, tails: Ints, heads: Ints, products: Floats) -> None:
    for pair in range(len(tails)):
        products[pair] = row_product(left, right, np.uint32(tails[pair]), np.uint32(heads[pair]))


@kernel
def draw_arcs(
    key: np.uint64,
    senders: Floats,
    receivers: Floats,
    coupling: float,
    first: Ints,
    second: Ints,
    one_way: Ints,
    mutual: Ints,
) -> tuple[int, int]:
    """Give each candidate pair no arc, one or both; return the numbers of the last two.

    A pair with arc probabilities p and q was a candidate with probability min(p + q, 1). From a
    coupling of -1 to 1, both arcs keep their probabilities, and go from the least overlap through
    independence to the most. Beyond, p and q themselves move: at -2 no arc is returned, at 2 all.
    """
    towards_most, towards_least = min(max(coupling, 0.0), 1.0), min(max(-coupling, 0.0), 1.0)
    evened, thinned = max(coupling - 1, 0.0) / 2, max(-coupling - 1, 0.0)
    n_one_way, n_mutual = 0, 0
    for pair in range(len(first)):
        u, v = np.uint32(first[pair]), np.uint32(second[pair])
        forth = row_product(senders, receivers, u, v)
        back = row_product(senders, receivers, v, u)
        total = forth + back
        p, q = min(max(forth, 0.0), total, 1.0), min(max(back, 0.0), total, 1.0)
        p, q = p + evened * (q - p), q + evened * (p - q)
        if thinned:
            factor = 1 - thinned * (1 - 1 / max(p + q, 1.0))
            p, q = p * factor, q * factor
        both = p * q
        both += towards_most * (min(p, q) - both) + towards_least * (max(p + q - 1, 0.0) - both)
        draw = uniform(key, pair) * min(total, 1.0)
        mutual[0, np.uint64(n_mutual)], mutual[1, np.uint64(n_mutual)] = u, v
        n_mutual += draw < both
        tail = u if draw < p else v
        one_way[0, np.uint64(n_one_way)], one_way[1, np.uint64(n_one_way)] = tail, u ^ v ^ tail
        n_one_way += (both <= draw) & (draw < p + q - both)
    return n_one_way, n_mutual


@kernel
def pick_donors(
    key: np.uint64,
    levels: Floats,
    lowest: float,
    step: float,
    blur: float,
    ranks: Floats,
    window: float,
    donors: Ints,
    picked: Ints,
) -> None:
    """For each drawn pair, pick a donor: an observed edge whose fitted level has a similar rank.

    The pair's level gets uniform noise of up to `blur`. Its rank among the `donors` is interpolated
    in `ranks`, which tabulates levels from `lowest` at even steps, and moves by up to `window`.
    """
    count, last, per_step = len(donors), len(ranks) - 1.001, 1 / step
    for pair in range(len(levels)):
        word = random_word(key, pair)
        first = np.int64(word >> np.uint64(32)) * 2.0**-31 - 1
        second = np.int64(word & np.uint64(0xFFFFFFFF)) * 2.0**-31 - 1
        place = min(max((levels[pair] - lowest + blur * first) * per_step, 0.0), last)
        knot = np.uint32(place)
        rank = ranks[knot] + (place - knot) * (ranks[knot + 1] - ranks[knot])
        # Reflecting at both ends leaves every donor as likely as every other.
        rank = count - abs(count - abs(rank + window * second))
        picked[pair] = min(int(rank), count - 1)
    for pair in range(len(levels)):  # Without this look-up, the loop above vectorises.
        picked[pair] = donors[np.uint64(picked[pair])]
