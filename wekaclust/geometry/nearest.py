"""Finding the training row whose cluster a row takes."""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.data.equal_rows import first_equal_rows
from wekaclust.geometry.blocks import Axes, fold
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import NO_ROW, nearest
from wekaclust.geometry.space import Nearest, Space
from wekaclust.parallel import thread_count
from wekaclust.work import calls

_FEWEST_ROWS_PER_CALL = 400  # enough to fill a block on each of two cores

# A k-d tree beats measuring every pair only if its boxes exclude most candidates, which takes twice as many of them for
# each further axis. There must also be enough rows to repay building it, during which the other cores are idle.
_FEWEST_CANDIDATES = 4096
_CANDIDATES_PER_ORTHANT = 128
_FEWEST_ROWS_PER_CORE = 600


def nearest_candidates(
    axes: Axes, candidates: Floats, points: Floats, radius: float = np.inf, with_runner_up: bool = False
) -> Nearest:
    """For each point the first of its nearest candidates within a reduced radius, found through a k-d tree.

    Where there is none, the label is `NO_ROW` and the reduced distance infinite. The runner-up takes a longer search,
    so it is infinite too unless it is asked for. No numeric coordinate may be missing.
    """
    tree = KDTree.build(axes, candidates)
    found = _none_found(len(points))
    for span, rows, reduced in nearest(tree, points, 2 if with_runner_up else 1, radius):
        reduced[rows == NO_ROW] = np.inf
        found.labels[span] = rows[:, -1]
        found.reduced[span] = reduced[:, -1]
        if with_runner_up:
            found.runner_up[span] = reduced[:, 0]
    return found


def nearest_labels(axes: Axes, marks: Floats, labels: Ints, points: Floats, radius: float = np.inf) -> Ints:
    """For each point the label of the first of its nearest marks within the reduced `radius`, or `NO_ROW`."""
    found = nearest_candidates(axes, marks, points, radius).labels
    return np.where(found == NO_ROW, NO_ROW, labels[found])


def nearest_rows(space: Space, training: Dataset, data: Dataset) -> Ints:
    """For each row the first of its nearest training rows, or `NO_ROW` if every distance overflows."""
    points = space.coordinates(training.values)
    twins = first_equal_rows(points)
    if data is training and _only_equal_rows_touch(space, points):
        return twins
    distinct = np.flatnonzero(twins == np.arange(len(twins)))
    candidates = training.values[distinct]
    found = _search_tree(space, points[distinct], data)
    for rows in _batches(np.flatnonzero(found.labels == NO_ROW), candidates):
        _enter(found, rows, space.nearest(candidates, data.take(rows)))
    # Weka compares distances after their root, whose rounding can turn a near tie into a tie.
    for rows in _batches(found.near_ties(), candidates):
        tied = Nearest(found.labels[rows], found.reduced[rows], found.runner_up[rows])
        found.labels[rows] = space.settle(tied, candidates, data.take(rows), space.to_distances)
    return np.where(space.to_distances(found.reduced) < LARGEST_DOUBLE, distinct[found.labels], NO_ROW)


def equal_incomplete_rows(space: Space, training: Dataset, data: Dataset) -> Ints:
    """For each row that misses a value, and so is at a distance from itself, the first equal training row."""
    candidates = _incomplete_rows(space, training)
    rows = _incomplete_rows(space, data)
    together = np.concatenate([training.values[candidates], data.values[rows]])
    twins = first_equal_rows(together)[len(candidates) :]
    has_twin = twins < len(candidates)
    equal = np.full(len(data), NO_ROW)
    equal[rows[has_twin]] = candidates[twins[has_twin]]
    return equal


def _none_found(count: int) -> Nearest:
    return Nearest(np.full(count, NO_ROW), np.full(count, np.inf), np.full(count, np.inf))


def _enter(found: Nearest, rows: Ints, of_rows: Nearest) -> None:
    found.labels[rows] = of_rows.labels
    found.reduced[rows] = of_rows.reduced
    found.runner_up[rows] = of_rows.runner_up


def _search_tree(space: Space, candidates: Floats, data: Dataset) -> Nearest:
    """What a k-d tree can tell quickly. Rows that it cannot serve, such as those that miss a value, get `NO_ROW`."""
    found = _none_found(len(data))
    if not _is_tree_quicker(space, len(candidates), len(data)) or not np.isfinite(candidates).all():
        return found
    points = space.coordinates(data.values)
    complete = np.flatnonzero(np.isfinite(points).all(axis=1))
    _enter(found, complete, nearest_candidates(space.axes, candidates, points[complete], with_runner_up=True))
    return found


def _is_tree_quicker(space: Space, candidates: int, rows: int) -> bool:
    if not space.offers.coordinates:
        return False
    orthants = 2 ** len(space.axes.columns)
    has_enough_candidates = candidates >= max(_FEWEST_CANDIDATES, _CANDIDATES_PER_ORTHANT * orthants)
    return has_enough_candidates and rows >= _FEWEST_ROWS_PER_CORE * thread_count()


def _batches(numbers: Ints, candidates: Floats) -> Iterator[Ints]:
    """The row numbers, as many at a time as one call should measure against all the candidates."""
    if len(numbers):
        for span in calls(len(numbers), candidates.size, "Assigning", _FEWEST_ROWS_PER_CALL):
            yield numbers[span]


def _incomplete_rows(space: Space, data: Dataset) -> Ints:
    is_missing = np.isnan(space.embedded(data.values))
    return np.flatnonzero(is_missing[:, space.axes.columns].any(axis=1))


def _only_equal_rows_touch(space: Space, points: Floats) -> bool:
    """Whether distance 0 means equal coordinates. Missing values spoil that, as do powers that underflow."""
    if not space.offers.coordinates or np.isnan(points).any():
        return False
    differences = np.diff(np.sort(points, axis=0), axis=0)
    least_difference = differences[differences > 0].min(initial=1.0)
    least_reduced = fold(space.axes.metric, space.axes.order, 0.0, least_difference)
    return bool(space.to_distances(least_reduced) > 0)
