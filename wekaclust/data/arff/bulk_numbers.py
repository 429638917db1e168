"""Decimal numbers for kernels: the nearest double, or NaN where that is not certain."""

import math
from functools import cache

import numpy as np

from wekaclust.arrays import Bytes, Floats
from wekaclust.jit import inline, unsigned

_ZERO, _POINT, _PLUS, _MINUS, _E = b"0.+-e"
_LOWER_CASE = 0x20
_MOST_EXPONENT = 64
_LARGEST_EXACT_EXPONENT, _LARGEST_EXACT_WHOLE = 22, 1 << 53
_NO_ROOM_FOR_A_DIGIT = 10**17
_SPLITTER = 2.0**27 + 1
_DOUBT = 2.0**-90  # far above the relative error of a product of two pairs of doubles


@cache
def powers_of_ten() -> Floats:
    """From the least exponent up: each as the nearest double, and what that leaves out."""
    pairs = []
    for exponent in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1):
        top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        near_top, near_bottom = (top / bottom).as_integer_ratio()
        pairs.append((top / bottom, (top * near_bottom - near_top * bottom) / (bottom * near_bottom)))
    return np.array(pairs)


@inline
def read_number(text: Bytes, start: int, powers: Floats) -> tuple[float, int]:
    """The number that starts here, and where it ends. The text must go on past it."""
    is_negative = text[unsigned(start)] == _MINUS
    first = at = start + int(is_negative | (text[unsigned(start)] == _PLUS))
    digits = exponent = points = 0
    fraction, unit = 0.0, 1.0  # for the digits that do not fit
    while True:
        digit = int(text[unsigned(at)]) - _ZERO
        if not 0 <= digit <= 9:
            if points or digit != _POINT - _ZERO:
                break
            points = 1
        elif digits < _NO_ROOM_FOR_A_DIGIT:
            digits, exponent = 10 * digits + digit, exponent - points
        else:
            unit /= 10
            fraction, exponent = fraction + digit * unit, exponent + 1 - points
        at += 1
    if at == first + points:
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
    return value * (1 - 2 * int(is_negative)), at


@inline
def _read_exponent(text: Bytes, letter: int) -> tuple[int, int]:
    """Without digits, it is no part of the number. It takes at most four."""
    sign = text[letter + 1]
    first = at = letter + 1 + int((sign == _MINUS) | (sign == _PLUS))
    stated = 0
    while at < first + 4 and _ZERO <= text[at] <= _ZERO + 9:
        stated = 10 * stated + int(text[at]) - _ZERO
        at += 1
    return -stated if sign == _MINUS else stated, at if at > first else letter


@inline
def _scaled(digits: int, fraction: float, power: Floats) -> float:
    """By Dekker's exact product (1971), which leaves a doubt only midway between two doubles."""
    whole = float(digits)
    rest, product = (digits - int(whole)) + fraction, whole * power[0]
    (a, b), (c, d) = _halves(whole), _halves(power[0])
    error = (((a * c - product) + a * d + b * c) + b * d) + (whole * power[1] + rest * power[0])
    nearest = product + (error + _DOUBT * product)
    return nearest if nearest == product + (error - _DOUBT * product) else math.nan


@inline
def _halves(value: float) -> tuple[float, float]:
    high = _SPLITTER * value - (_SPLITTER * value - value)
    return high, value - high
