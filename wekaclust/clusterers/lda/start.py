"""LDA's first topics. From noise alone, variational Bayes often ends with two topics merged and another split."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.sparse import SparseRows
from wekaclust.progress import track

_SAMPLED_PER_TOPIC = 200
_GROUP_SHARE = 1 / 3  # of a topic's even share of the sample. A small group holds only the purest rows.
_ROUNDS = 6  # of moving a group to the rows nearest its centre
_LEAST_DISTANCE = 1e-9  # so that there is a row to draw even when all are alike


def row_lengths(counts: SparseRows) -> Floats:
    """How many words each row has."""
    return np.bincount(counts.row_of_entries(), counts.entries, counts.height).astype(np.float64)


def first_topics(counts: SparseRows, weights: Floats, count: int, draw: "np.random.Generator") -> Floats:
    """Topics x words. Each topic is noise plus the words of a tight group of rows.

    A group grows from a row that is drawn as in k-means++, so it tends to lie far from the groups before it.
    """
    usable = np.flatnonzero(row_lengths(counts) * weights)
    sampled = draw.permutation(usable)[: _SAMPLED_PER_TOPIC * count]
    sample = counts.take(sampled)
    sample_weights = weights[sampled]
    group_size = max(1, int(_GROUP_SHARE * sample.height / count))
    entry_rows = sample.row_of_entries()
    # The square roots of a row's proportions make a vector of length 1, as in Hellinger's distance.
    roots = np.sqrt(sample.entries / row_lengths(sample)[entry_rows])
    unit_rows = sample._replace(entries=roots)

    topics = 0.8 + 0.4 * draw.random((count, counts.width))
    nearest = np.ones(sample.height)  # each row's distance to the nearest group so far
    for topic in track(topics, "Choosing first topics"):
        squares = nearest**2
        members = draw.choice(sample.height, 1, p=squares / squares.sum())
        for _ in range(_ROUNDS):
            distances = _cosine_distances(unit_rows, entry_rows, members)
            members = np.argsort(distances - nearest, kind="stable")[:group_size]
        nearest = np.clip(distances, _LEAST_DISTANCE, nearest)
        group = sample.take(members)
        entry_weights = sample_weights[members][group.row_of_entries()]
        topic += np.bincount(group.columns, group.entries * entry_weights, sample.width)
    return topics


def _cosine_distances(unit_rows: SparseRows, entry_rows: Ints, members: Ints) -> Floats:
    """From every row to the centre of the members."""
    group = unit_rows.take(members)
    centre = np.bincount(group.columns, group.entries, unit_rows.width)
    dot_products = np.bincount(entry_rows, unit_rows.entries * centre[unit_rows.columns])
    centre_length = np.sqrt((centre * centre).sum())
    return 1 - dot_products / centre_length
