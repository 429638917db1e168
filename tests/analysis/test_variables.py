"""Clustering attributes, against components found afresh by SVD and against scipy."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from tests.support import IRIS, arff_text, cli, fisher_iris, refusal, report
from wekaclust.analysis import variables
from wekaclust.analysis.correlation import correlations
from wekaclust.analysis.variables import cluster_variables
from wekaclust.data.dataset import Dataset

XY = ("x real", "y real")


def factor_values(rows, columns, seed):
    draw = np.random.default_rng(seed)
    return draw.normal(size=(rows, 3)) @ draw.normal(size=(3, columns)) + draw.normal(size=(rows, columns))


def component(values):
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    loadings = np.linalg.svd(standard, full_matrices=False)[2][0]
    return standard @ loadings * np.sign(loadings.sum().round(9) or loadings[0])


def test_iris():
    result = cluster_variables(fisher_iris())
    assert (result.tree.left.tolist(), result.tree.right.tolist()) == ([2, 0, 5], [3, 4, 1])
    assert (1 - result.tree.heights).round(6).tolist() == [0.962865, 0.852802, 0.319506]
    assert [(group.members.tolist(), group.representative) for group in result.groups] == [([0, 2, 3], 2), ([1], 1)]


@pytest.mark.parametrize("largest_in_full", [2, 128])
@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_merges_and_groups_follow_the_definition(seed, is_signed, largest_in_full, monkeypatch):
    monkeypatch.setattr(variables, "_LARGEST_SOLVED_IN_FULL", largest_in_full)
    values = factor_values(40, 11, seed)
    result = cluster_variables(Dataset.from_array(values), is_signed=is_signed, clusters=3)
    groups = {column: [column] for column in range(11)}
    for node, merge in enumerate(result.tree.merge_list(), 11):
        scores = {key: component(values[:, members]) for key, members in groups.items()}
        pairs = {(a, b): np.corrcoef(scores[a], scores[b])[0, 1] for a, b in combinations(groups, 2)}
        similarity, pair = max((r if is_signed else abs(r), pair) for pair, r in pairs.items())
        assert (set(pair), similarity) == ({merge["left"], merge["right"]}, pytest.approx(1 - merge["height"]))
        groups[node] = sorted(groups.pop(pair[0]) + groups.pop(pair[1]))
    for group in result.groups:
        expected = np.corrcoef(component(values[:, group.members]), values[:, group.members].T)[0, 1:]
        assert (group.correlations, group.explained) == (pytest.approx(expected), pytest.approx(np.mean(expected**2)))
        assert group.representative == group.members[np.abs(expected).round(9).argmax()]


@pytest.mark.parametrize("link", ["single", "complete", "average", "centroid", "ward"])
def test_the_ordinary_linkages_are_scipys(link):
    values = factor_values(60, 25, 4)
    expected = linkage(squareform(1 - np.abs(np.corrcoef(values.T)), checks=False), link)
    assert cluster_variables(Dataset.from_array(values), link.upper()).tree.heights == pytest.approx(expected[:, 2])


def test_correlations_take_weights_missing_values_and_any_scale():
    values = factor_values(5000, 4, 5)
    counts = np.random.default_rng(5).integers(3, size=len(values))
    values[::7, 1] = np.nan
    repeated = values.repeat(counts, axis=0)
    expected = np.corrcoef(np.where(np.isnan(repeated), np.nanmean(repeated, axis=0), repeated).T)
    data = Dataset.from_array(values * [1e290, 1e-290, 1, 1] + [0, 0, 1e6, 0], weights=counts)
    assert correlations(data) == pytest.approx(expected)


def test_opposites_are_one_group_unless_signs_count():
    def groups(options):
        text = arff_text("0.1,-0.3;0.2,-0.6;0.7,-2.1", *XY)
        return json.loads(report("variables -t - --json", options, stdin=text))["groups"]

    (group,) = groups("--similarity 1")
    assert (group["representative"], group["correlations"]) == ("x", pytest.approx([1, -1]))
    assert [len(groups(options)) for options in ("--signed", "--signed --similarity -1", "-N 5")] == [2, 1, 2]


def test_the_report():
    text = report("variables --ignore class -t", IRIS)
    assert "Ignored:      class\n" in text
    assert "Number of groups: 2 (cut at similarity 0.7)\n" in text
    assert "  * petallength   0.984361\n" in text
    assert "   1         3  petallength  petalwidth     2    0.962757\n" in text
    assert text.splitlines()[-5:] == [
        "Similarity      1.0       0.8       0.6       0.4       0.2       0.0",
        "0  sepallength  -------+--------------------------+",
        "0  petallength  --+----+                          |",
        "0  petalwidth   --+                               |",
        "1  sepalwidth   ----------------------------------+",
    ]


def test_files_and_reading_options(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("a;b;c\n1,5;2;x\n2,5;n/a;1\n4;7;0\n5;9;-3\n")
    options = ("--missing n/a --missing x -L average --output", tmp_path / "out", "--plot", tmp_path / "tree.svg")
    outcome = cli("variables -t", source, *options)
    assert (outcome.status, outcome.out) == (0, "")
    assert "missing values count as their attribute's mean" in outcome.err
    assert "absolute correlation under AVERAGE linkage" in (tmp_path / "out").read_text()
    assert "1 - similarity" in (tmp_path / "tree.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,5;2,5", "", "'y' never varies, so there is no correlation to find. Add --ignore y."),
        ("1,?;1,?", "", "'x' and 1 more never vary"),
        ("1,5;2,5;3,6,{0}", "", "'y' never varies"),
        ("1,2", "", "at least 2 rows"),
        ("1,2;2,1", "--ignore y", "at least 2 attributes"),
        ("1,2;2,1", "-N 1 --similarity 0.5", "only one"),
        ("1,2;2,1", "--similarity nan", "from 0 to 1"),
        ("1,2;2,1", "--plot tree.gif", ".png"),
    ],
)
def test_refusals(rows, options, message):
    assert message in refusal("variables -t -", options, stdin=arff_text(rows, *XY))


def test_labels_are_refused():
    assert "--ignore class" in refusal("variables -t", IRIS)
