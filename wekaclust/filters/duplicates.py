"""RemoveDuplicates."""

from dataclasses import dataclass

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.filters.base import Filter, Fitted, Transform, unchecked_option
from wekaclust.scheme.options import debug_option


@dataclass(frozen=True, kw_only=True)
class RemoveDuplicates(Filter):
    """Keep only the first of training rows with equal values. Rows that come later all pass."""

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        firsts = np.flatnonzero(first_equal_rows(with_exact_digits(data).values) == np.arange(len(data)))
        return self.fitted(Transform(self), data if len(firsts) == len(data) else data.take(firsts))
