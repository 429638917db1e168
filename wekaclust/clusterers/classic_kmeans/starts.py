"""Starting points that ClassicKMeans works out: dense rows far apart, or the means of a tree's branches."""

import math

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.centre_model import means_of, squared_error
from wekaclust.fitting.sampling import sample_of
from wekaclust.geometry.pairs import later_distances
from wekaclust.geometry.space import Space

_ROWS_FOR_PERCENTILE = 2000
_PERCENTILE = 10
_SHRINKING = 0.8
MOST_CLUSTERS_TRIED = 20


def usual_radius(rows: Dataset, space: Space, seed: int) -> float:
    """A low percentile of the distances between rows or, if so many are 0, the least that is not."""
    sample = sample_of(rows, _ROWS_FOR_PERCENTILE, seed)
    distances = np.concatenate(list(later_distances(space, sample, np.arange(len(sample)))))
    if not distances.any():
        return 1.0
    return float(np.percentile(distances, _PERCENTILE) or distances[distances > 0].min())


def dense_rows(rows: Dataset, space: Space, count: int, radius: float, gap: float) -> tuple[Ints, float, float]:
    """The densest rows that are more than `gap` apart, and the radius and gap that gave enough of them."""
    from wekaclust.geometry.kdtree import KDTree
    from wekaclust.geometry.search import count_within, pairs_within, reduced_radius

    tree = KDTree.build(space.axes, space.coordinates(rows.values))
    while True:
        cap, densities = reduced_radius(space.axes, radius, inclusive=False), np.zeros(len(rows))
        if rows.is_weighted:
            for pairs in pairs_within(tree, tree.points, cap):
                densities += np.bincount(pairs.points, rows.weights[pairs.rows], len(rows))
        else:
            densities += count_within(tree, tree.points, cap, len(rows))
        order = np.argsort(-tree.by_row(densities), kind="stable")
        chosen, nearest = list[int](), np.full(len(rows), np.inf)
        while len(chosen) < count and (is_apart := nearest > gap).any():
            chosen.append(order[is_apart.argmax()])
            np.minimum(nearest, space.distances(rows.values[chosen[-1:]], rows, order)[0], out=nearest)
        if len(chosen) == count or not nearest.any():
            return np.array(chosen), radius, gap
        radius, gap = radius * _SHRINKING, gap * _SHRINKING


def branch_means(rows: Dataset, space: Space, count: int | None) -> tuple[Floats, Floats]:
    """The means of a cut of Ward's tree. Without `count`, also the Calinski-Harabasz index of each cut from 2 on."""
    from wekaclust.linkage.textbook_links import ward_tree

    tree = ward_tree(space, rows)

    def cut(clusters: int) -> tuple[Floats, float]:
        labels = tree.cut(clusters).labels()
        means = means_of(rows, labels, labels.max() + 1)
        return means, squared_error(rows, space, means, labels)

    if count:
        return cut(count)[0], np.zeros(0)
    total, indices = cut(1)[1], []
    for clusters in range(2, min(MOST_CLUSTERS_TRIED, len(rows) - 1) + 1) if total else ():
        if not tree.heights[len(rows) - clusters - 1]:  # every branch holds equal rows
            indices.append(math.inf)
            break
        within = cut(clusters)[1]
        indices.append((total - within) * (len(rows) - clusters) / (within * (clusters - 1)) if within else math.inf)
    return cut(2 + int(np.argmax(indices)) if indices else 1)[0], np.array(indices)
