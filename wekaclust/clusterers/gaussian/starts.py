"""The first parameters of a Gaussian mixture, made from the rows: by k-means, or from random responsibilities."""

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.gaussian.steps import Form, Parameters, from_responsibilities
from wekaclust.clusterers.kmeans.scheme import PLUS_PLUS, SimpleKMeans
from wekaclust.data.dataset import Dataset

_KMEANS_ITERATIONS = 50  # EM goes on from there, so the slow last moves would be wasted


def one_cluster(form: Form, rows: Dataset) -> Parameters:
    return from_responsibilities(form, rows, lambda part, _: np.ones((1, len(part))))


def from_kmeans(form: Form, rows: Dataset, clusters: int, seeds: range) -> Parameters:
    """From the best run, on scaled attributes so that units do not matter. It may fill fewer clusters than asked."""
    kmeans = SimpleKMeans(clusters=clusters, init=PLUS_PLUS, max_iterations=_KMEANS_ITERATIONS)
    space = kmeans.distance.fit(rows)
    best = min(kmeans.partitions(rows, space, seeds), key=lambda run: run.error)
    centres = best.converged.centres

    def clusters_in(part: Dataset) -> Ints:
        return np.unique(space.nearest(centres, part).labels)

    occupied = np.unique(np.concatenate(rows.each(clusters_in)))

    def memberships(part: Dataset, _: int) -> Bools:
        return occupied[:, None] == space.nearest(centres, part).labels

    return from_responsibilities(form, rows, memberships)


def from_random(form: Form, rows: Dataset, clusters: int, seed: int) -> Parameters:
    """One random stream fills clusters x rows. Each part skips to its own columns, so the cuts change no draw."""
    row_count = len(rows)

    def responsibilities(part: Dataset, first_row: int) -> Floats:
        drawn = np.empty((clusters, len(part)))
        for cluster in range(clusters):
            stream = np.random.PCG64(seed % 2**32).advance(cluster * row_count + first_row)
            drawn[cluster] = np.random.Generator(stream).random(len(part))
        return drawn / drawn.sum(axis=0)

    return from_responsibilities(form, rows, responsibilities)
