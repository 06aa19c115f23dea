"""Random numbers inside kernels, from the SplitMix64 generator.

Its n-th output is a function of the key and n alone, so loops over it vectorise and any replicate
can be drawn without the ones before it.
"""

import numpy as np

from netboot._util.arrays import Floats
from netboot.compiled.elementary import logarithm
from netboot.compiled.jit import arithmetic, inline, kernel

# 2⁶⁴ over the golden ratio. Its multiples spread evenly over the words.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
BATCH = 256


@arithmetic
def random_word(key: np.uint64, counter: int) -> np.uint64:
    word = key + np.uint64(counter) * GOLDEN
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@arithmetic
def uniform(key: np.uint64, counter: int) -> float:
    return np.int64(random_word(key, counter) >> np.uint64(11)) * 2.0**-53


@kernel
def derive_key(key: np.uint64, purpose: int) -> np.uint64:
    """A key whose stream is unrelated to this one's."""
    return random_word(random_word(key, -1), purpose)


@inline
def fill_batch(key: np.uint64, counter: int, waits: Floats, uniforms: Floats) -> None:
    """Standard exponential and uniform draws."""
    for index in range(BATCH):
        uniforms[index] = uniform(key, counter + 2 * index)
        waits[index] = -logarithm(1 - uniform(key, counter + 2 * index + 1))
