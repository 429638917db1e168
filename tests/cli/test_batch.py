import shutil

import pytest

from tests.support import FIXTURES, cli, masked, report
from wekaclust import parallel
from wekaclust.cli.batch_file import parse_batch
from wekaclust.data import reading


@pytest.fixture(autouse=True, params=["in turn", "in threads"])
def folder(request, tmp_path, monkeypatch):
    for file in FIXTURES.glob("*.arff"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEKACLUST_THREADS", "1" if request.param == "in turn" else "4")
    monkeypatch.setattr(parallel, "SECONDS_WORTH_A_THREAD", 0)
    return tmp_path


def batch(*lines):
    return cli("batch", stdin="\n".join(lines).encode())


def test_the_output_is_that_of_the_separate_commands(monkeypatch):
    lines = [f"SimpleKMeans -N {k} -A 'ManhattanDistance -D' -t iris.arff -c class" for k in range(9, 1, -1)]
    lines += [
        "java weka.clusterers.EM -N 2 -t iris.arff",
        "run Canopy -t weather.numeric.arff",
        "java Center -i iris.arff",
    ]
    expected = "".join(map(report, lines))
    loaded = []
    load = reading.load_data

    def recording_load(path, encoding):
        loaded.append(path)
        return load(path, encoding)

    monkeypatch.setattr(reading, "load_data", recording_load)
    outcome = batch("# a comment", "", *(f"wekaclust {line}  # why" for line in lines))
    assert (outcome.status, masked(outcome.out)) == (0, expected)
    assert sorted(loaded) == ["iris.arff", "weather.numeric.arff"]


def test_a_line_sees_what_earlier_lines_wrote():
    lines = []
    for column in range(1, 6):
        lines += [
            f"java Remove -V -R {column} -i iris.arff -o part.arff",
            "FarthestFirst -t ./part.arff --save-model=m",
        ]
        lines += ['java MultiFilter -F "AddCluster -serialized m" -i iris.arff']
    assert masked(batch(*lines).out) == "".join(map(report, lines))


def test_a_failed_line_is_reported_and_the_others_go_on():
    outcome = batch(
        "EM -N 0 -t iris.arff",
        "Canopy -t iris.arff > out.txt",
        "Canopy \\",
        "  -N 200 -t iris.arff",
        "Canopy -t 'iris.arff",
        "batch",
    )
    assert (outcome.status, masked(outcome.out)) == (1, report("Canopy -N 200 -t iris.arff"))
    places = [line.split(": ")[1:3] for line in outcome.err.splitlines()[:-1]]
    assert places == [
        [kind, f"standard input, line {n}"]
        for kind, n in [("error", 1), ("error", 2), ("note", 3), ("error", 5), ("error", 6)]
    ]
    assert outcome.err.endswith("4 of 5 lines failed.\n")


def test_every_reader_of_a_file_gets_its_notes(folder):
    (folder / "a.csv").write_text(",x\n0,1\n1,5\n")
    assert batch(*["SimpleKMeans -t a.csv"] * 3).err.count("is an index") == 3


def test_only_lines_that_share_an_output_wait():
    lines = parse_batch("EM -t a --save b.csv\nEM -t a -O -S 1\nEM -t b.csv --ignore 'x#y'\njava Center -i c -o a")
    assert [line.after for line in lines] == [set(), set(), {1}, {1, 2}]
    assert lines[2].words[-1] == "x#y"
