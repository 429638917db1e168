import math

import numpy as np
import pytest

from wekaclust.data.dataset import DATE, NOMINAL, Attribute, Dataset
from wekaclust.geometry.blocks import reduced_distance
from wekaclust.scheme.base import parse_scheme

NAMES = ["EuclideanDistance", "ManhattanDistance", "ChebyshevDistance", "MinkowskiDistance -P 1.5"]


def mixed_rows(missing_rate):
    draw = np.random.default_rng(1)
    values = np.column_stack([draw.normal(size=(230, 6)), draw.integers(3, size=230), np.full(230, 7), np.arange(230)])
    values[draw.random(values.shape) < missing_rate] = np.nan
    return Dataset.from_array(values, [*"abcdef", Attribute("g", NOMINAL, tuple("xyz")), "h", Attribute("i", DATE)])


def term(attribute, low, high, raw, pair):
    present = [x if raw else (x - low) / (high - low) if high > low else 0 for x in pair if x == x]
    if attribute.kind == NOMINAL:
        return float(pair[0] != pair[1])
    if len(present) == 2:
        return abs(present[0] - present[1])
    low, high = (low, high) if raw else (0, 1)
    return max(high - present[0], present[0] - low) if present else high - low


def by_definition(scheme, data, columns, one, other):
    lows, highs, _ = data.extremes
    reduced = 0.0
    for j in columns:
        size = term(data.attributes[j], lows[j], highs[j], scheme.raw, (one[j], other[j]))
        if scheme.name == "EuclideanDistance":
            reduced += size * size
        elif scheme.name == "ManhattanDistance":
            reduced += size
        elif scheme.name == "ChebyshevDistance":
            reduced = max(reduced, size)
        else:
            reduced += math.pow(size, 1.5)
    return reduced


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("options", "columns"), [("", range(8)), ("-D", range(8)), ("-R 1,7 -V", [1, 2, 3, 4, 5, 7])])
@pytest.mark.parametrize("missing_rate", [0, 0.2])
def test_reduced_distances_follow_the_definition_to_the_bit(name, options, columns, missing_rate, both_forms):
    scheme = parse_scheme(f"{name} {options}", "distance")
    data = mixed_rows(missing_rate)
    space = scheme.fit(data)
    centres = data.values[:3]
    expected = np.array([[by_definition(scheme, data, columns, c, row) for row in data.values] for c in centres])
    assert np.array_equal(space.reduced_distances(centres, data), expected)
    assert reduced_distance(space.axes, *space.coordinates(data.values[[2, 9]])) == expected[2, 9]
    found = space.nearest(centres, data)
    assert np.array_equal(found.labels, expected.argmin(axis=0))
    assert np.array_equal([found.reduced, found.runner_up], np.sort(expected, axis=0)[:2])


@pytest.mark.parametrize(
    ("name", "distance"),
    [*zip(NAMES, [5, 7, 4, (3**1.5 + 8) ** (1 / 1.5)], strict=True), ("SquaredEuclideanDistance", 25)],
)
def test_distances(name, distance):
    data = Dataset.from_array([[0, 0], [3, 4]])
    space = parse_scheme(f"{name} -D", "distance").fit(data)
    assert space.distances(data.values[:1], data)[0].tolist() == [0, pytest.approx(distance)]
