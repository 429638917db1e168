"""The distances between all pairs of rows: as half a matrix, or a strip of the whole at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, Block, load_block, measure_block, to_distance
from wekaclust.geometry.space import Space
from wekaclust.jit import Task, kernel, lanes
from wekaclust.memory import require_memory
from wekaclust.progress import track
from wekaclust.work import buffer_rows, cache_rows, share_out, spans

_LOWEST_STRIP = 32  # fewer rows would not repay loading the others
_CACHE_CELLS_PER_BAND_ROW = 128  # a band's coordinates stay in the processor's cache while the other rows pass


def pair_count(count: Any) -> Any:
    return count * (count - 1) // 2


def pair_offsets(count: int) -> Ints:
    """In the order (0, 1), (0, 2) ... (1, 2) ..., the pair i < j has the place `offsets[i] + j`."""
    rows = np.arange(count)
    return pair_count(count) - pair_count(count - rows) - rows - 1


def require_matrix(row_count: int, cells: int, advice: str) -> None:
    require_memory(8 * cells, f"the distance matrix of {row_count:,} rows", advice)


def strips(
    space: Space, data: Dataset, rows: Ints | None = None, height: int = 0, is_upper: bool = False
) -> Iterator[tuple[slice, Floats]]:
    """The matrix of these rows, or of all, a span of its lines at a time.

    With `is_upper`, a strip's columns start at its own first line.
    """
    rows = np.arange(len(data)) if rows is None else rows
    height = height or max(_LOWEST_STRIP, buffer_rows(len(rows)))
    for span in track(spans(len(rows), height), "Distances"):
        columns = rows[span.start :] if is_upper else rows
        yield span, space.distances(data.values[rows[span]], data, columns)


def later_distances(space: Space, data: Dataset, rows: Ints) -> Iterator[Floats]:
    """For each of the rows in turn, its distances to those that follow it."""
    for _, strip in strips(space, data, rows, is_upper=True):
        for place, line in enumerate(strip):
            yield line[place + 1 :]


def fill_condensed(space: Space, data: Dataset, cells: Floats) -> None:
    """Write every pair's distance at its place, as `pair_offsets` gives it. No strip is copied on the way."""
    rows = np.arange(len(data))
    offsets = pair_offsets(len(data))
    points = space.coordinates(data.values)
    values, has_missing = space.kernel_rows(data)

    def task_for(share: slice) -> Task:
        block = Block.for_rows(space.axes, len(rows))
        steps = block.steps(len(rows) - share.start, share.stop - share.start)
        return _measure_lines.bind(
            steps, space.axes, values, has_missing, rows, points, block, cells, offsets, share.start, share.stop
        )

    for band in track(spans(len(rows), cache_rows(_CACHE_CELLS_PER_BAND_ROW, _LOWEST_STRIP)), "Distances"):
        share_out(band, points[band.start :].size, task_for)


@kernel
def _measure_lines(
    axes: Axes,
    values: Floats,
    has_missing: int,
    rows: Ints,
    points: Floats,
    block: Block,
    cells: Floats,
    offsets: Ints,
    start: int,
    stop: int,
) -> None:
    """Fill in the distances from each row of `range(start, stop)` to the rows after it."""
    for first in range(start + 1, len(rows), len(block.reduced)):
        count = load_block(axes, values, rows[first:], block)
        for row in range(start, min(stop, first + count - 1)):
            measure_block(axes, block.coordinates, count, has_missing, points[row], block.reduced)
            skipped = max(0, row + 1 - first)
            reduced = block.reduced[skipped:]
            line = cells[offsets[row] + first + skipped :]
            for r in lanes(count - skipped):
                line[r] = to_distance(axes, reduced[r])
