"""CURE, which stands for each cluster by a few scattered points and so finds shapes that are not round."""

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

_NO_CLUSTER = -1


@dataclass(frozen=True, kw_only=True)
class CURE(Clusterer):
    """Merge the clusters of a sample by the closest of their shrunken, scattered members (Guha et al., 1998).

    Those members, moved towards their cluster's mean, are its representatives. A row, new or not, takes the
    cluster of the nearest representative.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    representatives: int = option(
        "-R", 10, "Most representatives of a cluster. Raise it to follow long or bent shapes.", minimum=1
    )
    shrinkage: float = option(
        "-alpha",
        0.3,
        "What share of the way to their cluster's mean the representatives move. Raise it for round clusters among "
        "noise, and lower it for thin ones.",
        minimum=0,
        maximum=1,
    )
    sample_size: int = option(
        "-sample",
        2000,
        "Most rows to merge. Raise it to find small clusters; time and memory grow with its square.",
        minimum=1,
    )
    keep_outliers: bool = option(
        "-keep-outliers",
        False,
        "Keep the clusters that grow very slowly, which are otherwise dropped as outliers. Use it if tiny clusters "
        "matter.",
    )
    distance: Distance = euclidean_option()
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "CUREModel":
        training = prepare(self, data)
        points = training.points
        sample = points[sample_rows(len(points), max(self.sample_size, self.clusters), self.seed)]
        require_memory(8 * pair_count(len(sample)), f"the distances of {len(sample):,} rows", "Lower -sample.")
        merging = self._agglomerate(sample)
        representatives, owners = merging.representatives()
        labels = nearest_labels(Space.plain(points.shape[1]).axes, representatives, owners, points)
        numbers = by_size(labels, len(sample))
        note_shortfall(self.name, numbers.max() + 1, self.clusters)
        is_kept = numbers[owners] >= 0  # a cluster is dropped if no row is nearest to any of its representatives
        return CUREModel(
            self,
            **point_model_fields(training, numbers[labels]),
            marks=representatives[is_kept],
            mark_labels=numbers[owners[is_kept]],
            rows=(len(sample), merging.dropped_rows),
        )

    def _agglomerate(self, sample: Floats) -> "_Merging":
        merging = _Merging(sample, self.representatives, self.shrinkage)
        if not self.keep_outliers:
            for remaining, outlier_size in self._outlier_checks(len(sample)):
                merging.merge_until(remaining)
                merging.drop_outliers(outlier_size, self.clusters)
        merging.merge_until(self.clusters)
        return merging

    def _outlier_checks(self, row_count: int) -> list[tuple[int, int]]:
        """At how many remaining clusters the outliers are dropped, and up to what size a cluster is one then."""
        mean_size = row_count // self.clusters
        early = (row_count // 3, 2)
        late = (3 * self.clusters, max(5, mean_size // 10))
        checks = []
        for remaining, outlier_size in (early, late):
            is_part_way = 3 * self.clusters <= remaining <= row_count // 3
            is_telling = mean_size >= 4 * outlier_size  # with few rows to a cluster, a small one is no outlier
            if is_part_way and is_telling:
                checks.append((remaining, outlier_size))
        return checks


class _Merging:
    """The clusters of a sample. The distance between two is that of their closest representatives.

    A cluster's id is its lowest row. Its representatives are stored in the places of its first members.
    """

    def __init__(self, sample: Floats, most_representatives: int, shrinkage: float) -> None:
        self.dropped_rows = 0
        self._sample = sample
        self._most_representatives = most_representatives
        self._shrinkage = shrinkage
        self._space = Space.plain(sample.shape[1]).squared()
        self._members = {row: [row] for row in range(len(sample))}
        self._representatives = Dataset.from_array(sample.copy())
        self._owners = np.arange(len(sample))  # for each place, the cluster whose representative is there
        self._table = PairTable.of_distances(self._space, self._representatives)

    def representatives(self) -> tuple[Floats, Ints]:
        """Those of all clusters, and the cluster of each."""
        is_used = self._owners != _NO_CLUSTER
        return self._representatives.values[is_used], self._owners[is_used]

    def merge_until(self, remaining: int) -> None:
        for _ in track(range(len(self._members) - remaining), "Merging"):
            first, second, _ = self._table.least()
            self._merge(first, second)

    def drop_outliers(self, outlier_size: int, keeping: int) -> None:
        """Drop the clusters of at most so many rows, but never one of the `keeping` largest."""
        largest_first = sorted(self._members, key=lambda cluster: -len(self._members[cluster]))
        for cluster in largest_first[keeping:]:
            if len(self._members[cluster]) <= outlier_size:
                self.dropped_rows += len(self._remove(cluster))

    def _merge(self, first: int, second: int) -> None:
        absorbed = self._remove(second)
        rows = sorted(self._members[first] + absorbed)
        self._members[first] = rows
        self._owners[rows] = _NO_CLUSTER
        chosen = _representatives_of(self._sample[rows], self._most_representatives, self._shrinkage)

        other_places = np.flatnonzero(self._owners != _NO_CLUSTER)
        to_places = self._space.reduced_distances(chosen, self._representatives, other_places).min(axis=0)
        to_clusters = np.full(len(self._sample), np.inf)
        np.minimum.at(to_clusters, self._owners[other_places], to_places)
        others = self._represented_clusters()
        self._table.write(first, others, to_clusters[others])

        own_places = rows[: len(chosen)]
        self._representatives.values[own_places] = chosen
        self._owners[own_places] = first

    def _remove(self, cluster: int) -> list[int]:
        """Returns its rows."""
        rows = self._members.pop(cluster)
        self._owners[rows] = _NO_CLUSTER
        self._table.take(cluster, self._represented_clusters())
        return rows

    def _represented_clusters(self) -> Ints:
        """A cluster's first representative is in the place of its id."""
        return np.flatnonzero(self._owners == np.arange(len(self._owners)))


def _representatives_of(members: Floats, most: int, shrinkage: float) -> Floats:
    mean = members.mean(axis=0)
    scattered = members if len(members) <= most else _scattered(members, mean, most)
    return scattered + shrinkage * (mean - scattered)


def _scattered(members: Floats, mean: Floats, count: int) -> Floats:
    """So many members: the first is the farthest from the mean, and each other the farthest from those before it."""
    chosen = [int(_squared_distances(members, mean).argmax())]
    to_chosen = np.full(len(members), np.inf)
    while len(chosen) < count:
        newest = members[chosen[-1]]
        np.minimum(to_chosen, _squared_distances(members, newest), out=to_chosen)
        chosen.append(int(to_chosen.argmax()))
    return members[chosen]


def _squared_distances(points: Floats, point: Floats) -> Floats:
    return ((points - point) ** 2).sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class CUREModel(PointModel):
    marks: Floats  # the representatives
    mark_labels: Ints
    rows: tuple[int, int]  # how many were sampled, and how many of those were dropped as outliers

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(Space.plain(points.shape[1]).axes, self.marks, self.mark_labels, points)

    def parameters(self) -> dict[str, Any]:
        sampled, dropped = self.rows
        representatives = []
        for cluster in range(self.cluster_count):
            points = self.marks[self.mark_labels == cluster]
            representatives.append(self.by_attribute(self.original(points)))
        return super().parameters() | {"sampled": sampled, "outliers": dropped, "representatives": representatives}

    def describe(self) -> str:
        sampled, dropped = self.rows
        return self.text(
            [
                f"Rows merged: {sampled}",
                f"Dropped as outliers on the way: {dropped}",
                f"Representatives: {len(self.marks)}",
            ]
        )
