"""Cobweb and CLOPE."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.against_weka import AgainstWeka, java
from benchmarks.datasets import FOLDER, blobs_file, documents_file
from benchmarks.harness import ROOT, WEKACLUST, Measured, Process, Target, in_turn, seconds_of


class CobwebAgainstWeka(AgainstWeka):
    """Weka's command line has to be told to shuffle the rows as the Explorer does."""

    def measure(self):
        file = ["-t", blobs_file(*self.shape) if self.shape else ROOT / "fixtures" / "iris.arff"]
        ours = Process([*WEKACLUST, "Cobweb", *file])
        weka = Process([*java(), "weka.clusterers.Cobweb", *file, "-force-batch-training"])
        our_seconds, weka_seconds = in_turn(ours, weka, self.rounds)
        assert weka.output.partition("\n\n\n")[0] in ours.output, f"{self.title}: the tree is not Weka's"
        return Measured("Weka", weka_seconds, our_seconds, ours.peak_bytes)


class Alone(NamedTuple):
    """A whole process that Weka lacks the scheme or the speed for."""

    title: str
    scheme: str
    file: Callable
    target: Target = Target()

    def measure(self):
        ours = Process([*WEKACLUST, *self.scheme.split(), "-t", self.file()])
        ours()
        return Measured("", None, seconds_of(ours), ours.peak_bytes)


def nominal_file(rows=100_000, columns=20, groups=20):
    """Five labels a column. Four values in five are the usual one of the row's group."""
    if not (path := FOLDER / f"nominal-{rows}x{columns}-{groups}.arff").exists():
        draw = np.random.default_rng(0)
        usual = draw.integers(5, size=(groups, columns))[draw.integers(groups, size=rows)]
        labels = np.where(draw.random(usual.shape) < 0.8, usual, draw.integers(5, size=usual.shape))
        declarations = "".join(f"@attribute a{place} {{v0,v1,v2,v3,v4}}\n" for place in range(columns))
        FOLDER.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, labels, "v%d", ",", header=f"@relation drawn\n{declarations}@data", comments="")
    return path


CASES = [
    CobwebAgainstWeka("Cobweb", None, Target(1), rounds=20),
    CobwebAgainstWeka("Cobweb", (5_000, 10, 10), Target(2), rounds=2),
    Alone("`Cobweb`, 100,000 x 10", "Cobweb", lambda: blobs_file(100_000, 10, 10)),
    Alone("`CLOPE -R 2`, 100,000 x 20 nominal", "CLOPE -R 2", nominal_file),
    Alone("`CLOPE`, the same rows in 3,781 clusters", "CLOPE", nominal_file),
    Alone("`CLOPE`, 10,000 x 100,000 sparse", "CLOPE", lambda: documents_file(10_000, 100_000)),
]
