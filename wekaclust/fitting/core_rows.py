"""What DBSCAN and OPTICS share: their first options, the order in which they visit rows, and the rule for new rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wekaclust.arrays import Bools, Ints
from wekaclust.compat.numbers import decimal_pattern, java_double
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, Dataset
from wekaclust.errors import OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import UNCLUSTERED, Assignment, Clusterer, Model
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.geometry.distances import Distance, EuclideanDistance, ManhattanDistance, distance_option
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.nearest import nearest_candidates
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.space import Space
from wekaclust.scheme.options import Text, option
from wekaclust.scheme.registry import short_name

_OLD_DISTANCES = {"EuclideanDataObject": EuclideanDistance, "ManhattanDataObject": ManhattanDistance}


class _OldClassName(Text):
    """An option whose value names a class of Weka 3.6, with or without its package."""

    placeholder = "CLASS"

    def __init__(self, flag: str, summary: str, choices: list[str]) -> None:
        super().__init__(flag, "", summary, echoed=False)
        self.choices = choices

    def read(self, word: str) -> str:
        return super().read(short_name(word).replace("Euclidian", "Euclidean"))  # as the earlier releases spell it

    def accepts(self, value: Any) -> bool:
        return value == "" or super().accepts(value)


@dataclass(frozen=True, kw_only=True)
class RadiusClusterer(Clusterer):
    """A scheme for which a row is core if it has enough rows within a radius."""

    radius: float = option(
        "-E",
        0.9,
        "Radius of a row's neighbourhood, in the units of the distance. Lower it if clusters merge.",
        minimum=0,
    )
    min_rows: int = option(
        "-M", 6, "Rows within the radius that make a row core, itself included. Raise it for noisy data.", minimum=1
    )
    distance: Distance = distance_option()
    old_index: str = _OldClassName(
        "-I", "Accepted so that command lines of Weka 3.6 run. It changes nothing.", ["SequentialDatabase"]
    ).as_field()
    old_distance: str = _OldClassName(
        "-D", "Weka 3.6's way to choose the distance. Prefer -A.", list(_OLD_DISTANCES)
    ).as_field()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.old_distance and self.distance != EuclideanDistance():
            raise OptionError(f"{self.name}: -A and Weka 3.6's -D both choose the distance. Give only -A.")

    def as_echoed(self) -> Self:
        distance = _OLD_DISTANCES[self.old_distance]() if self.old_distance else self.distance
        return replace(self, distance=distance, old_index="", old_distance="")

    def own_distance(self) -> Distance:
        return self.as_echoed().distance

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL, DATE), REFUSES_WEIGHTS)


@dataclass(frozen=True, eq=False, repr=False)
class RadiusModel(Model):
    scheme: RadiusClusterer
    rows: Dataset  # the training rows, filled
    fills: Fills
    space: Space
    is_core: Bools  # of the training rows; one that has a cluster and is not core is a border row
    seconds: float

    def score_training(self, data: Dataset) -> Assignment:
        return Assignment(self.labels, is_core=self.is_core)

    def parameters(self) -> dict[str, Any]:
        return {
            "radius": self.scheme.radius,
            "min_rows": self.scheme.min_rows,
            "core_rows": np.flatnonzero(self.is_core),
        }

    def _by_nearest_core(self, data: Dataset, radius: float) -> Assignment:
        """Each row takes the cluster of the nearest core row within a reduced radius, the earliest among equals.

        A new row is at best a border row, unless it coincides with a core row.
        """
        cores = np.flatnonzero(self.is_core)
        if not len(cores):
            return Assignment(np.full(len(data), UNCLUSTERED), is_core=np.zeros(len(data), dtype=bool))
        core_points = self.space.coordinates(self.rows.values[cores])
        points = self.space.coordinates(self.fills.apply(data).values)
        found = nearest_candidates(self.space.axes, core_points, points, radius)
        labels = np.where(found.labels == NO_ROW, UNCLUSTERED, self.labels[cores[found.labels]])
        return Assignment(labels, is_core=found.reduced == 0)

    def _heading(self, rule_width: int, *own_lines: str) -> str:
        lines = [
            f"{self.scheme.name} clustering results",
            "=" * rule_width,
            "",
            f"Clustered DataObjects: {len(self.rows)}",
            f"Number of attributes: {len(self.attributes)}",
            f"Epsilon: {java_double(self.scheme.radius)}; minPoints: {self.scheme.min_rows}",
            *own_lines,
            "Distance-type: ",
            f"Number of generated clusters: {self.cluster_count}",
            f"Elapsed time: {_seconds_text(self.seconds)}",
        ]
        return "\n".join(lines) + "\n\n"


def _seconds_text(seconds: float) -> str:
    """As Weka prints a time: with one or two decimals, and no zero before the point."""
    whole_milliseconds = int(seconds * 1000)
    text = decimal_pattern(whole_milliseconds / 1000, 2)
    if "." not in text:
        text += ".0"
    return text.removeprefix("0")


def visiting_order(tree: KDTree) -> Ints:
    """The places in the order in which Weka visits their rows, which is that of the rows' numbers as text."""
    count = len(tree.rows)
    padded = np.arange(count)  # with zeros on the right, to the same number of digits
    for digits in range(1, len(str(count))):
        padded[: 10**digits] *= 10
    place_of_row = tree.by_row(np.arange(count))
    return place_of_row[padded.argsort(kind="stable")]
