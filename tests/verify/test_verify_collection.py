"""`verify` on pastes from the web and on a large set of Weka's reports, where those lie beside the repository."""

import csv
import json
import random
import re
import shlex

import pytest

from tests.support import ROOT, cli

SHARED = ROOT.parent / "shared"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the collection of Weka's outputs is not here")


def lines_of(pattern):
    return [line for path in sorted(SHARED.glob(pattern)) for line in path.read_text("utf-8").split("\n") if line]


PASTES = list(csv.DictReader(lines_of("transcripts/INDEX.tsv"), delimiter="\t", quoting=csv.QUOTE_NONE))
CASES = [case for case in map(json.loads, lines_of("golden/*.jsonl")) if case["args"][0] == "run"]


@pytest.mark.parametrize("row", PASTES, ids=lambda row: row["file"])
def test_pastes_from_the_web(row, monkeypatch):
    monkeypatch.chdir(SHARED / "transcripts")
    options = []
    reproduced = row["reproduced_by_3.9.7"]
    if reproduced.startswith("no Scheme line; "):
        scheme, *rest = re.split(r" (?=--ignore|-c )", row["arguments"])
        options = ["--scheme", scheme, *shlex.split(" ".join(rest))]
    outcome = cli("verify", [row["file"], "-t", row["data"], *options])
    if reproduced.removeprefix("no Scheme line; ").startswith("yes"):
        assert outcome.status == 0, outcome
    else:
        assert outcome.status == 1
        assert re.search(r"\d\.\d+", reproduced)[0] in outcome.out
        assert outcome.out.count("wekaclust |") == 1
        assert "an old release" in outcome.out


def with_a_digit_changed(text, seed):
    """Any digit of a figure below the Run information, but not of a time."""
    start = text.index("=== Clustering model")
    figures = re.compile(r"^(?:Time taken|Elapsed time).*|(?<![\w.])(\d[\d.]*)", re.MULTILINE).finditer(text, start)
    places = [place for figure in figures for place in range(*figure.span(1)) if text[place] != "."]
    generator = random.Random(seed)
    place = generator.choice(places)
    return f"{text[:place]}{(int(text[place]) + generator.randint(1, 9)) % 10}{text[place + 1 :]}"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_explorer_reports(case, monkeypatch, tmp_path):
    monkeypatch.chdir(SHARED)
    text = case["stdout"]
    words = case["args"]
    files = [word for flag in ("-t", "-T") if flag in words for word in (flag, words[words.index(flag) + 1])]
    collapsed = "".join(f"{' '.join(line.split())}\n" for line in text.split("\n") if line.strip())
    pastes = {"whole": text, "collapsed": collapsed, "changed": with_a_digit_changed(text, case["id"])}
    for name, paste in pastes.items():
        (tmp_path / name).write_bytes(paste.encode())
    outcome = cli("verify --json", [tmp_path / name for name in pastes], files)
    assert outcome.status == 1, outcome.err
    runs = json.loads(outcome.out)["runs"]
    assert [run["status"] for run in runs] == ["verified", "verified", "differs"]
    assert all(run["figures"] == run["figures_in_report"] for run in runs)
    assert len(runs[2]["differences"]) == 1
