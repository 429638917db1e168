"""k-means, EM, Canopy and FarthestFirst."""

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.against_weka import AgainstWeka
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


def kmeans(spread):
    from sklearn.cluster import KMeans

    values, scheme = blobs(1_000_000, 20, 20, spread), wekaclust.parse("SimpleKMeans -N 20")
    model, unit_values = scheme.fit(wekaclust.Dataset.from_array(values)), scaled(values)
    peer = KMeans(20, init=model.space.coordinates(model.starts.values), n_init=1, tol=0, max_iter=500)
    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), lambda: peer.fit(unit_values), 3)
    assert peer.n_iter_ == model.iterations
    return Measured(f"scikit-learn, {peer.n_iter_} iterations", theirs, ours)


CASES = [
    AgainstWeka("SimpleKMeans -N 3 -c last", None, Target(1.5), rounds=20),
    AgainstWeka("EM -N 3 -c last", None, Target(1), rounds=20),
    AgainstWeka("EM -c last", None, Target(1), rounds=10),
    AgainstWeka("Canopy -c last", None, Target(1), rounds=20),
    AgainstWeka("FarthestFirst -N 3 -c last", None, Target(1), rounds=20),
    AgainstWeka("SimpleKMeans -N 20", (100_000, 20, 20), Target(25), rounds=2),
    AgainstWeka("SimpleKMeans -N 20", (1_000_000, 20, 20), Target(100, gigabytes=1)),
    AgainstWeka("SimpleKMeans -N 20 -A ManhattanDistance", (100_000, 20, 20), Target()),
    AgainstWeka("EM -N 10", (50_000, 14, 10), Target(15)),
    AgainstWeka("FarthestFirst -N 20", (1_000_000, 20, 20), Target()),
    AgainstWeka("Canopy", (1_000_000, 20, 20), Target()),
    AgainstLibrary("k-means fit, 1,000,000 x 20, k = 20", Target(2), lambda: kmeans(1.5)),
    AgainstLibrary("k-means fit, the same with blobs half as wide", Target(2), lambda: kmeans(0.75)),
]
