"""DIANA against its definition and the figures of R's `cluster::diana`. test_agnes.py has what the two share."""

from fractions import Fraction
from operator import itemgetter

import numpy as np
import pytest

import wekaclust
from tests.clusterers.neighbour_cases import DISTANCES, distances_of, rows_of
from tests.support import dataset, fisher_iris


def fit(options, data):
    return wekaclust.parse(f"DIANA {options}").fit(data)


def splits_by_definition(distances):
    """Each split's diameter and its two parts."""

    def mean(row, rows):
        others = [other for other in rows if other != row]
        return sum(distances[row][other] for other in others) / len(others)

    def diameter(rows):
        return max(distances[one][other] for one in rows for other in rows)

    clusters = [list(range(len(distances)))]
    while clusters := sorted(rows for rows in clusters if len(rows) > 1):
        rest = max(clusters, key=diameter)
        clusters.remove(rest)
        height = diameter(rest)
        splinter = []
        moving = max(rest, key=lambda row: mean(row, rest))
        while moving is not None:
            rest.remove(moving)
            splinter.append(moving)
            excess = {row: mean(row, rest) - mean(row, splinter) for row in rest if len(rest) > 1}
            moving = max((row for row in excess if excess[row] > 0), key=excess.get, default=None)
        parts = sorted([rest, sorted(splinter)])
        clusters += parts
        yield float(height), [list(part) for part in parts]


def splits_of(tree):
    members = [[row] for row in range(tree.leaf_count)]
    splits = []
    for left, right, height in zip(tree.left, tree.right, tree.heights, strict=True):
        members.append(sorted(members[left] + members[right]))
        splits.append((pytest.approx(height), [members[left], members[right]]))
    return splits[::-1]


@pytest.mark.parametrize("distance", DISTANCES)
def test_splits_follow_the_definition(distance, both_forms):
    data = rows_of("smooth", 45, 1)
    expected = splits_by_definition(distances_of(distance, data)[0].tolist())
    assert splits_of(fit(f'-A "{distance}"', data).tree) == list(expected)


@pytest.mark.parametrize("seed", range(4))
def test_ties_go_to_the_lowest_rows_whatever_the_rounding(seed, both_forms):
    data = rows_of("grid", 30, seed)
    steps = np.abs(data.values[:, None] - data.values).sum(axis=2).astype(int).tolist()
    exact = [[Fraction(count, 3) for count in line] for line in steps]
    found = splits_of(fit("-A ManhattanDistance", data).tree)
    # Diameters are compared as computed, so clusters of nearly equal width may take their turns in another order.
    assert sorted(found, key=itemgetter(1)) == sorted(splits_by_definition(exact), key=itemgetter(1))


def test_short_calls_and_threads_change_nothing(both_forms, request, threads):
    data = rows_of("mixed", 140, 2)
    expected = fit("", data).graph()
    request.getfixturevalue("small_pieces")
    threads(3)
    assert fit("", data).graph() == expected


@pytest.mark.parametrize(
    ("flag", "sizes", "top", "coefficient"),
    [("", [50, 39, 61], 1.651187, 0.939363), ("-D", [53, 60, 37], 7.085196, 0.953798)],
)
def test_iris_as_in_r(flag, sizes, top, coefficient, both_forms):
    model = fit(f'-N 3 -A "EuclideanDistance {flag}"', fisher_iris())
    assert (np.bincount(model.labels).tolist(), round(model.tree.heights[-1], 6)) == (sizes, top)
    assert f"Divisive coefficient: {coefficient}\n" in model.describe()


def test_the_splits_are_listed_from_the_top():
    assert fit('-A "EuclideanDistance -D"', dataset("0;1;3;9")).describe().splitlines()[-5:] == [
        "Step  Clusters  Splits into  and    Size    Height",
        "   1         2  step 2 (3)   row 4     4  9.000000",
        "---------------------- cut -----------------------",
        "   2         3  step 3 (2)   row 3     3  3.000000",
        "   3         4  row 1        row 2     2  1.000000",
    ]
