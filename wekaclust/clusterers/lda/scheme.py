"""The LDA scheme, latent Dirichlet allocation, and its model."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.lda.inference import Inference
from wekaclust.clusterers.lda.start import first_topics, row_lengths
from wekaclust.compat.numbers import LARGEST_DOUBLE, fixed
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.data.finite import refuse_large
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.fitting.base import Assignment, Clusterer, Geometry, Model
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import EuclideanDistance
from wekaclust.memory import require_memory
from wekaclust.progress import note, track
from wekaclust.scheme.options import option, seed_option
from wekaclust.text.table import aligned_table

_ONE_OVER_N = -1.0  # the value of -alpha or -eta that stands for 1/N
_LEAST_PRIOR = 1e-6
_LARGEST_PRIOR = 1e6
_COPIES = 12  # of the topics and of the documents' parameters, while the bound is worked out


class _Run(NamedTuple):
    """The end of one fit from one start."""

    topics: Floats
    gammas: Floats  # documents x topics: the parameters of each document's Dirichlet
    log_perplexity: float
    iterations: int
    is_converged: bool


@dataclass(frozen=True, kw_only=True)
class LDA(Clusterer):
    """Find topics in rows of word counts, by batch variational Bayes (Blei, Ng and Jordan, 2003).

    A row is a mixture of topics, and its cluster is the largest. Sparse data stays sparse. For text, use it inside
    FilteredClusterer with "StringToWordVector -C".
    """

    clusters: int = option("-N", 10, "Number of topics. Raise it if a topic mixes unrelated words.", minimum=1)
    alpha: float = option(
        "-alpha", _ONE_OVER_N, "Prior on a row's topics, or -1 for 1/N. Lower it to give each row fewer topics."
    )
    eta: float = option(
        "-eta", _ONE_OVER_N, "Prior on a topic's words, or -1 for 1/N. Lower it to give each topic fewer words."
    )
    max_iterations: int = option(
        "-I", 100, "Most passes over the rows. Raise it if the fit has not converged.", minimum=1
    )
    least_gain: float = option(
        "-ll-iter",
        1e-4,
        "Gain in log likelihood per word needed for another pass. Raise it for a quicker, rougher fit.",
        minimum=0,
    )
    restarts: int = option(
        "-R", 1, "Runs from different starts, of which the best is kept. More make poor topics less likely.", minimum=1
    )
    top_words: int = option("-top", 10, "Words to print for each topic, the likeliest first.", minimum=1)
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        for flag, prior in (("-alpha", self.alpha), ("-eta", self.eta)):
            if prior != _ONE_OVER_N and not _LEAST_PRIOR <= prior <= _LARGEST_PRIOR:
                limits = f"{_LEAST_PRIOR:f} to {_LARGEST_PRIOR:.0f}"
                raise OptionError(f"{self.name}: {flag} must be from {limits}, or -1 for 1/N, not {prior:g}.")

    @property
    def priors(self) -> tuple[float, float]:
        """The alpha and eta in use."""
        alpha = 1 / self.clusters if self.alpha == _ONE_OVER_N else float(self.alpha)
        eta = 1 / self.clusters if self.eta == _ONE_OVER_N else float(self.eta)
        return alpha, eta

    def needs(self) -> Needs:
        return Needs((NUMERIC,), USES_WEIGHTS, filling=False)

    def fit(self, data: Dataset) -> "LDAModel":
        prepare(self, data)
        counts = _counts(data, self.clusters)
        lengths = row_lengths(counts)
        word_total = float((lengths * data.weights).sum())
        if word_total == 0:
            raise DataError(f"{self.name} needs counts, but every value is 0. Check the attributes or the filter.")
        draw = np.random.default_rng(self.seed % 2**32)
        starts = (first_topics(counts, data.weights, self.clusters, draw) for _ in range(self.restarts))
        runs = (self._run(topics, counts, data.weights, word_total) for topics in starts)
        best = min(runs, key=lambda run: run.log_perplexity)
        if not best.is_converged:
            note(f"{self.name} had not converged after {self.max_iterations} passes. Raise -I to go on.")
        if not lengths.all():
            note("rows without words have equal shares of every topic, and count as cluster 0.")
        topic_totals = (_proportions(best.gammas) * data.weights[:, None]).sum(axis=0)
        is_in_range = best.log_perplexity < math.log(LARGEST_DOUBLE)
        return LDAModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=self.clusters,
            labels=_assignment(best.gammas).labels,
            topics=best.topics,
            weights=_proportions(topic_totals),
            perplexity=math.exp(best.log_perplexity) if is_in_range else math.inf,
            iterations=best.iterations,
            is_converged=best.is_converged,
        )

    def _run(self, topics: Floats, counts: SparseRows, weights: Floats, word_total: float) -> _Run:
        alpha, eta = self.priors
        inference = Inference(counts, topics, alpha)
        log_perplexity = math.inf
        passes = 0
        is_converged = False
        for _ in track(range(self.max_iterations), "Finding topics"):
            passes += 1
            topics = np.ascontiguousarray(eta + inference.word_counts(weights))
            inference = Inference(counts, topics, alpha)
            previous = log_perplexity
            log_perplexity = -inference.bound(weights, eta) / word_total
            is_converged = previous - log_perplexity < self.least_gain
            if is_converged:
                break
        return _Run(topics, inference.documents.gammas, log_perplexity, passes, is_converged)


@dataclass(frozen=True, eq=False, repr=False)
class LDAModel(Model):
    scheme: LDA
    topics: Floats  # topics x words: eta plus the expected counts
    weights: Floats  # each topic's mean share of the training rows
    perplexity: float  # of the training rows, from the variational bound
    iterations: int
    is_converged: bool

    def score_training(self, data: Dataset) -> Assignment:
        return self.score(data)

    def _score(self, data: Dataset) -> Assignment:
        # The kernel checks no bounds, so topics of another shape, as from a damaged file, must fail here.
        topics = self.topics.reshape(self.cluster_count, len(self.attributes))
        alpha, _ = self.scheme.priors
        inference = Inference(_counts(data, len(topics)), topics, alpha)
        return _assignment(inference.documents.gammas)

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        """Rows are compared by their topic shares: raw counts would mostly compare their lengths."""
        names = [f"topic_{topic}" for topic in range(self.cluster_count)]
        rows = Dataset.from_array(self.score(data).probabilities, names, weights=data.weights, relation=data.relation)
        return Geometry(EuclideanDistance(raw=True).fit(rows), rows, None)

    def top_words(self) -> list[dict[str, float]]:
        """For each topic, its likeliest words and their probabilities."""
        tops = []
        for topic in _proportions(self.topics):
            columns = np.argsort(-topic, kind="stable")[: self.scheme.top_words].tolist()
            tops.append({self.attributes[column].name: float(topic[column]) for column in columns})
        return tops

    def parameters(self) -> dict[str, Any]:
        alpha, eta = self.scheme.priors
        return {
            "alpha": alpha,
            "eta": eta,
            "iterations": self.iterations,
            "converged": self.is_converged,
            "perplexity": self.perplexity,
            "weights": self.weights,
            "top_words": self.top_words(),
            "words": [attribute.name for attribute in self.attributes],
            "topics": _proportions(self.topics),
        }

    def describe(self) -> str:
        alpha, eta = self.scheme.priors
        text = (
            f"\nLDA\n===\n\nNumber of topics: {self.cluster_count}\nNumber of words: {len(self.attributes)}\n"
            f"Priors: alpha {alpha:g}, eta {eta:g}\nNumber of iterations performed: {self.iterations}\n"
            f"Perplexity: {fixed(self.perplexity, 4)}\n"
        )
        tops = self.top_words()
        # The words of all topics make one table, so that their probabilities line up down the whole report.
        rows = [[word, f"{probability:.4f}"] for words in tops for word, probability in words.items()]
        lines = iter(aligned_table(rows))
        for topic, (weight, words) in enumerate(zip(self.weights, tops, strict=True)):
            text += f"\nTopic {topic} (mean share {weight:.4f})\n"
            text += "".join(f"  {line}\n" for line in islice(lines, len(words)))
        return text


def _counts(data: Dataset, topics: int) -> SparseRows:
    """The rows as word counts, refused if they are not counts or are too many for the memory."""
    counts = data.sparse_cells()
    refused = np.flatnonzero(~(counts.entries >= 0))  # negative or missing
    if len(refused):
        place = refused[0]
        name = shown(data.attributes[counts.columns[place]].name)
        value = counts.entries[place]
        value_text = f"{value:g}" if value < 0 else "missing"
        row = counts.row_of_entries()[place]
        raise DataError(
            f"LDA needs counts, but {name} is {value_text} in row {row + 1}. "
            "Write 0 for a word that is absent, or ignore the attribute."
        )
    refuse_large("LDA", data, squared=True)
    purpose = f"LDA with {topics:,} topics on {len(data):,} rows by {counts.width:,} attributes"
    require_memory(8 * _COPIES * topics * (len(data) + counts.width), purpose, "Lower -N, or use fewer attributes.")
    return counts


def _proportions(amounts: Floats) -> Floats:
    return amounts / amounts.sum(axis=-1, keepdims=True)


def _assignment(gammas: Floats) -> Assignment:
    shares = _proportions(gammas)
    return Assignment(shares.argmax(axis=1), shares)
