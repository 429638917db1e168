"""EM."""

import itertools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.em.fit import fit_mixture, mean_log_density
from wekaclust.compat.numbers import LARGEST_DOUBLE, java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.folds import folds
from wekaclust.data.statistics import deviations
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Clusterer, Model
from wekaclust.fitting.checks import (
    USES_WEIGHTS,
    Needs,
)
from wekaclust.fitting.densities import DensityModel, Expectation
from wekaclust.fitting.densities_text import density_blocks, density_table
from wekaclust.fitting.preparation import prepare
from wekaclust.jit import expect_steps
from wekaclust.progress import note, note_difference, trace, track
from wekaclust.scheme.options import debug_option, option, seed_option, slots_option, unchecked_option

_FEWEST_ROWS_TO_CHOOSE_FROM = 10
_DEVIATIONS_FROM_ZERO_TO_SHIFT = 10_000
_STEPS_PER_ROW_AND_RUN = 30
_NOISE_OF_RAW_SUMS = 2.0**-23  # a deviation found from raw sums of squares is off by about this share of the mean


@dataclass(frozen=True, kw_only=True)
class EM(Clusterer):
    """Fit a mixture of independent normal and nominal attributes (Dempster, Laird and Rubin, 1977).

    It starts from the best of several k-means runs. Without -N it adds clusters for as long as the
    cross-validated log likelihood rises.
    """

    has_density = True
    max_iterations: int = option("-I", 100, "Most iterations.", minimum=1)
    clusters: int = option("-N", -1, "Number of clusters, or -1 to choose it by cross-validation.")
    folds: int = option("-X", 10, "Folds for choosing the number of clusters.")
    max_clusters: int = option("-max", -1, "Most clusters to try in cross-validation, or -1 for no limit.")
    cluster_gain: float = option("-ll-cv", 1e-6, "Gain in log likelihood needed to accept one more cluster.")
    iteration_gain: float = option("-ll-iter", 1e-6, "Gain in log likelihood needed to go on iterating.")
    min_deviation: float = option("-M", 1e-6, "A deviation that falls to this is reset to that of all the rows.")
    kmeans_runs: int = option("-K", 10, "Runs of k-means to start from the best of.", minimum=1)
    old_format: bool = option("-O", False, "Print a block for each cluster instead of the table.")
    verbose: bool = option("-V", False, "Accepted as in Weka, where it does nothing.")
    slots: int = slots_option()
    seed: int = seed_option(100)
    debug: bool = debug_option("Trace the folds and iterations on standard error.")
    unchecked: bool = unchecked_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clusters == 0:
            raise OptionError("EM: -N must be at least 1, or -1 to choose by cross-validation, not 0.")
        if self.clusters < 0 and self.folds < 2:
            raise OptionError(f"EM: -X must be a whole number of at least 2, not {self.folds}.")

    def as_echoed(self) -> Self:
        return replace(self, clusters=max(self.clusters, -1), verbose=self.debug)

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS, self.unchecked, squares=True, deviations=True)

    def fit(self, data: Dataset) -> "EMModel":
        training = prepare(self, data)
        if self.verbose and not self.debug:
            note("-V does nothing, as in Weka. -output-debug-info traces the fit.")
        expect_steps(_STEPS_PER_ROW_AND_RUN * len(data) * self.kmeans_runs * (self.folds if self.clusters < 0 else 1))
        fills = training.fills
        filled = fills.apply(data)
        offsets = self._offsets(filled)
        rows = filled.mapped(lambda values: values - offsets) if offsets.any() else filled
        if self.debug:
            trace(f"Seed: {self.seed}\nNumber of instances: {len(rows)}\nNumber of atts: {len(rows.attributes)}\n\n")
        clusters = self.clusters if self.clusters > 0 else self._cross_validate(rows)
        if not (mixture := fit_mixture(self, rows, clusters, rows, traced=self.debug)):
            raise DataError(
                f"EM found no model: a deviation fell to 0 on every try. Raise -M from {self.min_deviation:g}."
            )
        densities = mixture.densities
        densities.means[:] += offsets[densities.numeric]
        count = len(densities.priors)
        if mixture.failures and count < clusters:
            note(f"EM failed {mixture.failures} times and, as in Weka, went on with {count} of {clusters} clusters.")
        # Weka's options show a cluster lost to failures, but not one that k-means could not fill.
        scheme = replace(self, clusters=count) if mixture.failures and count < self.clusters else self
        labels = filled.by_row(lambda part: densities.score(part).labels)
        return EMModel(scheme, data.attributes, count, labels, densities, fills, mixture.iterations)

    def check_for_parts(self) -> None:
        if self.clusters < 0:
            raise OptionError(
                "EM: on Spark it needs -N. Choose that on a sample, or use GaussianMixture, which has BIC."
            )
        if self.debug:
            raise OptionError("EM: -output-debug-info lists every row, which Spark cannot. Leave it out.")

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        return first.cluster_count < second.cluster_count <= self.clusters

    def _offsets(self, rows: Dataset) -> Floats:
        """What to subtract from attributes that lie so far from 0 that Weka's variance would cancel."""
        spread = deviations(rows)[0]
        offsets = np.zeros(len(spread))
        means = Fills.learn(rows).values
        for column in rows.columns_of(*NUMBER_KINDS):
            name, magnitude = shown(rows.attributes[column].name), abs(means[column])
            is_far = magnitude > _DEVIATIONS_FROM_ZERO_TO_SHIFT * spread[column]
            if is_far and (spread[column] > 0 or magnitude * _NOISE_OF_RAW_SUMS > self.min_deviation):
                offsets[column] = rows.take(rows.first_greatest(lambda part, _: part.weights)).values[0, column]
                note_difference(
                    f"{name} lies far from 0 for its spread, so it is shifted before its variance is taken."
                )
            if 0 < spread[column] < self.min_deviation:
                note(f"the spread of {name} is below -M, so it plays no part, as in Weka. Lower -M or rescale it.")
        return offsets

    def _cross_validate(self, rows: Dataset) -> int:
        if len(rows) < _FEWEST_ROWS_TO_CHOOSE_FROM:
            return 1
        accepted, best = 1, -LARGEST_DOUBLE
        for clusters in itertools.count(1):
            if 0 < self.max_clusters < clusters or (score := self._score_folds(rows, clusters)) is None:
                break
            if self.debug:
                trace(f"{'=' * 49}\n# clust: {clusters} Mean Loglikely: {java_double(score)}\n{'=' * 49}\n")
            if not score - best > self.cluster_gain:
                break
            accepted, best = clusters, score
        if self.debug:
            trace(f"Number of clusters: {accepted}\n")
        return accepted

    def _score_folds(self, rows: Dataset, clusters: int) -> float | None:
        random, count, total = JavaRandom(self.seed), min(self.folds, len(rows)), 0.0
        parts = folds(rows, random.permutation(len(rows)), count, random)
        for fold in track(range(count), f"Trying {clusters} clusters"):
            train, test = next(parts)
            if clusters > len(train) or not train.weights.any():
                return None
            if not (mixture := fit_mixture(self, train, clusters, rows)):
                return None
            if np.isnan(score := mean_log_density(Expectation(mixture.densities, test), test)):
                return None
            if self.debug:
                trace(f"# iterations performed: {mixture.iterations}\n")
                trace(f"# clust: {clusters} Fold: {fold} Loglikely: {java_double(score)}\n")
            total += score
        return total / count


@dataclass(frozen=True, eq=False, repr=False)
class EMModel(DensityModel):
    scheme: EM
    iterations: int

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"iterations": self.iterations}

    def describe(self) -> str:
        how = " selected by cross validation" if self.scheme.clusters < 0 else ""
        heading = f"\nEM\n==\n\nNumber of clusters{how}: {self.cluster_count}\n"
        if self.scheme.old_format:
            return heading + density_blocks(self.attributes, self.densities)
        table = density_table(self.attributes, self.densities)
        return f"{heading}Number of iterations performed: {self.iterations}\n\n\n{table}"
