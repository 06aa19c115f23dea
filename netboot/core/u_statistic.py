"""What the U-statistic bootstrap asks of a term."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot._util.seeds import Seed


@dataclass(frozen=True, eq=False)
class Latent:
    """The observed vertices' positions, and how to sample tuples where sums over them are long."""

    positions: Floats
    signs: Floats
    seed: Seed
    n_tuples: int | None = None
    memo: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Projection:
    """A term's value at the latent positions, and its Hoeffding decomposition.

    The squares of `influence` sum to the first-order variance; `remainder` is any other variance
    that the positions themselves show. `n_tuples` is set if the shares were sampled.
    """

    value: float
    influence: Floats
    remainder: float = 0.0
    n_tuples: int | None = None
    is_degenerate: bool = False


class UStatistic(Protocol):
    """A U-statistic of the positions, or a function of some."""

    def project(self, latent: Latent) -> Projection: ...

    def reweigh(self, latent: Latent, origin: Ints, distinct: bool) -> float:
        """Its value at resampled positions; if `distinct`, without tuples that repeat a vertex."""


def without_sampling_error(halves: Floats) -> Floats:
    """Average two independent estimates of the influence, shrunk to the spread that they share."""
    influence = halves.mean(axis=0)
    spread = influence @ influence
    return influence * np.sqrt(max(halves[0] @ halves[-1], 0) / spread) if spread else influence
