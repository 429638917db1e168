"""Dividing clusters by splinter groups (Macnaughton-Smith et al., 1964). Among equals the lowest rows go first."""

import heapq
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.jit import inline, kernel, lanes, unsigned, where
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.memory import require_memory
from wekaclust.progress import track

_STRIP_ROWS = 128
_CELLS_PER_CALL = 1 << 27
_ROUNDING = 1e-12  # of the diameter; mean distances that differ by less count as equal


class _Cluster(NamedTuple):
    """The first two fields order the heap."""

    negative_diameter: float
    lowest_row: int
    rows: Ints  # ascending
    sums: Floats  # of each row's distances to the others


def divide(space: Space, data: Dataset) -> Dendrogram:
    """All the splits, as the merges that undo them."""
    matrix = _distance_matrix(space, data)
    waiting, pairs, diameters = [_surveyed(matrix, np.arange(len(data)))], [], []
    for _ in track(range(len(data) - 1), "Splitting"):
        cluster = heapq.heappop(waiting)
        parts = _split(matrix, cluster)
        pairs.append([rows.item(0) for rows in parts])
        diameters.append(-cluster.negative_diameter)
        for rows in (rows for rows in parts if len(rows) > 1):
            # Equal rows come off one by one, and measuring them again each time would take cubic time.
            part = _surveyed(matrix, rows) if diameters[-1] else _Cluster(-0.0, rows.item(0), rows, np.zeros(len(rows)))
            heapq.heappush(waiting, part)
    return Dendrogram.from_pairs(len(data), pairs[::-1], np.array(diameters[::-1], dtype=np.float64))


def _distance_matrix(space: Space, data: Dataset) -> Floats:
    count = len(data)
    require_memory(
        8 * count**2, f"the distance matrix of {count:,} rows", "Use a sample of the rows, or BisectingKMeans."
    )
    matrix = np.empty((count, count))
    for start in track(range(0, count, _STRIP_ROWS), "Distances"):
        strip = slice(start, start + _STRIP_ROWS)
        matrix[strip] = space.to_distances(space.reduced_distances(data.values[strip], data))
    return matrix


def _surveyed(matrix: Floats, rows: Ints) -> _Cluster:
    (sums, farthest), batch = np.zeros((2, len(rows))), 1 + _CELLS_PER_CALL // len(rows)
    for start in range(0, len(rows), batch):
        sources = rows[start : start + batch]
        _add_lines.run(5 * len(sources), matrix, sources, rows, sums, farthest)
    return _Cluster(-float(farthest.max()), rows.item(0), rows, sums)


def _split(matrix: Floats, cluster: _Cluster) -> tuple[Ints, Ints]:
    rows, work = cluster.rows, np.zeros((3, len(cluster.rows)))
    if len(rows) == 2:
        return rows[:1], rows[1:]
    margin, batch, size = -cluster.negative_diameter * _ROUNDING, 1 + _CELLS_PER_CALL // (4 * len(rows)), 0
    while _grow_splinter.run(8 * len(rows), matrix, rows, cluster.sums, work, margin, size, size + batch):
        size += batch
    has_left = work[0] > 0
    return rows[has_left], rows[~has_left]


@kernel
def _add_lines(matrix: Floats, sources: Ints, rows: Ints, sums: Floats, farthest: Floats) -> None:
    for place in range(len(sources)):
        line = matrix[sources[place]]
        for r in lanes(len(rows)):
            distance = line[unsigned(rows[r])]
            sums[r] += distance
            farthest[r] = where(distance > farthest[r], distance, farthest[r])


@kernel
def _grow_splinter(matrix: Floats, rows: Ints, sums: Floats, work: Floats, margin: float, start: int, stop: int) -> int:
    """From `start` rows to at most `stop`. Returns whether it may grow further."""
    departure, to_splinter, excess = work[0], work[1], work[2]  # a row's departure is infinite once it has left
    for size in range(start, min(stop, len(rows) - 1)):
        others = len(rows) - size - 1
        for r in lanes(len(rows)):
            excess[r] = (sums[r] - to_splinter[r]) / others - to_splinter[r] / max(1, size) - departure[r]
        largest = excess[excess.argmax()]
        if size > 0 and largest <= margin:
            return 0
        place = _first_reaching(excess, largest - margin)
        departure[place], line = np.inf, matrix[rows[place]]
        for r in lanes(len(rows)):
            to_splinter[r] += line[unsigned(rows[r])]
    return int(stop < len(rows) - 1)


@inline
def _first_reaching(values: Floats, level: float) -> int:
    """Spoils the values."""
    for r in lanes(len(values)):
        values[r] = where(values[r] < level, values[r], level)
    return int(values.argmax())
