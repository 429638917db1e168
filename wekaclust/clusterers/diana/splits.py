"""Dividing clusters by splinter groups (Macnaughton-Smith et al., 1964). Among equals the lowest rows go first."""

import heapq
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import require_matrix, strips
from wekaclust.geometry.space import Space
from wekaclust.jit import inline, kernel, lanes, unsigned, where
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.progress import track
from wekaclust.work import call_size, spans

_ROUNDING = 1e-12  # of the diameter; mean distances that differ by less count as equal
_OPERATIONS_PER_CELL = 8  # what fetching a scattered cell of the matrix costs, in additions
_HAS_LEFT, _TO_SPLINTER, _EXCESS = range(3)  # the lines of a splinter group's state


class _Cluster(NamedTuple):
    """The first two fields order the heap, so that the widest cluster is split first."""

    negative_diameter: float
    lowest_row: int
    rows: Ints  # ascending
    sums: Floats  # of each row's distances to the others


def divide(space: Space, data: Dataset) -> Dendrogram:
    """All the splits, as the merges that undo them."""
    matrix = _distance_matrix(space, data)
    waiting = [_measure_cluster(matrix, np.arange(len(data)))]
    pairs = []
    diameters = []
    for _ in track(range(len(data) - 1), "Splitting"):
        cluster = heapq.heappop(waiting)
        diameter = -cluster.negative_diameter
        splinter, rest = _split(matrix, cluster)
        pairs.append((splinter.item(0), rest.item(0)))
        diameters.append(diameter)
        for rows in (splinter, rest):
            if len(rows) == 1:
                continue
            if diameter == 0:  # equal rows come off one by one, and measuring them each time would take cubic time
                part = _Cluster(-0.0, rows.item(0), rows, np.zeros(len(rows)))
            else:
                part = _measure_cluster(matrix, rows)
            heapq.heappush(waiting, part)
    return Dendrogram.from_pairs(len(data), pairs[::-1], np.array(diameters[::-1], dtype=np.float64))


def _distance_matrix(space: Space, data: Dataset) -> Floats:
    """The whole square, not half of it, because every step reads whole lines."""
    count = len(data)
    require_matrix(count, count**2, "Use a sample of the rows, or BisectingKMeans.")
    matrix = np.empty((count, count))
    for span, strip in strips(space, data):
        matrix[span] = strip
    return matrix


def _measure_cluster(matrix: Floats, rows: Ints) -> _Cluster:
    sums = np.zeros(len(rows))
    farthest = np.zeros(len(rows))
    for span in spans(len(rows), call_size(_OPERATIONS_PER_CELL * len(rows))):
        sources = rows[span]
        _add_lines.run(5 * len(sources), matrix, sources, rows, sums, farthest)
    return _Cluster(-float(farthest.max()), rows.item(0), rows, sums)


def _split(matrix: Floats, cluster: _Cluster) -> tuple[Ints, Ints]:
    """The rows of the splinter group, and the rest."""
    rows = cluster.rows
    if len(rows) == 2:
        return rows[:1], rows[1:]
    margin = -cluster.negative_diameter * _ROUNDING
    state = np.zeros((3, len(rows)))
    moves_per_call = call_size(4 * _OPERATIONS_PER_CELL * len(rows))  # a move makes about four passes over the rows
    for sizes in spans(len(rows) - 1, moves_per_call):
        may_grow = _grow_splinter.run(8 * len(rows), matrix, rows, cluster.sums, state, margin, sizes.start, sizes.stop)
        if not may_grow:
            break
    has_left = state[_HAS_LEFT] > 0
    return rows[has_left], rows[~has_left]


@kernel
def _add_lines(matrix: Floats, sources: Ints, rows: Ints, sums: Floats, farthest: Floats) -> None:
    """Enter the distances from each source into the rows' sums and maxima."""
    for place in range(len(sources)):
        line = matrix[sources[place]]
        for r in lanes(len(rows)):
            distance = line[unsigned(rows[r])]
            sums[r] += distance
            farthest[r] = where(distance > farthest[r], distance, farthest[r])


@kernel
def _grow_splinter(
    matrix: Floats, rows: Ints, sums: Floats, state: Floats, margin: float, start: int, stop: int
) -> int:
    """Grow the splinter group from `start` rows to at most `stop`. Returns 0 once no row wants to join it."""
    has_left = state[_HAS_LEFT]  # 0 or infinity, so that subtracting it rules a row out
    to_splinter = state[_TO_SPLINTER]  # the sum of a row's distances to the group
    excess = state[_EXCESS]  # by how much it is farther from the rest than from the group, on average
    for size in range(start, stop):
        others = len(rows) - size - 1
        for r in lanes(len(rows)):
            mean_to_rest = (sums[r] - to_splinter[r]) / others
            mean_to_splinter = to_splinter[r] / max(1, size)
            excess[r] = mean_to_rest - mean_to_splinter - has_left[r]
        largest = excess[excess.argmax()]
        if size > 0 and largest <= margin:
            return 0
        place = _first_reaching(excess, largest - margin)
        has_left[place] = np.inf
        line = matrix[rows[place]]
        for r in lanes(len(rows)):
            to_splinter[r] += line[unsigned(rows[r])]
    return 1


@inline
def _first_reaching(values: Floats, level: float) -> int:
    """The place of the first value that is at least the level. The values are overwritten."""
    for r in lanes(len(values)):
        values[r] = where(values[r] < level, values[r], level)
    return int(values.argmax())
