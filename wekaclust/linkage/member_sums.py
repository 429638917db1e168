"""Sums of distances over the members of two clusters, added one by one in Weka's order."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, measure_block, place_point, to_distance
from wekaclust.geometry.space import Space
from wekaclust.jit import Task, aligned_zeros, inline, kernel, lanes, unsigned, where
from wekaclust.linkage.forest import Forest
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

# Which distances are added: from one cluster to the other, between all members of both, or from their joint centre.
BETWEEN, WITHIN, FROM_CENTRE = range(3)
_OPERATIONS_PER_ROUND = 1 << 31


class _Work(NamedTuple):
    axes: Axes
    has_missing: int
    values: Floats
    points: Floats
    following: Ints
    loaded: Ints  # for each side of a union: the id and size of the cluster there, which often stays for the next
    members: Ints  # for each side, last first, so that those after any one of them are the first lanes
    lines: Floats  # for each side their coordinates, an axis to a line
    first_sums: Floats  # of the first side's values
    totals: Floats
    centre: Floats
    point: Floats
    unions: Ints  # the job, and how many of its lines count
    union_count: Ints
    sums: Floats


class MemberSums:
    def __init__(self, space: Space, data: Dataset, forest: Forest, kind: int) -> None:
        values, has_missing = space.kernel_rows(data)
        self._rows = (space.axes, has_missing, values, space.coordinates(data.values), forest.following)
        self._kind = kind
        self._threads: list[tuple[_Work, Task]] = []  # bound once, since most calls are shorter than binding

    def of(self, unions: Ints) -> Floats:
        """For each line of `Forest.unions`, of which there are at most as many as rows. A second size may be 0."""
        sums, sizes, dimensions = np.empty(len(unions)), unions[:, 2] + unions[:, 3], self._rows[3].shape[1]
        pairs = unions[:, 2] * unions[:, 3] if self._kind == BETWEEN else sizes ** (1 + (self._kind == WITHIN))
        operations = (pairs * (dimensions + 1)).cumsum()
        rounds = range(1 + int(operations[-1]) // _OPERATIONS_PER_ROUND if len(unions) else 0)
        for number in track(rounds, "Adding distances") if len(rounds) > 1 else rounds:
            done = number * _OPERATIONS_PER_ROUND
            due = min(_OPERATIONS_PER_ROUND, int(operations[-1]) + 1 - done)
            parts = [slice(*operations.searchsorted((done + start, done + stop))) for start, stop in shares(due, due)]
            while len(self._threads) < len(parts):
                work = self._new_work()
                steps = len(work.sums) * (4 * dimensions + 10)
                self._threads.append((work, _add_distances.bind(steps, work, self._kind)))
            for (work, _), part in zip(self._threads, parts, strict=False):
                work.union_count[0] = count = part.stop - part.start
                work.unions[:count] = unions[part]
            run_all([task for _, task in self._threads[: len(parts)]])
            for (work, _), part in zip(self._threads, parts, strict=False):
                sums[part] = work.sums[: part.stop - part.start]
        return sums

    def _new_work(self) -> _Work:
        _, _, values, points, _ = self._rows
        (count, dimensions), (first_sums, centre) = points.shape, np.zeros((2, values.shape[1]))
        lines = aligned_zeros(2 * dimensions + 1, count)
        sides = (
            np.zeros((2, 2), np.int64),
            np.zeros((2, count), np.int64),
            lines[1:].reshape(2, dimensions, lines.shape[1]),
        )
        job = (np.zeros((count, 4), np.int64), np.zeros(1, np.int64), np.zeros(count))
        return _Work(*self._rows, *sides, first_sums, lines[0], centre, np.zeros(dimensions), *job)


@kernel
def _add_distances(work: _Work, kind: int) -> None:
    unions = work.unions
    for place in range(work.union_count[0]):
        first_size, count = unions[place, 2], unions[place, 2] + unions[place, 3]
        for side in range(2):
            _load(work, kind, side, unions[place, side], unions[place, 2 + side])
        if kind == FROM_CENTRE:
            _place_centre(work, first_size, count)
        total = 0.0
        for source in range(1 if kind == FROM_CENTRE else first_size if kind == BETWEEN else count - 1):
            later = (first_size - 1 - source, count - 1 - source)  # members after it, up to the end of each side
            own_side = int(later[0] < 0)
            point = work.point if kind == FROM_CENTRE else work.points[work.members[own_side, later[own_side]]]
            for side in range(1 if kind == BETWEEN else own_side, 2):
                size = unions[place, 2 + side]
                total = _add_side(work, side, min(size, later[side]) if kind == WITHIN else size, point, total)
        work.sums[place] = total


@inline
def _add_side(work: _Work, side: int, count: int, point: Floats, total: float) -> float:
    measure_block(work.axes, work.lines[side], count, work.has_missing, point, work.totals)
    for r in lanes(count):
        work.totals[r] = to_distance(work.axes, work.totals[r])
    for member in range(count - 1, -1, -1):
        total += work.totals[unsigned(member)]
    return total


@inline
def _load(work: _Work, kind: int, side: int, cluster: int, size: int) -> None:
    if work.loaded[side, 0] == cluster and work.loaded[side, 1] == size:
        return
    work.loaded[side, 0], work.loaded[side, 1] = cluster, size
    members, row = work.members[side], cluster
    for place in range(size - 1, -1, -1):
        members[place] = row
        row = work.following[row]
    if side == 1 or kind != BETWEEN:
        for axis in range(len(work.point)):
            for r in lanes(size):
                work.lines[side, axis, r] = work.points[unsigned(members[r]), axis]
    if side == 0 and kind == FROM_CENTRE:
        for j in lanes(len(work.first_sums)):
            work.first_sums[j] = 0.0
        _add_values(work.values, members[:size], work.first_sums)


@inline
def _add_values(values: Floats, members: Ints, sums: Floats) -> None:
    for place in range(len(members) - 1, -1, -1):
        row = values[members[place]]
        for j in lanes(len(sums)):
            sums[j] += row[j]


@inline
def _place_centre(work: _Work, first_size: int, count: int) -> None:
    centre, point = work.centre, work.point
    for j in lanes(len(centre)):
        centre[j] = work.first_sums[j]
    _add_values(work.values, work.members[1, : count - first_size], centre)
    for j in lanes(len(centre)):
        centre[j] /= count
    place_point(work.axes, centre, point)
    for axis in lanes(len(point)):
        point[axis] = where(work.axes.is_nominal[axis], np.floor(point[axis]), point[axis])
