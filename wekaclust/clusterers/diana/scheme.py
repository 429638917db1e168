"""DIANA's options and model."""

from dataclasses import dataclass

from wekaclust.clusterers.diana.splits import divide
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.tree_model import TreeModel, height_option, steps_option
from wekaclust.geometry.distances import Distance, distance_option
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

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), REFUSES_WEIGHTS)

    def fit(self, data: Dataset) -> "DIANAModel":
        training = prepare(self, data)
        tree = divide(training.space, training.filled)
        return DIANAModel.of(self, training, tree, self.clusters, self.height)


@dataclass(frozen=True, eq=False, repr=False)
class DIANAModel(TreeModel):
    is_divisive = True
    scheme: DIANA

    def describe(self) -> str:
        return self.framed([], self.scheme.height, self.scheme.steps)
