"""The nearest training row, through the k-d tree, against measuring every pair."""

import numpy as np
import pytest

from tests.clusterers.neighbour_cases import DISTANCES, KINDS, rows_of
from wekaclust.data.dataset import Dataset
from wekaclust.geometry import kdtree, nearest
from wekaclust.geometry.distances import EuclideanDistance
from wekaclust.geometry.nearest import nearest_rows
from wekaclust.geometry.search import NO_ROW
from wekaclust.geometry.space import Space
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import DISTANCE


@pytest.fixture
def always_a_tree(monkeypatch):
    monkeypatch.setattr(nearest, "_is_tree_quicker", lambda *_: True)
    monkeypatch.setattr(kdtree, "_best_leaf_size", lambda *_: 8)


def with_missing_values(data):
    values = data.values.copy()
    values[::5, 0] = np.nan
    return Dataset.from_array(values, data.attributes)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_first_of_the_nearest_rows_is_found(kind, distance, both_forms, always_a_tree, small_pieces):
    complete = rows_of(kind, 40, 1)
    data = with_missing_values(rows_of(kind, 20, 2))
    for training in (complete, with_missing_values(complete)):
        space = parse_scheme(distance, DISTANCE).fit(training)
        expected = space.distances(training.values, data).argmin(axis=0)
        assert np.array_equal(nearest_rows(space, training, data), expected)


def test_a_tie_that_the_root_makes_goes_to_the_earlier_row(both_forms, always_a_tree):
    training = Dataset.from_array([[1, 2.0**-26], [1, 0]])
    origin = Dataset.from_array([[0, 0]])
    space = EuclideanDistance(raw=True).fit(training)
    assert space.nearest(training.values, origin).labels.tolist() == [1]
    assert nearest_rows(space, training, origin).tolist() == [0]


def test_a_row_whose_distances_overflow_has_no_nearest(both_forms, always_a_tree):
    training = Dataset.from_array([[0], [0.5]])
    data = Dataset.from_array([[1e200], [1e308], [0.4]])
    assert nearest_rows(EuclideanDistance().fit(training), training, data).tolist() == [NO_ROW, NO_ROW, 1]


def test_many_narrow_rows_are_not_measured_pair_by_pair(compiled, threads, monkeypatch):
    threads(1)
    draw = np.random.default_rng(0)
    training = Dataset.from_array(draw.random((5000, 2)))
    data = Dataset.from_array(draw.random((1000, 2)))
    space = EuclideanDistance().fit(training)
    expected = space.nearest(training.values, data).labels
    monkeypatch.delattr(Space, "nearest")
    assert np.array_equal(nearest_rows(space, training, data), expected)
