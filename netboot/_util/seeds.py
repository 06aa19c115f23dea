"""Reproducible random streams, each named by its purpose."""

import zlib
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from netboot._util.arrays import Bits

RngLike: TypeAlias = (
    int
    | np.integer
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)


@dataclass(frozen=True)
class Seed:
    """The root of all randomness in one call.

    A stream depends only on its purpose and its index. So neither the number of workers nor the
    other terms of a formula can change what a replicate draws.
    """

    entropy: int

    @classmethod
    def from_rng(cls, rng: RngLike) -> Self:
        try:
            generator = np.random.default_rng(rng)
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"rng must be None, a non-negative integer or a NumPy generator; got {rng!r}."
            ) from error
        return cls(int.from_bytes(generator.bytes(16)))

    def stream(self, purpose: str, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.entropy, zlib.crc32(purpose.encode()), index])

    def keys(self, indices: range, purpose: str = "replicates") -> Bits:
        """One key for each replicate, which decides its vertices and its edges."""
        generator = self.stream(purpose)
        generator.bit_generator.advance(indices.start)  # type: ignore[attr-defined]
        return generator.bit_generator.random_raw(len(indices))

    def key(self, index: int = 0) -> np.uint64:
        """The key of one replicate."""
        return self.keys(range(index, index + 1))[0]
