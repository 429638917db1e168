"""Finding the training row whose cluster a row takes."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.geometry.blocks import Axes, fold
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import NO_ROW, kth_nearest
from wekaclust.geometry.space import Space
from wekaclust.progress import track

_OPERATIONS_PER_CALL = 1 << 29
_FEWEST_ROWS_PER_CALL = 400


def nearest_rows(space: Space, training: Dataset, data: Dataset) -> Ints:
    """For each row the first of its nearest training rows, or `NO_ROW` if every distance overflows."""
    points = space.coordinates(training.values)
    twins = first_equal_rows(points)
    if data is training and _only_equal_rows_touch(space, points):
        return twins
    distinct = np.flatnonzero(twins == np.arange(len(twins)))
    candidates, nearest = training.values[distinct], np.empty(len(data), dtype=np.int64)
    batch = max(_FEWEST_ROWS_PER_CALL, _OPERATIONS_PER_CALL // candidates.size)
    for start in track(range(0, len(data), batch), "Assigning"):
        rows = data.take(np.arange(start, min(start + batch, len(data))))
        found = space.nearest(candidates, rows)
        chosen = distinct[space.settle(found, candidates, rows, space.to_distances)]
        nearest[start : start + batch] = np.where(space.to_distances(found.reduced) < LARGEST_DOUBLE, chosen, NO_ROW)
    return nearest


def equal_rows_with_gaps(space: Space, training: Dataset, data: Dataset) -> Ints:
    """For each row that misses a value, and so is at a distance from itself, the first equal training row."""
    own, rows = (np.flatnonzero(np.isnan(each.values)[:, space.axes.columns].any(axis=1)) for each in (training, data))
    twins = first_equal_rows(np.concatenate([training.values[own], data.values[rows]]))[len(own) :]
    equal = np.full(len(data), NO_ROW)
    equal[rows[twins < len(own)]] = own[twins[twins < len(own)]]
    return equal


def _only_equal_rows_touch(space: Space, points: Floats) -> bool:
    """Whether distance 0 means equal coordinates. Gaps spoil that, and so do differences whose powers underflow."""
    if np.isnan(points).any():
        return False
    steps = np.diff(np.sort(points, axis=0), axis=0)
    least_total = fold(space.axes.metric, space.axes.order, 0.0, steps[steps > 0].min(initial=1.0))
    return bool(space.to_distances(least_total) > 0)


def nearest_labels(axes: Axes, marks: Floats, labels: Ints, points: Floats, cap: float = np.inf) -> Ints:
    """For each point the label of the nearest mark whose total is below the cap, the first among equals."""
    found, _ = kth_nearest(KDTree.build(axes, marks), points, 1, cap)
    return np.where(found == NO_ROW, NO_ROW, labels[found])
