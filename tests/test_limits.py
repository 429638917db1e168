"""Past a stated limit comes a quick refusal, and an interrupted run leaves nothing behind."""

import gzip
import os
import re
import signal
import subprocess
import sys

import pytest

from tests.support import IRIS, arff_text
from wekaclust.data import limits
from wekaclust.errors import DataError
from wekaclust.files import writing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
COMMAND = [sys.executable, "-m", "wekaclust"]
MEMORY_CAP, CPU_SECONDS_CAP = 2_000_000_000, 30


def capped(*arguments, file_size=None, **options):
    """The message of a process that must be refused within the caps."""
    import resource

    def apply_caps():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))
        if file_size:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    environment = {**os.environ, "WEKACLUST_THREADS": "2", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [*COMMAND, *arguments], preexec_fn=apply_caps, capture_output=True, env=environment, **options
    )
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1), done.stderr
    return done.stderr.decode()


def too_wide():
    return [f"a{number}" for number in range(limits.MOST_ATTRIBUTES + 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: arff_text("", *(f"{name} real" for name in too_wide())), "at most 500,000 attributes"),
        (lambda: ",".join(too_wide()).encode(), "at most 500,000"),
        (lambda: b"x\n1\n" + b"1" * (limits.LONGEST_LINE + 1), "line 3: a line may have at most 32 MB"),
        (lambda: gzip.compress(b"1\n" * 5_000_000) * 1000, "more than 250 times its size|reading standard input needs"),
        (lambda: gzip.compress(b"1\n" * 5_000_000) * 30, "more than 250 times its size"),
        (lambda: arff_text(";".join(["{0 1}"] * 50_000), *(f"a{j} real" for j in range(20_000))), "the dense form of"),
        (lambda: arff_text("", *["bag relational"] * 50), "nested at most 10 deep"),
    ],
    ids=["ARFF attributes", "CSV columns", "line", "huge gzip", "gzip", "sparse", "relational"],
)
def test_input_past_a_limit(content, message):
    assert re.search(message, capped("SimpleKMeans", "-t", "-", input=content()))


def test_other_limits():
    assert "nested at most 12 deep" in capped(
        "FilteredClusterer", *["-W", "FilteredClusterer", "--"] * 5000, "-t", IRIS
    )
    with open("/dev/zero", "rb") as endless:
        assert "reading standard input needs" in capped("EM", "-t", "-", stdin=endless)


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (target := tmp_path / "out.arff").write_text("old")
    assert "cannot write" in capped("Canopy", "-t", IRIS, "--save", target, file_size=1000)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.arff", "old")]


def test_a_failed_write_leaves_nothing(tmp_path):
    def write_half():
        with writing(tmp_path / "out.txt") as file:
            file.write(b"half")
            raise DataError("no more")

    with pytest.raises(DataError):
        write_half()
    assert not list(tmp_path.iterdir())


def test_ctrl_c_is_quiet(tmp_path):
    arguments = ["EM", "-t", "-", "--save", tmp_path / "out.csv"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdin.write(b"x\n" + b"1\n" * 200_000)  # more than a pipe holds, so it is reading by now
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert (*child.communicate(), child.returncode) == (b"", b"", 130)
    assert not list(tmp_path.iterdir())
