"""Real Weka behind our own arguments, where it is available."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import ROOT

ORACLE = Path(os.environ.get("WEKA_ORACLE", ROOT.parent / "shared" / "oracle" / "weka"))
needs_oracle = pytest.mark.skipif(not (ORACLE.exists() and shutil.which("javac")), reason="no Weka to compare with")


def weka(arguments, folder=None, stdin=b""):
    return subprocess.run([ORACLE, *arguments], cwd=folder, input=stdin, capture_output=True, check=True).stdout


def weka_reports(cases, folder):
    """The Explorer's report for each list of arguments, or None where Weka refuses. One JVM runs them all."""
    targets = [folder / f"weka-{number}.txt" for number in range(len(cases))]
    lines = "".join("\t".join(map(str, [target, *case])) + "\n" for target, case in zip(targets, cases, strict=True))
    weka(["run", "--batch"], stdin=lines.encode())
    return [target.read_bytes().decode() if target.exists() else None for target in targets]
