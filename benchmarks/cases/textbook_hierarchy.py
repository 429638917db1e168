"""AGNES against fastcluster and, where R is installed, DIANA against its `cluster::diana`."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Process, Target, in_turn, seconds_of

R_SECONDS = 20
R_PROGRAM = """rows <- as.matrix(read.table(commandArgs(TRUE)))
seconds <- system.time(tree <- cluster::diana(rows, keep.diss = FALSE, keep.data = FALSE))[["elapsed"]]
cat(sprintf("%.17g", c(seconds, sort(tree$height))))"""


def heights(scheme, values):
    return wekaclust.parse(scheme).fit(wekaclust.Dataset.from_array(values)).tree.heights


def agnes(link):
    import fastcluster

    values = blobs(20_000, 10, 10)
    # The form without a matrix is the faster one where it exists.
    peer = partial(fastcluster.linkage if link == "average" else fastcluster.linkage_vector, scaled(values), link)
    fit = partial(heights, f"AGNES -L {link}", values)
    assert np.allclose(fit(), peer()[:, 2], rtol=1e-9, atol=0)
    ours, theirs = in_turn(fit, peer, 3)
    return Measured("fastcluster", theirs, ours)


def in_r(values):
    """R's time and heights, or None if it had to be stopped."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "rows.txt"), scaled(values))
        (process := Process(["Rscript", "-e", R_PROGRAM, path], R_SECONDS + 2))()  # two for starting and reading
    return None if process.was_stopped else list(map(float, process.output.split()))


def diana(rows):
    values = blobs(rows, 10, 10)
    assert np.allclose(heights("DIANA", values[:1000]), in_r(values[:1000])[1:], rtol=1e-9, atol=0)
    theirs, ours = in_r(values), np.median([seconds_of(partial(heights, "DIANA", values)) for _ in range(3)])
    return Measured("R's cluster::diana", theirs[0] if theirs else R_SECONDS, ours, was_stopped=not theirs)


CASES = [
    AgainstLibrary(f"AGNES {link} fit, 20,000 x 10", Target(1), partial(agnes, link))
    for link in ("single", "average", "ward")
]
if shutil.which("Rscript"):
    CASES.append(AgainstLibrary("DIANA fit, 5,000 x 10", Target(2), partial(diana, 5000)))
