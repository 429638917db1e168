"""BIRCH."""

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

_ROWS_FOR_THRESHOLD = 10_000
_ENTRIES_PER_CLUSTER, _MOST_HALVINGS = 5, 8  # a chosen threshold is halved until Ward has so many to merge


@dataclass(frozen=True, kw_only=True)
class BIRCH(Clusterer):
    """Summarise the rows in one pass as a tree of small groups, and merge those by Ward's method (Zhang et al., 1996).

    A row, new or not, takes the cluster of the nearest leaf entry.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    threshold: float | None = optional_number(
        "-radius", "Greatest radius of a leaf entry, at first; from the data by default.", minimum=0, maximum=1e100
    )
    branching: int = option("-B", 50, "Most entries in a node.", minimum=2, maximum=10_000)
    max_entries: int = option("-max-entries", 5000, "With more leaf entries the radius is doubled.", minimum=1)
    distance: Distance = euclidean_option()

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "BIRCHModel":
        training = prepare(self, data)
        points = training.points
        with stage("Building the tree"):
            first, tree = self._grow(points)
        entries, axes = tree.leaf_entries(), Space.plain(points.shape[1]).axes
        merges = ward_tree(Space(axes), Dataset.from_array(entries.means, weights=entries.counts))
        groups = merges.cut(self.clusters).labels()
        labels = nearest_labels(axes, entries.means, groups, points)
        numbers = by_size(labels, groups.max() + 1)
        if len(groups) < self.clusters and tree.threshold and (self.threshold or tree.threshold > first):
            note(f"BIRCH has only {len(groups):,} leaf entries to merge. Lower -radius, or raise -max-entries.")
        else:
            note_shortfall(self.name, numbers.max() + 1, self.clusters)
        is_reached = numbers[groups] >= 0  # no row need be nearest to a cluster's entries
        return BIRCHModel(
            self,
            **point_model_fields(training, numbers[labels]),
            thresholds=(first, tree.threshold),
            height=tree.height,
            entries=Features._make(each[is_reached] for each in entries),
            entry_labels=numbers[groups[is_reached]],
        )

    def _grow(self, points: Floats) -> tuple[float, FeatureTree]:
        """The first threshold, and the tree."""
        if self.threshold is not None:
            return self.threshold, self._tree(points, self.threshold)
        usual = spacing(points[unordered_sample(points, _ROWS_FOR_THRESHOLD)], 10) / 2
        for threshold in (*(rounded(usual / 2**halvings) for halvings in range(_MOST_HALVINGS)), 0.0):
            tree = self._tree(points, threshold)
            wanted = min(_ENTRIES_PER_CLUSTER * self.clusters, len(points))
            if not tree.is_within(wanted - 1) or tree.threshold > threshold:
                break
        return threshold, tree

    def _tree(self, points: Floats, threshold: float) -> FeatureTree:
        rows, done, tree = Features.of_rows(points), 0, FeatureTree(points.shape[1], self.branching, threshold)
        while done < len(points) or not tree.is_within(self.max_entries):
            if tree.is_within(self.max_entries):
                done = tree.insert(rows, done, self.max_entries)
                continue
            entries = tree.leaf_entries()
            tree = FeatureTree(points.shape[1], self.branching, 2 * tree.threshold or spacing(entries.means, 1) / 2)
            tree.insert(entries, 0, len(entries.counts))
        return tree


@dataclass(frozen=True, eq=False, repr=False)
class BIRCHModel(PointModel):
    scheme: BIRCH
    thresholds: tuple[float, float]  # the first and the last
    height: int
    entries: Features
    entry_labels: Ints

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(Space.plain(points.shape[1]).axes, self.entries.means, self.entry_labels, points)

    def parameters(self) -> dict[str, Any]:
        counts, means, squares = self.entries
        entries = {"counts": counts, "means": self.original(means), "radii": np.sqrt(squares / counts)}
        radii = dict(zip(("first_radius", "radius"), self.thresholds, strict=True))
        leaves = {"height": self.height, "leaf_entries": entries | {"clusters": self.entry_labels}}
        return super().parameters() | radii | leaves

    def describe(self) -> str:
        first, last = self.thresholds
        lines = [setting("Radius of a leaf entry", "-radius", first, self.scheme.threshold is not None)]
        lines += [f"Radius after rebuilding: {figure(last)}"] * (last != first)
        return self.text([*lines, f"Height of the tree: {self.height}", f"Leaf entries: {len(self.entry_labels)}"])
