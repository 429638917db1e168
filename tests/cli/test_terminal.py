import time

import pytest

from tests.support import cli, report
from wekaclust.cli import progress_bars


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("simpleK", ["SimpleKMeans"]),
        ("sch", ["schemes"]),
        ("run Far", ["FarthestFirst"]),
        ("EM -ll", ["-ll-cv", "-ll-iter"]),
        ("EM -ll-cv 1 -t a.arff -ll", ["-ll-iter"]),
        ("EM --ig", ["--ignore"]),
        ("SimpleKMeans -A Man", ["ManhattanDistance"]),
    ],
)
def test_completion(line, expected, monkeypatch):
    monkeypatch.setenv("_WEKACLUST_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"wekaclust {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(line.split())))
    assert cli().out.split() == [f"plain,{word}" for word in expected]


def test_a_file_option_completes_files(monkeypatch):
    monkeypatch.setenv("_WEKACLUST_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "wekaclust EM -N 2 -t ir")
    monkeypatch.setenv("COMP_CWORD", "5")
    assert cli().out.split() == ["file,ir"]


def test_the_completion_script():
    assert "_WEKACLUST_COMPLETE=zsh_complete" in report("completion zsh")


def test_bars_appear_only_after_the_delay(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bars, "DELAY_SECONDS", 600)
    bars = progress_bars.ProgressBars()
    assert list(bars.track(range(3), "Quick")) == [0, 1, 2]
    bars.stop()
    assert capsys.readouterr().err == ""

    monkeypatch.setattr(progress_bars, "DELAY_SECONDS", 0)
    bars = progress_bars.ProgressBars()
    drawn = ""
    for _ in bars.track(range(3000), "Slow [work]"):
        time.sleep(0.01)
        drawn += capsys.readouterr().err
        if "/3000" in drawn:
            break
    bars.stop()
    assert "Slow [work]" in drawn
