"""A k-d tree over the coordinates of rows, with a tight box around each node.

The tree keeps its rows in an order of its own, in which each node is a run. A *place* is a position in that order.
If the distance offers no coordinates, a box bounds nothing: the tree is one leaf, and a search measures all rows.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import Axes
from wekaclust.geometry.norms import norm_of
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, unsigned, where
from wekaclust.memory import require_memory
from wekaclust.progress import stage
from wekaclust.work import cache_rows, call_size, spans

ROOT = 0
DEEPEST = 256  # no tree has more levels, because a child has at most 7/8 of its parent's rows
_ONE_LEAF_ROWS = 256  # so few are measured sooner than they are sorted, above all in plain Python
_COST_OF_SORTING_A_CELL = 8  # in additions, for each level of the tree


class Nodes(NamedTuple):
    """Each node holds the places from `start` up to `stop`, in a box from `low` to `high`."""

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
        if not norm_of(axes).offers.coordinates:
            leaf_size = count
        elif not leaf_size:
            leaf_size = _best_leaf_size(count, dimensions)
        points = np.array(coordinates, order="C")
        rows = np.arange(count)
        with stage("Indexing the rows"):
            nodes = _split_all(axes.is_nominal, points, rows, leaf_size)
        leaves = np.flatnonzero(nodes.child < 0)
        leaves = leaves[nodes.start[leaves].argsort()]
        nodes.child[leaves] = ~np.arange(len(leaves))
        starts = nodes.start[leaves]
        stops = nodes.stop[leaves]
        leaf_of_place = leaves.repeat(stops - starts)
        return cls(axes, points, rows, leaf_of_place, nodes, _blocks(points, starts, leaf_size))

    def by_row(self, by_place: Any) -> Any:
        """Reorder values from the tree's order into that of the rows."""
        values = np.empty_like(by_place)
        values[self.rows] = by_place
        return values

    def operations(self, found: int) -> int:
        """About the most that a search costs in machine code, if it has to look at `found` rows."""
        count, dimensions = self.points.shape
        leaf_share = self.blocks.shape[2] / count
        rows_measured = count * leaf_share ** (1 / max(1, dimensions))
        per_row = dimensions * self.axes.cost_per_axis
        return int(rows_measured * (per_row + 1) + found * (per_row + 50))

    def steps(self, searches: int) -> int:
        """What so many searches cost in plain Python."""
        leaves, dimensions, width = self.blocks.shape
        per_axis = 1 + (width // 4 if self.axes.cost_per_axis > 1 else 0)
        return searches * leaves * (width // 10 + per_axis * dimensions + 5)


def _best_leaf_size(count: int, dimensions: int) -> int:
    """The more axes, the less a box excludes and the more it costs to test."""
    if count <= _ONE_LEAF_ROWS:
        return count
    if dimensions <= 4:
        return 32
    if dimensions <= 7:
        return 64
    if dimensions <= 14:
        return 128
    return 480


def _split_all(is_nominal: Bools, points: Floats, rows: Ints, leaf_size: int) -> Nodes:
    count, dimensions = points.shape
    least_rows = max(1, leaf_size // 4)
    most_nodes = 2 * count // least_rows + 1
    start, stop, parent, child, earliest = np.zeros((5, most_nodes), dtype=np.int64)
    low, high = np.empty((2, most_nodes, dimensions))
    nodes = Nodes(start, stop, parent, child, earliest, low, high)
    nodes.stop[ROOT] = count
    pending = np.full(DEEPEST, ROOT)
    counters = np.ones(2, dtype=np.int64)  # the root is made, and waits
    levels = ((count - 1) // leaf_size).bit_length()
    steps = count * (6 + levels * (8 + dimensions))
    most_cells = call_size(_COST_OF_SORTING_A_CELL)
    task = _split.bind(steps, is_nominal, points, rows, leaf_size, least_rows, most_cells, nodes, pending, counters)
    while task():
        pass
    made = counters[0]
    return Nodes._make(each[:made].copy() for each in nodes)


def _blocks(points: Floats, starts: Ints, leaf_size: int) -> Floats:
    """Each leaf's points, an axis to a line. Lanes past a leaf's end hold the rows that follow."""
    dimensions = points.shape[1]
    lines = aligned_zeros(len(starts) * dimensions, leaf_size)
    blocks = lines.reshape(len(starts), dimensions, lines.shape[1])
    for span in spans(len(starts), cache_rows(blocks[0].size)):
        places = starts[span, None] + np.arange(lines.shape[1])
        blocks[span] = points.take(places, axis=0, mode="clip").transpose(0, 2, 1)
    return blocks


@kernel
def _split(
    is_nominal: Bools,
    points: Floats,
    rows: Ints,
    leaf_size: int,
    least_rows: int,
    most_cells: int,
    nodes: Nodes,
    pending: Ints,
    counters: Ints,
) -> int:
    """Split nodes until `most_cells` are sorted, and return how many nodes still wait.

    `counters` carries the numbers of nodes made and waiting from one call to the next.
    """
    made = counters[0]
    waiting = counters[1]
    cells = 0
    while waiting and cells < most_cells:
        waiting -= 1
        node = pending[waiting]
        start = nodes.start[node]
        stop = nodes.stop[node]
        cells += (stop - start) * (points.shape[1] + 1)
        _enclose(points[start:stop], rows[start:stop], nodes, node)
        if stop - start <= leaf_size:
            nodes.child[node] = -1
            continue
        axis = _widest_axis(is_nominal, nodes.low[node], nodes.high[node])
        middle = (start + stop) // 2
        if axis >= 0:
            centre = nodes.low[node, axis] / 2 + nodes.high[node, axis] / 2
            margin = max(least_rows, (stop - start + 7) // 8)
            middle = start + _divide(points[start:stop], rows[start:stop], axis, centre, margin)
        nodes.child[node] = made
        nodes.start[made] = start
        nodes.stop[made] = middle
        nodes.parent[made] = node
        nodes.start[made + 1] = middle
        nodes.stop[made + 1] = stop
        nodes.parent[made + 1] = node
        pending[waiting] = made + 1
        pending[waiting + 1] = made
        made += 2
        waiting += 2
    counters[0] = made
    counters[1] = waiting
    return waiting


@inline
def _enclose(points: Floats, rows: Ints, nodes: Nodes, node: int) -> None:
    """Set the node's box and earliest row from its points."""
    low = nodes.low[node]
    high = nodes.high[node]
    earliest = rows[0]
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
    """The axis on which a box is widest, or -1 if its rows are all alike."""
    widest = -1
    most = 0.0
    for axis in range(len(low)):
        width = min(high[axis] - low[axis], 1.0) if is_nominal[axis] else high[axis] - low[axis]
        if width > most:
            widest = axis
            most = width
    return widest


@inline
def _divide(points: Floats, rows: Ints, axis: int, pivot: float, margin: int) -> int:
    """Put lower values first, and return where the others begin.

    Cutting at `pivot` keeps boxes square and equal values together. If that leaves a side with fewer than `margin`
    rows, this goes on as a quickselect until both have enough.
    """
    start = 0
    stop = len(rows)
    latest = len(rows) - margin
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
        scattered = (start + stop) * 950_706_376 % 2_147_483_647
        pivot = points[start + scattered % (stop - start), axis]


@inline
def _bring_forward(points: Floats, rows: Ints, axis: int, pivot: float, with_equals: bool) -> int:
    """Move the rows below the pivot to the front and count them. Swapping every row is quicker than branching."""
    count = 0
    for place in range(len(rows)):
        value = points[place, unsigned(axis)]
        front = unsigned(count)
        for j in range(points.shape[1]):
            points[place, j], points[front, j] = points[front, j], points[place, j]
        rows[place], rows[front] = rows[front], rows[place]
        count += 1 if value < pivot or (with_equals and value == pivot) else 0
    return count
