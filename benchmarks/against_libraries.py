"""Fits alone against the libraries, on arrays in memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import wekaclust
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


class AgainstLibrary(NamedTuple):
    title: str
    target: Target
    measure: Callable[[], Measured]


def scaled(values):
    """As Weka's distances see them. The peers get this for free."""
    return (values - values.min(axis=0)) / np.ptp(values, axis=0)


def kmeans(spread):
    from sklearn.cluster import KMeans

    values, scheme = blobs(1_000_000, 20, 20, spread), wekaclust.parse("SimpleKMeans -N 20")
    model, unit_values = scheme.fit(wekaclust.Dataset.from_array(values)), scaled(values)
    peer = KMeans(20, init=model.space.coordinates(model.starts.values), n_init=1, tol=0, max_iter=500)
    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), lambda: peer.fit(unit_values), 3)
    assert peer.n_iter_ == model.iterations
    return Measured(f"scikit-learn, {peer.n_iter_} iterations", theirs, ours)


CASES = [
    AgainstLibrary("k-means fit, 1,000,000 x 20, k = 20", Target(2), lambda: kmeans(1.5)),
    AgainstLibrary("k-means fit, the same with blobs half as wide", Target(2), lambda: kmeans(0.75)),
]
