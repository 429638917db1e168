"""Replacing missing values with the training data's means and modes."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.data.statistics import Groups, Tally, tally

_LEAST_WEIGHT = 1e-6


class Fills(NamedTuple):
    values: Floats  # per attribute; NaN leaves it alone

    @classmethod
    def learn(cls, data: Dataset, totals: Tally | None = None) -> "Fills":
        """`totals` is the tally of the whole of `data`, for a caller that has it already."""
        totals = totals or tally(data, Groups.whole(data))
        values = np.full(len(data.attributes), np.nan)
        for column in data.columns_of(*NUMBER_KINDS):
            weight = totals.present[0, column]
            if data.is_weighted:  # Weka subtracts the absent weight from the total, which rounds otherwise
                absent = data.weights[np.isnan(data.values[:, column])]
                weight = ordered_sum(np.concatenate([totals.sizes, -absent]))
            values[column] = totals.sums[0, column] / weight if weight > _LEAST_WEIGHT else 0
        for column, counts in totals.counts_by_column().items():
            if len(label_weights := counts[0, :-1].copy()):
                if data.is_weighted:
                    label_weights[0] = _first_label_weight(data, column, totals.sizes)
                values[column] = label_weights.argmax()
        return cls(values)

    @classmethod
    def none(cls, data: Dataset) -> "Fills":
        return cls(np.full(len(data.attributes), np.nan))

    def apply(self, data: Dataset) -> Dataset:
        if not (data.extremes.has_missing & ~np.isnan(self.values)).any():
            return data
        return data.mapped(lambda rows: np.where(np.isnan(rows), self.values, rows))


def _first_label_weight(data: Dataset, column: int, total: Floats) -> float:
    """Weka starts from the total; each stored value adds its weight to its label and takes it from the first."""
    is_first = data.values[:, column] == 0
    weights = np.where(is_first & data.sparse_flags(), 0, data.weights)
    return ordered_sum(np.concatenate([total, np.column_stack([weights * is_first, -weights]).ravel()]))
