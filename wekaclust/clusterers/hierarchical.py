"""Weka's HierarchicalClusterer: its options and its model. The merging itself is in `linkage`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import java_double
from wekaclust.data.dataset import STRING, Dataset
from wekaclust.errors import DataError, ignore_advice, shown
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Clusterer, Model
from wekaclust.fitting.checks import IGNORES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.blocks import reduced_distance, to_distance
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.nearest import equal_incomplete_rows, nearest_rows
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.space import Space
from wekaclust.linkage import links, weka_links
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.neighbour_joining import join_neighbours
from wekaclust.linkage.single_link import single_link
from wekaclust.linkage.weka_ties import weka_tree
from wekaclust.progress import note, note_difference, trace
from wekaclust.scheme.options import debug_option, option, unchecked_option

SINGLE = "SINGLE"
NEIGHBOR_JOINING = "NEIGHBOR_JOINING"
_TABLE_LINKS: dict[str, type[links.Link]] = {
    "COMPLETE": links.CompleteLink,
    "AVERAGE": weka_links.WekaAverageLink,
    "MEAN": weka_links.MeanLink,
    "CENTROID": weka_links.WekaCentroidLink,
    "WARD": weka_links.WekaWardLink,
    "ADJCOMPLETE": weka_links.AdjustedCompleteLink,
}
LINKS = (SINGLE, *_TABLE_LINKS, NEIGHBOR_JOINING)


@dataclass(frozen=True, kw_only=True)
class HierarchicalClusterer(Clusterer):
    """Start with a cluster for each row, and merge the closest two until few are left (Lance and Williams, 1967)."""

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    link: str = option(
        "-L",
        SINGLE,
        "How the distance between two clusters is measured. SINGLE follows long, thin shapes and needs the least "
        "memory; COMPLETE and AVERAGE give compact clusters.",
        choices=LINKS,
    )
    print_trees: bool = option("-P", False, "Print each cluster's tree in Newick's notation.")
    heights_as_lengths: bool = option(
        "-B", False, "In a printed tree, make a branch as long as its merge is high. Use it with NEIGHBOR_JOINING."
    )
    distance: Distance = distance_option()
    debug: bool = debug_option("List the merges and, as in Weka, let the lowest rows win ties.")
    unchecked: bool = unchecked_option()

    def needs(self) -> Needs:
        return Needs(None, IGNORES_WEIGHTS, filling=False)

    def fit(self, data: Dataset) -> "HierarchicalModel":
        space = prepare(self, data).space
        self._refuse_overflow(space, data)
        cluster_count = min(self.clusters, len(data))
        if self.link == NEIGHBOR_JOINING and cluster_count > 1:
            note(f"{NEIGHBOR_JOINING} makes one tree whatever -N is, so every row is in cluster 0, as in Weka.")
        tree = self.grow(space, data, any_shape=not self.print_trees)
        if self.debug:
            trace(_merge_trace(tree))
        labels = _assign(space, data, tree.labels(), data)
        return HierarchicalModel(self, data.attributes, cluster_count, labels, tree, data, space)

    def grow(self, space: Space, data: Dataset, any_shape: bool) -> Dendrogram:
        """Make the merges. `any_shape` spares SINGLE the work of ordering ties that do not change the clusters."""
        if self.link == SINGLE:
            return single_link(space, data, self.clusters, ties_by_id=self.debug, any_shape=any_shape)
        if self.link == NEIGHBOR_JOINING:
            return join_neighbours(space, data, both_ways=self.debug)
        return weka_tree(_TABLE_LINKS[self.link], space, data, self.clusters, ties_by_id=self.debug)

    def _refuse_overflow(self, space: Space, data: Dataset) -> None:
        """Refuse distances so large that their sum over all pairs might overflow."""
        if not space.offers.coordinates:
            return
        axes = space.axes
        all_missing = np.full(len(axes.columns), np.nan)  # no two rows are farther apart than two of these
        with np.errstate(over="ignore"):
            farthest = to_distance(axes, reduced_distance(axes, all_missing, all_missing))
            if np.isfinite(farthest * np.float64(len(data)) ** 2):
                return
        if axes.order < 1:
            raise DataError(f"distances of the order {axes.order:g} would overflow. Raise -P of {self.distance.name}.")
        widest_axis = (axes.top - axes.bottom).argmax()
        name = data.attributes[axes.columns[widest_axis]].name
        cause = f"the values of {shown(name)} are too large for {self.name}: their distances would overflow."
        raise DataError(f"{cause} Drop -D, rescale it, or leave it out with {ignore_advice([name])}.")


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalModel(Model):
    scheme: HierarchicalClusterer
    tree: Dendrogram  # the merges made; under SINGLE without -P, those of equal height may nest otherwise than Weka's
    training: Dataset
    space: Space

    @property
    def leaf_names(self) -> list[str]:
        """Each training row's first string or, if there is no such attribute, its last value."""
        string_columns = self.training.columns_of(STRING)
        if not string_columns:
            return [java_double(value) for value in self.training.values[:, -1].tolist()]
        column = string_columns[0]
        texts = self.attributes[column].labels
        indices = self.training.values[:, column].tolist()
        return ["?" if math.isnan(index) else texts[int(index)] for index in indices]

    def parameters(self) -> dict[str, Any]:
        return {"link": self.scheme.link, "merges": self.tree.merge_list()}

    def describe(self) -> str:
        if not self.scheme.print_trees:
            return ""
        roots = self.tree.roots()
        numbers = np.flatnonzero(roots >= self.tree.leaf_count)  # a cluster of one row is not printed
        texts = self.tree.newick(roots[numbers].tolist(), self.leaf_names, self.scheme.heights_as_lengths)
        return "".join(f"Cluster {number}\n{text}\n\n" for number, text in zip(numbers, texts, strict=True))

    def graph(self) -> str:
        """As in Weka, the tree of cluster 0 alone."""
        scheme = self.scheme
        tree = self.tree
        if scheme.link == SINGLE and not scheme.print_trees:  # the fit left the shape among ties open
            tree = scheme.grow(self.space, self.training, any_shape=False)
        first_root = tree.roots().item(0)
        (text,) = tree.newick([first_root], self.leaf_names, scheme.heights_as_lengths)
        return f"Newick:{text}"

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(_assign(self.space, self.training, self.tree.labels(), data))


def _assign(space: Space, training: Dataset, training_labels: Ints, data: Dataset) -> Ints:
    """Each row takes the cluster of the nearest training row.

    A row with missing values is at a distance even from itself, so an equal training row goes before the nearest.
    """
    nearest = nearest_rows(space, training, data)
    by_distance = np.where(nearest == NO_ROW, UNCLUSTERED, training_labels[nearest])
    equal = equal_incomplete_rows(space, training, data)
    labels = np.where(equal == NO_ROW, by_distance, training_labels[equal])
    if not np.array_equal(labels, by_distance):
        note_difference("a training row with missing values keeps its cluster in the tree, even if another is nearer.")
    return labels


def _merge_trace(tree: Dendrogram) -> str:
    """What -output-debug-info prints: a line for each merge, with the clusters named by their lowest rows."""
    lowest = tree.lowest_rows()
    lines = []
    for merge, (left, right) in enumerate(tree.children()):
        left_height = java_double(tree.heights[merge])
        right_height = java_double(tree.right_heights[merge])
        lines.append(f"Merging {lowest[left]} {lowest[right]} {left_height} {right_height}\n")
    return "".join(lines)
