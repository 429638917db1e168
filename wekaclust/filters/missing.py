"""Replacing missing values with the training data's means and modes."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, Dataset
from wekaclust.data.statistics import Tally, whole_tally

_LEAST_WEIGHT = 1e-6


class Fills(NamedTuple):
    values: Floats  # per attribute; NaN leaves it alone

    @classmethod
    def learn(cls, data: Dataset, totals: Tally | None = None) -> "Fills":
        """`totals` is the tally of the whole of `data`, for a caller that has it already."""
        totals = totals or whole_tally(data)
        values, weights = np.full(len(data.attributes), np.nan), totals.present[0]
        if data.is_weighted:
            weights = np.sum(data.each(_weights_in_weka), axis=0)
        for column in data.columns_of(*NUMBER_KINDS):
            values[column] = totals.sums[0, column] / weights[column] if weights[column] > _LEAST_WEIGHT else 0
        for column, counts in totals.counts_by_column().items():
            if len(label_weights := counts[0, :-1].copy()):
                if data.is_weighted:
                    label_weights[0] = weights[column]
                values[column] = label_weights.argmax()
        return cls(values)

    @classmethod
    def none(cls, data: Dataset) -> "Fills":
        return cls(np.full(len(data.attributes), np.nan))

    def hiding(self, is_hidden: Bools) -> "Fills":
        return Fills(np.where(is_hidden, np.nan, self.values))

    def apply(self, data: Dataset) -> Dataset:
        if not (data.extremes.has_missing & ~np.isnan(self.values)).any():
            return data
        return data.mapped(lambda rows: np.where(np.isnan(rows), self.values, rows))


def _weights_in_weka(data: Dataset) -> Floats:
    """Of a number's values present, or of a nominal's first label. Weka counts down from the total, and rounds so."""
    total, found = [ordered_sum(data.weights)], np.zeros(len(data.attributes))
    for column in data.columns_of(*NUMBER_KINDS):
        found[column] = ordered_sum(np.concatenate([total, -data.weights[np.isnan(data.values[:, column])]]))
    for column in data.columns_of(NOMINAL):
        # Each stored value adds its weight to its label and takes it from the first.
        is_first = data.values[:, column] == 0
        weights = np.where(is_first & data.sparse_flags(), 0, data.weights)
        found[column] = ordered_sum(np.concatenate([total, np.column_stack([weights * is_first, -weights]).ravel()]))
    return found
