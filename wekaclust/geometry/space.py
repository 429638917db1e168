"""A distance function together with the ranges that it learnt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry import norms
from wekaclust.geometry.blocks import (
    MINKOWSKI,
    Axes,
    Block,
    keep_nearest,
    load_block,
    measure_block,
    place_point,
    prefetch_next,
    reduced_distance,
    to_distance,
)
from wekaclust.geometry.norms import Norm, Offers, norm_of
from wekaclust.jit import kernel, lanes
from wekaclust.parallel import run_all, shares

# Rounding in a root or a quotient can merge two totals only if they are at least this close.
_NEAR_TIE = 1e-9


class Nearest(NamedTuple):
    """For each row: the nearest centre, the first among equals; the reduced distance to it, and to the runner-up."""

    labels: Ints
    reduced: Floats
    runner_up: Floats


class KernelRows(NamedTuple):
    """Rows as `load_block` and `measure_block` take them."""

    values: Floats
    has_missing: int  # 0 only if no numeric axis misses a value


@dataclass(frozen=True, eq=False)
class Space:
    """A distance that needs more than a shift and a scale for each attribute overrides `embedded`."""

    axes: Axes

    @classmethod
    def plain(cls, dimensions: int, norm: Norm = norms.EUCLIDEAN) -> Self:
        """For points that are coordinates already."""
        zeros = np.zeros(dimensions)
        ones = np.ones(dimensions)
        is_nominal = np.zeros(dimensions, dtype=bool)
        return cls(Axes(np.arange(dimensions), is_nominal, zeros, ones, zeros, ones, norm.code, 2.0))

    @property
    def offers(self) -> Offers:
        return norm_of(self.axes).offers

    def squared(self) -> Self:
        """The space of the squared Euclidean distances between the same points."""
        return replace(self, axes=self.axes._replace(metric=norms.SQUARED_EUCLIDEAN.code))

    def greatest_by_powers(self) -> float:
        """The distance across the training ranges, if it takes powers, which overflow early. Otherwise 0."""
        axes = self.axes
        if axes.metric != MINKOWSKI:
            return 0.0
        with np.errstate(over="ignore"):
            spans = np.where(axes.is_nominal, 1, axes.top - axes.bottom)
            return float((spans**axes.order).sum() ** (1 / axes.order))

    def embedded(self, values: Floats) -> Floats:
        """The values that `axes` refers to, from the attributes' own. The last axis runs over the attributes."""
        return values

    def kernel_rows(self, data: Dataset) -> KernelRows:
        values = self.embedded(data.values)
        has_missing: Any = data.extremes.has_missing if values is data.values else np.isnan(values).any(axis=0)
        return KernelRows(values, int((has_missing[self.axes.columns] & ~self.axes.is_nominal).any()))

    def coordinates(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return (self.embedded(values).take(self.axes.columns, axis=-1) - self.axes.origin) / self.axes.scale

    def reduced_distances(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows: distances before their root is taken."""
        rows = np.arange(len(data)) if rows is None else rows
        points, totals = self.coordinates(centres), np.empty((len(centres), len(rows)))
        tasks = []
        for start, stop in shares(len(rows), len(rows) * (points.size + 2 * points.shape[1])):
            block = Block.for_rows(self.axes, stop - start)
            arguments = (self.axes, *self.kernel_rows(data), rows, points, block, totals, start, stop)
            tasks.append(_measure.bind(block.steps(stop - start, len(points)), *arguments))
        run_all(tasks)
        return totals

    def distances(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows."""
        return self.to_distances(self.reduced_distances(centres, data, rows))

    def paired_distances(self, centres: Floats, data: Dataset, labels: Ints) -> Floats:
        """From each row to the centre that its label names."""
        totals, points = np.empty(len(data)), self.coordinates(centres)
        spare = np.empty(points.shape[1])
        _measure_pairs.run(
            len(data) * (3 + 2 * len(spare)), self.axes, self.embedded(data.values), points, labels, spare, totals
        )
        return self.to_distances(totals)

    def to_distances(self, reduced: Floats) -> Floats:
        """numpy has no power with the C library's bits, so Minkowski's root is taken in a kernel."""
        if self.axes.metric != MINKOWSKI or not np.ndim(reduced):
            return to_distance(self.axes, reduced)
        distances = reduced.copy()
        _take_roots.run(reduced.size // 4, self.axes, distances.reshape(-1))
        return distances

    def nearest(self, centres: Floats, data: Dataset) -> Nearest:
        points = self.coordinates(centres)
        found = Nearest(np.empty(len(data), dtype=np.int64), np.empty(len(data)), np.empty(len(data)))
        tasks = []
        for start, stop in shares(len(data), len(data) * (points.size + 2 * points.shape[1])):
            block = Block.for_rows(self.axes, stop - start)
            arguments = (self.axes, *self.kernel_rows(data), np.arange(start, stop), points, block, found)
            tasks.append(_find_nearest.bind(block.steps(stop - start, len(points)), *arguments))
        run_all(tasks)
        return found

    def settle(self, found: Nearest, centres: Floats, data: Dataset, cost: Callable[[Floats], Floats]) -> Ints:
        """The labels by least `cost` of the totals. It grows with them, but its rounding can make new ties."""
        with np.errstate(invalid="ignore"):
            is_close = found.runner_up - found.reduced <= _NEAR_TIE * (1 + found.reduced)
        if not is_close.any():
            return found.labels
        labels, close = found.labels.copy(), np.flatnonzero(is_close)
        for rows in np.array_split(close, 1 + len(close) * len(centres) // (1 << 22)):
            labels[rows] = cost(self.reduced_distances(centres, data, rows)).argmin(axis=0)
        return labels

    def in_single_precision(self, data: Dataset) -> tuple[Axes, Floats]:
        """The rows' coordinates, rounded, and axes that take them as they are. For screens, at twice the speed."""
        axes, rounded = self.axes, np.empty((len(data), len(self.axes.columns)), dtype=np.float32)
        spans = [slice(*span) for span in shares(len(data), 4 * rounded.size)]
        run_all(
            [_place_rows.bind(3 * len(data), axes, self.embedded(data.values[span]), rounded[span]) for span in spans]
        )
        origin, scale = np.zeros(len(axes.columns), np.float32), np.ones(len(axes.columns), np.float32)
        return axes._replace(columns=np.arange(len(axes.columns)), origin=origin, scale=scale), rounded


@kernel
def _take_roots(axes: Axes, reduced: Floats) -> None:
    for r in lanes(len(reduced)):
        reduced[r] = to_distance(axes, reduced[r])


@kernel
def _place_rows(axes: Axes, values: Floats, points: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], points[row])


@kernel
def _measure_pairs(axes: Axes, values: Floats, points: Floats, labels: Ints, spare: Floats, totals: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], spare)
        totals[row] = reduced_distance(axes, spare, points[labels[row]])


@kernel
def _measure(
    axes: Axes,
    values: Floats,
    has_missing: int,
    rows: Ints,
    points: Floats,
    block: Block,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    for first in range(start, stop, len(block.reduced)):
        count = load_block(axes, values, rows[first:stop], block)
        for number in range(len(points)):
            prefetch_next(values, rows[first:stop], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_missing, points[number], totals[number, first:])


@kernel
def _find_nearest(
    axes: Axes, values: Floats, has_missing: int, rows: Ints, points: Floats, block: Block, found: Nearest
) -> None:
    """The rows are consecutive."""
    for place in range(0, len(rows), len(block.reduced)):
        count, first = load_block(axes, values, rows[place:], block), rows[place]
        for number in range(len(points)):
            prefetch_next(values, rows[place:], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_missing, points[number], block.reduced)
            keep_nearest(block, count, number)
        labels, totals, runner_up = found.labels[first:], found.reduced[first:], found.runner_up[first:]
        for r in lanes(count):
            labels[r] = block.winner[r]
            totals[r] = block.best[r]
            runner_up[r] = block.second[r]
