"""A Cobweb tree while it grows, in arrays that are enlarged between kernel calls.

Children, and spare nodes too, are chained through `next_siblings`. Each node's rows are a stretch of `members`. One
that outgrows its stretch moves to the free end, and the gaps are closed when that runs out.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.utility import NONE, copy_tally
from wekaclust.jit import inline, lanes
from wekaclust.memory import require_memory

ROOT = 0
_FIRST_SPARE, _SPARE_COUNT, _FREE_END = range(3)
_NODES_PER_STEP = 2
_FEWEST_NEW_NODES = 256


class Nodes(NamedTuple):
    tallies: Floats  # with the rounding errors of every trial
    built: Floats  # as they would be if made afresh from the node's rows
    first_children: Ints
    next_siblings: Ints
    sizes: Ints  # 0 for a spare node
    starts: Ints
    capacities: Ints
    members: Ints
    spares: Ints

    @classmethod
    def empty_root(cls, width: int) -> "Nodes":
        tallies, built = np.zeros((2, 1, width))
        first_children, next_siblings, sizes, starts, capacities = np.array([[NONE], [NONE], [0], [0], [0]])
        members, spares = np.zeros(0, dtype=np.int64), np.array([NONE, 0, 0])
        return cls(tallies, built, first_children, next_siblings, sizes, starts, capacities, members, spares)

    def with_room(self) -> "Nodes":
        """For another step at any node. This tree is not to be used afterwards."""
        count, member_count = len(self.sizes), int(self.sizes.sum())
        more = max(_FEWEST_NEW_NODES, count) if self.spares[_SPARE_COUNT] < _NODES_PER_STEP else 0
        free = 4 * member_count + 8 * _FEWEST_NEW_NODES
        size = (2 * self.tallies[0].nbytes + 64) * (2 * count + more) + 16 * (member_count + free)
        require_memory(size, "Cobweb's tree", "Raise -C or -A, or leave out attributes with many labels.")
        members = _padded(self.rows_of(np.arange(count)), free)
        tallies, built, first_children, next_siblings, sizes = (
            _padded(each, more)
            for each in (self.tallies, self.built, self.first_children, self.next_siblings, self.sizes)
        )
        first_spare, spare_count, _ = self.spares
        if more:
            next_siblings[count:], first_spare = np.append(np.arange(count + 1, count + more), first_spare), count
        spares, starts = np.array([first_spare, spare_count + more, member_count]), sizes.cumsum() - sizes
        return Nodes(tallies, built, first_children, next_siblings, sizes, starts, sizes.copy(), members, spares)

    def preorder(self) -> tuple[Ints, Ints]:
        """The nodes in use, and the place of each one's parent among them."""
        first_children, next_siblings = self.first_children.tolist(), self.next_siblings.tolist()
        order: list[int] = []
        parents, waiting = [], [(ROOT, NONE)]
        while waiting:
            node, parent = waiting.pop()
            if node != NONE:
                waiting += (next_siblings[node], parent), (first_children[node], len(order))
                order.append(node)
                parents.append(parent)
        return np.array(order), np.array(parents)

    def rows_of(self, nodes: Ints) -> Ints:
        """The rows of one node after another."""
        sizes = self.sizes[nodes]
        return self.members[np.repeat(self.starts[nodes] + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())]


def _padded(array: Any, more: int) -> Any:
    return np.concatenate([array, np.zeros((more, *array.shape[1:]), array.dtype)]) if more else array


@inline
def has_room(nodes: Nodes) -> bool:
    """For one step, which at most moves a node's rows, copies them, and makes a leaf."""
    free = len(nodes.members) - nodes.spares[_FREE_END]
    return nodes.spares[_SPARE_COUNT] >= _NODES_PER_STEP and free >= 3 * _capacity(nodes.sizes[ROOT])


@inline
def _capacity(size: int) -> int:
    return size + size // 8 + 4


@inline
def _reserve(nodes: Nodes, node: int, size: int) -> None:
    """Give the node an empty stretch with some room beyond `size`."""
    nodes.starts[node], nodes.sizes[node], nodes.capacities[node] = nodes.spares[_FREE_END], 0, _capacity(size)
    nodes.spares[_FREE_END] += nodes.capacities[node]


@inline
def new_node(nodes: Nodes, tally: Floats, size: int) -> int:
    """Its `size` rows are still to be listed."""
    node = nodes.spares[_FIRST_SPARE]
    nodes.spares[_FIRST_SPARE] = nodes.next_siblings[node]
    nodes.spares[_SPARE_COUNT] -= 1
    nodes.first_children[node] = nodes.next_siblings[node] = NONE
    _reserve(nodes, node, size)
    copy_tally(tally, nodes.tallies[node])
    copy_tally(tally, nodes.built[node])
    return node


@inline
def list_rows(nodes: Nodes, node: int, start: int, count: int) -> None:
    """Append a stretch of `members` to a node that has room for it."""
    source, target = nodes.members[start:], nodes.members[nodes.starts[node] + nodes.sizes[node] :]
    for place in lanes(count):
        target[place] = source[place]
    nodes.sizes[node] += count


@inline
def list_row(nodes: Nodes, node: int, row: int) -> None:
    start, size = nodes.starts[node], nodes.sizes[node]
    if size == nodes.capacities[node]:
        _reserve(nodes, node, size)
        list_rows(nodes, node, start, size)
    nodes.members[nodes.starts[node] + nodes.sizes[node]] = row
    nodes.sizes[node] += 1


@inline
def read_children(nodes: Nodes, node: int, line: Ints, count: int) -> int:
    """Put them after the first `count` places of the line, and return its new length."""
    child = nodes.first_children[node]
    while child != NONE:
        line[count], child = child, nodes.next_siblings[child]
        count += 1
    return count


@inline
def set_children(nodes: Nodes, node: int, children: Ints) -> None:
    following = NONE
    for place in range(len(children) - 1, -1, -1):
        nodes.next_siblings[children[place]], following = following, children[place]
    nodes.first_children[node] = following


@inline
def discard(nodes: Nodes, node: int) -> None:
    """The node alone, not its children."""
    nodes.sizes[node], nodes.next_siblings[node] = 0, nodes.spares[_FIRST_SPARE]
    nodes.spares[_FIRST_SPARE] = node
    nodes.spares[_SPARE_COUNT] += 1


@inline
def prune(nodes: Nodes, node: int, waiting: Ints) -> None:
    """Make the node a leaf. `waiting` is scratch space."""
    count = read_children(nodes, node, waiting, 0)
    nodes.first_children[node] = NONE
    while count:
        descendant = waiting[count - 1]
        count = read_children(nodes, descendant, waiting, count - 1)
        discard(nodes, descendant)
