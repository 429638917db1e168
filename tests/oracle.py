"""Real Weka behind our own arguments, where it is available."""

import difflib
import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.random_cases import random_mode, random_table
from tests.support import DIFFERS, ROOT, cli, masked

ORACLE = Path(os.environ.get("WEKA_ORACLE", ROOT.parent / "shared" / "oracle" / "weka"))
SEED = os.environ.get("WEKACLUST_TEST_SEED", "1")
CASES = int(os.environ.get("WEKACLUST_TEST_CASES", "120"))
needs_oracle = pytest.mark.skipif(not (ORACLE.exists() and shutil.which("javac")), reason="no Weka to compare with")


def weka(arguments, folder=None, stdin=b""):
    return subprocess.run([ORACLE, *arguments], cwd=folder, input=stdin, capture_output=True, check=True).stdout


def weka_reports(cases, folder):
    """The Explorer's report for each list of arguments, or None where Weka refuses. One JVM runs them all."""
    targets = [folder / f"weka-{number}.txt" for number in range(len(cases))]
    lines = "".join("\t".join(map(str, [target, *case])) + "\n" for target, case in zip(targets, cases, strict=True))
    weka(["run", "--batch"], stdin=lines.encode())
    return [target.read_bytes().decode() if target.exists() else None for target in targets]


def compare(scheme, folder, count=CASES, rows=None):
    """`scheme` draws a scheme's words, and the limits on its data that `random_table` takes."""
    draw, cases = random.Random(f"{SEED} {scheme.__name__} {rows}"), []
    for number in range(count):
        words, limits = scheme(draw)
        cases.append([*words, *random_mode(draw, random_table(draw, rows, **limits), folder / str(number))])
    # Where we say that we differ, Weka may not only be wrong but exhaust its memory, so it is not asked.
    outcomes = [(case, outcome) for case in cases if DIFFERS not in (outcome := cli("run", case)).err]
    expected = weka_reports([case for case, _ in outcomes], folder)
    compared = [(case, ours, theirs) for (case, ours), theirs in zip(outcomes, expected, strict=True) if theirs]
    wrong = [(case, ours, theirs) for case, ours, theirs in compared if masked(ours.out) != masked(theirs)]
    for case, ours, theirs in wrong:
        print("differs:", shlex.join(map(str, case)), ours.err)
        print(*list(difflib.unified_diff(masked(theirs).split("\n"), masked(ours.out).split("\n"), n=0))[2:9], sep="\n")
    assert len(wrong) == 0
    assert len(compared) >= count / 2
