"""Group points into a given number of small cells."""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import kernel


@kernel
def halve_widest(points: Floats, order: Ints, spans: Ints, means: Floats) -> int:
    """Halve the cell of the most scatter at its mean, until `means` is full; return their number.

    A cell's points are `order[start:stop]`, for the two numbers in its row of `spans`.
    """
    scatters, axes = np.zeros(len(means)), np.zeros(len(means), np.int64)
    spans[0, 0], spans[0, 1], count = 0, len(order), 1
    _describe(points, order, means, scatters, axes, spans, np.int64(0))
    while count < len(means):
        cell = np.int64(0)
        for other in range(count):
            cell = np.int64(other) if scatters[other] > scatters[cell] else cell
        if scatters[cell] == 0:
            break
        (start, stop), axis = spans[cell], axes[cell]
        middle = start
        for slot in range(start, stop):
            if points[order[slot], axis] <= means[cell, axis]:
                order[middle], order[slot] = order[slot], order[middle]
                middle += 1
        if middle in (start, stop):  # Its points differ by rounding alone.
            scatters[cell] = 0
            continue
        spans[cell, 1], spans[count, 0], spans[count, 1] = middle, middle, stop
        _describe(points, order, means, scatters, axes, spans, cell)
        _describe(points, order, means, scatters, axes, spans, np.int64(count))
        count += 1
    return count


@kernel
def _describe(
    points: Floats,
    order: Ints,
    means: Floats,
    scatters: Floats,
    axes: Ints,
    spans: Ints,
    cell: np.int64,
) -> None:
    """Find a cell's mean, and its largest sum of squares along an axis."""
    start, stop = spans[cell]
    scatters[cell] = 0
    for axis in range(points.shape[1]):
        total = squares = 0.0
        for slot in range(start, stop):
            total += points[order[slot], axis]
        means[cell, axis] = mean = total / (stop - start)
        for slot in range(start, stop):
            squares += (points[order[slot], axis] - mean) ** 2
        if squares > scatters[cell]:
            scatters[cell], axes[cell] = squares, axis
