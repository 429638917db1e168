"""Samples of rows: drawn with a seed, evenly spaced, or decided by the rows' own values."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import row_hashes

# Odd multipliers that spread their products over all 64 bits.
_HASH_MIXER = 0x2545F4914F6CDD1D
_COPY_MIXER = 0x61C8864680B583EB


def sample_of(rows: Dataset, most: int, seed: int) -> Dataset:
    """A random sample of at most `most` rows, in their order. If there are no more than that, `rows` itself."""
    if len(rows) <= most:
        return rows
    return rows.take(sample_rows(len(rows), most, seed))


def sample_rows(count: int, most: int, seed: int) -> Ints:
    """The ascending numbers of a random sample of at most `most` among `count` rows."""
    if count <= most:
        return np.arange(count)
    return np.sort(shuffled_rows(count, seed)[:most])


def shuffled_rows(count: int, seed: int) -> Ints:
    """All row numbers in a random order, so that the first few are a random sample however many are taken."""
    return JavaRandom(seed).permutation(count)


def evenly_spaced(points: Floats, most: int) -> Floats:
    """At most `most` points, at equal steps from the first. It needs no seed and copies nothing."""
    step = 1 + len(points) // most
    return points[::step]


def unordered_sample(points: Floats, most: int) -> Ints:
    """At most `most` rows, chosen and ordered by their values alone, so the order of the file plays no part."""
    hashes = row_hashes(points) * _HASH_MIXER
    order = hashes.argsort()
    if most >= len(points):
        return order
    # Each copy of a row gets a key of its own, or the copies of a few rows would fill the sample.
    hashes = hashes[order]
    earlier_copies = np.arange(len(points)) - hashes.searchsorted(hashes)
    keys = hashes + earlier_copies * _COPY_MIXER
    chosen = keys.argpartition(most)[:most]
    return order[np.sort(chosen)]
