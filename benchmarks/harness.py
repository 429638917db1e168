"""Timing things in turn, and printing the outcome."""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# Without a target of its own, a case must be as fast as Weka, and ten times as fast where Weka takes this long.
SLOW_SECONDS, RATIO_WHERE_SLOW, MEDIAN_WHERE_SLOW = 10, 10, 25
WEKACLUST = [Path(sys.executable).with_name("wekaclust")]


class Target(NamedTuple):
    ratio: float | None = None
    gigabytes: float | None = None


class Measured(NamedTuple):
    peer: str
    peer_seconds: float | None
    seconds: float
    peak_bytes: int | None = None
    was_stopped: bool = False  # the peer, so its time and the ratio are lower bounds

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds if self.peer_seconds else None

    def usual_target(self):
        return Target(self.ratio and (RATIO_WHERE_SLOW if self.peer_seconds > SLOW_SECONDS else 1))

    def row(self, title, target):
        goals, over = [], "over " * self.was_stopped
        if target.ratio:
            missed = "**not shown**" if self.was_stopped else "**missed**"
            goals.append(f"{target.ratio:.3g}x: {'met' if self.ratio >= target.ratio else missed}")
        if target.gigabytes:
            fits = self.peak_bytes < target.gigabytes * 1e9
            goals.append(f"{target.gigabytes:g} GB: {'met' if fits else '**missed**'}")
        peer = f"{self.peer}: {over}{self.peer_seconds:.3g} s" if self.ratio else ""
        memory = f"{self.peak_bytes / 1e6:,.0f} MB" if self.peak_bytes else ""
        cells = [title, f"{self.seconds:.3g} s", memory, peer, f"{over}{self.ratio:.3g}x" if self.ratio else ""]
        return f"| {' | '.join(cells)} | {'; '.join(goals)} |"


class Process:
    """A command to time, and to stop after `wait` seconds. It keeps its last output and its peak memory."""

    def __init__(self, command, wait=None):
        self.command, self.wait = list(map(str, command)), wait
        self.output, self.errors, self.peak_bytes, self.was_stopped = "", "", 0, False

    def __call__(self):
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(self.command, stdout=output, stderr=errors)
            stopper = threading.Timer(self.wait or threading.TIMEOUT_MAX, os.kill, [child.pid, signal.SIGKILL])
            stopper.start()
            _, status, usage = os.wait4(child.pid, 0)
            stopper.cancel()
            child.returncode = os.waitstatus_to_exitcode(status)
            for file in (output, errors):
                file.seek(0)
            self.output, self.errors = (file.read(1 << 22).decode(errors="replace") for file in (output, errors))
        self.was_stopped = bool(self.wait) and child.returncode == -signal.SIGKILL
        assert child.returncode == 0 or self.was_stopped, self.errors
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
