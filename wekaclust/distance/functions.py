"""The distance schemes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.ranges import range_columns
from wekaclust.distance.blocks import CHEBYSHEV, EUCLIDEAN, MANHATTAN, MINKOWSKI, SQUARED_EUCLIDEAN, Axes
from wekaclust.distance.space import Space
from wekaclust.errors import shown
from wekaclust.progress import note, note_difference
from wekaclust.scheme.base import Scheme, nested_option
from wekaclust.scheme.options import option, range_option
from wekaclust.scheme.registry import DISTANCE


@dataclass(frozen=True, kw_only=True)
class Distance(Scheme):
    """The options that all of Weka's distances share."""

    metric: ClassVar[int]
    raw: bool = option("-D", False, "Do not scale numeric attributes to [0, 1].")
    attributes: str = range_option("-R", "first-last", "The attributes that count.")
    invert: bool = option("-V", False, "Use the attributes that -R leaves out.")

    def fit(self, data: Dataset) -> Space:
        """Learn the attributes' ranges."""
        if not self.raw or data.extremes.has_missing.any():
            _note_unseen_zeros(data)
        return self.space(data, data.extremes.lowest, data.extremes.highest)

    def space(self, data: Dataset, lowest: Floats, highest: Floats) -> Space:
        """For these ranges. An attribute that has none counts as constant."""
        chosen = self.columns(len(data.attributes))
        columns = [column for column in chosen if data.attributes[column].kind in (NUMERIC, NOMINAL)]
        for column in set(chosen).difference(columns):
            name, kind = shown(data.attributes[column].name), data.attributes[column].kind
            note(f"the {kind} attribute {name} plays no part in distances, as in Weka.")
        is_nominal = np.array([data.attributes[column].kind == NOMINAL for column in columns], dtype=bool)
        low, high = (np.where(np.isnan(ends), 0, ends)[columns] for ends in (lowest, highest))
        zeros, ones = np.zeros(len(columns)), np.ones(len(columns))
        if self.raw:
            placement = (zeros, ones, low, high)
        else:
            # Dividing by infinity puts every value of a constant attribute at 0.
            width = np.where(high > low, high - low, np.inf)
            placement = (np.where(is_nominal, 0, low), np.where(is_nominal, 1, width), zeros, ones)
        return Space(Axes(np.array(columns, dtype=np.int64), is_nominal, *placement, self.metric, self.exponent()))

    def columns(self, count: int) -> list[int]:
        return sorted(set(range_columns(self.attributes, count, self.invert, f"{self.name} -R")))

    def exponent(self) -> float:
        return 2.0 if self.metric in (EUCLIDEAN, SQUARED_EUCLIDEAN) else 1.0


class EuclideanDistance(Distance):
    """The root of the sum of squared differences."""

    metric = EUCLIDEAN


class SquaredEuclideanDistance(Distance):
    """The sum of squared differences. It is not a metric."""

    metric = SQUARED_EUCLIDEAN


class ManhattanDistance(Distance):
    """The sum of absolute differences."""

    metric = MANHATTAN


class ChebyshevDistance(Distance):
    """The largest absolute difference."""

    metric = CHEBYSHEV


@dataclass(frozen=True, kw_only=True)
class MinkowskiDistance(Distance):
    """The P-th root of the sum of absolute differences to the power P."""

    metric = MINKOWSKI
    order: float = option("-P", 2.0, "The order.", above=0)

    def option_words(self) -> list[str]:
        *shared, flag, order = super().option_words()
        return [flag, order, *shared]

    def exponent(self) -> float:
        return float(self.order)


def distance_option(flag: str = "-A", summary: str = "Distance function, with its options.") -> Distance:
    return nested_option(flag, "EuclideanDistance", summary, DISTANCE)


def _note_unseen_zeros(data: Dataset) -> None:
    """Weka's ranges miss the zeros that follow a sparse row's last stored value."""
    if data.written_sparse is None or len(data) < 2:
        return
    is_stored = data.values != 0
    stored_width = np.where(is_stored.any(axis=1), is_stored.shape[1] - is_stored[:, ::-1].argmax(axis=1), 0)
    seen_width = np.where(data.written_sparse, stored_width, is_stored.shape[1])
    has_seen_zero = (~is_stored & (np.arange(is_stored.shape[1]) < seen_width[:, None])).any(axis=0)
    lowest, highest, _ = data.extremes
    if (((lowest == 0) != (highest == 0)) & ~has_seen_zero)[data.columns_of(NUMERIC)].any():
        note_difference("zeros at the end of sparse rows count in the attributes' ranges, as they do in dense rows.")
