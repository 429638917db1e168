"""Distances between all pairs of rows, and a table with a value for each pair of clusters."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.distance.blocks import MINKOWSKI, Axes, finish
from wekaclust.distance.space import Space
from wekaclust.jit import kernel, lanes
from wekaclust.memory import require_memory
from wekaclust.progress import track

_STRIP_CELLS = 1 << 19
_LOWEST_STRIP = 32  # fewer rows would not repay loading the others


def later_distances(space: Space, data: Dataset, rows: Ints | None = None) -> Iterator[Floats]:
    """For each of the rows in turn, its distances to those that follow it."""
    rows = np.arange(len(data)) if rows is None else rows
    height = max(_LOWEST_STRIP, _STRIP_CELLS // len(rows))
    for start in track(range(0, len(rows), height), "Distances"):
        strip = finished(space, space.totals(data.values[rows[start : start + height]], data, rows[start:]))
        for place, line in enumerate(strip):
            yield line[place + 1 :]


def finished(space: Space, totals: Floats) -> Floats:
    """Distances from totals. numpy has no power with the C library's bits, so that root is taken in a kernel."""
    if space.axes.metric != MINKOWSKI:
        return space.finish(totals)
    distances = totals.copy()
    _finish_all.run(totals.size // 4, space.axes, distances.reshape(-1))
    return distances


@kernel
def _finish_all(axes: Axes, totals: Floats) -> None:
    for r in lanes(len(totals)):
        totals[r] = finish(axes, totals[r])


def pair_count(count: Any) -> Any:
    return count * (count - 1) // 2


def pair_offsets(count: int) -> Ints:
    """In the order (0, 1), (0, 2) ... (1, 2) ..., the pair i < j has the place `offsets[i] + j`."""
    rows = np.arange(count)
    return pair_count(count) - pair_count(count - rows) - rows - 1


def require_tables(count: int, tables: int = 1) -> None:
    advice = "Use -L SINGLE, which needs none, a sample of the rows, or SimpleKMeans."
    require_memory(8 * tables * pair_count(count), f"the distance matrix of {count:,} rows", advice)


class PairTable:
    """Half of a symmetric matrix. A cluster's *line* holds its pairs with the clusters of higher ids."""

    def __init__(self, count: int, lines: Iterable[Floats]) -> None:
        self.count = count
        self.offsets = pair_offsets(count)
        self.cells = np.empty(pair_count(count))
        self._floors = np.full(count, np.inf)  # nothing in a line is lower; corrected only when it is the lowest
        for cluster, line in enumerate(lines):
            self.line(cluster)[:] = line
            self._floors[cluster] = line.min(initial=np.inf)

    def line(self, cluster: int) -> Floats:
        offset = self.offsets.item(cluster)
        return self.cells[offset + cluster + 1 : offset + self.count]

    def value(self, first: int, second: int) -> float:
        return self.cells.item(self.offsets[first] + second)

    def read(self, cluster: int, others: Ints) -> Floats:
        """`others` ascend, here and below."""
        return self.cells.take(self._places(cluster, others))

    def write(self, cluster: int, others: Ints, values: Floats) -> None:
        self.cells[self._places(cluster, others)] = values
        lower = others[: others.searchsorted(cluster)]
        self._floors[lower] = np.minimum(self._floors.take(lower), values[: len(lower)])
        self._floors[cluster] = values[len(lower) :].min(initial=np.inf)

    def remove(self, cluster: int, others: Ints) -> None:
        """Hide the cluster's pairs from `least`."""
        self.cells[self.offsets.take(others[: others.searchsorted(cluster)]) + cluster] = np.inf
        self._floors[cluster] = np.inf

    def least(self) -> tuple[int, int, float]:
        """The pair of least value, and that value. Among equals, the lowest first id and then the lowest second."""
        while True:
            first = int(self._floors.argmin())
            if (floor := self._floors.item(first)) == np.inf:
                return first, first, floor
            line = self.line(first)
            place = int(line.argmin())
            if (value := line.item(place)) == floor:
                return first, first + 1 + place, value
            self._floors[first] = value

    def _places(self, cluster: int, others: Ints) -> Ints:
        split = others.searchsorted(cluster)
        places = others + self.offsets[cluster]
        np.add(self.offsets.take(others[:split]), cluster, out=places[:split])
        return places
