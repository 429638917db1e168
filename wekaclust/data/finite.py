"""Refusing values that arithmetic cannot take."""

import math

import numpy as np

from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.errors import DataError, ignore_advice, shown


def refuse_infinite(data: Dataset) -> None:
    """Refuse data with an infinite value, and say where the first attribute that has one holds it."""
    is_infinite = np.isinf(data.extremes.lowest) | np.isinf(data.extremes.highest)
    if not is_infinite.any():
        return
    column = int(is_infinite.argmax())
    attribute = data.attributes[column]
    place = attribute.infinite_at
    if not place:
        row = np.isinf(data.select([column]).values).argmax()
        place = f"row {row + 1}"
    raise DataError(f"{place}: {shown(attribute.name)} has an infinite value. Write ? if it is missing.")


def refuse_large(scheme: str, data: Dataset, squared: bool) -> None:
    """Refuse values whose sums, or sums of squares, would overflow."""
    largest_term = LARGEST_DOUBLE / (2 * max(data.total_weight, len(data), 1))
    limit = largest_term
    if squared:
        limit_for_distances = math.sqrt(largest_term / (2 * max(1, len(data.attributes))))
        limit_for_squared_sums = largest_term / math.sqrt(LARGEST_DOUBLE)
        limit = min(limit_for_distances, limit_for_squared_sums)
    magnitudes = np.fmax(-data.extremes.lowest, data.extremes.highest)
    is_too_large = magnitudes > limit
    if is_too_large.any():
        column = int(is_too_large.argmax())
        name = data.attributes[column].name
        cause = f"the values of {shown(name)} are too large for {scheme}: {magnitudes[column]:.3g} would overflow."
        raise DataError(f"{cause} Rescale it, or leave it out with {ignore_advice([name])}.")
