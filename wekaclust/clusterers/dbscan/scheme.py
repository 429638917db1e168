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
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.components import join_within
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import count_within, pairs_within, reduced_radius
from wekaclust.progress import note, note_difference

_RULE_WIDTH = 88
_ROW_WIDTH = 69


@dataclass(frozen=True, kw_only=True)
class DBSCAN(RadiusClusterer):
    """Join dense rows that lie close together, and leave the rest as noise (Ester et al., 1996).

    Neighbours are strictly nearer than -E. A new row takes the cluster of the nearest core row within -E, if any.
    """

    def fit(self, data: Dataset) -> "DBSCANModel":
        started = time.perf_counter()
        training = prepare(self, data)
        tree = KDTree.build(training.space.axes, training.points)
        radius = reduced_radius(tree.axes, self.radius, inclusive=False)
        counts = count_within(tree, tree.points, radius, min(self.min_rows, len(data) + 1))
        is_core = counts >= self.min_rows
        labels, founders = join_within(tree, radius, is_core, visiting_order(tree))
        if len(founders):
            has_neighbour = counts > 1
            _attach_borders(tree, radius, np.flatnonzero(~is_core & has_neighbour), founders, labels)
        else:
            self._note_no_cluster(tree)
        return DBSCANModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=len(founders),
            labels=labels,
            rows=training.filled,
            fills=training.fills,
            space=training.space,
            is_core=tree.by_row(is_core),
            seconds=time.perf_counter() - started,
        )

    def _note_no_cluster(self, tree: KDTree) -> None:
        options = f"-M {self.min_rows} rows within -E {positional(self.radius)}"
        suggested = suggested_radius(tree, self.min_rows)
        advice = f"The neighbour distances suggest -E {positional(suggested)}." if suggested else "Lower -M."
        note(f"DBSCAN found no cluster, because no row has {options}. {advice}")


@dataclass(frozen=True, eq=False, repr=False)
class DBSCANModel(RadiusModel):
    def _score(self, data: Dataset) -> Assignment:
        radius = reduced_radius(self.space.axes, self.scheme.radius, inclusive=False)
        assignment = self._by_nearest_core(data, radius)
        labels = assignment.labels
        if not np.array_equal(labels, np.resize(self.labels, len(labels))):
            note_difference(
                "a test row takes the cluster of the nearest core row within -E, "
                "not that of the training row in the same position."
            )
        return assignment

    def describe(self) -> str:
        names = np.array([*map(str, range(self.cluster_count)), "NOISE"], dtype=object)  # the label -1 picks the last

        def columns_of(listed: Ints) -> list[list[str]]:
            return [names[self.labels[listed]].tolist()]

        lines = listing(self.rows, np.arange(len(self.rows)), _ROW_WIDTH, "%s", columns_of)
        return "".join([self._heading(_RULE_WIDTH), *lines, "\n"])


def _attach_borders(tree: KDTree, radius: float, places: Ints, founders: Ints, labels: Ints) -> None:
    """Label the rows at these places, none of them core, as Weka's order of growth leaves them.

    The first cluster to reach a row takes it, but a founder takes its neighbours even from an earlier cluster.
    """
    is_founder = np.zeros(len(labels), dtype=bool)
    is_founder[founders] = True
    for pairs in pairs_within(tree, tree.points[places], radius, among=labels != UNCLUSTERED):
        starts = np.flatnonzero(np.diff(pairs.points, prepend=-1))
        clusters = labels[pairs.rows]
        first_to_reach = np.minimum.reduceat(clusters, starts)
        last_to_found = np.maximum.reduceat(np.where(is_founder[pairs.rows], clusters, UNCLUSTERED), starts)
        border_rows = tree.rows[places[pairs.points[starts]]]
        labels[border_rows] = np.maximum(first_to_reach, last_to_found)
