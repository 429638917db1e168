"""Timing things in turn, and printing the outcome."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
WEKACLUST = [Path(sys.executable).with_name("wekaclust")]


class Target(NamedTuple):
    ratio: float | None = None
    gigabytes: float | None = None


class Measured(NamedTuple):
    peer: str
    peer_seconds: float | None
    seconds: float
    peak_bytes: int | None = None

    def row(self, title, target):
        ratio = self.peer_seconds / self.seconds if self.peer_seconds else None
        goals = []
        if target.ratio:
            goals.append(f"{target.ratio:.3g}x: {'met' if ratio >= target.ratio else '**missed**'}")
        if target.gigabytes:
            goals.append(
                f"{target.gigabytes:g} GB: {'met' if self.peak_bytes < target.gigabytes * 1e9 else '**missed**'}"
            )
        cells = [title, self.peer, f"{self.peer_seconds:.3g} s" if ratio else "", f"{self.seconds:.3g} s"]
        cells += [f"{ratio:.3g}x" if ratio else "", f"{self.peak_bytes / 1e6:,.0f} MB" if self.peak_bytes else ""]
        return f"| {' | '.join(cells)} | {'; '.join(goals)} |"


class Process:
    """A command to time. It keeps its last output and its peak memory."""

    def __init__(self, command):
        self.command, self.output, self.peak_bytes = list(map(str, command)), "", 0

    def __call__(self):
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(self.command, stdout=output, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            assert child.returncode == 0, errors.read().decode()
            output.seek(0)
            self.output = output.read(1 << 22).decode(errors="replace")
        self.peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(ours, peer, rounds):
    """The median times of ours and the peer's. A first run of ours fills the caches and is not counted."""
    ours()
    our_times, peer_times = [], []
    for _ in range(rounds):
        our_times.append(seconds_of(ours))
        peer_times.append(seconds_of(peer))
        our_times.append(seconds_of(ours))
    return statistics.median(our_times), statistics.median(peer_times)
