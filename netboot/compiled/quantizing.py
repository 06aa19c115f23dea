"""Vector quantisation: group points into a given number of small cells."""

import numpy as np

from netboot._util.arrays import Floats, Ints
from netboot.compiled.jit import kernel
from netboot.compiled.pacing import run_paced


def halve_widest(points: Floats, most: int) -> tuple[Floats, Ints]:
    """Split the points into at most `most` cells; return the cells' means, and each point's cell.

    Each step takes the cell and the axis with the largest sum of squares, and cuts at the mean.
    """
    order, spans = np.arange(len(points)), np.zeros((most, 2), np.int64)
    means, scatters, axes = np.empty((most, points.shape[1])), np.zeros(most), np.zeros(most, int)
    run_paced(_halve, most, "grouping", points, order, means, scatters, axes, spans)
    cells, count = np.empty(len(points), np.intp), np.count_nonzero(spans[:, 1])
    for index, (start, stop) in enumerate(spans[:count].tolist()):
        cells[order[start:stop]] = index
    return means[:count], cells


@kernel
def _halve(
    points: Floats,
    order: Ints,
    means: Floats,
    scatters: Floats,
    axes: Ints,
    spans: Ints,
    count: int,
    budget: int,
) -> int:
    """A cell's points are `order[start:stop]`, for the two numbers in its row of `spans`."""
    if count == 0:
        spans[0, 1], count = len(order), 1
        _describe(points, order, means, scatters, axes, spans, np.int64(0))
    while count < len(means) and budget > 0:
        cell = np.int64(0)
        for other in range(count):
            cell = np.int64(other) if scatters[other] > scatters[cell] else cell
        if scatters[cell] == 0:
            return len(means)
        (start, stop), axis = spans[cell], axes[cell]
        middle = start
        budget -= (stop - start) * points.shape[1]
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
    (start, stop), mean, squares = spans[cell], means[cell], np.zeros(points.shape[1])
    mean[:] = 0.0
    for slot in range(start, stop):
        for axis in range(len(mean)):
            mean[axis] += points[order[slot], axis]
    for axis in range(len(mean)):
        mean[axis] /= stop - start
    for slot in range(start, stop):
        for axis in range(len(mean)):
            squares[axis] += (points[order[slot], axis] - mean[axis]) ** 2
    scatters[cell] = 0
    for axis in range(len(mean)):
        if squares[axis] > scatters[cell]:
            scatters[cell], axes[cell] = squares[axis], axis
