"""ReplaceMissingValues. The clusterers use its `Fills` directly."""

from dataclasses import dataclass, replace

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.data.finite import refuse_infinite
from wekaclust.filters.base import Filter, Pruned, Transform, class_too_option, unchecked_option
from wekaclust.filters.missing import Fills
from wekaclust.scheme.options import debug_option


@dataclass(frozen=True, eq=False)
class Filling(Transform):
    fills: Fills

    def apply(self, data: Dataset) -> Dataset:
        return self.fills.apply(data)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        is_needed = np.isin(np.arange(len(self.fills.values)), list(needed))
        return Pruned(replace(self, fills=self.fills.hiding(~is_needed)), needed)


@dataclass(frozen=True, kw_only=True)
class ReplaceMissingValues(Filter):
    """Replace missing values with the training rows' mean or most frequent label."""

    class_too: bool = class_too_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Filling:
        refuse_infinite(data)
        fills = Fills.learn(data)
        if class_column is not None and not self.class_too:
            fills.values[class_column] = np.nan
        return Filling(self, fills)
