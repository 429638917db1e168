"""Indices, sweeps and batches."""

import shlex
from typing import NamedTuple

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import FOLDER, blobs, blobs_file
from benchmarks.harness import ROOT, WEKACLUST, Measured, Process, Target, in_turn
from benchmarks.whole_runs import java

IRIS, GLASS = ROOT / "fixtures" / "iris.arff", ROOT.parent / "shared" / "data" / "weka" / "glass.arff"


def silhouette():
    from sklearn.metrics import silhouette_score

    values = blobs(20_000, 10, 8)
    run, unit_values = wekaclust.run("SimpleKMeans -N 8", values), scaled(values)
    ours, theirs = in_turn(lambda: wekaclust.measure(run), lambda: silhouette_score(unit_values, run.model.labels), 3)
    return Measured("scikit-learn", theirs, ours)


class Sweep(NamedTuple):
    title = "`sweep` of 90 k-means runs, iris"
    target = Target(1 / 2)

    def measure(self):
        ours = Process(
            [*WEKACLUST, "sweep", "SimpleKMeans", "-t", IRIS, "-c", "last", "--vary=N=2..10", "--vary=S=1..10"]
        )
        weka = Process([*java(), "weka.clusterers.SimpleKMeans", "-N", 3, "-t", IRIS, "-c", "last"])
        seconds, weka_seconds = in_turn(ours, weka, 10)
        return Measured("Weka, one run", weka_seconds, seconds, ours.peak_bytes)


class Batch(NamedTuple):
    title = "`batch` of 200 k-means runs, glass"
    target = Target(40)

    def measure(self):
        data = GLASS if GLASS.exists() else blobs_file(214, 9, 6)  # of the same size
        lines = [
            ["weka.clusterers.SimpleKMeans", "-N", k, "-S", seed, "-t", data]
            for k in range(2, 12)
            for seed in range(20)
        ]
        FOLDER.mkdir(parents=True, exist_ok=True)
        (file := FOLDER / "batch.txt").write_text(
            "".join(shlex.join(["java", *map(str, line)]) + "\n" for line in lines)
        )
        ours, loop = Process([*WEKACLUST, "batch", file]), [Process([*java(), *line]) for line in lines]
        seconds, weka_seconds = in_turn(ours, lambda: [weka() for weka in loop], 1)
        assert ours.output == "".join(weka.output for weka in loop)
        return Measured("a loop over Weka", weka_seconds, seconds, ours.peak_bytes)


CASES = [AgainstLibrary("silhouette, 20,000 x 10", Target(2), silhouette), Sweep(), Batch()]
