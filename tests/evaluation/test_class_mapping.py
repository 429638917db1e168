import itertools

import numpy as np
from scipy.optimize import linear_sum_assignment

from wekaclust.evaluation.class_mapping import NO_CLASS, map_classes


def mapped_count(counts, mapping):
    return sum(counts[cluster, label] for cluster, label in enumerate(mapping) if label != NO_CLASS)


def uses_no_class_twice(mapping):
    classes = [label for label in mapping if label != NO_CLASS]
    return len(set(classes)) == len(classes)


def by_trying_all(counts):
    choices = ([NO_CLASS, *np.flatnonzero(row).tolist()] for row in counts)
    valid = filter(uses_no_class_twice, itertools.product(*choices))
    return list(max(valid, key=lambda mapping: mapped_count(counts, mapping)))


def test_ties_go_as_in_weka():
    assert map_classes(np.array([[5, 5], [5, 5]])) == [0, 1]
    assert map_classes(np.array([[3], [3]])) == [NO_CLASS, 0]
    assert map_classes(np.array([[50, 50, 50]])) == [0]


def test_agrees_with_a_search_of_all_mappings():
    draw = np.random.default_rng(1)
    for _ in range(1500):
        counts = draw.integers(draw.integers(2, 6), size=(draw.integers(1, 6), draw.integers(1, 6)))
        assert map_classes(counts) == by_trying_all(counts), counts


def test_large_tables_are_optimal():
    draw = np.random.default_rng(2)
    for shape, most in [((50, 50), 3), ((50, 50), 1000), ((1000, 10), 4), ((26, 100), 2)]:
        counts = draw.integers(most, size=shape)
        mapping = map_classes(counts)
        assert mapped_count(counts, mapping) == counts[linear_sum_assignment(counts, maximize=True)].sum()
        assert uses_no_class_twice(mapping)
