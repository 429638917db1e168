"""Cobweb on random data and options, compared with real Weka."""

import random

import pytest

from tests.oracle import CASES, SEED, compare, needs_oracle, weka
from tests.random_cases import random_table, some
from tests.support import masked, report

pytestmark = needs_oracle


def cobweb(draw):
    options = ("-A", 0.001, 0.1, 0.5, 20), ("-C", -1, 0, 0.02, 0.1, 0.3), ("-S", -1, 0, 7), ("-save-data",)
    is_unchecked = draw.random() < 0.3
    return ["Cobweb", *some(draw, *options), *["-do-not-check-capabilities"] * is_unchecked], {"weights": is_unchecked}


def test_the_explorers_modes(tmp_path):
    """The files are small because Weka tries every mapping of classes to nodes."""
    compare(cobweb, tmp_path, rows=28)


@pytest.mark.parametrize("number", range(max(3, CASES // 40)))
def test_row_by_row_with_a_test_file_and_a_graph(number, tmp_path):
    draw = random.Random(f"{SEED} {number}")
    table = random_table(draw, 400)
    files = [
        "-t",
        table.write(tmp_path / "a.arff", slice(300)),
        "-T",
        table.write(tmp_path / "b.arff", slice(250, 400)),
    ]
    words = ["java", "weka.clusterers.Cobweb", *files, "-save-data", *some(draw, ("-A", 0.01, 0.3)), "-g"]
    assert report([*words, tmp_path / "ours"]) == masked(weka([*words, tmp_path / "theirs"]).decode())
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
