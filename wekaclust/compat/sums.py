"""Sums taken left to right, as Java takes them. `np.sum`, `@` and the built-in `sum` round otherwise.

A Java sum starts from 0.0, so it is never -0.0. Adding 0.0 at the end has the same effect.
"""

import numpy as np

from wekaclust.arrays import Floats


def ordered_sum(values: Floats) -> float:
    if not len(values):
        return 0.0
    return float(values.cumsum()[-1]) + 0.0


def ordered_sums(values: Floats, axis: int) -> Floats:
    if not values.shape[axis]:
        return values.sum(axis)
    return np.take(values.cumsum(axis), -1, axis) + 0.0
