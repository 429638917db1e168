"""RemoveDuplicates."""

from dataclasses import dataclass

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.filters.base import Filter, Fitted, Transform, unchecked_option
from wekaclust.scheme.options import debug_option


@dataclass(frozen=True, kw_only=True)
class RemoveDuplicates(Filter):
    """Keep only the first of training rows with equal values. Rows that come later all pass."""

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        identities = np.where(np.isnan(data.values), np.nan, data.values + 0.0)  # one NaN and one zero
        _, firsts = np.unique(identities.view(f"V{8 * len(data.attributes)}").ravel(), return_index=True)
        return self.fitted(Transform(self), data.take(np.sort(firsts)))
