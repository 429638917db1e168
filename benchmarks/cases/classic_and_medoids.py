"""BisectingKMeans and KMedoids. The second needs PyPI's `kmedoids`."""

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn

# Each side ends in a local optimum of its own.
EQUAL_QUALITY = 1.005


def bisecting(rows, spread, peer_starts):
    from sklearn.cluster import BisectingKMeans

    values, scheme = blobs(rows, 20, 20, spread), wekaclust.parse("BisectingKMeans -N 20")
    unit_values, peer = scaled(values), BisectingKMeans(20, n_init=peer_starts, random_state=0)
    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), lambda: peer.fit(unit_values), 2)
    ratio = scheme.fit(wekaclust.Dataset.from_array(values)).error / peer.inertia_
    assert ratio <= EQUAL_QUALITY
    return Measured(f"scikit-learn, n_init={peer_starts}; our error is {ratio:.3f} of its", theirs, ours)


def medoids(columns, clusters):
    from kmedoids import fasterpam
    from sklearn.metrics import euclidean_distances

    values, scheme = blobs(10_000, columns, clusters), wekaclust.parse(f"KMedoids -N {clusters}")
    unit_values, costs = scaled(values), []

    def peer():
        costs.append(fasterpam(euclidean_distances(unit_values), clusters, random_state=len(costs)).loss)

    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), peer, 3)
    ratio = scheme.fit(wekaclust.Dataset.from_array(values)).cost / sorted(costs)[1]
    assert ratio <= EQUAL_QUALITY
    return Measured(f"kmedoids; our cost is {ratio:.3f} of its", theirs, ours)


CASES = [
    AgainstLibrary("Bisecting k-means fit, 200,000 x 20, k = 20", Target(2), lambda: bisecting(200_000, 1.5, 10)),
    AgainstLibrary("Bisecting k-means fit, 1,000,000 x 20, k = 20", Target(2), lambda: bisecting(1_000_000, 1.5, 1)),
    AgainstLibrary("k-medoids fit with distances, 10,000 x 20, k = 20", Target(1), lambda: medoids(20, 20)),
    AgainstLibrary("k-medoids fit with distances, 10,000 x 5, k = 100", Target(1), lambda: medoids(5, 100)),
]
