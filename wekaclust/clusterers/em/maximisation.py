"""EM's M step: sums over the rows in their order, and then new densities from the sums."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.densities import Densities
from wekaclust.jit import Task, inline, kernel, lanes, sqrt, where
from wekaclust.parallel import run_all
from wekaclust.work import core_spans

# A tuning of the kernel: every cluster reads a block's terms again, so they should stay in the first-level cache.
_BLOCK_ROWS = 64
_VECTOR_WIDTH = 8  # a cluster's moments are padded to whole vectors, which leaves no remainder to loop over


class Statistics(NamedTuple):
    """Sums over the rows, each weighted by its responsibility. Both arrays have a row for each cluster."""

    moments: Floats  # the weight; the numeric attributes' sums; their sums of squares; the nominal ones' totals
    counts: Floats  # of labels, laid out as in `Densities`


class Gathering:
    """Makes the statistics. Each `run` reads the responsibilities as they stand, and overwrites the last result."""

    def __init__(self, densities: Densities, rows: Dataset, responsibilities: Floats, pseudocount: float = 1.0) -> None:
        """`pseudocount` is the count that each label starts with."""
        clusters = len(densities.priors)
        nominal_count = len(densities.nominal)
        width = 1 + 2 * len(densities.numeric) + nominal_count
        width += -width % _VECTOR_WIDTH
        self.statistics = Statistics(np.ones((clusters, width)), np.zeros(densities.counts.shape))
        # Threads divide the clusters, since dividing the rows would change the order of the sums.
        # The tasks are bound once, because a fit runs them many times.
        self._tasks = []
        block_count = 1 + len(rows) // _BLOCK_ROWS
        for span in core_spans(clusters, len(rows) * width):
            terms = np.zeros((_BLOCK_ROWS, width))
            steps = len(rows) * (span.stop - span.start) * (2 + nominal_count) + 5 * width * block_count
            task = _gather.bind(
                steps,
                densities,
                rows.values,
                rows.weights,
                responsibilities,
                terms,
                self.statistics,
                span.start,
                span.stop,
                pseudocount,
            )
            self._tasks.append(task)

    def run(self) -> None:
        run_all(self._tasks)


def update_task(statistics: Statistics, overall_deviations: Floats, min_deviation: float, densities: Densities) -> Task:
    """A task that overwrites the densities with those that follow from the statistics.

    A deviation that falls to `min_deviation` is replaced by the attribute's deviation over all rows.
    """
    steps = 30 * len(densities.priors)
    return _update.bind(steps, statistics, overall_deviations, float(min_deviation), densities)


@kernel
def _gather(
    densities: Densities,
    values: Floats,
    weights: Floats,
    responsibilities: Floats,
    terms: Floats,
    statistics: Statistics,
    first_cluster: int,
    stop_cluster: int,
    pseudocount: float,
) -> None:
    totals_at = 1 + 2 * len(densities.numeric)
    for cluster in range(first_cluster, stop_cluster):
        statistics.moments[cluster] = 0.0
        statistics.counts[cluster] = pseudocount
        for place in range(len(densities.nominal)):
            label_count = densities.slots[place + 1] - densities.slots[place] - 1
            statistics.moments[cluster, totals_at + place] = pseudocount * label_count
    for first in range(0, len(values), len(terms)):
        count = min(len(terms), len(values) - first)
        block = values[first:]
        block_weights = weights[first:]
        _write_terms(densities, block, block_weights, count, terms)
        for cluster in range(first_cluster, stop_cluster):
            of_cluster = responsibilities[cluster, first:]
            _add_rows(terms, of_cluster, count, statistics.moments[cluster])
            for place in range(len(densities.nominal)):
                column = densities.nominal[place]
                counts = statistics.counts[cluster, densities.slots[place] :]
                for row in range(count):
                    if block[row, column] >= 0:  # an attribute without labels stays missing
                        counts[int(block[row, column])] += block_weights[row] * of_cluster[row]


@inline
def _write_terms(densities: Densities, block: Floats, weights: Floats, count: int, terms: Floats) -> None:
    """What each row would add to the moments of a cluster that held all of it."""
    numeric_count = len(densities.numeric)
    for r in lanes(count):
        terms[r, 0] = weights[r]
    for place in range(numeric_count):
        column = densities.numeric[place]
        for r in lanes(count):
            terms[r, 1 + place] = block[r, column] * weights[r]
            terms[r, 1 + numeric_count + place] = block[r, column] * block[r, column] * weights[r]
    for place in range(len(densities.nominal)):
        for r in lanes(count):
            terms[r, 1 + 2 * numeric_count + place] = weights[r]


@inline
def _add_rows(terms: Floats, responsibilities: Floats, count: int, moments: Floats) -> None:
    """Adds four rows in one statement, so that the sums stay in registers for longer. Their order is kept."""
    for row in range(0, count - 3, 4):
        first = responsibilities[row]
        second = responsibilities[row + 1]
        third = responsibilities[row + 2]
        fourth = responsibilities[row + 3]
        for j in lanes(len(moments)):
            moments[j] = (
                moments[j]
                + terms[row, j] * first
                + terms[row + 1, j] * second
                + terms[row + 2, j] * third
                + terms[row + 3, j] * fourth
            )
    for row in range(count - count % 4, count):
        for j in lanes(len(moments)):
            moments[j] += terms[row, j] * responsibilities[row]


@kernel
def _update(statistics: Statistics, overall_deviations: Floats, least: float, densities: Densities) -> None:
    numeric_count = len(densities.numeric)
    total_weight = 0.0
    for cluster in range(len(densities.priors)):
        total_weight += statistics.moments[cluster, 0]
    for cluster in range(len(densities.priors)):
        moments = statistics.moments[cluster]
        weight = moments[0]
        sums = moments[1:]
        squares = moments[1 + numeric_count :]
        totals = moments[1 + 2 * numeric_count :]
        densities.priors[cluster] = weight / total_weight
        for j in lanes(numeric_count):
            variance = (squares[j] - sums[j] * sums[j] / weight) / weight
            deviation = sqrt(where(variance < 0, 0.0, variance))
            replacement = where(overall_deviations[j] <= least, least, overall_deviations[j])
            deviation = where(deviation <= least, replacement, deviation)
            is_unusable = (deviation <= 0) | (deviation > LARGEST_DOUBLE)
            densities.deviations[cluster, j] = where(is_unusable, least, deviation)
            densities.means[cluster, j] = sums[j] / weight
        for j in lanes(len(densities.nominal)):
            densities.totals[cluster, j] = totals[j]
        for j in lanes(densities.counts.shape[1]):
            densities.counts[cluster, j] = statistics.counts[cluster, j]
