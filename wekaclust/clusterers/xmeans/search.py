"""XMeans' rounds: k-means, a trial split of each cluster, and the choice among them by BIC."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.xmeans.shortcut import skip_passes
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.compat.sorting import unstable_order
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, tally
from wekaclust.errors import DataError
from wekaclust.geometry.space import Space
from wekaclust.jit import log
from wekaclust.progress import note_difference, trace, track

_LARGEST_DISTANCE_IN_WEKA = 2**31 - 1
_MOST_SKIPPED = 10_000


class SearchOptions(NamedTuple):
    """The options of XMeans that steer the search."""

    max_rounds: int
    max_passes: int
    max_child_passes: int
    max_clusters: int
    cutoff: float
    is_traced: bool


class Counters(NamedTuple):
    rounds: int
    stopped: int  # k-means and 2-means runs that reached their limit
    prepared: int
    performed: int  # splits chosen, whether or not they were then kept
    by_cutoff: int  # splits that -C allowed, whether or not they were chosen


class Clustering(NamedTuple):
    centres: Floats
    labels: Ints
    distortions: Floats  # per cluster, the sum of its rows' distances, not squared

    @property
    def distortion(self) -> float:
        return ordered_sum(self.distortions)

    def bic(self) -> float:
        sizes = np.bincount(self.labels, minlength=len(self.centres))
        return _bic(sizes.tolist(), self.distortions.tolist(), self.centres.shape[1])


class Split(NamedTuple):
    children: Floats
    parent_score: float
    child_score: float


class SearchResult(NamedTuple):
    final: Clustering
    bic: float
    distortion_before_splits: float
    counters: Counters


class Search:
    def __init__(self, options: SearchOptions, rows: Dataset, space: Space, directions: Iterator[Floats]) -> None:
        self._options = options
        self._rows = rows
        self._space = space
        self._directions = directions
        self._stopped = 0
        self._prepared = 0
        self._performed = 0
        self._by_cutoff = 0

    def run(self, centres: Floats) -> SearchResult:
        options = self._options
        for done in track(range(options.max_rounds), "XMeans"):
            current = self._kmeans(centres)
            centres = current.centres
            bic = current.bic()
            splits = [self._try_split(current, cluster) for cluster in track(range(len(centres)), "Trying splits")]
            if chosen := self._choose(splits):
                parts = [
                    split.children if cluster in chosen else centres[[cluster]] for cluster, split in enumerate(splits)
                ]
                candidate = self._assigned(np.concatenate(parts))
                if candidate.bic() > bic:
                    centres = candidate.centres
                    bic = candidate.bic()
            if options.is_traced:
                trace(f"round {done + 1}: {len(splits)} centres, then {len(centres)}; BIC {bic:.6f}\n")
            if len(centres) == len(splits) or len(centres) >= options.max_clusters:
                break
        counters = Counters(done + 1, self._stopped, self._prepared, self._performed, self._by_cutoff)
        return SearchResult(self._assigned(centres), bic, current.distortion, counters)

    def _kmeans(self, centres: Floats) -> Clustering:
        centres = centres.copy()
        for _ in self._passes("-M", self._options.max_passes, self._rows, centres):
            labels = nearest_labels(self._space, centres, self._rows)
            means, is_empty = _means(self._rows, labels, len(centres))
            has_moved = (means != centres).any(axis=1) & ~is_empty
            # Weka leaves the centres alone until one has moved, and from there on empty ones become zeros.
            if not has_moved.any():
                break
            first_moved = has_moved.argmax()
            centres[first_moved:] = means[first_moved:]
        return self._measured(self._rows, centres, labels)

    def _try_split(self, parent: Clustering, cluster: int) -> Split:
        members = np.flatnonzero(parent.labels == cluster)
        distortion = float(parent.distortions[cluster])
        if len(members) <= 2:
            return Split(parent.centres[[cluster]], LARGEST_DOUBLE, 0.0)
        self._prepared += 1
        direction = next(self._directions)
        spread = math.sqrt(distortion / len(members))
        length = math.sqrt(ordered_sum(direction * direction))
        step = direction * (spread / length)
        children = np.array([parent.centres[cluster] + step, parent.centres[cluster] - step])
        rows = self._rows.take(members)
        labels = np.full(len(members), -1)
        for _ in self._passes("-J", self._options.max_child_passes, rows, children):
            before = labels
            labels = nearest_labels(self._space, children, rows)
            if np.array_equal(before, labels):
                break
            children[:] = _means(rows, labels, 2)[0]
        parent_score = _bic([len(members)], [distortion], len(direction))
        return Split(children, parent_score, self._measured(rows, children, labels).bic())

    def _choose(self, splits: list[Split]) -> set[int]:
        """The clusters to split: those that gain most or, if none gains, the share that -C asks for."""
        ranked = unstable_order(split.parent_score - split.child_score for split in splits)
        room = max(0, self._options.max_clusters - len(splits))
        better = [cluster for cluster in ranked if splits[cluster].child_score > splits[cluster].parent_score]
        if better:
            chosen = better[:room]
        else:
            quota = int(min(max(0, len(splits) * self._options.cutoff), room))
            self._by_cutoff += quota
            chosen = list(takewhile(lambda cluster: splits[cluster].child_score > 0, ranked[:quota]))
        self._performed += len(chosen)
        return set(chosen)

    def _passes(self, flag: str, limit: int, rows: Dataset, centres: Floats) -> Iterator[None]:
        """Count off passes, in which the caller moves `centres`. Running out of them counts as being stopped."""
        done = 0
        visits = Counter[bytes]()
        while done != limit:
            yield
            done += 1
            if done == 1:  # two passes are left to the caller, which then sees for itself whether it has converged
                done += skip_passes(rows, self._space, centres, limit - 3 if limit > 0 else _MOST_SKIPPED)
            if limit < 0:  # a mean is the best centre only for Euclidean distance, so others need not converge
                visits[centres.tobytes()] += 1
                if visits[centres.tobytes()] > 2:
                    raise DataError(f"XMeans' centres go round in a circle for ever. Give {flag} a positive limit.")
        self._stopped += 1

    def _assigned(self, centres: Floats) -> Clustering:
        return self._measured(self._rows, centres, nearest_labels(self._space, centres, self._rows))

    def _measured(self, rows: Dataset, centres: Floats, labels: Ints) -> Clustering:
        distortions = np.bincount(labels, self._space.paired_distances(centres, rows, labels), len(centres))
        return Clustering(centres, labels, distortions.astype(np.float64))


def nearest_labels(space: Space, centres: Floats, rows: Dataset) -> Ints:
    """The nearest centre by the distance itself. Squared distances that differ can tie once the root is taken."""
    found = space.nearest(centres, rows)
    if space.to_distances(found.reduced.max(initial=0)) >= _LARGEST_DISTANCE_IN_WEKA:
        note_difference("rows very far from every centre go to the nearest one, not to cluster 0.")
    return space.settle(found, centres, rows, space.to_distances)


def _means(rows: Dataset, labels: Ints, clusters: int) -> tuple[Floats, Bools]:
    """Each cluster's mean, or zeros, and which clusters have no rows."""
    totals = tally(rows, Groups.of(labels, clusters))
    return totals.sums / np.maximum(totals.sizes, 1)[:, None], totals.sizes == 0


def _bic(sizes: list[int], distortions: list[float], dimensions: int) -> float:
    """Weka's score, which takes a sum of distances for one of squares."""
    likelihood = 0.0
    rows = sum(sizes)
    clusters = len(sizes)
    for size, distortion in zip(sizes, distortions, strict=True):
        if size > 1:
            spread = size * dimensions // 2 * float(log(distortion / (size - 1)))
            likelihood += -size / 2 * math.log(2 * math.pi) - spread - (size - 1) / 2 + size * math.log(size)
    parameters = clusters - 1 + clusters * dimensions + clusters
    return likelihood - rows * math.log(rows) - parameters / 2 * math.log(rows)
