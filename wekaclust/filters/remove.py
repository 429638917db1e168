"""The filters that drop attributes."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, RELATIONAL, STRING, Dataset
from wekaclust.data.ranges import range_columns
from wekaclust.errors import OptionError
from wekaclust.filters.base import Filter, Pruned, Transform, unchecked_option
from wekaclust.progress import note
from wekaclust.scheme.options import debug_option, option, range_option


@dataclass(frozen=True, eq=False)
class Selection(Transform):
    columns: list[int]

    def apply(self, data: Dataset) -> Dataset:
        return data.select(self.columns)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        return Pruned(self, {self.columns[column] for column in needed})


@dataclass(frozen=True, kw_only=True)
class Remove(Filter):
    """Drop a range of attributes, or keep only that range."""

    invert: bool = option(
        "-V",
        False,
        "Keep the attributes of -R and drop the rest. They come in the order written, unless all are listed.",
    )
    attributes: str = range_option("-R", "", "The attributes to drop.")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Selection:
        count = len(data.attributes)
        kept = range_columns(self.attributes, count, not self.invert, "Remove -R")
        if len(set(kept)) < len(kept):
            raise OptionError(f"Remove: -V -R {self.attributes} keeps an attribute twice.")
        if len(kept) == count and kept != sorted(kept):
            note("as in Weka, Remove -V does not reorder the attributes when it lists them all.")
            kept = sorted(kept)
        return Selection(self, kept)


@dataclass(frozen=True, kw_only=True)
class RemoveType(Filter):
    """Drop the attributes of one type."""

    invert: bool = option("-V", False, "Keep that type and drop the others.")
    kind: str = option(
        "-T", STRING, "The type of the attributes to drop.", choices=(NOMINAL, NUMERIC, STRING, DATE, RELATIONAL)
    )
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Selection:
        if self.invert:
            is_kept = [attribute.kind == self.kind for attribute in data.attributes]
        else:
            is_kept = [attribute.kind != self.kind for attribute in data.attributes]
        return Selection(self, _kept_columns(is_kept, class_column))


@dataclass(frozen=True, kw_only=True)
class RemoveUseless(Filter):
    """Drop attributes that are constant, and nominal ones that vary as much as an identifier."""

    most_distinct: float = option(
        "-M",
        99.0,
        "Drop a nominal attribute whose distinct labels exceed this whole percentage of its values.",
        minimum=0,
        maximum=1e9,
    )
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def as_echoed(self) -> Self:
        return replace(self, most_distinct=float(math.trunc(self.most_distinct)))

    def learn(self, data: Dataset, class_column: int | None) -> Selection:
        limit = self.as_echoed().most_distinct
        if limit != self.most_distinct:
            note(f"as in Weka, RemoveUseless cuts -M {self.most_distinct:g} to {limit:g}.")
        is_kept = data.extremes.highest > data.extremes.lowest
        nominal = [column for column in data.columns_of(NOMINAL) if is_kept[column]]
        for column, values in zip(nominal, data.select(nominal).by_column(), strict=True):
            present = values[~np.isnan(values)].astype(np.int64)
            distinct_count = np.count_nonzero(np.bincount(present))
            is_kept[column] = distinct_count / len(present) * 100 <= limit
        return Selection(self, _kept_columns(is_kept.tolist(), class_column))


def _kept_columns(is_kept: list[bool], class_column: int | None) -> list[int]:
    """The marked columns, and the class, which is never dropped."""
    return [column for column, kept in enumerate(is_kept) if kept or column == class_column]
