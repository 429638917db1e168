"""A distance function together with the ranges that it learnt."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.distance.blocks import (
    Axes,
    Block,
    finish,
    keep_nearest,
    load_block,
    measure_block,
    pair_total,
    place_point,
    prefetch_next,
)
from wekaclust.jit import kernel, lanes
from wekaclust.parallel import run_all, shares

# Rounding in a root or a quotient can merge two totals only if they are at least this close.
_NEAR_TIE = 1e-9


class Nearest(NamedTuple):
    """For each row: the nearest centre, the first among equals; its total; and the runner-up's."""

    labels: Ints
    totals: Floats
    runner_up: Floats


class Space(NamedTuple):
    axes: Axes

    def coordinates(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return (values.take(self.axes.columns, axis=-1) - self.axes.origin) / self.axes.scale

    def totals(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows: distances before their root is taken."""
        rows = np.arange(len(data)) if rows is None else rows
        points, totals = self.coordinates(centres), np.empty((len(centres), len(rows)))
        tasks = []
        for start, stop in shares(len(rows), len(rows) * (points.size + 2 * points.shape[1])):
            block = Block.for_rows(self.axes, stop - start)
            arguments = (self.axes, data.values, self.has_gaps(data), rows, points, block, totals, start, stop)
            tasks.append(_measure.bind(block.steps(stop - start, len(points)), *arguments))
        run_all(tasks)
        return totals

    def distances(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows."""
        return self.finish(self.totals(centres, data, rows))

    def paired_distances(self, centres: Floats, data: Dataset, labels: Ints) -> Floats:
        """From each row to the centre that its label names."""
        totals, points = np.empty(len(data)), self.coordinates(centres)
        spare = np.empty(points.shape[1])
        _measure_pairs.run(len(data) * (3 + 2 * len(spare)), self.axes, data.values, points, labels, spare, totals)
        return self.finish(totals)

    def finish(self, totals: Floats) -> Floats:
        return finish(self.axes, totals)

    def nearest(self, centres: Floats, data: Dataset) -> Nearest:
        points = self.coordinates(centres)
        found = Nearest(np.empty(len(data), dtype=np.int64), np.empty(len(data)), np.empty(len(data)))
        tasks = []
        for start, stop in shares(len(data), len(data) * (points.size + 2 * points.shape[1])):
            block = Block.for_rows(self.axes, stop - start)
            arguments = (self.axes, data.values, self.has_gaps(data), np.arange(start, stop), points, block, found)
            tasks.append(_find_nearest.bind(block.steps(stop - start, len(points)), *arguments))
        run_all(tasks)
        return found

    def settle(self, found: Nearest, centres: Floats, data: Dataset, cost: Callable[[Floats], Floats]) -> Ints:
        """The labels by least `cost` of the totals. It grows with them, but its rounding can make new ties."""
        with np.errstate(invalid="ignore"):
            is_close = found.runner_up - found.totals <= _NEAR_TIE * (1 + found.totals)
        if not is_close.any():
            return found.labels
        labels, close = found.labels.copy(), np.flatnonzero(is_close)
        for rows in np.array_split(close, 1 + len(close) * len(centres) // (1 << 22)):
            labels[rows] = cost(self.totals(centres, data, rows)).argmin(axis=0)
        return labels

    def in_single_precision(self, data: Dataset) -> tuple[Axes, Floats]:
        """The rows' coordinates, rounded, and axes that take them as they are. For screens, at twice the speed."""
        axes, rounded = self.axes, np.empty((len(data), len(self.axes.columns)), dtype=np.float32)
        spans = [slice(*span) for span in shares(len(data), 4 * rounded.size)]
        run_all([_place_rows.bind(3 * len(data), axes, data.values[span], rounded[span]) for span in spans])
        origin, scale = np.zeros(len(axes.columns), np.float32), np.ones(len(axes.columns), np.float32)
        return axes._replace(columns=np.arange(len(axes.columns)), origin=origin, scale=scale), rounded

    def has_gaps(self, data: Dataset) -> int:
        return int((data.extremes.has_missing[self.axes.columns] > self.axes.is_nominal).any())


@kernel
def _place_rows(axes: Axes, values: Floats, points: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], points[row])


@kernel
def _measure_pairs(axes: Axes, values: Floats, points: Floats, labels: Ints, spare: Floats, totals: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], spare)
        totals[row] = pair_total(axes, spare, points[labels[row]])


@kernel
def _measure(
    axes: Axes,
    values: Floats,
    has_gaps: int,
    rows: Ints,
    points: Floats,
    block: Block,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    for first in range(start, stop, len(block.totals)):
        count = load_block(axes, values, rows[first:stop], block)
        for number in range(len(points)):
            prefetch_next(values, rows[first:stop], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_gaps, points[number], totals[number, first:])


@kernel
def _find_nearest(
    axes: Axes, values: Floats, has_gaps: int, rows: Ints, points: Floats, block: Block, found: Nearest
) -> None:
    """The rows are consecutive."""
    for place in range(0, len(rows), len(block.totals)):
        count, first = load_block(axes, values, rows[place:], block), rows[place]
        for number in range(len(points)):
            prefetch_next(values, rows[place:], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_gaps, points[number], block.totals)
            keep_nearest(block, count, number)
        labels, totals, runner_up = found.labels[first:], found.totals[first:], found.runner_up[first:]
        for r in lanes(count):
            labels[r] = block.winner[r]
            totals[r] = block.best[r]
            runner_up[r] = block.second[r]
