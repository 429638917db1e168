"""DBSCAN."""

import time
from dataclasses import dataclass

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.dbscan.radius import suggested_radius
from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.fitting.core_listing import listing
from wekaclust.fitting.core_rows import RadiusClusterer, RadiusModel, visiting_order
from wekaclust.geometry.components import join_within
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import count_within, pairs_within, reduced_radius
from wekaclust.progress import note, note_difference

_RULE_WIDTH, _ROW_WIDTH = 88, 69


@dataclass(frozen=True, kw_only=True)
class DBSCAN(RadiusClusterer):
    """Join dense rows that lie close together, and leave the rest as noise (Ester et al., 1996).

    Neighbours are strictly nearer than -E. A new row takes the cluster of the nearest core row within -E, if any.
    """

    def fit(self, data: Dataset) -> "DBSCANModel":
        started = time.perf_counter()
        fills, rows, space, tree = self._survey(data)
        cap = reduced_radius(space.axes, self.radius, inclusive=False)
        counts = count_within(tree, tree.points, cap, min(self.min_rows, len(data) + 1))
        is_core = counts >= self.min_rows
        labels, founders = join_within(tree, cap, is_core, visiting_order(tree))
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
        assignment = self._by_nearest_core(data, reduced_radius(self.space.axes, self.scheme.radius, inclusive=False))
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


def _attach_borders(tree: KDTree, cap: float, places: Ints, founders: Ints, labels: Ints) -> None:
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
