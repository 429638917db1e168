"""CLIQUE's search: the dense units of every subspace, their clusters, and boxes that cover one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.progress import track

Subspace = tuple[int, ...]  # its axes, ascending
Unit = tuple[int, ...]  # an interval on each

MOST_SUBSPACES, MOST_UNITS = 20_000, 200_000
_MOST_CELLS_READ, _MOST_COUNTERS = 2_000_000_000, 1 << 24


class Cluster(NamedTuple):
    subspace: Subspace
    units: list[Unit]
    size: int  # in rows
    is_maximal: bool  # no dense unit of a larger subspace lies over it


class Explosion(Exception):
    """The next level would take too long. The message says how large it is."""


def dense_units(cells: Ints, per_axis: int, most_sparse: float) -> dict[Subspace, dict[Unit, int]]:
    """With their counts. A subspace is searched only if each one an axis smaller has some, as in Apriori."""
    lines = np.ascontiguousarray(cells.T)
    found: dict[Subspace, dict[Unit, int]] = {(): {(): len(cells)}}
    numbers: dict[Subspace, Ints] = {}  # from a unit of the prefix and an interval, to a dense unit or -1
    level: list[Subspace] = [(axis,) for axis in range(len(lines))]
    searched = read = 0
    while level:
        searched, read = searched + len(level), read + len(level) * len(level[0]) * len(cells)
        counters = sum(len(found[each[:-1]]) for each in level) * per_axis
        is_large = searched > MOST_SUBSPACES or read > _MOST_CELLS_READ or counters > _MOST_COUNTERS
        if is_large or sum(map(len, found.values())) > MOST_UNITS:
            raise Explosion(f"{len(level):,} or more subspaces of {len(level[0])} attributes")
        rows, offsets = _members(lines, per_axis, numbers, prefix := level[0][:-1])
        for subspace in track(level, f"Subspaces of {len(level[0])} attributes"):
            if subspace[:-1] != prefix:
                rows, offsets = _members(lines, per_axis, numbers, prefix := subspace[:-1])
            parents = list(found[subspace[:-1]])
            counts = np.bincount(offsets + lines[subspace[-1], rows], minlength=len(parents) * per_axis)
            is_dense = counts > most_sparse
            if len(dense := np.flatnonzero(is_dense)):
                numbers[subspace] = np.where(is_dense, is_dense.cumsum() - 1, -1)
                found[subspace] = {
                    (*parents[key // per_axis], key % per_axis): int(counts[key]) for key in dense.tolist()
                }
        level = _next_level([each for each in level if each in found])
    del found[()]
    return found


def _members(lines: Ints, per_axis: int, numbers: dict[Subspace, Ints], subspace: Subspace) -> tuple[Ints, Ints]:
    """The rows in the subspace's dense units, and where each one's unit starts among the counters."""
    rows, offsets = np.arange(lines.shape[1]), np.zeros(lines.shape[1], dtype=np.int64)
    for depth, axis in enumerate(subspace, 1):
        units = numbers[subspace[:depth]][offsets + lines[axis, rows]]
        rows, offsets = rows[units >= 0], units[units >= 0] * per_axis
    return rows, offsets


def _next_level(level: list[Subspace]) -> list[Subspace]:
    known, last_axes, grown = set(level), defaultdict(list), []
    for subspace in level:
        last_axes[subspace[:-1]].append(subspace[-1])
    for candidate in ((*prefix, *pair) for prefix, axes in last_axes.items() for pair in combinations(axes, 2)):
        if known.issuperset(combinations(candidate, len(candidate) - 1)):
            grown.append(candidate)
            if len(grown) > MOST_SUBSPACES:
                break
    return grown


def clusters_of(found: dict[Subspace, dict[Unit, int]]) -> list[Cluster]:
    """Those of the most axes first, and then the largest."""
    covered = {
        (_without(subspace, place), _without(unit, place))
        for subspace, units in found.items()
        for unit in units
        for place in range(len(subspace))
    }
    clusters = [
        Cluster(subspace, units, sum(map(counts.__getitem__, units)), all((subspace, u) not in covered for u in units))
        for subspace, counts in found.items()
        for units in _connected(list(counts))
    ]
    return sorted(clusters, key=lambda cluster: (-len(cluster.subspace), -cluster.size))


def _without(items: tuple[int, ...], place: int) -> tuple[int, ...]:
    return items[:place] + items[place + 1 :]


def _connected(units: list[Unit]) -> Iterator[list[Unit]]:
    """Groups of units that share a face."""
    left = set(units)
    for group in ([unit] for unit in units if unit in left):
        left.remove(group[0])
        for unit in group:
            for place, step in product(range(len(unit)), (-1, 1)):
                if (beside := (*unit[:place], unit[place] + step, *unit[place + 1 :])) in left:
                    left.remove(beside)
                    group.append(beside)
        yield sorted(group)


def boxes_over(units: list[Unit]) -> list[list[range]]:
    """Grow a maximal box from each unit not yet covered, and then drop, smallest first, those that others cover."""
    inside, covers, boxes = set(units), dict.fromkeys(units, 0), []
    for unit in (each for each in units if not covers[each]):
        box = [range(at, at + 1) for at in unit]
        for place, side in product(range(len(unit)), (-1, 1)):
            edge = unit[place] + side
            while inside.issuperset(product(*box[:place], [edge], *box[place + 1 :])):
                box[place], edge = range(min(edge, box[place].start), max(edge + 1, box[place].stop)), edge + side
        boxes.append(box)
        for each in product(*box):
            covers[each] += 1
    for box in sorted(boxes, key=lambda each: np.prod(list(map(len, each)))):
        if all(covers[each] > 1 for each in product(*box)):
            boxes.remove(box)
            for each in product(*box):
                covers[each] -= 1
    return boxes
