import pytest

from tests.support import FIXTURES, masked, recorded_cases, report

CASES = recorded_cases()


@pytest.mark.parametrize("name", CASES)
def test_prints_what_weka_printed(name, both_forms, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    assert report(CASES[name]) == masked((FIXTURES / "recorded" / f"{name}.txt").read_bytes().decode())


@pytest.mark.parametrize("name", CASES)
def test_the_number_of_threads_changes_nothing(name, compiled, threads, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    threads(1)
    alone = report(CASES[name])
    threads(3)
    assert report(CASES[name]) == alone
