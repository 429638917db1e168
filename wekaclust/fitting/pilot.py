"""Choosing a density or grid method's settings from the data.

The papers' rules suit shapes with gaps between them, and merge round clusters that touch. So a sample's peaks of
density are found first. If the usual setting disagrees with them, the one that agrees best is taken.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.fitting.peaks import peaks_of
from wekaclust.fitting.points import distinct
from wekaclust.fitting.sampling import unordered_sample
from wekaclust.jit import expect_steps
from wekaclust.progress import track

Setting = TypeVar("Setting")

MOST_ROWS = 4000
_FEWEST_ROWS = 40  # for peaks to be told from chance
_GAIN_WORTH_A_CHANGE = 0.08  # in agreement with the peaks
# Shares of the pairs of rows that a clustering puts together.
_ALL = 0.97
_NEARLY_ALL = 0.85
_MOST = 0.6


class Pilot(NamedTuple):
    """A sample on which settings are tried."""

    points: Floats
    labels: Ints  # each point's peak of density; empty if there are too few points to tell

    @classmethod
    def of(cls, points: Floats) -> "Pilot":
        sample = distinct(points[unordered_sample(points, MOST_ROWS)])
        if len(sample) < _FEWEST_ROWS:
            return cls(sample, np.zeros(0, dtype=np.int64))
        return cls(sample, peaks_of(sample))

    def choose(self, usual: Iterable[tuple[Setting, Ints]], others: Iterable[tuple[Setting, Ints]]) -> Setting:
        """The most typical of the usual settings, unless another agrees clearly better with the peaks.

        Each trial is a setting and its labels for the sample. The usual ones differ little, so a chance bridge or gap
        between clusters shows in only a few of them. `others` is not read if none of them could win.
        """
        if not len(self.labels):
            first_setting, _ = next(iter(usual))
            return first_setting
        expect_steps(1000 * len(self.points))
        usual_trials = list(usual)
        support = [_mean_agreement(labels, usual_trials) for _, labels in usual_trials]
        best, usual_labels = usual_trials[support.index(max(support))]
        # Peaks blur narrow gaps, so they may not undo those of a steady result that parts only a little more.
        is_steady = len(usual_trials) > 1 and max(support) >= _NEARLY_ALL
        keeps_gaps = is_steady and _parts_a_little_more(usual_labels, self.labels)
        to_beat = _agreement(usual_labels, self.labels) + _GAIN_WORTH_A_CHANGE
        if to_beat >= 1:
            return best
        for setting, labels in track(others, "Choosing settings"):
            if keeps_gaps and _joins_clusters(labels, usual_labels):
                continue
            agreement = _agreement(labels, self.labels)
            if agreement > to_beat:
                best = setting
                to_beat = agreement
        return best


class _PairCounts(NamedTuple):
    """How many pairs of rows share a cluster in each of two clusterings, and in both. Noise is in no pair."""

    first: int
    second: int
    both: int


def _count_pairs(first: Ints, second: Ints) -> _PairCounts:
    in_first = first != UNCLUSTERED
    in_second = second != UNCLUSTERED
    joint = first * (second.max(initial=0) + 1) + second
    return _PairCounts(
        _pairs_together(first[in_first]),
        _pairs_together(second[in_second]),
        _pairs_together(joint[in_first & in_second]),
    )


def _pairs_together(labels: Ints) -> int:
    """The ordered pairs of rows with the same label, counting each row with itself."""
    _, sizes = np.unique(labels, return_counts=True)
    return int((sizes**2).sum())


def _agreement(first: Ints, second: Ints) -> float:
    """Jaccard's index: of the pairs of rows that either clustering puts together, the share that both do."""
    pairs = _count_pairs(first, second)
    return pairs.both / max(1, pairs.first + pairs.second - pairs.both)


def _mean_agreement(labels: Ints, trials: list[tuple[Setting, Ints]]) -> float:
    return sum(_agreement(labels, other) for _, other in trials) / len(trials)


def _parts_a_little_more(labels: Ints, peaks: Ints) -> bool:
    """Whether the clusters lie nearly within the peaks, and leave most of each peak together."""
    pairs = _count_pairs(labels, peaks)
    return pairs.both >= _NEARLY_ALL * pairs.first and pairs.both >= _MOST * pairs.second


def _joins_clusters(labels: Ints, before: Ints) -> bool:
    """Whether `labels` puts together more than a few rows that were in different clusters before."""
    was_clustered = before != UNCLUSTERED
    pairs = _count_pairs(labels[was_clustered], before[was_clustered])
    return pairs.both < _ALL * pairs.first
