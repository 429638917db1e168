"""BIRCH's options and model, and its choice of a radius."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.birch.feature_tree import Features, FeatureTree
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.points import (
    POINT_NEEDS,
    PointModel,
    by_size,
    euclidean_option,
    figure,
    point_model_fields,
    rounded,
    setting,
    spacing,
)
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.sampling import unordered_sample
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.nearest import nearest_labels
from wekaclust.geometry.space import Space
from wekaclust.linkage.textbook_links import ward_tree
from wekaclust.progress import note, stage
from wekaclust.scheme.options import option, optional_number

# Without -radius, the first try is half the usual distance to this nearest neighbour, in a sample of so many rows.
_NEIGHBOUR_FOR_THRESHOLD = 10
_ROWS_FOR_THRESHOLD = 10_000
# It is halved until Ward's method has so many leaf entries to merge. After so many tries it is 0.
_ENTRIES_PER_CLUSTER = 5
_MOST_TRIES = 8


@dataclass(frozen=True, kw_only=True)
class BIRCH(Clusterer):
    """Summarise the rows in one pass as a tree of small groups, and merge those by Ward's method (Zhang et al., 1996).

    A row, new or not, takes the cluster of the nearest leaf entry.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    threshold: float | None = optional_number(
        "-radius",
        "Greatest radius of a small group (a leaf entry), chosen from the data by default. Lower it for finer "
        "borders, and raise it for speed.",
        minimum=0,
        maximum=1e100,
    )
    branching: int = option(
        "-B",
        50,
        "Most entries in a node of the tree. With more, rows find their nearest group more surely, but more slowly.",
        minimum=2,
        maximum=10_000,
    )
    max_entries: int = option(
        "-max-entries",
        5000,
        "Most leaf entries; with more, the radius is doubled. Raise it to keep more detail, at a cost in time.",
        minimum=1,
    )
    distance: Distance = euclidean_option()

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "BIRCHModel":
        training = prepare(self, data)
        points = training.points
        with stage("Building the tree"):
            first_threshold, tree = self._grow(points)
        entries = tree.leaf_entries()
        space = Space.plain(points.shape[1])
        merges = ward_tree(space, Dataset.from_array(entries.means, weights=entries.counts))
        entry_labels = merges.cut(self.clusters).labels()
        labels = nearest_labels(space.axes, entries.means, entry_labels, points)
        numbers = by_size(labels, entry_labels.max() + 1)

        is_radius_imposed = bool(self.threshold) or tree.threshold > first_threshold
        if len(entry_labels) < self.clusters and is_radius_imposed:
            note(f"BIRCH has only {len(entry_labels):,} leaf entries to merge. Lower -radius, or raise -max-entries.")
        else:
            note_shortfall(self.name, numbers.max() + 1, self.clusters)
        is_kept = numbers[entry_labels] >= 0  # a cluster is dropped if no row is nearest to any of its entries
        return BIRCHModel(
            self,
            **point_model_fields(training, numbers[labels]),
            thresholds=(first_threshold, tree.threshold),
            height=tree.height,
            entries=Features(entries.counts[is_kept], entries.means[is_kept], entries.squares[is_kept]),
            entry_labels=numbers[entry_labels[is_kept]],
        )

    def _grow(self, points: Floats) -> tuple[float, FeatureTree]:
        """The threshold that the tree started with, and the tree."""
        if self.threshold is not None:
            return self.threshold, self._tree(points, self.threshold)
        sample = points[unordered_sample(points, _ROWS_FOR_THRESHOLD)]
        first_try = spacing(sample, _NEIGHBOUR_FOR_THRESHOLD) / 2
        wanted_entries = min(_ENTRIES_PER_CLUSTER * self.clusters, len(points))
        for halvings in range(_MOST_TRIES):
            threshold = rounded(first_try / 2**halvings)
            tree = self._tree(points, threshold)
            was_rebuilt = tree.threshold > threshold  # then -max-entries would defeat a lower threshold too
            if tree.leaf_entry_count >= wanted_entries or was_rebuilt:
                return threshold, tree
        return 0.0, self._tree(points, 0.0)

    def _tree(self, points: Floats, threshold: float) -> FeatureTree:
        rows = Features.of_rows(points)
        tree = FeatureTree(points.shape[1], self.branching, threshold)
        done = 0
        while done < len(points):
            done = tree.insert(rows, done, self.max_entries)
            while tree.leaf_entry_count > self.max_entries:
                tree = self._coarser(tree)
        return tree

    def _coarser(self, tree: FeatureTree) -> FeatureTree:
        """A new tree of the leaf entries, with twice the threshold or, if that is 0, with half their spacing."""
        entries = tree.leaf_entries()
        threshold = 2 * tree.threshold if tree.threshold else spacing(entries.means, 1) / 2
        coarser = FeatureTree(entries.means.shape[1], self.branching, threshold)
        coarser.insert(entries, 0, len(entries.counts))
        return coarser


@dataclass(frozen=True, eq=False, repr=False)
class BIRCHModel(PointModel):
    scheme: BIRCH
    thresholds: tuple[float, float]  # the first and the last
    height: int  # of the tree
    entries: Features  # of its leaves
    entry_labels: Ints

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(Space.plain(points.shape[1]).axes, self.entries.means, self.entry_labels, points)

    def parameters(self) -> dict[str, Any]:
        counts, means, squares = self.entries
        first_radius, radius = self.thresholds
        leaf_entries = {
            "counts": counts,
            "means": self.original(means),
            "radii": np.sqrt(squares / counts),
            "clusters": self.entry_labels,
        }
        own = {"first_radius": first_radius, "radius": radius, "height": self.height, "leaf_entries": leaf_entries}
        return super().parameters() | own

    def describe(self) -> str:
        first, last = self.thresholds
        lines = [setting("Radius of a leaf entry", "-radius", first, self.scheme.threshold is not None)]
        if last != first:
            lines.append(f"Radius after rebuilding: {figure(last)}")
        lines.append(f"Height of the tree: {self.height}")
        lines.append(f"Leaf entries: {len(self.entry_labels)}")
        return self.text(lines)
