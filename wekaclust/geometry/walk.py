"""Searches from one point, for kernels.

They work in reduced distances, and find what lies strictly below a reduced radius, or one for each place. The
distance to a box is added up from the same kind of terms in the same order as that to a row. Rounding keeps order, so
the bound holds to the last bit and needs no slack.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import EUCLIDEAN, fold, measure_block
from wekaclust.geometry.kdtree import DEEPEST, ROOT, KDTree
from wekaclust.jit import aligned_zeros, inline, lanes, unsigned, where

CLOSED = 0.0  # a radius within which nothing lies
_LANES_PER_STRIDE = 32  # of a vectorised loop; measuring a few lanes too many is quicker than a remainder


class Walk(NamedTuple):
    """One thread's scratch space: a stack of nodes with their lower bounds, and the reduced distances to one leaf."""

    nodes: Ints
    bounds: Floats
    reduced: Floats

    @classmethod
    def through(cls, tree: KDTree) -> "Walk":
        reduced = aligned_zeros(1, tree.blocks.shape[2])[0]
        return cls(np.zeros(DEEPEST, dtype=np.int64), np.zeros(DEEPEST), reduced)


class Radii(NamedTuple):
    """A reduced radius for each place, and the highest in each node. Lowering them shortens later walks."""

    places: Floats
    nodes: Floats

    @classmethod
    def of(cls, tree: KDTree, radius: float, is_open: Bools | None = None) -> "Radii":
        """One radius for all the places, or for those that are open."""
        is_open = np.ones(len(tree.rows), dtype=bool) if is_open is None else is_open
        open_before = np.concatenate([[0], is_open.cumsum()])
        has_open = open_before[tree.nodes.stop] > open_before[tree.nodes.start]
        return cls(np.where(is_open, radius, CLOSED), np.where(has_open, radius, CLOSED))


class Found(NamedTuple):
    """Room for the places that a search finds, and for their reduced distances."""

    places: Ints
    reduced: Floats

    @classmethod
    def with_room(cls, count: int) -> "Found":
        return cls(np.empty(count, dtype=np.int64), np.empty(count))


@inline
def count_below(tree: KDTree, walk: Walk, point: Floats, radius: float, enough: int) -> int:
    """How many rows lie within the radius, counting no further than `enough`."""
    count = 0
    depth = _begin(walk)
    while depth and count < enough:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        size = tree.nodes.stop[node] - tree.nodes.start[node]
        if walk.bounds[depth] >= radius:
            continue
        if enough > _LANES_PER_STRIDE and size > len(walk.reduced) and _upper_bound(tree, node, point) < radius:
            count += size
        elif tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
        else:
            _measure_leaf(tree, walk, node, point)
            for reduced in walk.reduced[:size]:
                count += 1 if reduced < radius else 0
    return min(count, enough)


@inline
def gather(tree: KDTree, walk: Walk, point: Floats, floor: float, radii: Radii, found: Found, end: int) -> int:
    """Append the places whose reduced distance, raised to `floor`, is within their radius. Return the new `end`."""
    depth = _begin(walk)
    while depth:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        if max(walk.bounds[depth], floor) >= radii.nodes[node]:
            continue
        if tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
            continue
        _measure_leaf(tree, walk, node, point)
        start = tree.nodes.start[node]
        leaf_radii = radii.places[start : tree.nodes.stop[node]]
        reduced = walk.reduced
        hits = 0
        if floor > walk.bounds[depth]:
            for lane in lanes(len(leaf_radii)):
                reduced[lane] = where(reduced[lane] < floor, floor, reduced[lane])
        for lane in range(len(leaf_radii)):  # most leaves have none, and this loop is vectorised
            hits += 1 if reduced[lane] < leaf_radii[lane] else 0
        if not hits:
            continue
        for lane in range(len(leaf_radii)):
            if reduced[lane] < leaf_radii[lane]:
                found.places[unsigned(end)] = start + lane
                found.reduced[unsigned(end)] = reduced[lane]
                end += 1
    return end


@inline
def pass_up(tree: KDTree, radii: Radii, places: Ints) -> None:
    """Bring the nodes' radii up to date, after those of these places were lowered."""
    previous = -1
    for index in range(len(places)):
        node = tree.leaves[places[index]]
        if node == previous:
            continue
        previous = node
        highest = CLOSED
        for radius in radii.places[tree.nodes.start[node] : tree.nodes.stop[node]]:
            highest = radius if radius > highest else highest
        while highest < radii.nodes[node]:
            radii.nodes[node] = highest
            if node != ROOT:
                node = tree.nodes.parent[node]
                left = tree.nodes.child[node]
                highest = max(radii.nodes[left], radii.nodes[left + 1])


@inline
def keep_closest(tree: KDTree, walk: Walk, point: Floats, rows: Ints, keys: Floats) -> None:
    """Improve a heap of rows and their reduced distances, `keys`, with the worst on top. Earlier rows win ties."""
    depth = _begin(walk)
    while depth:
        depth -= 1
        node = unsigned(walk.nodes[depth])
        if not _precedes(walk.bounds[depth], tree.nodes.earliest[node], keys[0], rows[0]):
            continue
        if tree.nodes.child[node] >= 0:
            depth = _descend(tree, walk, depth, node, point)
            continue
        _measure_leaf(tree, walk, node, point)
        leaf_rows = tree.rows[tree.nodes.start[node] : tree.nodes.stop[node]]
        for lane in range(len(leaf_rows)):
            reduced = walk.reduced[lane]
            if reduced <= keys[0] and _precedes(reduced, leaf_rows[lane], keys[0], rows[0]):
                _replace_worst(rows, keys, leaf_rows[lane], reduced)


@inline
def _precedes(reduced: float, row: int, other_reduced: float, other_row: int) -> bool:
    return (reduced < other_reduced) | ((reduced == other_reduced) & (row < other_row))


@inline
def _replace_worst(rows: Ints, keys: Floats, row: int, reduced: float) -> None:
    """Put a row in place of the heap's top, and let it sink."""
    slot = 0
    child = 1
    while child < len(rows):
        if child + 1 < len(rows) and _precedes(keys[child], rows[child], keys[child + 1], rows[child + 1]):
            child += 1
        if not _precedes(reduced, row, keys[child], rows[child]):
            break
        rows[slot] = rows[child]
        keys[slot] = keys[child]
        slot = child
        child = 2 * child + 1
    rows[slot] = row
    keys[slot] = reduced


@inline
def _begin(walk: Walk) -> int:
    """Stack the root, and return the depth."""
    walk.nodes[0] = ROOT
    walk.bounds[0] = 0.0
    return 1


@inline
def _descend(tree: KDTree, walk: Walk, depth: int, node: int, point: Floats) -> int:
    """Stack the node's children with the nearer on top, and return the new depth."""
    left = tree.nodes.child[node]
    if tree.axes.metric == EUCLIDEAN:  # as a constant, which takes the choice out of the loop
        to_left, to_right = _lower_bounds(tree, EUCLIDEAN, left, point)
    else:
        to_left, to_right = _lower_bounds(tree, tree.axes.metric, left, point)
    earliest = tree.nodes.earliest
    # An offset in place of a branch, which the processor could not predict.
    lift = 1 if _precedes(to_left, earliest[unsigned(left)], to_right, earliest[unsigned(left + 1)]) else 0
    left_slot = unsigned(depth + lift)
    right_slot = unsigned(depth + 1 - lift)
    walk.nodes[left_slot] = left
    walk.bounds[left_slot] = to_left
    walk.nodes[right_slot] = left + 1
    walk.bounds[right_slot] = to_right
    return depth + 2


@inline
def _lower_bounds(tree: KDTree, metric: int, left: int, point: Floats) -> tuple[float, float]:
    """The reduced distances to the boxes of two siblings."""
    to_left = 0.0
    to_right = 0.0
    for axis in range(len(point)):
        to_left = fold(metric, tree.axes.order, to_left, _distance_to_box(tree, unsigned(left), axis, point[axis]))
        to_right = fold(
            metric, tree.axes.order, to_right, _distance_to_box(tree, unsigned(left + 1), axis, point[axis])
        )
    return to_left, to_right


@inline
def _distance_to_box(tree: KDTree, node: int, axis: int, position: float) -> float:
    """Along one axis. Two labels differ by 1 at most, however far apart their numbers are."""
    distance = max(0.0, max(tree.nodes.low[node, axis] - position, position - tree.nodes.high[node, axis]))
    return min(distance, 1.0) if tree.axes.is_nominal[axis] else distance


@inline
def _upper_bound(tree: KDTree, node: int, point: Floats) -> float:
    """The reduced distance to the farthest corner of a node's box."""
    reduced = 0.0
    for axis in range(len(point)):
        low = tree.nodes.low[node, axis]
        high = tree.nodes.high[node, axis]
        position = point[axis]
        if not tree.axes.is_nominal[axis]:
            span = max(position - low, high - position)
        elif low == position == high:
            span = 0.0
        else:
            span = 1.0
        reduced = fold(tree.axes.metric, tree.axes.order, reduced, span)
    return reduced


@inline
def _measure_leaf(tree: KDTree, walk: Walk, node: int, point: Floats) -> None:
    size = tree.nodes.stop[node] - tree.nodes.start[node]
    padding = -size % _LANES_PER_STRIDE
    count = min(size + padding, len(walk.reduced))
    block = tree.blocks[unsigned(~tree.nodes.child[node])]
    measure_block(tree.axes, block, count, 0, point, walk.reduced)
