"""What the tests share: running the command line in this process, and making small data sets."""

import io
import re
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import wekaclust
from wekaclust.cli.app import execute
from wekaclust.data.arff.reader import read_arff
from wekaclust.data.source import Source

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
IRIS, WEATHER, CUSTOMERS = (FIXTURES / f"{name}.arff" for name in ("iris", "weather.numeric", "customers"))
SHAPES = ROOT.parent / "shared" / "data" / "shapes"
DIFFERS = "differs from Weka"
_TIMING = re.compile(r"^(Time taken to [^:\n]*: |Elapsed time: )[-\d.,E]+", re.MULTILINE)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def cli(*arguments, stdin=b""):
    """Strings are split as a shell would; paths and lists are taken as they are."""
    words = []
    for each in arguments:
        words += shlex.split(each) if isinstance(each, str) else map(str, each if isinstance(each, list) else [each])
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
    ):
        status = execute(words)
    return Outcome(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def report(*arguments, stdin=b""):
    """Standard output of a command that must succeed, without its times."""
    outcome = cli(*arguments, stdin=stdin)
    assert outcome.status == 0, outcome.err
    return masked(outcome.out)


def refusal(*arguments, stdin=b""):
    """The message of a command that must be refused, cleanly."""
    outcome = cli(*arguments, stdin=stdin)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("wekaclust: error: ")
    assert outcome.err.count("\n") <= 2
    return outcome.err


def masked(text):
    return _TIMING.sub(r"\1#", text)


def arff_text(rows, *attributes):
    """`rows` are separated by semicolons. Without attributes there is one, `x numeric`."""
    header = "".join(f"@attribute {each}\n" for each in attributes or ["x numeric"])
    return f"@relation r\n{header}@data\n{rows.replace(';', chr(10))}\n".encode()


def from_text(text):
    return read_arff(Source("test.arff", text.encode() if isinstance(text, str) else text))


def dataset(rows, *attributes):
    return from_text(arff_text(rows, *attributes))


def fisher_iris():
    """The measurements as Fisher published them; the UCI copy has slips in rows 35 and 38."""
    data = wekaclust.read(IRIS).without([4])
    data.values[[34, 37]] = [[4.9, 3.1, 1.5, 0.2], [4.9, 3.6, 1.4, 0.1]]
    return data


def recorded_cases():
    lines = (
        line for table in sorted(FIXTURES.glob("recorded/*.tsv")) for line in table.read_text("utf-8").splitlines()
    )
    return {name: shlex.split(arguments) for name, arguments in (line.split("\t") for line in lines)}
