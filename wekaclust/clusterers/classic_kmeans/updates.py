"""ClassicKMeans's first classification of the rows, and its two ways to improve one."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.kmeans.lloyd import Lloyd
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, Tally, add_row, tally, write_means, write_modes
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.fitting.centre_model import means_of
from wekaclust.geometry.blocks import Axes, measure_block, place_point
from wekaclust.geometry.space import Space
from wekaclust.jit import inline, kernel, lanes
from wekaclust.progress import stage, track

_OPERATIONS_PER_CALL = 1 << 29  # well under a second, so that Ctrl-C is seen
_LANES_AT_ONCE = 8


class Updated(NamedTuple):
    labels: Ints
    passes: int
    has_settled: bool


class _Moving(NamedTuple):
    """Centres that follow their rows."""

    totals: Tally
    members: Ints
    lines: Floats  # axes x centres, and then spare lanes up to a whole number of vectors
    distances: Floats
    centre: Floats  # scratch, as is the next
    point: Floats


def classify_sequentially(rows: Dataset, space: Space, centres: Floats, seed_rows: Ints | None) -> Ints:
    """A centre that is a row starts as a cluster of that row. Any other only attracts its first row."""
    labels = np.full(len(rows), UNCLUSTERED)
    if seed_rows is not None:
        labels[seed_rows] = np.arange(len(centres))
    _visit_rows(rows, space, centres, labels, np.flatnonzero(labels == UNCLUSTERED))
    return labels


def follow_leaders(rows: Dataset, space: Space, reach: float) -> tuple[Ints, Ints]:
    """The leaders' rows, and each row's leader: the nearest of those that came before it."""
    leaders, labels, nearest = [0], np.zeros(len(rows), dtype=np.int64), np.full(len(rows), np.inf)
    with stage("Finding leaders"):
        while True:
            row = leaders[-1]
            distances = space.distances(rows.values[[row]], rows, np.arange(row, len(rows)))[0]
            np.putmask(labels[row:], distances < nearest[row:], len(leaders) - 1)
            np.minimum(nearest[row:], distances, out=nearest[row:])
            is_out_of_reach = nearest[row:] > reach
            if not is_out_of_reach.any():
                return np.array(leaders), labels
            leaders.append(row + int(is_out_of_reach.argmax()))


def usual_reach(rows: Dataset, space: Space) -> float:
    """Half the root mean square distance between two rows."""
    count, mean_square = len(rows), 0.0
    for line, is_nominal in zip(space.coordinates(rows.values).T, space.axes.is_nominal, strict=True):
        mean_square += 1 - ((np.bincount(line.astype(np.int64)) / count) ** 2).sum() if is_nominal else 2 * line.var()
    return float(np.sqrt(mean_square * count / max(1, count - 1)) / 2)


def without_empty_clusters(rows: Dataset, space: Space, labels: Ints, count: int) -> Ints:
    """Give each empty cluster the row that is farthest from its mean. If no cluster can be divided, close the gaps."""
    labels = labels.copy()
    for empty in np.flatnonzero(np.bincount(labels, minlength=count) == 0):
        # Equal rows may be a rounding error away from their mean, so they are compared with each other.
        examples = np.zeros(count, dtype=np.int64)
        np.maximum.at(examples, labels, np.arange(len(rows)))
        is_divisible = np.bincount(labels, space.paired_distances(rows.values[examples], rows, labels)) > 0
        if not is_divisible.any():
            return np.unique(labels, return_inverse=True)[1]
        distances = space.paired_distances(means_of(rows, labels, count), rows, labels)
        labels[np.where(is_divisible[labels], distances, -1).argmax()] = empty
    return labels


def update_in_batches(lloyd: Lloyd, rows: Dataset, space: Space, labels: Ints, most_passes: int) -> Updated:
    """A cluster that loses all its rows is started again, as the last."""
    count, passes = int(labels.max()) + 1, 0
    while passes < most_passes:
        # Lloyd cannot see that its first pass changes nothing, as it is given no labels.
        converged = lloyd.run(means_of(rows, labels, labels.max() + 1), np.arange(len(rows)), most_passes - passes)
        if np.array_equal(converged.groups.labels, labels):
            return Updated(labels, passes + 1, True)
        passes += converged.iterations
        labels = without_empty_clusters(rows, space, converged.groups.labels, count)
        if labels.max() + 1 == len(converged.centres):
            has_settled = passes < most_passes or np.array_equal(space.nearest(converged.centres, rows).labels, labels)
            return Updated(labels, passes, has_settled)
    return Updated(labels, passes, False)


def update_one_by_one(rows: Dataset, space: Space, labels: Ints, most_passes: int) -> Updated:
    """MacQueen's method. The last row of a cluster stays."""
    labels, every_row = labels.copy(), np.arange(len(rows))
    centres = means_of(rows, labels, labels.max() + 1)
    for passes in track(range(1, most_passes + 1), "k-means"):
        if not _visit_rows(rows, space, centres, labels, every_row):
            return Updated(labels, passes, True)
    return Updated(labels, most_passes, False)


def _visit_rows(rows: Dataset, space: Space, starts: Floats, labels: Ints, visited: Ints) -> int:
    """One pass, from fresh sums so that rounding does not build up. Changes `labels`, and returns how many moved."""
    count, dimensions = len(starts), len(space.axes.columns)
    totals, members = tally(rows, Groups.of(labels, count)), np.bincount(labels + 1, minlength=count + 1)[1:]
    lines = np.zeros((dimensions, count + -count % _LANES_AT_ONCE))
    lines[:, :count] = space.coordinates(np.where(members[:, None] > 0, totals.centres(), starts)).T
    scratch = (np.zeros(size) for size in (lines.shape[1], len(rows.attributes), dimensions))
    moving, size = _Moving(totals, members, lines, *scratch), 1 + _OPERATIONS_PER_CALL // (lines.size + 50)
    return sum(
        _visit.run(
            len(some) * (15 + 3 * dimensions + count), space.axes, rows.values, rows.weights, some, labels, moving
        )
        for some in (visited[first : first + size] for first in range(0, len(visited), size))
    )


@kernel
def _visit(axes: Axes, values: Floats, weights: Floats, visited: Ints, labels: Ints, moving: _Moving) -> int:
    moved = 0
    for place in range(len(visited)):
        row = visited[place]
        place_point(axes, values[row], moving.point)
        measure_block(axes, moving.lines, len(moving.distances), 0, moving.point, moving.distances)
        old, new, least = labels[row], 0, np.inf
        for cluster in range(len(moving.members)):
            if moving.distances[cluster] < least:
                new, least = cluster, moving.distances[cluster]
        if old == UNCLUSTERED or (new != old and moving.members[old] > 1):
            if old != UNCLUSTERED:
                _shift_centre(axes, moving, old, values[row], weights[row], -1)
            _shift_centre(axes, moving, new, values[row], weights[row], 1)
            labels[row] = new
            moved += 1
    return moved


@inline
def _shift_centre(axes: Axes, moving: _Moving, cluster: int, row: Floats, weight: float, step: int) -> None:
    moving.members[cluster] += step
    add_row(moving.totals, cluster, row, step * weight)
    write_means(moving.totals, cluster, moving.centre)
    write_modes(moving.totals, cluster, moving.centre)
    place_point(axes, moving.centre, moving.point)
    for axis in lanes(len(moving.point)):
        moving.lines[axis, cluster] = moving.point[axis]
