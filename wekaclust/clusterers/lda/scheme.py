"""LDA, latent Dirichlet allocation."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.lda.inference import Inference
from wekaclust.clusterers.lda.start import first_topics, row_lengths
from wekaclust.compat.numbers import LARGEST_DOUBLE, fixed
from wekaclust.compat.text import left, length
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

_BY_TOPICS = -1.0
_LEAST_PRIOR, _LARGEST_PRIOR = 1e-6, 1e6
_COPIES = 12  # of the topics and of the documents' masses, while the bound is worked out


class _Run(NamedTuple):
    topics: Floats
    masses: Floats
    log_perplexity: float
    iterations: int
    is_converged: bool


@dataclass(frozen=True, kw_only=True)
class LDA(Clusterer):
    """Find topics in rows of word counts, by batch variational Bayes (Blei, Ng and Jordan, 2003).

    A row is a mixture of topics, and its cluster is the largest. Sparse data stays sparse. For text, use it inside
    FilteredClusterer with "StringToWordVector -C".
    """

    clusters: int = option("-N", 10, "Number of topics.", minimum=1)
    alpha: float = option("-alpha", _BY_TOPICS, "Prior on a row's topics, or -1 for 1/N. Less gives purer rows.")
    eta: float = option("-eta", _BY_TOPICS, "Prior on a topic's words, or -1 for 1/N. Less gives sharper topics.")
    max_iterations: int = option("-I", 100, "Most passes over the rows.", minimum=1)
    least_gain: float = option("-ll-iter", 1e-4, "Gain in log likelihood per word needed to go on.", minimum=0)
    restarts: int = option("-R", 1, "Runs from different starts, of which the best is kept.", minimum=1)
    top_words: int = option("-top", 10, "Words to print for each topic.", minimum=1)
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        for flag, prior in (("-alpha", self.alpha), ("-eta", self.eta)):
            if prior != _BY_TOPICS and not _LEAST_PRIOR <= prior <= _LARGEST_PRIOR:
                limits = f"{_LEAST_PRIOR:f} to {_LARGEST_PRIOR:.0f}"
                raise OptionError(f"{self.name}: {flag} must be from {limits}, or -1 for 1/N, not {prior:g}.")

    @property
    def priors(self) -> tuple[float, float]:
        """The alpha and eta in use."""
        alpha, eta = (1 / self.clusters if each == _BY_TOPICS else float(each) for each in (self.alpha, self.eta))
        return alpha, eta

    def needs(self) -> Needs:
        return Needs((NUMERIC,), USES_WEIGHTS, filling=False)

    def fit(self, data: Dataset) -> "LDAModel":
        prepare(self, data)
        counts = _counts(data, self.clusters)
        lengths = row_lengths(counts)
        if not (words := float((lengths * data.weights).sum())):
            raise DataError(f"{self.name} needs counts, but every value is 0. Check the attributes or the filter.")
        draw = np.random.default_rng(self.seed % 2**32)
        starts = (first_topics(counts, data.weights, self.clusters, draw) for _ in range(self.restarts))
        best = min(
            (self._run(each, counts, data.weights, words) for each in starts), key=lambda run: run.log_perplexity
        )
        if not best.is_converged:
            note(f"{self.name} had not converged after {self.max_iterations} passes. Raise -I to go on.")
        if not lengths.all():
            note("rows without words have equal shares of every topic, and count as cluster 0.")
        return LDAModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=self.clusters,
            labels=_assignment(best.masses).labels,
            topics=best.topics,
            weights=_proportions((_proportions(best.masses) * data.weights[:, None]).sum(axis=0)),
            perplexity=math.exp(best.log_perplexity) if best.log_perplexity < math.log(LARGEST_DOUBLE) else math.inf,
            iterations=best.iterations,
            is_converged=best.is_converged,
        )

    def _run(self, topics: Floats, counts: SparseRows, weights: Floats, words: float) -> _Run:
        alpha, eta = self.priors
        inference, log_perplexity, gain, passes = Inference(counts, topics, alpha), math.inf, math.inf, 0
        for _ in track(range(self.max_iterations), "Finding topics"):
            topics = np.ascontiguousarray(eta + inference.word_counts(weights))
            inference, before, passes = Inference(counts, topics, alpha), log_perplexity, passes + 1
            log_perplexity = -inference.bound(weights, eta) / words
            if (gain := before - log_perplexity) < self.least_gain:
                break
        return _Run(topics, inference.documents.masses, log_perplexity, passes, gain < self.least_gain)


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
        return _assignment(Inference(_counts(data, len(topics)), topics, self.scheme.priors[0]).documents.masses)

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
        width = max(length(word) for words in tops for word in words)
        for topic, (weight, words) in enumerate(zip(self.weights, tops, strict=True)):
            text += f"\nTopic {topic} (mean share {weight:.4f})\n"
            text += "".join(f"  {left(word, width)}  {probability:.4f}\n" for word, probability in words.items())
        return text


def _counts(data: Dataset, topics: int) -> SparseRows:
    counts = data.sparse_cells()
    for place in np.flatnonzero(~(counts.entries >= 0))[:1]:
        name, value = shown(data.attributes[counts.columns[place]].name), counts.entries[place]
        raise DataError(
            f"LDA needs counts, but {name} is {f'{value:g}' if value < 0 else 'missing'} in row "
            f"{counts.row_of_entries()[place] + 1}. Write 0 for a word that is absent, or ignore the attribute."
        )
    refuse_large("LDA", data, squared=True)
    purpose = f"LDA with {topics:,} topics on {len(data):,} rows by {counts.width:,} attributes"
    require_memory(8 * _COPIES * topics * (len(data) + counts.width), purpose, "Lower -N, or use fewer attributes.")
    return counts


def _proportions(masses: Floats) -> Floats:
    return masses / masses.sum(axis=-1, keepdims=True)


def _assignment(masses: Floats) -> Assignment:
    shares = _proportions(masses)
    return Assignment(shares.argmax(axis=1), shares)
