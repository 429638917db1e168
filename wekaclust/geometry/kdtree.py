"""A k-d tree over the coordinates of rows, with a tight box around each node.

The tree keeps its rows in an order of its own, in which each node is a run. A *place* is a position in that order.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import Axes
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, unsigned, where
from wekaclust.memory import require_memory
from wekaclust.progress import stage

ROOT = 0
DEEPEST = 256  # a child has at most 7/8 of its parent's rows
_ONE_LEAF_ROWS = 256  # so few are measured sooner than they are sorted, above all in plain Python
_CELLS_PER_CALL = 1 << 27
_CELLS_PER_COPY = 1 << 16


class Nodes(NamedTuple):
    start: Ints
    stop: Ints
    parent: Ints
    child: Ints  # the first of two; a leaf has the complement (~) of its block's number
    earliest: Ints  # the least of its rows' numbers
    low: Floats  # nodes x axes
    high: Floats


class KDTree(NamedTuple):
    axes: Axes
    points: Floats  # places x axes
    rows: Ints  # each place's row
    leaves: Ints  # each place's leaf
    nodes: Nodes
    blocks: Floats  # leaves x axes x lanes, as `measure_block` takes them

    @classmethod
    def build(cls, axes: Axes, coordinates: Floats, leaf_size: int | None = None) -> "KDTree":
        """There must be a row, and no numeric coordinate may be missing."""
        count, dimensions = coordinates.shape
        require_memory(8 * count * (6 * dimensions + 4), "The index of the rows", "Use fewer rows or attributes.")
        leaf_size = leaf_size or _best_leaf_size(count, dimensions)
        points, rows = np.array(coordinates, order="C"), np.arange(count)
        with stage("Indexing the rows"):
            nodes = _split_all(axes.is_nominal, points, rows, leaf_size)
        leaves = np.flatnonzero(nodes.child < 0)
        leaves = leaves[nodes.start[leaves].argsort()]
        nodes.child[leaves] = ~np.arange(len(leaves))
        starts, stops = nodes.start[leaves], nodes.stop[leaves]
        return cls(axes, points, rows, leaves.repeat(stops - starts), nodes, _blocks(points, starts, leaf_size))

    def by_row(self, by_place: Any) -> Any:
        """Values that are in the tree's order, in that of the rows."""
        values = np.empty_like(by_place)
        values[self.rows] = by_place
        return values

    def operations(self, found: int) -> int:
        """About the most that a search costs in machine code, if it has to look at `found` rows."""
        count, dimensions = self.points.shape
        passed = count * (self.blocks.shape[2] / count) ** (1 / max(1, dimensions))
        per_axis = self.axes.cost_per_axis
        return int(passed * (dimensions * per_axis + 1) + found * (dimensions * per_axis + 50))

    def steps(self, searches: int) -> int:
        """What so many searches cost in plain Python."""
        leaves, dimensions, width = self.blocks.shape
        per_axis = 1 + (width // 4 if self.axes.cost_per_axis > 1 else 0)
        return searches * leaves * (width // 10 + per_axis * dimensions + 5)


def _best_leaf_size(count: int, dimensions: int) -> int:
    """The more axes, the less a box excludes and the more it costs to test."""
    if count <= _ONE_LEAF_ROWS:
        return count
    return 32 if dimensions <= 4 else 64 if dimensions <= 7 else 128 if dimensions <= 14 else 480


def _split_all(is_nominal: Bools, points: Floats, rows: Ints, leaf_size: int) -> Nodes:
    count, dimensions = points.shape
    least_rows = max(1, leaf_size // 4)
    most_nodes = 2 * count // least_rows + 1
    nodes = Nodes(*np.zeros((5, most_nodes), dtype=np.int64), *np.empty((2, most_nodes, dimensions)))
    nodes.stop[ROOT] = count
    pending, counters = np.zeros(DEEPEST, dtype=np.int64), np.ones(2, dtype=np.int64)
    steps = count * (6 + ((count - 1) // leaf_size).bit_length() * (8 + dimensions))
    task = _split.bind(steps, is_nominal, points, rows, leaf_size, least_rows, nodes, pending, counters)
    while task():
        pass
    return Nodes._make(each[: counters[0]].copy() for each in nodes)


def _blocks(points: Floats, starts: Ints, leaf_size: int) -> Floats:
    """Lanes past a leaf's end hold the rows that follow."""
    dimensions = points.shape[1]
    lines = aligned_zeros(len(starts) * dimensions, leaf_size)
    blocks = lines.reshape(len(starts), dimensions, lines.shape[1])
    step = 1 + _CELLS_PER_COPY // (1 + blocks[0].size)
    for first in range(0, len(starts), step):
        places = starts[first : first + step, None] + np.arange(lines.shape[1])
        blocks[first : first + step] = points.take(places, axis=0, mode="clip").transpose(0, 2, 1)
    return blocks


@kernel
def _split(
    is_nominal: Bools,
    points: Floats,
    rows: Ints,
    leaf_size: int,
    least_rows: int,
    nodes: Nodes,
    pending: Ints,
    counters: Ints,
) -> int:
    """Split nodes for a while, and return how many still wait. `counters` has the nodes made and those waiting."""
    made, waiting, cells = counters[0], counters[1], 0
    while waiting and cells < _CELLS_PER_CALL:
        waiting -= 1
        node = pending[waiting]
        start, stop = nodes.start[node], nodes.stop[node]
        cells += (stop - start) * (points.shape[1] + 1)
        _enclose(points[start:stop], rows[start:stop], nodes, node)
        if stop - start <= leaf_size:
            nodes.child[node] = -1
            continue
        axis, middle = _widest_axis(is_nominal, nodes.low[node], nodes.high[node]), (start + stop) // 2
        if axis >= 0:
            centre = nodes.low[node, axis] / 2 + nodes.high[node, axis] / 2
            margin = max(least_rows, (stop - start + 7) // 8)
            middle = start + _divide(points[start:stop], rows[start:stop], axis, centre, margin)
        nodes.child[node] = made
        nodes.start[made], nodes.stop[made], nodes.parent[made] = start, middle, node
        nodes.start[made + 1], nodes.stop[made + 1], nodes.parent[made + 1] = middle, stop, node
        pending[waiting], pending[waiting + 1] = made + 1, made
        made, waiting = made + 2, waiting + 2
    counters[0], counters[1] = made, waiting
    return waiting


@inline
def _enclose(points: Floats, rows: Ints, nodes: Nodes, node: int) -> None:
    low, high, earliest = nodes.low[node], nodes.high[node], rows[0]
    for axis in lanes(len(low)):
        low[axis] = np.inf
        high[axis] = -np.inf
    for place in range(len(rows)):
        earliest = min(earliest, rows[place])
        for axis in lanes(len(low)):
            value = points[place, axis]
            low[axis] = where(value < low[axis], value, low[axis])
            high[axis] = where(value > high[axis], value, high[axis])
    nodes.earliest[node] = earliest


@inline
def _widest_axis(is_nominal: Bools, low: Floats, high: Floats) -> int:
    """Or -1 if the rows are all alike."""
    widest, most = -1, 0.0
    for axis in range(len(low)):
        width = min(high[axis] - low[axis], 1.0) if is_nominal[axis] else high[axis] - low[axis]
        if width > most:
            widest, most = axis, width
    return widest


@inline
def _divide(points: Floats, rows: Ints, axis: int, pivot: float, margin: int) -> int:
    """Put lower values first, and return where the others begin.

    Cutting at `pivot` keeps boxes square and equal values together. If that leaves a side with fewer than `margin`
    rows, this goes on as a quickselect until both have enough.
    """
    start, stop, latest = 0, len(rows), len(rows) - margin
    while True:
        below = start + _bring_forward(points[start:stop], rows[start:stop], axis, pivot, False)
        if below > latest:
            stop = below
        elif below >= margin:
            return below
        else:
            start = below + _bring_forward(points[below:stop], rows[below:stop], axis, pivot, True)
            if start >= margin:
                return min(start, latest)
        # A scattered choice, so that no regular order of the rows makes this quadratic.
        pivot = points[start + (start + stop) * 950_706_376 % 2_147_483_647 % (stop - start), axis]


@inline
def _bring_forward(points: Floats, rows: Ints, axis: int, pivot: float, with_equals: bool) -> int:
    """Move the rows below the pivot to the front and count them. Swapping every row is quicker than branching."""
    count = 0
    for place in range(len(rows)):
        value, front = points[place, unsigned(axis)], unsigned(count)
        for j in range(points.shape[1]):
            points[place, j], points[front, j] = points[front, j], points[place, j]
        rows[place], rows[front] = rows[front], rows[place]
        count += 1 if value < pivot or (with_equals and value == pivot) else 0
    return count
