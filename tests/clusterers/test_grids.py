"""STING, WaveCluster and CLIQUE against dense arrays and brute force."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from scipy import ndimage

import wekaclust
from tests import shapes
from tests.support import IRIS, report
from wekaclust.clusterers import wavecluster
from wekaclust.clusterers.clique import search as clique_search
from wekaclust.errors import DataError, OptionError
from wekaclust.fitting import grid


def fit(scheme, points):
    return wekaclust.parse(scheme).fit(wekaclust.Dataset.from_array(points))


def unit_points(seed, dimensions):
    points, _ = shapes.round_clusters(np.random.default_rng(seed), 500, dimensions, 4, 6)
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


def histogram(points, per_axis):
    return np.histogramdd(points, per_axis, [(0, 1)] * points.shape[1])[0]


def labels_by_definition(values, level, cells):
    regions, _ = ndimage.label(values >= level, np.ones((3,) * values.ndim))
    labels = []
    for cell in cells:
        window = tuple(slice(max(0, at - 1), at + 2) for at in cell)
        labels.append(regions[tuple(cell)] or regions[window].flat[values[window].argmax()])
    return np.array(labels) - 1


def assert_same_partition(found, expected):
    assert np.array_equal(found < 0, expected < 0)
    assert len(set(zip(found, expected, strict=True))) == len(set(found)) == len(set(expected)) > 2


@pytest.mark.parametrize(("dimensions", "per_axis", "level"), [(1, 90, 6), (2, 21, 4), (3, 16, 3)])
def test_sting_equals_labelling_the_histogram(both_forms, dimensions, per_axis, level):
    points = unit_points(dimensions, dimensions)
    model = fit(f"STING -cells {per_axis} -tau {level}", points)
    counts = histogram(points, per_axis)
    cells = np.minimum((points * per_axis).astype(int), per_axis - 1)
    assert_same_partition(model.labels, labels_by_definition(counts, level, cells))
    assert model.descent[0].tolist() == [1, 1, 1]
    assert model.descent[-1, 0] == np.count_nonzero(counts) > model.descent[-1, 1] >= (counts >= level).sum()
    members = points[(counts[tuple(cells.T)] >= level) & (model.labels == 0)]
    region = model.parameters()["regions"][0]
    expected = [members.mean(axis=0), members.std(axis=0, ddof=1), members.min(axis=0), members.max(axis=0)]
    assert np.allclose([list(region[key].values()) for key in ("mean", "deviation", "lowest", "highest")], expected)


@pytest.mark.parametrize(
    ("dimensions", "per_axis", "levels", "level"), [(2, 41, 1, 1), (3, 30, 1, 0.25), (2, 90, 2, 0.2)]
)
def test_wavecluster_equals_filtering_the_histogram(dimensions, per_axis, levels, level):
    points = unit_points(dimensions, dimensions)
    values = histogram(points, per_axis)
    for _, axis in product(range(levels), range(dimensions)):
        smooth = ndimage.convolve1d(values, np.array([-1, 2, 6, 2, -1]) / 8, axis, mode="constant")
        values = smooth.take(range(0, smooth.shape[axis], 2), axis)
    field = wavecluster.transformed(points, levels, per_axis)
    assert np.array_equal(field.cells, np.argwhere(values > 0))
    assert np.array_equal(field.values, values[values > 0])
    model = fit(f"WaveCluster -cells {per_axis} -levels {levels} -tau {level}", points)
    cells = np.minimum((points * per_axis).astype(int), per_axis - 1) // 2**levels
    assert_same_partition(model.labels, labels_by_definition(values, level, cells))


def test_occupied_cells_whose_numbers_would_overflow():
    cells = np.random.default_rng(0).choice([-2, 0, 99_999], size=(400, 6))
    kinds, places = grid.occupied(cells)
    assert np.array_equal(kinds, np.unique(cells, axis=0))
    assert np.array_equal(kinds[places], cells)


@pytest.mark.parametrize("seed", range(5))
def test_clique_finds_the_dense_units_of_every_subspace(seed):
    cells = grid.cells_of(unit_points(seed, 4), 5)
    expected = {}
    for subspace in (each for size in range(1, 5) for each in combinations(range(4), size)):
        counts = Counter(map(tuple, cells[:, subspace].tolist()))
        if dense := {unit: count for unit, count in counts.items() if count > 12}:
            expected[subspace] = dense
    assert clique_search.dense_units(cells, 5, 12) == expected
    for cluster in clique_search.clusters_of(expected):
        covers = [set(product(*box)) for box in clique_search.boxes_over(cluster.units)]
        assert set().union(*covers) == set(cluster.units)
        assert all(box - set().union(*(other for other in covers if other is not box)) for box in covers)


def test_clique_finds_planted_boxes():
    points = np.random.default_rng(0).random((3000, 5))
    points[:900, [0, 2]] = [0.2, 0.7] + points[:900, [0, 2]] * 0.09 + 0.005
    points[900:1800, [1, 3, 4]] = [0.5, 0.1, 0.8] + points[900:1800, [1, 3, 4]] * 0.09 + 0.005
    points[-2:] = [[0] * 5, [1] * 5]
    model = fit("CLIQUE -tau 0.2", points)
    maximal = [(each.subspace, each.units) for each in model.found if each.is_maximal]
    assert maximal == [((1, 3, 4), [(5, 1, 8)]), ((0, 2), [(2, 7)])]
    assert (model.labels[900:1800] == 0).all()
    second = [each.subspace for each in model.found].index((0, 2))
    assert (model.labels[:900] == second).mean() > 0.95
    assert f"Cluster {second} in {{att1, att3}}: 1 unit," in model.describe()
    assert "att1 0.2 to 0.3 and att3 0.7 to 0.8" in model.describe()


def test_units_that_share_only_a_corner_are_apart():
    found = clique_search.clusters_of({(0, 1): {(0, 0): 5, (1, 1): 4, (1, 2): 3}})
    assert [(each.units, each.size) for each in found] == [([(1, 1), (1, 2)], 7), ([(0, 0)], 5)]


def test_a_search_that_would_explode_is_refused():
    draw = np.random.default_rng(0)
    with pytest.raises(OptionError, match=r"Raise -tau from 0\.02"):
        fit("CLIQUE", draw.random((200, 1)) + draw.random((200, 300)) / 100)
    for scheme in ("STING", "WaveCluster"):
        with pytest.raises(OptionError, match="-cells 1000 leaves too many"):
            fit(f"{scheme} -cells 1000", draw.random((80_000, 6)))
        with pytest.raises(DataError, match="at most 6 attributes"):
            fit(scheme, draw.random((20, 7)))


def test_stings_text_has_its_layers_and_regions():
    text = report("STING -cells 8 -tau 3 -c class -t", IRIS)
    assert "Layer  Occupied  Examined     Dense\n    1         1         1         1\n" in text
    assert "\n  petalwidth: " in text
    assert "Rows left as noise" in text
    assert " (150.0) " in text
