"""DIANA."""

from dataclasses import dataclass

from wekaclust.clusterers.base import Clusterer
from wekaclust.clusterers.hierarchy.diana_splits import divide
from wekaclust.clusterers.hierarchy.textbook import TreeModel, height_option, steps_option, training_rows
from wekaclust.data.dataset import Dataset
from wekaclust.distance.functions import Distance, distance_option
from wekaclust.scheme.options import option


@dataclass(frozen=True, kw_only=True)
class DIANA(Clusterer):
    """Split the widest cluster until only single rows are left, and cut that tree (Kaufman and Rousseeuw, 1990).

    The row that is farthest from the others on average starts a splinter group, which rows join while they are
    nearer to it than to the rest. A height is the diameter before the split. A new row takes the cluster of the
    nearest training row.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    height: float | None = height_option()
    distance: Distance = distance_option()
    steps: int = steps_option()

    def fit(self, data: Dataset) -> "DIANAModel":
        rows = training_rows(self, data)
        return DIANAModel.of(self, rows, divide(rows.space, rows.filled), self.clusters, self.height)


@dataclass(frozen=True, eq=False, repr=False)
class DIANAModel(TreeModel):
    is_divisive = True
    scheme: DIANA

    def describe(self) -> str:
        return self.framed([], self.scheme.height, self.scheme.steps)
