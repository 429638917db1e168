import pytest

from wekaclust.data.ranges import find_columns, range_columns, range_text
from wekaclust.errors import OptionError


def test_ranges_keep_order_and_repeats():
    assert range_columns("4, 1-2,FIRST,3-1,,1-3-last", 5) == [3, 0, 1, 0, 0, 1, 2, 0, 1, 2, 3, 4]
    assert range_columns("2,last", 5, invert=True) == [0, 2, 3]
    assert range_text([0, 1, 2, 4, 6, 7]) == "1-3,5,7-8"


@pytest.mark.parametrize("text", ["0", "6", "2-", "1 - 2", "name"])
def test_bad_ranges(text):
    with pytest.raises(OptionError, match="positions from 1 to 5"):
        range_columns(text, 5)


def test_a_name_wins_over_a_position():
    names = ["id", "1", "a,b", "last", "z"]
    assert find_columns(["1", "a,b"], names, "--ignore") == [1, 2]
    assert find_columns([1, "last, 5"], names, "--ignore") == [0, 3, 4]
    with pytest.raises(OptionError, match=r"no attribute 'ID'\. Did you mean id"):
        find_columns(["ID"], names, "--ignore")
