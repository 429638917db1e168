"""RemoveDuplicates, which drops repeated training rows."""

from dataclasses import dataclass

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.filters.base import Filter, Fitted, Transform, unchecked_option
from wekaclust.scheme.options import debug_option


@dataclass(frozen=True, kw_only=True)
class RemoveDuplicates(Filter):
    """Drop each training row that equals an earlier one. Test rows are all kept."""

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        firsts = first_equal_rows(with_exact_digits(data).values)
        kept = np.flatnonzero(firsts == np.arange(len(data)))
        if len(kept) < len(data):
            data = data.take(kept)
        return self.fitted(Transform(self), data)
