"""The correlation matrix that variable clustering starts from."""

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.errors import DataError, ignore_advice, shown
from wekaclust.fitting.checks import USES_WEIGHTS, Needs, check_training_data
from wekaclust.memory import require_memory
from wekaclust.progress import note, track

_NAME = "variable clustering"
# The sums are added block by block, so their last digits depend on this size. That is why `work` does not set it.
_BLOCK_ROWS = 2048


def correlations(data: Dataset) -> Floats:
    """Pearson's correlations between the attributes, with the rows' weights.

    A missing value counts as the mean. Unlike leaving rows out pair by pair, that keeps the matrix positive
    semi-definite, as principal components need.
    """
    check_training_data(_NAME, data, Needs(NUMBER_KINDS, USES_WEIGHTS))
    if not data.weights.all():
        data = data.take(np.flatnonzero(data.weights))
    count = len(data.attributes)
    lowest, highest, has_missing = data.extremes
    if count < 2:
        raise DataError(f"{_NAME} needs at least 2 attributes, and there is only {shown(data.names[0])}.")
    if len(data) < 2:
        raise DataError(f"{_NAME} needs at least 2 rows to find a correlation.")
    _refuse_constant(data, ~(highest > lowest))
    require_memory(32 * count**2, f"the correlation matrix of {count:,} attributes", "Leave some out with --ignore.")
    if has_missing.any():
        note("missing values count as their attribute's mean, which weakens its correlations.")
    starts = range(0, len(data), _BLOCK_ROWS)
    weights = data.weights / data.weights.max()

    def block(start: int) -> tuple[Floats, Floats]:
        """Values and weights of some rows. The values are scaled to 0..1, so squares neither overflow nor vanish."""
        stop = start + _BLOCK_ROWS
        scaled = (data.span(start, stop).values - lowest) / (highest - lowest)
        return scaled, weights[start:stop, None]

    sums = np.zeros(count)
    weight_present = np.zeros(count)
    for start in starts:
        values, row_weights = block(start)
        sums += np.nansum(values * row_weights, axis=0)
        weight_present += (~np.isnan(values) * row_weights).sum(axis=0)
    means = sums / weight_present

    products = np.zeros((count, count))
    for start in track(starts, "Correlations"):
        values, row_weights = block(start)
        deviations = np.where(np.isnan(values), 0, values - means) * np.sqrt(row_weights)
        products += deviations.T @ deviations
    spreads = np.sqrt(products.diagonal())
    products /= np.outer(spreads, spreads)
    np.fill_diagonal(products, 1)
    return products.clip(-1, 1, out=products)


def _refuse_constant(data: Dataset, is_constant: Bools) -> None:
    names = [data.names[column] for column in np.flatnonzero(is_constant)]
    if not names:
        return
    if len(names) == 1:
        cause = f"{shown(names[0])} never varies"
    else:
        cause = f"{shown(names[0])} and {len(names) - 1} more never vary"
    raise DataError(f"{cause}, so there is no correlation to find. Add {ignore_advice(names)}.")
