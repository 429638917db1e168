"""CLOPE's clusters and the passes that fill them.

A cluster is a histogram of its rows' items. Its profit is area * rows / width ** repulsion, so it gains most from rows
that bring few new items.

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
from wekaclust.work import call_size, calls, spans

# At worst every row starts a cluster, but real data comes nowhere near. So the estimate of a row's cost stops here.
_MOST_OPERATIONS_PER_ROW = 1 << 21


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
        """A copy without the room that was kept for more clusters and more holders."""
        lengths = self.ends - self.starts
        ends = lengths.cumsum()
        kept = np.repeat(self.ends - ends, lengths) + np.arange(ends[-1])
        return Histograms(
            sizes=self.sizes[:cluster_count].copy(),
            areas=self.areas[:cluster_count].copy(),
            widths=self.widths[:cluster_count].copy(),
            starts=ends - lengths,
            ends=ends,
            holders=self.holders[kept],
            counts=self.counts[kept],
        )


class _Scratch(NamedTuple):
    powers: Floats  # every possible width, raised to the repulsion
    profits: Floats  # of each cluster
    shared: Ints  # how many of the row's items each cluster has; 0 between rows
    span: Ints  # the first row of this call, and the one after its last


def cluster(baskets: Baskets, item_count: int, repulsion: float) -> tuple[Histograms, Ints]:
    """Place every row, and then take each out and place it again, once. Returns the clusters and the rows' labels."""
    row_count = len(baskets.starts) - 1
    histograms = _empty_histograms(baskets, item_count, most_clusters=2 * row_count)  # each placing may start one
    labels = np.full(row_count, UNCLUSTERED)
    cluster_count = np.zeros(1, dtype=np.int64)  # an array, so that the kernel can raise it
    scratch = _scratch(histograms, baskets, item_count, repulsion)
    place = _place_rows.bind(_steps(baskets), histograms, scratch, baskets, labels, cluster_count)
    one_pass = spans(row_count, call_size(_operations_per_row(baskets, row_count)))
    for span in track(one_pass + one_pass, "CLOPE"):
        scratch.span[:] = span.start, span.stop
        place()
    return histograms.trimmed(cluster_count[0]), labels


def best_clusters(histograms: Histograms, baskets: Baskets, repulsion: float) -> Ints:
    """For each row, the cluster whose profit it would raise most."""
    row_count = len(baskets.starts) - 1
    cluster_count = len(histograms.sizes)
    labels = np.zeros(row_count, dtype=np.int64)
    scratch = _scratch(histograms, baskets, int(histograms.widths.max()), repulsion)
    with np.errstate(all="ignore"):
        scratch.profits[:] = [_profit(histograms, scratch, each) for each in range(cluster_count)]
    choose = _choose_clusters.bind(_steps(baskets), histograms, scratch, baskets, labels)
    for span in calls(row_count, _operations_per_row(baskets, cluster_count), "Assigning rows"):
        scratch.span[:] = span.start, span.stop
        choose()
    return labels


def _empty_histograms(baskets: Baskets, item_count: int, most_clusters: int) -> Histograms:
    """Each item has room for as many holders as it has occurrences."""
    occurrences = np.bincount(baskets.items, minlength=item_count)
    starts = occurrences.cumsum() - occurrences
    return Histograms(
        sizes=np.zeros(most_clusters, dtype=np.int64),
        areas=np.zeros(most_clusters, dtype=np.int64),
        widths=np.zeros(most_clusters, dtype=np.int64),
        starts=starts,
        ends=starts.copy(),
        holders=np.zeros(len(baskets.items), dtype=np.int64),
        counts=np.zeros(len(baskets.items), dtype=np.int64),
    )


def _scratch(histograms: Histograms, baskets: Baskets, widest_cluster: int, repulsion: float) -> _Scratch:
    longest_row = np.diff(baskets.starts).max(initial=0)
    widths = np.arange(widest_cluster + longest_row + 1, dtype=np.float64)
    cluster_count = len(histograms.sizes)
    return _Scratch(
        powers=power(widths, repulsion),
        profits=np.zeros(cluster_count),
        shared=np.zeros(cluster_count, dtype=np.int64),
        span=np.zeros(2, dtype=np.int64),
    )


def _steps(baskets: Baskets) -> int:
    """The cost of one pass in plain Python."""
    return 20 * len(baskets.items) + 100 * len(baskets.starts)


def _operations_per_row(baskets: Baskets, cluster_count: int) -> int:
    """Every cluster may hold each of the row's items, and has its gain worked out."""
    mean_length = len(baskets.items) // len(baskets.starts)
    return min(cluster_count * (mean_length + 10), _MOST_OPERATIONS_PER_ROW)


@kernel
def _place_rows(histograms: Histograms, scratch: _Scratch, baskets: Baskets, labels: Ints, cluster_count: Ints) -> None:
    for row in range(scratch.span[0], scratch.span[1]):
        items = baskets.items[baskets.starts[row] : baskets.starts[row + 1]]
        if labels[row] != UNCLUSTERED:
            _count_row(histograms, scratch, items, labels[row], -1)
        profit_alone = len(items) / scratch.powers[len(items)]
        best = _best_cluster(histograms, scratch, items, cluster_count[0], profit_alone)
        if best == UNCLUSTERED:
            best = cluster_count[0]
            cluster_count[0] += 1
        _count_row(histograms, scratch, items, best, 1)
        labels[row] = best


@kernel
def _choose_clusters(histograms: Histograms, scratch: _Scratch, baskets: Baskets, labels: Ints) -> None:
    for row in range(scratch.span[0], scratch.span[1]):
        items = baskets.items[baskets.starts[row] : baskets.starts[row + 1]]
        labels[row] = _best_cluster(histograms, scratch, items, len(histograms.sizes), -math.inf)


@inline
def _best_cluster(histograms: Histograms, scratch: _Scratch, items: Ints, count: int, to_beat: float) -> int:
    """The first cluster with the highest gain, or UNCLUSTERED if no gain is above `to_beat`."""
    shared = scratch.shared
    for item in items:
        for holder in histograms.holders[histograms.starts[item] : histograms.ends[item]]:
            shared[unsigned(holder)] += 1
    best = UNCLUSTERED
    for each in range(count):
        width = unsigned(histograms.widths[each] + len(items) - shared[each])
        profit = (histograms.areas[each] + len(items)) * (histograms.sizes[each] + 1) / scratch.powers[width]
        gain = profit - scratch.profits[each]
        if gain > to_beat:
            best = each
            to_beat = gain
    for each in lanes(count):
        shared[each] = 0
    return best


@inline
def _count_row(histograms: Histograms, scratch: _Scratch, items: Ints, cluster: int, change: int) -> None:
    """Add a row to the cluster with a change of 1, or take it out with -1."""
    sizes, areas, widths, starts, ends, holders, counts = histograms
    for item in items:
        place = starts[item]
        end = ends[item]
        while place < end and holders[unsigned(place)] != cluster:
            place += 1
        if place == end:  # the item is new to the cluster
            holders[place] = cluster
            counts[place] = 0
            ends[item] = end + 1
            widths[cluster] += 1
        counts[place] += change
        if counts[place] == 0:  # the cluster has lost the item, and the last holder takes its place
            holders[place] = holders[end - 1]
            counts[place] = counts[end - 1]
            ends[item] = end - 1
            widths[cluster] -= 1
    sizes[cluster] += change
    areas[cluster] += change * len(items)
    scratch.profits[cluster] = _profit(histograms, scratch, cluster)


@inline
def _profit(histograms: Histograms, scratch: _Scratch, cluster: int) -> float:
    """An emptied cluster's profit is infinite, so that no row gains by joining it."""
    size = histograms.sizes[cluster]
    if size == 0:
        return math.inf
    return histograms.areas[cluster] * size / scratch.powers[histograms.widths[cluster]]
