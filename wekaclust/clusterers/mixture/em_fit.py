"""One fit of EM for a given number of clusters: the k-means start, the iteration, and restarts after a failure."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.mixture.densities import Densities, Expectation
from wekaclust.clusterers.mixture.em_text import trace_dump
from wekaclust.clusterers.mixture.maximisation import Maximisation
from wekaclust.clusterers.partition.kmeans import SimpleKMeans
from wekaclust.compat.numbers import java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, deviations
from wekaclust.progress import trace, track

if TYPE_CHECKING:
    from wekaclust.clusterers.mixture.em import EM

# Weka throws away ten doubles before a first start, and ten pairs of a double and an int before a restart.
_STEPS_DISCARDED, _STEPS_DISCARDED_ON_RESTART = 20, 30
_FAILURES_PER_LOST_CLUSTER = 6


class Mixture(NamedTuple):
    densities: Densities
    iterations: int
    failures: int


def fit_mixture(scheme: "EM", rows: Dataset, clusters: int, all_rows: Dataset, traced: bool = False) -> Mixture | None:
    """None if it fails even with one cluster. A restart takes its start from `all_rows`, even inside a fold."""
    overall = deviations(rows, Groups.whole(rows))[0]
    densities = _start(scheme, rows, overall, clusters, JavaRandom(scheme.seed, _STEPS_DISCARDED))
    failures = 0
    while (iterations := _iterate(scheme, rows, overall, densities, traced)) is None:
        failures += 1
        clusters = len(densities.priors) - (failures % _FAILURES_PER_LOST_CLUSTER == 0)
        if not clusters:
            return None
        random = JavaRandom(scheme.seed + failures, _STEPS_DISCARDED_ON_RESTART)
        densities = _start(scheme, all_rows, deviations(all_rows, Groups.whole(all_rows))[0], clusters, random)
    return Mixture(densities, iterations, failures)


def mean_log_density(expectation: Expectation, rows: Dataset) -> float:
    """Run the E step. NaN is a failure."""
    expectation.run()
    if not rows.is_weighted:
        return ordered_sum(expectation.log_densities) / len(rows)
    weight = ordered_sum(rows.weights)
    return ordered_sum(rows.weights * expectation.log_densities) / weight if weight > 0 else 0.0


def _start(scheme: "EM", rows: Dataset, overall: Floats, clusters: int, random: JavaRandom) -> Densities:
    kmeans = SimpleKMeans(clusters=clusters)
    seeds = (random.next_int() for _ in track(range(scheme.kmeans_runs), "Starting EM"))
    best = min(kmeans.partitions(rows, kmeans.distance.fit(rows), seeds), key=lambda run: run.error).converged
    least, spread = scheme.min_deviation, deviations(rows, best.groups)
    spread = np.where(spread < least, np.where(overall < least, least, overall), spread)
    priors = best.totals.sizes / ordered_sum(best.totals.sizes)
    log_root_two_pi = math.log(math.sqrt(2 * math.pi))
    return Densities.of_clusters(
        rows, best.totals, priors, best.centres, np.where(spread > 0, spread, least), log_root_two_pi
    )


def _iterate(scheme: "EM", rows: Dataset, overall: Floats, densities: Densities, traced: bool) -> int | None:
    """Improve the densities in place. Returns the iterations that Weka reports, or None on a failure."""
    expectation = Expectation(densities, rows)
    shares = expectation.responsibilities
    maximisation = Maximisation(densities, rows, shares, overall[densities.numeric], scheme.min_deviation)
    weights = maximisation.statistics.moments[:, 0]
    if traced:
        trace(trace_dump(rows.attributes, densities, weights, shares))
    iterations, previous, before_step = scheme.max_iterations, math.nan, densities.parameters
    for iteration in track(range(scheme.max_iterations), "EM"):
        likelihood = mean_log_density(expectation, rows)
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
        maximisation.run()
    if traced:
        trace(f"# iterations performed: {iterations}\n{trace_dump(rows.attributes, densities, weights, shares)}")
    return iterations
