"""Discretize, which turns numbers into the labels of bins."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import fixed
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, Attribute, Dataset
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.filters.base import (
    Filter,
    Pruned,
    Transform,
    class_too_option,
    invert_option,
    placeholders,
    source_columns,
    spread_weight_option,
    unchecked_option,
    with_columns,
)
from wekaclust.jit import kernel
from wekaclust.progress import note_difference, track
from wekaclust.scheme.options import debug_option, option, range_option

MOST_BINS = 100_000


@dataclass(frozen=True, eq=False)
class Binning(Transform):
    replaced: list[tuple[int, list[Attribute], Floats]]  # a column, its new attributes and its cuts

    def apply(self, data: Dataset) -> Dataset:
        replacements = {}
        for column, attributes, cuts in self.replaced:
            # One attribute holds the number of the bin. Several say, for each cut, whether the value is above it.
            compare = np.searchsorted if len(attributes) == 1 else np.less
            replacements[column] = (attributes, partial(compare, cuts))
        return with_columns(data, replacements)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        made = {column: attributes for column, attributes, _ in self.replaced}
        sources = source_columns(len(header.attributes), made, needed)
        replaced = []
        for column, attributes, cuts in self.replaced:
            if column in sources:
                replaced.append((column, attributes, cuts))
            else:
                replaced.append((column, placeholders(attributes, column), 0 * cuts))
        return Pruned(replace(self, replaced=replaced), sources)


@dataclass(frozen=True, kw_only=True)
class Discretize(Filter):
    """Cut numeric attributes into bins of equal width or equal frequency."""

    binary: bool = option("-D", False, "Make a two-label attribute for each cut, which keeps the order of the bins.")
    numbered: bool = option("-Y", False, "Label the bins by number, not by range.")
    equal_frequency: bool = option(
        "-F", False, "Put about as many rows in each bin, rather than make the bins equally wide. It suits skewed data."
    )
    optimise: bool = option("-O", False, "Choose the number of bins, up to -B, by leave-one-out entropy.")
    invert: bool = invert_option()
    bins: int = option("-B", 10, "Number of bins. More keep more detail.", minimum=1, maximum=MOST_BINS)
    bin_weight: float = option(
        "-M", -1.0, "With -F, aim for this many rows, by weight, in each bin. If positive, it replaces -B."
    )
    attributes: str = range_option("-R", "first-last", "The attributes to cut.")
    precision: int = option(
        "-precision", 6, "Decimals in the labels. Raise it if two bins get the same label.", minimum=0, maximum=340
    )
    spread_weight: bool = spread_weight_option()
    class_too: bool = class_too_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.optimise and self.equal_frequency:
            raise OptionError("Discretize: -O chooses among bins of equal width, so it cannot go with -F.")

    def learn(self, data: Dataset, class_column: int | None) -> Binning:
        columns = self.chosen(data, self.attributes, self.invert, *NUMBER_KINDS)
        columns = [column for column in columns if column != class_column or self.class_too]
        numbers = data.select(columns)
        refuse_infinite(numbers)
        refuse_large(self.name, numbers, squared=False)
        replaced = []
        for place, values in enumerate(track(numbers.by_column(), self.name)):
            is_present = ~np.isnan(values)
            cuts = self._cuts(values[is_present], data.weights[is_present])
            attributes = self._attributes(numbers.attributes[place], cuts.tolist())
            replaced.append((columns[place], attributes, cuts))
        return Binning(self, replaced)

    def _cuts(self, values: Floats, weights: Floats) -> Floats:
        if not len(values):
            return np.zeros(0)
        if self.equal_frequency:
            return self._equal_frequency_cuts(values, weights)
        return self._equal_width_cuts(values, weights)

    def _equal_width_cuts(self, values: Floats, weights: Floats) -> Floats:
        low = float(values.min())
        extent = float(np.ptp(values))
        bins = self.bins
        if extent > 0 and self.optimise:
            bins = min(range(1, self.bins + 1), key=lambda count: _entropy(values, weights, low, extent / count, count))
            if 1 < bins < self.bins:
                note_difference("Discretize -O spaces its cuts for the number of bins that it chose, not for -B.")
        width = extent / bins
        if width > 0:
            return low + width * np.arange(1, bins)
        return np.zeros(0)

    def _equal_frequency_cuts(self, values: Floats, weights: Floats) -> Floats:
        distinct, counts = np.unique(values, return_counts=True)
        if (weights != 1).any():
            value_weights = np.bincount(np.searchsorted(distinct, values), weights).astype(np.float64)
        else:
            value_weights = counts.astype(np.float64)
        total = ordered_sum(value_weights)
        if self.bin_weight > 0:
            most_cuts = int(min(total / self.bin_weight, 2**31 - 1))
            target = float(self.bin_weight)
        else:
            most_cuts = self.bins - 1
            target = total / self.bins
        bin_ends = np.zeros(len(distinct), dtype=np.int64)
        count = _choose_bin_ends.run(len(distinct), value_weights, total, most_cuts, target, bin_ends)
        bin_ends = bin_ends[:count]
        return (distinct[bin_ends] + distinct[bin_ends + 1]) / 2

    def _attributes(self, old: Attribute, cuts: list[float]) -> list[Attribute]:
        if not self.binary or not cuts:
            return [Attribute(old.name, NOMINAL, self._labels(old, cuts), weight=old.weight)]
        weight = old.weight / len(cuts) if self.spread_weight else old.weight
        return [
            Attribute(f"{old.name}_{number}", NOMINAL, self._labels(old, [cut]), weight=weight)
            for number, cut in enumerate(cuts, 1)
        ]

    def _labels(self, attribute: Attribute, cuts: list[float]) -> tuple[str, ...]:
        if not cuts:
            return ("'All'",)
        if self.numbered:
            bins = len(cuts) + 1
            return tuple(f"'B{number}of{bins}'" for number in range(1, bins + 1))
        edges = ["-inf"] + [fixed(cut, self.precision) for cut in cuts]
        labels = [f"'({low}-{high}]'" for low, high in pairwise(edges)]
        labels.append(f"'({edges[-1]}-inf)'")
        if len(set(labels)) < len(labels):
            raise DataError(
                f"Discretize: two bins of {shown(attribute.name)} have one label. Raise -precision, or add -Y."
            )
        return tuple(labels)


def _entropy(values: Floats, weights: Floats, low: float, width: float, count: int) -> float:
    """The leave-one-out entropy of a histogram of `count` bins. It is infinite if a bin weighs less than 2."""
    upper_edges = low + np.arange(1, count + 1) * width
    bins = np.searchsorted(upper_edges, values)
    bin_weights = np.bincount(bins, weights, minlength=count)[:count].tolist()
    if min(bin_weights) < 2:
        return math.inf
    terms = [weight * math.log((weight - 1) / width) for weight in bin_weights]
    return -ordered_sum(np.array(terms))


@kernel
def _choose_bin_ends(weights: Floats, remaining: float, most_cuts: int, target: float, ends: Ints) -> int:
    """Choose the last distinct value of each bin but the final one, and return how many were chosen.

    `weights` are those of the distinct values, ascending, and `remaining` starts as their sum. A bin ends where its
    weight comes nearest to the target, which is then revised to share out what is left.
    """
    count = 0
    bin_weight = 0.0
    earlier_end = -1  # the last place where the bin could have ended short of the target, if any
    earlier_weight = 0.0
    for place in range(len(weights) - 1):
        bin_weight += weights[place]
        remaining -= weights[place]
        if bin_weight < target:
            earlier_end = place
            earlier_weight = bin_weight
            continue
        if count == most_cuts:
            break
        if earlier_end >= 0 and target - earlier_weight < bin_weight - target:
            ends[count] = earlier_end
            bin_weight -= earlier_weight
            earlier_end = place
            earlier_weight = bin_weight
        else:
            ends[count] = place
            earlier_end = -1
            bin_weight = 0.0
        count += 1
        target = (remaining + bin_weight) / (most_cuts + 1 - count)
    if count < most_cuts and earlier_end >= 0:
        ends[count] = earlier_end
        count += 1
    return count
