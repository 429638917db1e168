"""Variational Bayes for LDA: each document's topics, given the topics' words.

Each document has a Dirichlet over the topics, whose parameters are called gamma, as in Blei, Ng and Jordan. Each topic
has one over the words. A topic's part in a word of a document is proportional to the product of two factors, one from
each Dirichlet: the exponentials of the expected log probabilities.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.lda.gamma import digamma, digamma_rise, log_gamma, raised_exp_digamma
from wekaclust.data.sparse import SparseRows
from wekaclust.jit import Task, exp, inline, kernel, lanes, unsigned
from wekaclust.work import call_size, share_out

_MOST_STEPS = 100  # for one document
_USUAL_STEPS = 20
_TOLERANCE = 1e-3  # a document has converged when its gammas change by less than this on average
_TINY = 1e-100  # keeps a word that none of a document's topics can explain from dividing by 0


class _Scratch(NamedTuple):
    """For one document. Its words' factors are laid out both ways, so that no vector loop has to sum across lanes."""

    by_topic: Floats  # topics x words
    by_word: Floats  # words x topics
    word_sums: Floats  # per topic: the sum over the words of count times factor, over the normaliser
    rises: Floats  # per topic: `digamma_rise` of its gamma


class Documents(NamedTuple):
    """What is inferred of each document, given the topics."""

    gammas: Floats  # documents x topics
    factors: Floats  # documents x topics: the exponential of the expected log share, on a scale of the document's own
    normalisers: Floats  # for each stored count: the sum over the topics of the document's factor times the word's


class Inference:
    """The E step. Every document starts afresh, so its shares depend on nothing but its words and the topics."""

    def __init__(self, counts: SparseRows, topics: Floats, alpha: float) -> None:
        self._counts = counts
        self._topics = topics
        self._alpha = alpha
        self._log_words = _expected_logs(topics)
        # Only a word's proportions between topics matter, and with the largest at 1 they cannot all underflow.
        self._log_word_scales = self._log_words.max(axis=0)
        self._word_factors = np.ascontiguousarray(np.exp(self._log_words - self._log_word_scales).T)
        shape = (counts.height, len(topics))
        self.documents = Documents(np.empty(shape), np.empty(shape), np.empty(len(counts.entries)))
        operations_per_step = 2 * len(topics)  # for each stored count
        for call in _calls(counts.starts, _MOST_STEPS * operations_per_step):
            entry_count = int(counts.starts[call.stop] - counts.starts[call.start])
            operations = _USUAL_STEPS * operations_per_step * entry_count
            share_out(call, operations // (call.stop - call.start), self._task)

    def word_counts(self, weights: Floats) -> Floats:
        """Topics x words: how often each topic is expected to have produced each word."""
        sums = np.zeros(self._word_factors.shape)
        _add_document_factors.run(3 * len(self._counts.entries), self._counts, weights, self.documents, sums)
        return (sums * self._word_factors).T

    def bound(self, weights: Floats, eta: float) -> float:
        """The variational lower bound on the log likelihood."""
        counts = self._counts
        gammas, factors, normalisers = self.documents
        log_shares = _expected_logs(gammas)
        rows = counts.row_of_entries()
        # The normalisers are made of scaled factors, so both scales are put back.
        log_document_scales = log_shares.max(axis=1) - np.log(factors.max(axis=1))
        log_normalisers = np.log(normalisers) + self._log_word_scales[counts.columns] + log_document_scales[rows]
        of_words = np.bincount(rows, counts.entries * log_normalisers, counts.height)
        of_documents = of_words - _divergences(gammas, log_shares, self._alpha)
        topic_divergences = _divergences(self._topics, self._log_words, eta)
        return float((weights * of_documents).sum() - topic_divergences.sum())

    def _task(self, span: slice) -> Task:
        topic_count = len(self._topics)
        lengths = np.diff(self._counts.starts[span.start : span.stop + 1])
        longest = int(lengths.max(initial=0))
        scratch = _Scratch(
            by_topic=np.empty((topic_count, longest)),
            by_word=np.empty((longest, topic_count)),
            word_sums=np.empty(topic_count),
            rises=np.empty(topic_count),
        )
        cost_of_step = 2 * lengths.sum() + np.count_nonzero(lengths) * (4 * topic_count + 30)
        steps = int(_USUAL_STEPS * cost_of_step)
        return _infer.bind(
            steps, self._counts, self._word_factors, self._alpha, scratch, self.documents, span.start, span.stop
        )


def _calls(starts: Ints, operations_per_entry: int) -> list[slice]:
    """A span of documents for each call. They are cut by their stored counts, since documents differ in length."""
    document_count = len(starts) - 1
    costs = starts + np.arange(len(starts))  # so far, with one more for each document, as even an empty one costs
    limits = np.arange(0, costs[-1], call_size(operations_per_entry))
    cuts = {*np.searchsorted(costs, limits).tolist(), document_count}
    return [slice(start, stop) for start, stop in pairwise(sorted(cuts))]


def _expected_logs(dirichlets: Floats) -> Floats:
    """The expected log probabilities, under the Dirichlet whose parameters each row holds."""
    return digamma(dirichlets) - digamma(dirichlets.sum(axis=1, keepdims=True))


def _divergences(dirichlets: Floats, expected_logs: Floats, prior: float) -> Floats:
    """The Kullback-Leibler divergence of each row's Dirichlet from the symmetric prior."""
    size = dirichlets.shape[1]
    terms = ((dirichlets - prior) * expected_logs - log_gamma(dirichlets)).sum(axis=1)
    return terms + log_gamma(dirichlets.sum(axis=1)) + size * math.lgamma(prior) - math.lgamma(size * prior)


@kernel
def _infer(
    counts: SparseRows, word_factors: Floats, alpha: float, scratch: _Scratch, found: Documents, start: int, stop: int
) -> None:
    by_topic, by_word, word_sums, rises = scratch
    topic_count = len(word_sums)
    for row in range(start, stop):
        first = counts.starts[row]
        length = counts.starts[row + 1] - first
        entries = counts.entries[first:]
        gammas = found.gammas[row]
        factors = found.factors[row]
        normalisers = found.normalisers[first:]
        for word in range(length):
            of_word = word_factors[unsigned(counts.columns[first + word])]
            for t in lanes(topic_count):
                by_word[word, t] = of_word[t]
                by_topic[t, word] = of_word[t]
        for t in lanes(topic_count):
            gammas[t] = alpha
            factors[t] = 1.0
        change = np.inf
        for step in range(_MOST_STEPS + 1):
            _write_normalisers(by_topic, factors, normalisers, length)
            if change < _TOLERANCE * topic_count or step == _MOST_STEPS:
                break
            for t in lanes(topic_count):
                word_sums[t] = 0.0
            for word in range(length):
                ratio = entries[word] / normalisers[word]
                for t in lanes(topic_count):
                    word_sums[t] += ratio * by_word[word, t]
            change = 0.0
            for topic in range(topic_count):
                gamma = alpha + factors[topic] * word_sums[topic]
                change += abs(gamma - gammas[topic])
                gammas[topic] = gamma
            _write_factors(gammas, rises, factors)


@inline
def _write_normalisers(by_topic: Floats, factors: Floats, normalisers: Floats, length: int) -> None:
    for w in lanes(length):
        normalisers[w] = _TINY
    for topic in range(len(factors)):
        factor = factors[topic]
        of_topic = by_topic[topic]
        for w in lanes(length):
            normalisers[w] += factor * of_topic[w]


@inline
def _write_factors(gammas: Floats, rises: Floats, factors: Floats) -> None:
    """exp(digamma(gamma)), on a scale that keeps the largest from underflowing."""
    for t in lanes(len(gammas)):
        rises[t] = digamma_rise(gammas[t])
        factors[t] = raised_exp_digamma(gammas[t])
    least = np.inf
    for topic in range(len(gammas)):
        least = min(least, rises[topic])
    for t in lanes(len(gammas)):
        factors[t] *= exp(least - rises[t])


@kernel
def _add_document_factors(counts: SparseRows, weights: Floats, documents: Documents, sums: Floats) -> None:
    """Into words x topics: the expected counts, but for the words' own factors, which all documents share."""
    for row in range(len(weights)):
        factors = documents.factors[row]
        for place in range(counts.starts[row], counts.starts[row + 1]):
            ratio = weights[row] * counts.entries[place] / documents.normalisers[place]
            of_word = sums[unsigned(counts.columns[place])]
            for t in lanes(len(factors)):
                of_word[t] += ratio * factors[t]
