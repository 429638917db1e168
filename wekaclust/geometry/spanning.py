"""A minimum spanning tree of the rows (Prim, 1957), in memory that grows only with their number."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, Block, measure_block
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, where
from wekaclust.progress import track

_OPERATIONS_PER_CALL = 1 << 26


class _Outside(NamedTuple):
    """The rows that the tree has not reached, kept together at the front. Behind them lie the edges made."""

    tiles: Floats  # blocks of coordinates
    rows: Ints
    nearest: Ints  # in the tree
    totals: Floats  # to that row
    point: Floats  # of the row reached last


def spanning_tree(space: Space, data: Dataset) -> tuple[Ints, Floats]:
    """The edges as pairs of rows, and their lengths, shortest first."""
    count, dimensions = len(data), len(space.axes.columns)
    block = Block.for_rows(space.axes, count)
    width = len(block.reduced)
    tile_count = -(-count // width)
    tiles = aligned_zeros(tile_count * dimensions, width).reshape(tile_count, dimensions, width)
    rows, nearest, totals = np.arange(count), np.zeros(count, dtype=np.int64), np.full(count, np.inf)
    for tile in range(tile_count):
        points = space.coordinates(data.values[tile * width :][:width])
        tiles[tile, :, : len(points)] = points.T
    outside = _Outside(tiles, rows, nearest, totals, space.coordinates(data.values[-1]))
    batch = 1 + _OPERATIONS_PER_CALL // (count * (dimensions + 1))
    for left in track(range(count - 1, 0, -batch), "Spanning tree"):
        edges = min(batch, left)
        _grow.run(
            block.steps(left, 2 * edges), space.axes, space.kernel_rows(data).has_missing, outside, block, left, edges
        )
    order = totals[:-1].argsort(kind="stable")
    return np.stack([nearest[order], rows[order]], axis=1), space.to_distances(totals[order])


@kernel
def _grow(axes: Axes, has_missing: int, outside: _Outside, block: Block, left: int, edges: int) -> None:
    width = len(block.reduced)
    for count in range(left, left - edges, -1):
        newest = outside.rows[count]
        for r in lanes(width):
            block.best[r] = np.inf
        for first in range(0, count, width):
            size, totals, nearest = min(width, count - first), outside.totals[first:], outside.nearest[first:]
            measure_block(axes, outside.tiles[first // width], size, has_missing, outside.point, block.reduced)
            for r in lanes(size):
                nearest[r] = where(block.reduced[r] < totals[r], newest, nearest[r])
                totals[r] = where(block.reduced[r] < totals[r], block.reduced[r], totals[r])
            for r in lanes(size):
                block.winner[r] = where(totals[r] < block.best[r], float(first), block.winner[r])
                block.best[r] = where(totals[r] < block.best[r], totals[r], block.best[r])
        lane = int(block.best.argmin())
        _reach(outside, int(block.winner[lane]) + lane, count - 1, width)


@inline
def _reach(outside: _Outside, place: int, last: int, width: int) -> None:
    for axis in lanes(len(outside.point)):
        outside.point[axis] = outside.tiles[place // width, axis, place % width]
        outside.tiles[place // width, axis, place % width] = outside.tiles[last // width, axis, last % width]
    outside.rows[place], outside.rows[last] = outside.rows[last], outside.rows[place]
    outside.nearest[place], outside.nearest[last] = outside.nearest[last], outside.nearest[place]
    outside.totals[place], outside.totals[last] = outside.totals[last], outside.totals[place]
