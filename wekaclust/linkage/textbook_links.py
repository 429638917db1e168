"""The linkages as textbooks define them (Lance and Williams, 1967). Among equally near pairs the lowest rows win."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import pair_count
from wekaclust.geometry.space import Space
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.links import Merge
from wekaclust.linkage.pair_table import PairTable
from wekaclust.linkage.textbook_single import single_by_spanning
from wekaclust.linkage.ward import ward_by_centres
from wekaclust.memory import require_memory
from wekaclust.progress import track

LINKS = ("SINGLE", "COMPLETE", "AVERAGE", "CENTROID", "WARD", "MEDIAN")
SINGLE, COMPLETE, AVERAGE, CENTROID, WARD, MEDIAN = LINKS
ON_SQUARES = (CENTROID, WARD)

Update = Callable[[Merge], Floats]  # the values of a union's pairs with the other clusters
Between = Callable[[Ints, Ints], Floats]  # the distances from some leaves to others


def ward_tree(space: Space, data: Dataset) -> Dendrogram:
    """All the merges of Ward's method, for rows that miss no value and weigh more than 0."""
    return row_tree(WARD, space, data)


def row_tree(link: str, space: Space, data: Dataset) -> Dendrogram:
    """All the merges. The links `ON_SQUARES` are Euclidean, whatever the space's metric."""
    if link == SINGLE:
        return single_by_spanning(space, data)
    measured = space.squared() if link in ON_SQUARES else space
    if link == WARD and not space.axes.is_nominal.any():
        tree = ward_by_centres(measured, data)
    else:
        tree = _by_table(link, measured, data)
    return _rooted(tree) if link in ON_SQUARES and (space.offers.means or not space.offers.products) else tree


def _by_table(link: str, space: Space, data: Dataset) -> Dendrogram:
    size = 8 * pair_count(len(data)) * (2 if link == MEDIAN else 1)
    advice = "Use a sample of the rows, or AGNES -L SINGLE or, on numbers, -L WARD, which need none."
    require_memory(size, f"the distance matrix of {len(data):,} rows", advice)

    def between(rows: Ints, others: Ints) -> Floats:
        return space.to_distances(space.reduced_distances(data.values[rows], data, others))

    table = PairTable.of_distances(space, data)
    return merge_all(table, _update(link, table, data.weights, between))


def matrix_tree(link: str, distances: Floats) -> Dendrogram:
    """All the merges, from a square matrix."""
    table = table_of(distances**2 if link in ON_SQUARES else distances)
    update = _update(link, table, np.ones(len(distances)), lambda rows, others: distances[np.ix_(rows, others)])
    tree = merge_all(table, update)
    return _rooted(tree) if link in ON_SQUARES else tree


def table_of(matrix: Floats) -> PairTable:
    return PairTable.of_lines(len(matrix), (line[row + 1 :] for row, line in enumerate(matrix)))


def merge_all(table: PairTable, update: Update) -> Dendrogram:
    """Merge the pair of least value until one cluster is left. The table is used up."""
    forest = Forest(table.count)
    for _ in track(range(table.count - 1), "Merging"):
        first, second, value = table.least()
        others, sizes = forest.others(first, second), (forest.sizes.item(first), forest.sizes.item(second))
        merge = Merge(first, second, *sizes, value, others, table.read(first, others), table.take(second, others))
        table.hide(first, second)
        forest.merge(first, second, value)
        table.write(first, others, update(merge))
    return forest.tree()


def _rooted(tree: Dendrogram) -> Dendrogram:
    heights = np.sqrt(tree.heights)
    return tree._replace(heights=heights, right_heights=heights)


def _update(link: str, table: PairTable, weights: Floats, between: Between) -> Update:
    if link == WARD:
        for row in range(table.count) if (weights != 1).any() else ():
            table.line(row)[:] *= 2 * weights[row] * (weights[row + 1 :] / (weights[row] + weights[row + 1 :]))
        return partial(_ward, weights.copy())
    if link == MEDIAN:
        return partial(_median, between, np.arange(table.count))
    return {SINGLE: _single, COMPLETE: _complete, AVERAGE: _average, CENTROID: _centroid}[link]


def _single(merge: Merge) -> Floats:
    return np.minimum(merge.to_first, merge.to_second)


def _complete(merge: Merge) -> Floats:
    return np.maximum(merge.to_first, merge.to_second)


def _average(merge: Merge) -> Floats:
    """In this form, the mean of equal values is exact, so ties stay ties."""
    share = merge.second_size / (merge.first_size + merge.second_size)
    return merge.to_first + (merge.to_second - merge.to_first) * share


def _centroid(merge: Merge) -> Floats:
    size = merge.first_size + merge.second_size
    return _average(merge) - merge.value * (merge.first_size * merge.second_size / size**2)


def _ward(weights: Floats, merge: Merge) -> Floats:
    """A value is twice the growth in the sum of squares. No term is negative, so rounding cannot lower a height."""
    first, second, others = weights.item(merge.first), weights.item(merge.second), weights.take(merge.others)
    weights[merge.first] = first + second
    excess = (others + first) * (merge.to_first - merge.value) + (others + second) * (merge.to_second - merge.value)
    return merge.value + excess / (others + (first + second))


def _median(between: Between, owners: Ints, merge: Merge) -> Floats:
    """A union's median lies between those of its parts, so it is known where they agree."""
    owners[owners == merge.second] = merge.first
    medians, open_places = merge.to_first.copy(), np.flatnonzero(merge.to_first != merge.to_second)
    if not len(open_places):
        return medians
    sizes = np.bincount(owners)[merge.others[open_places]]
    # Clusters of one size lie side by side, so that one selection serves them all.
    places = open_places[sizes.argsort(kind="stable")]
    ranks = np.full(len(owners), len(places))
    ranks[merge.others[places]] = np.arange(len(places))
    rows = ranks[owners].argsort()[: sizes.sum()]
    distances = between(np.flatnonzero(owners == merge.first), rows).T
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        medians[places[:count]] = _line_medians(distances[: size * count].reshape(count, -1))
        places, distances = places[count:], distances[size * count :]
    return medians


def _line_medians(lines: Floats) -> Floats:
    """Reorders the lines. `np.median` selects twice, which rules out numpy's vectorised selection."""
    middle = lines.shape[1] // 2
    lines.partition(middle, axis=1)
    return lines[:, middle] if lines.shape[1] % 2 else (lines[:, :middle].max(axis=1) + lines[:, middle]) / 2
