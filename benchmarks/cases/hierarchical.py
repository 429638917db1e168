"""HierarchicalClusterer."""

import shlex
from typing import NamedTuple

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.against_weka import AgainstWeka
from benchmarks.datasets import blobs, blobs_file
from benchmarks.harness import WEKACLUST, Measured, Process, Target, in_turn, seconds_of
from wekaclust.clusterers.hierarchy.hierarchical import LINKS


class BeyondWeka(NamedTuple):
    """A whole process on more rows than Weka takes."""

    scheme: str
    shape: tuple
    target: Target

    @property
    def title(self):
        return f"`{self.scheme}`, {self.shape[0]:,} x {self.shape[1]}"

    def measure(self):
        ours = Process([*WEKACLUST, *shlex.split(self.scheme), "-t", blobs_file(*self.shape)])
        ours()
        return Measured("none", None, seconds_of(ours), ours.peak_bytes)


def against_fastcluster(link):
    import fastcluster

    values, scheme = blobs(20_000, 10, 10), wekaclust.parse(f"HierarchicalClusterer -N 1 -P -L {link}")
    linkage, unit_values = fastcluster.linkage_vector if link == "SINGLE" else fastcluster.linkage, scaled(values)
    models, linkages = [], []
    ours, theirs = in_turn(
        lambda: models.append(scheme.fit(wekaclust.Dataset.from_array(values))),
        lambda: linkages.append(linkage(unit_values, link.lower())),
        3,
    )
    assert np.allclose(models[0].tree.heights, linkages[0][:, 2], rtol=1e-9, atol=0)
    return Measured("fastcluster", theirs, ours)


CASES = [
    *(AgainstWeka(f"HierarchicalClusterer -N 3 -P -L {link} -c last", None, Target(1), rounds=10) for link in LINKS),
    AgainstWeka("HierarchicalClusterer -N 10 -P -L SINGLE", (2_000, 10, 10), Target(25)),
    AgainstWeka("HierarchicalClusterer -N 10 -P -L AVERAGE", (2_000, 10, 10), Target(25)),
    BeyondWeka("HierarchicalClusterer -N 10 -P -L SINGLE", (100_000, 10, 10), Target(gigabytes=2)),
    AgainstLibrary("Hierarchical SINGLE fit, 20,000 x 10", Target(2), lambda: against_fastcluster("SINGLE")),
    AgainstLibrary("Hierarchical AVERAGE fit, 20,000 x 10", Target(2), lambda: against_fastcluster("AVERAGE")),
]
