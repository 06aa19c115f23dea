"""The likelihood of the latent distance model, on a list of pairs."""

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled.elementary import decay, logarithm
from netboot.compiled.jit import kernel

DIM = 4
# Keeps the distance smooth where two positions meet.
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

    It adds the slopes by the positions and by the logarithms of the factors, and returns the loss
    and the slope by the logarithm of the floor.
    """
    squares, products, losses = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    slopes, pushes, lifts = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    loss, by_floor = 0.0, 0.0
    for start in range(0, len(first), _BATCH):
        size = min(_BATCH, len(first) - start)
        for index in range(size):
            pair = np.uint64(start + index)
            u, v, square = np.uint32(first[pair]), np.uint32(second[pair]), SMOOTHING
            for k in range(DIM):
                square += (positions[u, k] - positions[v, k]) ** 2
            squares[index], products[index] = square, factors[u] * factors[v]
        # The arithmetic has a loop to itself, so that it vectorises.
        for index in range(size):
            pair, distance = np.uint64(start + index), np.sqrt(squares[index])
            nearness = decay(distance)
            odds = products[index] * (nearness + floor)
            unseen = 1 / (1 + odds)
            seen = odds * unseen
            losses[index] = -weights[pair] * logarithm(seen if is_edge[pair] else unseen)
            slopes[index] = weights[pair] * (-unseen if is_edge[pair] else seen)
            lifts[index] = slopes[index] / (nearness + floor)
            pushes[index] = lifts[index] * nearness / distance
        for index in range(size):
            pair = np.uint64(start + index)
            u, v = np.uint32(first[pair]), np.uint32(second[pair])
            loss += losses[index]
            by_floor += lifts[index] * floor
            by_effect[u] += slopes[index]
            by_effect[v] += slopes[index]
            for k in range(DIM):
                push = pushes[index] * (positions[u, k] - positions[v, k])
                by_position[u, k] -= push
                by_position[v, k] += push
    return loss, by_floor
