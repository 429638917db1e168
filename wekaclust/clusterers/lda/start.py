"""LDA's first topics. From noise alone, variational Bayes often ends with two topics merged and another split."""

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.sparse import SparseRows
from wekaclust.progress import track

_SAMPLED_PER_TOPIC = 200
_MEMBERS_SHARE = 1 / 3  # of a topic's even share of the rows: its purest ones
_ROUNDS = 6
_LEAST_DISTANCE = 1e-9  # so that there is a row to draw even when all are alike


def row_lengths(counts: SparseRows) -> Floats:
    """How many words each row has."""
    return np.bincount(counts.row_of_entries(), counts.entries, counts.height).astype(np.float64)


def first_topics(counts: SparseRows, weights: Floats, count: int, draw: "np.random.Generator") -> Floats:
    """Each is the words of a tight group of rows, found from a row drawn as in k-means++, plus noise."""
    usable = np.flatnonzero(row_lengths(counts) * weights)
    sampled = draw.permutation(usable)[: _SAMPLED_PER_TOPIC * count]
    sample, weights = counts.take(sampled), weights[sampled]
    rows, size = sample.row_of_entries(), max(1, int(_MEMBERS_SHARE * sample.height / count))
    roots = np.sqrt(sample.entries / row_lengths(sample)[rows])  # of length 1 in each row, as in Hellinger's distance
    topics, nearest = 0.8 + 0.4 * draw.random((count, counts.width)), np.ones(sample.height)
    for topic in track(topics, "Choosing first topics"):
        members = draw.choice(sample.height, 1, p=nearest**2 / (nearest**2).sum())
        for _ in range(_ROUNDS):
            group = sample._replace(entries=roots).take(members)
            centre = np.bincount(group.columns, group.entries, sample.width)
            distances = 1 - np.bincount(rows, roots * centre[sample.columns]) / np.sqrt((centre * centre).sum())
            members = np.argsort(distances - nearest, kind="stable")[:size]
        nearest = np.clip(distances, _LEAST_DISTANCE, nearest)
        group = sample.take(members)
        topic += np.bincount(group.columns, group.entries * weights[members][group.row_of_entries()], sample.width)
    return topics
