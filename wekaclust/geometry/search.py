"""Searches from many points, on all cores. They are quickest for points in a tree's order, such as `tree.points`."""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import Axes, to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.walk import Found, Radii, Walk, count_below, gather, keep_closest
from wekaclust.jit import kernel
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

NO_ROW = -1
OPERATIONS_PER_ROUND = 1 << 31  # well under a second, so that Ctrl-C is seen
_PAIRS_AT_ONCE = 1 << 20
_BITS_OF_INFINITY = 0x7FF << 52


class Pairs(NamedTuple):
    """Some points, by number, each repeated beside every row that is near it."""

    points: Ints
    rows: Ints
    reduced: Floats


def reduced_radius(axes: Axes, radius: float, *, inclusive: bool) -> float:
    """The least total that lies outside the radius. Squaring the radius would misjudge rows on the boundary."""

    def total_of(bits: int) -> float:
        return struct.unpack("d", struct.pack("q", bits))[0]

    def is_outside(bits: int) -> bool:
        distance = to_distance(axes, total_of(bits))
        return distance > radius if inclusive else distance >= radius

    # Doubles are ordered as their bits are.
    return total_of(bisect_left(range(_BITS_OF_INFINITY), True, key=is_outside))


def count_within(tree: KDTree, points: Floats, cap: float, enough: int) -> Ints:
    """For each point, how many rows have a total below the cap. Counting stops at `enough`."""
    counts = np.empty(len(points), dtype=np.int64)
    for spans in _rounds(tree, len(points), enough, "Counting neighbours"):
        parts = ((points[span], counts[span]) for span in spans)
        run_all([_count.bind(tree.steps(len(part[0])), tree, Walk.through(tree), cap, enough, *part) for part in parts])
    return counts


def nearest(tree: KDTree, points: Floats, count: int, cap: float = np.inf) -> Iterator[tuple[slice, Ints, Floats]]:
    """For one span of the points after another: the `count` nearest rows below the cap, and their totals.

    Both are points x `count`, with the farthest first and the rest in no order. Of equals the earlier rows are taken.
    Where there are too few, `NO_ROW` and the cap fill in.
    """
    for spans in _rounds(tree, len(points), 4 * count, "Finding nearest rows"):
        results, tasks = [], []
        for span in spans:
            shape = (span.stop - span.start, count)
            rows, totals = np.full(shape, NO_ROW), np.full(shape, cap)
            steps = tree.steps(len(rows)) + 3 * rows.size
            tasks.append(_find_closest.bind(steps, tree, Walk.through(tree), points[span], rows, totals))
            results.append((span, rows, totals))
        run_all(tasks)
        yield from results


def kth_nearest(tree: KDTree, points: Floats, k: int, cap: float = np.inf) -> tuple[Ints, Floats]:
    """Each point's k-th nearest row and its total, or `NO_ROW` and infinity if fewer than k lie below the cap."""
    kth_rows, kth_totals = np.full(len(points), NO_ROW), np.full(len(points), np.inf)
    if k <= len(tree.rows):
        for span, rows, totals in nearest(tree, points, k, cap):
            kth_rows[span], kth_totals[span] = rows[:, 0], np.where(rows[:, 0] == NO_ROW, np.inf, totals[:, 0])
    return kth_rows, kth_totals


def pairs_within(tree: KDTree, points: Floats, cap: float, among: Bools | None = None) -> Iterator[Pairs]:
    """Every point with every row below the cap, a batch at a time. One batch has all the pairs of its points.

    `among` marks the rows that may be found.
    """
    caps = Radii.of(tree, cap, None if among is None else among[tree.rows])
    for spans in _rounds(tree, len(points), 0, "Listing neighbours"):
        jobs = [(np.arange(span.start, span.stop), Found.with_room(len(tree.rows) + _PAIRS_AT_ONCE)) for span in spans]
        while jobs:
            sizes = [np.zeros(len(numbers), dtype=np.int64) for numbers, _ in jobs]
            tasks = [
                _list.bind(tree.steps(len(each)), tree, Walk.through(tree), points[numbers], caps, found, each)
                for (numbers, found), each in zip(jobs, sizes, strict=True)
            ]
            unfinished = []
            for (numbers, found), each, done in zip(jobs, sizes, run_all(tasks), strict=True):
                end = each.sum()
                yield Pairs(numbers.repeat(each), tree.rows[found.places[:end]], found.reduced[:end].copy())
                if done < len(numbers):
                    unfinished.append((numbers[done:], found))
            jobs = unfinished


def _rounds(tree: KDTree, count: int, found: int, label: str) -> Iterator[list[slice]]:
    """Cut the points into rounds, and each round into a span for each thread."""
    operations = tree.operations(found)
    size = max(8, OPERATIONS_PER_ROUND // operations)
    for first in track(range(0, count, size), label):
        length = min(size, count - first)
        yield [slice(first + start, first + stop) for start, stop in shares(length, length * operations)]


@kernel
def _count(tree: KDTree, walk: Walk, cap: float, enough: int, points: Floats, counts: Ints) -> None:
    for number in range(len(points)):
        counts[number] = count_below(tree, walk, points[number], cap, enough)


@kernel
def _find_closest(tree: KDTree, walk: Walk, points: Floats, rows: Ints, totals: Floats) -> None:
    for number in range(len(points)):
        keep_closest(tree, walk, points[number], rows[number], totals[number])


@kernel
def _list(tree: KDTree, walk: Walk, points: Floats, caps: Radii, found: Found, sizes: Ints) -> int:
    """Return how many points were dealt with before the room might have run out."""
    end = 0
    for number in range(len(points)):
        if end + len(tree.rows) > len(found.places):
            return number
        sizes[number] = gather(tree, walk, points[number], 0.0, caps, found, end) - end
        end += sizes[number]
    return len(points)
