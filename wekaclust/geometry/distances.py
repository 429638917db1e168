"""The distance schemes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.ranges import range_columns
from wekaclust.errors import shown
from wekaclust.geometry import norms
from wekaclust.geometry.blocks import Axes
from wekaclust.geometry.norms import Norm, Offers
from wekaclust.geometry.space import Space
from wekaclust.progress import note, note_difference
from wekaclust.scheme.base import Scheme, nested_option
from wekaclust.scheme.options import option, range_option
from wekaclust.scheme.registry import DISTANCE


@dataclass(frozen=True, kw_only=True)
class Distance(Scheme):
    """The options that all of Weka's distances share."""

    norm: ClassVar[Norm]
    raw: bool = option("-D", False, "Do not scale numeric attributes to [0, 1].")
    attributes: str = range_option("-R", "first-last", "The attributes that count.")
    invert: bool = option("-V", False, "Use the attributes that -R leaves out.")

    @property
    def offers(self) -> Offers:
        return self.norm.offers

    def fit(self, data: Dataset) -> Space:
        """Learn the attributes' ranges."""
        if not self.raw or data.extremes.has_missing.any():
            _note_unseen_zeros(data)
        return self.space(data, data.extremes.lowest, data.extremes.highest)

    def space(self, data: Dataset, lowest: Floats, highest: Floats, skipped: Collection[int] = ()) -> Space:
        """For these ranges, and without the `skipped` columns. An attribute that has no range counts as constant."""
        chosen = [column for column in self.columns(len(data.attributes)) if column not in skipped]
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
        return Space(Axes(np.array(columns, dtype=np.int64), is_nominal, *placement, self.norm.code, self.exponent()))

    def columns(self, count: int) -> list[int]:
        return sorted(set(range_columns(self.attributes, count, self.invert, f"{self.name} -R")))

    def exponent(self) -> float:
        return 2.0 if self.norm.offers.products else 1.0


class EuclideanDistance(Distance):
    """The root of the sum of squared differences."""

    norm = norms.EUCLIDEAN


class SquaredEuclideanDistance(Distance):
    """The sum of squared differences. It is not a metric."""

    norm = norms.SQUARED_EUCLIDEAN


class ManhattanDistance(Distance):
    """The sum of absolute differences."""

    norm = norms.MANHATTAN


class ChebyshevDistance(Distance):
    """The largest absolute difference."""

    norm = norms.CHEBYSHEV


@dataclass(frozen=True, kw_only=True)
class MinkowskiDistance(Distance):
    """The P-th root of the sum of absolute differences to the power P."""

    norm = norms.MINKOWSKI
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
