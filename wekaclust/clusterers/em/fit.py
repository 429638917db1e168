"""One fit of EM for a given number of clusters: the k-means start, the iteration, and restarts after a failure.

A fit fails when a cluster's prior falls to 0 or the likelihood becomes undefined.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.em.maximisation import Gathering, Statistics, update_task
from wekaclust.clusterers.em.text import trace_dump
from wekaclust.clusterers.kmeans.scheme import SimpleKMeans
from wekaclust.compat.numbers import java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import deviations
from wekaclust.fitting.densities import Densities, Expectation
from wekaclust.progress import trace, track

# Weka throws away ten random doubles before a first start, and ten pairs of a double and an int before a restart.
# A double takes two steps of the generator, and an int one.
_STEPS_DISCARDED = 20
_STEPS_DISCARDED_ON_RESTART = 30
_FAILURES_PER_LOST_CLUSTER = 6


class FitSettings(NamedTuple):
    """The options of EM that one fit depends on."""

    seed: int
    kmeans_runs: int
    max_iterations: int
    iteration_gain: float
    min_deviation: float


class Mixture(NamedTuple):
    densities: Densities
    iterations: int
    failures: int


class _Likelihood(NamedTuple):
    """Of some rows, as sums that can be added to those of other rows."""

    log_density: float
    weight: float

    def mean(self) -> float:
        return self.log_density / self.weight if self.weight > 0 else 0.0


def fit_mixture(
    settings: FitSettings, rows: Dataset, clusters: int, all_rows: Dataset, traced: bool = False
) -> Mixture | None:
    """Restart until a fit succeeds, with one cluster fewer after every few failures. None if no cluster is left.

    As in Weka, a restart takes its k-means start from `all_rows`, even when `rows` are only those of a fold.
    """
    overall_deviations = deviations(rows)[0]
    random = JavaRandom(settings.seed, _STEPS_DISCARDED)
    densities = _start(settings, rows, overall_deviations, clusters, random)
    failures = 0
    while (iterations := _iterate(settings, rows, overall_deviations, densities, traced)) is None:
        failures += 1
        clusters = len(densities.priors)
        if failures % _FAILURES_PER_LOST_CLUSTER == 0:
            clusters -= 1
        if clusters == 0:
            return None
        random = JavaRandom(settings.seed + failures, _STEPS_DISCARDED_ON_RESTART)
        densities = _start(settings, all_rows, deviations(all_rows)[0], clusters, random)
    return Mixture(densities, iterations, failures)


def mean_log_density(expectation: Expectation, rows: Dataset) -> float:
    """Run the E step, and return the log likelihood per unit of weight. NaN means that the fit has failed."""
    expectation.run()
    return _likelihood(expectation, rows).mean()


def _likelihood(expectation: Expectation, rows: Dataset) -> _Likelihood:
    if rows.is_weighted:
        return _Likelihood(ordered_sum(rows.weights * expectation.log_densities), ordered_sum(rows.weights))
    return _Likelihood(ordered_sum(expectation.log_densities), len(rows))


class _Steps:
    """The passes over rows in memory, which keep their responsibilities from the E step for the M step."""

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        self._rows = rows
        self._densities = densities
        self._expectation = Expectation(densities, rows)
        self._gathering = Gathering(densities, rows, self._expectation.responsibilities)
        self.statistics = self._gathering.statistics

    def expect(self) -> float:
        return mean_log_density(self._expectation, self._rows)

    def gather(self) -> None:
        """Overwrite `statistics` with the sums that follow from the last E step."""
        self._gathering.run()

    def dump(self) -> str:
        weights = self.statistics.moments[:, 0]
        return trace_dump(self._rows.attributes, self._densities, weights, self._expectation.responsibilities)


class _StepsInParts(_Steps):
    """For rows kept in parts, as on Spark. Responsibilities are not kept, so one pass makes the sums of both steps.

    Each label's count starts at 1. That 1 must be added once and not for each part, so it comes from the base class,
    which is given no rows.
    """

    def __init__(self, densities: Densities, rows: Dataset) -> None:
        super().__init__(densities, rows.take([]))
        self._parts = rows
        self._part_statistics: list[Statistics] = []

    def expect(self) -> float:
        results = self._parts.each(partial(_sums_of_part, self._densities))
        self._part_statistics = [statistics for _, statistics in results]
        likelihoods = [likelihood for likelihood, _ in results]
        log_density, weight = np.sum(likelihoods, axis=0).tolist()
        return _Likelihood(log_density, weight).mean()

    def gather(self) -> None:
        super().gather()
        for moments, counts in self._part_statistics:
            self.statistics.moments[:] += moments
            self.statistics.counts[:] += counts


def _sums_of_part(densities: Densities, part: Dataset) -> tuple[_Likelihood, Statistics]:
    expectation = Expectation(densities, part)
    expectation.run()
    gathering = Gathering(densities, part, expectation.responsibilities, pseudocount=0.0)
    gathering.run()
    return _likelihood(expectation, part), gathering.statistics


def _start(
    settings: FitSettings, rows: Dataset, overall_deviations: Floats, clusters: int, random: JavaRandom
) -> Densities:
    """The densities of the clusters of the best k-means run, which may be fewer than asked for."""
    kmeans = SimpleKMeans(clusters=clusters)
    seeds = (random.next_int() for _ in track(range(settings.kmeans_runs), "Starting EM"))
    runs = kmeans.partitions(rows, kmeans.distance.fit(rows), seeds)
    best = min(runs, key=lambda run: run.error)

    least = settings.min_deviation
    replacements = np.where(overall_deviations < least, least, overall_deviations)
    spread = deviations(rows, best.grouping)
    spread = np.where(spread < least, replacements, spread)
    spread = np.where(spread > 0, spread, least)  # a cluster of one row has NaN

    totals = best.converged.totals
    priors = totals.sizes / ordered_sum(totals.sizes)
    log_root_two_pi = math.log(math.sqrt(2 * math.pi))
    return Densities.of_clusters(rows, totals, priors, best.converged.centres, spread, log_root_two_pi)


def _iterate(
    settings: FitSettings, rows: Dataset, overall_deviations: Floats, densities: Densities, traced: bool
) -> int | None:
    """Improve the densities in place. Returns the number of iterations that Weka reports, or None on a failure."""
    steps = _StepsInParts(densities, rows) if rows.is_in_parts else _Steps(densities, rows)
    update = update_task(steps.statistics, overall_deviations[densities.numeric], settings.min_deviation, densities)
    if traced:
        trace(steps.dump())
    iterations = settings.max_iterations
    previous_likelihood = math.nan  # no comparison holds for NaN, so the first iteration never stops
    previous_parameters = densities.parameters
    for iteration in track(range(settings.max_iterations), "EM"):
        likelihood = steps.expect()
        if math.isnan(likelihood) or not densities.priors.all():
            return None
        if traced:
            trace(f"Loglikely: {java_double(likelihood)}\n")
        if likelihood - previous_likelihood < settings.iteration_gain:
            iterations = iteration
            if likelihood < previous_likelihood:  # the last M step did harm, so it is undone
                iterations -= 1
                for parameter, previous in zip(densities.parameters, previous_parameters, strict=True):
                    parameter[:] = previous
            break
        previous_likelihood = likelihood
        previous_parameters = tuple(parameter.copy() for parameter in densities.parameters)
        steps.gather()
        update()
    if traced:
        trace(f"# iterations performed: {iterations}\n{steps.dump()}")
    return iterations
