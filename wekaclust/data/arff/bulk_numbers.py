"""Decimal numbers for kernels: the nearest double, or NaN where that is not certain."""

import math
from functools import cache

import numpy as np

from wekaclust.arrays import Bytes, Floats
from wekaclust.jit import inline, unsigned

_ZERO = ord("0")
_POINT = ord(".")
_PLUS = ord("+")
_MINUS = ord("-")
_E = ord("e")
_LOWER_CASE = 0x20  # the bit that makes an ASCII letter lower case
_MOST_EXPONENT = 64
# Doubles hold powers of ten and whole numbers exactly up to these, so the quotient of two is correctly rounded.
_LARGEST_EXACT_EXPONENT = 22
_LARGEST_EXACT_WHOLE = 1 << 53
_NO_ROOM_FOR_A_DIGIT = 10**17
_SPLITTER = 2.0**27 + 1
_ERROR_BOUND = 2.0**-90  # far above the relative error of a product of two pairs of doubles


@cache
def powers_of_ten() -> Floats:
    """A row for each power, from the least exponent up: the nearest double, and its rounding error."""
    pairs = []
    for exponent in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1):
        numerator = 10 ** max(exponent, 0)
        denominator = 10 ** max(-exponent, 0)
        nearest = numerator / denominator
        near_numerator, near_denominator = nearest.as_integer_ratio()
        error = (numerator * near_denominator - near_numerator * denominator) / (denominator * near_denominator)
        pairs.append((nearest, error))
    return np.array(pairs)


@inline
def read_number(text: Bytes, start: int, powers: Floats) -> tuple[float, int]:
    """The number that starts here, and where it ends. The text must go on past it."""
    is_negative = text[unsigned(start)] == _MINUS
    has_sign = is_negative | (text[unsigned(start)] == _PLUS)
    first = start + int(has_sign)
    at = first
    # The magnitude is (digits + fraction) * 10**exponent, where `fraction` has the digits that do not fit.
    digits = 0
    exponent = 0
    fraction = 0.0
    unit = 1.0
    points = 0  # 1 once the decimal point is passed
    while True:
        digit = int(text[unsigned(at)]) - _ZERO
        if not 0 <= digit <= 9:
            if points or digit != _POINT - _ZERO:
                break
            points = 1
        elif digits < _NO_ROOM_FOR_A_DIGIT:
            digits = 10 * digits + digit
            exponent -= points
        else:
            unit /= 10
            fraction += digit * unit
            exponent += 1 - points
        at += 1
    if at == first + points:  # no digit at all
        return math.nan, at
    if text[unsigned(at)] | _LOWER_CASE == _E:
        stated, at = _read_exponent(text, at)
        exponent += stated
    if digits <= _LARGEST_EXACT_WHOLE and -_LARGEST_EXACT_EXPONENT <= exponent <= 0:
        value = digits / powers[unsigned(_MOST_EXPONENT - exponent), 0]
    elif abs(exponent) <= _MOST_EXPONENT:
        value = _scaled(digits, fraction, powers[_MOST_EXPONENT + exponent])
    else:
        value = math.nan
    sign = 1 - 2 * int(is_negative)  # without a branch, which random signs would make slow
    return value * sign, at


@inline
def _read_exponent(text: Bytes, letter: int) -> tuple[int, int]:
    """The exponent of at most four digits after an `e`, and where it ends. Without digits, the `e` is not read."""
    sign = text[letter + 1]
    has_sign = (sign == _MINUS) | (sign == _PLUS)
    first = letter + 1 + int(has_sign)
    at = first
    stated = 0
    while at < first + 4 and _ZERO <= text[at] <= _ZERO + 9:
        stated = 10 * stated + int(text[at]) - _ZERO
        at += 1
    if at == first:
        return 0, letter
    if sign == _MINUS:
        return -stated, at
    return stated, at


@inline
def _scaled(digits: int, fraction: float, power: Floats) -> float:
    """The double nearest to `(digits + fraction) * power`, or NaN if that lies almost midway between two.

    It uses Dekker's exact product (1971).
    """
    whole = float(digits)
    rest = (digits - int(whole)) + fraction
    product = whole * power[0]
    whole_high, whole_low = _halves(whole)
    power_high, power_low = _halves(power[0])
    error = whole_high * power_high - product
    error += whole_high * power_low
    error += whole_low * power_high
    error += whole_low * power_low
    error += whole * power[1] + rest * power[0]
    highest = product + (error + _ERROR_BOUND * product)
    lowest = product + (error - _ERROR_BOUND * product)
    return highest if highest == lowest else math.nan


@inline
def _halves(value: float) -> tuple[float, float]:
    """Split a double into two of at most 26 significant bits, whose products are therefore exact."""
    high = _SPLITTER * value - (_SPLITTER * value - value)
    return high, value - high
