"""Whole processes: a `java` line through wekaclust and through Weka, on the same file."""

import os
import re
import shlex
import statistics
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import Data
from benchmarks.harness import (
    MEDIAN_WHERE_SLOW,
    RATIO_WHERE_SLOW,
    ROOT,
    SLOW_SECONDS,
    WEKACLUST,
    Measured,
    Process,
    Target,
    seconds_of,
)
from wekaclust.scheme.registry import FULL_NAMES

ORACLE = Path(os.environ.get("WEKA_ORACLE", ROOT.parent / "shared" / "oracle" / "weka"))
WEKA, OLD_WEKA = "Weka", "Weka 3.6"
_USUAL_WAIT, _LONGEST_WAIT, _SECONDS_OF_ROUNDS, _MOST_ROUNDS = 30, 70, 2, 15


@cache
def java(peer=WEKA):
    if peer == OLD_WEKA:  # Debian's, which has the schemes that are packages in later releases
        classpath = os.environ.get("WEKA_36_JAR", "/usr/share/java/weka.jar")
    else:
        classpath = os.environ.get("WEKA_CLASSPATH") or subprocess.check_output([ORACLE, "classpath"], text=True)
    return ["java", "-Xmx16g", "-Dweka.packageManager.offline=true", "-cp", classpath.strip()]


class WholeRun(NamedTuple):
    scheme: str
    data: Data
    target: Target | None = None
    peer: str | None = WEKA

    @property
    def title(self):
        short = re.sub(r"weka[.\w]+\.| -force-batch-training| -no-gui", "", self.scheme)
        return f"`{short}`, {self.data.title}"

    def measure(self):
        name, *options = shlex.split(self.scheme)
        name = FULL_NAMES[name]
        line = [name, "-i" if ".filters." in name else "-t", self.data.file(), *options]
        ours = Process([*WEKACLUST, "java", *line])
        ours()  # fills the caches, and is not counted
        our_times = [seconds_of(ours)]
        if not self.peer:
            return Measured("", None, our_times[0], ours.peak_bytes)
        # Unless the case has a target, Weka is stopped once it has shown itself slow enough.
        for_median = min(_USUAL_WAIT, 1.2 * MEDIAN_WHERE_SLOW * our_times[0])
        for_least = min(_LONGEST_WAIT, 1.2 * max(SLOW_SECONDS, RATIO_WHERE_SLOW * our_times[0]))
        wait = None if self.target else max(for_median, for_least)
        weka, weka_times = Process([*java(self.peer), *line], wait), []
        while not weka_times or (sum(weka_times + our_times) < _SECONDS_OF_ROUNDS and len(weka_times) < _MOST_ROUNDS):
            weka_times.append(seconds_of(weka))
            our_times.append(seconds_of(ours))
        if not weka.was_stopped and self.peer == WEKA and "differs from Weka" not in ours.errors:
            assert ours.output == weka.output, f"{self.title}: the output is not Weka's"
        assert weka.was_stopped or re.search("Clustered Instances|@data", weka.output) or len(weka.output) > 1 << 20, (
            weka.errors
        )
        return Measured(
            self.peer, statistics.median(weka_times), statistics.median(our_times), ours.peak_bytes, weka.was_stopped
        )
