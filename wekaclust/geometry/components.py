"""Connected components of the rows that lie within a radius of each other."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Ints
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.walk import CLOSED, Found, Radii, Walk, gather, pass_up
from wekaclust.jit import kernel
from wekaclust.progress import track
from wekaclust.work import call_size

# What a call of the kernel leaves for the next, as positions in `_Growth.counters`.
_SEARCHED, _WAITING, _PASSED, _CLUSTERS = range(4)


class _Growth(NamedTuple):
    """Clusters that grow one after another. Rows are named by their places in the tree."""

    candidates: Ints  # the core rows, in visiting order
    labels: Ints
    founders: Ints
    stack: Found  # the core rows that have joined, and wait to be searched from
    counters: Ints  # rows searched from, rows waiting, candidates passed, clusters


def join_within(tree: KDTree, radius: float, is_core: Bools, order: Ints | None = None) -> tuple[Ints, Ints]:
    """Join the core rows whose reduced distance is below `radius`. Other rows get the label `NO_ROW`.

    Returns each row's label, and the row that founded each cluster. `is_core` is by place, and `order` has the places
    in the order in which they may found a cluster.
    """
    candidates = np.flatnonzero(is_core) if order is None else order[is_core[order]]
    count = len(candidates)
    growth = _Growth(
        candidates=candidates,
        labels=np.full(len(is_core), NO_ROW),
        founders=np.empty_like(candidates),
        stack=Found.with_room(count),
        counters=np.zeros(4, dtype=np.int64),
    )
    radii = Radii.of(tree, radius, is_core)
    searches = max(1, min(count, call_size(tree.operations(0))))
    task = _grow.bind(tree.steps(searches), tree, Walk.through(tree), radii, growth, searches)
    for _ in track(range(0, count, searches), "Joining neighbours"):
        task()
    founders = growth.founders[: growth.counters[_CLUSTERS]]
    return tree.by_row(growth.labels), tree.rows[founders]


@kernel
def _grow(tree: KDTree, walk: Walk, radii: Radii, growth: _Growth, searches: int) -> None:
    """A row is closed when it joins, so it is found once and not once for each neighbour, whatever the radius.

    Searching from the newest row first runs ahead through a cluster, and leaves most rows until little is still open.
    """
    counters = growth.counters
    stack = growth.stack
    searched = counters[_SEARCHED]
    waiting = counters[_WAITING]
    passed = counters[_PASSED]
    clusters = counters[_CLUSTERS]
    last = min(searched + searches, len(growth.candidates))
    while searched < last:
        if waiting:
            searched += 1
            waiting -= 1
            end = gather(tree, walk, tree.points[stack.places[waiting]], 0.0, radii, stack, waiting)
        else:
            while growth.labels[growth.candidates[passed]] != NO_ROW:
                passed += 1
            founder = growth.candidates[passed]
            growth.founders[clusters] = founder
            clusters += 1
            stack.places[0] = founder
            end = 1
        for index in range(waiting, end):
            growth.labels[stack.places[index]] = clusters - 1
            radii.places[stack.places[index]] = CLOSED
        pass_up(tree, radii, stack.places[waiting:end])
        waiting = end
    counters[_SEARCHED] = searched
    counters[_WAITING] = waiting
    counters[_PASSED] = passed
    counters[_CLUSTERS] = clusters
