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
from wekaclust.jit import Task, kernel, lanes
from wekaclust.work import buffer_rows, share_out, spans

# Rounding in a root or a quotient can merge two reduced distances only if they are at least this close.
_NEAR_TIE = 1e-9


class Nearest(NamedTuple):
    """For each row: the nearest centre, the first among equals; the reduced distance to it, and to the runner-up."""

    labels: Ints
    reduced: Floats
    runner_up: Floats

    def near_ties(self) -> Ints:
        """The rows whose two nearest centres are so close that rounding could make them equally near."""
        with np.errstate(invalid="ignore"):
            return np.flatnonzero(self.runner_up - self.reduced <= _NEAR_TIE * (1 + self.reduced))


class KernelRows(NamedTuple):
    """Rows as `load_block` and `measure_block` take them."""

    values: Floats
    has_missing: int  # 0 only if no numeric axis misses a value


@dataclass(frozen=True, eq=False)
class Space:
    """Turns rows into points and measures between them.

    A distance that needs more than a shift and a scale for each attribute overrides `embedded`. So a kernel must get
    its rows from `kernel_rows` or `coordinates`, and never straight from `Dataset.values`.
    """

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
            widths = np.where(axes.is_nominal, 1, axes.top - axes.bottom)
            return float((widths**axes.order).sum() ** (1 / axes.order))

    def embedded(self, values: Floats) -> Floats:
        """The values that `axes` refers to, from the attributes' own, for one row or for a matrix of rows.

        Each row's result must depend on that row alone.
        """
        return values

    def kernel_rows(self, data: Dataset) -> KernelRows:
        """This may transform every row, so ask once and not for each share of the work."""
        values = self._kernel_values(data)
        has_missing: Any = data.extremes.has_missing if values is data.values else np.isnan(values).any(axis=0)
        misses_numbers = has_missing[self.axes.columns] & ~self.axes.is_nominal
        return KernelRows(values, int(misses_numbers.any()))

    def _kernel_values(self, data: Dataset) -> Floats:
        return np.ascontiguousarray(self.embedded(data.values))

    def coordinates(self, values: Floats) -> Floats:
        """The points of these rows."""
        with np.errstate(all="ignore"):
            return (self.embedded(values).take(self.axes.columns, axis=-1) - self.axes.origin) / self.axes.scale

    def reduced_distances(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows: distances before their root is taken."""
        numbers = np.arange(len(data)) if rows is None else rows
        values, has_missing = self.kernel_rows(data)
        points = self.coordinates(centres)
        reduced = np.empty((len(centres), len(numbers)))

        def task_for(share: slice) -> Task:
            count = share.stop - share.start
            block = Block.for_rows(self.axes, count)
            steps = block.steps(count, len(points))
            return _measure.bind(
                steps, self.axes, values, has_missing, numbers, points, block, reduced, share.start, share.stop
            )

        share_out(len(numbers), _operations_per_row(points), task_for)
        return reduced

    def distances(self, centres: Floats, data: Dataset, rows: Ints | None = None) -> Floats:
        """Centres x rows."""
        return self.to_distances(self.reduced_distances(centres, data, rows))

    def paired_distances(self, centres: Floats, data: Dataset, labels: Ints) -> Floats:
        """From each row to the centre that its label names."""
        points = self.coordinates(centres)
        scratch = np.empty(points.shape[1])
        reduced = np.empty(len(data))
        steps = len(data) * (3 + 2 * len(scratch))
        _measure_pairs.run(steps, self.axes, self._kernel_values(data), points, labels, scratch, reduced)
        return self.to_distances(reduced)

    def to_distances(self, reduced: Floats) -> Floats:
        """numpy has no power with the C library's bits, so Minkowski's root is taken in a kernel."""
        if self.axes.metric != MINKOWSKI or not np.ndim(reduced):
            return to_distance(self.axes, reduced)
        distances = reduced.copy()
        _take_roots.run(reduced.size // 4, self.axes, distances.reshape(-1))
        return distances

    def nearest(self, centres: Floats, data: Dataset) -> Nearest:
        """Each row's nearest centre, found by measuring them all."""
        values, has_missing = self.kernel_rows(data)
        points = self.coordinates(centres)
        found = Nearest(np.empty(len(data), dtype=np.int64), np.empty(len(data)), np.empty(len(data)))

        def task_for(share: slice) -> Task:
            rows = np.arange(share.start, share.stop)
            block = Block.for_rows(self.axes, len(rows))
            steps = block.steps(len(rows), len(points))
            return _find_nearest.bind(steps, self.axes, values, has_missing, rows, points, block, found)

        share_out(len(data), _operations_per_row(points), task_for)
        return found

    def settle(self, found: Nearest, centres: Floats, data: Dataset, cost: Callable[[Floats], Floats]) -> Ints:
        """The labels by least `cost`, which grows with the reduced distance but may round two of them to a tie."""
        close = found.near_ties()
        if not len(close):
            return found.labels
        labels = found.labels.copy()
        height = 4 * buffer_rows(len(centres))  # several buffers, because each pass places the centres anew
        for span in spans(len(close), height):
            rows = close[span]
            labels[rows] = cost(self.reduced_distances(centres, data, rows)).argmin(axis=0)
        return labels

    def in_single_precision(self, data: Dataset) -> tuple[Axes, Floats]:
        """The rows' coordinates, rounded, and axes that take them as they are. For screens, at twice the speed."""
        dimensions = len(self.axes.columns)
        values = self._kernel_values(data)
        rounded = np.empty((len(data), dimensions), dtype=np.float32)

        def task_for(share: slice) -> Task:
            return _place_rows.bind(3 * len(data), self.axes, values[share], rounded[share])

        share_out(len(data), 4 * dimensions, task_for)
        axes = self.axes._replace(
            columns=np.arange(dimensions),
            origin=np.zeros(dimensions, np.float32),
            scale=np.ones(dimensions, np.float32),
        )
        return axes, rounded


def _operations_per_row(points: Floats) -> int:
    """What it costs to place one row and measure it against these points."""
    return points.size + 2 * points.shape[1]


@kernel
def _take_roots(axes: Axes, reduced: Floats) -> None:
    for r in lanes(len(reduced)):
        reduced[r] = to_distance(axes, reduced[r])


@kernel
def _place_rows(axes: Axes, values: Floats, points: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], points[row])


@kernel
def _measure_pairs(axes: Axes, values: Floats, points: Floats, labels: Ints, scratch: Floats, reduced: Floats) -> None:
    for row in range(len(values)):
        place_point(axes, values[row], scratch)
        reduced[row] = reduced_distance(axes, scratch, points[labels[row]])


@kernel
def _measure(
    axes: Axes,
    values: Floats,
    has_missing: int,
    rows: Ints,
    points: Floats,
    block: Block,
    reduced: Floats,
    start: int,
    stop: int,
) -> None:
    for first in range(start, stop, len(block.reduced)):
        count = load_block(axes, values, rows[first:stop], block)
        for number in range(len(points)):
            prefetch_next(values, rows[first:stop], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_missing, points[number], reduced[number, first:])


@kernel
def _find_nearest(
    axes: Axes, values: Floats, has_missing: int, rows: Ints, points: Floats, block: Block, found: Nearest
) -> None:
    """The rows must be consecutive, because each block's results are written as one run."""
    for place in range(0, len(rows), len(block.reduced)):
        count = load_block(axes, values, rows[place:], block)
        first = rows[place]
        for number in range(len(points)):
            prefetch_next(values, rows[place:], count, number, len(points))
            measure_block(axes, block.coordinates, count, has_missing, points[number], block.reduced)
            keep_nearest(block, count, number)
        labels = found.labels[first:]
        reduced = found.reduced[first:]
        runner_up = found.runner_up[first:]
        for r in lanes(count):
            labels[r] = block.winner[r]
            reduced[r] = block.best[r]
            runner_up[r] = block.second[r]
