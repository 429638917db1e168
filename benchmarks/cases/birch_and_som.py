"""BIRCH against scikit-learn's and SOM against MiniSom, at equal quality."""

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


def squared_error(values, labels):
    return sum(values[labels == each].var(axis=0).sum() * (labels == each).sum() for each in np.unique(labels))


def birch(rows):
    """The peer gets the radius that we end with, for which it has no rule."""
    from sklearn.cluster import Birch

    values, scheme = scaled(blobs(rows, 2, 10, spread=0.1)), wekaclust.parse("BIRCH -N 10")
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    peer = Birch(n_clusters=10, threshold=model.thresholds[1])
    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), lambda: peer.fit(values), 1)
    ratio = squared_error(values, model.labels) / squared_error(values, peer.labels_)
    assert ratio <= 1.02
    return Measured(f"scikit-learn; our squared error is {ratio:.2f} of its", theirs, ours)


def som():
    """The peer sees each row once. It ends closer and less smooth than our default, and -radius 0.5 matches both."""
    from minisom import MiniSom

    values, scheme = scaled(blobs(100_000, 10, 10)), wekaclust.parse("SOM -radius 0.5")
    model = scheme.fit(wekaclust.Dataset.from_array(values))
    peer = MiniSom(*model.hits.shape, 10, sigma=20, random_seed=0, sigma_decay_function="linear_decay_to_one")

    def fit_peer():
        peer.random_weights_init(values)
        peer.train(values, len(values))

    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), fit_peer, 1)
    ratio = model.errors[0] / np.mean([peer.quantization_error(part) for part in np.split(values, 20)])
    assert ratio <= 1.02
    return Measured(f"MiniSom; our quantisation error is {ratio:.2f} of its", theirs, ours)


CASES = [
    AgainstLibrary("BIRCH fit, 200,000 x 2", Target(5), lambda: birch(200_000)),
    AgainstLibrary("SOM fit with -radius 0.5, 100,000 x 10, 40 x 40 units", Target(5), som),
]
