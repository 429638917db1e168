"""The k-d tree's searches against measuring every pair."""

import numpy as np
import pytest

from tests.clusterers.neighbour_cases import DISTANCES, KINDS, rows_of
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import NO_ROW, count_within, kth_nearest, nearest, pairs_within, reduced_radius
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import DISTANCE


def check_searches(kind, distance, count, leaf_size):
    data = rows_of(kind, count, 1)
    queries = rows_of(kind, count // 5, 2)
    space = parse_scheme(distance, DISTANCE).fit(data)
    index = KDTree.build(space.axes, space.coordinates(data.values), leaf_size)
    points = space.coordinates(queries.values)
    reduced = space.reduced_distances(queries.values, data)
    distances = space.to_distances(reduced)
    ranked = reduced.argsort(axis=1, kind="stable")
    among = np.arange(count) % 3 > 0
    for radius in np.quantile(distances, [0.02, 0.6], method="lower").tolist():  # so some pairs lie on the boundary
        for inclusive, is_near in ((False, distances < radius), (True, distances <= radius)):
            limit = reduced_radius(space.axes, radius, inclusive=inclusive)
            sizes = is_near.sum(axis=1)
            for enough in (3, count):
                assert np.array_equal(count_within(index, points, limit, enough), np.minimum(sizes, enough))

            found = np.zeros(reduced.shape, dtype=int)
            for pairs in pairs_within(index, points, limit, among):
                assert not found[pairs.points].any()
                np.add.at(found, (pairs.points, pairs.rows), 1)
                assert np.array_equal(pairs.reduced, reduced[pairs.points, pairs.rows])
            assert np.array_equal(found, is_near & among)

            rows, kth = kth_nearest(index, points, 4, limit)
            assert np.array_equal(rows, np.where(sizes >= 4, ranked[:, 3], NO_ROW))
            assert np.array_equal(kth, np.where(sizes >= 4, np.sort(reduced)[:, 3], np.inf))
    closest = np.concatenate([rows for _, rows, _ in nearest(index, points, 7)])
    assert np.array_equal(np.sort(closest), np.sort(ranked[:, :7]))


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", KINDS)
class TestAgainstEveryPair:
    def test_small(self, kind, distance, both_forms):
        check_searches(kind, distance, 30, leaf_size=4)

    def test_in_many_calls_and_threads(self, kind, distance, compiled, threads, small_pieces):
        threads(3)
        check_searches(kind, distance, 400, leaf_size=None)


def test_wide_leaves_that_are_partly_full(compiled):
    check_searches("smooth", "EuclideanDistance", 1000, leaf_size=120)


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(5000),
        np.arange(5000.0),
        1.1 ** np.arange(5000),
        np.arange(5000) == 7,
        1.2 ** -abs(np.arange(-2500, 2500)),
    ],
    ids=["equal", "sorted", "exponential", "one-outlier", "peaked"],
)
def test_no_split_is_lopsided(values, compiled):
    data = Dataset.from_array(values[:, None])
    space = parse_scheme("EuclideanDistance -D", DISTANCE).fit(data)
    index = KDTree.build(space.axes, data.values)
    sizes = index.nodes.stop - index.nodes.start
    assert (8 * sizes[1:] >= sizes[index.nodes.parent[1:]]).all()
    assert np.array_equal(index.by_row(index.points), data.values)


def test_the_reduced_radius_follows_the_rounded_root():
    """The square of this radius is above 2, yet a squared distance of 2 is not nearer than it."""
    radius = 2**0.5
    axes = parse_scheme("EuclideanDistance", DISTANCE).fit(rows_of("grid", 5, 0)).axes
    assert reduced_radius(axes, radius, inclusive=False) <= 2 < radius * radius
    assert reduced_radius(axes, radius, inclusive=True) > 2
    assert reduced_radius(axes, 0.0, inclusive=False) == 0 < reduced_radius(axes, 0.0, inclusive=True)
    assert reduced_radius(axes, np.inf, inclusive=True) == np.inf


def test_there_is_no_kth_of_fewer_rows():
    data = rows_of("grid", 5, 0)
    space = parse_scheme("EuclideanDistance", DISTANCE).fit(data)
    index = KDTree.build(space.axes, space.coordinates(data.values))
    rows, reduced = kth_nearest(index, index.points, 2**31 - 1)
    assert (rows.tolist(), reduced.tolist()) == ([NO_ROW] * 5, [np.inf] * 5)
