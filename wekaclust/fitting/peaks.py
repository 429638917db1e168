"""The peaks of a sample's density, found by nearest neighbours, with those merged that chance could have parted."""

import math

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.fitting.points import tree_of
from wekaclust.geometry.search import nearest
from wekaclust.geometry.union_find import find
from wekaclust.jit import kernel

_LINKED_NEIGHBOURS = 8
# In standard errors: a valley that is no valley, one that parts any shapes, and one that parts two round ones.
_SHALLOW, _DEEP, _CLEAR = 0.7, 5.0, 2.8
_MOST_STRETCH, _MOST_ELONGATION, _FEWEST_ROWS_IN_A_PEAK = 2.5, 2.5, 15


def peaks_of(points: Floats) -> Ints:
    """Each point's peak, as the number of the point at its top. The points must be distinct, and more than ten."""
    count = max(_LINKED_NEIGHBOURS + 2, round(1.2 * math.sqrt(len(points))))
    links, heights = _links_and_heights(points, count)
    falling, labels = np.argsort(-heights, kind="stable"), np.arange(len(points))
    _descend.run(4 * links.size, links, heights, falling, falling.argsort(), _SHALLOW, labels)
    passes = _passes(links, heights, labels)
    has_merged = True
    while has_merged:
        has_merged = False
        for one, other, height in passes:
            lower, higher = sorted((labels[one], labels[other]), key=heights.__getitem__)
            is_deep = heights[lower] - height >= _DEEP
            if lower != higher and not is_deep and not _are_two(points[labels == lower], points[labels == higher]):
                labels[labels == lower], has_merged = higher, True
    return labels


def _links_and_heights(points: Floats, count: int) -> tuple[Ints, Floats]:
    """Each point's nearest neighbours, and its log density in standard errors of a difference."""
    _, rows, totals = zip(*nearest(tree_of(points), points, count + 1), strict=True)
    order = np.concatenate(totals).argsort(axis=1, kind="stable")[:, 1:]
    neighbours, squares = (np.take_along_axis(np.concatenate(each), order, axis=1) for each in (rows, totals))
    log_radii = np.log(np.maximum(squares, 1e-300)) / 2
    # Rows on a thread or a sheet thin out more slowly than the attributes would suggest.
    growth = float((log_radii[:, -1] - log_radii[:, count // 4]).mean())
    dimension = min(points.shape[1], math.log(count / (count // 4 + 1)) / max(growth, 1e-9))
    heights = -dimension * log_radii.mean(axis=1) / math.sqrt(2 / count)
    return np.ascontiguousarray(neighbours[:, :_LINKED_NEIGHBOURS]), heights


def _passes(links: Ints, heights: Floats, labels: Ints) -> list[tuple[int, int, float]]:
    """For each two peaks that touch, the height of the highest link between them; the highest first."""
    first, column = np.nonzero(labels[links] != labels[:, None])
    ends = np.sort([labels[first], labels[second := links[first, column]]], axis=0)
    levels = np.minimum(heights[first], heights[second])
    order = np.argsort(-levels, kind="stable")
    best = order[np.sort(np.unique((ends[0] * len(labels) + ends[1])[order], return_index=True)[1])]
    return list(zip(*ends[:, best].tolist(), levels[best].tolist(), strict=True))


def _are_two(one: Floats, other: Floats) -> bool:
    """Whether both are round, and thin out between their means. All their rows count, so this sees shallow valleys."""
    # Scaling each attribute by its range stretches round clusters, so they are scaled by their own spread.
    spreads = np.sqrt(one.var(axis=0) + other.var(axis=0))
    one, other = (each / np.maximum(spreads, spreads.max() / _MOST_STRETCH + 1e-100) for each in (one, other))
    if not (_is_round(one) and _is_round(other)):
        return False
    start, line = one.mean(axis=0), other.mean(axis=0) - one.mean(axis=0)
    along = (np.concatenate([one, other]) - start) @ line / max(line @ line, 1e-300)
    counts = (np.abs(along - np.array([0, 1, 0.4, 0.5, 0.6])[:, None]) < 1 / 6).sum(axis=1)
    peak, valley = counts[:2].min(), counts[2:].min()
    return bool(peak - valley > _CLEAR * math.sqrt(peak + valley))


def _is_round(points: Floats) -> bool:
    """Neither long and thin, nor hollow at its mean."""
    if len(points) < _FEWEST_ROWS_IN_A_PEAK:
        return False
    offsets = points - points.mean(axis=0)
    spreads, radii = np.linalg.svd(offsets, compute_uv=False), np.linalg.norm(offsets, axis=1)
    is_filled = np.quantile(radii, 0.1) < np.median(radii) * 0.4 ** (1 / max(1, int((spreads > spreads[0] / 4).sum())))
    return bool(is_filled and spreads[0] <= _MOST_ELONGATION * spreads[:2].min())


@kernel
def _descend(links: Ints, heights: Floats, falling: Ints, ranks: Ints, dip: float, leaders: Ints) -> None:
    """From the densest point down, each joins its nearest denser neighbour, and merges the peaks that it spans."""
    for point in falling:
        for other in links[point]:
            if ranks[other] < ranks[point]:
                one, two = find(leaders, point), find(leaders, other)
                higher, lower = (one, two) if ranks[one] < ranks[two] else (two, one)
                if heights[lower] - heights[point] < dip:
                    leaders[lower] = higher
    for point in falling:
        leaders[point] = find(leaders, point)
