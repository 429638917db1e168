import numpy as np
import pytest

from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum, ordered_sums


@pytest.mark.parametrize(
    ("seed", "bound", "expected"),
    [(10, 150, [63, 30, 93, 90, 46]), (10, 16, [11, 7, 4, 6, 0]), (-1, 100, [13, 25, 79])],
)
def test_bounded_draws_are_javas(seed, bound, expected):
    random = JavaRandom(seed)
    assert [random.next_below(bound) for _ in expected] == expected


def test_ints_and_doubles_are_javas():
    random = JavaRandom(1)
    assert [random.next_int(), random.next_int()] == [-1155869325, 431529176]
    assert JavaRandom(1).next_double() == 0.7308781907032909
    assert JavaRandom(1, discard=2).next_double() == 0.41008081149220166


def test_the_shuffle_is_wekas_and_advances_the_generator(both_forms):
    random = JavaRandom(1)
    assert random.permutation(10).tolist() == [6, 9, 7, 8, 4, 2, 0, 3, 1, 5]
    assert random.next_int() == JavaRandom(1, discard=9).next_int()


def test_sums_run_left_to_right():
    values = np.array([1e16, *[1.0] * 200])
    assert ordered_sum(values) == 1e16 != values.sum()
    assert ordered_sums(values[None], axis=1).tolist() == [1e16]
