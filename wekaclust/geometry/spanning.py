"""A minimum spanning tree of the rows (Prim, 1957), in memory that grows only with their number."""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, Block, measure_block
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, where
from wekaclust.work import calls, spans


class _Outside(NamedTuple):
    """The rows that the tree has not reached, kept together at the front. Behind them lie the edges made."""

    tiles: Floats  # blocks of coordinates
    rows: Ints
    nearest: Ints  # each one's nearest row in the tree
    reduced: Floats  # the distance to that row
    point: Floats  # of the row reached last


def spanning_tree(space: Space, data: Dataset) -> tuple[Ints, Floats]:
    """The edges as pairs of rows, and their lengths, shortest first."""
    count = len(data)
    block = Block.for_rows(space.axes, count)
    has_missing = space.kernel_rows(data).has_missing
    outside = _Outside(
        tiles=_tiles(space, data, len(block.reduced)),
        rows=np.arange(count),
        nearest=np.zeros(count, dtype=np.int64),
        reduced=np.full(count, np.inf),
        point=space.coordinates(data.values[-1]),
    )
    operations_per_edge = count * (len(space.axes.columns) * space.axes.cost_per_axis + 1)
    for span in calls(count - 1, operations_per_edge, "Spanning tree"):
        left = count - 1 - span.start
        edges = span.stop - span.start
        _grow.run(block.steps(left, 2 * edges), space.axes, has_missing, outside, block, left, edges)
    order = outside.reduced[:-1].argsort(kind="stable")
    ends = np.stack([outside.nearest[order], outside.rows[order]], axis=1)
    return ends, space.to_distances(outside.reduced[order])


def _tiles(space: Space, data: Dataset, width: int) -> Floats:
    """The rows' coordinates as blocks of this width, made one at a time so that no second copy is held."""
    dimensions = len(space.axes.columns)
    tile_count = math.ceil(len(data) / width)
    tiles = aligned_zeros(tile_count * dimensions, width).reshape(tile_count, dimensions, width)
    for tile, span in enumerate(spans(len(data), width)):
        points = space.coordinates(data.values[span])
        tiles[tile, :, : len(points)] = points.T
    return tiles


@kernel
def _grow(axes: Axes, has_missing: int, outside: _Outside, block: Block, left: int, edges: int) -> None:
    """Add so many edges to the tree, outside which `left` rows still lie."""
    width = len(block.reduced)
    for count in range(left, left - edges, -1):
        newest = outside.rows[count]
        for r in lanes(width):
            block.best[r] = np.inf
        for first in range(0, count, width):
            size = min(width, count - first)
            reduced = outside.reduced[first:]
            nearest = outside.nearest[first:]
            measure_block(axes, outside.tiles[first // width], size, has_missing, outside.point, block.reduced)
            for r in lanes(size):
                nearest[r] = where(block.reduced[r] < reduced[r], newest, nearest[r])
                reduced[r] = where(block.reduced[r] < reduced[r], block.reduced[r], reduced[r])
            for r in lanes(size):
                block.winner[r] = where(reduced[r] < block.best[r], float(first), block.winner[r])
                block.best[r] = where(reduced[r] < block.best[r], reduced[r], block.best[r])
        lane = int(block.best.argmin())
        _reach(outside, int(block.winner[lane]) + lane, count - 1, width)


@inline
def _reach(outside: _Outside, place: int, last: int, width: int) -> None:
    """Take the row at `place` into the tree, by swapping it with the last row outside."""
    for axis in lanes(len(outside.point)):
        outside.point[axis] = outside.tiles[place // width, axis, place % width]
        outside.tiles[place // width, axis, place % width] = outside.tiles[last // width, axis, last % width]
    outside.rows[place], outside.rows[last] = outside.rows[last], outside.rows[place]
    outside.nearest[place], outside.nearest[last] = outside.nearest[last], outside.nearest[place]
    outside.reduced[place], outside.reduced[last] = outside.reduced[last], outside.reduced[place]
