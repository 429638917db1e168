import gzip
import os
import subprocess
import sys

import pytest

from tests.support import IRIS, WEATHER, arff_text, cli, masked, refusal, report

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX devices")


def test_the_ways_to_write_one_command():
    expected = report("run SimpleKMeans -N 3 -init 1 -t", IRIS, "-c class --ignore 1-2")
    assert report("'weka.clusterers.SimpleKMeans -init 1 -N 3' --ignore 2,sepallength -c last -t", IRIS) == expected
    assert report("--class=5 --train", IRIS, "simplekmeans -N --ignore 1 3 --ignore=2,class -init 1") == expected
    assert (
        report("SimpleKMeans -N 3 -init 1 -t - -c 5 --ignore 1,2", stdin=gzip.compress(IRIS.read_bytes())) == expected
    )


def test_output_goes_to_the_file_alone(tmp_path):
    assert report("EM -N 2 -t", WEATHER, "--output", tmp_path / "out.txt") == ""
    assert masked((tmp_path / "out.txt").read_bytes().decode()) == report("EM -N 2 -t", WEATHER)
    assert [each.name for each in tmp_path.iterdir()] == ["out.txt"]


def test_saved_assignments_are_the_explorers(tmp_path):
    report("FarthestFirst -t - -c c --save", tmp_path / "a.arff", stdin=arff_text("1,a;?,b;9,a", "x real", "c {a,b}"))
    assert (tmp_path / "a.arff").read_bytes().decode() == (
        "@relation r_clustered\n\n@attribute Instance_number numeric\n@attribute x numeric\n@attribute c {a,b}\n"
        "@attribute Cluster {cluster0,cluster1}\n\n@data\n0,1,a,cluster0\n1,?,b,cluster0\n2,9,a,cluster1"
    )


def test_the_trace_stays_off_standard_output():
    outcome = cli("EM -N 2 -output-debug-info -t", WEATHER)
    assert outcome.err.startswith("Seed: 100\nNumber of instances: 14\nNumber of atts: 5\n\n====")
    assert "Loglikely" not in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--ignor play", "Did you mean --ignore?"),
        ("--ignore paly", "Did you mean play?"),
        ("--ignore first-last", "no attributes are left"),
        ("--ignore", "--ignore needs a value"),
        ("-c temperature", "the class must be nominal"),
        ("-c 1-2", "-c takes one attribute"),
        ("-c play -c windy", "-c is given twice"),
        ("-c play --split 66", "different test modes"),
        ("--split 66.5", "a whole number from 1 to 99"),
        ("--split 100", "a whole number from 1 to 99"),
        ("--split 1", "leaves no training rows"),
        ("-T absent.arff", "cannot read absent.arff: No such file"),
        ("--encoding klingon", "encoding 'klingon' is not known"),
        ("--save out.xyz", ".arff"),
        ("--output no/such/folder.txt", "cannot write no/such/folder.txt"),
        ("--output .", "cannot write ."),
        ("--save a.arff --output a.arff", "two outputs"),
        ("-A 'EuclideanDistance -R 9'", "positions from 1 to 5"),
    ],
)
def test_refusals(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in refusal("SimpleKMeans -t", WEATHER, arguments)
    assert not list(tmp_path.iterdir())


def test_more_refusals():
    assert "-t FILE" in refusal("EM")
    assert "Did you mean schemes?" in refusal("shemes")
    assert "Did you mean iris.arff?" in refusal("EM -t", IRIS.with_name("iris.arf"))
    text = arff_text("1,a,2020", "x real", "'my id' string", "d date yyyy")
    assert "string attribute 'my id' or 1 more. Leave them out with --ignore 'my id,d'" in refusal(
        "EM -t -", stdin=text
    )
    assert cli().status == 2


def test_an_input_is_never_overwritten(tmp_path):
    data = tmp_path / "data.arff"
    data.write_bytes(WEATHER.read_bytes())
    assert "would be overwritten" in refusal("EM -t", data, "--save", tmp_path / "." / "data.arff")
    assert data.read_bytes() == WEATHER.read_bytes()


def process(*arguments, **options):
    command = [sys.executable, "-m", "wekaclust", *map(str, arguments)]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})


def test_output_is_utf8_whatever_the_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    assert "年龄".encode() in process("Canopy", "-t", "-", input=arff_text("1;2", "年龄 real"), env=environment).stdout


@posix_only
def test_a_closed_pipe_is_quiet():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = process("Canopy", "-t", WEATHER, stdout=writing_end)
    os.close(writing_end)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        done = process("Canopy", "-t", WEATHER, stdout=full, env={**os.environ, "PYTHONUNBUFFERED": ""})
    assert done.returncode == 2
    assert done.stderr == b"wekaclust: error: cannot write standard output: No space left on device.\n"
