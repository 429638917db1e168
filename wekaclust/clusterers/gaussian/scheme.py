"""GaussianMixture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.gaussian import starts, steps
from wekaclust.clusterers.gaussian.steps import FULL, KINDS, TIED, Form, Outcome, Parameters
from wekaclust.compat.numbers import fixed
from wekaclust.compat.text import left, length, right
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, Dataset
from wekaclust.errors import DataError, OptionError, ignore_advice, shown
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import (
    USES_WEIGHTS,
    Needs,
)
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import Distance, EuclideanDistance
from wekaclust.memory import require_memory
from wekaclust.progress import note
from wekaclust.scheme.options import option, seed_option

KMEANS, RANDOM = "kmeans", "random"
_MOST_ATTRIBUTES_PRINTED = 20  # of a covariance matrix


class Trial(NamedTuple):
    """How well one number of clusters did."""

    clusters: int
    log_likelihood: float  # in total
    free_parameters: int
    bic: float


@dataclass(frozen=True, kw_only=True)
class GaussianMixture(Clusterer):
    """Fit a mixture of normal distributions whose attributes may be correlated (Fraley and Raftery, 2002).

    Without -N it takes the number of clusters with the lowest BIC. It works on the raw values of numeric attributes,
    and replaces missing ones with the mean.
    """

    has_density = True
    clusters: int = option("-N", -1, "Number of clusters, or -1 to choose it by BIC.", minimum=-1)
    max_clusters: int = option("-max", 9, "Most clusters to try without -N.", minimum=1)
    covariance: str = option(
        "-C", FULL, "Covariances: a matrix each, one for all, variances only, or one variance each.", choices=KINDS
    )
    ridge: float = option("-R", 1e-6, "Added to every variance.", above=0, maximum=1e15)
    init: str = option("-init", KMEANS, "Start from k-means or from random responsibilities.", choices=(KMEANS, RANDOM))
    kmeans_runs: int = option("-K", 5, "Runs of k-means to start from the best of.", minimum=1)
    start_file: str = option(
        "-start", "", "Start from the weights, means and covariances in this JSON file instead.", placeholder="FILE"
    )
    max_iterations: int = option("-I", 500, "Most iterations.", minimum=1)
    least_gain: float = option("-ll-iter", 1e-6, "Gain in log likelihood per row needed to go on iterating.", minimum=0)
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clusters == 0:
            raise OptionError(f"{self.name}: -N must be at least 1, or -1 to choose by BIC, not 0.")

    @property
    def form(self) -> Form:
        return Form(self.covariance, self.ridge)

    def files(self) -> tuple[list[str], list[str]]:
        return [self.start_file] * bool(self.start_file), []

    def own_distance(self) -> Distance:
        return EuclideanDistance(raw=True)

    def needs(self) -> Needs:
        return Needs(NUMBER_KINDS, USES_WEIGHTS, squares=True, deviations=True)

    def fit(self, data: Dataset) -> "GaussianModel":
        self.check(data)
        training = prepare(self, data)
        fills = training.fills
        filled = training.filled
        rows = filled.derived(_without_weightless) if data.is_weighted else filled
        fits = [self._fit_from(start, rows) for start in self._starts(rows)]
        trial, (mixture, iterations, is_converged) = min(fits, key=lambda fit: fit[0].bic)
        model = GaussianModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=trial.clusters,
            labels=filled.by_row(lambda part: steps.assignment(mixture, part).labels),
            mixture=mixture,
            fills=fills,
            iterations=iterations,
            is_converged=is_converged,
            trials=tuple(each for each, _ in fits),
        )
        self._note_doubts(model, rows)
        return model

    def check_for_parts(self) -> None:
        """Every option serves."""

    def check(self, data: Dataset) -> None:
        if nominal := [data.names[column] for column in data.columns_of(NOMINAL)]:
            others = f" or {len(nominal) - 1} more" if len(nominal) > 1 else ""
            raise DataError(
                f"{self.name} cannot use the nominal attribute {shown(nominal[0])}{others}. "
                f"Use EM, which can, or {ignore_advice(nominal)}."
            )

    def _starts(self, rows: Dataset) -> Iterator[Parameters]:
        """One for each number of clusters to try."""
        if self.start_file:
            start = starts.from_file(self.form, rows, self.start_file)
            if self.clusters not in (-1, given := len(start.weights)):
                raise DataError(f"{self.start_file} holds {given} clusters, but -N is {self.clusters}. Leave -N out.")
            self._require_memory(rows, given)
            yield start
            return
        most = min(self.clusters if self.clusters > 0 else self.max_clusters, len(rows))
        self._require_memory(rows, most)
        filled = 0
        for clusters in [most] if self.clusters > 0 else range(1, most + 1):
            if clusters == 1:
                start = steps.from_responsibilities(self.form, rows, lambda part, _: np.ones((1, len(part))))
            elif self.init == RANDOM:
                start = starts.from_random(self.form, rows, clusters, self.seed)
            else:
                start = starts.from_kmeans(self.form, rows, clusters, range(self.seed, self.seed + self.kmeans_runs))
            if len(start.weights) <= filled:  # the distinct rows have run out
                return
            filled = len(start.weights)
            yield start

    def _require_memory(self, rows: Dataset, clusters: int) -> None:
        count, width = max(rows.part_sizes()), len(rows.attributes)
        purpose = f"a mixture of {clusters:,} clusters on {count:,} rows by {width:,} attributes"
        size = steps.bytes_needed(self.form, count, clusters, width)
        require_memory(size, purpose, "Use -C diagonal, fewer clusters or attributes, or --spark.")

    def _fit_from(self, start: Parameters, rows: Dataset) -> tuple[Trial, Outcome]:
        gather = partial(steps.gathered, rows)
        outcome = steps.converge(start, gather, self.least_gain, self.max_iterations)
        total, free = gather(outcome.parameters).log_likelihood, self.form.free_parameters(*start.means.shape)
        return Trial(len(start.weights), total, free, free * math.log(rows.total_weight) - 2 * total), outcome

    def _note_doubts(self, model: "GaussianModel", rows: Dataset) -> None:
        if model.cluster_count < self.clusters:
            note(f"the rows fill only {model.cluster_count} of the {self.clusters} clusters asked for.")
        if len(model.trials) > 1 and model.cluster_count == self.max_clusters:
            note(f"BIC is lowest at the most clusters tried. Raise -max from {self.max_clusters} to try more.")
        if not model.is_converged:
            note(f"{self.name} had not converged after {self.max_iterations} iterations. Raise -I to go on.")
        fewest_rows = {FULL: len(rows.attributes) + 1, TIED: 1}.get(self.covariance, 2)
        sizes = np.sum(rows.each(partial(_sizes, model.mixture)), axis=0)
        for cluster in np.flatnonzero((sizes < fewest_rows) & (sizes > 0))[:1]:
            note(
                f"cluster {cluster} has too few rows for its covariance, which inflates the likelihood. "
                "Try fewer clusters, -C tied or a larger -R."
            )
        spans = rows.extremes.highest - rows.extremes.lowest
        for column in np.flatnonzero((spans > 0) & (spans < math.sqrt(self.ridge)))[:1]:
            note(f"the spread of {shown(rows.names[column])} is lost in -R, so it plays no part. Lower -R or rescale.")


@dataclass(frozen=True, eq=False, repr=False)
class GaussianModel(Model):
    scheme: GaussianMixture
    mixture: Parameters
    fills: Fills
    iterations: int
    is_converged: bool
    trials: tuple[Trial, ...]

    @property
    def chosen(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.bic)

    def score_training(self, data: Dataset) -> Assignment:
        return self.score(data)

    def _score(self, data: Dataset) -> Assignment:
        return steps.assignment(self.mixture, self.fills.apply(data))

    def centre_values(self) -> Floats:
        return self.mixture.means

    def parameters(self) -> dict[str, Any]:
        return {
            "covariance": self.scheme.covariance,
            "weights": self.mixture.weights,
            "means": self.by_attribute(self.mixture.means),
            "covariances": self.mixture.covariances,
            "iterations": self.iterations,
            "converged": self.is_converged,
            "total_log_likelihood": self.chosen.log_likelihood,
            "bic": self.chosen.bic,
            "trials": [trial._asdict() for trial in self.trials],
        }

    def describe(self) -> str:
        is_selected = self.scheme.clusters < 0 and not self.scheme.start_file
        summary = (
            f"Number of clusters{' selected by BIC' * is_selected}: {self.cluster_count}\n"
            f"Covariances: {self.scheme.covariance}\n"
            f"Number of iterations performed: {self.iterations}\n"
            f"Total log likelihood: {fixed(self.chosen.log_likelihood, 4)}\n"
            f"BIC: {fixed(self.chosen.bic, 4)}\n"
        )
        trials = [self._trial_table()] if is_selected else []
        sections = ["\nGaussianMixture\n===============\n", summary, *trials, self._cluster_table(), *self._matrices()]
        return "\n".join(sections)

    def _trial_table(self) -> str:
        lines = [["Clusters", "Total log likelihood", "Parameters", "BIC"]]
        for trial in self.trials:
            title = f"{trial.clusters}{' (selected)' * (trial == self.chosen)}"
            lines.append([title, f"{trial.log_likelihood:.4f}", str(trial.free_parameters), f"{trial.bic:.4f}"])
        return _table(lines)

    def _cluster_table(self) -> str:
        mixture = self.mixture
        lines = [["Cluster", *map(str, range(self.cluster_count))], ["Weight", *_figures(mixture.weights)]]
        for attribute, means, variances in zip(self.attributes, mixture.means.T, mixture.variances().T, strict=True):
            lines += [[], [attribute.name], ["  mean", *_figures(means)], ["  std. dev.", *_figures(variances**0.5)]]
        return _table(lines)

    def _matrices(self) -> Iterator[str]:
        form, names = self.mixture.form, [attribute.name for attribute in self.attributes]
        if not form.has_correlations:
            return
        if len(names) > _MOST_ATTRIBUTES_PRINTED:
            yield "The covariance matrices are too wide to print; --json gives them.\n"
            return
        for cluster, matrix in enumerate(self.mixture.covariances.reshape(-1, len(names), len(names))):
            title = "Covariances of every cluster" if form.kind == TIED else f"Covariances of cluster {cluster}"
            lines = [[f"{row + 1} {name}", *_figures(matrix[row, : row + 1])] for row, name in enumerate(names)]
            yield _table([[title, *(str(column + 1) for column in range(len(names)))], *lines])


def _without_weightless(rows: Dataset) -> Dataset:
    return rows if rows.weights.all() else rows.take(np.flatnonzero(rows.weights))


def _sizes(mixture: Parameters, rows: Dataset) -> Ints:
    labels = steps.assignment(mixture, rows).labels
    return np.bincount(labels[labels >= 0], minlength=len(mixture.weights))


def _figures(values: Floats) -> list[str]:
    return [f"{value:z.4f}" if value == 0 or 1e-3 <= abs(value) < 1e15 else f"{value:.3e}" for value in values.tolist()]


def _table(lines: list[list[str]]) -> str:
    """Under a heading, with titles on the left. A line may be short or empty."""
    widths = [max(length(line[place]) for line in lines if place < len(line)) for place in range(len(lines[0]))]
    texts = [
        "  ".join((right if place else left)(cell, widths[place]) for place, cell in enumerate(line)).rstrip()
        for line in lines
    ]
    return "\n".join([texts[0], "=" * length(texts[0]), *texts[1:], ""])
