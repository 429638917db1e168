"""Neighbour joining (Saitou and Nei, 1987), with Weka's root.

A cluster's *divergence* is the sum of its distances to the others, divided by two less than the number of clusters.
A pair's *score* is its distance less both divergences, and the pair of least score is joined.
"""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.jit import kernel, lanes, where
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.pair_table import PairTable
from wekaclust.linkage.weka_ties import require_tables
from wekaclust.progress import note_difference, track


def join_neighbours(space: Space, data: Dataset, both_ways: bool = False) -> Dendrogram:
    """One tree of all the rows. A merge's two heights are the lengths of its branches.

    `both_ways` also scores each pair reversed, which rounds otherwise, as Weka does with -output-debug-info.
    """
    count = len(data)
    require_tables(count)
    table = PairTable.of_distances(space, data)
    forest = Forest(count)
    right_lengths = []
    sums = np.array([ordered_sum(table.read(row, np.delete(forest.live, row))) for row in range(count)])
    weka_loses_updates = False
    for live_count in track(range(count, 2, -1), "Joining neighbours"):
        divergences = sums / (live_count - 2)
        best = _best_pair(table, forest.live, divergences, reverse=False)
        if both_ways:
            best = min(best, _best_pair(table, forest.live, divergences, reverse=True))
        _, one, other = best
        first, second = sorted((one, other))
        half_distance = 0.5 * table.value(first, second)
        others = forest.others(first, second)
        forest.merge(first, second, half_distance + 0.5 * (divergences[first] - divergences[second]))
        right_lengths.append(half_distance + 0.5 * (divergences[second] - divergences[first]))
        if live_count > 3:  # so the root is made from an outdated distance, as in Weka
            _update_distances(table, sums, first, second, others)
            if one > other:
                weka_loses_updates = True
    if weka_loses_updates:
        note_difference("every join updates the distances; with -output-debug-info Weka loses some of the updates.")
    if count > 1:
        first, second = forest.live.tolist()
        left_length, right_length = _root_lengths(table.value(first, second), forest.sizes[first], forest.sizes[second])
        forest.merge(first, second, left_length)
        right_lengths.append(right_length)
    return Dendrogram.from_pairs(count, forest.merged_pairs(), np.array(forest.heights), np.array(right_lengths))


def _update_distances(table: PairTable, sums: Floats, first: int, second: int, others: Ints) -> None:
    """Put the union in the place of the first cluster, in the table and in the sums of its lines."""
    to_first = table.read(first, others)
    to_second = table.read(second, others)
    to_union = (to_first + to_second - table.value(first, second)) / 2
    table.write(first, others, to_union)
    sums[others] += to_union - to_first - to_second
    sums[first] = ordered_sum(to_union)
    sums[second] = -np.inf  # so that its pairs score infinity


def _root_lengths(distance: float, first_size: int, second_size: int) -> tuple[float, float]:
    """The last two clusters share the distance between them, unless one is a single row, which takes it all."""
    if first_size == 1:
        return distance, 0.0
    if second_size == 1:
        return 0.0, distance
    return distance / 2, distance / 2


def _best_pair(table: PairTable, live: Ints, divergences: Floats, reverse: bool) -> tuple[float, int, int]:
    """The least score and the first pair that has it, with the higher id first if reversed."""
    scores = np.full(table.count, np.inf)
    partners = np.zeros(table.count, dtype=np.int64)
    _score_pairs.run(8 * len(live), table.cells, table.offsets, live, divergences, reverse, scores, partners)
    least = float(scores.min())
    seconds = np.flatnonzero(scores == least)
    firsts = partners[seconds]
    if reverse:
        firsts, seconds = seconds, firsts
    place = firsts.argmin()
    return least, int(firsts[place]), int(seconds[place])


@kernel
def _score_pairs(
    cells: Floats, offsets: Ints, live: Ints, divergences: Floats, reverse: int, scores: Floats, partners: Ints
) -> None:
    """For each cluster, find its least score with a lower id, and the first partner that gives it."""
    stop = live[len(live) - 1] + 1
    for place in range(len(live) - 1):
        first = live[place]
        start = live[place + 1]
        own = divergences[first]
        line = cells[offsets[first] + start :]
        later = divergences[start:]
        best = scores[start:]
        partner = partners[start:]
        for r in lanes(stop - start):
            score = line[r] - later[r] - own if reverse else line[r] - own - later[r]
            partner[r] = where(score < best[r], first, partner[r])
            best[r] = where(score < best[r], score, best[r])
