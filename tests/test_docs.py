"""The examples in the manual run."""

import re
import shlex
import shutil

import pytest

from tests.support import ROOT, report

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands(page, in_a_clone):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    commands = [match[1] for line in lines if (match := re.search(r"(?:^|bin/)wekaclust (.*)", line))]
    assert commands
    for command in commands:
        report(shlex.split(command, comments=True))


def test_the_python_page(in_a_clone):
    exec("".join(blocks(ROOT / "docs" / "python.md", "python")), {})


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in PAGES[0].read_text("utf-8").splitlines() if line.endswith("pytest"))
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)
