"""DBSCAN and OPTICS. Weka 3.9 has them only as a package, so the peer is Weka 3.6: WEKA_36_JAR, or Debian's."""

import os
import re
import shlex
from importlib.util import find_spec

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.against_weka import AgainstWeka
from benchmarks.datasets import blobs, blobs_file
from benchmarks.harness import ROOT, WEKACLUST, Measured, Process, Target, in_turn, seconds_of

WEKA_36 = ["java", "-Xmx16g", "-cp", os.environ.get("WEKA_36_JAR", "/usr/share/java/weka.jar")]


class AgainstWeka36(AgainstWeka):
    def process(self, program, package=""):
        file = blobs_file(*self.shape) if self.shape else ROOT / "fixtures" / "iris.arff"
        return Process([*program, *shlex.split(package + self.scheme), "-t", file])

    def measure(self):
        ours, weka = self.process(WEKACLUST), self.process(WEKA_36, "weka.clusterers.")
        our_seconds, weka_seconds = in_turn(ours, weka, self.rounds)
        assert listing(ours.output) == listing(weka.output) != [], f"{self.title}: the listing is not Weka's"
        return Measured("Weka 3.6", weka_seconds, our_seconds, ours.peak_bytes)


class Alone(AgainstWeka36):
    """Weka would take hours."""

    def measure(self):
        ours = self.process(WEKACLUST)
        ours()
        return Measured("", None, seconds_of(ours), ours.peak_bytes)


def listing(output):
    """Each row's number and result. Its values are left out, because Weka 3.6 prints -0 as 0."""
    return re.findall(r"^\( *(\d+)\.\) .*  -->  (.*)$", output, re.MULTILINE)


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
    AgainstWeka36("DBSCAN", None, Target(1), rounds=20),
    AgainstWeka36("OPTICS -no-gui", None, Target(1), rounds=20),
    AgainstWeka36("DBSCAN -E 0.25", (20_000, 10, 10), Target(25)),
    Alone("DBSCAN -E 0.01", (1_000_000, 3, 10), Target(gigabytes=2)),
    Alone("DBSCAN -E 0.9", (1_000_000, 3, 10), Target(gigabytes=2)),
    AgainstLibrary("DBSCAN fit, 200,000 x 3", Target(5), dbscan_against_scikit_learn),
    AgainstLibrary("OPTICS fit, 20,000 x 10", Target(10), optics),
]
if find_spec("dbscan"):
    CASES.append(
        AgainstLibrary("DBSCAN fit, 200,000 x 3, against the dbscan package", Target(1), dbscan_against_package)
    )
