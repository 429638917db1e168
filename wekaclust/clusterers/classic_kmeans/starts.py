"""Starting points that ClassicKMeans works out: dense rows far apart, or the means of a tree's branches."""

import math
from typing import TYPE_CHECKING

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.centre_model import means_of, squared_error
from wekaclust.fitting.sampling import sample_of
from wekaclust.geometry.pairs import later_distances
from wekaclust.geometry.space import Space

if TYPE_CHECKING:
    from wekaclust.geometry.kdtree import KDTree

_ROWS_FOR_PERCENTILE = 2000
_PERCENTILE = 10
_SHRINKING = 0.8  # of the radius and the separation, each time that too few rows are far enough apart
MOST_CLUSTERS_TRIED = 20


def usual_radius(rows: Dataset, space: Space, seed: int) -> float:
    """A low percentile of the distances between rows. If that is 0, the least distance that is not."""
    sample = sample_of(rows, _ROWS_FOR_PERCENTILE, seed)
    distances = np.concatenate(list(later_distances(space, sample, np.arange(len(sample)))))
    if not distances.any():
        return 1.0
    percentile = np.percentile(distances, _PERCENTILE)
    return float(percentile or distances[distances > 0].min())


def dense_rows(rows: Dataset, space: Space, count: int, radius: float, separation: float) -> tuple[Ints, float, float]:
    """The densest rows that are more than `separation` apart, and the radius and separation that gave enough of them.

    Both shrink until `count` rows are found, or every row coincides with one that was.
    """
    from wekaclust.geometry.kdtree import KDTree

    tree = KDTree.build(space.axes, space.coordinates(rows.values))
    while True:
        densest_first = np.argsort(-_densities(tree, rows, radius), kind="stable")
        chosen: list[int] = []
        to_chosen = np.full(len(rows), np.inf)  # from each row, in that order, to the nearest that was chosen
        while len(chosen) < count:
            is_apart = to_chosen > separation
            if not is_apart.any():
                break
            row = densest_first[is_apart.argmax()]
            chosen.append(row)
            distances = space.distances(rows.values[[row]], rows, densest_first)[0]
            np.minimum(to_chosen, distances, out=to_chosen)
        if len(chosen) == count or not to_chosen.any():
            return np.array(chosen), radius, separation
        radius *= _SHRINKING
        separation *= _SHRINKING


def _densities(tree: "KDTree", rows: Dataset, radius: float) -> Floats:
    """For each row, the weight of the rows that are closer to it than `radius`."""
    from wekaclust.geometry.search import count_within, pairs_within, reduced_radius

    reduced = reduced_radius(tree.axes, radius, inclusive=False)
    densities = np.zeros(len(rows))
    if rows.is_weighted:
        for pairs in pairs_within(tree, tree.points, reduced):
            densities += np.bincount(pairs.points, rows.weights[pairs.rows], len(rows))
    else:
        densities += count_within(tree, tree.points, reduced, len(rows))
    return tree.by_row(densities)


def branch_means(rows: Dataset, space: Space, count: int | None) -> tuple[Floats, Floats]:
    """The means of a cut of Ward's tree, and the indices that chose the cut.

    Without `count`, the cut is the one with the highest Calinski-Harabasz index, from 2 clusters on.
    """
    from wekaclust.linkage.textbook_links import ward_tree

    tree = ward_tree(space, rows)

    def means_and_labels(clusters: int) -> tuple[Floats, Ints]:
        labels = tree.cut(clusters).labels()
        return means_of(rows, labels, labels.max() + 1), labels

    def error_of(clusters: int) -> float:
        means, labels = means_and_labels(clusters)
        return squared_error(rows, space, means, labels)

    indices = []
    if not count:
        total = error_of(1)
        most_clusters = min(MOST_CLUSTERS_TRIED, len(rows) - 1) if total else 1
        for clusters in range(2, most_clusters + 1):
            if not tree.heights[len(rows) - clusters - 1]:  # every branch holds equal rows
                indices.append(math.inf)
                break
            indices.append(_cut_index(total, error_of(clusters), len(rows), clusters))
        count = 2 + int(np.argmax(indices)) if indices else 1
    means, _ = means_and_labels(count)
    return means, np.array(indices)


def _cut_index(total: float, within: float, row_count: int, clusters: int) -> float:
    """The Calinski-Harabasz index, from the total and the within-cluster sums of squares.

    `fitting.variance_ratio` divides in Weka's order, which would change the last digit that --json prints.
    """
    if not within:
        return math.inf
    return (total - within) * (row_count - clusters) / (within * (clusters - 1))
