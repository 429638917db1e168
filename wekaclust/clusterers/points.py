"""What the schemes that see rows as points share: their rows, scales taken from the data, and their model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.base import UNCLUSTERED, Assignment, Clusterer
from wekaclust.clusterers.checks import REFUSES_WEIGHTS, check_training_data
from wekaclust.clusterers.neighbours.search import NO_ROW, kth_nearest
from wekaclust.clusterers.neighbours.tree import Tree
from wekaclust.clusterers.partition.centre_model import CentreModel, Training, means_of
from wekaclust.clusterers.partition.kmeans_text import Columns, centroid_table
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.equal_rows import first_equal_rows, row_hashes
from wekaclust.distance.blocks import EUCLIDEAN, Axes, finish
from wekaclust.distance.functions import Distance, distance_option
from wekaclust.errors import OptionError

MOST_CLUSTERS_LISTED = 20
_MOST_ROWS_MEASURED = 2000


def euclidean_option() -> Distance:
    return distance_option(summary="EuclideanDistance, with its options.")


def numeric_points(scheme: Clusterer, data: Dataset) -> tuple[Training, Floats]:
    """The filled rows, and their coordinates."""
    if (distance := scheme.own_distance()).metric != EUCLIDEAN:
        raise OptionError(f"{scheme.name}: -A must be EuclideanDistance, not {distance.name}.")
    check_training_data(scheme.name, data, (NUMERIC,), REFUSES_WEIGHTS)
    training = Training.prepare(scheme.name, data, distance)
    if not len(training.space.axes.columns):
        raise OptionError(f"{scheme.name}: the distance's -R leaves no attribute.")
    return training, training.space.coordinates(training.filled.values)


def plain_axes(dimensions: int, metric: int = EUCLIDEAN) -> Axes:
    """For points that are coordinates already."""
    zeros, ones = np.zeros(dimensions), np.ones(dimensions)
    return Axes(np.arange(dimensions), np.zeros(dimensions, dtype=bool), zeros, ones, zeros, ones, metric, 2.0)


def tree_of(points: Floats, metric: int = EUCLIDEAN) -> Tree:
    return Tree.build(plain_axes(points.shape[1], metric), points)


def unordered_sample(points: Floats, most: int) -> Ints:
    """At most so many rows, chosen and ordered by their values alone, so the order of the file plays no part."""
    hashes = row_hashes(points) * 0x2545F4914F6CDD1D
    order = hashes.argsort()
    if most >= len(points):
        return order
    # Each copy of a row gets a key of its own, or the copies of a few rows would fill the sample.
    hashes = hashes[order]
    keys = hashes + (np.arange(len(points)) - hashes.searchsorted(hashes)) * 0x61C8864680B583EB
    return order[np.sort(keys.argpartition(most)[:most])]


def distinct(points: Floats) -> Floats:
    return points[first_equal_rows(points) == np.arange(len(points))]


def spacing(points: Floats, neighbour: int) -> float:
    """The median distance from a point to this nearest neighbour, among distinct points. 1 if there is only one."""
    if len(points := distinct(points)) == 1:
        return 1.0
    tree, measured = tree_of(points), points[unordered_sample(points, _MOST_ROWS_MEASURED)]
    neighbour = max(1, min(neighbour, len(points) // 3))
    return float(np.median(finish(tree.axes, kth_nearest(tree, measured, neighbour + 1)[1]))) or 1.0


def smoothing_scale(points: Floats, neighbour: int) -> float:
    """The same, but beyond 10,000 rows the neighbourhood grows with their root, so that its count steadies."""
    return spacing(points[unordered_sample(points, max(10_000, 100 * math.isqrt(len(points))))], neighbour)


def nearest_labels(axes: Axes, marks: Floats, labels: Ints, points: Floats, cap: float = np.inf) -> Ints:
    """For each point the label of the nearest mark whose total is below the cap, the first among equals."""
    found, _ = kth_nearest(Tree.build(axes, marks), points, 1, cap)
    return np.where(found == NO_ROW, UNCLUSTERED, labels[found])


def by_size(labels: Ints, count: int, sizes: Floats | None = None) -> Ints:
    """New numbers, from the largest cluster down, with -1 for an empty one and last for -1 itself."""
    totals = np.bincount(labels + 1, sizes, count + 1)[1:]
    numbers = np.argsort(-totals, kind="stable").argsort()
    return np.append(np.where(totals > 0, numbers, UNCLUSTERED), UNCLUSTERED)


def figure(value: float) -> str:
    return f"{value:.6g}"


def rounded(value: float) -> float:
    """A value chosen from the data, cut to what the text prints so that giving it repeats the run."""
    return float(figure(value))


def setting(title: str, flag: str, value: float, is_given: bool) -> str:
    return f"{title} ({flag}): {figure(value)}{', chosen from the data' * (not is_given)}"


def point_model_fields(training: Training, labels: Ints, count: int | None = None) -> dict[str, Any]:
    count = int(labels.max()) + 1 if count is None else count
    return training.model_fields(means_of(training.filled, labels, count), labels)


@dataclass(frozen=True, eq=False, repr=False)
class PointModel(CentreModel):
    """Its centres are the means of the training rows, and play no part in assigning."""

    def _label(self, points: Floats) -> Ints:
        raise NotImplementedError

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(self._label(self.space.coordinates(self.fills.apply(data).values)))

    def original(self, points: Floats) -> Floats:
        """In the attributes' own units. One that the distance leaves out is missing."""
        axes, values = self.space.axes, np.full((len(points), len(self.attributes)), np.nan)
        values[:, axes.columns] = axes.origin + points * np.where(np.isinf(axes.scale), 0, axes.scale)
        return values

    def text(self, settings: list[str], details: Sequence[str] = (), with_means: bool = True) -> str:
        name, listed = self.scheme.name, np.arange(min(self.cluster_count, MOST_CLUSTERS_LISTED))
        lines = ["", name, "=" * len(name), "", *settings, f"Number of clusters: {self.cluster_count}"]
        if noise := np.count_nonzero(self.labels == UNCLUSTERED):
            lines.append(f"Rows left as noise: {noise}")
        lines += ["", "Missing values globally replaced with mean/mode", "", *details, *[""] * bool(details)]
        if with_means and len(listed):
            columns = Columns(self.clusters.centres[listed], self.clusters.totals.of_groups(listed), None)
            table = centroid_table(self.attributes, self.full_data, columns, len(self.labels))
            lines += [self.list_title("Cluster means"), table]
        return "\n".join(lines)

    def list_title(self, title: str) -> str:
        is_cut = self.cluster_count > MOST_CLUSTERS_LISTED
        return f"{title}{f', the first {MOST_CLUSTERS_LISTED} (--json has all)' * is_cut}:"
