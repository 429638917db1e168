"""DBSCAN and OPTICS against the libraries."""

from importlib.util import find_spec

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


def fit(scheme, values):
    return wekaclust.parse(scheme).fit(wekaclust.Dataset.from_array(values))


def dbscan(peer_name, peer_labels, misjudged=0):
    values, radius, min_rows = blobs(200_000, 3, 10), 0.02, 6
    scheme, unit_values, labels = f"DBSCAN -E {radius} -M {min_rows}", scaled(values), []
    ours, theirs = in_turn(
        lambda: fit(scheme, values), lambda: labels.append(peer_labels(unit_values, radius, min_rows)), 3
    )
    model = fit(scheme, values)
    assert model.cluster_count == labels[0].max() + 1
    assert np.count_nonzero((model.labels < 0) != (labels[0] < 0)) <= misjudged
    return Measured(peer_name, theirs, ours)


def dbscan_against_scikit_learn():
    from sklearn.cluster import DBSCAN

    return dbscan(
        "scikit-learn", lambda values, radius, rows: DBSCAN(radius, min_samples=rows, n_jobs=-1).fit_predict(values)
    )


def dbscan_against_package():
    from dbscan import DBSCAN

    # It takes a few rows for noise that scikit-learn and we both cluster.
    return dbscan("dbscan (PyPI)", lambda values, radius, rows: DBSCAN(values, radius, rows)[0], misjudged=10)


def optics():
    from sklearn.cluster import OPTICS

    values, scheme = blobs(20_000, 10, 10), "OPTICS -E 0.9 -M 6 -cut 0.2"
    peer, unit_values = OPTICS(min_samples=6, max_eps=0.9, cluster_method="dbscan", eps=0.2), scaled(values)
    ours, theirs = in_turn(lambda: fit(scheme, values), lambda: peer.fit(unit_values), 1)
    assert np.allclose(fit(scheme, values).core_distances, peer.core_distances_)
    return Measured("scikit-learn", theirs, ours)


CASES = [
    AgainstLibrary("DBSCAN fit, 200,000 x 3", Target(5), dbscan_against_scikit_learn),
    AgainstLibrary("OPTICS fit, 20,000 x 10", Target(10), optics),
]
if find_spec("dbscan"):
    CASES.append(
        AgainstLibrary("DBSCAN fit, 200,000 x 3, against the dbscan package", Target(1), dbscan_against_package)
    )
