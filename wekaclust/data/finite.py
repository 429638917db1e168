"""Refusing values that arithmetic cannot take."""

import math

import numpy as np

from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.errors import DataError, ignore_advice, shown


def refuse_infinite(data: Dataset) -> None:
    lowest, highest, _ = data.extremes
    for column in np.flatnonzero(np.isinf(lowest) | np.isinf(highest))[:1]:
        attribute = data.attributes[column]
        place = attribute.infinite_at or f"row {np.isinf(data.select([int(column)]).values).argmax() + 1}"
        raise DataError(f"{place}: {shown(attribute.name)} has an infinite value. Write ? if it is missing.")


def refuse_large(scheme: str, data: Dataset, squared: bool) -> None:
    """Refuse values whose sums, or sums of squares, would overflow."""
    room = LARGEST_DOUBLE / (2 * max(data.total_weight, len(data), 1))
    limit = (
        min(math.sqrt(room / (2 * max(1, len(data.attributes)))), room / math.sqrt(LARGEST_DOUBLE)) if squared else room
    )
    magnitudes = np.fmax(-data.extremes.lowest, data.extremes.highest)
    for column in np.flatnonzero(magnitudes > limit)[:1]:
        name = data.attributes[column].name
        cause = f"the values of {shown(name)} are too large for {scheme}: {magnitudes[column]:.3g} would overflow."
        raise DataError(f"{cause} Rescale it, or leave it out with {ignore_advice([name])}.")
