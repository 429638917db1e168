"""Finding the rows that equal an earlier one."""

import numpy as np

from wekaclust.arrays import Floats, Ints

_CELLS_PER_BLOCK = 1 << 16
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


def first_equal_rows(values: Floats) -> Ints:
    """For each row the first that equals it, missing values included. Only rows whose hash recurs are compared."""
    if not values.size:
        return np.zeros(len(values), dtype=np.int64)
    _, kinds, counts = np.unique(row_hashes(values), return_inverse=True, return_counts=True)
    firsts, suspects = np.arange(len(values)), np.flatnonzero(counts[kinds] > 1)
    whole_rows = _canonical(values[suspects]).view(f"V{8 * values.shape[1]}")[:, 0]
    _, earliest, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
    firsts[suspects] = suspects[earliest[groups]]
    return firsts


def row_hashes(values: Floats) -> Ints:
    step, factors = 1 + _CELLS_PER_BLOCK // values.shape[1], np.full(values.shape[1], _SCRAMBLER).cumprod()
    blocks = (_canonical(values[start : start + step]).view(np.uint64) for start in range(0, len(values), step))
    return np.concatenate([(bits ^ (bits >> 32)) @ factors for bits in blocks]).view(np.int64)


def _canonical(values: Floats) -> Floats:
    """With one NaN and one zero."""
    return np.ascontiguousarray(np.where(np.isnan(values), np.nan, values + 0.0))
