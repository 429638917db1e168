"""AGNES."""

from dataclasses import dataclass
from typing import Any

from wekaclust.clusterers.base import Clusterer
from wekaclust.clusterers.hierarchy.textbook import TreeModel, height_option, steps_option, training_rows
from wekaclust.clusterers.hierarchy.textbook_links import AVERAGE, LINKS, ON_SQUARES, row_tree
from wekaclust.data.dataset import Dataset
from wekaclust.distance.blocks import EUCLIDEAN, SQUARED_EUCLIDEAN
from wekaclust.distance.functions import Distance, distance_option
from wekaclust.errors import OptionError
from wekaclust.scheme.options import option


@dataclass(frozen=True, kw_only=True)
class AGNES(Clusterer):
    """Merge the two nearest clusters until one is left, and cut that tree (Kaufman and Rousseeuw, 1990).

    WARD is Ward's method: a height is the root of twice the growth in the sum of squares. MEDIAN is the median of
    the distances between the two clusters' rows. A new row takes the cluster of the nearest training row.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    height: float | None = height_option()
    link: str = option("-L", AVERAGE, "How the distance between two clusters is measured.", choices=LINKS)
    distance: Distance = distance_option()
    steps: int = steps_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.link in ON_SQUARES and self.distance.metric not in (EUCLIDEAN, SQUARED_EUCLIDEAN):
            cause = f"-L {self.link} rests on means, so it cannot use {self.distance.name}"
            raise OptionError(f"{self.name}: {cause}. Use EuclideanDistance, or -L {AVERAGE}.")

    def fit(self, data: Dataset) -> "AGNESModel":
        rows = training_rows(self, data)
        return AGNESModel.of(self, rows, row_tree(self.link, rows.space, rows.filled), self.clusters, self.height)


@dataclass(frozen=True, eq=False, repr=False)
class AGNESModel(TreeModel):
    is_divisive = False
    scheme: AGNES

    def parameters(self) -> dict[str, Any]:
        return {"link": self.scheme.link} | super().parameters()

    def describe(self) -> str:
        return self.framed([f"Linkage: {self.scheme.link}"], self.scheme.height, self.scheme.steps)
