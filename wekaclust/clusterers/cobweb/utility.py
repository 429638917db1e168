"""What a Cobweb node knows of its rows, and the category utility that follows from it.

A node's tally is one array of doubles: its weight, and then a stretch for each attribute. A numeric attribute has its
weight, mean and sum of squared deviations. A nominal one has its total, a count for each label, and a count for labels
that training never saw.

Exact ties are common, and rounding settles them. So every sum keeps Weka's form and order, and trying a row in a node
really adds the row and takes it out again, which leaves a rounding error in the tally.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.jit import inline, lanes, sqrt

# The places in a numeric attribute's stretch, after its weight.
_MEAN = 1
_SQUARES = 2
_NUMERIC_WIDTH = 3

_NORMAL_OVERLAP = 1 / (2 * math.sqrt(math.pi))  # the integral of a squared normal density, times its deviation
_NEGLIGIBLE_WEIGHT = 1e-6
# Welford's sum of n squares is off by at most about n rounding errors, times the data's condition number
# (Chan, Golub and LeVeque, 1983). This allows ninety times as much.
_ERROR_PER_ROW = 1e-14


class TallyLayout(NamedTuple):
    """Where each attribute lies in a tally."""

    starts: Ints  # of each attribute's stretch, and then the tally's length
    label_counts: Ints  # with one for unseen labels; 0 for a numeric attribute
    acuity: float

    @classmethod
    def of(cls, attributes: Sequence[Attribute], acuity: float) -> "TallyLayout":
        label_counts = np.array([len(each.labels) + 1 if each.kind == NOMINAL else 0 for each in attributes])
        widths = np.where(label_counts, 1 + label_counts, _NUMERIC_WIDTH)
        starts = np.cumsum([1, *widths])
        return cls(starts, label_counts, float(acuity))

    @property
    def width(self) -> int:
        return int(self.starts[-1])


class WeightedRows(NamedTuple):
    values: Floats
    weights: Floats


class UtilityScratch(NamedTuple):
    """Working arrays for comparing the places that one row could take under one parent."""

    parent: Floats  # laid out as a tally: its weight, and the predictability of each numeric attribute and label
    new_leaf: Floats  # the tally of the row alone
    terms: Floats  # each child's term of the utility

    @classmethod
    def of(cls, layout: TallyLayout, most_children: int) -> "UtilityScratch":
        return cls(np.zeros(layout.width), np.zeros(layout.width), np.zeros(most_children))


@inline
def copy_tally(source: Floats, target: Floats) -> None:
    for place in lanes(len(target)):
        target[place] = source[place]


@inline
def count_row(layout: TallyLayout, tally: Floats, values: Floats, weight: float) -> None:
    """Add a row to the tally, or with a negative weight take it out. Missing values are passed over."""
    if weight == 0:
        return
    tally[0] += weight
    for column in range(len(values)):
        value = values[column]
        at = layout.starts[column]
        label_count = layout.label_counts[column]
        if value != value:
            continue
        weight_before = tally[at]
        weight_after = weight_before + weight
        if label_count:  # Weka's counts are whole numbers, whatever the weights
            label = at + 1 + min(int(value), label_count - 1)
            count = np.trunc(tally[label] + weight)
            tally[at] = np.trunc(weight_after)
            tally[label] = count
        elif weight < 0 and weight_after < _NEGLIGIBLE_WEIGHT:
            tally[at] = 0.0
            tally[at + _MEAN] = 0.0
            tally[at + _SQUARES] = 0.0
        elif weight_before == 0:
            tally[at] = weight_after
            tally[at + _MEAN] = value
        else:
            excess = weight * (value - tally[at + _MEAN])
            mean = tally[at + _MEAN] + excess / weight_after
            tally[at] = weight_after
            tally[at + _MEAN] = mean
            tally[at + _SQUARES] += excess * (value - mean)


@inline
def pool_tallies(layout: TallyLayout, tally: Floats, other: Floats) -> None:
    """Add another tally of rows of weight 1. Counts come out as they would row by row, and the rest up to rounding."""
    tally[0] += other[0]
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for place in range(at, layout.starts[column + 1]):
                tally[place] += other[place]
        elif other[at]:
            difference = other[at + _MEAN] - tally[at + _MEAN]
            share = other[at] / (tally[at] + other[at])
            tally[at + _SQUARES] += other[at + _SQUARES] + difference * difference * share * tally[at]
            tally[at + _MEAN] += difference * share
            tally[at] += other[at]


@inline
def understate_variances(layout: TallyLayout, tally: Floats) -> None:
    """Shrink the sums of squares by more than rounding can explain, so that `utility_term` becomes an upper bound."""
    for column in range(len(layout.label_counts)):
        if not layout.label_counts[column]:
            at = layout.starts[column]
            spread = sqrt(max(tally[at + _SQUARES], 0.0))
            offset = sqrt(tally[at]) * abs(tally[at + _MEAN])
            error = _ERROR_PER_ROW * tally[at] * (spread + offset)
            least_spread = max(spread - error, 0.0)
            tally[at + _SQUARES] = least_spread * least_spread


@inline
def _deviation(tally: Floats, at: int, acuity: float) -> float:
    """The sample deviation of a numeric attribute, but at least the acuity."""
    variance = tally[at + _SQUARES] / (tally[at] - 1) if tally[at] > 1 else 0.0
    return max(acuity, sqrt(variance)) if 0 < variance < math.inf else acuity


@inline
def _probability(tally: Floats, at: int, label: int) -> float:
    return tally[label] / tally[at] if tally[at] > 0 else 0.0


@inline
def set_parent(layout: TallyLayout, scratch: UtilityScratch, tally: Floats) -> None:
    """Make this the node that `utility_term` compares children with."""
    scratch.parent[0] = tally[0]
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for label in range(at + 1, layout.starts[column + 1]):
                scratch.parent[label] = _probability(tally, at, label)
        else:
            scratch.parent[at] = _NORMAL_OVERLAP / _deviation(tally, at, layout.acuity)


@inline
def set_new_leaf(layout: TallyLayout, scratch: UtilityScratch, values: Floats, weight: float) -> None:
    for place in lanes(len(scratch.new_leaf)):
        scratch.new_leaf[place] = 0.0
    count_row(layout, scratch.new_leaf, values, weight)


@inline
def utility_term(layout: TallyLayout, scratch: UtilityScratch, tally: Floats) -> float:
    """How much better a child predicts values than its parent, times its share of the weight.

    Category utility is the mean of this over the children.
    """
    gain = 0.0
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for label in range(at + 1, layout.starts[column + 1]):
                in_child = _probability(tally, at, label)
                in_parent = scratch.parent[label]
                gain += (in_child - in_parent) * (in_child + in_parent)
        else:
            gain += _NORMAL_OVERLAP / _deviation(tally, at, layout.acuity) - scratch.parent[at]
    return tally[0] / scratch.parent[0] * gain


@inline
def try_hosts(
    layout: TallyLayout, scratch: UtilityScratch, tallies: Floats, children: Ints, values: Floats, weight: float
) -> tuple[int, int, float, float, float]:
    """Try the row in each child in turn.

    Returns the places of the best child and the runner-up, the utility with the row in the best, and the sum of the
    children's terms before and after the tries, which differ by rounding. As in Weka, the first child is its own
    runner-up when it is the best.
    """
    sum_before = 0.0
    for place in range(len(children)):
        scratch.terms[place] = utility_term(layout, scratch, tallies[children[place]])
        sum_before += scratch.terms[place]
    sum_after = 0.0
    best = 0
    best_utility = 0.0
    second = 0
    second_utility = 0.0
    for place in range(len(children)):
        tally = tallies[children[place]]
        count_row(layout, tally, values, weight)
        total = sum_after + utility_term(layout, scratch, tally)
        count_row(layout, tally, values, -weight)
        scratch.terms[place] = utility_term(layout, scratch, tally)
        sum_after += scratch.terms[place]
        for later in range(place + 1, len(children)):
            total += scratch.terms[later]
        utility = total / len(children)
        if place == 0:
            best_utility = utility
            second_utility = utility
        elif utility > best_utility:
            second = best
            second_utility = best_utility
            best = place
            best_utility = utility
        elif utility > second_utility:
            second = place
            second_utility = utility
    return best, second, best_utility, sum_before, sum_after
