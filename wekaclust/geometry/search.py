"""Searches from many points, on all cores. They are quickest for points in a tree's order, such as `tree.points`.

Their `radius` is the reduced distance that `reduced_radius` gives, and find rows strictly below it.
"""

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.geometry.blocks import Axes, to_distance
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.walk import Found, Radii, Walk, count_below, gather, keep_closest
from wekaclust.jit import Task, kernel
from wekaclust.work import buffer_rows, calls, run_shared_calls, share_out

NO_ROW = -1
FEWEST_SEARCHES = 8  # in one call, so that even very slow searches are shared among the cores
_BITS_OF_INFINITY = 0x7FF << 52


class Pairs(NamedTuple):
    """Some points, by number, each repeated beside every row that is near it."""

    points: Ints
    rows: Ints
    reduced: Floats


def reduced_radius(axes: Axes, radius: float, *, inclusive: bool) -> float:
    """The least reduced distance outside the radius. Squaring the radius would misjudge rows on the boundary."""

    def double_of(bits: int) -> float:
        return struct.unpack("d", struct.pack("q", bits))[0]

    def is_outside(bits: int) -> bool:
        distance = to_distance(axes, double_of(bits))
        return distance > radius if inclusive else distance >= radius

    # Doubles are ordered as their bits are.
    return double_of(bisect_left(range(_BITS_OF_INFINITY), True, key=is_outside))


def count_within(tree: KDTree, points: Floats, radius: float, enough: int) -> Ints:
    """For each point, how many rows lie within the radius. Counting stops at `enough`."""
    counts = np.empty(len(points), dtype=np.int64)

    def task_for(share: slice) -> Task:
        steps = tree.steps(share.stop - share.start)
        return _count.bind(steps, tree, Walk.through(tree), radius, enough, points[share], counts[share])

    run_shared_calls(len(points), tree.operations(enough), "Counting neighbours", task_for, FEWEST_SEARCHES)
    return counts


def nearest(tree: KDTree, points: Floats, count: int, radius: float = np.inf) -> Iterator[tuple[slice, Ints, Floats]]:
    """For one span of the points after another: the `count` nearest rows within the radius, and reduced distances.

    Both are points x `count`, with the farthest first and the rest in no order. Of equals the earlier rows are taken.
    Where there are too few, `NO_ROW` and `radius` fill in.
    """
    operations = tree.operations(4 * count)

    def task_for(share: slice) -> Callable[[], tuple[slice, Ints, Floats]]:
        shape = (share.stop - share.start, count)
        rows = np.full(shape, NO_ROW)
        reduced = np.full(shape, radius)
        steps = tree.steps(len(rows)) + 3 * rows.size
        search = _find_closest.bind(steps, tree, Walk.through(tree), points[share], rows, reduced)

        def run() -> tuple[slice, Ints, Floats]:
            search()
            return share, rows, reduced

        return run

    for span in calls(len(points), operations, "Finding nearest rows", FEWEST_SEARCHES):
        yield from share_out(span, operations, task_for)


def kth_nearest(tree: KDTree, points: Floats, k: int, radius: float = np.inf) -> tuple[Ints, Floats]:
    """Each point's k-th nearest row and reduced distance, or `NO_ROW` and infinity if the radius holds fewer."""
    kth_rows = np.full(len(points), NO_ROW)
    kth_reduced = np.full(len(points), np.inf)
    if k <= len(tree.rows):
        for span, rows, reduced in nearest(tree, points, k, radius):
            kth_rows[span] = rows[:, 0]
            kth_reduced[span] = np.where(rows[:, 0] == NO_ROW, np.inf, reduced[:, 0])
    return kth_rows, kth_reduced


def pairs_within(tree: KDTree, points: Floats, radius: float, among: Bools | None = None) -> Iterator[Pairs]:
    """Every point with every row within the radius, a batch at a time. One batch has all the pairs of its points.

    `among` marks the rows that may be found.
    """
    points = np.ascontiguousarray(points)
    radii = Radii.of(tree, radius, None if among is None else among[tree.rows])
    operations = tree.operations(0)

    def task_for(share: slice) -> Callable[[], tuple[Pairs, slice]]:
        found = Found.with_room(len(tree.rows) + buffer_rows(1))
        sizes = np.zeros(share.stop - share.start, dtype=np.int64)
        search = _list.bind(tree.steps(len(sizes)), tree, Walk.through(tree), points[share], radii, found, sizes)

        def run() -> tuple[Pairs, slice]:
            """The pairs that the buffer had room for, and the points that are left."""
            done = search()
            end = sizes.sum()
            numbers = np.arange(share.start, share.stop).repeat(sizes)
            pairs = Pairs(numbers, tree.rows[found.places[:end]], found.reduced[:end])
            return pairs, slice(share.start + done, share.stop)

        return run

    for span in calls(len(points), operations, "Listing neighbours", FEWEST_SEARCHES):
        waiting = [span]
        while waiting:
            for pairs, rest in share_out(waiting.pop(), operations, task_for):
                yield pairs
                if rest.start < rest.stop:
                    waiting.append(rest)


@kernel
def _count(tree: KDTree, walk: Walk, radius: float, enough: int, points: Floats, counts: Ints) -> None:
    for number in range(len(points)):
        counts[number] = count_below(tree, walk, points[number], radius, enough)


@kernel
def _find_closest(tree: KDTree, walk: Walk, points: Floats, rows: Ints, reduced: Floats) -> None:
    for number in range(len(points)):
        keep_closest(tree, walk, points[number], rows[number], reduced[number])


@kernel
def _list(tree: KDTree, walk: Walk, points: Floats, radii: Radii, found: Found, sizes: Ints) -> int:
    """List each point's neighbours while `found` surely has room, and return how many points that was."""
    end = 0
    for number in range(len(points)):
        if end + len(tree.rows) > len(found.places):
            return number
        sizes[number] = gather(tree, walk, points[number], 0.0, radii, found, end) - end
        end += sizes[number]
    return len(points)
