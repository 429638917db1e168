"""CLIQUE's search: the dense units of every subspace, their clusters, and boxes that cover one."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.progress import track

Subspace = tuple[int, ...]  # its axes, ascending
Unit = tuple[int, ...]  # a cell of a subspace's grid: an interval on each of its axes
DenseUnits = dict[Subspace, dict[Unit, int]]  # with the number of rows in each
Box = list[range]  # the intervals that it spans on each axis

# Subspaces can grow exponentially in number. Beyond any of these limits the search is refused.
MOST_SUBSPACES = 20_000
MOST_UNITS = 200_000
_MOST_CELLS_READ = 2_000_000_000
_MOST_COUNTERS = 1 << 24


class Cluster(NamedTuple):
    """Dense units of one subspace that are connected through shared faces."""

    subspace: Subspace
    units: list[Unit]
    size: int  # in rows
    is_maximal: bool  # no dense unit of a larger subspace lies over it


class Explosion(Exception):
    """The next level of the search would take too long. The message says how large it is."""


def dense_units(cells: Ints, per_axis: int, most_sparse: float) -> DenseUnits:
    """The units of every subspace that hold more than `most_sparse` rows.

    As in Apriori, a subspace is searched only if each one an axis smaller has some. Its *prefix* is the subspace
    without its last axis, and it has a counter for each dense unit of the prefix and each interval on that axis.
    """
    columns = np.ascontiguousarray(cells.T)
    found: DenseUnits = {(): {(): len(cells)}}
    unit_numbers: dict[Subspace, Ints] = {}  # for each counter, its place among the dense units, or -1
    level: list[Subspace] = [(axis,) for axis in range(len(columns))]
    subspaces_searched = 0
    cells_read = 0
    while level:
        dimensions = len(level[0])
        subspaces_searched += len(level)
        cells_read += len(level) * dimensions * len(cells)
        counters = sum(len(found[subspace[:-1]]) for subspace in level) * per_axis
        if (
            subspaces_searched > MOST_SUBSPACES
            or cells_read > _MOST_CELLS_READ
            or counters > _MOST_COUNTERS
            or sum(map(len, found.values())) > MOST_UNITS
        ):
            raise Explosion(f"{len(level):,} or more subspaces of {dimensions} attributes")
        prefix = None
        for subspace in track(level, f"Subspaces of {dimensions} attributes"):
            if subspace[:-1] != prefix:  # those with the same prefix are consecutive, and share its rows
                prefix = subspace[:-1]
                rows, offsets = _members(columns, per_axis, unit_numbers, prefix)
                prefix_units = list(found[prefix])
            counts = np.bincount(offsets + columns[subspace[-1], rows], minlength=len(prefix_units) * per_axis)
            is_dense = counts > most_sparse
            dense_counters = np.flatnonzero(is_dense).tolist()
            if dense_counters:
                unit_numbers[subspace] = np.where(is_dense, is_dense.cumsum() - 1, -1)
                found[subspace] = _counted_units(dense_counters, counts, prefix_units, per_axis)
        level = _next_level([subspace for subspace in level if subspace in found])
    del found[()]
    return found


def _counted_units(counters: list[int], counts: Ints, prefix_units: list[Unit], per_axis: int) -> dict[Unit, int]:
    """The unit that each of these counters stands for, and its count."""
    units = {}
    for counter in counters:
        parent, interval = divmod(counter, per_axis)
        unit = (*prefix_units[parent], interval)
        units[unit] = int(counts[counter])
    return units


def _members(columns: Ints, per_axis: int, unit_numbers: dict[Subspace, Ints], subspace: Subspace) -> tuple[Ints, Ints]:
    """The rows in the subspace's dense units, and where each one's unit starts among the next level's counters."""
    rows = np.arange(columns.shape[1])
    offsets = np.zeros(columns.shape[1], dtype=np.int64)
    for depth, axis in enumerate(subspace, 1):
        units = unit_numbers[subspace[:depth]][offsets + columns[axis, rows]]
        is_in_dense_unit = units >= 0
        rows = rows[is_in_dense_unit]
        offsets = units[is_in_dense_unit] * per_axis
    return rows, offsets


def _next_level(level: list[Subspace]) -> list[Subspace]:
    """The subspaces one axis larger whose every part is in `level`. The list stops once it is too long to search."""
    known = set(level)
    last_axes = defaultdict(list)
    for subspace in level:
        last_axes[subspace[:-1]].append(subspace[-1])
    grown = []
    for prefix, axes in last_axes.items():
        for pair in combinations(axes, 2):
            candidate = prefix + pair
            if known.issuperset(combinations(candidate, len(candidate) - 1)):
                grown.append(candidate)
                if len(grown) > MOST_SUBSPACES:
                    return grown
    return grown


def clusters_of(found: DenseUnits) -> list[Cluster]:
    """The clusters of every subspace: those of the most axes first, and among them the largest."""
    covered: set[tuple[Subspace, Unit]] = set()  # the units that lie under a dense unit of a larger subspace
    for subspace, counts in found.items():
        for place in range(len(subspace)):
            smaller = _without(subspace, place)
            covered.update((smaller, _without(unit, place)) for unit in counts)
    clusters = []
    for subspace, counts in found.items():
        for units in _connected(list(counts)):
            size = sum(counts[unit] for unit in units)
            is_maximal = all((subspace, unit) not in covered for unit in units)
            clusters.append(Cluster(subspace, units, size, is_maximal))
    return sorted(clusters, key=lambda cluster: (-len(cluster.subspace), -cluster.size))


def _without(items: tuple[int, ...], place: int) -> tuple[int, ...]:
    return items[:place] + items[place + 1 :]


def _connected(units: list[Unit]) -> Iterator[list[Unit]]:
    """The groups of units that are connected through shared faces, by breadth-first search."""
    unvisited = set(units)
    for first in units:
        if first not in unvisited:
            continue
        unvisited.remove(first)
        group = [first]
        for unit in group:  # the list is also the queue, and grows on the way
            for place, step in product(range(len(unit)), (-1, 1)):
                beside = (*unit[:place], unit[place] + step, *unit[place + 1 :])
                if beside in unvisited:
                    unvisited.remove(beside)
                    group.append(beside)
        yield sorted(group)


def boxes_over(units: list[Unit]) -> list[Box]:
    """Boxes that together cover just these units, to describe a cluster briefly.

    A maximal box grows from each unit not yet covered. Then those that others cover are dropped, smallest first.
    """
    inside = set(units)
    times_covered = dict.fromkeys(units, 0)
    boxes = []
    for start in units:
        if times_covered[start]:
            continue
        box = _grown_box(start, inside)
        boxes.append(box)
        for unit in product(*box):
            times_covered[unit] += 1
    for box in sorted(boxes, key=_volume):
        if all(times_covered[unit] > 1 for unit in product(*box)):
            boxes.remove(box)
            for unit in product(*box):
                times_covered[unit] -= 1
    return boxes


def _grown_box(start: Unit, inside: set[Unit]) -> Box:
    """Push each side of a unit outwards in turn, for as long as the whole slab beyond it is inside."""
    box = [range(interval, interval + 1) for interval in start]
    for place, step in product(range(len(start)), (-1, 1)):
        edge = start[place] + step
        while inside.issuperset(product(*box[:place], [edge], *box[place + 1 :])):
            box[place] = range(min(edge, box[place].start), max(edge + 1, box[place].stop))
            edge += step
    return box


def _volume(box: Box) -> int:
    return math.prod(len(side) for side in box)
