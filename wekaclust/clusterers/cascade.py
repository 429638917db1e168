"""CascadeSimpleKMeans."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.kmeans.scheme import PLUS_PLUS, RANDOM, KMeansModel, Partition, SimpleKMeans
from wekaclust.compat.numbers import decimal_pattern
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.preparation import Training, prepare
from wekaclust.fitting.variance_ratio import calinski_harabasz
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.space import Space
from wekaclust.jit import expect_steps
from wekaclust.memory import require_memory
from wekaclust.progress import note_difference, trace, track
from wekaclust.scheme.options import option

_EXPLORER_SEED = 1
_STEPS_PER_ROW_AND_RUN = 20


@dataclass(frozen=True, kw_only=True)
class CascadeSimpleKMeans(Clusterer):
    """Run SimpleKMeans several times for each k, and keep the k of best mean score (Calinski and Harabasz, 1974).

    The score compares the spread between clusters with that within them. The model is the best run for that k.
    """

    max_iterations: int = option("-I", 500, "Most iterations of each k-means run.", minimum=1)
    min_clusters: int = option("-min", 2, "Fewest clusters to try.", minimum=1)
    max_clusters: int = option("-max", 10, "Most clusters to try.", minimum=1)
    restarts: int = option("-restarts", 10, "Runs for each number of clusters.", minimum=1)
    plus_plus: bool = option("-P", False, "Pick starting points by k-means++.")
    distance: Distance = distance_option(summary="EuclideanDistance or ManhattanDistance, with its options.")
    seed: int = option("-S", _EXPLORER_SEED, "Random seed, from which each run's is drawn.", echoed=False)
    debug: bool = option("-debug", False, "Trace each run's score on standard error.", echoed=False)
    manual: bool = option(
        "-manual", False, "Not supported: Weka asks for k in a window. Set -min and -max.", echoed=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_clusters > self.max_clusters:
            raise OptionError(f"{self.name}: -min {self.min_clusters} is above -max {self.max_clusters}. Raise -max.")
        try:
            self._kmeans(self.min_clusters)
        except OptionError as refusal:
            raise OptionError(f"{self.name} runs {refusal}") from None

    def option_words(self) -> list[str]:
        """Weka never shows the seed. Without it, the Scheme line of another seed would not repeat the run."""
        words = super().option_words()
        if self.seed != _EXPLORER_SEED:
            words += ["-S", str(self.seed)]
        return words

    def needs(self) -> Needs:
        return self._kmeans(self.min_clusters).needs()

    def fit(self, data: Dataset) -> "CascadeModel":
        if self.manual:
            raise OptionError(f"{self.name}: -manual needs a window. To choose k, set -min and -max to it.")
        training = prepare(self, data)
        if self.seed != _EXPLORER_SEED:
            note_difference("-S counts, as on Weka's command line. The Explorer loses it and uses 1.")
        seeds = self._seeds()
        expect_steps(_STEPS_PER_ROW_AND_RUN * len(data) * seeds.size)
        scores = self._scores(training, seeds)
        means = np.zeros(seeds.shape[1])
        for restart, line in enumerate(scores):
            means = (means * restart + line) / (restart + 1)
        best = _first_highest(means)
        if best and math.isnan(means[0]):
            note_difference(f"k = {self.min_clusters} has no score, so it is passed over rather than chosen.")
        chosen = self._kmeans(self.min_clusters + best)
        best_restart = _first_highest(scores[:, best])
        kmeans = replace(chosen, seed=int(seeds[best_restart, best])).fit(data)
        return CascadeModel(self, data.attributes, kmeans.cluster_count, kmeans.labels, means, chosen.clusters, kmeans)

    def _kmeans(self, clusters: int) -> SimpleKMeans:
        init = PLUS_PLUS if self.plus_plus else RANDOM
        return SimpleKMeans(init=init, clusters=clusters, distance=self.distance, max_iterations=self.max_iterations)

    def _seeds(self) -> Ints:
        """Restarts x values of k."""
        random = JavaRandom(self.seed)
        runs = self.restarts * (self.max_clusters - self.min_clusters + 1)
        require_memory(32 * runs, f"keeping the scores of {runs:,} runs", "Lower -max or -restarts.")
        return np.fromiter((random.next_int() for _ in range(runs)), np.int64, runs).reshape(self.restarts, -1)

    def _scores(self, training: Training, seeds: Ints) -> Floats:
        """The score of the run from each seed."""
        rows = training.filled
        space = training.space
        # The fills are the means and modes, so together they are the centre of all the rows.
        overall = Dataset(rows.relation, rows.attributes, training.fills.values[None], np.ones(1))
        scores = np.empty(seeds.shape)
        for place in track(range(seeds.shape[1]), self.name):
            kmeans = self._kmeans(self.min_clusters + place)
            for restart, partition in enumerate(kmeans.partitions(rows, space, seeds[:, place].tolist())):
                score = _variance_ratio(partition, space, overall)
                scores[restart, place] = score
                if self.debug:
                    trace(f"k = {kmeans.clusters}, seed {seeds[restart, place]}: score {score:.6g}\n")
        return scores


@dataclass(frozen=True, eq=False, repr=False)
class CascadeModel(Model):
    scheme: CascadeSimpleKMeans
    mean_scores: Floats  # for each k from -min to -max; NaN where a run has none
    chosen_k: int  # k-means may end with fewer clusters
    kmeans: KMeansModel

    @property
    def centres(self) -> Floats:
        return self.kmeans.centres

    def _score(self, data: Dataset) -> Assignment:
        return self.kmeans.score(data)

    def centre_values(self) -> Floats:
        return self.centres

    def parameters(self) -> dict[str, Any]:
        scores = enumerate(self.mean_scores.tolist(), self.scheme.min_clusters)
        return {
            "mean_scores": [{"k": k, "calinski_harabasz": score} for k, score in scores],
            "k": self.chosen_k,
            "seed": self.kmeans.scheme.seed,
            "kmeans": self.kmeans,
        }

    def describe(self) -> str:
        scores = " ".join(decimal_pattern(score, 2) for score in self.mean_scores.tolist())
        return (
            f"CascadeSimpleKMeans:\n\ncascade> mean CH: [ {scores} ]"
            f"cascade> k (yields highest mean CH): {self.chosen_k}\n\n"
            f"cascade> seed (highest CH for k={self.chosen_k}) : {self.kmeans.scheme.seed}\n\n"
        )


def _variance_ratio(partition: Partition, space: Space, overall: Dataset) -> float:
    """The Calinski-Harabasz score. One cluster has none, and neither has a cluster for every row."""
    centres = partition.converged.centres
    sizes = partition.converged.totals.sizes
    if len(centres) in (1, len(partition.labels)):
        return math.nan
    as_rows = Dataset(overall.relation, overall.attributes, centres, sizes)
    distances = space.distances(overall.values, as_rows)[0]
    terms = distances * distances if space.offers.means else distances
    between = ordered_sum(terms * sizes)
    within = np.float64(partition.error)  # so that dividing by an error of 0 does not raise
    with np.errstate(all="ignore"):
        return float(calinski_harabasz(between, within, len(partition.labels), len(centres)))


def _first_highest(scores: Floats) -> int:
    return int(np.where(np.isnan(scores), -np.inf, scores).argmax())
