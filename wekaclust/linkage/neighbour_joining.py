"""Neighbour joining (Saitou and Nei, 1987), with Weka's root."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.jit import kernel, lanes, where
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.pair_table import PairTable, require_tables
from wekaclust.progress import note_difference, track


def join_neighbours(space: Space, data: Dataset, both_ways: bool = False) -> Dendrogram:
    """One tree of all the rows. A merge's two heights are the lengths of its branches.

    `both_ways` also scores each pair reversed, which rounds otherwise, as Weka does when it traces.
    """
    count = len(data)
    require_tables(count)
    table, forest, right_heights = PairTable.of_distances(space, data), Forest(count), []
    sums = np.array([ordered_sum(table.read(row, np.delete(forest.live, row))) for row in range(count)])
    weka_goes_astray = False
    for living in track(range(count, 2, -1), "Joining neighbours"):
        shares = sums / (living - 2)
        _, *pair = min(_best_pair(table, forest.live, shares, reverse) for reverse in {False, both_ways})
        first, second = sorted(pair)
        distance, others = table.value(first, second), forest.others(first, second)
        forest.merge(first, second, 0.5 * distance + 0.5 * (shares[first] - shares[second]))
        right_heights.append(0.5 * distance + 0.5 * (shares[second] - shares[first]))
        weka_goes_astray |= living > 3 and pair[0] > pair[1]
        if living > 3:  # so the root is made from an outdated distance, as in Weka
            to_first, to_second = table.read(first, others), table.read(second, others)
            to_union = (to_first + to_second - distance) / 2
            table.write(first, others, to_union)
            sums[others] += to_union - to_first - to_second
            sums[first], sums[second] = ordered_sum(to_union), -np.inf
    if weka_goes_astray:
        note_difference("every join updates the distances; with -output-debug-info Weka loses some of the updates.")
    if count > 1:
        first, second = forest.live.tolist()
        left_part = 1.0 if forest.sizes[first] == 1 else 0.0 if forest.sizes[second] == 1 else 0.5
        forest.merge(first, second, table.value(first, second) * left_part + 0.0)
        right_heights.append(table.value(first, second) * (1 - left_part) + 0.0)
    return forest.tree()._replace(right_heights=np.array(right_heights, dtype=np.float64))


def _best_pair(table: PairTable, live: Ints, shares: Floats, reverse: bool) -> tuple[float, int, int]:
    """The least score and the first pair that has it, with the higher id first if reversed."""
    scores, partners = np.full(table.count, np.inf), np.zeros(table.count, dtype=np.int64)
    _score_pairs.run(8 * len(live), table.cells, table.offsets, live, shares, reverse, scores, partners)
    best = np.flatnonzero(scores == (least := float(scores.min())))
    firsts, seconds = (best, partners[best]) if reverse else (partners[best], best)
    place = firsts.argmin()
    return least, int(firsts[place]), int(seconds[place])


@kernel
def _score_pairs(
    cells: Floats, offsets: Ints, live: Ints, shares: Floats, reverse: int, scores: Floats, partners: Ints
) -> None:
    """For each cluster, the first of its best partners among the lower ids. An absorbed one's share is -infinity."""
    for place in range(len(live) - 1):
        first, start = live[place], live[place + 1]
        line, share = cells[offsets[first] + start :], shares[first]
        later_shares, best, partner = shares[start:], scores[start:], partners[start:]
        for r in lanes(live[len(live) - 1] + 1 - start):
            score = line[r] - later_shares[r] - share if reverse else line[r] - share - later_shares[r]
            partner[r] = where(score < best[r], first, partner[r])
            best[r] = where(score < best[r], score, best[r])
