"""EM's M step: sums over the rows in their order, and then new densities from the sums."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.densities import Densities
from wekaclust.jit import Task, inline, kernel, lanes, sqrt, where
from wekaclust.parallel import run_all, shares

_BLOCK_ROWS = 64
_VECTOR = 8  # lines are padded to whole vectors


class Statistics(NamedTuple):
    """A row of each array to a cluster."""

    moments: Floats  # the weight; the numeric attributes' sums; their sums of squares; the nominal ones' totals
    counts: Floats


class Gathering:
    """Each `run` reads the responsibilities as they stand, and overwrites the statistics."""

    def __init__(self, densities: Densities, rows: Dataset, responsibilities: Floats, prior: float = 1.0) -> None:
        """`prior` is the count that each label starts with."""
        clusters, nominal = len(densities.priors), len(densities.nominal)
        width = -(-(1 + 2 * len(densities.numeric) + nominal) // _VECTOR) * _VECTOR
        self.statistics = Statistics(np.ones((clusters, width)), np.zeros(densities.counts.shape))
        self._tasks = []
        for first, stop in shares(clusters, len(rows) * clusters * width):
            terms = np.zeros((_BLOCK_ROWS, width))
            arguments = (densities, rows.values, rows.weights, responsibilities, terms, self.statistics, first, stop)
            steps = len(rows) * (stop - first) * (2 + nominal) + 5 * width * (1 + len(rows) // _BLOCK_ROWS)
            self._tasks.append(_gather.bind(steps, *arguments, prior))

    def run(self) -> None:
        run_all(self._tasks)


def update_task(statistics: Statistics, overall: Floats, least_deviation: float, densities: Densities) -> Task:
    """It overwrites the densities. `overall` has the deviations of all rows, which replace any that collapses."""
    return _update.bind(30 * len(densities.priors), statistics, overall, float(least_deviation), densities)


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
    prior: float,
) -> None:
    totals_at = 1 + 2 * len(densities.numeric)
    for cluster in range(first_cluster, stop_cluster):
        statistics.moments[cluster] = 0.0
        statistics.counts[cluster] = prior
        for place in range(len(densities.nominal)):
            labels = densities.slots[place + 1] - densities.slots[place] - 1
            statistics.moments[cluster, totals_at + place] = prior * labels
    for first in range(0, len(values), len(terms)):
        count = min(len(terms), len(values) - first)
        block, block_weights = values[first:], weights[first:]
        _write_terms(densities, block, block_weights, count, terms)
        for cluster in range(first_cluster, stop_cluster):
            shares = responsibilities[cluster, first:]
            _add_rows(terms, shares, count, statistics.moments[cluster])
            for place in range(len(densities.nominal)):
                column, counts = densities.nominal[place], statistics.counts[cluster, densities.slots[place] :]
                for row in range(count):
                    if block[row, column] >= 0:  # an attribute without labels stays missing
                        counts[int(block[row, column])] += block_weights[row] * shares[row]


@inline
def _write_terms(densities: Densities, block: Floats, weights: Floats, count: int, terms: Floats) -> None:
    numeric = len(densities.numeric)
    for r in lanes(count):
        terms[r, 0] = weights[r]
    for place in range(numeric):
        column = densities.numeric[place]
        for r in lanes(count):
            terms[r, 1 + place] = block[r, column] * weights[r]
            terms[r, 1 + numeric + place] = block[r, column] * block[r, column] * weights[r]
    for place in range(len(densities.nominal)):
        for r in lanes(count):
            terms[r, 1 + 2 * numeric + place] = weights[r]


@inline
def _add_rows(terms: Floats, shares: Floats, count: int, moments: Floats) -> None:
    """Four rows to a statement, still one after another, so that the sums stay in registers for longer."""
    for row in range(0, count - 3, 4):
        a, b, c, d = shares[row], shares[row + 1], shares[row + 2], shares[row + 3]
        for j in lanes(len(moments)):
            moments[j] = (
                moments[j] + terms[row, j] * a + terms[row + 1, j] * b + terms[row + 2, j] * c + terms[row + 3, j] * d
            )
    for row in range(count - count % 4, count):
        for j in lanes(len(moments)):
            moments[j] += terms[row, j] * shares[row]


@kernel
def _update(statistics: Statistics, overall: Floats, least: float, densities: Densities) -> None:
    numeric, all_weight = len(densities.numeric), 0.0
    for cluster in range(len(densities.priors)):
        all_weight += statistics.moments[cluster, 0]
    for cluster in range(len(densities.priors)):
        moments = statistics.moments[cluster]
        weight, sums, squares, totals = moments[0], moments[1:], moments[1 + numeric :], moments[1 + 2 * numeric :]
        densities.priors[cluster] = weight / all_weight
        for j in lanes(numeric):
            variance = (squares[j] - sums[j] * sums[j] / weight) / weight
            deviation = sqrt(where(variance < 0, 0.0, variance))
            deviation = where(deviation <= least, where(overall[j] <= least, least, overall[j]), deviation)
            densities.deviations[cluster, j] = where((deviation <= 0) | (deviation > LARGEST_DOUBLE), least, deviation)
            densities.means[cluster, j] = sums[j] / weight
        for j in lanes(len(densities.nominal)):
            densities.totals[cluster, j] = totals[j]
        for j in lanes(densities.counts.shape[1]):
            densities.counts[cluster, j] = statistics.counts[cluster, j]
