"""CURE."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.points import POINT_NEEDS, PointModel, by_size, euclidean_option, point_model_fields
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.sampling import sample_rows
from wekaclust.geometry.distances import Distance
from wekaclust.geometry.nearest import nearest_labels
from wekaclust.geometry.pairs import pair_count
from wekaclust.geometry.space import Space
from wekaclust.linkage.pair_table import PairTable
from wekaclust.memory import require_memory
from wekaclust.progress import track
from wekaclust.scheme.options import option, seed_option


@dataclass(frozen=True, kw_only=True)
class CURE(Clusterer):
    """Merge the clusters of a sample by the closest of their shrunken, scattered members (Guha et al., 1998).

    A row, new or not, takes the cluster of the nearest representative.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    representatives: int = option("-R", 10, "Most representatives of a cluster.", minimum=1)
    shrinkage: float = option("-alpha", 0.3, "How far they move towards its mean.", minimum=0, maximum=1)
    sample_size: int = option("-sample", 2000, "Most rows to merge.", minimum=1)
    keep_outliers: bool = option("-keep-outliers", False, "Do not drop the clusters that grow too slowly.")
    distance: Distance = euclidean_option()
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "CUREModel":
        training = prepare(self, data)
        points = training.points
        sample = points[sample_rows(len(points), max(self.sample_size, self.clusters), self.seed)]
        require_memory(8 * pair_count(len(sample)), f"the distances of {len(sample):,} rows", "Lower -sample.")
        marks, owners, dropped = self._agglomerate(sample)
        labels = nearest_labels(Space.plain(points.shape[1]).axes, marks, owners, points)
        numbers = by_size(labels, len(sample))
        note_shortfall(self.name, numbers.max() + 1, self.clusters)
        is_reached, shared = numbers[owners] >= 0, point_model_fields(training, numbers[labels])
        mark_labels = numbers[owners[is_reached]]
        return CUREModel(self, **shared, marks=marks[is_reached], mark_labels=mark_labels, rows=(len(sample), dropped))

    def _agglomerate(self, sample: Floats) -> tuple[Floats, Ints, int]:
        """The representatives, their clusters, and how many rows were dropped."""
        count, merging = len(sample), _Merging(self, sample)
        outlier_steps = [(count // 3, 2), (3 * self.clusters, max(5, count // (10 * self.clusters)))]
        for remaining, smallest in () if self.keep_outliers else outlier_steps:
            # With few rows to a cluster, a small one is no sign of an outlier.
            if count >= 3 * remaining and remaining >= 3 * self.clusters and count >= 4 * smallest * self.clusters:
                merging.merge_until(remaining)
                merging.drop(smallest, self.clusters)
        merging.merge_until(self.clusters)
        is_mark = merging.owners >= 0
        return merging.marks.values[is_mark], merging.owners[is_mark], count - sum(map(len, merging.members.values()))


class _Merging:
    """A cluster's id is its lowest row, and its representatives stand in the places of its first members."""

    def __init__(self, scheme: CURE, sample: Floats) -> None:
        self._scheme, self._sample = scheme, sample
        self._space = Space.plain(sample.shape[1]).squared()
        self.members = {row: [row] for row in range(len(sample))}
        self.marks, self.owners = Dataset.from_array(sample.copy()), np.arange(len(sample))
        self._table = PairTable.of_distances(self._space, self.marks)

    def merge_until(self, remaining: int) -> None:
        for _ in track(range(len(self.members) - remaining), "Merging"):
            first, second, _ = self._table.least()
            rows = self.members[first] = sorted(self.members[first] + self._remove(second))
            chosen = representatives(self._sample[rows], self._scheme.representatives, self._scheme.shrinkage)
            self.owners[rows] = -1
            places = np.flatnonzero(self.owners >= 0)
            closest = np.full(len(self._sample), np.inf)
            np.minimum.at(
                closest, self.owners[places], self._space.reduced_distances(chosen, self.marks, places).min(axis=0)
            )
            self._table.write(first, others := self._live(), closest[others])
            self.marks.values[rows[: len(chosen)]], self.owners[rows[: len(chosen)]] = chosen, first

    def drop(self, smallest: int, keeping: int) -> None:
        """Those of at most so many rows, unless too few would be left."""
        for cluster in sorted(self.members, key=lambda each: -len(self.members[each]))[keeping:]:
            if len(self.members[cluster]) <= smallest:
                self._remove(cluster)

    def _remove(self, cluster: int) -> list[int]:
        self.owners[rows := self.members.pop(cluster)] = -1
        self._table.take(cluster, self._live())
        return rows

    def _live(self) -> Ints:
        return np.flatnonzero(self.owners == np.arange(len(self.owners)))


def representatives(members: Floats, most: int, shrinkage: float) -> Floats:
    """The first is farthest from the mean, and each other from those before it."""
    mean, chosen = members.mean(axis=0), list(range(len(members)))
    if len(members) > most:
        chosen, gaps = [int(((members - mean) ** 2).sum(axis=1).argmax())], np.full(len(members), np.inf)
        while len(chosen) < most:
            np.minimum(gaps, ((members - members[chosen[-1]]) ** 2).sum(axis=1), out=gaps)
            chosen.append(int(gaps.argmax()))
    return members[chosen] + shrinkage * (mean - members[chosen])


@dataclass(frozen=True, eq=False, repr=False)
class CUREModel(PointModel):
    marks: Floats  # the representatives
    mark_labels: Ints
    rows: tuple[int, int]  # sampled, and of those dropped

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(Space.plain(points.shape[1]).axes, self.marks, self.mark_labels, points)

    def parameters(self) -> dict[str, Any]:
        marks = [self.by_attribute(self.original(self.marks[self.mark_labels == j])) for j in range(self.cluster_count)]
        return super().parameters() | {"sampled": self.rows[0], "outliers": self.rows[1], "representatives": marks}

    def describe(self) -> str:
        sampled, dropped = self.rows
        return self.text(
            [
                f"Rows merged: {sampled}",
                f"Dropped as outliers on the way: {dropped}",
                f"Representatives: {len(self.marks)}",
            ]
        )
