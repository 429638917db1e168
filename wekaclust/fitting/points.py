"""What the schemes that see rows as points share: their needs, scales taken from the data, and their model."""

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
    """The -A option of a scheme that takes means, and so works with no other distance."""
    return distance_option(summary="Only EuclideanDistance. Give it to set its options, such as -D for no scaling.")


def tree_of(points: Floats, norm: Norm = norms.EUCLIDEAN) -> KDTree:
    """A k-d tree over points that are scaled already."""
    return KDTree.build(Space.plain(points.shape[1], norm).axes, points)


def distinct(points: Floats) -> Floats:
    """The first copy of each point, in their order."""
    is_first_copy = first_equal_rows(points) == np.arange(len(points))
    return points[is_first_copy]


def spacing(points: Floats, neighbour: int) -> float:
    """The median distance from a point to its `neighbour`-th nearest, among distinct points. 1 if all are equal."""
    points = distinct(points)
    if len(points) == 1:
        return 1.0
    tree = tree_of(points)
    measured = points[unordered_sample(points, _MOST_ROWS_MEASURED)]
    neighbour = max(1, min(neighbour, len(points) // 3))
    reduced = kth_nearest(tree, measured, neighbour + 1)[1]  # the nearest of all is the point itself
    median = float(np.median(to_distance(tree.axes, reduced)))
    return median or 1.0


def smoothing_scale(points: Floats, neighbour: int) -> float:
    """A width over which to count rows for a density: the `spacing` of a sample.

    Beyond 10,000 rows the sample grows only with their square root. The width then holds more and more of the rows,
    so its count steadies.
    """
    sample_size = max(10_000, 100 * math.isqrt(len(points)))
    return spacing(points[unordered_sample(points, sample_size)], neighbour)


def by_size(labels: Ints, count: int, sizes: Floats | None = None) -> Ints:
    """Each cluster's new number, from the largest down, or -1 if it is empty. `sizes` weighs the labelled items.

    An extra -1 comes last, so that indexing the result with labels leaves noise as noise.
    """
    cluster_sizes = np.bincount(labels + 1, sizes, count + 1)[1:]
    largest_first = np.argsort(-cluster_sizes, kind="stable")
    numbers = np.where(cluster_sizes > 0, largest_first.argsort(), UNCLUSTERED)
    return np.append(numbers, UNCLUSTERED)


def figure(value: float) -> str:
    """A number as these models print it."""
    return f"{value:.6g}"


def rounded(value: float) -> float:
    """A value chosen from the data, cut to what the text prints so that giving it repeats the run."""
    return float(figure(value))


def setting(title: str, flag: str, value: float, is_given: bool) -> str:
    """The line of a model's text that gives an option's value, and says if the scheme chose it."""
    line = f"{title} ({flag}): {figure(value)}"
    return line if is_given else f"{line}, chosen from the data"


def point_model_fields(training: Training, labels: Ints, count: int | None = None) -> dict[str, Any]:
    """The keyword arguments that every `PointModel` takes. Give `count` if the last clusters may be empty."""
    if count is None:
        count = int(labels.max()) + 1
    return centre_model_fields(training, means_of(training.filled, labels, count), labels)


@dataclass(frozen=True, eq=False, repr=False)
class PointModel(CentreModel):
    """A model with its own rule for labelling points. Its centres, the clusters' means, serve only to describe them."""

    def _label(self, points: Floats) -> Ints:
        raise NotImplementedError

    def _score(self, data: Dataset) -> Assignment:
        points = self.space.coordinates(self.fills.apply(data).values)
        return Assignment(self._label(points))

    def original(self, points: Floats) -> Floats:
        """The points in the attributes' own units. An attribute that the distance leaves out is missing."""
        axes = self.space.axes
        scale = np.where(np.isinf(axes.scale), 0, axes.scale)  # a constant attribute's is infinite
        values = np.full((len(points), len(self.attributes)), np.nan)
        values[:, axes.columns] = axes.origin + points * scale
        return values

    def text(self, settings: list[str], details: Sequence[str] = (), with_means: bool = True) -> str:
        """The model's text: its name, the settings, the counts, the details, and the table of means."""
        name = self.scheme.name
        lines = ["", name, "=" * len(name), "", *settings, f"Number of clusters: {self.cluster_count}"]
        if noise := np.count_nonzero(self.labels == UNCLUSTERED):
            lines.append(f"Rows left as noise: {noise}")
        lines += ["", "Missing values globally replaced with mean/mode", ""]
        if details:
            lines += [*details, ""]
        if with_means and self.cluster_count:
            lines += [self.list_title("Cluster means"), self._table_of_means()]
        return "\n".join(lines)

    def list_title(self, title: str) -> str:
        """The heading of a list of the clusters, which says so if the list is cut short."""
        if self.cluster_count > MOST_CLUSTERS_LISTED:
            return f"{title}, the first {MOST_CLUSTERS_LISTED} (--json has all):"
        return f"{title}:"

    def _table_of_means(self) -> str:
        listed = np.arange(min(self.cluster_count, MOST_CLUSTERS_LISTED))
        columns = Columns(self.clusters.centres[listed], self.clusters.totals.of_groups(listed), None)
        return centroid_table(self.attributes, self.full_data, columns, len(self.labels))
