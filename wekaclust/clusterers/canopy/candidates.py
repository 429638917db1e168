"""Canopy's one pass over the rows."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import java_double
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups
from wekaclust.geometry.space import Space
from wekaclust.progress import trace, track
from wekaclust.work import spans

_FOUNDERS_AT_ONCE = 16  # few, because a row that joins one need not be measured against the later ones
_NO_CANDIDATE = -1


class Pruning(NamedTuple):
    """Canopy's options that keep the list of candidates short."""

    max_candidates: int
    period: int  # in rows
    min_density: float
    is_traced: bool


class Candidates:
    """The list of candidate canopies, each known by its founding row.

    Founders never move, so all the rows between two prunings can be offered to a candidate at once.
    """

    def __init__(self, pruning: Pruning, data: Dataset, order: Ints, radius: float) -> None:
        self.data = data
        self._pruning = pruning
        self._order = order
        self._radius = radius
        self._founders: list[int] = []
        self._founder_of = np.full(len(data), _NO_CANDIDATE)
        self._counts = np.zeros(len(data), dtype=np.int64)  # by founder
        self._last_pruning_removed = True

    def offer(self, space: Space, start: int, stop: int) -> None:
        """Take the rows at these places in the order."""
        period = self._pruning.period
        for first in track(range(start - start % period, stop, period), "Canopy"):
            if first >= start:
                if self._pruning.is_traced:
                    trace(f"Processed: {first}\n")
                if first:
                    self._prune()
            self._place(space, self._order[max(first, start) : min(first + period, stop)])

    def have_grown(self) -> bool:
        return bool((self._counts > 1).any())

    def survivors(self) -> tuple[list[int], Groups]:
        """After a last pruning: the founders, and their rows in order of arrival."""
        self._prune()
        numbers = np.full(len(self.data) + 1, _NO_CANDIDATE)
        numbers[self._founders] = np.arange(len(self._founders))
        return self._founders, Groups(numbers[self._founder_of], self._order, len(self._founders))

    def _place(self, space: Space, waiting: Ints) -> None:
        for span in spans(len(self._founders), _FOUNDERS_AT_ONCE):
            waiting = self._join(space, self._founders[span], waiting)
        while len(waiting) and len(self._founders) < self._pruning.max_candidates:
            founder = int(waiting[0])
            self._founders.append(founder)
            self._founder_of[founder] = founder
            self._counts[founder] = 1
            waiting = self._join(space, [founder], waiting[1:])

    def _join(self, space: Space, founders: list[int], waiting: Ints) -> Ints:
        """Give each waiting row to the first founder within the radius, and return the rest."""
        if not len(waiting):
            return waiting
        is_within = space.distances(self.data.values[founders], self.data, waiting) < self._radius
        joins = is_within.any(axis=0)
        chosen = is_within[:, joins].argmax(axis=0)
        self._founder_of[waiting[joins]] = np.take(founders, chosen)
        self._counts[founders] += np.bincount(chosen, minlength=len(founders))
        return waiting[~joins]

    def _prune(self) -> None:
        founders = self._founders
        before = len(self._founders)
        if before == self._pruning.max_candidates and not self._last_pruning_removed:
            return
        for place in reversed(range(before)):
            count = self._counts[founders[place]]
            if count < self._pruning.min_density:
                if self._pruning.is_traced:
                    trace(f"Pruning a candidate canopy with density: {java_double(count)}\n")
                founders[place] = founders[-1]
                founders.pop()
        self._last_pruning_removed = len(founders) < before
