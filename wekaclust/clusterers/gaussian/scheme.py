"""The GaussianMixture scheme and its model, with the choice of the number of clusters by BIC."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.gaussian import starts, steps, text
from wekaclust.clusterers.gaussian.start_file import read_start
from wekaclust.clusterers.gaussian.steps import FULL, KINDS, TIED, Form, Parameters
from wekaclust.compat.numbers import fixed
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, Dataset
from wekaclust.errors import DataError, OptionError, ignore_advice, shown
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import Distance, EuclideanDistance
from wekaclust.memory import require_memory
from wekaclust.progress import note
from wekaclust.scheme.options import option, seed_option

KMEANS = "kmeans"
RANDOM = "random"


class Candidate(NamedTuple):
    """A number of clusters that was tried, and how well its mixture fitted."""

    clusters: int
    log_likelihood: float  # summed over the rows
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
    max_clusters: int = option(
        "-max", 9, "Most clusters to try without -N. Raise it if BIC picks this many.", minimum=1
    )
    covariance: str = option(
        "-C",
        FULL,
        "Shape of the clusters: a covariance matrix for each (full), one matrix for all (tied), no correlations "
        "(diagonal), or one variance for each (spherical). The simpler shapes need fewer rows.",
        choices=KINDS,
    )
    ridge: float = option(
        "-R",
        1e-6,
        "Added to every variance, so that no cluster shrinks to a point. Lower it for attributes in very small units.",
        above=0,
        maximum=1e15,
    )
    init: str = option(
        "-init",
        KMEANS,
        "Start from k-means, or from random shares of the rows in the clusters, which may lead to another optimum.",
        choices=(KMEANS, RANDOM),
    )
    kmeans_runs: int = option(
        "-K", 5, "Runs of k-means, of which the best is the start. More make a poor start less likely.", minimum=1
    )
    start_file: str = option(
        "-start",
        "",
        "Start from the weights, means and covariances in this file, as --json writes them, to continue a fit.",
        placeholder="FILE",
    )
    max_iterations: int = option("-I", 500, "Most iterations. Raise it if the fit has not converged.", minimum=1)
    least_gain: float = option(
        "-ll-iter",
        1e-6,
        "Gain in log likelihood per row needed to go on iterating. Raise it for a quicker, rougher fit.",
        minimum=0,
    )
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clusters == 0:
            raise OptionError(f"{self.name}: -N must be at least 1, or -1 to choose by BIC, not 0.")

    @property
    def form(self) -> Form:
        return Form(self.covariance, self.ridge)

    def files(self) -> tuple[list[str], list[str]]:
        files_read = [self.start_file] if self.start_file else []
        return files_read, []

    def own_distance(self) -> Distance:
        return EuclideanDistance(raw=True)

    def needs(self) -> Needs:
        return Needs(NUMBER_KINDS, USES_WEIGHTS, squares=True, deviations=True)

    def fit(self, data: Dataset) -> "GaussianModel":
        self._refuse_nominal(data)
        training = prepare(self, data)
        filled = training.filled
        rows = filled.derived(_without_zero_weights) if data.is_weighted else filled
        outcomes = []
        candidates = []
        for start in self._starts(rows):
            outcome = steps.converge(start, rows, self.least_gain, self.max_iterations)
            outcomes.append(outcome)
            candidates.append(_candidate(outcome.parameters, rows))
        chosen = _lowest_bic(candidates)
        mixture, iterations, is_converged = outcomes[candidates.index(chosen)]
        model = GaussianModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=chosen.clusters,
            labels=filled.by_row(lambda part: steps.assignment(mixture, part).labels),
            mixture=mixture,
            fills=training.fills,
            iterations=iterations,
            is_converged=is_converged,
            trials=tuple(candidates),
        )
        self._note_doubts(model, rows)
        return model

    def check_for_parts(self) -> None:
        """Nothing is refused: all its options work on rows that are kept in parts."""

    def _refuse_nominal(self, data: Dataset) -> None:
        """`prepare` would refuse them too, but without pointing to EM."""
        if nominal := [data.names[column] for column in data.columns_of(NOMINAL)]:
            others = f" or {len(nominal) - 1} more" if len(nominal) > 1 else ""
            raise DataError(
                f"{self.name} cannot use the nominal attribute {shown(nominal[0])}{others}. "
                f"Use EM, which can, or {ignore_advice(nominal)}."
            )

    def _starts(self, rows: Dataset) -> Iterator[Parameters]:
        """The first parameters for each number of clusters to try."""
        if self.start_file:
            yield self._start_from_file(rows)
            return
        is_given = self.clusters > 0
        most = min(self.clusters if is_given else self.max_clusters, len(rows))
        fewest = most if is_given else 1
        self._require_memory(rows, most)
        previous_count = 0
        for clusters in range(fewest, most + 1):
            start = self._start_from_rows(rows, clusters)
            if len(start.weights) <= previous_count:  # the distinct rows have run out
                return
            previous_count = len(start.weights)
            yield start

    def _start_from_file(self, rows: Dataset) -> Parameters:
        start = read_start(self.form, rows, self.start_file)
        clusters = len(start.weights)
        if self.clusters not in (-1, clusters):
            raise DataError(f"{self.start_file} holds {clusters} clusters, but -N is {self.clusters}. Leave -N out.")
        self._require_memory(rows, clusters)
        return start

    def _start_from_rows(self, rows: Dataset, clusters: int) -> Parameters:
        if clusters == 1:
            return starts.one_cluster(self.form, rows)
        if self.init == RANDOM:
            return starts.from_random(self.form, rows, clusters, self.seed)
        seeds = range(self.seed, self.seed + self.kmeans_runs)
        return starts.from_kmeans(self.form, rows, clusters, seeds)

    def _require_memory(self, rows: Dataset, clusters: int) -> None:
        count = max(rows.part_sizes())
        width = len(rows.attributes)
        purpose = f"a mixture of {clusters:,} clusters on {count:,} rows by {width:,} attributes"
        size = steps.bytes_needed(self.form, count, clusters, width)
        require_memory(size, purpose, "Use -C diagonal, fewer clusters or attributes, or --spark.")

    def _note_doubts(self, model: "GaussianModel", rows: Dataset) -> None:
        if model.cluster_count < self.clusters:
            note(f"the rows fill only {model.cluster_count} of the {self.clusters} clusters asked for.")
        if len(model.trials) > 1 and model.cluster_count == self.max_clusters:
            note(f"BIC is lowest at the most clusters tried. Raise -max from {self.max_clusters} to try more.")
        if not model.is_converged:
            note(f"{self.name} had not converged after {self.max_iterations} iterations. Raise -I to go on.")
        self._note_small_cluster(model.mixture, rows)
        self._note_narrow_attribute(rows)

    def _note_small_cluster(self, mixture: Parameters, rows: Dataset) -> None:
        if self.covariance == TIED:  # the one matrix is estimated from all the rows
            return
        fewest_rows = len(rows.attributes) + 1 if self.covariance == FULL else 2
        sizes = np.sum(rows.each(partial(_cluster_sizes, mixture)), axis=0)
        too_small = np.flatnonzero((sizes > 0) & (sizes < fewest_rows))
        if len(too_small):
            note(
                f"cluster {too_small[0]} has too few rows for its covariance, which inflates the likelihood. "
                "Try fewer clusters, -C tied or a larger -R."
            )

    def _note_narrow_attribute(self, rows: Dataset) -> None:
        ranges = rows.extremes.highest - rows.extremes.lowest
        too_narrow = np.flatnonzero((ranges > 0) & (ranges < math.sqrt(self.ridge)))
        if len(too_narrow):
            name = shown(rows.names[too_narrow[0]])
            note(f"the spread of {name} is lost in -R, so it plays no part. Lower -R or rescale.")


@dataclass(frozen=True, eq=False, repr=False)
class GaussianModel(Model):
    scheme: GaussianMixture
    mixture: Parameters
    fills: Fills
    iterations: int
    is_converged: bool
    trials: tuple[Candidate, ...]

    @property
    def chosen(self) -> Candidate:
        return _lowest_bic(self.trials)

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
            "trials": [candidate._asdict() for candidate in self.trials],
        }

    def describe(self) -> str:
        is_selected = self.scheme.clusters < 0 and not self.scheme.start_file
        how = " selected by BIC" if is_selected else ""
        summary = (
            f"Number of clusters{how}: {self.cluster_count}\n"
            f"Covariances: {self.scheme.covariance}\n"
            f"Number of iterations performed: {self.iterations}\n"
            f"Total log likelihood: {fixed(self.chosen.log_likelihood, 4)}\n"
            f"BIC: {fixed(self.chosen.bic, 4)}\n"
        )
        sections = ["\nGaussianMixture\n===============\n", summary]
        if is_selected:
            sections.append(text.candidate_table(self.trials, self.chosen.clusters))
        names = [attribute.name for attribute in self.attributes]
        sections.append(text.cluster_table(names, self.mixture))
        sections.extend(text.covariance_tables(names, self.mixture))
        return "\n".join(sections)


def _candidate(mixture: Parameters, rows: Dataset) -> Candidate:
    clusters, width = mixture.means.shape
    log_likelihood = steps.gathered(rows, mixture).log_likelihood
    free_parameters = mixture.form.free_parameters(clusters, width)
    bic = free_parameters * math.log(rows.total_weight) - 2 * log_likelihood
    return Candidate(clusters, log_likelihood, free_parameters, bic)


def _lowest_bic(candidates: Sequence[Candidate]) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.bic)


def _without_zero_weights(rows: Dataset) -> Dataset:
    return rows if rows.weights.all() else rows.take(np.flatnonzero(rows.weights))


def _cluster_sizes(mixture: Parameters, rows: Dataset) -> Ints:
    labels = steps.assignment(mixture, rows).labels
    return np.bincount(labels[labels >= 0], minlength=len(mixture.weights))
