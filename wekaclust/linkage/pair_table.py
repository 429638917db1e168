"""A table with a value for each pair of clusters."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import fill_condensed, pair_count, pair_offsets, require_matrix
from wekaclust.geometry.space import Space
from wekaclust.jit import kernel, lanes, prefetch, unsigned, where

_READ, _TAKE, _WRITE = range(3)
_AHEAD = 32  # how many cells of a column are on their way from memory


def require_tables(count: int, tables: int = 1) -> None:
    advice = "Use -L SINGLE, which needs none, a sample of the rows, or SimpleKMeans."
    require_matrix(count, tables * pair_count(count), advice)


class _Transfer(NamedTuple):
    """One cluster's pairs, on their way into or out of the table."""

    request: Ints  # what to do, the cluster, how many others, and how many of them have lower ids
    others: Ints
    values: Floats
    places: Ints


class PairTable:
    """Half of a symmetric matrix. A cluster's *line* holds its pairs with the clusters of higher ids."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.offsets = pair_offsets(count)
        self.cells = np.empty(pair_count(count))
        # Nothing in a line is below its floor, which is corrected only when it is the lowest of all.
        self._floors = np.append(np.full(count - 1, -np.inf), np.inf)
        others, places = np.zeros((2, count + _AHEAD), dtype=np.int64)
        self._transfer = _Transfer(np.zeros(4, dtype=np.int64), others, np.zeros(count), places)
        self._move = _move.bind(8 + count // 50, self.cells.reshape(-1, 1), self.offsets, self._floors, self._transfer)

    @classmethod
    def of_lines(cls, count: int, lines: Iterable[Floats]) -> "PairTable":
        table = cls(count)
        for cluster, line in enumerate(lines):
            table.line(cluster)[:] = line
        return table

    @classmethod
    def of_distances(cls, space: Space, data: Dataset) -> "PairTable":
        table = cls(len(data))
        fill_condensed(space, data, table.cells)
        return table

    def line(self, cluster: int) -> Floats:
        offset = self.offsets.item(cluster)
        return self.cells[offset + cluster + 1 : offset + self.count]

    def value(self, first: int, second: int) -> float:
        return self.cells.item(self.offsets[first] + second)

    def read(self, cluster: int, others: Ints) -> Floats:
        """`others` ascend, here and below."""
        return self._run(_READ, cluster, others).copy()

    def take(self, cluster: int, others: Ints) -> Floats:
        """Read these pairs, and hide them and the cluster's line from `least`."""
        self._floors[cluster] = np.inf
        return self._run(_TAKE, cluster, others).copy()

    def hide(self, first: int, second: int) -> None:
        self.cells[self.offsets[first] + second] = np.inf

    def write(self, cluster: int, others: Ints, values: Floats) -> None:
        self._transfer.values[: len(values)] = values
        self._run(_WRITE, cluster, others)
        self._floors[cluster] = values[others.searchsorted(cluster) :].min(initial=np.inf)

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

    def _run(self, action: int, cluster: int, others: Ints) -> Floats:
        self._transfer.request[:] = action, cluster, len(others), others.searchsorted(cluster)
        self._transfer.others[: len(others)] = others
        self._move()
        return self._transfer.values[: len(others)]


@kernel
def _move(cells: Floats, offsets: Ints, floors: Floats, transfer: _Transfer) -> None:
    """The pairs with lower ids lie in a column, each in a cache line of its own, which is where the time goes."""
    request, others, values, places = transfer
    action, cluster, count, lower = request[0], request[1], request[2], request[3]
    for r in lanes(lower):
        places[r] = offsets[unsigned(others[r])] + cluster
    upcoming, higher, higher_values, offset = places[_AHEAD:], others[lower:], values[lower:], offsets[cluster]
    if action == _WRITE:
        for r in lanes(lower):
            prefetch(cells, upcoming[r])
            cells[unsigned(places[r]), 0] = values[r]
            floor = floors[unsigned(others[r])]
            floors[unsigned(others[r])] = where(values[r] < floor, values[r], floor)
        for r in lanes(count - lower):
            cells[unsigned(offset + higher[r]), 0] = higher_values[r]
    else:
        for r in lanes(lower):
            prefetch(cells, upcoming[r])
            values[r] = cells[unsigned(places[r]), 0]
            if action == _TAKE:
                cells[unsigned(places[r]), 0] = np.inf
        for r in lanes(count - lower):
            higher_values[r] = cells[unsigned(offset + higher[r]), 0]
