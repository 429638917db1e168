import re

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import wekaclust
from tests.support import arff_text, cli, report


@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_the_suggested_radius_finds_the_clusters(dimensions, caplog):
    draw = np.random.default_rng(dimensions)
    classes = draw.integers(3, size=600)
    values = draw.normal(size=(600, dimensions)) + 12 * classes[:, None]
    wekaclust.run("DBSCAN -E 0", values)
    (radius,) = re.findall(r"suggest -E ([\d.]+)\.", caplog.text)
    assert adjusted_rand_score(classes, wekaclust.run(f"DBSCAN -E {radius}", values).model.labels) > 0.85


def test_no_radius_helps_when_rows_are_too_few():
    assert "Lower -M." in cli("DBSCAN -t -", stdin=arff_text("1;2")).err


def test_roles_are_saved(tmp_path):
    report("DBSCAN -E 0.15 -M 3 -t - --save", tmp_path / "a.csv", stdin=arff_text("0;1;2;10"))
    assert (tmp_path / "a.csv").read_text() == "x,cluster,role\n0,0,border\n1,0,core\n2,0,border\n10,,noise\n"
