"""The filters that shift and scale every numeric attribute."""

from dataclasses import dataclass, replace

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.data.dataset import DATE, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.data.statistics import deviations, whole_tally
from wekaclust.errors import shown
from wekaclust.filters.base import Filter, Pruned, Transform, class_too_option, unchecked_option
from wekaclust.progress import note_difference
from wekaclust.scheme.options import debug_option, option


@dataclass(frozen=True, eq=False)
class Scaling(Transform):
    """`(x - origin) / width * scale + shift`. A width of NaN sends every value to 0."""

    is_scaled: Bools
    origin: Floats
    width: Floats
    scale: float = 1.0
    shift: float | None = None

    def apply(self, data: Dataset) -> Dataset:
        attributes = []
        for attribute, is_scaled in zip(data.attributes, self.is_scaled, strict=True):
            if is_scaled:
                attribute = attribute._replace(kind=NUMERIC, pattern="")  # a scaled date is no longer a date
            attributes.append(attribute)
        return data.mapped(self._scaled, attributes)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        is_needed = np.isin(np.arange(len(self.origin)), list(needed))
        origin = np.where(is_needed, self.origin, 0.0)
        width = np.where(is_needed, self.width, 1.0)
        return Pruned(replace(self, origin=origin, width=width), needed)

    def _scaled(self, rows: Floats) -> Floats:
        values = (rows - self.origin) / self.width
        if self.shift is not None:
            values = values * self.scale + self.shift
        constant = np.flatnonzero(np.isnan(self.width))
        values[:, constant] = np.where(np.isnan(rows[:, constant]), np.nan, 0)
        return np.where(self.is_scaled, values, rows)


@dataclass(frozen=True, kw_only=True)
class Normalize(Filter):
    """Scale numeric attributes to [0, 1] by the training rows' range. A constant one becomes 0."""

    scale: float = option("-S", 1.0, "Width of the new range. For [-1, 1], use -S 2 -T -1.")
    shift: float = option("-T", 0.0, "Lower end of the new range.")
    class_too: bool = class_too_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Scaling:
        is_scaled = _scaled_columns(self.name, data, None if self.class_too else class_column)
        lowest, highest, _ = data.extremes
        width = np.where(highest > lowest, highest - lowest, np.nan)
        return Scaling(self, is_scaled, lowest, width, self.scale, self.shift)


@dataclass(frozen=True, kw_only=True)
class Center(Filter):
    """Subtract the training rows' mean from numeric attributes."""

    class_too: bool = class_too_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Scaling:
        is_scaled = _scaled_columns(self.name, data, None if self.class_too else class_column)
        means = np.nan_to_num(whole_tally(data).centres()[0])
        return Scaling(self, is_scaled, means, self._widths(data))

    def _widths(self, data: Dataset) -> Floats:
        return np.ones(len(data.attributes))


class Standardize(Center):
    """Give numeric attributes the mean 0 and the standard deviation 1 on the training rows."""

    def _widths(self, data: Dataset) -> Floats:
        refuse_large(self.name, data, squared=True)
        spread = deviations(data)[0]
        return np.where(spread > 0, spread, 1)


def _scaled_columns(name: str, data: Dataset, class_column: int | None) -> Bools:
    """Mark the numbers and dates other than the class, after refusing values that cannot be scaled."""
    refuse_infinite(data)
    refuse_large(name, data, squared=False)
    is_scaled = np.zeros(len(data.attributes), dtype=bool)
    columns = [column for column in data.columns_of(*NUMBER_KINDS) if column != class_column]
    is_scaled[columns] = True
    for column in data.columns_of(DATE):
        if is_scaled[column]:
            note_difference(f"{name} makes the date {shown(data.names[column])} numeric; as a date it would read 1970.")
    return is_scaled
