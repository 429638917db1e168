"""The EM scheme and its model, with the choice of the number of clusters by cross-validation."""

import itertools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.em.fit import FitSettings, fit_mixture, mean_log_density
from wekaclust.clusterers.em.text import density_table
from wekaclust.compat.numbers import LARGEST_DOUBLE, java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.folds import folds
from wekaclust.data.statistics import deviations
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Clusterer, Model
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.densities import DensityModel, Expectation
from wekaclust.fitting.densities_text import density_blocks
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
    max_iterations: int = option(
        "-I", 100, "Most iterations. Raise it if the report shows that all were used.", minimum=1
    )
    clusters: int = option("-N", -1, "Number of clusters, or -1 to choose it by cross-validation, which takes longer.")
    folds: int = option(
        "-X", 10, "Folds of the cross-validation that chooses the number of clusters. Fewer are quicker."
    )
    max_clusters: int = option("-max", -1, "Most clusters to try in cross-validation, or -1 for no limit.")
    cluster_gain: float = option(
        "-ll-cv", 1e-6, "Gain in log likelihood needed to accept one more cluster. Raise it for fewer clusters."
    )
    iteration_gain: float = option(
        "-ll-iter", 1e-6, "Gain in log likelihood needed to go on iterating. Raise it for a quicker, rougher fit."
    )
    min_deviation: float = option(
        "-M",
        1e-6,
        "Least standard deviation in a cluster. One that falls to this is replaced by that of all the rows. "
        "Lower it for attributes in very small units.",
    )
    kmeans_runs: int = option(
        "-K", 10, "Runs of k-means, of which the best is the start. More make a poor start less likely.", minimum=1
    )
    old_format: bool = option(
        "-O", False, "Print a block for each cluster instead of the table. It suits many clusters."
    )
    verbose: bool = option("-V", False, "Has no effect, as in Weka. Use -output-debug-info to trace the fit.")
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
        fits = self.folds if self.clusters < 0 else 1
        expect_steps(_STEPS_PER_ROW_AND_RUN * len(data) * self.kmeans_runs * fits)
        filled = training.filled
        offsets = self._offsets(filled)
        rows = filled.mapped(lambda values: values - offsets) if offsets.any() else filled
        if self.debug:
            trace(f"Seed: {self.seed}\nNumber of instances: {len(rows)}\nNumber of atts: {len(rows.attributes)}\n\n")
        clusters = self.clusters if self.clusters > 0 else self._cross_validate(rows)
        mixture = fit_mixture(self._fit_settings(), rows, clusters, rows, traced=self.debug)
        if mixture is None:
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
        return EMModel(scheme, data.attributes, count, labels, densities, training.fills, mixture.iterations)

    def check_for_parts(self) -> None:
        if self.clusters < 0:
            raise OptionError(
                "EM: on Spark it needs -N. Choose that on a sample, or use GaussianMixture, which has BIC."
            )
        if self.debug:
            raise OptionError("EM: -output-debug-info lists every row, which Spark cannot. Leave it out.")

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        return first.cluster_count < second.cluster_count <= self.clusters

    def _fit_settings(self) -> FitSettings:
        return FitSettings(
            seed=self.seed,
            kmeans_runs=self.kmeans_runs,
            max_iterations=self.max_iterations,
            iteration_gain=self.iteration_gain,
            min_deviation=self.min_deviation,
        )

    def _offsets(self, rows: Dataset) -> Floats:
        """What to subtract from each attribute before the fit: 0, unless it lies very far from 0 for its spread.

        Weka finds a variance from raw sums of squares, which cancel for such an attribute and leave only rounding.
        """
        spreads = deviations(rows)[0]
        means = Fills.learn(rows).values
        offsets = np.zeros(len(spreads))
        for column in rows.columns_of(*NUMBER_KINDS):
            name = shown(rows.attributes[column].name)
            spread = spreads[column]
            magnitude = abs(means[column])
            is_far = magnitude > _DEVIATIONS_FROM_ZERO_TO_SHIFT * spread
            # The rounding error of a constant attribute does no harm while it stays below -M.
            rounding_matters = spread > 0 or magnitude * _NOISE_OF_RAW_SUMS > self.min_deviation
            if is_far and rounding_matters:
                heaviest_row = rows.first_greatest(lambda part, _: part.weights)
                offsets[column] = rows.take(heaviest_row).values[0, column]
                note_difference(
                    f"{name} lies far from 0 for its spread, so it is shifted before its variance is taken."
                )
            if 0 < spread < self.min_deviation:
                note(f"the spread of {name} is below -M, so it plays no part, as in Weka. Lower -M or rescale it.")
        return offsets

    def _cross_validate(self, rows: Dataset) -> int:
        """The number of clusters beyond which one more no longer raises the likelihood of held-out rows."""
        if len(rows) < _FEWEST_ROWS_TO_CHOOSE_FROM:
            return 1
        accepted = 1
        best_score = -LARGEST_DOUBLE
        for clusters in itertools.count(1):
            if 0 < self.max_clusters < clusters:
                break
            score = self._score_folds(rows, clusters)
            if score is None:
                break
            if self.debug:
                rule = "=" * 49
                trace(f"{rule}\n# clust: {clusters} Mean Loglikely: {java_double(score)}\n{rule}\n")
            if not score - best_score > self.cluster_gain:
                break
            accepted = clusters
            best_score = score
        if self.debug:
            trace(f"Number of clusters: {accepted}\n")
        return accepted

    def _score_folds(self, rows: Dataset, clusters: int) -> float | None:
        """The mean over the folds of the held-out log likelihood, or None if any fold cannot be fitted or scored."""
        random = JavaRandom(self.seed)
        fold_count = min(self.folds, len(rows))
        splits = folds(rows, random.permutation(len(rows)), fold_count, random)
        total = 0.0
        for fold in track(range(fold_count), f"Trying {clusters} clusters"):
            train, test = next(splits)
            if clusters > len(train) or not train.weights.any():
                return None
            mixture = fit_mixture(self._fit_settings(), train, clusters, rows)
            if mixture is None:
                return None
            score = mean_log_density(Expectation(mixture.densities, test), test)
            if np.isnan(score):
                return None
            if self.debug:
                trace(f"# iterations performed: {mixture.iterations}\n")
                trace(f"# clust: {clusters} Fold: {fold} Loglikely: {java_double(score)}\n")
            total += score
        return total / fold_count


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
