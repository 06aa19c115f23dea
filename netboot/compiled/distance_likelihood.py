"""The likelihood of the latent distance model, on a list of pairs."""

import numpy as np

from netboot._util.arrays import Flags, Floats, Ints
from netboot.compiled.jit import kernel

DIM = 4
# This is added to each squared distance, so that the gradient exists where two positions meet.
SMOOTHING = 0.01
_BATCH = 256
_MAX_LOGIT = 700.0  # Its exponential is near the largest float.


@kernel
def distance_loss(
    first: Ints,
    second: Ints,
    is_edge: Flags,
    weights: Floats,
    positions: Floats,
    effects: Floats,
    by_position: Floats,
    by_effect: Floats,
) -> float:
    """Minus the log-likelihood, at log-odds of effect + effect - distance.

    It adds the gradient with respect to the positions to `by_position`, and that with respect to
    the effects to `by_effect`.
    """
    distances, logits, by_log_odds = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    loss = 0.0
    # Three short loops over a batch let the processor work on several pairs at once.
    for start in range(0, len(first), _BATCH):
        size = min(_BATCH, len(first) - start)
        for index in range(size):
            pair = np.uint64(start + index)
            u, v, square = np.uint32(first[pair]), np.uint32(second[pair]), SMOOTHING
            for k in range(DIM):
                square += (positions[u, k] - positions[v, k]) ** 2
            distances[index] = np.sqrt(square)
            logits[index] = min(effects[u] + effects[v] - distances[index], _MAX_LOGIT)
        for index in range(size):
            pair, odds = np.uint64(start + index), np.exp(logits[index])
            loss += weights[pair] * (np.log(1 + odds) - is_edge[pair] * logits[index])
            by_log_odds[index] = weights[pair] * (odds / (1 + odds) - is_edge[pair])
        for index in range(size):
            pair = np.uint64(start + index)
            u, v = np.uint32(first[pair]), np.uint32(second[pair])
            by_effect[u] += by_log_odds[index]
            by_effect[v] += by_log_odds[index]
            pull = by_log_odds[index] / distances[index]
            for k in range(DIM):
                step = pull * (positions[u, k] - positions[v, k])
                by_position[u, k] -= step
                by_position[v, k] += step
    return loss
