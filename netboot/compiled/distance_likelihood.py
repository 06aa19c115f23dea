"""The likelihood of the latent distance model, on a list of pairs."""

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled.jit import kernel

DIM = 4
# This is added to each squared distance, so that the gradient exists where two positions meet.
SMOOTHING = 0.01
_BATCH = 256


@kernel
def distance_loss(
    first: Ints,
    second: Ints,
    is_edge: Flags,
    weights: Floats,
    positions: Floats,
    factors: Floats,
    floor: float,
    by_position: Floats,
    by_effect: Floats,
) -> tuple[float, float]:
    """Minus the log-likelihood, at odds of factor × factor × (exp(-distance) + floor).

    It adds the gradient with respect to the positions to `by_position`, and that with respect to
    the logarithms of the factors to `by_effect`. It returns the loss, and its derivative with
    respect to the logarithm of the floor.
    """
    distances, products = np.empty(_BATCH), np.empty(_BATCH)
    by_log_odds, pulls = np.empty(_BATCH), np.empty(_BATCH)
    loss, by_floor = 0.0, 0.0
    # Three short loops over a batch let the processor work on several pairs at once.
    for start in range(0, len(first), _BATCH):
        size = min(_BATCH, len(first) - start)
        for index in range(size):
            pair = np.uint64(start + index)
            u, v, square = np.uint32(first[pair]), np.uint32(second[pair]), SMOOTHING
            for k in range(DIM):
                square += (positions[u, k] - positions[v, k]) ** 2
            distances[index], products[index] = np.sqrt(square), factors[u] * factors[v]
        for index in range(size):
            pair, nearness = np.uint64(start + index), np.exp(-distances[index])
            odds = products[index] * (nearness + floor)
            p_absent = 1 / (1 + odds)
            p_present = odds * p_absent
            loss -= weights[pair] * np.log(p_present if is_edge[pair] else p_absent)
            by_log_odds[index] = weights[pair] * (-p_absent if is_edge[pair] else p_present)
            by_nearness = by_log_odds[index] / (nearness + floor)
            by_floor += by_nearness * floor
            pulls[index] = by_nearness * nearness / distances[index]
        for index in range(size):
            pair = np.uint64(start + index)
            u, v = np.uint32(first[pair]), np.uint32(second[pair])
            by_effect[u] += by_log_odds[index]
            by_effect[v] += by_log_odds[index]
            for k in range(DIM):
                step = pulls[index] * (positions[u, k] - positions[v, k])
                by_position[u, k] -= step
                by_position[v, k] += step
    return loss, by_floor
