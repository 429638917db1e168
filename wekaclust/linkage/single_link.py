"""The single link, whose merges are the edges of a minimum spanning tree (Gower and Ross, 1969)."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import later_distances
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.replay import Replay

_BYTES_PER_CLOSE_PAIR = 16  # in the lists of neighbours


def single_link(space: Space, data: Dataset, clusters: int, ties_by_id: bool, any_shape: bool = False) -> Dendrogram:
    """Merge until so many clusters are left. Ties go to the lowest ids, or else as Weka's heap has them.

    With `any_shape`, ties may go either way as long as the clusters are the same.
    """
    edges, lengths = spanning_tree(space, data)
    count = max(0, len(data) - clusters)
    tree = Dendrogram.from_pairs(len(data), edges[:count].tolist(), lengths[:count])
    is_tied = np.append(lengths[:-1] == lengths[1:], False)[:count]
    if not ties_by_id:
        # Equal merges matter only across the cut, or where one builds on the other.
        below = np.concatenate([np.full(len(data), -1.0), tree.heights])
        is_nested = (below[tree.left] == tree.heights) | (below[tree.right] == tree.heights)
        is_tied = (is_nested & (not any_shape)) | (is_tied & (np.arange(count) == count - 1))
    if not is_tied.any():
        return tree
    limit = float(tree.heights[is_tied][-1])
    pairs = _replay(space, data, np.unique(edges[lengths <= limit]), limit, clusters, ties_by_id)
    # Whatever their order, the merges up to a height leave the same clusters, so the longer edges still hold.
    return Dendrogram.from_pairs(len(data), pairs + edges[len(pairs) : count].tolist(), tree.heights)


def _replay(
    space: Space, data: Dataset, rows: Ints, limit: float, clusters: int, ties_by_id: bool
) -> list[tuple[int, int]]:
    """The merges up to the limit. Only these rows are that close to any other."""
    forest = Forest(len(data))
    close_count = sum(int(np.count_nonzero(line <= limit)) for line in later_distances(space, data, rows))
    replay = Replay(forest, close_count, ties_by_id, close_count * _BYTES_PER_CLOSE_PAIR)
    neighbours: dict[int, tuple[Ints, Floats]] = {}
    for place, line in enumerate(later_distances(space, data, rows)):
        close = np.flatnonzero(line <= limit)
        replay.add_row(int(rows[place]), rows[place + 1 + close], line[close])

    def close_to(cluster: int) -> tuple[Ints, Floats]:
        """Rows of the clusters within the limit, and their distances."""
        if cluster in neighbours:
            return neighbours.pop(cluster)
        line = space.to_distances(space.reduced_distances(data.values[cluster : cluster + 1], data, rows)[0])
        return rows[line <= limit], line[line <= limit]

    owners = np.arange(len(data))
    for first, second, height in replay.merges(clusters):
        owners[forest.members(second)] = first
        forest.merge(first, second, height)
        parts = close_to(first), close_to(second)
        near, distances = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        is_outside = owners[near] != first
        others, group = np.unique(owners[near[is_outside]], return_inverse=True)
        values = np.full(len(others), np.inf)
        np.minimum.at(values, group, distances[is_outside])
        neighbours[first] = others, values
        replay.add_union(first, others, values)
    return [merge[:2] for merge in forest.merged]
