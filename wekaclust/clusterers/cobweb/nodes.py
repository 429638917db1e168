"""A Cobweb tree while it grows. Kernels cannot allocate, so it lives in arrays that are enlarged between their calls.

A node's children are a list linked through `next_siblings`, and so are the spare nodes. A node's rows are a stretch of
`members`. A node that outgrows its stretch moves to the free end, and the array is compacted when that runs out.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.utility import copy_tally
from wekaclust.jit import inline, lanes
from wekaclust.memory import require_memory

ROOT = 0
NO_NODE = -1

# The places in `GrowingTree.free`.
_FIRST_SPARE = 0
_SPARE_COUNT = 1
_FREE_END = 2

_NODES_PER_STEP = 2  # the most that a row makes at one node
_FEWEST_NEW_NODES = 256  # the least that the arrays grow by, so that a small tree is not copied again and again


class GrowingTree(NamedTuple):
    """All arrays but the last two have an entry for each node."""

    tallies: Floats  # with the rounding errors of every row that was tried in the node
    clean_tallies: Floats  # as they would be if made afresh from the node's rows
    first_children: Ints
    next_siblings: Ints
    sizes: Ints  # in rows; 0 for a spare node
    starts: Ints  # of the node's stretch of `members`
    capacities: Ints  # of that stretch
    members: Ints  # row numbers
    free: Ints  # the first spare node, the number of spare nodes, and where the unused end of `members` begins

    @classmethod
    def empty_root(cls, width: int) -> "GrowingTree":
        return cls(
            tallies=np.zeros((1, width)),
            clean_tallies=np.zeros((1, width)),
            first_children=np.array([NO_NODE]),
            next_siblings=np.array([NO_NODE]),
            sizes=np.array([0]),
            starts=np.array([0]),
            capacities=np.array([0]),
            members=np.zeros(0, dtype=np.int64),
            free=np.array([NO_NODE, 0, 0]),
        )

    def with_room(self) -> "GrowingTree":
        """The same tree with room for another step at any node. The two share arrays, so use only the new one."""
        node_count = len(self.sizes)
        member_count = int(self.sizes.sum())
        first_spare, spare_count, _ = self.free
        new_nodes = max(_FEWEST_NEW_NODES, node_count) if spare_count < _NODES_PER_STEP else 0
        new_members = 4 * member_count + 8 * _FEWEST_NEW_NODES

        # The old arrays and the new are held at once.
        bytes_per_node = 2 * self.tallies[0].nbytes + 64
        size = bytes_per_node * (2 * node_count + new_nodes) + 16 * (member_count + new_members)
        require_memory(size, "Cobweb's tree", "Raise -C or -A, or leave out attributes with many labels.")

        members = _padded(self.rows_of(np.arange(node_count)), new_members)
        sizes = _padded(self.sizes, new_nodes)
        next_siblings = _padded(self.next_siblings, new_nodes)
        if new_nodes:  # they go in front of the spare nodes that are left
            next_siblings[node_count:-1] = np.arange(node_count + 1, node_count + new_nodes)
            next_siblings[-1] = first_spare
            first_spare = node_count
        return GrowingTree(
            tallies=_padded(self.tallies, new_nodes),
            clean_tallies=_padded(self.clean_tallies, new_nodes),
            first_children=_padded(self.first_children, new_nodes),
            next_siblings=next_siblings,
            sizes=sizes,
            starts=sizes.cumsum() - sizes,
            capacities=sizes.copy(),
            members=members,
            free=np.array([first_spare, spare_count + new_nodes, member_count]),
        )

    def preorder(self) -> tuple[Ints, Ints]:
        """The nodes in use, and the place of each one's parent among them."""
        first_children = self.first_children.tolist()
        next_siblings = self.next_siblings.tolist()
        order: list[int] = []
        parents = []
        stack = [(ROOT, NO_NODE)]
        while stack:
            node, parent = stack.pop()
            if node != NO_NODE:
                stack.append((next_siblings[node], parent))
                stack.append((first_children[node], len(order)))
                order.append(node)
                parents.append(parent)
        return np.array(order), np.array(parents)

    def rows_of(self, nodes: Ints) -> Ints:
        """The rows of one node after another."""
        sizes = self.sizes[nodes]
        starts_in_result = sizes.cumsum() - sizes
        shifts = np.repeat(self.starts[nodes] - starts_in_result, sizes)
        return self.members[shifts + np.arange(len(shifts))]


def _padded(array: Any, extra: int) -> Any:
    if extra == 0:
        return array
    zeros = np.zeros((extra, *array.shape[1:]), array.dtype)
    return np.concatenate([array, zeros])


@inline
def has_room(tree: GrowingTree) -> bool:
    """For one step, which at most moves a node's rows, copies them, and makes a leaf."""
    free_members = len(tree.members) - tree.free[_FREE_END]
    return tree.free[_SPARE_COUNT] >= _NODES_PER_STEP and free_members >= 3 * _capacity(tree.sizes[ROOT])


@inline
def _capacity(size: int) -> int:
    return size + size // 8 + 4


@inline
def _reserve(tree: GrowingTree, node: int, size: int) -> None:
    """Give the node an empty stretch with some room beyond `size`."""
    tree.starts[node] = tree.free[_FREE_END]
    tree.sizes[node] = 0
    tree.capacities[node] = _capacity(size)
    tree.free[_FREE_END] += tree.capacities[node]


@inline
def new_node(tree: GrowingTree, tally: Floats, size: int) -> int:
    """A leaf with this tally, and with room for `size` rows, which the caller must then append."""
    node = tree.free[_FIRST_SPARE]
    tree.free[_FIRST_SPARE] = tree.next_siblings[node]
    tree.free[_SPARE_COUNT] -= 1
    tree.first_children[node] = NO_NODE
    tree.next_siblings[node] = NO_NODE
    _reserve(tree, node, size)
    copy_tally(tally, tree.tallies[node])
    copy_tally(tally, tree.clean_tallies[node])
    return node


@inline
def append_rows(tree: GrowingTree, node: int, start: int, count: int) -> None:
    """Append a stretch of `members` to a node that has room for it."""
    source = tree.members[start:]
    target = tree.members[tree.starts[node] + tree.sizes[node] :]
    for place in lanes(count):
        target[place] = source[place]
    tree.sizes[node] += count


@inline
def append_row(tree: GrowingTree, node: int, row: int) -> None:
    start = tree.starts[node]
    size = tree.sizes[node]
    if size == tree.capacities[node]:
        _reserve(tree, node, size)
        append_rows(tree, node, start, size)
    tree.members[tree.starts[node] + tree.sizes[node]] = row
    tree.sizes[node] += 1


@inline
def read_children(tree: GrowingTree, node: int, target: Ints, count: int) -> int:
    """Write the node's children after the first `count` places of the target. Returns the count with them."""
    child = tree.first_children[node]
    while child != NO_NODE:
        target[count] = child
        count += 1
        child = tree.next_siblings[child]
    return count


@inline
def set_children(tree: GrowingTree, node: int, children: Ints) -> None:
    following = NO_NODE
    for place in range(len(children) - 1, -1, -1):
        child = children[place]
        tree.next_siblings[child] = following
        following = child
    tree.first_children[node] = following


@inline
def discard(tree: GrowingTree, node: int) -> None:
    """Make the node a spare one. Its children are left alone."""
    tree.sizes[node] = 0
    tree.next_siblings[node] = tree.free[_FIRST_SPARE]
    tree.free[_FIRST_SPARE] = node
    tree.free[_SPARE_COUNT] += 1


@inline
def prune(tree: GrowingTree, node: int, stack: Ints) -> None:
    """Make the node a leaf, and discard all below it. `stack` is scratch space."""
    count = read_children(tree, node, stack, 0)
    tree.first_children[node] = NO_NODE
    while count:
        descendant = stack[count - 1]
        count = read_children(tree, descendant, stack, count - 1)
        discard(tree, descendant)
