"""Comparing a run on Spark with the local one, and a stand-in for Spark that needs no Java."""

import csv
import json
from collections import defaultdict

import numpy as np
import pytest

from tests.support import cli


class InProcess:
    """The little of a SparkContext and an RDD that wekaclust uses."""

    defaultParallelism = 2

    def __init__(self, elements=()):
        self.elements = list(elements)
        self.context = self

    def parallelize(self, elements, count):
        assert len(elements) == count
        return InProcess(elements)

    def map(self, function):
        return InProcess(map(function, self.elements))

    def flatMap(self, function):
        return InProcess(each for element in self.elements for each in function(element))

    def zip(self, other):
        return InProcess(zip(self.elements, other.elements, strict=True))

    def groupByKey(self, count, partition_of):
        groups = defaultdict(list)
        for key, value in reversed(self.elements):  # Spark promises no order
            groups[partition_of(key)].append(value)
        return InProcess((key, groups[key]) for key in range(count))

    def cache(self):
        return self

    def collect(self):
        return self.elements


def write_mixed(path, rows=90, weighted=False, seed=0):
    """Write ARFF or CSV: three groups without ties, with missing values, an id, and a label that first appears late."""
    draw = np.random.default_rng(seed)
    groups = draw.integers(3, size=rows)
    numbers = (4 * np.eye(3)[groups] + draw.normal(size=(rows, 3))) * [1, 100, 0.01]
    is_arff = path.suffix == ".arff"
    missing = "?" if is_arff else ""
    lines = []
    for row, (group, values) in enumerate(zip(groups, numbers.tolist(), strict=True)):
        colour = "grey" if row > rows - 5 else ("red", "green", "blue")[(group + (draw.random() < 0.2)) % 3]
        cells = [*map(repr, values), colour]
        cells = [cell if draw.random() > 0.04 else missing for cell in cells]
        weight = draw.choice([0, 0.5, 1, 3.25])
        cells = [f"r{row:03}", *cells, f"g{group}"]
        if weighted:
            cells.append(f"{{{weight}}}")
        lines.append(",".join(cells) + "\n")
    kinds = {"id": "string", "x": "real", "y": "real", "z": "real"}
    kinds |= {"colour": "{red,green,blue,grey}", "class": "{g0,g1,g2}"}
    if is_arff:
        declared = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
        header = f"@relation r\n{declared}@data\n"
    else:
        header = ",".join(kinds) + "\n"
    path.write_text(header + "".join(lines))
    return path


def outcome(saved, *arguments):
    """The JSON document and the saved rows."""
    result = cli(*arguments, "--json --save", saved)
    assert result.status == 0, result.err
    files = sorted(saved.glob("part-*")) if saved.is_dir() else [saved]
    rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines())]
    return json.loads(result.out) | {"seconds": 0, "notes": sorted(result.err.splitlines())}, rows


def assert_close(found, expected, place=""):
    if isinstance(expected, dict):
        assert list(found) == list(expected), place
        for key in expected:
            assert_close(found[key], expected[key], f"{place}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, f"{place}/{number}")
    elif isinstance(expected, float) or "probability" in place:
        assert float(found) == pytest.approx(float(expected), rel=1e-9, abs=1e-12), place
    else:
        assert found == expected, place


def assert_same_run(folder, master, partitions, *arguments):
    expected = outcome(folder / "local.csv", *arguments)
    found = outcome(folder / f"spark-{partitions}.csv", *arguments, ["--spark", master, "--partitions", partitions])
    assert_close(list(found), list(expected))
    return found
