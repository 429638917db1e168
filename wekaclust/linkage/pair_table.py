"""A table with a value for each pair of clusters, which finds its least value quickly."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import fill_condensed, pair_count, pair_offsets
from wekaclust.geometry.space import Space
from wekaclust.jit import distinct, kernel, lanes, prefetch, unsigned, where

_READ, _TAKE, _WRITE = range(3)
_ACTION, _CLUSTER, _OTHER_COUNT, _LOWER_COUNT = range(4)  # the fields of a request
_PREFETCH_AHEAD = 32  # how many cells of a column are on their way from memory


class _Transfer(NamedTuple):
    """One cluster's pairs on their way into or out of the table.

    The kernel is bound to these arrays once, because binding it anew would cost more than most transfers.
    """

    request: Ints  # what to do, the cluster, how many others there are, and how many of them have lower ids
    others: Ints
    values: Floats
    places: Ints  # scratch space


class PairTable:
    """Half of a symmetric matrix. A cluster's *line* holds its pairs with the clusters of higher ids.

    Every array of `others` must ascend.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self.offsets = pair_offsets(count)
        self.cells = np.empty(pair_count(count))
        # Nothing in a line is below its bound. A bound is made exact only when it is the lowest of all.
        self._lower_bounds = np.full(count, -np.inf)
        self._lower_bounds[-1] = np.inf  # the last line is empty
        self._transfer = _Transfer(
            request=np.zeros(4, dtype=np.int64),
            others=np.zeros(count, dtype=np.int64),
            values=np.zeros(count),
            places=np.zeros(count + _PREFETCH_AHEAD, dtype=np.int64),
        )
        cell_rows = self.cells.reshape(-1, 1)  # `prefetch` takes a row of a matrix
        self._move = _move.bind(8 + count // 50, cell_rows, self.offsets, self._lower_bounds, self._transfer)

    @classmethod
    def of_lines(cls, count: int, lines: Iterable[Floats]) -> "PairTable":
        table = cls(count)
        for cluster, line in enumerate(lines):
            table.line(cluster)[:] = line
        return table

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "PairTable":
        lines = (line[row + 1 :] for row, line in enumerate(matrix))
        return cls.of_lines(len(matrix), lines)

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
        return self._run(_READ, cluster, others).copy()

    def take(self, cluster: int, others: Ints) -> Floats:
        """Read these pairs, and hide them and the cluster's line from `least`."""
        self._lower_bounds[cluster] = np.inf
        return self._run(_TAKE, cluster, others).copy()

    def hide(self, first: int, second: int) -> None:
        self.cells[self.offsets[first] + second] = np.inf

    def write(self, cluster: int, others: Ints, values: Floats) -> None:
        self._transfer.values[: len(values)] = values
        self._run(_WRITE, cluster, others)
        own_line = values[others.searchsorted(cluster) :]
        self._lower_bounds[cluster] = own_line.min(initial=np.inf)

    def least(self) -> tuple[int, int, float]:
        """The pair of least value, and that value. Among equals, the lowest first id and then the lowest second."""
        while True:
            first = int(self._lower_bounds.argmin())
            bound = self._lower_bounds.item(first)
            if bound == np.inf:  # no pair is left
                return first, first, bound
            line = self.line(first)
            place = int(line.argmin())
            value = line.item(place)
            if value == bound:
                return first, first + 1 + place, value
            self._lower_bounds[first] = value

    def _run(self, action: int, cluster: int, others: Ints) -> Floats:
        self._transfer.request[:] = (action, cluster, len(others), others.searchsorted(cluster))
        self._transfer.others[: len(others)] = others
        self._move()
        return self._transfer.values[: len(others)]


@kernel
def _move(cells: Floats, offsets: Ints, lower_bounds: Floats, transfer: _Transfer) -> None:
    """Carry out a request.

    The pairs with lower ids lie in a column, each in a cache line of its own, so they are prefetched.
    """
    request, others, values, places = transfer
    action = request[_ACTION]
    cluster = request[_CLUSTER]
    lower_count = request[_LOWER_COUNT]
    higher_count = request[_OTHER_COUNT] - lower_count
    for r in lanes(lower_count):
        places[r] = offsets[unsigned(others[r])] + cluster
    upcoming = places[_PREFETCH_AHEAD:]
    higher = others[lower_count:]
    higher_values = values[lower_count:]
    offset = offsets[cluster]
    if action == _WRITE:
        for r in lanes(lower_count):
            prefetch(cells, upcoming[r])
            cells[unsigned(places[r]), 0] = values[r]
            bound = lower_bounds[unsigned(distinct(others[r]))]
            lower_bounds[unsigned(distinct(others[r]))] = where(values[r] < bound, values[r], bound)
        for r in lanes(higher_count):
            cells[unsigned(offset + higher[r]), 0] = higher_values[r]
    else:
        for r in lanes(lower_count):
            prefetch(cells, upcoming[r])
            values[r] = cells[unsigned(distinct(places[r])), 0]
            if action == _TAKE:
                cells[unsigned(distinct(places[r])), 0] = np.inf
        for r in lanes(higher_count):
            higher_values[r] = cells[unsigned(offset + higher[r]), 0]
