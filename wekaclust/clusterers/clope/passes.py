"""CLOPE's clusters and the passes that fill them.

Each item lists the clusters that hold it. No item is in more clusters than rows, so memory follows the number of
values in the data, however many items and clusters there are.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.clope.items import Baskets
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.jit import inline, kernel, lanes, power, unsigned
from wekaclust.progress import track

_ROWS_PER_CALL = 512


class Histograms(NamedTuple):
    """Item i is in the clusters `holders[starts[i]:ends[i]]`, as often as `counts` says at the same places."""

    sizes: Ints  # rows in each cluster
    areas: Ints  # occurrences of items
    widths: Ints  # distinct items
    starts: Ints
    ends: Ints
    holders: Ints
    counts: Ints

    def trimmed(self, cluster_count: int) -> "Histograms":
        lengths = self.ends - self.starts
        ends = lengths.cumsum()
        kept = np.repeat(self.ends - ends, lengths) + np.arange(ends[-1])
        sizes, areas, widths = (each[:cluster_count].copy() for each in (self.sizes, self.areas, self.widths))
        return Histograms(sizes, areas, widths, ends - lengths, ends, self.holders[kept], self.counts[kept])


class _Scratch(NamedTuple):
    powers: Floats  # of every width, to the repulsion
    profits: Floats  # of each cluster
    shared: Ints  # how many of the row's items each cluster has; 0 between rows
    span: Ints  # the first row of this call, and the one after its last


def cluster(baskets: Baskets, item_count: int, repulsion: float) -> tuple[Histograms, Ints]:
    """Place every row, and then take each out and place it again, once."""
    row_count, occurrences = len(baskets.starts) - 1, np.bincount(baskets.items, minlength=item_count)
    sizes, areas, widths = np.zeros((3, 2 * row_count), dtype=np.int64)  # each placing may start a cluster
    holders, counts = np.zeros((2, len(baskets.items)), dtype=np.int64)
    starts = occurrences.cumsum() - occurrences
    histograms = Histograms(sizes, areas, widths, starts, starts.copy(), holders, counts)
    labels, started = np.full(row_count, UNCLUSTERED), np.zeros(1, dtype=np.int64)
    scratch = _scratch(histograms, baskets, item_count, repulsion)
    place = _place_rows.bind(_steps(baskets), histograms, scratch, baskets, labels, started)
    for start in track([*range(0, row_count, _ROWS_PER_CALL)] * 2, "CLOPE"):
        scratch.span[:] = start, min(start + _ROWS_PER_CALL, row_count)
        place()
    return histograms.trimmed(started[0]), labels


def best_clusters(histograms: Histograms, baskets: Baskets, repulsion: float) -> Ints:
    """For each row, the cluster whose profit it would raise most."""
    labels = np.zeros(len(baskets.starts) - 1, dtype=np.int64)
    scratch = _scratch(histograms, baskets, int(histograms.widths.max()), repulsion)
    with np.errstate(all="ignore"):
        scratch.profits[:] = [_profit(histograms, scratch, each) for each in range(len(histograms.sizes))]
    choose = _choose_clusters.bind(_steps(baskets), histograms, scratch, baskets, labels)
    for start in track(range(0, len(labels), _ROWS_PER_CALL), "Assigning rows"):
        scratch.span[:] = start, min(start + _ROWS_PER_CALL, len(labels))
        choose()
    return labels


def _scratch(histograms: Histograms, baskets: Baskets, widest: int, repulsion: float) -> _Scratch:
    powers = power(np.arange(widest + np.diff(baskets.starts).max(initial=0) + 1.0), repulsion)
    count = len(histograms.sizes)
    return _Scratch(powers, np.zeros(count), np.zeros(count, dtype=np.int64), np.zeros(2, dtype=np.int64))


def _steps(baskets: Baskets) -> int:
    return 20 * len(baskets.items) + 100 * len(baskets.starts)


@kernel
def _place_rows(histograms: Histograms, scratch: _Scratch, baskets: Baskets, labels: Ints, started: Ints) -> None:
    for row in range(scratch.span[0], scratch.span[1]):
        items = baskets.items[baskets.starts[row] : baskets.starts[row + 1]]
        if labels[row] != UNCLUSTERED:
            _count_row(histograms, scratch, items, labels[row], -1)
        best = _best_cluster(histograms, scratch, items, started[0], len(items) / scratch.powers[len(items)])
        if best == UNCLUSTERED:
            best = started[0]
            started[0] += 1
        _count_row(histograms, scratch, items, best, 1)
        labels[row] = best


@kernel
def _choose_clusters(histograms: Histograms, scratch: _Scratch, baskets: Baskets, labels: Ints) -> None:
    for row in range(scratch.span[0], scratch.span[1]):
        items = baskets.items[baskets.starts[row] : baskets.starts[row + 1]]
        labels[row] = _best_cluster(histograms, scratch, items, len(histograms.sizes), -math.inf)


@inline
def _best_cluster(histograms: Histograms, scratch: _Scratch, items: Ints, count: int, to_beat: float) -> int:
    """The first cluster with the highest gain, if that is above `to_beat`."""
    shared, best = scratch.shared, UNCLUSTERED
    for item in items:
        for holder in histograms.holders[histograms.starts[item] : histograms.ends[item]]:
            shared[unsigned(holder)] += 1
    for each in range(count):
        width = unsigned(histograms.widths[each] + len(items) - shared[each])
        profit = (histograms.areas[each] + len(items)) * (histograms.sizes[each] + 1) / scratch.powers[width]
        if profit - scratch.profits[each] > to_beat:
            best, to_beat = each, profit - scratch.profits[each]
    for each in lanes(count):
        shared[each] = 0
    return best


@inline
def _count_row(histograms: Histograms, scratch: _Scratch, items: Ints, cluster: int, change: int) -> None:
    sizes, areas, widths, starts, ends, holders, counts = histograms
    for item in items:
        place, end = starts[item], ends[item]
        while place < end and holders[unsigned(place)] != cluster:
            place += 1
        if place == end:
            holders[place], counts[place], ends[item] = cluster, 0, end + 1
            widths[cluster] += 1
        counts[place] += change
        if counts[place] == 0:
            holders[place], counts[place], ends[item] = holders[end - 1], counts[end - 1], end - 1
            widths[cluster] -= 1
    sizes[cluster] += change
    areas[cluster] += change * len(items)
    scratch.profits[cluster] = _profit(histograms, scratch, cluster)


@inline
def _profit(histograms: Histograms, scratch: _Scratch, cluster: int) -> float:
    """An emptied cluster's is infinite, so that no row gains by joining it."""
    size = histograms.sizes[cluster]
    return histograms.areas[cluster] * size / scratch.powers[histograms.widths[cluster]] if size else math.inf
