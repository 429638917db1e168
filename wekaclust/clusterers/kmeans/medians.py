"""The centres of k-medians."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset

# Fractional weights that make an exact half on paper miss it by rounding.
_HALF_TOLERANCE = 1e-12


def medians(data: Dataset, rows: Ints) -> Floats:
    """Per attribute, the weighted median of the values present: the midpoint at an exact half, NaN if there is none."""
    if data.is_weighted:
        rows = rows[data.weights[rows] > 0]
    if not len(rows):
        return np.full(len(data.attributes), np.nan)
    lines = np.ascontiguousarray(data.values.take(rows, axis=0).T)
    every_line = np.arange(len(lines))
    if data.is_weighted:
        order = np.argsort(lines, axis=1)
        lines = np.take_along_axis(lines, order, axis=1)
        below = np.where(np.isnan(lines), 0, data.weights[rows][order]).cumsum(axis=1)
        half = below[:, -1:] / 2
        lower = (below >= half * (1 - _HALF_TOLERANCE)).argmax(axis=1)
        upper = (below > half * (1 + _HALF_TOLERANCE)).argmax(axis=1)
    else:
        lines.sort(axis=1)  # missing values go last
        present = len(rows) - np.isnan(lines).sum(axis=1) if data.extremes.has_missing.any() else len(rows)
        lower = (present - 1) // 2
        upper = present // 2
    return (lines[every_line, lower] + lines[every_line, upper]) / 2
