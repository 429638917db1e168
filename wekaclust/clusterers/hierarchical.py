"""HierarchicalClusterer."""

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
from wekaclust.geometry.nearest import equal_rows_with_gaps, nearest_rows
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.space import Space
from wekaclust.linkage import links
from wekaclust.linkage.agglomeration import agglomerate
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.neighbour_joining import join_neighbours
from wekaclust.linkage.single_link import single_link
from wekaclust.progress import note, note_difference, trace
from wekaclust.scheme.options import debug_option, option, unchecked_option

SINGLE, NEIGHBOR_JOINING = "SINGLE", "NEIGHBOR_JOINING"
_TABLE_LINKS: dict[str, type[links.Link]] = {
    "COMPLETE": links.CompleteLink,
    "AVERAGE": links.AverageLink,
    "MEAN": links.MeanLink,
    "CENTROID": links.CentroidLink,
    "WARD": links.WardLink,
    "ADJCOMPLETE": links.AdjustedCompleteLink,
}
LINKS = (SINGLE, *_TABLE_LINKS, NEIGHBOR_JOINING)


@dataclass(frozen=True, kw_only=True)
class HierarchicalClusterer(Clusterer):
    """Start with a cluster for each row, and merge the closest two until few are left (Lance and Williams, 1967)."""

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    link: str = option("-L", SINGLE, "How the distance between two clusters is measured.", choices=LINKS)
    print_trees: bool = option("-P", False, "Print each cluster's tree in Newick's notation.")
    heights_as_lengths: bool = option("-B", False, "Print a merge's value as the length of its branches.")
    distance: Distance = distance_option()
    debug: bool = debug_option("List the merges and, as in Weka, let the lowest rows win ties.")
    unchecked: bool = unchecked_option()

    def needs(self) -> Needs:
        return Needs(None, IGNORES_WEIGHTS, filling=False)

    def fit(self, data: Dataset) -> "HierarchicalModel":
        space = prepare(self, data).space
        self._refuse_overflow(space, data)
        if self.link == NEIGHBOR_JOINING and min(self.clusters, len(data)) > 1:
            note(f"{NEIGHBOR_JOINING} makes one tree whatever -N is, so every row is in cluster 0, as in Weka.")
        tree = self.grow(space, data, any_shape=not self.print_trees)
        if self.debug:
            trace(_merge_list(tree))
        labels = _assign(space, data, tree.labels(), data)
        return HierarchicalModel(self, data.attributes, min(self.clusters, len(data)), labels, tree, data, space)

    def grow(self, space: Space, data: Dataset, any_shape: bool) -> Dendrogram:
        """`any_shape` spares SINGLE the work of ordering ties that do not change the clusters."""
        if self.link == SINGLE:
            return single_link(space, data, self.clusters, self.debug, any_shape)
        if self.link == NEIGHBOR_JOINING:
            return join_neighbours(space, data, both_ways=self.debug)
        return agglomerate(_TABLE_LINKS[self.link], space, data, self.clusters, self.debug)

    def _refuse_overflow(self, space: Space, data: Dataset) -> None:
        """No two rows are farther apart than two that miss every value."""
        axes, unknown = space.axes, np.full(len(space.axes.columns), np.nan)
        with np.errstate(over="ignore"):
            farthest = to_distance(axes, reduced_distance(axes, unknown, unknown))
            if np.isfinite(farthest * np.float64(len(data)) ** 2):
                return
        if axes.order < 1:
            raise DataError(f"distances of the order {axes.order:g} would overflow. Raise -P of {self.distance.name}.")
        name = data.attributes[axes.columns[(axes.top - axes.bottom).argmax()]].name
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
        if not (strings := self.training.columns_of(STRING)):
            return [java_double(value) for value in self.training.values[:, -1].tolist()]
        texts = self.attributes[strings[0]].labels
        return [texts[int(value)] if value == value else "?" for value in self.training.values[:, strings[0]].tolist()]

    def parameters(self) -> dict[str, Any]:
        return {"link": self.scheme.link, "merges": self.tree.merge_list()}

    def describe(self) -> str:
        if not self.scheme.print_trees:
            return ""
        roots = self.tree.roots()
        numbers = np.flatnonzero(roots >= self.tree.leaf_count)
        texts = self.tree.newick(roots[numbers].tolist(), self.leaf_names, self.scheme.heights_as_lengths)
        return "".join(f"Cluster {number}\n{text}\n\n" for number, text in zip(numbers, texts, strict=True))

    def graph(self) -> str:
        """As in Weka, the tree of cluster 0 alone."""
        scheme, tree = self.scheme, self.tree
        if scheme.link == SINGLE and not scheme.print_trees:
            tree = scheme.grow(self.space, self.training, any_shape=False)
        return "Newick:" + tree.newick(tree.roots()[:1].tolist(), self.leaf_names, scheme.heights_as_lengths)[0]

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(_assign(self.space, self.training, self.tree.labels(), data))


def _assign(space: Space, training: Dataset, clusters: Ints, data: Dataset) -> Ints:
    nearest, equal = nearest_rows(space, training, data), equal_rows_with_gaps(space, training, data)
    by_distance = np.where(nearest == NO_ROW, UNCLUSTERED, clusters[nearest])
    labels = np.where(equal == NO_ROW, by_distance, clusters[equal])
    if not np.array_equal(labels, by_distance):
        note_difference("a training row with missing values keeps its cluster in the tree, even if another is nearer.")
    return labels


def _merge_list(tree: Dendrogram) -> str:
    lowest = tree.lowest_rows()
    merges = zip(lowest[tree.left], lowest[tree.right], tree.heights, tree.right_heights, strict=True)
    return "".join(f"Merging {i} {j} {java_double(left)} {java_double(right)}\n" for i, j, left, right in merges)
