"""Sums of distances over the members of two clusters, added one by one in Weka's order so that they round alike."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, measure_block, place_point, to_distance
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, unsigned, where
from wekaclust.linkage.forest import FIRST_ID, FIRST_SIZE, SECOND_SIZE, Forest
from wekaclust.progress import track
from wekaclust.work import call_size, share_out, spans

# Which distances are added: from one cluster to the other, between all members of both, or from their joint centre.
BETWEEN, WITHIN, FROM_CENTRE = range(3)


class _Rows(NamedTuple):
    """What all threads read."""

    axes: Axes
    has_missing: int
    values: Floats
    points: Floats  # the values' coordinates
    next_member: Ints  # the forest's


class _Scratch(NamedTuple):
    """One thread's arrays. The two clusters of a union are its *sides*, 0 and 1."""

    unions: Ints  # the request
    union_count: Ints  # how many of those lines belong to it
    sums: Floats  # the answer
    loaded_ids: Ints  # for each side; a cluster often stays loaded for the next union
    loaded_sizes: Ints
    members: Ints  # for each side, last first, so that those after any one member are the first lanes
    coordinates: Floats  # sides x axes x members
    distances: Floats  # from one point to one side
    first_sums: Floats  # of the first side's values
    centre: Floats  # of both sides, as values
    centre_point: Floats  # and as coordinates


class MemberSums:
    def __init__(self, space: Space, data: Dataset, forest: Forest, summed: int) -> None:
        values, has_missing = space.kernel_rows(data)
        self._rows = _Rows(space.axes, has_missing, values, space.coordinates(data.values), forest.next_member)
        self._summed = summed
        self._adders: list[_Adder] = []

    def of(self, unions: Ints) -> Floats:
        """A sum for each line of `Forest.unions`. There may be as many lines as rows, and a second size may be 0."""
        sums = np.empty(len(unions))
        if not len(unions):
            return sums
        # Unions differ widely in cost, so it is the operations that are cut up. Each union goes where its last falls.
        operations_so_far = self._operations(unions).cumsum()
        calls: Iterable[slice] = spans(int(operations_so_far[-1]) + 1, call_size(1))
        if operations_so_far[-1] >= call_size(1):  # most requests are too short to show
            calls = track(calls, "Adding distances")
        for call in calls:
            self._add_shared(call, operations_so_far, unions, sums)
        return sums

    def _operations(self, unions: Ints) -> Ints:
        if self._summed == BETWEEN:
            distances = unions[:, FIRST_SIZE] * unions[:, SECOND_SIZE]
        else:
            sizes = unions[:, FIRST_SIZE] + unions[:, SECOND_SIZE]
            distances = sizes**2 if self._summed == WITHIN else sizes
        return distances * (self._rows.points.shape[1] + 1)

    def _add_shared(self, call: slice, operations_so_far: Ints, unions: Ints, sums: Floats) -> None:
        idle = self._adders.copy()

        def task_for(share: slice) -> Callable[[], None]:
            start, stop = operations_so_far.searchsorted((share.start, share.stop))
            adder = idle.pop() if idle else self._new_adder()
            return partial(adder.add, unions[start:stop], sums[start:stop])

        share_out(call, 1, task_for)

    def _new_adder(self) -> "_Adder":
        adder = _Adder(self._rows, self._summed)
        self._adders.append(adder)
        return adder


class _Adder:
    """The kernel bound to one thread's arrays. It is kept, because most requests take less time than binding."""

    def __init__(self, rows: _Rows, summed: int) -> None:
        count, dimensions = rows.points.shape
        lines = aligned_zeros(2 * dimensions + 1, count)
        self._scratch = _Scratch(
            unions=np.zeros((count, 4), dtype=np.int64),
            union_count=np.zeros(1, dtype=np.int64),
            sums=np.zeros(count),
            loaded_ids=np.zeros(2, dtype=np.int64),
            loaded_sizes=np.zeros(2, dtype=np.int64),
            members=np.zeros((2, count), dtype=np.int64),
            coordinates=lines[1:].reshape(2, dimensions, lines.shape[1]),
            distances=lines[0],
            first_sums=np.zeros(rows.values.shape[1]),
            centre=np.zeros(rows.values.shape[1]),
            centre_point=np.zeros(dimensions),
        )
        self._task = _add_distances.bind(count * (4 * dimensions + 10), rows, self._scratch, summed)

    def add(self, unions: Ints, sums: Floats) -> None:
        count = len(unions)
        self._scratch.union_count[0] = count
        self._scratch.unions[:count] = unions
        self._task()
        sums[:] = self._scratch.sums[:count]


@kernel
def _add_distances(rows: _Rows, scratch: _Scratch, summed: int) -> None:
    """A union's members count as one list, the first side's and then the second's. Each is a *source* in its turn."""
    unions = scratch.unions
    for place in range(scratch.union_count[0]):
        first_size = unions[place, FIRST_SIZE]
        union_size = first_size + unions[place, SECOND_SIZE]
        for side in range(2):
            _load_side(rows, scratch, summed, side, unions[place, FIRST_ID + side], unions[place, FIRST_SIZE + side])
        if summed == FROM_CENTRE:
            _place_centre(rows, scratch, first_size, union_size)
            source_count = 1  # the centre stands in for the members
        elif summed == BETWEEN:
            source_count = first_size
        else:
            source_count = union_size - 1

        total = 0.0
        for source in range(source_count):
            # How many members follow the source, up to the end of each side.
            later_counts = (first_size - 1 - source, union_size - 1 - source)
            own_side = int(source >= first_size)
            if summed == FROM_CENTRE:
                point = scratch.centre_point
            else:
                point = rows.points[scratch.members[own_side, later_counts[own_side]]]
            first_target_side = 1 if summed == BETWEEN else own_side
            for side in range(first_target_side, 2):
                target_count = unions[place, FIRST_SIZE + side]
                if summed == WITHIN:
                    target_count = min(target_count, later_counts[side])
                total = _add_side(rows, scratch, side, target_count, point, total)
        scratch.sums[place] = total


@inline
def _add_side(rows: _Rows, scratch: _Scratch, side: int, count: int, point: Floats, total: float) -> float:
    """Add to the total the distances from the point to the side's last `count` members."""
    distances = scratch.distances
    measure_block(rows.axes, scratch.coordinates[side], count, rows.has_missing, point, distances)
    for r in lanes(count):
        distances[r] = to_distance(rows.axes, distances[r])
    for member in range(count - 1, -1, -1):
        total += distances[unsigned(member)]
    return total


@inline
def _load_side(rows: _Rows, scratch: _Scratch, summed: int, side: int, cluster: int, size: int) -> None:
    if scratch.loaded_ids[side] == cluster and scratch.loaded_sizes[side] == size:
        return
    scratch.loaded_ids[side] = cluster
    scratch.loaded_sizes[side] = size
    members = scratch.members[side]
    row = cluster
    for place in range(size - 1, -1, -1):
        members[place] = row
        row = rows.next_member[row]
    if side == 1 or summed != BETWEEN:
        for axis in range(len(scratch.centre_point)):
            for r in lanes(size):
                scratch.coordinates[side, axis, r] = rows.points[unsigned(members[r]), axis]
    if side == 0 and summed == FROM_CENTRE:
        for j in lanes(len(scratch.first_sums)):
            scratch.first_sums[j] = 0.0
        _add_values(rows.values, members[:size], scratch.first_sums)


@inline
def _add_values(values: Floats, members: Ints, sums: Floats) -> None:
    for place in range(len(members) - 1, -1, -1):
        row = values[members[place]]
        for j in lanes(len(sums)):
            sums[j] += row[j]


@inline
def _place_centre(rows: _Rows, scratch: _Scratch, first_size: int, union_size: int) -> None:
    """As in Weka, the mean of labels is that of their indices, floored."""
    centre = scratch.centre
    point = scratch.centre_point
    for j in lanes(len(centre)):
        centre[j] = scratch.first_sums[j]
    _add_values(rows.values, scratch.members[1, : union_size - first_size], centre)
    for j in lanes(len(centre)):
        centre[j] /= union_size
    place_point(rows.axes, centre, point)
    for axis in lanes(len(point)):
        point[axis] = where(rows.axes.is_nominal[axis], np.floor(point[axis]), point[axis])
