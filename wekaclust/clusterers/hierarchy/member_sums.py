"""Sums of distances over the members of two clusters, added one by one in Weka's order."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.hierarchy.forest import END, Forest
from wekaclust.data.dataset import Dataset
from wekaclust.distance.blocks import Axes, finish, measure_block, place_point
from wekaclust.distance.space import Space
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, unsigned, where

# Which distances are added: from one cluster to the other, between all members of both, or from their joint centre.
BETWEEN, WITHIN, FROM_CENTRE = range(3)
_OPERATIONS_PER_CALL = 1 << 30


class _Work(NamedTuple):
    axes: Axes
    has_gaps: int
    values: Floats
    points: Floats
    following: Ints
    sizes: Ints
    members: Ints  # of the union, last first, so that those after any one of them are the first lanes
    lines: Floats  # their coordinates, an axis to a line
    totals: Floats
    centre: Floats
    point: Floats


class MemberSums:
    def __init__(self, space: Space, data: Dataset, forest: Forest, kind: int) -> None:
        points = space.coordinates(data.values)
        count, dimensions = points.shape
        lines = aligned_zeros(dimensions + 1, count)
        scratch = (np.zeros(count, np.int64), lines[1:], lines[0], np.zeros(len(data.attributes)), np.zeros(dimensions))
        rows = (space.axes, space.has_gaps(data), data.values, points)
        self._work = _Work(*rows, forest.following, forest.sizes, *scratch)
        self._kind = kind

    def of(self, cluster: int, others: Ints) -> Floats:
        """The sum for the cluster together with each of the others. Together with itself it is alone."""
        work, sums = self._work, np.empty(len(others))
        size, largest = work.sizes.item(cluster), int(work.sizes.take(others).max(initial=0))
        passes = (max(size, largest), size + largest, 1)[self._kind]
        steps = (passes + 1) * (4 * len(work.point) + 8) + 2 * (size + largest)
        batch = 1 + _OPERATIONS_PER_CALL // (steps * (size + largest))
        for start in range(0, len(others), batch):
            some = others[start : start + batch]
            _add_distances.run(steps * len(some), work, self._kind, cluster, some, sums[start:])
        return sums


@kernel
def _add_distances(work: _Work, kind: int, cluster: int, others: Ints, sums: Floats) -> None:
    for place in range(len(others)):
        first, second = min(cluster, others[place]), max(cluster, others[place])
        count = _load_union(work, first, second)
        if kind == FROM_CENTRE:
            _place_centre(work, count)
        total = 0.0
        for source in range(1 if kind == FROM_CENTRE else work.sizes[first] if kind == BETWEEN else count - 1):
            later = count - 1 - source
            point = work.point if kind == FROM_CENTRE else work.points[work.members[later]]
            targets = count if kind == FROM_CENTRE else work.sizes[second] if kind == BETWEEN else later
            measure_block(work.axes, work.lines, targets, work.has_gaps, point, work.totals)
            for r in lanes(targets):
                work.totals[r] = finish(work.axes, work.totals[r])
            for target in range(targets - 1, -1, -1):
                total += work.totals[unsigned(target)]
        sums[place] = total


@inline
def _load_union(work: _Work, first: int, second: int) -> int:
    count = work.sizes[first] + work.sizes[second] * (first != second)
    row = first
    for place in range(count - 1, -1, -1):
        work.members[place] = row
        row = second if work.following[row] == END else work.following[row]
    for axis in range(len(work.point)):
        for r in lanes(count):
            work.lines[axis, r] = work.points[unsigned(work.members[r]), axis]
    return count


@inline
def _place_centre(work: _Work, count: int) -> None:
    centre, point = work.centre, work.point
    for j in lanes(len(centre)):
        centre[j] = 0.0
    for place in range(count - 1, -1, -1):
        row = work.values[work.members[place]]
        for j in lanes(len(centre)):
            centre[j] += row[j]
    for j in lanes(len(centre)):
        centre[j] /= count
    place_point(work.axes, centre, point)
    for axis in lanes(len(point)):
        point[axis] = where(work.axes.is_nominal[axis], np.floor(point[axis]), point[axis])
