import random

from wekaclust.compat.sorting import unstable_order


def test_ties_come_out_as_in_weka():
    assert unstable_order([1.0] * 6) == [0, 3, 2, 1, 4, 5]
    assert unstable_order([2, 1, 2, 1, 2, 1, 2]) == [3, 1, 5, 4, 0, 2, 6]


def test_it_sorts():
    draw = random.Random(1)
    for count in range(60):
        values = [draw.randint(0, 9) for _ in range(count)]
        assert [values[place] for place in unstable_order(values)] == sorted(values)
