"""The single link's equal merges in the order of Weka's heap, in memory that grows with the number of close pairs."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import later_distances
from wekaclust.geometry.space import Space
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.replay import Replay

_BYTES_PER_CLOSE_PAIR = 16  # in the lists of neighbours


def merges_by_heap(space: Space, data: Dataset, rows: Ints, limit: float, clusters: int) -> list[tuple[int, int]]:
    """The merges up to the limit, or until so many clusters are left. Only `rows` are that close to any other."""
    forest = Forest(len(data))
    close_count = sum(int(np.count_nonzero(line <= limit)) for line in later_distances(space, data, rows))
    replay = Replay(forest, close_count, ties_by_id=False, bytes_in_use=close_count * _BYTES_PER_CLOSE_PAIR)
    for place, line in enumerate(later_distances(space, data, rows)):
        close = np.flatnonzero(line <= limit)
        replay.add_row(int(rows[place]), rows[place + 1 + close], line[close])

    union_neighbours: dict[int, tuple[Ints, Floats]] = {}

    def take_neighbours(cluster: int) -> tuple[Ints, Floats]:
        """At least one row of each cluster within the limit, and the distances. A single row's are measured anew."""
        if cluster in union_neighbours:
            return union_neighbours.pop(cluster)
        distances = space.distances(data.values[cluster : cluster + 1], data, rows)[0]
        is_close = distances <= limit
        return rows[is_close], distances[is_close]

    labels = np.arange(len(data))
    for first, second, height in replay.merges(clusters):
        labels[forest.members(second)] = first
        forest.merge(first, second, height)
        near_first, to_first = take_neighbours(first)
        near_second, to_second = take_neighbours(second)
        near_clusters = labels[np.concatenate([near_first, near_second])]
        distances = np.concatenate([to_first, to_second])
        is_outside = near_clusters != first
        others, values = _least_of_each(near_clusters[is_outside], distances[is_outside])
        union_neighbours[first] = (others, values)
        replay.add_union(first, others, values)
    return forest.merged_pairs()


def _least_of_each(clusters: Ints, distances: Floats) -> tuple[Ints, Floats]:
    """The distinct clusters, ascending, and the least distance listed for each."""
    distinct, places = np.unique(clusters, return_inverse=True)
    least = np.full(len(distinct), np.inf)
    np.minimum.at(least, places, distances)
    return distinct, least
