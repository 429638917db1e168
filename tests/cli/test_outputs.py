"""What is written holds only what was asked for, goes where it was sent, and replaces no input."""

import base64
import os
import re
import signal
import subprocess
import sys
import time

import pytest

import wekaclust
from tests.data.tables import csv_rows, csv_text, written
from tests.support import IRIS, cli, refusal, report

COMMAND = [sys.executable, "-m", "wekaclust"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
PRIVATE = csv_text(
    [["name", "email", "card", "x", "y"]]
    + [
        [f"Secret{row}", f"secret{row}@mail.example", 7_654_321 + row, row % 2 * 9 + row / 9, row % 3]
        for row in range(12)
    ]
).encode()


def leaks(content):
    return re.findall(rb"(?i)secret[0-9]|76543[0-9]{2}", content)


def page_content(path):
    """With its figures, and without the plotting library."""
    page = path.read_bytes()
    figures = map(base64.b64decode, re.findall(rb'<img alt="[^"]*" src="data:image/svg\+xml;base64,([^"]+)', page))
    return re.sub(rb"(?s)<script>.{1000000,}?</script>", b"", page) + b"".join(figures)


def multi(*filters):
    return ["FilteredClusterer", "-F", "MultiFilter " + " ".join(f'-F "{each}"' for each in filters)]


LEFT_OUT = [
    "AGNES --ignore name,email,card",
    "FilteredClusterer -F 'Remove -R 1-3' -W HierarchicalClusterer",
    "DBSCAN -M 2 -E 0.6 -A 'EuclideanDistance -R 4-5'",
]


@pytest.mark.parametrize("scheme", LEFT_OUT)
def test_the_page_has_no_cell_of_a_column_that_was_left_out(scheme, tmp_path):
    report(scheme, "-t - --html", tmp_path / "p.html", stdin=PRIVATE)
    assert not leaks(page_content(tmp_path / "p.html"))


def test_label_puts_one_column_into_the_page(tmp_path):
    report("AGNES --ignore 1-3 --label name -t - --html", tmp_path / "p.html", stdin=PRIVATE)
    assert {leak[:6] for leak in leaks(page_content(tmp_path / "p.html"))} == {b"Secret"}
    assert "Add --html" in refusal("EM --label class -t", IRIS)
    assert "--label: there is no attribute" in refusal("EM --label nme -t", IRIS, "--html", tmp_path / "p.html")


@pytest.mark.parametrize(
    "scheme",
    [
        *LEFT_OUT,
        *(f"{name} -A 'EuclideanDistance -R 4-5'" for name in ("SimpleKMeans", "HierarchicalClusterer", "OPTICS")),
        *(f"{name} -A 'EuclideanDistance -R 4-5'" for name in ("KMedoids", "AGNES", "CHAMELEON")),
        "FilteredClusterer -F AllFilter -W FilteredClusterer -- -F 'Remove -V -R 4-5'",
        multi("NominalToBinary", "Remove -V -R 26-27"),
        multi("Normalize", "ReplaceMissingValues", "Remove -R 1-3"),
        multi("NumericToNominal -R 3", "RemoveUseless"),
        multi("Discretize -R 3", "AddCluster -I 1-3", "Remove -R 1-3"),
        multi("Remove -R 1-3", "PrincipalComponents"),
    ],
)
def test_a_model_has_only_the_name_of_a_column_that_it_does_not_use(scheme, tmp_path):
    model = tmp_path / "m"
    saved = csv_rows(report(scheme, "-t - --save - --save-model", model, stdin=PRIVATE))
    cards = wekaclust.read(written(tmp_path / "t.csv", PRIVATE)).values[:, 2]
    assert not leaks(model.read_bytes())
    assert not any(card.tobytes() in model.read_bytes() for card in cards)
    without = csv_text(row[3:5] for row in saved).encode()
    for rows, width in ((PRIVATE, 5), (without, 2)):
        outcome = cli("apply", model, "-T - --save -", stdin=rows)
        assert ([row[width] for row in csv_rows(outcome.out)], outcome.err) == ([row[5] for row in saved], "")


def test_a_model_of_words_holds_no_training_text(tmp_path):
    rows = b"@relation r\n@attribute s string\n@data\n'red apple pie'\n'red car'\n"
    report("FilteredClusterer -F StringToWordVector -t - --save-model", tmp_path / "m", stdin=rows)
    assert b"red apple pie" not in (tmp_path / "m").read_bytes()


def test_no_output_replaces_an_input(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    data = written(folder / "a.csv", PRIVATE)
    assert "is an input" in refusal("EM -t", folder, "--output", data)
    batch = written(tmp_path / "runs.txt", f"FarthestFirst -t '{data}' --output '{tmp_path / 'runs.txt'}'")
    assert "is an input" in cli("batch", batch).err
    for arguments in (
        ["EM", "-t", "-", "--output", data],
        ["java", "CSVSaver", "-o", data],
        ["java", "Center", "-o", data],
    ):
        with data.open("rb") as redirected:
            done = subprocess.run([*COMMAND, *arguments], stdin=redirected, capture_output=True)
        assert (done.returncode, b"is an input" in done.stderr) == (2, True)
    assert (data.read_bytes(), batch.read_text()[:8]) == (PRIVATE, "Farthest")


def test_names_that_differ_in_case_are_one_file_where_the_system_says_so(tmp_path, monkeypatch):
    exists = os.path.exists
    monkeypatch.setattr(os.path, "exists", lambda path: exists(path) or str(path).endswith(".PART"))
    assert "two outputs" in refusal("EM -t", IRIS, "--output", tmp_path / "a.txt", "--save-model", tmp_path / "A.TXT")


def test_a_dash_is_standard_output_in_place_of_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert report("FarthestFirst --html - -t", IRIS).rstrip().endswith("</html>")
    assert len(csv_rows(report("FarthestFirst --save - --output report.txt -t", IRIS))) == 151
    assert os.listdir() == ["report.txt"]
    assert len(csv_rows(report("sweep FarthestFirst --vary N=2,3 --best silhouette --save - -t", IRIS))) == 151
    assert "two outputs would go to standard output" in refusal("EM --save - --html - -t", IRIS)
    assert "Add --output FILE" in refusal("EM --save - --json -t", IRIS)


@on_posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/dev/stderr"])
def test_an_open_file_is_appended_to(name, tmp_path):
    log = written(tmp_path / "log", "earlier\n")
    with log.open("ab") as stream:
        subprocess.run([*COMMAND, "FarthestFirst", "-t", IRIS, "--output", name], stdout=stream, stderr=stream)
    assert log.read_text().startswith("earlier\n=== Run information")


def test_a_batch_sees_a_file_that_it_added_to_a_folder(tmp_path):
    written(tmp_path / "a.csv", "x\n1\n5\n")
    lines = [f"FarthestFirst -t '{tmp_path}'", f"java CSVSaver -i '{tmp_path}/a.csv' -o '{tmp_path}/b.csv'"]
    output = report("batch", stdin="\n".join([*lines, lines[0]]).encode())
    assert re.findall(r"Instances: +(\d+)", output) == ["2", "4"]


@on_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(name, tmp_path):
    program = """
import sys, time
from wekaclust import cli
from wekaclust.data.csv import writer
writer.standard_lines = lambda data: (time.sleep(0.01) or b"" for _ in range(3000))
cli.main()
"""
    number = getattr(signal, name)
    arguments = [sys.executable, "-c", program, "FarthestFirst", "-t", IRIS, "--save", tmp_path / "out.csv"]
    with subprocess.Popen(arguments, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
        drafts = []
        while not drafts or drafts != os.listdir(tmp_path):  # the check before the run makes one too, briefly
            drafts = os.listdir(tmp_path)
            time.sleep(0.1)
            assert child.poll() is None
        child.send_signal(number)
    assert (child.returncode, os.listdir(tmp_path)) == (-number, [])


@on_posix
@pytest.mark.parametrize(
    "command", ["SimpleKMeans", "SimpleKMeans --save -", "sweep SimpleKMeans --vary N=2 --best sse"]
)
def test_control_codes_do_not_reach_a_terminal(command, tmp_path):
    import pty

    data = written(tmp_path / "t.csv", "c,x\n\x1b]0;title\x07,1\n\x1b]0;title\x07,2\nb\x9b2J,9\n")
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *command.split(), "-t", data], stdout=theirs, check=True)
    os.close(theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    assert "\\x1b]0;title\\x07" in shown
    assert not re.search("\x1b]|\x07|\x9b", shown)
    assert "\x1b]0;title" in report(command, "-t", data)
