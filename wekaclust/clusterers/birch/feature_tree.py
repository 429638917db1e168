"""BIRCH's balanced tree of clustering features.

A *feature* summarises a group of rows. Each *entry* of a node holds the feature of all the rows below it.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.jit import inline, kernel, lanes, unsigned
from wekaclust.memory import require_memory
from wekaclust.work import call_size

_LEAF = -1  # in the place of an entry's child
_ROOT, _NODE_COUNT, _LEAF_ENTRY_COUNT, _HEIGHT = range(4)  # the fields of a tree's state
_FIRST_CAPACITY = 16  # in nodes
_NODES_PER_INSERTION = 16  # a generous estimate of how many are measured, with those of splits


class Features(NamedTuple):
    """Means and deviations stand in for the paper's plain sums, which lose digits far from 0."""

    counts: Floats
    means: Floats  # features x axes
    squares: Floats  # the sum of the squared distances from the mean

    @classmethod
    def of_rows(cls, points: Floats) -> "Features":
        return cls(np.ones(len(points)), points, np.zeros(len(points)))


class _Nodes(NamedTuple):
    """The tree as arrays of nodes x entries. A node has room for one entry too many, and splits when it gets it."""

    sizes: Ints  # of the nodes, in entries
    counts: Floats
    means: Floats  # nodes x axes x entries
    squares: Floats
    children: Ints
    state: Ints
    path_nodes: Ints  # for each depth of the insertion under way
    path_entries: Ints
    squared_distances: Floats  # two lines of scratch space, each from a point to a node's entries
    point: Floats  # scratch space

    @classmethod
    def empty(cls, capacity: int, dimensions: int, width: int) -> "_Nodes":
        require_memory(8 * capacity * width * (dimensions + 3), "BIRCH's tree", "Lower -B or -max-entries.")
        return cls(
            sizes=np.zeros(capacity, dtype=np.int64),
            counts=np.zeros((capacity, width)),
            means=np.zeros((capacity, dimensions, width)),
            squares=np.zeros((capacity, width)),
            children=np.full((capacity, width), _LEAF),
            state=np.zeros(4, dtype=np.int64),
            path_nodes=np.zeros(capacity, dtype=np.int64),
            path_entries=np.zeros(capacity, dtype=np.int64),
            squared_distances=np.zeros((2, width)),
            point=np.zeros(dimensions),
        )

    def enlarged(self, capacity: int) -> "_Nodes":
        count, dimensions, width = self.means.shape
        larger = self.empty(capacity, dimensions, width)
        larger.sizes[:count] = self.sizes
        larger.counts[:count] = self.counts
        larger.means[:count] = self.means
        larger.squares[:count] = self.squares
        larger.children[:count] = self.children
        larger.state[:] = self.state
        return larger


class FeatureTree:
    def __init__(self, dimensions: int, branching: int, threshold: float) -> None:
        """`threshold` is the greatest radius of a leaf entry: the root of its rows' mean squared distance."""
        self.threshold = threshold
        self._nodes = _Nodes.empty(_FIRST_CAPACITY, dimensions, branching + 1)
        self._nodes.state[_NODE_COUNT] = 1
        self._nodes.state[_HEIGHT] = 1

    @property
    def height(self) -> int:
        return int(self._nodes.state[_HEIGHT])

    @property
    def leaf_entry_count(self) -> int:
        return int(self._nodes.state[_LEAF_ENTRY_COUNT])

    def insert(self, features: Features, start: int, most_entries: int) -> int:
        """Insert from `start` on, until the leaves have more than so many entries. Returns where it stopped."""
        count = len(features.counts)
        _, dimensions, width = self._nodes.means.shape
        features_per_call = call_size(_NODES_PER_INSERTION * dimensions * width)
        while start < count and self.leaf_entry_count <= most_entries:
            if not _has_room(self._nodes):
                self._nodes = self._nodes.enlarged(2 * len(self._nodes.sizes) + self.height)
            stop = min(count, start + features_per_call)
            steps = (stop - start) * (60 + 12 * dimensions)
            start = _insert.run(steps, self._nodes, features, self.threshold**2, start, stop, most_entries)
        return start

    def leaf_entries(self) -> Features:
        nodes = self._nodes
        is_used = np.arange(nodes.counts.shape[1]) < nodes.sizes[:, None]
        is_leaf_entry = is_used & (nodes.children == _LEAF)
        means = nodes.means.transpose(0, 2, 1)
        return Features(nodes.counts[is_leaf_entry], means[is_leaf_entry], nodes.squares[is_leaf_entry])


@kernel
def _insert(nodes: _Nodes, features: Features, squared_radius: float, start: int, stop: int, most_entries: int) -> int:
    """As `FeatureTree.insert`, but it also stops when the arrays might be too small for the next feature."""
    state = nodes.state
    for row in range(start, stop):
        if state[_LEAF_ENTRY_COUNT] > most_entries or not _has_room(nodes):
            return row
        count = features.counts[row]
        point = features.means[row]
        squares = features.squares[row]

        depth = 0
        node = state[_ROOT]
        entry = _nearest_entry(nodes, node, point)
        while nodes.children[node, entry] != _LEAF:
            _absorb(nodes, node, entry, count, point, squares)
            nodes.path_nodes[depth] = node
            nodes.path_entries[depth] = entry
            depth += 1
            node = nodes.children[node, entry]
            entry = _nearest_entry(nodes, node, point)

        held = nodes.counts[node, entry]
        squares_between = nodes.squared_distances[0, entry] * (held * count / (held + count))
        joint_squares = nodes.squares[node, entry] + squares + squares_between
        if nodes.sizes[node] == 0 or joint_squares > squared_radius * (held + count):
            entry = _new_entry(nodes, node, _LEAF)
            state[_LEAF_ENTRY_COUNT] += 1
        _absorb(nodes, node, entry, count, point, squares)

        while nodes.sizes[node] == nodes.counts.shape[1]:
            depth -= 1
            node = _split(nodes, node, depth)
    return stop


@inline
def _has_room(nodes: _Nodes) -> bool:
    """Whether the next insertion could split a node at every depth, and add a root."""
    return nodes.state[_NODE_COUNT] + nodes.state[_HEIGHT] + 1 <= len(nodes.sizes)


@inline
def _measure(nodes: _Nodes, node: int, point: Floats, squared_distances: Floats) -> None:
    """From the point to the means of the node's entries.

    `measure_block` gives the same bits, but inlined at every use it makes the kernel far slower to compile.
    """
    size = nodes.sizes[node]
    for entry in lanes(size):
        squared_distances[entry] = 0.0
    for axis in range(len(point)):
        line = nodes.means[node, axis]
        coordinate = point[axis]
        for entry in lanes(size):
            difference = line[entry] - coordinate
            squared_distances[entry] += difference * difference


@inline
def _nearest_entry(nodes: _Nodes, node: int, point: Floats) -> int:
    """The first among equals. The distances stay in the first line of scratch space."""
    squared_distances = nodes.squared_distances[0]
    _measure(nodes, node, point, squared_distances)
    nearest = 0
    least = np.inf
    for entry in range(nodes.sizes[node]):
        if squared_distances[unsigned(entry)] < least:
            nearest = entry
            least = squared_distances[unsigned(entry)]
    return nearest


@inline
def _new_entry(nodes: _Nodes, node: int, child: int) -> int:
    entry = nodes.sizes[node]
    nodes.sizes[node] += 1
    nodes.counts[node, entry] = 0.0
    nodes.squares[node, entry] = 0.0
    nodes.children[node, entry] = child
    return entry


@inline
def _absorb(nodes: _Nodes, node: int, entry: int, count: float, point: Floats, squares: float) -> None:
    """Add a feature to an entry, which may be empty."""
    held = nodes.counts[node, entry]
    share = count / (held + count)
    squared_distance = 0.0
    for axis in range(len(point)):
        mean = nodes.means[node, axis, entry] if held else point[axis]
        difference = point[axis] - mean
        squared_distance += difference * difference
        nodes.means[node, axis, entry] = mean + difference * share
    nodes.squares[node, entry] += squares + squared_distance * (held * count / (held + count))
    nodes.counts[node, entry] = held + count


@inline
def _load_mean(nodes: _Nodes, node: int, entry: int) -> None:
    """Copy an entry's mean into `nodes.point`."""
    for axis in lanes(len(nodes.point)):
        nodes.point[axis] = nodes.means[node, axis, entry]


@inline
def _farthest_entries(nodes: _Nodes, node: int) -> tuple[int, int]:
    squared_distances = nodes.squared_distances[0]
    first = 0
    second = 1
    greatest = -1.0
    for one in range(nodes.sizes[node]):
        _load_mean(nodes, node, one)
        _measure(nodes, node, nodes.point, squared_distances)
        for other in range(one + 1, nodes.sizes[node]):
            if squared_distances[other] > greatest:
                first = one
                second = other
                greatest = squared_distances[other]
    return first, second


@inline
def _new_node(nodes: _Nodes) -> int:
    node = nodes.state[_NODE_COUNT]
    nodes.state[_NODE_COUNT] += 1
    return node


@inline
def _split(nodes: _Nodes, node: int, parent_depth: int) -> int:
    """Share the entries with a new sibling, around the two that are farthest apart.

    Returns the parent, which then has one more entry. The root's parent has the depth -1, and is made here.
    """
    first, second = _farthest_entries(nodes, node)
    to_first = nodes.squared_distances[0]
    to_second = nodes.squared_distances[1]
    _load_mean(nodes, node, first)
    _measure(nodes, node, nodes.point, to_first)
    _load_mean(nodes, node, second)
    _measure(nodes, node, nodes.point, to_second)

    sibling = _new_node(nodes)
    if parent_depth < 0:
        parent = _new_node(nodes)
        nodes.state[_ROOT] = parent
        nodes.state[_HEIGHT] += 1
        own_entry = _new_entry(nodes, parent, node)
    else:
        parent = nodes.path_nodes[parent_depth]
        own_entry = nodes.path_entries[parent_depth]
        nodes.counts[parent, own_entry] = 0.0
        nodes.squares[parent, own_entry] = 0.0
    sibling_entry = _new_entry(nodes, parent, sibling)

    # The node is refilled in place. That is safe because an entry never moves to a later place.
    size = nodes.sizes[node]
    nodes.sizes[node] = 0
    for entry in range(size):
        count = nodes.counts[node, entry]
        squares = nodes.squares[node, entry]
        child = nodes.children[node, entry]
        _load_mean(nodes, node, entry)
        moves = entry == second or (entry != first and to_second[entry] < to_first[entry])
        home = sibling if moves else node
        parent_entry = sibling_entry if moves else own_entry
        _absorb(nodes, home, _new_entry(nodes, home, child), count, nodes.point, squares)
        _absorb(nodes, parent, parent_entry, count, nodes.point, squares)
    return parent
