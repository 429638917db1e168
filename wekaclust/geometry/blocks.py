"""The arithmetic of Weka's distances, for kernels: from one point to a block of rows at once.

A block holds its rows side by side, an attribute to a line, so the lanes are rows and each row's terms are still
added in attribute order. A *reduced* distance is one before its root is taken. It ranks rows as the distance does.

Under `GIVEN` distances are looked up. A row's first coordinate is then its number among the training rows, or -1 for a
new row, and the others are its distances to each training row. Two new rows have no known distance, so they give NaN.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.jit import aligned_zeros, inline, lanes, power, prefetch, sqrt, unsigned, where

# How a kernel adds up the axes. These codes mean nothing outside this package and are never stored.
EUCLIDEAN, SQUARED_EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI, GIVEN = range(6)  # those that add squares come first
_COST_OF_A_POWER = 50  # in additions
# A block's width is fixed here and not in `work`, because callers add up and break ties lane by lane.
_LINE_BYTES = 1600  # with a power of two, the lines would compete for the same cache sets
_BLOCK_CELLS = 1 << 16
_FEWEST_LANES = 32  # a narrower block would not fill a vectorised loop


class Axes(NamedTuple):
    """The attributes that count. On each, a value's coordinate is `(value - origin) / scale`."""

    columns: Ints
    is_nominal: Bools
    origin: Floats
    scale: Floats
    bottom: Floats  # a missing coordinate is taken to lie at whichever of these two is farther
    top: Floats
    metric: int
    order: float

    @property
    def cost_per_axis(self) -> int:
        """What one axis of one distance costs in machine code, counted in additions."""
        return _COST_OF_A_POWER if self.metric == MINKOWSKI else 1


class Block(NamedTuple):
    """One thread's scratch space."""

    coordinates: Floats
    reduced: Floats  # from each row to the point measured last
    best: Floats  # each row's least reduced distance so far
    second: Floats  # and its second least
    winner: Floats  # the number of the point that gave `best`

    @classmethod
    def for_rows(cls, axes: Axes, count: int) -> "Block":
        dimensions = len(axes.columns)
        lanes_in_cache = max(_FEWEST_LANES, _BLOCK_CELLS // max(1, dimensions))
        width = max(1, min(count, _LINE_BYTES // axes.origin.itemsize, lanes_in_cache))
        lines = aligned_zeros(dimensions + 4, width, axes.origin.dtype)
        return cls(coordinates=lines[4:], reduced=lines[0], best=lines[1], second=lines[2], winner=lines[3])

    def steps(self, rows: int, points: int) -> int:
        """What measuring from these points to these rows costs in plain Python."""
        loads = math.ceil(rows / len(self.reduced))
        return loads * (points + 2) * (4 * len(self.coordinates) + 8)


@inline
def place_point(axes: Axes, row: Floats, point: Floats) -> None:
    """Write the coordinates of a row into `point`."""
    for axis in lanes(len(point)):
        point[axis] = (row[axes.columns[axis]] - axes.origin[axis]) / axes.scale[axis]


@inline
def load_block(axes: Axes, values: Floats, rows: Ints, block: Block) -> int:
    """Take in as many of the rows as fit, forget their nearest points, and return how many fit."""
    count = min(len(rows), len(block.reduced))
    for axis in range(len(axes.columns)):
        column = axes.columns[axis]
        origin = axes.origin[axis]
        scale = axes.scale[axis]
        line = block.coordinates[axis]
        for r in lanes(count):
            line[r] = values[unsigned(rows[r]), unsigned(column)]
        for r in lanes(count):
            line[r] = (line[r] - origin) / scale
    for r in lanes(count):
        block.best[r] = np.inf
        block.second[r] = np.inf
        block.winner[r] = 0.0
    return count


@inline
def prefetch_next(values: Floats, rows: Ints, count: int, part: int, parts: int) -> None:
    """Fetch a part of the block that follows the first `count` rows, so that memory works while a point is measured."""
    size = count // parts + 1
    upcoming = rows[count + part * size :]
    for r in lanes(min(size, len(upcoming))):
        prefetch(values, upcoming[r])


@inline
def measure_block(
    axes: Axes, coordinates: Floats, count: int, has_missing: int, point: Floats, reduced: Floats
) -> None:
    """Write the reduced distances from the point to the first `count` rows into `reduced`.

    `has_missing` may be 0, which is quicker, only if no row misses a numeric value.
    """
    if axes.metric == GIVEN:
        for r in range(count):
            reduced[r] = _given_distance(coordinates[:, r], point)
        return
    for r in lanes(count):
        reduced[r] = 0.0
    axis = 0
    while axis < len(point):
        line = coordinates[axis]
        position = point[axis]
        # The common cases name their metric as a constant, so that each compiles to a loop of its own.
        if not has_missing and axes.metric <= MANHATTAN and _starts_four_plain(axes, point, axis):
            if axes.metric <= SQUARED_EUCLIDEAN:
                _fold_four(EUCLIDEAN, coordinates[axis:], count, point[axis:], reduced)
            else:
                _fold_four(MANHATTAN, coordinates[axis:], count, point[axis:], reduced)
            axis += 3
        elif axes.is_nominal[axis] and axes.metric != CHEBYSHEV:
            for r in lanes(count):
                reduced[r] += line[r] != position
        elif has_missing or position != position or axes.metric > MANHATTAN:
            for r in lanes(count):
                reduced[r] = fold(axes.metric, axes.order, reduced[r], difference(axes, axis, line[r], position))
        elif axes.metric <= SQUARED_EUCLIDEAN:
            for r in lanes(count):
                reduced[r] = fold(EUCLIDEAN, 2.0, reduced[r], line[r] - position)
        else:
            for r in lanes(count):
                reduced[r] = fold(MANHATTAN, 1.0, reduced[r], line[r] - position)
        axis += 1


@inline
def _starts_four_plain(axes: Axes, point: Floats, first: int) -> bool:
    """Whether four axes remain from `first` on, all numeric and none missing from the point."""
    for axis in range(first, first + 4):
        if axis == len(point) or axes.is_nominal[axis] or point[axis] != point[axis]:
            return False
    return True


@inline
def _fold_four(metric: int, lines: Floats, count: int, point: Floats, reduced: Floats) -> None:
    """Four axes to a loop, still one after another, so that the sums stay in registers for longer."""
    first = point[0]
    second = point[1]
    third = point[2]
    fourth = point[3]
    for r in lanes(count):
        running = fold(metric, 0.0, reduced[r], lines[0, r] - first)
        running = fold(metric, 0.0, running, lines[1, r] - second)
        running = fold(metric, 0.0, running, lines[2, r] - third)
        reduced[r] = fold(metric, 0.0, running, lines[3, r] - fourth)


@inline
def keep_nearest(block: Block, count: int, number: int) -> None:
    """Update each row's two nearest points with point `number`, just measured. Among equals the earlier stays."""
    for r in lanes(count):
        reduced = block.reduced[r]
        best = block.best[r]
        loser = where(reduced < best, best, reduced)
        block.second[r] = where(loser < block.second[r], loser, block.second[r])
        block.winner[r] = where(reduced < best, block.winner.dtype.type(number), block.winner[r])
        block.best[r] = where(reduced < best, reduced, best)


@inline
def reduced_distance(axes: Axes, first: Floats, second: Floats) -> float:
    """Between two points. If they miss every value, it is the greatest that the training ranges allow."""
    if axes.metric == GIVEN:
        if first[0] != first[0] and second[0] != second[0]:
            return _greatest_given(axes)
        return _given_distance(first, second)
    reduced = 0.0
    for axis in range(len(first)):
        one = first[axis]
        other = second[axis]
        is_plain = one == one and other == other and not axes.is_nominal[axis]
        term = one - other if is_plain else difference(axes, axis, one, other)
        reduced = fold(axes.metric, axes.order, reduced, term)
    return reduced


@inline
def _given_distance(first: Floats, second: Floats) -> float:
    """Whichever point is a training row, the other holds the distance to it."""
    if first[0] >= 0:
        return second[1 + int(first[0])]
    if second[0] >= 0:
        return first[1 + int(second[0])]
    return np.nan


@inline
def _greatest_given(axes: Axes) -> float:
    greatest = 0.0
    for axis in range(1, len(axes.top)):
        greatest = max(greatest, axes.top[axis])
    return greatest


@inline
def takes_square_root(axes: Axes) -> bool:
    """Lets a kernel give the usual distance a loop of its own."""
    return axes.metric == EUCLIDEAN


@inline
def difference(axes: Axes, axis: int, one: Any, other: Any) -> Any:
    """Weka's difference on one axis. A missing value is taken to lie as far from the other value as it can."""
    if axes.is_nominal[axis]:
        return (one != other) * 1.0
    bottom = axes.bottom[axis]
    top = axes.top[axis]
    present = where(one == one, one, other)
    farther = where(top - present > present - bottom, top - present, present - bottom)
    if_missing = where(present == present, farther, top - bottom)
    return where((one == one) & (other == other), one - other, if_missing)


@inline
def fold(metric: int, order: float, reduced: Any, term: Any) -> Any:
    """Add one axis's difference to the reduced distance so far."""
    if metric <= SQUARED_EUCLIDEAN:
        return reduced + term * term
    if metric == MANHATTAN:
        return reduced + abs(term)
    if metric == CHEBYSHEV:
        return where(abs(term) > reduced, abs(term), reduced)
    return reduced + power(abs(term), order)


@inline
def to_distance(axes: Axes, reduced: Any) -> Any:
    """The distance that a reduced distance stands for."""
    if axes.metric == EUCLIDEAN:
        return sqrt(reduced)
    if axes.metric == MINKOWSKI:
        return power(reduced, 1 / axes.order)
    return reduced
