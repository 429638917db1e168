"""Weka's order among equal values, which is whatever the history of its binary heap makes it.

That heap gets every pair of rows, then each union's pairs with the other clusters, and drops outdated entries only
when they surface. Entries above some limit never affect where those below it sit. So this one keeps the length of
Weka's but stores only the entries of *close* pairs, those within the limit, which hang together from the root. Every
other slot counts as infinite.
"""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.geometry.pairs import pair_count, pair_offsets
from wekaclust.jit import aligned_zeros, inline, kernel
from wekaclust.linkage.forest import Forest
from wekaclust.memory import require_memory
from wekaclust.progress import track
from wekaclust.work import call_size

# A node's fields, all doubles so that two siblings share a cache line. PAIR is `first * rows + second`, SIZE that of
# the union, which shows whether the entry is outdated, and CHILD the left child, which the right one follows.
VALUE, PAIR, SIZE, CHILD = range(4)
_NODE_FIELDS = 4
_NODE_BYTES = 8 * _NODE_FIELDS
ROOT = 2  # nodes 0 and 1 stay empty, and are the children of every node that has none
HEAP_LENGTH, NODES_USED = range(2)  # the counts: of the entries in Weka's heap, and of the nodes here
EMPTY, FOUND, UNFINISHED = range(3)  # how a call of `_pop_current` ends
_OPERATIONS_PER_POP = 4000  # what its cache misses cost, in additions
_STEPS_PER_ENTRY = 20  # in plain Python, to push it and to pop it later


class Replay:
    """The caller adds the close pairs of the rows in order, and then those of each union that it makes."""

    def __init__(self, forest: Forest, close_count: int, ties_by_id: bool, bytes_in_use: int) -> None:
        """`close_count` is the number of close pairs of rows. The unions tend to add as many again."""
        row_count = len(forest.sizes)
        self._forest = forest
        self._ties_by_id = int(ties_by_id)
        self._bytes_in_use = bytes_in_use
        self._offsets = pair_offsets(row_count)
        self._counts = np.array([pair_count(row_count), ROOT + 2])
        self._nodes: Floats = np.zeros((ROOT + 2, _NODE_FIELDS))
        self._nodes[:, VALUE] = np.inf
        # The first call declares the cost of all the rows, so that machine code is loaded early if it will pay.
        self._undeclared_steps = _STEPS_PER_ENTRY * close_count
        self._reserve(2 * (close_count + row_count))

    def add_row(self, row: int, later_rows: Ints, values: Floats) -> None:
        self._push(row, later_rows, values, slots=self._offsets[row] + later_rows)

    def add_union(self, cluster: int, others: Ints, values: Floats) -> None:
        """Weka appends an entry for every other live cluster, in the order of their ids."""
        live = self._forest.live
        ranks = live.searchsorted(others) - (others > cluster)
        self._undeclared_steps += _STEPS_PER_ENTRY * len(others)
        self._push(cluster, others, values, slots=self._counts[HEAP_LENGTH] + ranks)
        self._counts[HEAP_LENGTH] += len(live) - 1

    def merges(self, clusters: int) -> Iterator[tuple[int, int, float]]:
        """Each next pair with its value, until so many clusters are left or no close pair is."""
        sizes = self._forest.sizes
        most_pops = call_size(_OPERATIONS_PER_POP)
        found = np.zeros(_NODE_FIELDS)
        for _ in track(range(len(self._forest.live) - clusters), "Merging ties"):
            outcome = UNFINISHED
            while outcome == UNFINISHED:
                outcome = _pop_current.run(1, self._nodes, self._counts, self._ties_by_id, sizes, most_pops, found)
            if outcome == EMPTY:
                return
            first, second = divmod(int(found[PAIR]), len(sizes))
            yield first, second, found.item(VALUE)

    def _push(self, cluster: int, others: Ints, values: Floats, slots: Ints) -> None:
        if not len(others):
            return
        needed = self._counts.item(NODES_USED) + 2 * len(others)
        if needed > len(self._nodes):
            self._reserve(needed + needed // 2)
        steps = self._undeclared_steps
        self._undeclared_steps = 0
        sizes = self._forest.sizes
        _push_all.run(steps, self._nodes, self._counts, self._ties_by_id, sizes, cluster, others, values, slots)

    def _reserve(self, node_count: int) -> None:
        size = self._bytes_in_use + self._nodes.nbytes + node_count * _NODE_BYTES
        purpose = f"putting the equal distances among {len(self._offsets):,} rows in Weka's order"
        require_memory(size, purpose, "Remove duplicate rows, or use a sample of the rows or SimpleKMeans.")
        sibling_pairs = aligned_zeros(node_count // 2 + ROOT, 2 * _NODE_FIELDS)
        nodes = sibling_pairs.reshape(-1, _NODE_FIELDS)
        used = self._counts[NODES_USED]
        nodes[:used] = self._nodes[:used]
        self._nodes = nodes


@kernel
def _push_all(
    nodes: Floats, counts: Ints, by_id: int, sizes: Ints, cluster: int, others: Ints, values: Floats, slots: Ints
) -> None:
    """Enter the cluster's pairs with the others, each as if it had been appended in its slot of Weka's heap.

    Rising from its slot, an entry would stop under the last one that it does not precede. This finds that place from
    the root, and moves the rest of the path down.
    """
    for place in range(len(others)):
        other = others[place]
        value = values[place]
        pair = float(min(cluster, other) * len(sizes) + max(cluster, other))
        size = float(sizes[cluster] + sizes[other])
        path = int(slots[place]) + 1
        turn = _first_turn(path)
        node = ROOT
        is_placed = False
        while True:
            if is_placed or _precedes(value, pair, nodes[node, VALUE], nodes[node, PAIR], by_id):
                is_placed = True
                value, nodes[node, VALUE] = nodes[node, VALUE], value
                pair, nodes[node, PAIR] = nodes[node, PAIR], pair
                size, nodes[node, SIZE] = nodes[node, SIZE], size
                if value == np.inf:
                    break
            if nodes[node, CHILD] == 0:
                child = counts[NODES_USED]
                nodes[node, CHILD] = child
                nodes[child, VALUE] = np.inf
                nodes[child + 1, VALUE] = np.inf
                counts[NODES_USED] += 2
            goes_right = (path & turn) != 0
            node = int(nodes[node, CHILD]) + goes_right
            turn >>= 1


@kernel
def _pop_current(nodes: Floats, counts: Ints, by_id: int, sizes: Ints, most_pops: int, found: Floats) -> int:
    """Pop until an entry is not outdated, and leave its value and its pair in `found`."""
    for _ in range(most_pops):
        if nodes[ROOT, VALUE] == np.inf:
            return EMPTY
        found[VALUE] = nodes[ROOT, VALUE]
        found[PAIR] = nodes[ROOT, PAIR]
        size_when_pushed = nodes[ROOT, SIZE]
        _remove_root(nodes, int(counts[HEAP_LENGTH]), by_id)
        counts[HEAP_LENGTH] -= 1
        first_size = sizes[int(found[PAIR]) // len(sizes)]
        second_size = sizes[int(found[PAIR]) % len(sizes)]
        if first_size > 0 and second_size > 0 and first_size + second_size == size_when_pushed:
            return FOUND
    return UNFINISHED


@inline
def _remove_root(nodes: Floats, length: int, by_id: int) -> None:
    """The last entry takes its place and sinks. Of two equal children the left one rises."""
    last = ROOT
    turn = _first_turn(length)
    while turn and last >= ROOT:
        goes_right = (length & turn) != 0
        last = int(nodes[last, CHILD]) + goes_right
        turn >>= 1
    value = nodes[last, VALUE]
    pair = nodes[last, PAIR]
    size = nodes[last, SIZE]
    nodes[last, VALUE] = np.inf
    if last == ROOT:
        return
    node = ROOT
    while True:
        child = int(nodes[node, CHILD])
        if _precedes(nodes[child + 1, VALUE], nodes[child + 1, PAIR], nodes[child, VALUE], nodes[child, PAIR], by_id):
            child += 1
        child_value = nodes[child, VALUE]
        child_pair = nodes[child, PAIR]
        if child_value == np.inf or not _precedes(child_value, child_pair, value, pair, by_id):
            break
        nodes[node, VALUE] = child_value
        nodes[node, PAIR] = child_pair
        nodes[node, SIZE] = nodes[child, SIZE]
        node = child
    nodes[node, VALUE] = value
    nodes[node, PAIR] = pair
    nodes[node, SIZE] = size


@inline
def _precedes(value: float, pair: float, other_value: float, other_pair: float, by_id: int) -> bool:
    return value < other_value or (by_id != 0 and value == other_value and pair < other_pair)


@inline
def _first_turn(path: int) -> int:
    """The bit below the path's highest.

    With slots counted from 1, the bits of a slot's number after its highest spell the way to it: 1 is a turn right.
    """
    for shift in (1, 2, 4, 8, 16, 32):
        path |= path >> shift
    return (path + 1) >> 2
