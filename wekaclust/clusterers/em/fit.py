"""One fit of EM for a given number of clusters: the k-means start, the iteration, and restarts after a failure."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.em.maximisation import Gathering, Statistics, update_task
from wekaclust.clusterers.kmeans.scheme import SimpleKMeans
from wekaclust.compat.numbers import java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import deviations
from wekaclust.fitting.densities import Densities, Expectation
from wekaclust.fitting.densities_text import trace_dump
from wekaclust.progress import trace, track

if TYPE_CHECKING:
    from wekaclust.clusterers.em.scheme import EM

# Weka throws away ten doubles before a first start, and ten pairs of a double and an int before a restart.
_STEPS_DISCARDED, _STEPS_DISCARDED_ON_RESTART = 20, 30
_FAILURES_PER_LOST_CLUSTER = 6


class Mixture(NamedTuple):
    densities: Densities
    iterations: int
    failures: int


def fit_mixture(scheme: "EM", rows: Dataset, clusters: int, all_rows: Dataset, traced: bool = False) -> Mixture | None:
    """None if it fails even with one cluster. A restart takes its start from `all_rows`, even inside a fold."""
    overall = deviations(rows)[0]
    densities = _start(scheme, rows, overall, clusters, JavaRandom(scheme.seed, _STEPS_DISCARDED))
    failures = 0
    while (iterations := _iterate(scheme, rows, overall, densities, traced)) is None:
        failures += 1
        clusters = len(densities.priors) - (failures % _FAILURES_PER_LOST_CLUSTER == 0)
        if not clusters:
            return None
        random = JavaRandom(scheme.seed + failures, _STEPS_DISCARDED_ON_RESTART)
        densities = _start(scheme, all_rows, deviations(all_rows)[0], clusters, random)
    return Mixture(densities, iterations, failures)


def mean_log_density(expectation: Expectation, rows: Dataset) -> float:
    """Run the E step. NaN is a failure."""
    return _mean(*_log_density_and_weight(expectation, rows))


def _log_density_and_weight(expectation: Expectation, rows: Dataset) -> tuple[float, float]:
    expectation.run()
    if not rows.is_weighted:
        return ordered_sum(expectation.log_densities), len(rows)
    return ordered_sum(rows.weights * expectation.log_densities), ordered_sum(rows.weights)


def _mean(total: float, weight: float) -> float:
    return total / weight if weight > 0 else 0.0


class _Steps:
    """For rows in memory, which keep their responsibilities from one step to the next."""

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        self._rows, self._densities, self._expectation = rows, densities, Expectation(densities, rows)
        self._gathering = Gathering(densities, rows, self._expectation.responsibilities)
        self.statistics = self._gathering.statistics

    def expect(self) -> float:
        return mean_log_density(self._expectation, self._rows)

    def gather(self) -> None:
        self._gathering.run()

    def dump(self) -> str:
        shares, weights = self._expectation.responsibilities, self.statistics.moments[:, 0]
        return trace_dump(self._rows.attributes, self._densities, weights, shares)


class _StepsInParts(_Steps):
    """One pass makes both steps' sums. The counts' 1s come from a part of no rows, so that they are added once."""

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        super().__init__(densities, rows.take([]))
        self._parts = rows
        self._sums: Sequence[Statistics] = ()

    def expect(self) -> float:
        totals, self._sums = zip(*self._parts.each(partial(_sums_of_part, self._densities)), strict=True)
        return _mean(*np.sum(totals, axis=0).tolist())

    def gather(self) -> None:
        super().gather()
        for moments, counts in self._sums:
            self.statistics.moments[:] += moments
            self.statistics.counts[:] += counts


def _sums_of_part(densities: Densities, part: Dataset) -> tuple[tuple[float, float], Statistics]:
    totals = _log_density_and_weight(expectation := Expectation(densities, part), part)
    (gathering := Gathering(densities, part, expectation.responsibilities, prior=0.0)).run()
    return totals, gathering.statistics


def _start(scheme: "EM", rows: Dataset, overall: Floats, clusters: int, random: JavaRandom) -> Densities:
    kmeans = SimpleKMeans(clusters=clusters)
    seeds = (random.next_int() for _ in track(range(scheme.kmeans_runs), "Starting EM"))
    run = min(kmeans.partitions(rows, kmeans.distance.fit(rows), seeds), key=lambda run: run.error)
    best, least, spread = run.converged, scheme.min_deviation, deviations(rows, run.grouping)
    spread = np.where(spread < least, np.where(overall < least, least, overall), spread)
    priors = best.totals.sizes / ordered_sum(best.totals.sizes)
    log_root_two_pi = math.log(math.sqrt(2 * math.pi))
    return Densities.of_clusters(
        rows, best.totals, priors, best.centres, np.where(spread > 0, spread, least), log_root_two_pi
    )


def _iterate(scheme: "EM", rows: Dataset, overall: Floats, densities: Densities, traced: bool) -> int | None:
    """Improve the densities in place. Returns the iterations that Weka reports, or None on a failure."""
    steps = (_StepsInParts if rows.is_in_parts else _Steps)(densities, rows)
    update = update_task(steps.statistics, overall[densities.numeric], scheme.min_deviation, densities)
    if traced:
        trace(steps.dump())
    iterations, previous, before_step = scheme.max_iterations, math.nan, densities.parameters
    for iteration in track(range(scheme.max_iterations), "EM"):
        likelihood = steps.expect()
        if math.isnan(likelihood) or not densities.priors.all():
            return None
        if traced:
            trace(f"Loglikely: {java_double(likelihood)}\n")
        if likelihood - previous < scheme.iteration_gain:
            iterations = iteration
            if likelihood < previous:
                iterations -= 1
                for parameter, earlier in zip(densities.parameters, before_step, strict=True):
                    parameter[:] = earlier
            break
        previous, before_step = likelihood, tuple(parameter.copy() for parameter in densities.parameters)
        steps.gather()
        update()
    if traced:
        trace(f"# iterations performed: {iterations}\n{steps.dump()}")
    return iterations
