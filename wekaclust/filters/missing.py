"""Replacing missing values with the training data's means and modes."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, Dataset
from wekaclust.data.statistics import Tally, whole_tally

_LEAST_WEIGHT = 1e-6  # if the values present weigh no more than this, the fill is 0


class Fills(NamedTuple):
    """The value that replaces each attribute's missing values."""

    values: Floats  # per attribute; NaN leaves it alone

    @classmethod
    def learn(cls, data: Dataset, totals: Tally | None = None) -> "Fills":
        """`totals` is the tally of the whole of `data`, for a caller that has it already."""
        totals = totals or whole_tally(data)
        values = np.full(len(data.attributes), np.nan)
        weights = totals.present[0]
        if data.is_weighted:
            weights = np.sum(data.each(_weights_counted_down), axis=0)
        for column in data.columns_of(*NUMBER_KINDS):
            values[column] = totals.sums[0, column] / weights[column] if weights[column] > _LEAST_WEIGHT else 0
        for column, counts in totals.counts_by_column().items():
            label_weights = counts[0, :-1].copy()
            if not len(label_weights):
                continue
            if data.is_weighted:
                label_weights[0] = weights[column]
            values[column] = label_weights.argmax()
        return cls(values)

    @classmethod
    def none(cls, data: Dataset) -> "Fills":
        return cls(np.full(len(data.attributes), np.nan))

    def hiding(self, is_hidden: Bools) -> "Fills":
        """A copy that leaves these attributes alone, and so says nothing of their values."""
        return Fills(np.where(is_hidden, np.nan, self.values))

    def apply(self, data: Dataset) -> Dataset:
        needs_filling = data.extremes.has_missing & ~np.isnan(self.values)
        if not needs_filling.any():
            return data
        return data.mapped(lambda rows: np.where(np.isnan(rows), self.values, rows))


def _weights_counted_down(data: Dataset) -> Floats:
    """For a numeric attribute the weight of its values present, and for a nominal one that of its first label.

    To round as Weka does, each starts from the total weight, and the rows that do not count are subtracted.
    """
    total = [ordered_sum(data.weights)]
    result = np.zeros(len(data.attributes))
    for column in data.columns_of(*NUMBER_KINDS):
        is_missing = np.isnan(data.values[:, column])
        result[column] = ordered_sum(np.concatenate([total, -data.weights[is_missing]]))
    for column in data.columns_of(NOMINAL):
        # Each stored value adds its weight to its label and takes it from the first. A sparse row stores no first.
        is_first = data.values[:, column] == 0
        stored_weights = np.where(is_first & data.sparse_flags(), 0, data.weights)
        changes = np.column_stack([stored_weights * is_first, -stored_weights]).ravel()
        result[column] = ordered_sum(np.concatenate([total, changes]))
    return result
