"""Finding the rows that equal an earlier one."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.work import cache_rows, spans

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def first_equal_rows(values: Floats) -> Ints:
    """For each row, the first row that equals it. Missing values count as equal to each other."""
    if not values.size:
        return np.zeros(len(values), dtype=np.int64)
    # Sorting whole rows is slow, so only those whose hash recurs are compared.
    _, hash_of_row, hash_counts = np.unique(row_hashes(values), return_inverse=True, return_counts=True)
    candidates = np.flatnonzero(hash_counts[hash_of_row] > 1)
    rows_as_bytes = _canonical(values[candidates]).view(f"V{8 * values.shape[1]}")[:, 0]
    _, earliest, groups = np.unique(rows_as_bytes, return_index=True, return_inverse=True)
    firsts = np.arange(len(values))
    firsts[candidates] = candidates[earliest[groups]]
    return firsts


def row_hashes(values: Floats) -> Ints:
    """A 64-bit hash of each row, which is the same for equal rows."""
    count, width = values.shape
    factors = np.full(width, _HASH_MULTIPLIER).cumprod()
    hashes = np.empty(count, dtype=np.uint64)
    for rows in spans(count, cache_rows(width)):
        bits = _canonical(values[rows]).view(np.uint64)
        hashes[rows] = (bits ^ (bits >> 32)) @ factors
    return hashes.view(np.int64)


def _canonical(values: Floats) -> Floats:
    """A copy in which equal values have equal bits: -0.0 becomes 0.0, and every NaN the same NaN."""
    return np.ascontiguousarray(np.where(np.isnan(values), np.nan, values + 0.0))
