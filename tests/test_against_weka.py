"""Random data and options, compared with real Weka. WEKACLUST_TEST_SEED and WEKACLUST_TEST_CASES draw others."""

import difflib
import os
import random
import shlex

import pytest

from tests.oracle import needs_oracle, weka_reports
from tests.random_cases import SCHEMES, em, random_mode, random_table, simple_kmeans
from tests.support import DIFFERS, cli, masked

SEED = os.environ.get("WEKACLUST_TEST_SEED", "1")
CASES = int(os.environ.get("WEKACLUST_TEST_CASES", "120"))
pytestmark = needs_oracle


def compare(scheme, folder, count, rows=None):
    draw, cases = random.Random(f"{SEED} {scheme.__name__} {rows}"), []
    for number in range(count):
        words, limits = scheme(draw)
        cases.append([*words, *random_mode(draw, random_table(draw, rows, **limits), folder / str(number))])
    # Where we say that we differ, Weka may not only be wrong but exhaust its memory, so it is not asked.
    outcomes = [(case, outcome) for case in cases if DIFFERS not in (outcome := cli("run", case)).err]
    expected = weka_reports([case for case, _ in outcomes], folder)
    compared = [(case, ours, theirs) for (case, ours), theirs in zip(outcomes, expected, strict=True) if theirs]
    wrong = [(case, ours, theirs) for case, ours, theirs in compared if masked(ours.out) != masked(theirs)]
    for case, ours, theirs in wrong:
        print("differs:", shlex.join(map(str, case)), ours.err)
        print(*list(difflib.unified_diff(masked(theirs).split("\n"), masked(ours.out).split("\n"), n=0))[2:9], sep="\n")
    assert len(wrong) == 0
    assert len(compared) >= count / 2


@pytest.mark.parametrize("scheme", SCHEMES)
def test_small_files(scheme, tmp_path):
    compare(scheme, tmp_path, CASES)


@pytest.mark.parametrize("scheme", [simple_kmeans, em])
def test_files_that_reach_the_fast_paths(scheme, tmp_path, threads):
    threads(2)
    compare(scheme, tmp_path, max(6, CASES // 20), rows=20_000 if scheme is simple_kmeans else 2_000)
