"""Variational Bayes for LDA. Documents and topics each have a Dirichlet, whose parameters are called masses here."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.lda.gamma import digamma, digamma_rise, log_gamma, raised_exp_digamma
from wekaclust.data.sparse import SparseRows
from wekaclust.jit import exp, inline, kernel, lanes, unsigned
from wekaclust.jit.kernels import Task
from wekaclust.parallel import run_all, shares

MOST_STEPS = 100  # for one document
SETTLED = 1e-3  # the mean change of a document's masses
_USUAL_STEPS = 20
_PRODUCTS_PER_CALL = 4_000_000  # of counts and topics, so that a kernel returns within a second
_TINY = 1e-100  # keeps a word that none of a document's topics can explain from dividing by 0


class _Scratch(NamedTuple):
    """A document's words are laid out both ways, so that neither product is a sum across lanes."""

    by_topic: Floats
    by_word: Floats
    gathered: Floats
    rises: Floats


class Documents(NamedTuple):
    """What is inferred of each document, given the topics."""

    masses: Floats  # documents x topics
    pulls: Floats  # the exponential of each topic's expected log share, times a factor for the document
    totals: Floats  # for each count: over the topics, the document's pull times the word's


class Inference:
    """The E step. Every document starts afresh, so its shares depend on nothing but its words and the topics."""

    def __init__(self, counts: SparseRows, topics: Floats, alpha: float) -> None:
        self._counts, self._topics, self._alpha = counts, topics, alpha
        self._log_words = _expected_logs(topics)
        # Only a word's proportions between topics matter, and with the largest at 1 they cannot all underflow.
        self._log_peaks = self._log_words.max(axis=0)
        self._word_pulls = np.ascontiguousarray(np.exp(self._log_words - self._log_peaks).T)
        shape = (counts.height, len(topics))
        self.documents = Documents(np.empty(shape), np.empty(shape), np.empty(len(counts.entries)))
        for first, last in _spans(counts.starts, len(topics)):
            products = int(counts.starts[last] - counts.starts[first]) * len(topics)
            parts = shares(last - first, 2 * _USUAL_STEPS * products)
            run_all([self._task(first + start, first + stop) for start, stop in parts])

    def word_counts(self, weights: Floats) -> Floats:
        """Topics x words: how often each topic is expected to have produced each word."""
        sums = np.zeros(self._word_pulls.shape)
        _add_pulls.run(3 * len(self._counts.entries), self._counts, weights, self.documents, sums)
        return (sums * self._word_pulls).T

    def bound(self, weights: Floats, eta: float) -> float:
        """The variational lower bound on the log likelihood."""
        counts, (masses, pulls, totals) = self._counts, self.documents
        log_shares = _expected_logs(masses)
        rows, log_factors = counts.row_of_entries(), log_shares.max(axis=1) - np.log(pulls.max(axis=1))
        of_words = counts.entries * (np.log(totals) + self._log_peaks[counts.columns] + log_factors[rows])
        of_documents = np.bincount(rows, of_words, counts.height) - _divergences(masses, log_shares, self._alpha)
        return float((weights * of_documents).sum() - _divergences(self._topics, self._log_words, eta).sum())

    def _task(self, start: int, stop: int) -> Task:
        lengths, topics = np.diff(self._counts.starts[start : stop + 1]), len(self._topics)
        longest = int(lengths.max(initial=0))
        scratch = _Scratch(*(np.empty(shape) for shape in ((topics, longest), (longest, topics), topics, topics)))
        steps = _USUAL_STEPS * (2 * int(lengths.sum()) + np.count_nonzero(lengths) * (4 * topics + 30))
        return _infer.bind(
            int(steps), self._counts, self._word_pulls, self._alpha, scratch, self.documents, start, stop
        )


def _spans(starts: Ints, topics: int) -> Iterator[tuple[int, int]]:
    costs = (starts + np.arange(len(starts))) * topics
    cuts = np.searchsorted(costs, np.arange(0, costs[-1], _PRODUCTS_PER_CALL)).tolist()
    return pairwise(sorted({*cuts, len(starts) - 1}))


def _expected_logs(masses: Floats) -> Floats:
    return digamma(masses) - digamma(masses.sum(axis=1, keepdims=True))


def _divergences(masses: Floats, expected_logs: Floats, prior: float) -> Floats:
    """Kullback-Leibler, of each row's Dirichlet from the symmetric prior."""
    size = masses.shape[1]
    terms = ((masses - prior) * expected_logs - log_gamma(masses)).sum(axis=1)
    return terms + log_gamma(masses.sum(axis=1)) + size * math.lgamma(prior) - math.lgamma(size * prior)


@kernel
def _infer(
    counts: SparseRows, word_pulls: Floats, alpha: float, scratch: _Scratch, found: Documents, start: int, stop: int
) -> None:
    by_topic, by_word, gathered, rises = scratch
    topics = len(gathered)
    for row in range(start, stop):
        first, length = counts.starts[row], counts.starts[row + 1] - counts.starts[row]
        masses, pulls, totals, entries = (
            found.masses[row],
            found.pulls[row],
            found.totals[first:],
            counts.entries[first:],
        )
        for word in range(length):
            of_word = word_pulls[unsigned(counts.columns[first + word])]
            for t in lanes(topics):
                by_word[word, t] = of_word[t]
                by_topic[t, word] = of_word[t]
        for t in lanes(topics):
            masses[t] = alpha
            pulls[t] = 1.0
        change = np.inf
        for step in range(MOST_STEPS + 1):
            _write_totals(by_topic, pulls, totals, length)
            if change < SETTLED * topics or step == MOST_STEPS:
                break
            for t in lanes(topics):
                gathered[t] = 0.0
            for word in range(length):
                ratio = entries[word] / totals[word]
                for t in lanes(topics):
                    gathered[t] += ratio * by_word[word, t]
            change = 0.0
            for topic in range(topics):
                mass = alpha + pulls[topic] * gathered[topic]
                change += abs(mass - masses[topic])
                masses[topic] = mass
            _write_pulls(masses, rises, pulls)


@inline
def _write_totals(by_topic: Floats, pulls: Floats, totals: Floats, length: int) -> None:
    for w in lanes(length):
        totals[w] = _TINY
    for topic in range(len(pulls)):
        pull, line = pulls[topic], by_topic[topic]
        for w in lanes(length):
            totals[w] += pull * line[w]


@inline
def _write_pulls(masses: Floats, rises: Floats, pulls: Floats) -> None:
    """exp(digamma(mass)), times a factor that keeps the largest from underflowing."""
    for t in lanes(len(masses)):
        rises[t] = digamma_rise(masses[t])
        pulls[t] = raised_exp_digamma(masses[t])
    least = np.inf
    for topic in range(len(masses)):
        least = min(least, rises[topic])
    for t in lanes(len(masses)):
        pulls[t] *= exp(least - rises[t])


@kernel
def _add_pulls(counts: SparseRows, weights: Floats, documents: Documents, sums: Floats) -> None:
    for row in range(len(weights)):
        pulls = documents.pulls[row]
        for place in range(counts.starts[row], counts.starts[row + 1]):
            ratio = weights[row] * counts.entries[place] / documents.totals[place]
            of_word = sums[unsigned(counts.columns[place])]
            for t in lanes(len(pulls)):
                of_word[t] += ratio * pulls[t]
