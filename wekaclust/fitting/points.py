"""What the schemes that see rows as points share: their rows, scales taken from the data, and their model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.fitting.centre_model import CentreModel, centre_model_fields, means_of
from wekaclust.fitting.centre_table import Columns, centroid_table
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import Training
from wekaclust.fitting.sampling import unordered_sample
from wekaclust.geometry import norms
from wekaclust.geometry.blocks import to_distance
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.norms import Norm
from wekaclust.geometry.search import kth_nearest
from wekaclust.geometry.space import Space

POINT_NEEDS = Needs((NUMERIC,), REFUSES_WEIGHTS, means=True)
MOST_CLUSTERS_LISTED = 20
_MOST_ROWS_MEASURED = 2000


def euclidean_option() -> Distance:
    return distance_option(summary="EuclideanDistance, with its options.")


def tree_of(points: Floats, norm: Norm = norms.EUCLIDEAN) -> KDTree:
    return KDTree.build(Space.plain(points.shape[1], norm).axes, points)


def distinct(points: Floats) -> Floats:
    return points[first_equal_rows(points) == np.arange(len(points))]


def spacing(points: Floats, neighbour: int) -> float:
    """The median distance from a point to this nearest neighbour, among distinct points. 1 if there is only one."""
    if len(points := distinct(points)) == 1:
        return 1.0
    tree, measured = tree_of(points), points[unordered_sample(points, _MOST_ROWS_MEASURED)]
    neighbour = max(1, min(neighbour, len(points) // 3))
    return float(np.median(to_distance(tree.axes, kth_nearest(tree, measured, neighbour + 1)[1]))) or 1.0


def smoothing_scale(points: Floats, neighbour: int) -> float:
    """The same, but beyond 10,000 rows the neighbourhood grows with their root, so that its count steadies."""
    return spacing(points[unordered_sample(points, max(10_000, 100 * math.isqrt(len(points))))], neighbour)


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
    return centre_model_fields(training, means_of(training.filled, labels, count), labels)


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
