"""Random vertices, and independent Bernoulli edges with probabilities left[i] · right[j]."""

import numpy as np

from netboot._util.arrays import Bits, Floats, Ints
from netboot.compiled.adjacency import ONE, bits_above
from netboot.compiled.jit import helper, kernel, reduction
from netboot.compiled.streams import BATCH, fill_batch, random_word, uniform

# Multiplying by this moves the lowest bit of each of a word's eight bytes into its top byte.
_GATHER_LOW_BITS = np.uint64(0x0102040810204080)


@reduction
def row_product(left: Floats, right: Floats, i: np.unsignedinteger, j: np.unsignedinteger) -> float:
    """The inner product of row i of `left` and row j of `right`."""
    total = 0.0
    for k in range(left.shape[1]):
        total += left[i, k] * right[j, k]
    return total


@helper
def _vertex(key: np.uint64, slot: int, n: int) -> np.uint64:
    # The key is inverted, because the edges of the same replicate are drawn with the key itself.
    return np.uint64(uniform(~key, slot) * n)


@kernel
def draw_vertices(key: np.uint64, n: int, vertices: Ints) -> None:
    """Independent uniform draws from range(n)."""
    for slot in range(len(vertices)):
        vertices[slot] = _vertex(key, slot, n)


@kernel
def resample_sums(keys: Bits, values: Floats, vertices: Bits, sums: Floats) -> None:
    """For each key, the sum and the sum of squares of the values at the vertices that it draws."""
    n = len(values)
    for replicate in range(len(keys)):
        for slot in range(n):
            vertices[slot] = _vertex(keys[replicate], slot, n)
        total, squares = 0.0, 0.0
        for slot in range(n):
            value = values[vertices[slot]]
            total += value
            squares += value * value
        sums[0, replicate] = total
        sums[1, replicate] = squares


def draw_dense(key: np.uint64, left: Floats, right_columns: Floats, rows: Bits) -> None:
    """Draw the pairs i < j into bit rows, with 32 random bits for each pair.

    `right_columns` is the transpose of `right`, padded with zeros to whole words.
    """
    width = right_columns.shape[1]
    words, flags = np.zeros(width // 2, np.uint64), np.zeros(width, np.uint8)
    scratch = np.zeros(width), words, words.view(np.uint32), flags, flags.view(np.uint64)
    _draw_dense(key, left, right_columns, rows, *scratch)


@kernel
def _draw_dense(
    key: np.uint64,
    left: Floats,
    right_columns: Floats,
    rows: Bits,
    thresholds: Floats,
    words: Bits,
    draws: Ints,
    flags: Ints,
    flag_words: Bits,
) -> None:
    dim, width = right_columns.shape
    for i in range(len(left)):
        start = i & ~63
        length = width - start
        for j in range(length // 2):
            words[j] = random_word(key, i * width + j)
        for j in range(length):
            thresholds[j] = -0.5  # Rounds to the nearest step, so that 0 and 1 are certain.
        for k in range(dim):
            factor = left[i, k] * 2.0**32
            for j in range(length):
                thresholds[j] += factor * right_columns[k, np.uint64(start + j)]
        for j in range(length):
            flags[j] = draws[j] < thresholds[j]
        for word in range(length >> 6):
            packed = np.uint64(0)
            for byte in range(8):
                eight = flag_words[np.uint64(8 * word + byte)] * _GATHER_LOW_BITS >> np.uint64(56)
                packed |= eight << np.uint64(8 * byte)
            rows[i, (start >> 6) + word] = packed
        rows[i, i >> 6] &= bits_above(i)


@kernel
def mirror(rows: Bits, block: Bits) -> None:
    """Add the transpose to upper-triangular bit rows, through a block of 64 by 64 bits."""
    n = len(rows)
    for top in range(0, n, 64):
        for side in range(top, n, 64):
            for i in range(64):
                block[i] = rows[top + i, side >> 6] if top + i < n else np.uint64(0)
            mask = np.uint64(0xFFFFFFFF)
            for level in range(6):
                half = np.uint64(32 >> level)
                for pair in range(32):
                    low = np.uint64(pair) + (np.uint64(pair) & ~(half - ONE))
                    swapped = ((block[low] >> half) ^ block[low + half]) & mask
                    block[low] ^= swapped << half
                    block[low + half] ^= swapped
                mask ^= mask << (half >> ONE)
            for i in range(64 if side + 64 <= n else n - side):
                rows[side + i, top >> 6] |= block[i]


@kernel
def draw_sparse(
    key: np.uint64,
    left: Floats,
    right: Floats,
    names: Ints,
    cell_starts: Ints,
    bounds: Floats,
    edges: Ints,
) -> int:
    """Draw an edge list, for vertices sorted by cell; return its length, or -1 if it overflows.

    No pair between two cells has a probability above their entry in `bounds`. Candidates are drawn
    with that probability, by geometric skips (Batagelj and Brandes, 2005), and each is then
    accepted with the ratio of its own probability to the bound.
    """
    waits, uniforms = np.zeros(BATCH, np.float64), np.zeros(BATCH, np.float64)
    count, used = 0, 0
    for a in range(len(bounds)):
        for b in range(a, len(bounds)):
            top, side = cell_starts[a], cell_starts[b]
            width = cell_starts[b + 1] - side
            n_pairs = (cell_starts[a + 1] - top) * width
            bound = bounds[a, b]
            if bound <= 0 or n_pairs == 0:
                continue
            scale, per_column = -1 / np.log1p(-bound), 1 / width
            pair = -1
            while True:
                index = np.uint64(used & (BATCH - 1))
                if index == 0:
                    fill_batch(key, 2 * used, waits, uniforms)
                used += 1
                pair += 1 + int(min(waits[index] * scale, 2.0**60))
                if pair >= n_pairs:
                    break
                if count == edges.shape[1]:
                    return -1
                row = int((pair + 0.5) * per_column)
                i = np.uint64(top + row)
                j = np.uint64(side + pair - row * width)
                probability = row_product(left, right, i, j)
                edges[0, np.uint64(count)] = names[i]
                edges[1, np.uint64(count)] = names[j]
                count += (uniforms[index] * bound < probability) & (i < j)
    return count
