"""Large tables as text. A kernel writes the numbers whose digits are certain, and copies in the other cells."""

from functools import partial

import numpy as np

from wekaclust.arrays import Bools, Bytes, Floats, Ints
from wekaclust.data.cell_text import Style, cell_text
from wekaclust.data.dataset import NUMERIC, Dataset
from wekaclust.jit import inline, kernel, lanes, where
from wekaclust.parallel import run_all, shares

_MOST_DIGITS = 15  # a decimal of at most so many digits is the shortest form of its double
_LONGEST_NUMBER = _MOST_DIGITS + 4
_FULL_PRECISION_DECIMALS = 8  # numbers with more are left to Python
_ZERO, _POINT, _MINUS, _LINE_END = b"0.-\n"


def bulk_lines(data: Dataset, style: Style) -> bytes:
    spans = shares(len(data), 20 * data.values.size)
    return b"".join(run_all([partial(_lines, data, data.values[start:stop], style) for start, stop in spans]))


def _lines(data: Dataset, values: Floats, style: Style) -> memoryview:
    decimals = _FULL_PRECISION_DECIMALS if style.decimals is None else min(style.decimals, _MOST_DIGITS)
    is_numeric = np.array([attribute.kind == NUMERIC for attribute in data.attributes])
    codes = np.empty(values.shape, dtype=np.int64)
    _scale.run(10 * len(values), values, is_numeric, 10.0**decimals, decimals == style.decimals, codes)
    texts: list[bytes] = []
    is_left = codes < 0
    for column in np.flatnonzero(is_left.any(axis=0)).tolist() if is_left.any() else ():
        rows = np.flatnonzero(is_left[:, column])
        distinct, places = np.unique(values[rows, column], return_inverse=True)
        codes[rows, column] = ~(len(texts) + places)
        texts += [cell_text(data.attributes[column], value, style).encode() for value in distinct.tolist()]
    lengths = np.array([0, *map(len, texts)])
    text = np.empty(codes.size * _LONGEST_NUMBER + lengths[1 + ~codes[is_left]].sum(), dtype=np.uint8)
    pool = np.frombuffer(b"".join(texts), dtype=np.uint8)
    separator = ord(style.separator)
    return text[: _write.run(10 * codes.size, codes, decimals, pool, lengths.cumsum(), separator, text)].data


@kernel
def _scale(values: Floats, is_numeric: Bools, unit: float, may_round: int, codes: Ints) -> None:
    """A code is twice the digits plus the sign, or negative where the digits are not certain."""
    for row in range(len(values)):
        for j in lanes(values.shape[1]):
            magnitude = abs(values[row, j])
            digits = np.floor(magnitude * unit + 0.5)
            is_exact = (digits / unit == magnitude) & (digits < 1e15)
            is_clear_of_a_tie = (abs(magnitude * unit - digits) < 0.499) & (digits < 1e12) & (may_round != 0)
            is_certain = (is_exact | is_clear_of_a_tie) & is_numeric[j]
            codes[row, j] = where(is_certain, 2 * digits + (np.copysign(1.0, values[row, j]) < 0), -1.0)


@kernel
def _write(codes: Ints, decimals: int, pool: Bytes, pool_starts: Ints, separator: int, text: Bytes) -> int:
    end = 0
    for row in range(len(codes)):
        for column in range(codes.shape[1]):
            code = codes[row, column]
            if code >= 0:
                end = _write_number(code, decimals, text, end)
            else:
                for place in range(pool_starts[~code], pool_starts[~code + 1]):
                    text[end] = pool[place]
                    end += 1
            text[end] = separator
            end += 1
        text[end - 1] = _LINE_END
    return end


@inline
def _write_number(code: int, decimals: int, text: Bytes, start: int) -> int:
    text[start] = _MINUS
    start += code & 1
    digits = code >> 1
    while decimals > 0 and digits % 10 == 0:
        digits //= 10
        decimals -= 1
    count, beyond = 1, 10
    while count <= decimals or digits >= beyond:
        count += 1
        beyond *= 10
    end = place = start + count + (decimals > 0)
    for written in range(count):
        if written == decimals > 0:
            place -= 1
            text[place] = _POINT
        place -= 1
        text[place] = _ZERO + digits % 10
        digits //= 10
    return end
