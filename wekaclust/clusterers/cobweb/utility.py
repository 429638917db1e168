"""What a Cobweb node knows of its rows, and the category utility that follows from it.

A node's tally is one line of doubles: its weight, and then a stretch for each attribute. A number has its weight,
mean and sum of squares. A nominal has its total, a count for each label, and one for labels that training never saw.

Exact ties are common and rounding settles them. So every sum keeps Weka's form and order, and a trial really adds a
row and takes it out again, which leaves its rounding error in the tally.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.jit import inline, lanes, sqrt

NONE = -1
_NORMAL_OVERLAP = 1 / (2 * math.sqrt(math.pi))  # the integral of a squared normal density, times its deviation
_WEIGHT_OF_NOTHING = 1e-6
# Welford's sum of n squares is off by at most about n rounding errors, times the data's condition number
# (Chan, Golub and LeVeque, 1983). This allows ninety times as much.
_ERROR_PER_ROW = 1e-14


class Layout(NamedTuple):
    starts: Ints  # of each attribute's stretch of a tally, and then the tally's length
    label_counts: Ints  # 0 for a number
    acuity: float

    @classmethod
    def of(cls, attributes: Sequence[Attribute], acuity: float) -> "Layout":
        label_counts = np.array([len(each.labels) + 1 if each.kind == NOMINAL else 0 for each in attributes])
        return cls(np.cumsum([1, *np.where(label_counts, 1 + label_counts, 3)]), label_counts, float(acuity))

    @property
    def width(self) -> int:
        return int(self.starts[-1])


class Rows(NamedTuple):
    values: Floats
    weights: Floats

    @classmethod
    def of(cls, data: Dataset) -> "Rows":
        return cls(data.values, data.weights)


class Trial(NamedTuple):
    """Scratch space for weighing up the children of one parent."""

    parent: Floats  # laid out as a tally: its weight, and each number's and label's predictability
    new_leaf: Floats  # the tally of the row alone
    terms: Floats  # each child's share of the utility

    @classmethod
    def of(cls, layout: Layout, most_children: int) -> "Trial":
        return cls(np.zeros(layout.width), np.zeros(layout.width), np.zeros(most_children))


@inline
def copy_tally(source: Floats, target: Floats) -> None:
    for place in lanes(len(target)):
        target[place] = source[place]


@inline
def count_row(layout: Layout, tally: Floats, values: Floats, weight: float) -> None:
    """A negative weight takes the row out."""
    if weight == 0:
        return
    tally[0] += weight
    for column in range(len(values)):
        value, at, label_count = values[column], layout.starts[column], layout.label_counts[column]
        if value != value:
            continue
        before = tally[at]
        after = before + weight
        if label_count:  # Weka's counts are whole numbers, whatever the weights
            label = at + 1 + min(int(value), label_count - 1)
            tally[at], tally[label] = np.trunc(after), np.trunc(tally[label] + weight)
        elif weight < 0 and after < _WEIGHT_OF_NOTHING:
            tally[at] = tally[at + 1] = tally[at + 2] = 0.0
        elif before == 0:
            tally[at], tally[at + 1] = after, value
        else:
            excess = weight * (value - tally[at + 1])
            mean = tally[at + 1] + excess / after
            tally[at], tally[at + 1] = after, mean
            tally[at + 2] += excess * (value - mean)


@inline
def pool_tallies(layout: Layout, tally: Floats, other: Floats) -> None:
    """Add rows of weight 1 all at once. Counts come out as they would row by row, and the rest up to rounding."""
    tally[0] += other[0]
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for place in range(at, layout.starts[column + 1]):
                tally[place] += other[place]
        elif other[at]:
            gap, share = other[at + 1] - tally[at + 1], other[at] / (tally[at] + other[at])
            tally[at + 2] += other[at + 2] + gap * gap * share * tally[at]
            tally[at + 1] += gap * share
            tally[at] += other[at]


@inline
def flatter(layout: Layout, tally: Floats) -> None:
    """Shrink the sums of squares by more than rounding can explain, so that `term` becomes an upper bound."""
    for column in range(len(layout.label_counts)):
        if not layout.label_counts[column]:
            at = layout.starts[column]
            spread, offset = sqrt(max(tally[at + 2], 0.0)), sqrt(tally[at]) * abs(tally[at + 1])
            least = max(spread - _ERROR_PER_ROW * tally[at] * (spread + offset), 0.0)
            tally[at + 2] = least * least


@inline
def deviation(tally: Floats, at: int, acuity: float) -> float:
    variance = tally[at + 2] / (tally[at] - 1) if tally[at] > 1 else 0.0
    return max(acuity, sqrt(variance)) if 0 < variance < math.inf else acuity


@inline
def _probability(tally: Floats, at: int, label: int) -> float:
    return tally[label] / tally[at] if tally[at] > 0 else 0.0


@inline
def set_parent(layout: Layout, trial: Trial, tally: Floats) -> None:
    trial.parent[0] = tally[0]
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for label in range(at + 1, layout.starts[column + 1]):
                trial.parent[label] = _probability(tally, at, label)
        else:
            trial.parent[at] = _NORMAL_OVERLAP / deviation(tally, at, layout.acuity)


@inline
def set_new_leaf(layout: Layout, trial: Trial, values: Floats, weight: float) -> None:
    for place in lanes(len(trial.new_leaf)):
        trial.new_leaf[place] = 0.0
    count_row(layout, trial.new_leaf, values, weight)


@inline
def term(layout: Layout, trial: Trial, tally: Floats) -> float:
    """How much better a child predicts values than its parent, times its share of the weight."""
    gain = 0.0
    for column in range(len(layout.label_counts)):
        at = layout.starts[column]
        if layout.label_counts[column]:
            for label in range(at + 1, layout.starts[column + 1]):
                ours, parents = _probability(tally, at, label), trial.parent[label]
                gain += (ours - parents) * (ours + parents)
        else:
            gain += _NORMAL_OVERLAP / deviation(tally, at, layout.acuity) - trial.parent[at]
    return tally[0] / trial.parent[0] * gain


@inline
def try_hosts(
    layout: Layout, trial: Trial, tallies: Floats, children: Ints, values: Floats, weight: float
) -> tuple[int, int, float, float, float]:
    """Put the row in each child in turn.

    Returns the places of the best child and the runner-up, the utility with the row in the best, and the sum of the
    terms before and after the trial. As in Weka, the first child is its own runner-up when it is the best.
    """
    before = after = best_utility = second_utility = 0.0
    best = second = 0
    for place in range(len(children)):
        trial.terms[place] = term(layout, trial, tallies[children[place]])
        before += trial.terms[place]
    for place in range(len(children)):
        tally = tallies[children[place]]
        count_row(layout, tally, values, weight)
        total = after + term(layout, trial, tally)
        count_row(layout, tally, values, -weight)
        trial.terms[place] = term(layout, trial, tally)
        after += trial.terms[place]
        for later in range(place + 1, len(children)):
            total += trial.terms[later]
        utility = total / len(children)
        if place == 0:
            best_utility = second_utility = utility
        elif utility > best_utility:
            best, second, best_utility, second_utility = place, best, utility, best_utility
        elif utility > second_utility:
            second, second_utility = place, utility
    return best, second, best_utility, before, after
