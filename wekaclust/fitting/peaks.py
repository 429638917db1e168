"""The peaks of a sample's density, found by nearest neighbours, with those merged that chance could have parted."""

import math

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.fitting.points import tree_of
from wekaclust.geometry.search import nearest
from wekaclust.geometry.union_find import find
from wekaclust.jit import kernel

_LINKED_NEIGHBOURS = 8
# Depths of a valley between two peaks, in standard errors.
_SHALLOW = 0.7  # less than this parts nothing
_CLEAR = 2.8  # parts two round clusters
_DEEP = 5.0  # parts clusters of any shape
_MOST_STRETCH = 2.5  # of one attribute against another, when clusters are scaled by their own spread
_MOST_ELONGATION = 2.5  # of a round cluster: its spread along the first principal axis over that along the second
_FEWEST_ROWS_IN_A_PEAK = 15


def peaks_of(points: Floats) -> Ints:
    """Each point's peak, as the number of the point at its top. The points must be distinct, and more than ten."""
    neighbour_count = max(_LINKED_NEIGHBOURS + 2, round(1.2 * math.sqrt(len(points))))
    links, heights = _links_and_heights(points, neighbour_count)
    densest_first = np.argsort(-heights, kind="stable")
    labels = np.arange(len(points))
    _descend.run(4 * links.size, links, heights, densest_first, densest_first.argsort(), _SHALLOW, labels)
    saddles = _saddles(links, heights, labels)
    has_merged = True
    while has_merged:
        has_merged = False
        for one, other, saddle_height in saddles:
            lower = labels[one]
            higher = labels[other]
            if heights[lower] > heights[higher]:
                lower, higher = higher, lower
            if lower == higher or heights[lower] - saddle_height >= _DEEP:
                continue
            if not _are_two_round_clusters(points[labels == lower], points[labels == higher]):
                labels[labels == lower] = higher
                has_merged = True
    return labels


def _links_and_heights(points: Floats, count: int) -> tuple[Ints, Floats]:
    """Each point's few nearest neighbours, and its height: the log density, in standard errors of a difference."""
    neighbours, squared_distances = _nearest_others(points, count)
    log_radii = np.log(np.maximum(squared_distances, 1e-300)) / 2
    # Rows on a thread or a sheet thin out more slowly than the number of attributes would suggest, so the dimension
    # is estimated from how much the radius must grow to take in four times as many neighbours.
    growth = float((log_radii[:, -1] - log_radii[:, count // 4]).mean())
    estimate = math.log(count / (count // 4 + 1)) / max(growth, 1e-9)
    dimension = min(points.shape[1], estimate)
    heights = -dimension * log_radii.mean(axis=1) / math.sqrt(2 / count)
    return np.ascontiguousarray(neighbours[:, :_LINKED_NEIGHBOURS]), heights


def _nearest_others(points: Floats, count: int) -> tuple[Ints, Floats]:
    """Points x `count`: the nearest other points, from the nearest on, and the squared distances to them."""
    batches = list(nearest(tree_of(points), points, count + 1))
    neighbours = np.concatenate([rows for _, rows, _ in batches])
    squared_distances = np.concatenate([reduced for _, _, reduced in batches])
    order = squared_distances.argsort(axis=1, kind="stable")[:, 1:]  # the first is the point itself
    return np.take_along_axis(neighbours, order, axis=1), np.take_along_axis(squared_distances, order, axis=1)


def _saddles(links: Ints, heights: Floats, labels: Ints) -> list[tuple[int, int, float]]:
    """Each two peaks that touch, and the height of the highest link between them. The highest come first."""
    sources, columns = np.nonzero(labels[links] != labels[:, None])
    targets = links[sources, columns]
    one, other = np.sort([labels[sources], labels[targets]], axis=0)
    link_heights = np.minimum(heights[sources], heights[targets])
    highest_first = np.argsort(-link_heights, kind="stable")
    pair_keys = one * len(labels) + other
    _, first_of_each_pair = np.unique(pair_keys[highest_first], return_index=True)
    best = highest_first[np.sort(first_of_each_pair)]
    return list(zip(one[best].tolist(), other[best].tolist(), link_heights[best].tolist(), strict=True))


def _are_two_round_clusters(one: Floats, other: Floats) -> bool:
    """Whether both are round, and thin out between their means. All their rows count, so this sees shallow valleys."""
    # Scaling each attribute by its range stretches round clusters, so they are scaled by their own spread.
    spreads = np.sqrt(one.var(axis=0) + other.var(axis=0))
    scale = np.maximum(spreads, spreads.max() / _MOST_STRETCH + 1e-100)
    one = one / scale
    other = other / scale
    if not (_is_round(one) and _is_round(other)):
        return False
    # Project the rows on the line between the means, which lie at 0 and 1, and count those near each end and midway.
    start = one.mean(axis=0)
    line = other.mean(axis=0) - start
    positions = (np.concatenate([one, other]) - start) @ line / max(line @ line, 1e-300)
    window_centres = np.array([0, 1, 0.4, 0.5, 0.6])
    counts = (np.abs(positions - window_centres[:, None]) < 1 / 6).sum(axis=1)
    peak = counts[:2].min()
    valley = counts[2:].min()
    return bool(peak - valley > _CLEAR * math.sqrt(peak + valley))


def _is_round(points: Floats) -> bool:
    """Whether the points are neither long and thin, nor hollow at their mean."""
    if len(points) < _FEWEST_ROWS_IN_A_PEAK:
        return False
    offsets = points - points.mean(axis=0)
    spreads = np.linalg.svd(offsets, compute_uv=False)
    radii = np.linalg.norm(offsets, axis=1)
    dimension = max(1, int((spreads > spreads[0] / 4).sum()))
    # In a filled ball, the innermost tenth of the rows takes well under 0.4 of the volume of the inner half.
    is_filled = np.quantile(radii, 0.1) < np.median(radii) * 0.4 ** (1 / dimension)
    return bool(is_filled and spreads[0] <= _MOST_ELONGATION * spreads[:2].min())


@kernel
def _descend(links: Ints, heights: Floats, densest_first: Ints, ranks: Ints, least_depth: float, parents: Ints) -> None:
    """From the densest point down, each joins its nearest denser neighbour, and merges peaks across a shallow valley.

    `parents` is a union-find forest whose roots are the peaks. In the end every point names its root.
    """
    for point in densest_first:
        for neighbour in links[point]:
            if ranks[neighbour] < ranks[point]:
                higher = find(parents, point)
                lower = find(parents, neighbour)
                if ranks[lower] < ranks[higher]:
                    higher, lower = lower, higher
                if heights[lower] - heights[point] < least_depth:
                    parents[lower] = higher
    for point in densest_first:
        parents[point] = find(parents, point)
