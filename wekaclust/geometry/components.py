"""Connected components: of the rows that lie within a cap of each other, or of a list of links."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Ints
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import NO_ROW, OPERATIONS_PER_ROUND
from wekaclust.geometry.walk import CLOSED, Found, Radii, Walk, gather, pass_up
from wekaclust.jit import kernel
from wekaclust.progress import track


class _Growth(NamedTuple):
    """Clusters that grow one after another. Everything is by place."""

    candidates: Ints  # the core rows, in visiting order
    labels: Ints
    founders: Ints
    stack: Found  # the core rows that have joined, and wait to be searched from
    counters: Ints  # rows searched from, rows waiting, candidates passed, clusters


def join_within(tree: KDTree, cap: float, is_core: Bools, order: Ints | None = None) -> tuple[Ints, Ints]:
    """The rows' labels, with only the core rows clustered, and the row that founded each cluster.

    `is_core` is by place, and `order` has the places in the order in which they may found a cluster.
    """
    candidates = np.flatnonzero(is_core) if order is None else order[is_core[order]]
    count = len(candidates)
    labels, counters = np.full(len(is_core), NO_ROW), np.zeros(4, dtype=np.int64)
    growth = _Growth(candidates, labels, np.empty_like(candidates), Found.with_room(count), counters)
    size = max(1, min(count, OPERATIONS_PER_ROUND // tree.operations(0)))
    task = _grow.bind(tree.steps(size), tree, Walk.through(tree), Radii.of(tree, cap, is_core), growth, size)
    for _ in track(range(0, count, size), "Joining neighbours"):
        task()
    return tree.by_row(labels), tree.rows[growth.founders[: counters[3]]]


@kernel
def _grow(tree: KDTree, walk: Walk, caps: Radii, growth: _Growth, searches: int) -> None:
    """A row is closed when it joins, so it is found once and not once for each neighbour, whatever the radius.

    Searching from the newest row first runs ahead through a cluster, and leaves most rows until little is still open.
    """
    counters, stack = growth.counters, growth.stack
    searched, waiting, passed, clusters = counters[0], counters[1], counters[2], counters[3]
    last = min(searched + searches, len(growth.candidates))
    while searched < last:
        if waiting:
            searched, waiting = searched + 1, waiting - 1
            end = gather(tree, walk, tree.points[stack.places[waiting]], 0.0, caps, stack, waiting)
        else:
            while growth.labels[growth.candidates[passed]] != NO_ROW:
                passed += 1
            stack.places[0] = growth.founders[clusters] = growth.candidates[passed]
            end, clusters = 1, clusters + 1
        for index in range(waiting, end):
            growth.labels[stack.places[index]] = clusters - 1
            caps.places[stack.places[index]] = CLOSED
        pass_up(tree, caps, stack.places[waiting:end])
        waiting = end
    counters[0], counters[1], counters[2], counters[3] = searched, waiting, passed, clusters
