"""The distance schemes.

A new distance is a subclass of `Distance` and a line in the registry. Its `norm` says how differences add up, and so
what it offers to the methods. If it must first transform the rows, its `space` returns a subclass of `Space` that
overrides `embedded`.
"""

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
    raw: bool = option("-D", False, "Keep the attributes' own units, not a scale of 0 to 1. Use it if they share one.")
    attributes: str = range_option("-R", "first-last", "The attributes that count in the distance.")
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
            name = shown(data.attributes[column].name)
            kind = data.attributes[column].kind
            note(f"the {kind} attribute {name} plays no part in distances, as in Weka.")
        is_nominal = np.array([data.attributes[column].kind == NOMINAL for column in columns], dtype=bool)
        low = np.where(np.isnan(lowest), 0, lowest)[columns]
        high = np.where(np.isnan(highest), 0, highest)[columns]
        axes = Axes(
            columns=np.array(columns, dtype=np.int64),
            is_nominal=is_nominal,
            origin=np.zeros(len(columns)),
            scale=np.ones(len(columns)),
            bottom=low,
            top=high,
            metric=self.norm.code,
            order=self.exponent(),
        )
        return Space(axes if self.raw else _scaled_to_unit_range(axes))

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
    order: float = option(
        "-P", 2.0, "The power: 1 is Manhattan, 2 is Euclidean, and more stresses large differences.", above=0
    )

    def option_words(self) -> list[str]:
        *shared, flag, order = super().option_words()
        return [flag, order, *shared]

    def exponent(self) -> float:
        return float(self.order)


def distance_option(flag: str = "-A", summary: str = "Distance function, with its options.") -> Distance:
    return nested_option(flag, "EuclideanDistance", summary, DISTANCE)


def _scaled_to_unit_range(axes: Axes) -> Axes:
    # Dividing by infinity puts every value of a constant attribute at 0.
    width = np.where(axes.top > axes.bottom, axes.top - axes.bottom, np.inf)
    return axes._replace(
        origin=np.where(axes.is_nominal, 0, axes.bottom),
        scale=np.where(axes.is_nominal, 1, width),
        bottom=np.zeros(len(width)),
        top=np.ones(len(width)),
    )


def _note_unseen_zeros(data: Dataset) -> None:
    """Weka's ranges miss the zeros that follow a sparse row's last stored value."""
    if data.written_sparse is None or len(data) < 2:
        return
    is_stored = data.values != 0
    width = is_stored.shape[1]
    trailing_zeros = is_stored[:, ::-1].argmax(axis=1)
    stored_width = np.where(is_stored.any(axis=1), width - trailing_zeros, 0)
    seen_width = np.where(data.written_sparse, stored_width, width)
    is_seen = np.arange(width) < seen_width[:, None]
    has_seen_zero = (~is_stored & is_seen).any(axis=0)
    range_ends_at_zero = (data.extremes.lowest == 0) != (data.extremes.highest == 0)
    is_affected = range_ends_at_zero & ~has_seen_zero
    if is_affected[data.columns_of(NUMERIC)].any():
        note_difference("zeros at the end of sparse rows count in the attributes' ranges, as they do in dense rows.")
