import json

import pytest

import wekaclust
from tests.support import IRIS, cli, refusal, report
from wekaclust import parallel
from wekaclust.analysis.sweep import plan
from wekaclust.cli import sweep

KMEANS = ("sweep SimpleKMeans -c class -t", IRIS)


def test_each_row_is_that_runs_figures(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_WORTH_A_THREAD", 0)
    runs = json.loads(report(*KMEANS, "--vary N=1..4 --vary S=1,7 --json"))["runs"]
    assert [tuple(run["options"].values()) for run in runs] == [(k, seed) for k in "1234" for seed in "17"]
    for run in runs:
        alone = json.loads(report([run["scheme"]], "-c class --metrics --json -t", IRIS))
        assert (run["sse"], run["silhouette"]) == (alone["metrics"]["sse"], alone["metrics"]["silhouette"])
        assert run["incorrect"] == alone["classes_to_clusters"]["incorrect"]


def test_the_best_run_is_reported_and_saved(tmp_path):
    output = report(*KMEANS, "-N 3 --vary S=2..5 --best sse --save", tmp_path / "best.csv")
    table, _, rest = output.partition("\nBest by sse: ")
    scheme, _, best = rest.partition("\n\n")
    assert table.split()[:4] == ["S", "clusters", "sse", "silhouette"]
    assert min(line.split()[2] for line in table.splitlines()[1:]) == "6.998114"
    assert best == report([scheme], "-c class -t", IRIS, "--save", tmp_path / "alone.csv")
    assert "errors: 6.998114" in best
    assert (tmp_path / "best.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_a_terminal_gets_the_same_figures(monkeypatch):
    plain = report(*KMEANS, "--vary N=2,3")
    monkeypatch.setattr(sweep, "is_terminal_output", lambda: True)
    assert report(*KMEANS, "--vary N=2,3").replace("─", "").split() == plain.split()


@pytest.mark.parametrize(
    ("scheme", "variation", "expected"),
    [
        ("DBSCAN", "E=0.1..0.3:0.1,2", ["-E 0.1 ", "-E 0.2 ", "-E 0.3 ", "-E 2.0 "]),
        ("HierarchicalClusterer", "-L=ward,MEAN", ["-L WARD", "-L MEAN"]),
        ("SimpleKMeans", "V=on,off", ["-V -N", "-1.0 -N"]),
        ("SimpleKMeans", "A=ManhattanDistance -R 1,3", ["ManhattanDistance -R 1,3"]),
        ("FilteredClusterer -F Normalize", "S=7", ["-num-slots 1 -S 7"]),
        ("FilteredClusterer -F Normalize", "F.S=7", ["Normalize -S 7.0"]),
    ],
)
def test_what_can_be_varied(scheme, variation, expected):
    trials = plan(wekaclust.parse(scheme), [variation])
    assert all(words in str(trial.scheme) for words, trial in zip(expected, trials, strict=True))


def test_a_refused_run_keeps_its_row():
    outcome = cli("sweep MakeDensityBasedClusterer -W DBSCAN --vary E=0.01,0.9 -t", IRIS)
    assert outcome.out.splitlines()[1].split()[:3] == ["0.01", "-", "-"]
    assert "E=0.01 has no result" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs something to vary"),
        ("--vary N", "a flag and its values"),
        ("--vary n=2", "Did you mean N?"),
        ("--vary N=0..3", "at least 1"),
        ("--vary N=5..2", "must rise"),
        ("--vary t2=0.1..0.5", "needs a step"),
        ("--vary N=1..999 --vary S=1..999", "at most 100,000"),
        ("--vary N=2 --best silhuette", "Did you mean silhouette?"),
        ("--vary N=2 --best log_likelihood", "needs a mixture"),
        ("--vary N=1 --best silhouette", "no run has a silhouette"),
        ("--vary N=2 --save a.csv", "Choose it with --best"),
    ],
)
def test_refusals(arguments, message):
    assert message in refusal(*KMEANS, arguments)
