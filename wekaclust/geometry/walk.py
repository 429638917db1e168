"""Searches from one point, for kernels.

They work in totals, and find what lies strictly below a *cap*. The total to a box is folded from the same kind of terms
in the same order as that to a row. Rounding keeps order, so the bound holds to the last bit and needs no slack.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import EUCLIDEAN, fold, measure_block
from wekaclust.geometry.kdtree import DEEPEST, ROOT, KDTree
from wekaclust.jit import aligned_zeros, inline, lanes, unsigned, where

CLOSED = 0.0  # the cap that no total is below
_LANES_PER_STRIDE = 32  # of a vectorised loop; measuring a few lanes too many is quicker than a remainder


class Walk(NamedTuple):
    """One thread's scratch space: a stack of nodes with their least totals, and the totals to one leaf."""

    nodes: Ints
    bounds: Floats
    reduced: Floats

    @classmethod
    def through(cls, tree: KDTree) -> "Walk":
        return cls(np.zeros(DEEPEST, dtype=np.int64), np.zeros(DEEPEST), aligned_zeros(1, tree.blocks.shape[2])[0])


class Radii(NamedTuple):
    """A cap for each place, and the highest in each node. Lowering them as rows are dealt with shortens later walks."""

    places: Floats
    nodes: Floats

    @classmethod
    def of(cls, tree: KDTree, cap: float, is_open: Bools | None = None) -> "Radii":
        """One cap for all the places, or for those that are open."""
        is_open = np.ones(len(tree.rows), dtype=bool) if is_open is None else is_open
        open_before = np.concatenate([[0], is_open.cumsum()])
        has_open = open_before[tree.nodes.stop] > open_before[tree.nodes.start]
        return cls(np.where(is_open, cap, CLOSED), np.where(has_open, cap, CLOSED))


class Found(NamedTuple):
    places: Ints
    reduced: Floats

    @classmethod
    def with_room(cls, count: int) -> "Found":
        return cls(np.empty(count, dtype=np.int64), np.empty(count))


@inline
def count_below(tree: KDTree, walk: Walk, point: Floats, cap: float, enough: int) -> int:
    """How many rows lie below the cap, counting no further than `enough`."""
    count, depth = 0, _begin(walk)
    while depth and count < enough:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        size = tree.nodes.stop[node] - tree.nodes.start[node]
        if walk.bounds[depth] >= cap:
            continue
        if enough > _LANES_PER_STRIDE and size > len(walk.reduced) and _greatest_total(tree, node, point) < cap:
            count += size
        elif tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
        else:
            _measure_leaf(tree, walk, node, point)
            for total in walk.reduced[:size]:
                count += 1 if total < cap else 0
    return min(count, enough)


@inline
def gather(tree: KDTree, walk: Walk, point: Floats, floor: float, caps: Radii, found: Found, end: int) -> int:
    """Append the places whose total, raised to `floor`, is below their cap. Return where `found` then ends."""
    depth = _begin(walk)
    while depth:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        if max(walk.bounds[depth], floor) >= caps.nodes[node]:
            continue
        if tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
            continue
        _measure_leaf(tree, walk, node, point)
        start = tree.nodes.start[node]
        leaf_caps, totals, hits = caps.places[start : tree.nodes.stop[node]], walk.reduced, 0
        if floor > walk.bounds[depth]:
            for lane in lanes(len(leaf_caps)):
                totals[lane] = where(totals[lane] < floor, floor, totals[lane])
        for lane in range(len(leaf_caps)):  # most leaves have none, and this loop is vectorised
            hits += 1 if totals[lane] < leaf_caps[lane] else 0
        for lane in range(len(leaf_caps) if hits else 0):
            if totals[lane] < leaf_caps[lane]:
                found.places[unsigned(end)], found.reduced[unsigned(end)] = start + lane, totals[lane]
                end += 1
    return end


@inline
def pass_up(tree: KDTree, caps: Radii, places: Ints) -> None:
    """Bring the nodes' caps up to date, after those of these places were lowered."""
    previous = -1
    for index in range(len(places)):
        node = tree.leaves[places[index]]
        if node == previous:
            continue
        previous, highest = node, CLOSED
        for cap in caps.places[tree.nodes.start[node] : tree.nodes.stop[node]]:
            highest = cap if cap > highest else highest
        while highest < caps.nodes[node]:
            caps.nodes[node] = highest
            if node != ROOT:
                node = tree.nodes.parent[node]
                highest = max(caps.nodes[tree.nodes.child[node]], caps.nodes[tree.nodes.child[node] + 1])


@inline
def keep_closest(tree: KDTree, walk: Walk, point: Floats, rows: Ints, totals: Floats) -> None:
    """Improve a heap of rows and their totals, which has the worst on top. Of equal totals the earlier row wins."""
    depth = _begin(walk)
    while depth:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        if not _precedes(walk.bounds[depth], tree.nodes.earliest[node], totals[0], rows[0]):
            continue
        if tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
            continue
        _measure_leaf(tree, walk, node, point)
        leaf_rows = tree.rows[tree.nodes.start[node] : tree.nodes.stop[node]]
        for lane in range(len(leaf_rows)):
            if walk.reduced[lane] <= totals[0] and _precedes(walk.reduced[lane], leaf_rows[lane], totals[0], rows[0]):
                _replace_worst(rows, totals, leaf_rows[lane], walk.reduced[lane])


@inline
def _precedes(total: float, row: int, other_total: float, other_row: int) -> bool:
    return (total < other_total) | ((total == other_total) & (row < other_row))


@inline
def _replace_worst(rows: Ints, totals: Floats, row: int, total: float) -> None:
    slot, child = 0, 1
    while child < len(rows):
        if child + 1 < len(rows) and _precedes(totals[child], rows[child], totals[child + 1], rows[child + 1]):
            child += 1
        if not _precedes(total, row, totals[child], rows[child]):
            break
        rows[slot], totals[slot] = rows[child], totals[child]
        slot, child = child, 2 * child + 1
    rows[slot], totals[slot] = row, total


@inline
def _begin(walk: Walk) -> int:
    walk.nodes[0], walk.bounds[0] = ROOT, 0.0
    return 1


@inline
def _descend(tree: KDTree, walk: Walk, depth: int, node: int, point: Floats) -> int:
    """Stack the node's children with the nearer on top, and return the new depth."""
    left = tree.nodes.child[node]
    if tree.axes.metric == EUCLIDEAN:  # as a constant, which takes the choice out of the loop
        to_left, to_right = _least_totals(tree, EUCLIDEAN, left, point)
    else:
        to_left, to_right = _least_totals(tree, tree.axes.metric, left, point)
    earliest = tree.nodes.earliest
    lift = 1 if _precedes(to_left, earliest[unsigned(left)], to_right, earliest[unsigned(left + 1)]) else 0
    walk.nodes[unsigned(depth + lift)], walk.bounds[unsigned(depth + lift)] = left, to_left
    walk.nodes[unsigned(depth + 1 - lift)], walk.bounds[unsigned(depth + 1 - lift)] = left + 1, to_right
    return depth + 2


@inline
def _least_totals(tree: KDTree, metric: int, left: int, point: Floats) -> tuple[float, float]:
    """To the boxes of two siblings."""
    to_left = to_right = 0.0
    for axis in range(len(point)):
        to_left = fold(metric, tree.axes.order, to_left, _gap(tree, unsigned(left), axis, point[axis]))
        to_right = fold(metric, tree.axes.order, to_right, _gap(tree, unsigned(left + 1), axis, point[axis]))
    return to_left, to_right


@inline
def _gap(tree: KDTree, node: int, axis: int, at: float) -> float:
    gap = max(0.0, max(tree.nodes.low[node, axis] - at, at - tree.nodes.high[node, axis]))
    return min(gap, 1.0) if tree.axes.is_nominal[axis] else gap


@inline
def _greatest_total(tree: KDTree, node: int, point: Floats) -> float:
    total = 0.0
    for axis in range(len(point)):
        low, high, at = tree.nodes.low[node, axis], tree.nodes.high[node, axis], point[axis]
        span = (0.0 if low == at == high else 1.0) if tree.axes.is_nominal[axis] else max(at - low, high - at)
        total = fold(tree.axes.metric, tree.axes.order, total, span)
    return total


@inline
def _measure_leaf(tree: KDTree, walk: Walk, node: int, point: Floats) -> None:
    size = tree.nodes.stop[node] - tree.nodes.start[node]
    count = min(size + -size % _LANES_PER_STRIDE, len(walk.reduced))
    measure_block(tree.axes, tree.blocks[unsigned(~tree.nodes.child[node])], count, 0, point, walk.reduced)
