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

MOST_ROWS, _FEWEST_ROWS = 4000, 40
_GAIN_WORTH_A_CHANGE = 0.08
_ALL, _NEARLY_ALL, _MOST = 0.97, 0.85, 0.6  # of some pairs of rows


class Pilot(NamedTuple):
    points: Floats
    labels: Ints

    @classmethod
    def of(cls, points: Floats) -> "Pilot":
        sample = distinct(points[unordered_sample(points, MOST_ROWS)])
        return cls(sample, peaks_of(sample) if len(sample) >= _FEWEST_ROWS else np.zeros(0, dtype=np.int64))

    def choose(self, usual: Iterable[tuple[Setting, Ints]], others: Iterable[tuple[Setting, Ints]]) -> Setting:
        """Each trial is a setting and its labels for the sample.

        Of the usual ones, which differ little, the most typical stands: a chance bridge or gap shows in only a few.
        """
        if not len(self.labels):
            return next(iter(usual))[0]
        expect_steps(1000 * len(self.points))
        alike = list(usual)
        support = [sum(_agreement(labels, other) for _, other in alike) / len(alike) for _, labels in alike]
        first, labels = alike[support.index(max(support))]
        own, peaks, both = _pairs(labels, self.labels)
        # Peaks blur narrow gaps, so they may not undo those of a steady result that parts only a little more.
        is_steady = len(alike) > 1 and max(support) >= _NEARLY_ALL
        keeps_gaps = is_steady and both >= _NEARLY_ALL * own and both >= _MOST * peaks
        best, to_beat = first, _agreement(labels, self.labels) + _GAIN_WORTH_A_CHANGE
        for setting, found in track(others if to_beat < 1 else (), "Choosing settings"):
            joined, _, as_before = _pairs(found[labels != UNCLUSTERED], labels[labels != UNCLUSTERED])
            if (agreement := _agreement(found, self.labels)) > to_beat and as_before >= keeps_gaps * _ALL * joined:
                best, to_beat = setting, agreement
        return best


def _agreement(one: Ints, other: Ints) -> float:
    """Of the pairs of rows that either puts together, the share that both do."""
    first, second, both = _pairs(one, other)
    return both / max(1, first + second - both)


def _pairs(one: Ints, other: Ints) -> list[int]:
    """How many each puts together, and how many both do."""
    in_one, in_other = one != UNCLUSTERED, other != UNCLUSTERED
    groups = (one[in_one], other[in_other], (one * (other.max(initial=0) + 1) + other)[in_one & in_other])
    return [int((np.unique(each, return_counts=True)[1] ** 2).sum()) for each in groups]
