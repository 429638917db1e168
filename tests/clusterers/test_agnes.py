"""AGNES against scipy and against the definitions, and what it shares with DIANA."""

import json
import re
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

import wekaclust
from tests.clusterers.neighbour_cases import DISTANCES, distances_of, rows_of
from tests.support import CUSTOMERS, IRIS, arff_text, cli, dataset, fisher_iris, refusal, report
from wekaclust import memory
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.distances import EuclideanDistance, SquaredEuclideanDistance
from wekaclust.linkage.textbook_links import LINKS, matrix_tree, ward_tree

BOTH = ["AGNES", "DIANA"]


def fit(options, data):
    return wekaclust.parse(f"AGNES {options}").fit(data)


def unit(data):
    return (data.values - data.values.min(axis=0)) / np.ptp(data.values, axis=0)


def merged_rows(tree):
    lowest = tree.lowest_rows()
    return list(zip(lowest[tree.left].tolist(), lowest[tree.right].tolist(), strict=True))


def check_by_definition(tree, value):
    """`value` measures two lists of rows."""
    clusters = {row: [row] for row in range(tree.leaf_count)}
    merges = []
    while len(clusters) > 1:
        height, first, second = min((value(clusters[a], clusters[b]), a, b) for a, b in combinations(clusters, 2))
        merges.append((height, first, second))
        clusters[first] += clusters.pop(second)
    assert merged_rows(tree) == [merge[1:] for merge in merges]
    assert tree.heights == pytest.approx([merge[0] for merge in merges], abs=1e-12)


def ward_value(points, weights):
    def value(one, other):
        centres = [np.average(points[rows], axis=0, weights=weights[rows]) for rows in (one, other)]
        harmonic_mean = 2 / (1 / weights[one].sum() + 1 / weights[other].sum())
        return np.linalg.norm(centres[0] - centres[1]) * np.sqrt(harmonic_mean)

    return value


@pytest.mark.parametrize("link", ["single", "complete", "average", "centroid", "ward"])
def test_the_whole_tree_is_scipys(link, both_forms):
    data = rows_of("smooth", 450, 1)
    tree = fit(f"-L {link}", data).tree
    expected = linkage(unit(data), link)
    assert np.array_equal(np.sort([tree.left, tree.right], axis=0).T, np.sort(expected[:, :2]))
    assert tree.heights == pytest.approx(expected[:, 2], rel=1e-10)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", ["smooth", "grid", "mixed"])
@pytest.mark.parametrize(("link", "summary"), [("SINGLE", np.min), ("COMPLETE", np.max), ("MEDIAN", np.median)])
def test_merges_follow_the_definition_and_the_lowest_rows_win_ties(link, summary, kind, distance):
    data = rows_of(kind, 20, 2)
    distances = distances_of(distance, data)[0]
    tree = fit(f'-L {link} -A "{distance}"', data).tree
    check_by_definition(tree, lambda one, other: summary(distances[np.ix_(one, other)]))


@pytest.mark.parametrize("distance", DISTANCES)
def test_the_single_link_orders_many_ties_as_a_table_does(distance, both_forms, small_pieces):
    data = Dataset.from_array(np.random.default_rng(10).integers(17, size=(220, 2)))
    tree = fit(f'-L SINGLE -A "{distance}"', data).tree
    expected = matrix_tree("SINGLE", distances_of(distance, data)[0])
    assert (merged_rows(tree), tree.heights.tolist()) == (merged_rows(expected), expected.heights.tolist())


def test_the_median_of_pairs_on_iris(both_forms):
    model = fit("-L MEDIAN -N 3", fisher_iris())
    assert np.bincount(model.labels).tolist() == [50, 67, 33]
    assert model.tree.heights[-3:].round(6).tolist() == [0.499901, 0.516605, 0.958914]
    assert (np.diff(model.tree.heights) >= 0).all()


@pytest.mark.parametrize("has_labels", [False, True])
def test_ward_takes_weights_and_labels(has_labels, both_forms):
    draw = np.random.default_rng(3)
    data = rows_of("mixed", 20, 3)
    data.values[:, 0] = draw.random(20)
    data.weights[:] = 0.1 + 3 * draw.random(20)
    points = unit(data.select([0]))
    if has_labels:  # at the corners of a simplex with sides of 1
        points = np.column_stack([points, np.eye(5)[data.values[:, 1].astype(int)] / np.sqrt(2)])
    rows = data if has_labels else data.select([0])
    check_by_definition(ward_tree(EuclideanDistance().fit(rows), rows), ward_value(points, data.weights))


def test_ward_gives_ties_to_the_lowest_rows_across_tiles_and_calls(both_forms, small_pieces):
    data = Dataset.from_array(np.tile(np.arange(256.0), 2)[:, None])
    tree = fit('-L WARD -A "EuclideanDistance -D"', data).tree
    neighbours = [(row, row + step) for step in 2 ** np.arange(8) for row in range(0, 256, 2 * step)]
    assert merged_rows(tree) == [(row, row + 256) for row in range(256)] + neighbours


def test_ward_keeps_its_digits_far_from_zero():
    near = np.random.default_rng(4).integers(1000, size=(60, 3)).astype(float)
    one, other = (fit('-L WARD -A "EuclideanDistance -D"', Dataset.from_array(near + shift)) for shift in (0, 1e15))
    assert np.array_equal(one.tree.heights, other.tree.heights)


def test_squared_euclidean_distance_is_scipys(both_forms):
    data = rows_of("smooth", 50, 5)
    distances = SquaredEuclideanDistance().fit(data).distances(data.values, data)
    assert distances == pytest.approx(cdist(unit(data), unit(data), "sqeuclidean"))
    tree = fit("-L AVERAGE -A SquaredEuclideanDistance", data).tree
    assert tree.heights == pytest.approx(linkage(pdist(unit(data), "sqeuclidean"), "average")[:, 2])


@pytest.mark.parametrize("link", ["SINGLE", "COMPLETE", "CENTROID", "WARD"])
def test_squaring_keeps_the_order_of_merges(link):
    data = rows_of("smooth", 120, 6)
    plain, squared = (fit(f"-L {link} -A {kind}Distance", data).tree for kind in ("Euclidean", "SquaredEuclidean"))
    assert merged_rows(plain) == merged_rows(squared)
    assert squared.heights == pytest.approx(plain.heights**2)


@pytest.mark.parametrize("link", LINKS)
def test_a_matrix_and_any_thread_count_give_the_same_tree(link, threads):
    data = rows_of("smooth", 70, 7)
    trees = []
    for count in (1, 3):
        threads(count)
        trees.append(fit(f"-L {link}", data).tree)
    assert np.array_equal(trees[0].heights, trees[1].heights)
    assert merged_rows(trees[0]) == merged_rows(matrix_tree(link, cdist(unit(data), unit(data))))


@pytest.mark.parametrize("scheme", ["DIANA", *(f"AGNES -L {link}" for link in LINKS)])
def test_equal_rows_stay_together(scheme):
    cases = {arff_text("4"): 1, arff_text("4;4;4"): 1, arff_text("?;?", "c {}"): 1, arff_text("1;2;1;2;?"): 3}
    for text, count in cases.items():
        assert f"made only {count} of 4 clusters" in cli(scheme, "-N 4 -t -", stdin=text).err


def test_a_cut_by_height():
    data = rows_of("smooth", 80, 8)
    model = fit("-L COMPLETE -height 0.8", data)
    assert adjusted_rand_score(model.labels, fcluster(linkage(unit(data), "complete"), 0.8, "distance")) == 1
    assert f"Number of clusters: {model.labels.max() + 1} (cut at height 0.8)" in model.describe()
    line = dataset("0;1;3;7")
    cuts = [fit(f'-L SINGLE -A "EuclideanDistance -D" -height {height}', line) for height in (0, 1.9, 2, 9)]
    assert [model.cluster_count for model in cuts] == [4, 3, 2, 1]


def test_a_cut_stops_before_the_first_merge_above_it_even_if_later_ones_are_lower():
    triangle = dataset("0,0;1,0;0.5,0.9", "x real", "y real")
    model = fit('-L CENTROID -A "EuclideanDistance -D" -height 0.95', triangle)
    assert (model.tree.heights.tolist(), model.cluster_count) == (pytest.approx([1, 0.9]), 3)


def test_the_text_and_the_graph():
    model = fit('-A "EuclideanDistance -D"', dataset("0;1;3;7"))
    assert model.describe().splitlines()[4:] == [
        "Linkage: AVERAGE",
        "Number of clusters: 2",
        "Agglomerative coefficient: 0.551471",
        "",
        "Missing values globally replaced with mean/mode",
        "",
        "Merges:",
        "",
        "Step  Clusters  Joins       and    Size    Height",
        "   1         3  row 1       row 2     2  1.000000",
        "   2         2  step 1 (2)  row 3     3  2.500000",
        "---------------------- cut ----------------------",
        "   3         1  step 2 (3)  row 4     4  5.666667",
    ]
    assert model.graph() == "Newick:(((1:1,2:1):1.5,3:2.5):3.16667,4:5.66667)"


@pytest.mark.parametrize("scheme", BOTH)
def test_a_long_schedule_shows_the_top_of_the_tree(scheme):
    def steps(options):
        text = report(scheme, options, "-t", IRIS)
        return [int(step) for step in re.findall(r"^ *(\d+) +\d+  (?:row|step)", text, re.M)]

    assert steps("") == list(range(120, 150) if scheme == "AGNES" else range(1, 31))
    assert steps("-steps 0") == list(range(1, 150))


@pytest.mark.parametrize("scheme", BOTH)
def test_a_saved_model_gives_new_rows_the_nearest_rows_cluster(scheme, tmp_path):
    model = wekaclust.parse(f'{scheme} -height 5 -A "EuclideanDistance -D"').fit(dataset("0;1;20;21;22"))
    wekaclust.save_model(model, tmp_path / "m")
    loaded = wekaclust.load_model(tmp_path / "m")
    assert loaded.assign(dataset("-5;10.5;10.6;?")).tolist() == [0, 0, 1, 1]
    assert (loaded.describe(), loaded.graph()) == (model.describe(), model.graph())


@pytest.mark.parametrize("scheme", BOTH)
def test_training_rows_keep_their_clusters_when_applied(scheme, tmp_path):
    trained = json.loads(report(scheme, "-N 5 --json -t", CUSTOMERS, "--save-model", tmp_path / "m"))
    assert json.loads(report("apply", tmp_path / "m", "--json -T", CUSTOMERS))["clusters"] == trained["clusters"]
    assert len(trained["model"]["merges"]) == trained["instances"] - 1


@pytest.mark.parametrize("scheme", BOTH)
def test_plot_tree_draws_the_cut(scheme, tmp_path):
    report("plot tree", scheme, "-N 3 -c last -t", IRIS, "--output", tmp_path / "tree.svg")
    assert "cuts the tree into 3 clusters" in (tmp_path / "tree.svg").read_text("utf-8")


def test_refusals(monkeypatch):
    assert "cannot use ManhattanDistance" in refusal("AGNES -L WARD -A ManhattanDistance -t", IRIS)
    assert "-height must be a number of at least 0" in refusal("AGNES -height -1 -t", IRIS)
    assert "row 2 has 3" in refusal("AGNES -t -", stdin=arff_text("1;2,{3}"))
    assert "would overflow" in refusal('DIANA -A "MinkowskiDistance -P 0.001" -t', IRIS)
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**7)
    data = rows_of("smooth", 5000, 9)
    for scheme in BOTH:
        with pytest.raises(wekaclust.DataError, match="distance matrix of 5,000 rows"):
            wekaclust.parse(scheme).fit(data)
    assert fit("-L WARD", data).cluster_count == 2
