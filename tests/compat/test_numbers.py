import math

import pytest

from wekaclust.compat.numbers import (
    aligned,
    decimal_pattern,
    digit_count,
    fixed,
    java_double,
    java_format,
    parse_double,
    positional,
)
from wekaclust.compat.text import length, quote


@pytest.mark.parametrize(
    "text",
    [
        "0.0",
        "-0.0",
        "0.001",
        "150.0",
        "1.0E-4",
        "1.0E7",
        "1.9999800001E10",
        "1.8041778871756568E16",
        "NaN",
        "-Infinity",
    ],
)
def test_java_double(text):
    assert java_double(float(text)) == text


@pytest.mark.parametrize(
    ("value", "decimals", "text"),
    [
        (3.0, 4, "3"),
        (0.125, 2, "0.13"),
        (12.5, 0, "13"),
        (99.5, 0, "100"),
        (0.15, 1, "0.1"),
        (1.005, 2, "1"),
        (5e-7, 6, "0.000001"),
        (3.5e-6, 6, "0.000003"),
        (-0.00001, 4, "-0"),
        (-0.0, 4, "-0"),
        (1e21, 2, "1" + "0" * 21),
        (1234567890123.4567, 6, "1234567890123.4568"),
        (math.inf, 6, "Infinity"),
    ],
)
def test_fixed(value, decimals, text):
    assert fixed(value, decimals) == text


def test_aligned():
    cases = [(2.5, 8, 4), (3, 8, 4), (1234.5, 8, 4), (12.5, 3, 0), (math.nan, 8, 4), (0.125, 1, 2)]
    assert [aligned(*case) for case in cases] == ["  2.5   ", "  3     ", "1234.5", " 13", "NaN     ", "0.13"]


def test_java_format_rounds_the_printed_digits():
    assert [java_format(value, 3) for value in (1.0005, -0.0, 0.9996)] == ["1.001", "-0.000", "1.000"]


@pytest.mark.parametrize("value", [1.5e-9, 0.1 + 0.2, 123456789.12345679, 1e300, 2.5e-300, 2.0**60])
def test_positional_keeps_the_value(value):
    assert "e" not in positional(value).lower()
    assert float(positional(value)) == value


def test_columns_slip_at_a_thousand():
    assert [digit_count(count) for count in (9, 10, 999, 1000, 1001)] == [1, 2, 3, 3, 4]


def test_parse_double_has_javas_syntax():
    assert [parse_double(text) for text in ("+1", ".5f", "5.", " 1E-2 ", "1d", "0x1p3")] == [1, 0.5, 5, 0.01, 1, 8]
    for text in ("nan", "inf", "1_000", "１", "0x10", "", "1e"):
        with pytest.raises(ValueError, match=f"^{text}$"):
            parse_double(text)


def test_quoting():
    assert [quote(text) for text in ("a?", "é", "?", "", "it's 5%")] == ["a?", "é", "'?'", "''", r"'it\'s 5\%'"]
    assert length("a中😀") == 4


def test_decimal_pattern_rounds_half_to_even():
    values = [0.25, 0, 0.015625, 5e-6, -1e-9, 1.2345678901234568e22, -math.inf, math.nan]
    expected = ["0.25", "0", "0.01562", "0", "-0", "12345678901234568000000", "-∞", "NaN"]
    assert [decimal_pattern(value, 5) for value in values] == expected
