"""Whole processes against Weka's own command line, on the same file."""

import os
import shlex
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import blobs_file
from benchmarks.harness import ROOT, WEKACLUST, Measured, Process, Target, in_turn

ORACLE = Path(os.environ.get("WEKA_ORACLE", ROOT.parent / "shared" / "oracle" / "weka"))


@cache
def java():
    classpath = os.environ.get("WEKA_CLASSPATH") or subprocess.check_output([ORACLE, "classpath"], text=True).strip()
    return ["java", "-Xmx16g", "-Dweka.packageManager.offline=true", "-cp", classpath]


class AgainstWeka(NamedTuple):
    scheme: str
    shape: tuple | None  # for `blobs_file`; None is iris
    target: Target
    rounds: int = 1

    @property
    def title(self):
        return f"`{self.scheme}`, " + (f"{self.shape[0]:,} x {self.shape[1]}" if self.shape else "iris")

    def measure(self):
        name, *options = shlex.split(self.scheme)
        file = ["-t", blobs_file(*self.shape) if self.shape else ROOT / "fixtures" / "iris.arff"]
        ours = Process([*WEKACLUST, name, *file, *options])
        weka = Process([*java(), f"weka.clusterers.{name}", *file, *options])
        our_seconds, weka_seconds = in_turn(ours, weka, self.rounds)
        model = ours.output.partition("(full training set) ===\n\n")[2].partition("\n\nTime taken")[0]
        assert model in weka.output or name == "Canopy", f"{self.title}: the model is not Weka's"
        return Measured("Weka", weka_seconds, our_seconds, ours.peak_bytes)
