"""Each against its definition. test_shapes.py has what they find."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import Birch

import wekaclust
from tests import shapes
from wekaclust.clusterers.birch.feature_tree import Features, FeatureTree
from wekaclust.clusterers.chameleon import min_cut
from wekaclust.clusterers.chameleon.graph import neighbour_graph
from wekaclust.clusterers.chameleon.merging import merge_connected
from wekaclust.clusterers.chameleon.parts import parts_of
from wekaclust.errors import OptionError
from wekaclust.fitting.points import tree_of
from wekaclust.progress import collected_notes


def fit(scheme, points):
    return wekaclust.parse(scheme).fit(wekaclust.Dataset.from_array(points))


def scaled(points):
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


def in_order(means):
    return means[np.lexsort(means.T)]


@pytest.mark.parametrize("branching", [2, 5, 50])
def test_birchs_leaf_entries_are_scikit_learns(both_forms, branching):
    points = np.random.default_rng(branching).random((400, 3))
    tree = FeatureTree(3, branching, 0.08)
    peer = Birch(threshold=0.08, branching_factor=branching, n_clusters=None)
    assert tree.insert(Features.of_rows(points), 0, 1000) == 400
    entries = tree.leaf_entries()
    assert np.allclose(in_order(entries.means), in_order(peer.fit(points).subcluster_centers_))
    assert tree.height > 1
    assert (entries.squares <= 0.08**2 * entries.counts).all()


@pytest.mark.parametrize("radius", [0, 0.001])
def test_birch_rebuilds_without_losing_a_row(radius):
    points = scaled(np.random.default_rng(0).normal(size=(3000, 2)))
    model = fit(f"BIRCH -radius {radius} -max-entries 100 -B 6", points)
    counts, means, squares = model.entries
    assert (counts.sum(), 20 < len(counts) <= 100, model.thresholds[1] > 0.001) == (3000, True, True)
    assert np.allclose(counts @ means, points.sum(axis=0))
    assert np.isclose(squares.sum() + counts @ (means**2).sum(axis=1), (points**2).sum())


def test_birchs_ward_counts_the_rows():
    """By the entries alone, 0 and 4 would merge."""
    assert fit("BIRCH -radius 0", [[0]] * 50 + [[4]] * 50 + [[9]]).labels.tolist() == [1] * 50 + [0] * 51
    with collected_notes() as notes:
        fit("BIRCH -radius 5", [[0], [1], [2]])
    assert "Lower -radius" in notes[0]


def cure_by_definition(points, count, most, shrinkage):
    def marks_of(rows):
        members = points[rows]
        chosen = []
        while len(chosen) < min(most, len(rows)):
            chosen.append(members[cdist(members, chosen or [members.mean(axis=0)]).min(axis=1).argmax()])
        return np.array(chosen) * (1 - shrinkage) + shrinkage * members.mean(axis=0)

    clusters = {row: ([row], points[[row]]) for row in range(len(points))}
    matrix = cdist(points, points)
    distances = {pair: matrix[pair] for pair in combinations(range(len(points)), 2)}
    while len(clusters) > count:
        first, second = min(distances, key=distances.get)
        rows = sorted(clusters.pop(first)[0] + clusters.pop(second)[0])
        marks = marks_of(rows)
        distances = {pair: value for pair, value in distances.items() if not {first, second} & set(pair)}
        for other, (_, other_marks) in clusters.items():
            distances[min(first, other), max(first, other)] = cdist(marks, other_marks).min()
        clusters[first] = rows, marks
    return np.concatenate([marks for _, marks in clusters.values()])


@pytest.mark.parametrize(("most", "shrinkage"), [(10, 0.3), (3, 0.6), (4, 0)])
def test_cure_equals_the_naive_version(both_forms, most, shrinkage):
    points = scaled(shapes.round_clusters(np.random.default_rng(most), 90, 2, 4, 5)[0])
    model = fit(f"CURE -N 4 -R {most} -alpha {shrinkage} -keep-outliers", points)
    assert np.allclose(in_order(model.marks), in_order(cure_by_definition(points, 4, most, shrinkage)))


@pytest.mark.parametrize("name", ["aggregation", "R15"])
def test_cure_agrees_with_pyclustering(name):
    points, labels = shapes.public(name)
    peer = pytest.importorskip("pyclustering.cluster.cure").cure(scaled(points), labels.max() + 1, 10, 0.3, ccore=False)
    for number, rows in enumerate(peer.process().get_clusters()):
        labels[rows] = number
    assert shapes.score("CURE -keep-outliers", points, labels) >= 0.98


def test_cure_drops_outliers_that_would_take_a_cluster():
    points, labels = shapes.round_clusters(np.random.default_rng(0), 300, 2, 2, 9)
    points = np.vstack([points, [[60, 60], [-60, -60]]])
    labels = np.append(labels, [-1, -1])
    assert shapes.score("CURE", points, labels) == 1
    assert shapes.score("CURE -keep-outliers", points, labels) < 0.1


def test_the_neighbour_graph():
    tree = tree_of(np.random.default_rng(0).random((300, 2)))
    graph = neighbour_graph(tree, 4)
    distances = cdist(tree.points, tree.points)
    is_near = distances.argsort(axis=1).argsort(axis=1) <= 4
    expected = np.argwhere((is_near | is_near.T) & (distances > 0))
    assert np.array_equal(np.column_stack([graph.sources(), graph.targets]), expected)
    assert (np.diff(graph.weights[distances[tuple(expected.T)].argsort()]) <= 0).all()


@pytest.mark.parametrize("seed", range(10))
def test_a_small_bisection_is_near_the_least_cut(both_forms, seed):
    count = 4 + seed
    graph = neighbour_graph(tree_of(np.random.default_rng(seed).random((count, 2))), 1 + seed % 4)
    sides = min_cut.bisect(graph)
    least = np.ceil(count / 4)
    allowed = (np.array(each) for each in product((0, 1), repeat=count) if least <= sum(each) <= count - least)
    assert least <= sides.sum() <= count - least
    assert min_cut.cut_of(graph, sides)[0] <= 1.2 * min(min_cut.cut_of(graph, each)[0] for each in allowed)


def test_a_large_bisection_finds_the_neck():
    draw = np.random.default_rng(0)
    counts = [1400, 700, 50]  # in two squares, and in the neck between them
    corners = np.repeat([[0, 0], [1.3, 0], [1, 0.5]], counts, axis=0)
    extents = np.repeat([[1, 1], [1, 1], [0.3, 0.1]], counts, axis=0)
    points = corners + extents * draw.random((2, 2150)).T
    tree = tree_of(points)
    sides = tree.by_row(min_cut.bisect(neighbour_graph(tree, 10)))
    assert abs(sides[:1400].mean() - sides[1400:2100].mean()) > 0.98


def test_chameleon_merges_the_pair_of_highest_score():
    tree = tree_of(np.random.default_rng(1).random((260, 2)))
    graph = neighbour_graph(tree, 8)
    labels = parts_of(graph, 30)
    ends = (graph.sources(), graph.targets)
    assert np.bincount(labels).max() < 30
    found = merge_connected(graph, labels, 3, 2.0, 0.0)

    def score(pair):
        between = graph.weights[(labels[ends[0]] == pair[0]) & (labels[ends[1]] == pair[1])]
        if not len(between):
            return 0
        subgraphs = [graph.among(np.flatnonzero(labels == each)) for each in pair]
        cuts, edges = np.transpose([min_cut.cut_of(each, min_cut.bisect(each)) for each in subgraphs])
        sizes = [len(each.sizes) for each in subgraphs]
        interconnectivity = between.sum() / cuts.mean()
        closeness = between.mean() / np.average(cuts / edges, weights=sizes)
        return interconnectivity * closeness**2

    while len(np.unique(labels)) > 3:
        first, second = max(combinations(np.unique(labels), 2), key=score)
        labels = np.where(labels == second, first, labels)
    assert shapes.adjusted_rand(found, labels) == 1


def test_chameleon_joins_the_nearest_of_unconnected_clusters():
    points = np.random.default_rng(0).random((90, 2)) + np.repeat([[0, 0], [30, 30], [36, 36]], 30, axis=0)
    assert fit("CHAMELEON -N 2", points).labels.tolist() == [1] * 30 + [0] * 60
    with pytest.raises(OptionError, match="Raise -min-size"):
        fit("CHAMELEON -min-size 2", np.arange(6000)[:, None])
