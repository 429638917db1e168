"""Sums, label counts and deviations for groups of rows, each taken in Weka's order."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import NOMINAL, Dataset
from wekaclust.jit import Task, inline, kernel, lanes, where


class Groups(NamedTuple):
    """Which group each row is in, and the order in which the rows are added."""

    labels: Ints
    order: Ints
    total: int  # the number of groups

    @classmethod
    def of(cls, labels: Ints, total: int) -> "Groups":
        """Rows labelled -1 are in no group."""
        return cls(labels, np.arange(len(labels)), total)

    @classmethod
    def whole(cls, data: Dataset) -> "Groups":
        return cls.of(np.zeros(len(data), dtype=np.int64), 1)

    def of_only_part(self, _: Dataset) -> "Groups":
        """A `Grouping` for rows in memory."""
        return self


Grouping = Callable[[Dataset], Groups]  # gives the groups of the rows in one part of a dataset


class Tally(NamedTuple):
    """Weighted totals, a row for each group. Tallies of separate rows add up."""

    sizes: Floats
    sums: Floats  # per attribute, of the values present
    present: Floats  # per attribute, the weight of those values
    counts: Floats  # per nominal attribute, a slot for each label and then one for missing
    nominal: Ints  # the nominal columns
    slots: Ints  # where each one's slots begin, and at last their number

    @classmethod
    def empty(cls, data: Dataset, groups: int) -> "Tally":
        nominal, slots = label_slots(data)
        shape = (groups, len(data.attributes))
        return cls(
            sizes=np.zeros(groups),
            sums=np.zeros(shape),
            present=np.zeros(shape),
            counts=np.zeros((groups, slots[-1])),
            nominal=nominal,
            slots=slots,
        )

    def plus(self, other: "Tally") -> "Tally":
        return self._replace(
            sizes=self.sizes + other.sizes,
            sums=self.sums + other.sums,
            present=self.present + other.present,
            counts=self.counts + other.counts,
        )

    def of_groups(self, groups: Ints) -> "Tally":
        return Tally(
            self.sizes.take(groups, axis=0),
            self.sums.take(groups, axis=0),
            self.present.take(groups, axis=0),
            self.counts.take(groups, axis=0),
            self.nominal,
            self.slots,
        )

    def counts_by_column(self) -> dict[int, Floats]:
        """For each nominal column, its counts as groups x (labels, then missing)."""
        slots = self.slots.tolist()
        return {
            column: self.counts[:, slots[place] : slots[place + 1]]
            for place, column in enumerate(self.nominal.tolist())
        }

    def centres(self) -> Floats:
        """Each group's means and modes."""
        centres = np.empty_like(self.sums)
        _write_centres.run(len(centres) * (4 + self.counts.shape[1]), self, centres)
        return centres


def label_slots(data: Dataset) -> tuple[Ints, Ints]:
    """The nominal columns, and where each begins in a row that has a slot for every label and one for missing."""
    nominal = data.columns_of(NOMINAL)
    widths = [len(data.attributes[column].labels) + 1 for column in nominal]
    return np.array(nominal, dtype=np.int64), np.array([0, *widths]).cumsum()


def tally(data: Dataset, groups: Groups) -> Tally:
    totals = Tally.empty(data, groups.total)
    tally_task(data, groups, totals)()
    return totals


def whole_tally(data: Dataset) -> Tally:
    """The tally of all rows as one group."""
    return reduce(Tally.plus, data.each(lambda part: tally(part, Groups.whole(part))))


def tally_task(data: Dataset, groups: Groups, totals: Tally) -> Task:
    """A task that writes `totals` afresh."""
    return _tally.bind(len(data) * (5 + len(totals.nominal)), data.values, data.weights, groups, totals)


class _Moments(NamedTuple):
    """What a variance is made from, as groups x attributes. Missing values are left out."""

    weight: Floats
    means: Floats
    squares: Floats  # the weighted sums of squared differences from the means

    @classmethod
    def of(cls, data: Dataset, groups: Groups) -> "_Moments":
        shape = (groups.total, len(data.attributes))
        weight = np.zeros(shape)
        means = np.zeros(shape)
        squares = np.zeros(shape)
        _run_welford.run(12 * len(data), data.values, data.weights, groups, weight, means, squares)
        return cls(weight, means, squares)

    def plus(self, other: "_Moments") -> "_Moments":
        """The moments of both sets of rows together."""
        weight = self.weight + other.weight
        difference = other.means - self.means
        step = difference * (other.weight / np.where(weight > 0, weight, 1))
        squares = self.squares + other.squares + self.weight * difference * step
        return _Moments(weight, self.means + step, squares)


def deviations(data: Dataset, grouping: Grouping = Groups.whole) -> Floats:
    """The weighted sample deviations as groups x attributes, or NaN where the weight present is at most 1."""
    of_parts = data.each(lambda part: _Moments.of(part, grouping(part)))
    moments = reduce(_Moments.plus, of_parts)
    with np.errstate(all="ignore"):
        variances = np.maximum(moments.squares / (moments.weight - 1), 0)
        return np.where(moments.weight > 1, np.sqrt(variances), np.nan)


@inline
def add_row(totals: Tally, group: int, row: Floats, weight: float) -> None:
    totals.sizes[group] += weight
    sums = totals.sums[group]
    present = totals.present[group]
    for j in lanes(len(row)):
        is_present = row[j] == row[j]
        present_weight = weight * is_present
        sums[j] += present_weight * where(is_present, row[j], 0.0)
        present[j] += present_weight
    for place in range(len(totals.nominal)):
        value = row[totals.nominal[place]]
        missing_slot = totals.slots[place + 1] - 1
        slot = totals.slots[place] + int(value) if value == value else missing_slot
        totals.counts[group, slot] += weight


@inline
def write_means(totals: Tally, group: int, centre: Floats) -> None:
    for j in lanes(len(centre)):
        centre[j] = where(totals.present[group, j] > 0, totals.sums[group, j] / totals.present[group, j], np.nan)


@inline
def write_modes(totals: Tally, group: int, centre: Floats) -> None:
    """Write each nominal attribute's most frequent label, or NaN if its missing values outweigh that label."""
    counts = totals.counts[group]
    for place in range(len(totals.nominal)):
        first = totals.slots[place]
        missing = totals.slots[place + 1] - 1
        mode = first
        for slot in range(first + 1, missing + 1):
            if counts[slot] > counts[mode]:
                mode = slot
        centre[totals.nominal[place]] = np.nan if mode == missing else mode - first


@kernel
def _tally(values: Floats, weights: Floats, groups: Groups, totals: Tally) -> None:
    for group in range(groups.total):
        totals.sizes[group] = 0.0
        totals.sums[group] = 0.0
        totals.present[group] = 0.0
        totals.counts[group] = 0.0
    for place in range(len(groups.order)):
        row = groups.order[place]
        if groups.labels[row] >= 0:
            add_row(totals, groups.labels[row], values[row], weights[row])


@kernel
def _write_centres(totals: Tally, centres: Floats) -> None:
    for group in range(len(centres)):
        write_means(totals, group, centres[group])
        write_modes(totals, group, centres[group])


@kernel
def _run_welford(
    values: Floats, weights: Floats, groups: Groups, weight: Floats, means: Floats, squares: Floats
) -> None:
    """Update the moments row by row, by Welford's method, which loses no digits to a large mean."""
    for place in range(len(groups.order)):
        row = groups.order[place]
        group = groups.labels[row]
        if group < 0 or weights[row] == 0:
            continue
        for j in lanes(values.shape[1]):
            value = values[row, j]
            present = value == value
            is_first = weight[group, j] == 0
            step = weights[row] * (value - means[group, j])
            total = weight[group, j] + weights[row]
            mean = where(is_first, value, means[group, j] + step / total)
            squares[group, j] += where(present, step * (value - mean), 0.0)
            means[group, j] = where(present, mean, means[group, j])
            weight[group, j] = where(present, total, weight[group, j])
