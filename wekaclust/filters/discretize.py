"""Discretize."""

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
    nameless,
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
        replacements = {
            column: (attributes, partial(np.searchsorted if len(attributes) == 1 else np.less, cuts))
            for column, attributes, cuts in self.replaced
        }
        return with_columns(data, replacements)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        made = {column: attributes for column, attributes, _ in self.replaced}
        sources = source_columns(len(header.attributes), made, needed)
        replaced = [
            (column, attributes, cuts) if column in sources else (column, nameless(attributes, column), 0 * cuts)
            for column, attributes, cuts in self.replaced
        ]
        return Pruned(replace(self, replaced=replaced), sources)


@dataclass(frozen=True, kw_only=True)
class Discretize(Filter):
    """Cut numeric attributes into bins of equal width or equal frequency."""

    binary: bool = option("-D", False, "Make a two-label attribute for each cut.")
    numbered: bool = option("-Y", False, "Label the bins by number, not by range.")
    equal_frequency: bool = option("-F", False, "Bins of equal weight rather than equal width.")
    optimise: bool = option("-O", False, "Choose the number of bins, up to -B, by leave-one-out entropy.")
    invert: bool = invert_option()
    bins: int = option("-B", 10, "Number of bins.", minimum=1, maximum=MOST_BINS)
    bin_weight: float = option("-M", -1.0, "With -F, the weight wanted in each bin instead of -B, if positive.")
    attributes: str = range_option("-R", "first-last", "The attributes to cut.")
    precision: int = option("-precision", 6, "Decimals in the labels.", minimum=0, maximum=340)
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
            cuts = self._cuts(values[is_present], data.weights[is_present]) if is_present.any() else np.zeros(0)
            replaced.append((columns[place], self._attributes(numbers.attributes[place], cuts.tolist()), cuts))
        return Binning(self, replaced)

    def _cuts(self, values: Floats, weights: Floats) -> Floats:
        if self.equal_frequency:
            return self._cuts_by_weight(values, weights)
        low, span, bins = float(values.min()), float(np.ptp(values)), self.bins
        if span > 0 and self.optimise:
            bins = min(range(1, self.bins + 1), key=lambda count: _entropy(values, weights, low, span / count, count))
            if 1 < bins < self.bins:
                note_difference("Discretize -O spaces its cuts for the number of bins that it chose, not for -B.")
        return low + span / bins * np.arange(1, bins) if span / bins > 0 else np.zeros(0)

    def _cuts_by_weight(self, values: Floats, weights: Floats) -> Floats:
        distinct, counts = np.unique(values, return_counts=True)
        is_weighted = (weights != 1).any()
        group_weights = (np.bincount(np.searchsorted(distinct, values), weights) if is_weighted else counts).astype(
            np.float64
        )
        total = ordered_sum(group_weights)
        if self.bin_weight > 0:
            planned, target = int(min(total / self.bin_weight, 2**31 - 1)), float(self.bin_weight)
        else:
            planned, target = self.bins - 1, total / self.bins
        gaps = np.zeros(len(distinct), dtype=np.int64)
        gaps = gaps[: _choose_gaps.run(len(gaps), group_weights, total, planned, target, gaps)]
        return (distinct[gaps] + distinct[gaps + 1]) / 2

    def _attributes(self, old: Attribute, cuts: list[float]) -> list[Attribute]:
        if not self.binary or not cuts:
            return [Attribute(old.name, NOMINAL, self._labels(old, cuts), weight=old.weight)]
        weight = old.weight / len(cuts) if self.spread_weight else old.weight
        named = ((f"{old.name}_{number}", cut) for number, cut in enumerate(cuts, 1))
        return [Attribute(name, NOMINAL, self._labels(old, [cut]), weight=weight) for name, cut in named]

    def _labels(self, attribute: Attribute, cuts: list[float]) -> tuple[str, ...]:
        if not cuts:
            return ("'All'",)
        if self.numbered:
            return tuple(f"'B{number + 1}of{len(cuts) + 1}'" for number in range(len(cuts) + 1))
        edges = ["-inf", *(fixed(cut, self.precision) for cut in cuts)]
        labels = (*(f"'({low}-{high}]'" for low, high in pairwise(edges)), f"'({edges[-1]}-inf)'")
        if len(set(labels)) < len(labels):
            raise DataError(
                f"Discretize: two bins of {shown(attribute.name)} have one label. Raise -precision, or add -Y."
            )
        return labels


def _entropy(values: Floats, weights: Floats, low: float, width: float, count: int) -> float:
    bins = np.searchsorted(low + np.arange(1, count + 1) * width, values)
    in_bin = np.bincount(bins, weights, minlength=count)[:count].tolist()
    if min(in_bin) < 2:
        return math.inf
    return -ordered_sum(np.array([weight * math.log((weight - 1) / width) for weight in in_bin]))


@kernel
def _choose_gaps(weights: Floats, above: float, planned: int, target: float, gaps: Ints) -> int:
    """Pick gaps between distinct values so that each bin's weight comes near a target, which is revised at each cut."""
    made, fallback = 0, -1
    open_weight = fallback_weight = 0.0
    for gap in range(len(weights) - 1):
        open_weight += weights[gap]
        above -= weights[gap]
        if open_weight < target:
            fallback, fallback_weight = gap, open_weight
            continue
        if made == planned:
            break
        if fallback >= 0 and target - fallback_weight < open_weight - target:
            gaps[made] = fallback
            open_weight -= fallback_weight
            fallback, fallback_weight = gap, open_weight
        else:
            gaps[made] = gap
            fallback, open_weight = -1, 0.0
        made += 1
        target = (above + open_weight) / (planned + 1 - made)
    if made < planned and fallback >= 0:
        gaps[made] = fallback
        made += 1
    return made
