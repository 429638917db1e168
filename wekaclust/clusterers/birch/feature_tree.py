"""BIRCH's balanced tree of clustering features."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.jit import inline, kernel, lanes, unsigned
from wekaclust.memory import require_memory

_LEAF = -1  # in the place of an entry's child
_ROOT, _NODES, _ENTRIES, _HEIGHT = range(4)
_OPERATIONS_PER_CALL = 1 << 26


class Features(NamedTuple):
    counts: Floats
    means: Floats  # features x axes
    squares: Floats  # of the deviations from the mean

    @classmethod
    def of_rows(cls, points: Floats) -> "Features":
        return cls(np.ones(len(points)), points, np.zeros(len(points)))


class _Nodes(NamedTuple):
    """Nodes x entries, with room for one entry too many."""

    sizes: Ints
    counts: Floats
    means: Floats  # nodes x axes x entries
    squares: Floats
    children: Ints
    state: Ints
    path: Ints  # of the insertion under way: a node and its entry for each depth
    totals: Floats  # two lines of scratch space
    point: Floats


class FeatureTree:
    def __init__(self, dimensions: int, branching: int, threshold: float) -> None:
        self.threshold = threshold
        self._nodes = _empty(16, dimensions, branching + 1)
        self._nodes.state[:] = 0, 1, 0, 1

    @property
    def height(self) -> int:
        return int(self._nodes.state[_HEIGHT])

    def insert(self, features: Features, start: int, most_entries: int) -> int:
        """From this feature on, until the leaves have more than so many entries. Return where it stopped."""
        while start < len(features.counts) and self._nodes.state[_ENTRIES] <= most_entries:
            nodes = self._nodes
            if nodes.state[_NODES] + self.height + 1 > len(nodes.sizes):
                self._nodes = _empty(2 * len(nodes.sizes) + self.height, *nodes.means.shape[1:])
                for larger, old in zip(self._nodes[:6], nodes[:6], strict=True):
                    larger[: len(old)] = old
            stop = min(len(features.counts), start + 1 + _OPERATIONS_PER_CALL // nodes.means[0].size)
            steps = (stop - start) * (60 + 12 * len(nodes.point))
            start = _insert.run(steps, self._nodes, features, self.threshold**2, start, stop, most_entries)
        return start

    def is_within(self, most_entries: int) -> bool:
        return bool(self._nodes.state[_ENTRIES] <= most_entries)

    def leaf_entries(self) -> Features:
        nodes = self._nodes
        is_entry = (np.arange(nodes.counts.shape[1]) < nodes.sizes[:, None]) & (nodes.children == _LEAF)
        return Features(nodes.counts[is_entry], nodes.means.transpose(0, 2, 1)[is_entry], nodes.squares[is_entry])


def _empty(count: int, dimensions: int, width: int) -> _Nodes:
    require_memory(8 * count * width * (dimensions + 3), "BIRCH's tree", "Lower -B or -max-entries.")
    return _Nodes(
        sizes=np.zeros(count, dtype=np.int64),
        counts=np.zeros((count, width)),
        means=np.zeros((count, dimensions, width)),
        squares=np.zeros((count, width)),
        children=np.full((count, width), _LEAF),
        state=np.zeros(4, dtype=np.int64),
        path=np.zeros((count, 2), dtype=np.int64),
        totals=np.zeros((2, width)),
        point=np.zeros(dimensions),
    )


@kernel
def _insert(nodes: _Nodes, features: Features, most_variance: float, start: int, stop: int, most_entries: int) -> int:
    """It also stops when the next feature might need more nodes than there are."""
    state = nodes.state
    for row in range(start, stop):
        if state[_ENTRIES] > most_entries or state[_NODES] + state[_HEIGHT] + 1 > len(nodes.sizes):
            return row
        count, point, squares = features.counts[row], features.means[row], features.squares[row]
        node, depth, entry = state[_ROOT], 0, _nearest(nodes, state[_ROOT], point)
        while nodes.children[node, entry] != _LEAF:
            _absorb(nodes, node, entry, count, point, squares)
            nodes.path[depth, 0], nodes.path[depth, 1] = node, entry
            node, depth = nodes.children[node, entry], depth + 1
            entry = _nearest(nodes, node, point)
        held = nodes.counts[node, entry]
        together = nodes.squares[node, entry] + squares + nodes.totals[0, entry] * (held * count / (held + count))
        if not nodes.sizes[node] or together > most_variance * (held + count):
            entry = _new_entry(nodes, node, _LEAF)
            state[_ENTRIES] += 1
        _absorb(nodes, node, entry, count, point, squares)
        while nodes.sizes[node] == nodes.counts.shape[1]:
            depth -= 1
            node = _split(nodes, node, depth)
    return stop


@inline
def _measure(nodes: _Nodes, node: int, point: Floats, totals: Floats) -> None:
    size = nodes.sizes[node]
    for entry in lanes(size):
        totals[entry] = 0.0
    for axis in range(len(point)):
        line, at = nodes.means[node, axis], point[axis]
        for entry in lanes(size):
            totals[entry] += (line[entry] - at) * (line[entry] - at)


@inline
def _nearest(nodes: _Nodes, node: int, point: Floats) -> int:
    totals, best, least = nodes.totals[0], 0, np.inf
    _measure(nodes, node, point, totals)
    for entry in range(nodes.sizes[node]):
        if totals[unsigned(entry)] < least:
            best, least = entry, totals[unsigned(entry)]
    return best


@inline
def _new_entry(nodes: _Nodes, node: int, child: int) -> int:
    entry = nodes.sizes[node]
    nodes.sizes[node] += 1
    nodes.counts[node, entry], nodes.squares[node, entry], nodes.children[node, entry] = 0.0, 0.0, child
    return entry


@inline
def _absorb(nodes: _Nodes, node: int, entry: int, count: float, point: Floats, squares: float) -> None:
    held, apart = nodes.counts[node, entry], 0.0
    for axis in range(len(point)):
        mean = nodes.means[node, axis, entry] if held else point[axis]
        apart += (point[axis] - mean) * (point[axis] - mean)
        nodes.means[node, axis, entry] = mean + (point[axis] - mean) * (count / (held + count))
    nodes.squares[node, entry] += squares + apart * (held * count / (held + count))
    nodes.counts[node, entry] = held + count


@inline
def _load(nodes: _Nodes, node: int, entry: int) -> None:
    for axis in lanes(len(nodes.point)):
        nodes.point[axis] = nodes.means[node, axis, entry]


@inline
def _split(nodes: _Nodes, node: int, parent_depth: int) -> int:
    """Share the entries between the farthest two of them. Return the parent, which then has one more."""
    size, state, totals = nodes.sizes[node], nodes.state, nodes.totals
    first, second, widest = 0, 1, -1.0
    for one in range(size):
        _load(nodes, node, one)
        _measure(nodes, node, nodes.point, totals[0])
        for other in range(one + 1, size):
            if totals[0, other] > widest:
                first, second, widest = one, other, totals[0, other]
    for side in range(2):
        _load(nodes, node, second if side else first)
        _measure(nodes, node, nodes.point, totals[side])
    sibling = state[_NODES]
    state[_NODES], nodes.sizes[node] = sibling + 1, 0
    if parent_depth < 0:
        state[_ROOT], state[_NODES], state[_HEIGHT] = sibling + 1, sibling + 2, state[_HEIGHT] + 1
    parent = state[_ROOT] if parent_depth < 0 else nodes.path[parent_depth, 0]
    kept = _new_entry(nodes, parent, node) if parent_depth < 0 else nodes.path[parent_depth, 1]
    added = _new_entry(nodes, parent, sibling)
    nodes.counts[parent, kept], nodes.squares[parent, kept] = 0.0, 0.0
    for entry in range(size):
        count, squares, child = nodes.counts[node, entry], nodes.squares[node, entry], nodes.children[node, entry]
        leaves = entry == second or (entry != first and totals[1, entry] < totals[0, entry])
        home = sibling if leaves else node
        _load(nodes, node, entry)
        _absorb(nodes, home, _new_entry(nodes, home, child), count, nodes.point, squares)
        _absorb(nodes, parent, added if leaves else kept, count, nodes.point, squares)
    return parent
