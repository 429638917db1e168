"""Sums taken left to right, as Java takes them. `np.sum`, `@` and the built-in `sum` round otherwise."""

import numpy as np

from wekaclust.arrays import Floats


def ordered_sum(values: Floats) -> float:
    return float(values.cumsum()[-1]) + 0.0 if len(values) else 0.0


def ordered_sums(values: Floats, axis: int) -> Floats:
    if not values.shape[axis]:
        return values.sum(axis)
    return np.take(values.cumsum(axis), -1, axis) + 0.0
