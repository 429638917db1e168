"""Weka's order among equal values, which is whatever the history of its binary heap makes it.

That heap gets every pair of rows, then each union's pairs with the other clusters, and drops outdated entries only
when they surface. Entries above some limit never affect where those below it sit. So this one keeps the length of
Weka's but stores only the low entries, which hang together from the root; every other slot counts as infinite.
"""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.geometry.pairs import pair_count, pair_offsets
from wekaclust.jit import aligned_zeros, inline, kernel
from wekaclust.linkage.forest import Forest
from wekaclust.memory import require_memory
from wekaclust.progress import track

# A node's fields, all doubles so that two siblings share a cache line. PAIR is `first * rows + second`, SIZE that of
# the union, which shows whether the entry is outdated, and CHILD the left child, which the right one follows.
VALUE, PAIR, SIZE, CHILD = range(4)
_NODE_BYTES = 32
ROOT = 2  # nodes 0 and 1 stay empty, and are the children of every node that has none
LENGTH, USED = range(2)  # of Weka's heap; of our nodes
EMPTY, FOUND, UNFINISHED = range(3)
_POPS_PER_CALL = 1 << 18
_STEPS_PER_ENTRY = 20  # to push it, and to pop it later


class Replay:
    """The caller adds the low pairs of the rows in order, and then those of each union that it makes."""

    def __init__(self, forest: Forest, close_count: int, ties_by_id: bool, bytes_in_use: int) -> None:
        """`close_count` is the number of low pairs of rows. The unions tend to add as many again."""
        self._forest, self._ties_by_id, self._bytes_in_use = forest, int(ties_by_id), bytes_in_use
        self._offsets = pair_offsets(len(forest.sizes))
        self._counts = np.array([pair_count(len(forest.sizes)), ROOT + 2])
        self._found = np.zeros(CHILD)
        self._nodes: Floats = np.zeros((ROOT + 2, CHILD + 1))
        self._nodes[:, VALUE] = np.inf
        self._steps_owed = _STEPS_PER_ENTRY * close_count
        self._reserve(2 * (close_count + len(forest.sizes)))

    def add_row(self, row: int, later_rows: Ints, values: Floats) -> None:
        self._add(row, later_rows, values, self._offsets[row] + later_rows)

    def add_union(self, cluster: int, others: Ints, values: Floats) -> None:
        live = self._forest.live
        self._steps_owed += _STEPS_PER_ENTRY * len(others)
        self._add(cluster, others, values, self._counts[LENGTH] + live.searchsorted(others) - (others > cluster))
        self._counts[LENGTH] += len(live) - 1

    def merges(self, clusters: int) -> Iterator[tuple[int, int, float]]:
        """Each next pair with its value, until so many clusters are left or no low pair is."""
        sizes = self._forest.sizes
        for _ in track(range(len(self._forest.live) - clusters), "Merging ties"):
            outcome = UNFINISHED
            while outcome == UNFINISHED:
                outcome = _pop_current.run(1, self._nodes, self._counts, self._ties_by_id, sizes, self._found)
            if outcome == EMPTY:
                return
            yield *divmod(int(self._found[PAIR]), len(sizes)), self._found.item(VALUE)

    def _add(self, cluster: int, others: Ints, values: Floats, slots: Ints) -> None:
        if not len(others):
            return
        if (needed := self._counts.item(USED) + 2 * len(others)) > len(self._nodes):
            self._reserve(needed + needed // 2)
        steps, self._steps_owed = self._steps_owed, 0
        heap = (self._nodes, self._counts, self._ties_by_id, self._forest.sizes)
        _push_all.run(steps, *heap, cluster, others, values, slots)

    def _reserve(self, count: int) -> None:
        size = self._bytes_in_use + self._nodes.nbytes + count * _NODE_BYTES
        purpose = f"putting the equal distances among {len(self._offsets):,} rows in Weka's order"
        require_memory(size, purpose, "Remove duplicate rows, or use a sample of the rows or SimpleKMeans.")
        used, nodes = self._counts[USED], aligned_zeros(count // 2 + ROOT, 2 * (CHILD + 1)).reshape(-1, CHILD + 1)
        nodes[:used] = self._nodes[:used]
        self._nodes = nodes


@kernel
def _push_all(
    nodes: Floats, counts: Ints, by_id: int, sizes: Ints, cluster: int, others: Ints, values: Floats, slots: Ints
) -> None:
    """Rising from its slot, an entry would stop under the last one that it does not precede. This finds that place
    from the root, and moves the rest of the path down."""
    for place in range(len(others)):
        other, path = others[place], int(slots[place]) + 1
        value, size = values[place], float(sizes[cluster] + sizes[other])
        pair = float(min(cluster, other) * len(sizes) + max(cluster, other))
        node, turn, is_placed = ROOT, _first_turn(path), False
        while True:
            if is_placed or _precedes(value, pair, nodes[node, VALUE], nodes[node, PAIR], by_id):
                is_placed = True
                value, nodes[node, VALUE] = nodes[node, VALUE], value
                pair, nodes[node, PAIR] = nodes[node, PAIR], pair
                size, nodes[node, SIZE] = nodes[node, SIZE], size
                if value == np.inf:
                    break
            if nodes[node, CHILD] == 0:
                nodes[node, CHILD] = counts[USED]
                nodes[counts[USED], VALUE] = nodes[counts[USED] + 1, VALUE] = np.inf
                counts[USED] += 2
            node, turn = int(nodes[node, CHILD]) + (path & turn != 0), turn >> 1


@kernel
def _pop_current(nodes: Floats, counts: Ints, by_id: int, sizes: Ints, found: Floats) -> int:
    """Pop until an entry is not outdated."""
    for _ in range(_POPS_PER_CALL):
        if nodes[ROOT, VALUE] == np.inf:
            return EMPTY
        found[VALUE], found[PAIR], size = nodes[ROOT, VALUE], nodes[ROOT, PAIR], nodes[ROOT, SIZE]
        _remove_root(nodes, int(counts[LENGTH]), by_id)
        counts[LENGTH] -= 1
        first_size, second_size = sizes[int(found[PAIR]) // len(sizes)], sizes[int(found[PAIR]) % len(sizes)]
        if first_size > 0 and second_size > 0 and first_size + second_size == size:
            return FOUND
    return UNFINISHED


@inline
def _remove_root(nodes: Floats, length: int, by_id: int) -> None:
    """The last entry takes its place and sinks. Of two equal children the left one rises."""
    last, turn = ROOT, _first_turn(length)
    while turn and last >= ROOT:
        last, turn = int(nodes[last, CHILD]) + (length & turn != 0), turn >> 1
    value, pair, size = nodes[last, VALUE], nodes[last, PAIR], nodes[last, SIZE]
    nodes[last, VALUE] = np.inf
    if last == ROOT:
        return
    node = ROOT
    while True:
        child = int(nodes[node, CHILD])
        if _precedes(nodes[child + 1, VALUE], nodes[child + 1, PAIR], nodes[child, VALUE], nodes[child, PAIR], by_id):
            child += 1
        rising, rising_pair = nodes[child, VALUE], nodes[child, PAIR]
        if rising == np.inf or not _precedes(rising, rising_pair, value, pair, by_id):
            break
        nodes[node, VALUE], nodes[node, PAIR], nodes[node, SIZE] = rising, rising_pair, nodes[child, SIZE]
        node = child
    nodes[node, VALUE], nodes[node, PAIR], nodes[node, SIZE] = value, pair, size


@inline
def _precedes(value: float, pair: float, other_value: float, other_pair: float, by_id: int) -> bool:
    return value < other_value or (by_id != 0 and value == other_value and pair < other_pair)


@inline
def _first_turn(path: int) -> int:
    """Counting slots from 1, the bits after a slot's highest spell the way to it. This is the first of them."""
    for shift in (1, 2, 4, 8, 16, 32):
        path |= path >> shift
    return (path + 1) >> 2
