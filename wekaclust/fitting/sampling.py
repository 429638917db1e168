"""Samples of rows."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import row_hashes


def sample_of(rows: Dataset, most: int, seed: int) -> Dataset:
    """At most so many of the rows, in their order."""
    return rows if len(rows) <= most else rows.take(sample_rows(len(rows), most, seed))


def sample_rows(count: int, most: int, seed: int) -> Ints:
    return np.arange(count) if count <= most else np.sort(JavaRandom(seed).permutation(count)[:most])


def unordered_sample(points: Floats, most: int) -> Ints:
    """At most so many rows, chosen and ordered by their values alone, so the order of the file plays no part."""
    hashes = row_hashes(points) * 0x2545F4914F6CDD1D
    order = hashes.argsort()
    if most >= len(points):
        return order
    # Each copy of a row gets a key of its own, or the copies of a few rows would fill the sample.
    hashes = hashes[order]
    keys = hashes + (np.arange(len(points)) - hashes.searchsorted(hashes)) * 0x61C8864680B583EB
    return order[np.sort(keys.argpartition(most)[:most])]
