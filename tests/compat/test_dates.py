import datetime
import random

import pytest

from wekaclust.compat.dates import ISO_PATTERN, date_format


def test_agrees_with_python_in_the_gregorian_era():
    draw = random.Random(1)
    iso = date_format(ISO_PATTERN)
    for _ in range(500):
        seconds = draw.randint(-12_000_000_000, 200_000_000_000)
        text = (datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)).isoformat()
        assert (iso.format(seconds * 1000), iso.parse(text)) == (text, seconds * 1000)


@pytest.mark.parametrize(
    ("pattern", "text", "iso"),
    [
        ("yyyy-MM-dd", "2020-1-2xyz", "2020-01-02T00:00:00"),
        ("yyyy-MM-dd", "99-01-02", "0099-01-02T00:00:00"),
        ("yyyyMMddHHmm", "202001020304", "2020-01-02T03:04:00"),
        ("d MMM yy h:mm a", "5 march 98 12:30 AM", "1998-03-05T00:30:00"),
        ("EEE, dd/MM/yyyy HH:mm Z", "Thu, 02/01/2020 03:00 +0130", "2020-01-02T01:30:00"),
        ("yyyy-MM-dd'T'HH:mmXXX", "2020-01-02T23:00-05:00", "2020-01-03T04:00:00"),
        ("EEE HH:mm", "Mon 10:00", "1970-01-05T10:00:00"),
        ("yyyy-MM EEE", "2020-11 Sat", "2020-11-07T00:00:00"),
        ("H:mm a", "13:05 PM", "1970-01-01T13:05:00"),
        ("yyyy-MM-dd HH z", "2020-07-01 12 BST", "2020-07-01T11:00:00"),
        ("yyyy-MM-dd HH z", "2020-07-01 12 IST", "2020-07-01T10:00:00"),
        ("yyyy-MM-dd HH z", "2020-07-01 12 AEST", "2020-07-01T02:00:00"),
        ("yyyy D", "2020 60", "2020-02-29T00:00:00"),
    ],
)
def test_patterns(pattern, text, iso):
    assert date_format(ISO_PATTERN).format(date_format(pattern).parse(text)) == iso


def test_names_and_literals_are_written():
    assert date_format("EEEE d MMM ''yy 'o''clock' h a z").format(0) == "Thursday 1 Jan '70 o'clock 12 AM UTC"


def test_the_calendar_is_julian_before_1582():
    day = date_format("yyyy-MM-dd")
    assert day.parse("1582-10-15") - day.parse("1582-10-04") == 86_400_000


@pytest.mark.parametrize("text", ["2020-02-30", "2020-13-01", "1582-10-10", "soon"])
def test_impossible_dates_are_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        date_format("yyyy-MM-dd").parse(text)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("yyyy-MM-DD", "2021-12-05"), ("H:mm a", "2:30 PM"), ("yyyy-MM-dd EEE", "2020-11-03 Mon"), ("yyyy D", "2021 366")],
)
def test_fields_that_contradict_each_other_are_refused(pattern, text):
    with pytest.raises(ValueError, match=text):
        date_format(pattern).parse(text)
