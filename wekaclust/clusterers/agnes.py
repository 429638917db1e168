"""AGNES, agglomerative clustering under the textbook links. The merging itself is in `linkage`."""

from dataclasses import dataclass
from typing import Any

from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.errors import OptionError
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.tree_model import TreeModel, height_option, steps_option
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.linkage.textbook_links import AVERAGE, LINKS, ON_SQUARES, row_tree
from wekaclust.scheme.options import option


@dataclass(frozen=True, kw_only=True)
class AGNES(Clusterer):
    """Merge the two nearest clusters until one is left, and cut that tree (Kaufman and Rousseeuw, 1990).

    WARD is Ward's method: a height is the root of twice the growth in the sum of squares. MEDIAN is the median of
    the distances between the two clusters' rows. A new row takes the cluster of the nearest training row.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    height: float | None = height_option()
    link: str = option(
        "-L",
        AVERAGE,
        "How the distance between two clusters is measured. SINGLE follows long, thin shapes, and WARD gives compact "
        "clusters of similar size. For many rows, those two need the least memory.",
        choices=LINKS,
    )
    distance: Distance = distance_option()
    steps: int = steps_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.link in ON_SQUARES and not self.distance.offers.products:
            cause = f"-L {self.link} rests on means, so it cannot use {self.distance.name}"
            raise OptionError(f"{self.name}: {cause}. Use EuclideanDistance, or -L {AVERAGE}.")

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), REFUSES_WEIGHTS)

    def fit(self, data: Dataset) -> "AGNESModel":
        training = prepare(self, data)
        tree = row_tree(self.link, training.space, training.filled)
        return AGNESModel.of(self, training, tree, self.clusters, self.height)


@dataclass(frozen=True, eq=False, repr=False)
class AGNESModel(TreeModel):
    is_divisive = False
    scheme: AGNES

    def parameters(self) -> dict[str, Any]:
        return {"link": self.scheme.link} | super().parameters()

    def describe(self) -> str:
        return self.framed([f"Linkage: {self.scheme.link}"], self.scheme.height, self.scheme.steps)
