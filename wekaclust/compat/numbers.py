"""Numbers as Java and Weka read and print them."""

import math
import re
import sys

EPSILON = sys.float_info.epsilon
LARGEST_DOUBLE = sys.float_info.max
_DECIMAL = r"[+-]?(?:NaN|Infinity|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?[fFdD]?)"
_HEXADECIMAL = r"[+-]?0[xX](?:[0-9a-fA-F]+(?:\.[0-9a-fA-F]*)?|\.[0-9a-fA-F]+)[pP][+-]?[0-9]+[fFdD]?"
_BLANKS = "".join(map(chr, range(0x21)))


def parse_double(text: str) -> float:
    """Read a number in Java's syntax, which has `1d` and `0x1p3` but not `nan`, `inf` or `1_000`. Raises ValueError."""
    text = text.strip(_BLANKS)
    if re.fullmatch(_DECIMAL, text):
        return float(text.rstrip("fFdD"))
    if re.fullmatch(_HEXADECIMAL, text):
        try:
            return float.fromhex(text.rstrip("fFdD"))
        except OverflowError:
            return -math.inf if text[0] == "-" else math.inf
    raise ValueError(text)


def java_double(value: float) -> str:
    """`Double.toString` of Java 17: `150.0`, `1.0E-4`, `1.0E7`."""
    value = float(value)
    if not math.isfinite(value):
        return _not_finite(value)
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, point = _java_digits(abs(value))
    fraction = digits[1:] or "0"
    return f"{_sign(value)}{digits[0]}.{fraction}E{point - 1}"


def positional(value: float) -> str:
    """Every digit that the value needs, with no exponent and no trailing zeros."""
    value = float(value)
    if not math.isfinite(value):
        return _not_finite(value)
    if value == 0 or 1e-4 <= abs(value) < 2**53:
        return repr(value).removesuffix(".0")
    digits, point = _java_digits(abs(value))
    if point <= 0:
        return f"{_sign(value)}0." + digits.zfill(len(digits) - point)
    return _sign(value) + digits.ljust(point, "0")


def fixed(value: float, decimals: int) -> str:
    """Weka's format: at most so many decimals, the exact binary value rounded half up."""
    text = positional(value)
    if len(text.partition(".")[2]) <= decimals:
        return text
    numerator, denominator = abs(float(value)).as_integer_ratio()
    rounded = (2 * numerator * 10**decimals + denominator) // (2 * denominator)
    if rounded == 0 and abs(value) == float(f"5e-{decimals + 1}"):
        rounded = 1  # Java rounds this one up even where the double lies just under the half
    text = _with_point(rounded, decimals)
    if decimals:
        text = text.rstrip("0").rstrip(".")
    return _sign(value) + text


def aligned(value: float, width: int, decimals: int) -> str:
    """`fixed`, padded so that the points of a column line up. A value that does not fit is left as it is."""
    text = fixed(value, decimals)
    head, point, tail = text.partition(".")
    head_width = width - decimals - 1 if decimals else width
    if decimals >= width or len(head) > head_width:
        return text
    return (head.rjust(head_width) + point + tail).ljust(width)


def java_format(value: float, decimals: int) -> str:
    """Java's `%.nf`, which rounds the printed digits half up rather than the binary value."""
    if not math.isfinite(value):
        return _not_finite(value)
    whole, _, fraction = positional(abs(value)).partition(".")
    with_extra_decimal = fraction.ljust(decimals + 1, "0")[: decimals + 1]
    rounded = (int(whole + with_extra_decimal) + 5) // 10
    return _sign(value) + _with_point(rounded, decimals)


def decimal_pattern(value: float, decimals: int) -> str:
    """Java's `DecimalFormat("#.##")` with so many places: the exact value rounded half to even."""
    if math.isinf(value):
        return f"{_sign(value)}∞"
    text = positional(value)
    if len(text.partition(".")[2]) <= decimals:
        return text
    if abs(value) == float(f"5e-{decimals + 1}") and decimals > 2:
        return f"{_sign(value)}0"  # Java takes this one for an exact tie
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def log10_by_ln(value: float) -> float:
    """Weka sizes columns with this quotient, which falls just short of 3 at 1000."""
    return math.log(value) / math.log(10)


def digit_count(count: int) -> int:
    """The width that Weka allows for a count, which is one too few at 1000."""
    return int(log10_by_ln(count)) + 1 if count > 0 else 1


def _java_digits(magnitude: float) -> tuple[str, int]:
    """The significant digits that Java 17 prints, and how many places precede the point."""
    if 2**53 <= magnitude < 2**63:
        # Java prints these as whole numbers, and rounds off only the last digits of the largest.
        if magnitude < 2**58:
            unit = 1
        elif magnitude < 2**61:
            unit = 10
        else:
            unit = 100
        whole = str((int(magnitude) + unit // 2) // unit * unit)
        return whole.rstrip("0"), len(whole)
    mantissa, _, exponent = repr(magnitude).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    point = len(digits) - len(fraction) + int(exponent or 0)
    return digits.rstrip("0"), point


def _with_point(scaled: int, decimals: int) -> str:
    """The text of `scaled / 10**decimals`, with all its decimals."""
    digits = str(scaled).rjust(decimals + 1, "0")
    return f"{digits[:-decimals]}.{digits[-decimals:]}" if decimals else digits


def _sign(value: float) -> str:
    return "-" if math.copysign(1, value) < 0 else ""


def _not_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{_sign(value)}Infinity"
