"""Large tables as text. A kernel writes the numbers whose digits are certain, and copies in the other cells."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bytes, Floats, Ints
from wekaclust.data.cell_text import Style, cell_text
from wekaclust.data.dataset import DATE, NUMERIC, Attribute
from wekaclust.jit import inline, kernel, lanes, where
from wekaclust.parallel import run_all, shares

_MOST_DIGITS = 15  # a decimal of at most so many digits is the shortest form of its double
_LONGEST_NUMBER = _MOST_DIGITS + 4
_FULL_PRECISION_DECIMALS = 6  # numbers with more are left to pyarrow
_LEAST_WITH_EXPONENT_IN_ARROW = 1e10
_NUMBERS, _DATES = -1, -2  # in the place of a column's first label
_LEFT = -(2**52)  # the code of a cell that needs a text of its own
_ZERO, _POINT, _MINUS, _LINE_END = b"0.-\n"


class BulkWriter:
    """Each cell gets a code: twice its digits plus its sign, or the complement of its place in a pool of texts."""

    def __init__(self, attributes: Sequence[Attribute], style: Style) -> None:
        self._attributes, self._style = attributes, style
        self._decimals = _FULL_PRECISION_DECIMALS if style.decimals is None else min(style.decimals, _MOST_DIGITS)
        texts, first_labels = [style.missing.encode()], []
        for attribute in attributes:
            first_labels.append({NUMERIC: _NUMBERS, DATE: _DATES}.get(attribute.kind, len(texts)))
            texts += [style.quote(label).encode() for label in attribute.labels]
        self._first_labels = np.array(first_labels, dtype=np.int64)
        self._labels = _Pool.of(texts)

    def lines(self, values: Floats) -> bytes:
        spans = shares(len(values), 20 * values.size)
        return b"".join(run_all([partial(self._lines, values[start:stop]) for start, stop in spans]))

    def _lines(self, values: Floats) -> memoryview:
        codes, may_round = np.empty(values.shape, dtype=np.int64), self._decimals == self._style.decimals
        _encode.run(15 * len(values), values, self._first_labels, 10.0**self._decimals, may_round, codes)
        pool, left = self._labels, np.flatnonzero(codes == _LEFT)
        if len(left):
            pool = pool.joined(self._texts_left(values, left, codes.reshape(-1), len(pool.starts) - 1))
        size = _measure.run(codes.size, codes.reshape(-1), pool.starts)
        text = np.empty(size, dtype=np.uint8)
        arguments = (codes, self._decimals, pool.content, pool.starts, ord(self._style.separator), text)
        return text[: _write.run(10 * codes.size, *arguments)].data

    def _texts_left(self, values: Floats, cells: Ints, codes: Ints, first: int) -> "_Pool":
        """The dates, and the numbers whose digits are not certain. Their codes are filled in."""
        pool, columns, numbers = _Pool.of([]), cells % values.shape[1], values.reshape(-1)[cells]
        if self._style.decimals is None:
            is_short = (np.abs(numbers) < _LEAST_WITH_EXPONENT_IN_ARROW) & (self._first_labels[columns] == _NUMBERS)
            pool = _shortest_forms(numbers[is_short])
            codes[cells[is_short]] = ~(first + np.arange(len(pool.starts) - 1))
            cells, columns, numbers = cells[~is_short], columns[~is_short], numbers[~is_short]
        texts: list[bytes] = []
        for column in np.flatnonzero(np.bincount(columns)).tolist():
            distinct, places = np.unique(numbers[columns == column], return_inverse=True)
            codes[cells[columns == column]] = ~(first + len(pool.starts) - 1 + len(texts) + places)
            texts += [cell_text(self._attributes[column], value, self._style).encode() for value in distinct.tolist()]
        return pool.joined(_Pool.of(texts))


class _Pool(NamedTuple):
    content: Bytes
    starts: Ints  # of each text, and at last the end

    @classmethod
    def of(cls, texts: list[bytes]) -> "_Pool":
        return cls(np.frombuffer(b"".join(texts), dtype=np.uint8), np.cumsum([0, *map(len, texts)]))

    def joined(self, other: "_Pool") -> "_Pool":
        starts = np.concatenate([self.starts, self.starts[-1] + other.starts[1:]])
        return _Pool(np.concatenate([self.content, other.content]), starts)


def _shortest_forms(numbers: Floats) -> _Pool:
    if not len(numbers):
        return _Pool.of([])
    import pyarrow as pa

    doubles = pa.Array.from_buffers(pa.float64(), len(numbers), [None, pa.py_buffer(numbers)])
    _, offsets, content = doubles.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(numbers) + 1)
    return _Pool(np.frombuffer(content, np.uint8, starts[-1]), starts)


@kernel
def _encode(values: Floats, first_labels: Ints, unit: float, may_round: int, codes: Ints) -> None:
    for row in range(len(values)):
        for j in lanes(values.shape[1]):
            value, magnitude = values[row, j], abs(values[row, j])
            digits = np.floor(magnitude * unit + 0.5)
            is_exact = (digits / unit == magnitude) & (digits < 1e15)
            is_clear_of_a_tie = (abs(magnitude * unit - digits) < 0.499) & (digits < 1e12) & (may_round != 0)
            is_certain = (is_exact | is_clear_of_a_tie) & (first_labels[j] == _NUMBERS)
            code = where(is_certain, 2 * digits + (np.copysign(1.0, value) < 0), float(_LEFT))
            codes[row, j] = where(value == value, where(first_labels[j] > 0, -1 - first_labels[j] - value, code), -1.0)


@kernel
def _measure(codes: Ints, pool_starts: Ints) -> int:
    """At least the size of the text."""
    size = len(codes)
    for place in range(len(codes)):
        size += _LONGEST_NUMBER if codes[place] >= 0 else pool_starts[~codes[place] + 1] - pool_starts[~codes[place]]
    return size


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
