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
from wekaclust.work import call_size, spans

_LANES_AT_ONCE = 8  # doubles in the widest vector register


class Updated(NamedTuple):
    """A classification after some passes of k-means."""

    labels: Ints
    passes: int
    has_settled: bool  # whether a further pass would move no row


class _MovingCentres(NamedTuple):
    """Centres that are brought up to date whenever a row joins or leaves."""

    totals: Tally
    members: Ints  # how many rows each cluster has
    coordinates: Floats  # axes x centres, padded to whole vectors so that measuring needs no scalar loop
    # Scratch space.
    squared_distances: Floats
    centre: Floats
    point: Floats


def classify_sequentially(rows: Dataset, space: Space, centres: Floats, seed_rows: Ints | None) -> Ints:
    """Give each row in turn to the nearest centre, which then moves to the mean of its rows.

    A centre that is one of the `seed_rows` starts with that row as a member. Any other is replaced by its first row.
    """
    labels = np.full(len(rows), UNCLUSTERED)
    if seed_rows is not None:
        labels[seed_rows] = np.arange(len(centres))
    _visit_rows(rows, space, centres, labels, np.flatnonzero(labels == UNCLUSTERED))
    return labels


def follow_leaders(rows: Dataset, space: Space, reach: float) -> tuple[Ints, Ints]:
    """The leaders' rows, and each row's leader: the nearest of those that came before it.

    The first row is a leader, and so is each that is farther than `reach` from all leaders before it.
    """
    leaders = [0]
    labels = np.zeros(len(rows), dtype=np.int64)
    nearest = np.full(len(rows), np.inf)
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
    """Half the root mean square distance between two different rows, found an axis at a time without any pairs."""
    count = len(rows)
    mean_square = 0.0
    for column, is_nominal in zip(space.coordinates(rows.values).T, space.axes.is_nominal, strict=True):
        if is_nominal:
            label_shares = np.bincount(column.astype(np.int64)) / count
            mean_square += 1 - (label_shares**2).sum()  # the chance that two rows differ
        else:
            mean_square += 2 * column.var()
    return float(np.sqrt(mean_square * count / max(1, count - 1)) / 2)


def without_empty_clusters(rows: Dataset, space: Space, labels: Ints, count: int) -> Ints:
    """Give each empty cluster the row that is farthest from its mean.

    Once every cluster holds only equal rows, the empty ones are dropped and the others numbered again.
    """
    labels = labels.copy()
    for empty in np.flatnonzero(np.bincount(labels, minlength=count) == 0):
        # Equal rows may be a rounding error away from their mean, so they are compared with each other.
        examples = np.zeros(count, dtype=np.int64)
        np.maximum.at(examples, labels, np.arange(len(rows)))
        to_example = space.paired_distances(rows.values[examples], rows, labels)
        is_divisible = np.bincount(labels, to_example) > 0
        if not is_divisible.any():
            _, renumbered = np.unique(labels, return_inverse=True)
            return renumbered
        to_mean = space.paired_distances(means_of(rows, labels, count), rows, labels)
        farthest = np.where(is_divisible[labels], to_mean, -1).argmax()
        labels[farthest] = empty
    return labels


def update_in_batches(lloyd: Lloyd, rows: Dataset, space: Space, labels: Ints, most_passes: int) -> Updated:
    """Lloyd's method: centres move after each pass. A cluster that loses all its rows starts again, as the last."""
    count = int(labels.max()) + 1
    passes = 0
    while passes < most_passes:
        means = means_of(rows, labels, labels.max() + 1)
        converged = lloyd.run(means, np.arange(len(rows)), most_passes - passes)
        # Lloyd cannot see that its first pass changes nothing, as it is given no labels.
        if np.array_equal(converged.groups.labels, labels):
            return Updated(labels, passes + 1, has_settled=True)
        passes += converged.iterations
        labels = without_empty_clusters(rows, space, converged.groups.labels, count)
        if labels.max() + 1 == len(converged.centres):  # no cluster was started again
            has_settled = passes < most_passes or np.array_equal(space.nearest(converged.centres, rows).labels, labels)
            return Updated(labels, passes, has_settled)
    return Updated(labels, passes, has_settled=False)


def update_one_by_one(rows: Dataset, space: Space, labels: Ints, most_passes: int) -> Updated:
    """MacQueen's method: centres move after each row. The last row of a cluster stays, so none becomes empty."""
    labels = labels.copy()
    every_row = np.arange(len(rows))
    centres = means_of(rows, labels, labels.max() + 1)
    for passes in track(range(1, most_passes + 1), "k-means"):
        moved = _visit_rows(rows, space, centres, labels, every_row)
        if not moved:
            return Updated(labels, passes, has_settled=True)
    return Updated(labels, most_passes, has_settled=False)


def _visit_rows(rows: Dataset, space: Space, starts: Floats, labels: Ints, visited: Ints) -> int:
    """Move each of the `visited` rows in turn to its nearest centre. Changes `labels`, and returns how many moved."""
    moving = _moving_centres(rows, space, starts, labels)
    steps_per_row = 15 + 3 * len(space.axes.columns) + len(starts)
    operations_per_row = 2 * moving.coordinates.size + 100
    moved = 0
    for span in spans(len(visited), call_size(operations_per_row)):
        some = visited[span]
        moved += _visit.run(len(some) * steps_per_row, space.axes, rows.values, rows.weights, some, labels, moving)
    return moved


def _moving_centres(rows: Dataset, space: Space, starts: Floats, labels: Ints) -> _MovingCentres:
    """Each cluster's mean, or its start if it has no rows. Every pass sums afresh, so rounding does not build up."""
    count = len(starts)
    dimensions = len(space.axes.columns)
    totals = tally(rows, Groups.of(labels, count))
    members = np.bincount(labels + 1, minlength=count + 1)[1:]
    centres = np.where(members[:, None] > 0, totals.centres(), starts)
    padded_count = count + -count % _LANES_AT_ONCE
    coordinates = np.zeros((dimensions, padded_count))
    coordinates[:, :count] = space.coordinates(centres).T
    return _MovingCentres(
        totals,
        members,
        coordinates,
        squared_distances=np.zeros(padded_count),
        centre=np.zeros(len(rows.attributes)),
        point=np.zeros(dimensions),
    )


@kernel
def _visit(axes: Axes, values: Floats, weights: Floats, visited: Ints, labels: Ints, moving: _MovingCentres) -> int:
    moved = 0
    for place in range(len(visited)):
        row = visited[place]
        place_point(axes, values[row], moving.point)
        measure_block(
            axes, moving.coordinates, len(moving.squared_distances), 0, moving.point, moving.squared_distances
        )
        old = labels[row]
        new = 0
        least = np.inf
        for cluster in range(len(moving.members)):
            if moving.squared_distances[cluster] < least:
                new = cluster
                least = moving.squared_distances[cluster]
        if old == UNCLUSTERED or (new != old and moving.members[old] > 1):
            if old != UNCLUSTERED:
                _shift_centre(axes, moving, old, values[row], weights[row], -1)
            _shift_centre(axes, moving, new, values[row], weights[row], 1)
            labels[row] = new
            moved += 1
    return moved


@inline
def _shift_centre(axes: Axes, moving: _MovingCentres, cluster: int, row: Floats, weight: float, step: int) -> None:
    """Add the row to the cluster if `step` is 1, or take it out if it is -1, and move the centre to match."""
    moving.members[cluster] += step
    add_row(moving.totals, cluster, row, step * weight)
    write_means(moving.totals, cluster, moving.centre)
    write_modes(moving.totals, cluster, moving.centre)
    place_point(axes, moving.centre, moving.point)
    for axis in lanes(len(moving.point)):
        moving.coordinates[axis, cluster] = moving.point[axis]
