"""CHAMELEON's options and model, and its steps in order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.chameleon.graph import neighbour_graph
from wekaclust.clusterers.chameleon.merging import merge_connected, merge_nearest
from wekaclust.clusterers.chameleon.parts import parts_of
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.errors import OptionError
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import note_shortfall
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.points import PointModel, by_size, point_model_fields, setting
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.nearest import nearest_labels
from wekaclust.jit import expect_steps
from wekaclust.scheme.options import option

_MOST_PARTS = 5000  # merging takes time that grows with the square of their number
_STEPS_PER_ROW = 1000  # of all the kernels together, in plain Python


@dataclass(frozen=True, kw_only=True)
class CHAMELEON(Clusterer):
    """Cut a nearest-neighbour graph into small parts, and merge the best connected ones (Karypis et al., 1999).

    It finds clusters of any shape and of differing density. Two clusters merge early if the edges between them are as
    many (interconnectivity) and as short (closeness) as those within them. Equal rows count once. A new row takes the
    cluster of the nearest training row.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    neighbours: int = option(
        "-K",
        10,
        "How many nearest neighbours each row is joined to. Raise it if clusters fall to pieces, and lower it if "
        "thin ones run together.",
        minimum=1,
    )
    part_size: int = option(
        "-min-size",
        0,
        "The graph is cut into parts of fewer rows than this. Keep it below the size of the smallest cluster; 0 "
        "chooses it from the number of rows.",
        minimum=0,
    )
    power: float = option(
        "-alpha",
        2.0,
        "How much closeness counts against interconnectivity. Raise it to keep apart clusters with sparse rows "
        "between them.",
        minimum=0,
        maximum=20,
    )
    small_share: float = option(
        "-small",
        0.25,
        "Clusters below this share of the mean size are absorbed before the last large ones merge, so that noise does "
        "not use up -N. Lower it to find small clusters; 0 is the paper's rule.",
        minimum=0,
        maximum=1,
    )
    distance: Distance = distance_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.distance.offers.coordinates:
            cause = f"its search for neighbours needs coordinates, so it cannot use {self.distance.name}"
            raise OptionError(f"{self.name}: {cause}. Use AGNES.")

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), REFUSES_WEIGHTS)

    def fit(self, data: Dataset) -> "CHAMELEONModel":
        training = prepare(self, data)
        points = training.points
        distinct_rows, place_of_row = np.unique(first_equal_rows(points), return_inverse=True)
        distinct_points = points[distinct_rows]
        part_size = self._part_size(len(distinct_rows))
        expect_steps(_STEPS_PER_ROW * len(distinct_rows))

        tree = KDTree.build(training.space.axes, distinct_points)
        graph = neighbour_graph(tree, self.neighbours)
        parts = parts_of(graph, part_size)
        node_labels = merge_connected(graph, parts, self.clusters, self.power, self.small_share)
        node_rows = training.filled.take(distinct_rows[tree.rows])
        node_labels = merge_nearest(training.space, node_rows, node_labels, self.clusters)

        found = tree.by_row(node_labels)
        numbers = by_size(found[place_of_row], len(distinct_rows))
        distinct_labels = numbers[found]
        note_shortfall(self.name, distinct_labels.max() + 1, self.clusters)
        return CHAMELEONModel(
            self,
            **point_model_fields(training, distinct_labels[place_of_row]),
            part_size=part_size,
            parts=int(parts.max()) + 1,
            marks=distinct_points,
            mark_labels=distinct_labels,
        )

    def _part_size(self, row_count: int) -> int:
        """By default a hundredth of the rows and at least 20, as long as that gives each cluster two parts."""
        size = self.part_size
        if not size:
            usual = max(20, row_count // 100)
            half_a_cluster = row_count // (2 * self.clusters)
            size = max(2, min(usual, half_a_cluster))
        if row_count > _MOST_PARTS * size // 2:
            fix = "Raise -min-size" if self.part_size else "Lower -N"
            raise OptionError(f"CHAMELEON would have over {_MOST_PARTS:,} parts to merge. {fix}.")
        return size


@dataclass(frozen=True, eq=False, repr=False)
class CHAMELEONModel(PointModel):
    scheme: CHAMELEON
    part_size: int
    parts: int  # how many there were before merging
    marks: Floats  # the distinct training rows
    mark_labels: Ints

    def _label(self, points: Floats) -> Ints:
        return nearest_labels(self.space.axes, self.marks, self.mark_labels, points)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"min_size": self.part_size, "parts": self.parts}

    def describe(self) -> str:
        size = setting("Parts are smaller than", "-min-size", self.part_size, self.scheme.part_size > 0)
        return self.text([size, f"Parts before merging: {self.parts}"])
