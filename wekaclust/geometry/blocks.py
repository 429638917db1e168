"""The arithmetic of Weka's distances, for kernels: from one point to a block of rows at once.

A block holds its rows side by side, an attribute to a line, so the lanes are rows and each row's terms are still
added in attribute order. A *reduced* distance is one before its root is taken.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.jit import aligned_zeros, inline, lanes, power, prefetch, sqrt, unsigned, where

# How a kernel adds up the axes. These codes mean nothing outside this package and are never stored.
EUCLIDEAN, SQUARED_EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI, GIVEN = range(6)  # those that add squares come first
_COST_OF_A_POWER = 50  # in additions
_LINE_BYTES = 1600  # with a power of two, the lines would compete for the same cache sets
_BLOCK_CELLS = 1 << 16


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
        """Of one distance in machine code, in additions."""
        return _COST_OF_A_POWER if self.metric == MINKOWSKI else 1


class Block(NamedTuple):
    """One thread's scratch space."""

    coordinates: Floats
    reduced: Floats
    best: Floats  # each row's least total so far
    second: Floats
    winner: Floats  # the number of the point that gave `best`

    @classmethod
    def for_rows(cls, axes: Axes, count: int) -> "Block":
        dimensions = len(axes.columns)
        width = max(1, min(count, _LINE_BYTES // axes.origin.itemsize, max(32, _BLOCK_CELLS // max(1, dimensions))))
        lines = aligned_zeros(dimensions + 4, width, axes.origin.dtype)
        return cls(lines[4:], *lines[:4])

    def steps(self, rows: int, points: int) -> int:
        """What measuring from these points to these rows costs in plain Python."""
        return -(-rows // len(self.reduced)) * (points + 2) * (4 * len(self.coordinates) + 8)


@inline
def place_point(axes: Axes, row: Floats, point: Floats) -> None:
    for axis in lanes(len(point)):
        point[axis] = (row[axes.columns[axis]] - axes.origin[axis]) / axes.scale[axis]


@inline
def load_block(axes: Axes, values: Floats, rows: Ints, block: Block) -> int:
    """Take in as many of the rows as fit, forget the best totals, and return how many that is."""
    count = min(len(rows), len(block.reduced))
    for axis in range(len(axes.columns)):
        column, origin, scale = axes.columns[axis], axes.origin[axis], axes.scale[axis]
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
def measure_block(axes: Axes, coordinates: Floats, count: int, has_missing: int, point: Floats, totals: Floats) -> None:
    """Totals from the point to the first `count` rows. `has_missing` is 0 only if no row misses a value."""
    if axes.metric == GIVEN:
        for r in range(count):
            totals[r] = _given_distance(coordinates[0, r], coordinates[1 + int(max(point[0], 0.0)), r], point)
        return
    for r in lanes(count):
        totals[r] = 0.0
    axis = 0
    while axis < len(point):
        line, at = coordinates[axis], point[axis]
        # The common cases name their metric as a constant, so that each compiles to a loop of its own.
        if not has_missing and axes.metric <= MANHATTAN and _starts_four_plain(axes, point, axis):
            if axes.metric <= SQUARED_EUCLIDEAN:
                _fold_four(EUCLIDEAN, coordinates[axis:], count, point[axis:], totals)
            else:
                _fold_four(MANHATTAN, coordinates[axis:], count, point[axis:], totals)
            axis += 3
        elif axes.is_nominal[axis] and axes.metric != CHEBYSHEV:
            for r in lanes(count):
                totals[r] += line[r] != at
        elif has_missing or at != at or axes.metric > MANHATTAN:
            for r in lanes(count):
                totals[r] = fold(axes.metric, axes.order, totals[r], difference(axes, axis, line[r], at))
        elif axes.metric <= SQUARED_EUCLIDEAN:
            for r in lanes(count):
                totals[r] = fold(EUCLIDEAN, 2.0, totals[r], line[r] - at)
        else:
            for r in lanes(count):
                totals[r] = fold(MANHATTAN, 1.0, totals[r], line[r] - at)
        axis += 1


@inline
def _starts_four_plain(axes: Axes, point: Floats, first: int) -> bool:
    for axis in range(first, first + 4):
        if axis == len(point) or axes.is_nominal[axis] or point[axis] != point[axis]:
            return False
    return True


@inline
def _fold_four(metric: int, lines: Floats, count: int, point: Floats, totals: Floats) -> None:
    """Four axes to a loop, still one after another, so that the totals stay in registers for longer."""
    a, b, c, d = point[0], point[1], point[2], point[3]
    for r in lanes(count):
        total = fold(metric, 0.0, fold(metric, 0.0, totals[r], lines[0, r] - a), lines[1, r] - b)
        totals[r] = fold(metric, 0.0, fold(metric, 0.0, total, lines[2, r] - c), lines[3, r] - d)


@inline
def keep_nearest(block: Block, count: int, number: int) -> None:
    """Enter `block.reduced` as those of point `number`. Among equals the earlier point stays."""
    for r in lanes(count):
        total, best = block.reduced[r], block.best[r]
        loser = where(total < best, best, total)
        block.second[r] = where(loser < block.second[r], loser, block.second[r])
        block.winner[r] = where(total < best, block.winner.dtype.type(number), block.winner[r])
        block.best[r] = where(total < best, total, best)


@inline
def reduced_distance(axes: Axes, first: Floats, second: Floats) -> float:
    if axes.metric == GIVEN:
        return _given_distance(first[0], first[1 + int(max(second[0], 0.0))], second)
    total = 0.0
    for axis in range(len(first)):
        one, other = first[axis], second[axis]
        is_plain = one == one and other == other and not axes.is_nominal[axis]
        total = fold(axes.metric, axes.order, total, one - other if is_plain else difference(axes, axis, one, other))
    return total


@inline
def _given_distance(row_number: float, row_to_point: float, point: Floats) -> float:
    """Under `GIVEN`, coordinates are a training row's number, or -1, and then the distance to each training row."""
    if row_number >= 0:
        return point[1 + int(row_number)]
    return row_to_point if point[0] >= 0 else np.nan


@inline
def takes_square_root(axes: Axes) -> bool:
    """Lets a kernel give the usual distance a loop of its own."""
    return axes.metric == EUCLIDEAN


@inline
def difference(axes: Axes, axis: int, one: Any, other: Any) -> Any:
    if axes.is_nominal[axis]:
        return (one != other) * 1.0
    bottom, top = axes.bottom[axis], axes.top[axis]
    present = where(one == one, one, other)
    farther = where(top - present > present - bottom, top - present, present - bottom)
    return where((one == one) & (other == other), one - other, where(present == present, farther, top - bottom))


@inline
def fold(metric: int, order: float, total: Any, term: Any) -> Any:
    if metric <= SQUARED_EUCLIDEAN:
        return total + term * term
    if metric == MANHATTAN:
        return total + abs(term)
    if metric == CHEBYSHEV:
        return where(abs(term) > total, abs(term), total)
    return total + power(abs(term), order)


@inline
def to_distance(axes: Axes, total: Any) -> Any:
    """A total's distance."""
    if axes.metric == EUCLIDEAN:
        return sqrt(total)
    if axes.metric == MINKOWSKI:
        return power(total, 1 / axes.order)
    return total
