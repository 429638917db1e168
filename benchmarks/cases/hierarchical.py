"""HierarchicalClusterer against fastcluster."""

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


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
    AgainstLibrary("Hierarchical SINGLE fit, 20,000 x 10", Target(2), lambda: against_fastcluster("SINGLE")),
    AgainstLibrary("Hierarchical AVERAGE fit, 20,000 x 10", Target(2), lambda: against_fastcluster("AVERAGE")),
]
