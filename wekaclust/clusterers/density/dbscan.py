"""DBSCAN."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Ints
from wekaclust.clusterers.base import UNCLUSTERED, Assignment
from wekaclust.clusterers.density.base import RadiusClusterer, RadiusModel, visiting_order
from wekaclust.clusterers.density.listing import listing
from wekaclust.clusterers.density.radius import suggested_radius
from wekaclust.clusterers.neighbours.search import OPERATIONS_PER_ROUND, count_within, pairs_within, radius_cap
from wekaclust.clusterers.neighbours.tree import Tree
from wekaclust.clusterers.neighbours.walk import CLOSED, Caps, Found, Walk, gather, pass_up
from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import Dataset
from wekaclust.jit import kernel
from wekaclust.progress import note, note_difference, track

_RULE_WIDTH, _ROW_WIDTH = 88, 69


@dataclass(frozen=True, kw_only=True)
class DBSCAN(RadiusClusterer):
    """Join dense rows that lie close together, and leave the rest as noise (Ester et al., 1996).

    Neighbours are strictly nearer than -E. A new row takes the cluster of the nearest core row within -E, if any.
    """

    def fit(self, data: Dataset) -> "DBSCANModel":
        started = time.perf_counter()
        fills, rows, space, tree = self._survey(data)
        cap = radius_cap(space.axes, self.radius, inclusive=False)
        counts = count_within(tree, tree.points, cap, min(self.min_rows, len(data) + 1))
        is_core = counts >= self.min_rows
        labels, founders = _join_cores(tree, cap, is_core)
        if len(founders):
            _attach_borders(tree, cap, np.flatnonzero(~is_core & (counts > 1)), founders, labels)
        else:
            options = f"-M {self.min_rows} rows within -E {positional(self.radius)}"
            radius = suggested_radius(tree, self.min_rows)
            advice = f"The neighbour distances suggest -E {positional(radius)}." if radius else "Lower -M."
            note(f"DBSCAN found no cluster, because no row has {options}. {advice}")
        seconds = time.perf_counter() - started
        return DBSCANModel(
            self, data.attributes, len(founders), labels, rows, fills, space, tree.by_row(is_core), seconds
        )


@dataclass(frozen=True, eq=False, repr=False)
class DBSCANModel(RadiusModel):
    def _score(self, data: Dataset) -> Assignment:
        assignment = self._by_nearest_core(data, radius_cap(self.space.axes, self.scheme.radius, inclusive=False))
        labels = assignment.labels
        if not np.array_equal(labels, np.resize(self.labels, len(labels))):
            note_difference(
                "a test row takes the cluster of the nearest core row within -E, "
                "not that of the training row in the same position."
            )
        return assignment

    def describe(self) -> str:
        names = np.array([*map(str, range(self.cluster_count)), "NOISE"], dtype=object)
        numbers = np.arange(len(self.rows))
        lines = listing(self.rows, numbers, _ROW_WIDTH, "%s", lambda listed: [names[self.labels[listed]].tolist()])
        return "".join([self._heading(_RULE_WIDTH), *lines, "\n"])


class _Growth(NamedTuple):
    """Clusters that grow one after another. Everything is by place."""

    candidates: Ints  # the core rows, in visiting order
    labels: Ints
    founders: Ints
    stack: Found  # the core rows that have joined, and wait to be searched from
    counters: Ints  # rows searched from, rows waiting, candidates passed, clusters


def _join_cores(tree: Tree, cap: float, is_core: Bools) -> tuple[Ints, Ints]:
    """The rows' labels, with only the core rows clustered, and the row that founded each cluster."""
    order = visiting_order(tree)
    candidates = order[is_core[order]]
    count = len(candidates)
    labels, counters = np.full(len(order), UNCLUSTERED), np.zeros(4, dtype=np.int64)
    growth = _Growth(candidates, labels, np.empty_like(candidates), Found.with_room(count), counters)
    size = max(1, min(count, OPERATIONS_PER_ROUND // tree.operations(0)))
    task = _grow.bind(tree.steps(size), tree, Walk.through(tree), Caps.of(tree, cap, is_core), growth, size)
    for _ in track(range(0, count, size), "DBSCAN"):
        task()
    return tree.by_row(labels), tree.rows[growth.founders[: counters[3]]]


@kernel
def _grow(tree: Tree, walk: Walk, caps: Caps, growth: _Growth, searches: int) -> None:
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
            while growth.labels[growth.candidates[passed]] != UNCLUSTERED:
                passed += 1
            stack.places[0] = growth.founders[clusters] = growth.candidates[passed]
            end, clusters = 1, clusters + 1
        for index in range(waiting, end):
            growth.labels[stack.places[index]] = clusters - 1
            caps.places[stack.places[index]] = CLOSED
        pass_up(tree, caps, stack.places[waiting:end])
        waiting = end
    counters[0], counters[1], counters[2], counters[3] = searched, waiting, passed, clusters


def _attach_borders(tree: Tree, cap: float, places: Ints, founders: Ints, labels: Ints) -> None:
    """Label the rows at these places, none of them core, as Weka's order of growth leaves them.

    The first cluster to reach a row takes it, but a founder takes its neighbours even from an earlier cluster.
    """
    is_founder = np.zeros(len(labels), dtype=bool)
    is_founder[founders] = True
    for pairs in pairs_within(tree, tree.points[places], cap, among=labels != UNCLUSTERED):
        starts, clusters = np.flatnonzero(np.diff(pairs.points, prepend=-1)), labels[pairs.rows]
        first_to_reach = np.minimum.reduceat(clusters, starts)
        last_to_found = np.maximum.reduceat(np.where(is_founder[pairs.rows], clusters, UNCLUSTERED), starts)
        labels[tree.rows[places[pairs.points[starts]]]] = np.maximum(first_to_reach, last_to_found)
