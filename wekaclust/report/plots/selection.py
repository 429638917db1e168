"""Which rows and labels a plot shows when there are too many for it."""

import numpy as np

from wekaclust.arrays import Ints


def rows_to_draw(count: int, most: int) -> Ints:
    """At most so many of the rows, ascending and the same every time.

    `fitting.sampling.sample_rows` shuffles all the rows in order to match Weka. A plot need not, and this is faster.
    """
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(1).choice(count, most, replace=False))


def most_frequent(codes: Ints, most: int) -> Ints:
    """The `most` commonest of the codes, in ascending order. Negative ones, for missing values, do not count."""
    counts = np.bincount(codes[codes >= 0])
    by_frequency = np.argsort(-counts, kind="stable")
    return np.sort(by_frequency[: min(most, np.count_nonzero(counts))])
