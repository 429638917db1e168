"""Large tables as text. A kernel writes the numbers whose digits are certain, and copies in the other cells.

First each cell gets a code. A number's code is twice its digits as a whole number, plus 1 if it is negative. Any
other cell's code is negative: the complement of the place of its text in a pool.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bytes, Floats, Ints
from wekaclust.data.dataset import DATE, NUMERIC, Attribute
from wekaclust.jit import inline, kernel, lanes, where
from wekaclust.work import share_out

_MOST_DIGITS = 15  # a decimal of at most so many digits is the shortest form of its double
_LONGEST_NUMBER = _MOST_DIGITS + 4
_FULL_PRECISION_DECIMALS = 6  # when every digit is kept, numbers with more decimals are left to pyarrow
_LEAST_WITH_EXPONENT_IN_ARROW = 1e10
# A column without labels has one of these in the place of its first label.
_NUMBERS = -1
_DATES = -2
_MISSING_CODE = -1  # the first text of the pool
_DEFERRED = -(2**52)  # the code of a cell whose text is not in the pool yet
_ZERO = ord("0")
_POINT = ord(".")
_MINUS = ord("-")
_LINE_END = ord("\n")


class BulkWriter:
    """Writes rows as lines. `cell_text` writes a date, or a number that the kernel cannot be sure of."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        *,
        separator: str,
        missing: str,
        quote: Callable[[str], str],
        decimals: int | None,
        cell_text: Callable[[Attribute, float], str],
    ) -> None:
        self._attributes = attributes
        self._separator = ord(separator)
        self._cell_text = cell_text
        self._keeps_every_digit = decimals is None
        self._decimals = _FULL_PRECISION_DECIMALS if decimals is None else min(decimals, _MOST_DIGITS)
        self._may_round = self._decimals == decimals
        texts = [missing.encode()]
        first_labels = []
        for attribute in attributes:
            if attribute.kind == NUMERIC:
                first_labels.append(_NUMBERS)
            elif attribute.kind == DATE:
                first_labels.append(_DATES)
            else:
                first_labels.append(len(texts))
            texts += [quote(label).encode() for label in attribute.labels]
        self._first_labels = np.array(first_labels, dtype=np.int64)
        self._labels = _Pool.of(texts)

    def lines(self, values: Floats) -> bytes:
        operations_per_row = 20 * values.shape[1]
        return b"".join(share_out(len(values), operations_per_row, lambda rows: partial(self._lines, values[rows])))

    def _lines(self, values: Floats) -> memoryview:
        codes = np.empty(values.shape, dtype=np.int64)
        flat_codes = codes.reshape(-1)
        _encode.run(15 * len(values), values, self._first_labels, 10.0**self._decimals, self._may_round, codes)
        pool = self._labels
        deferred = np.flatnonzero(codes == _DEFERRED)
        if len(deferred):
            pool = pool.joined(self._deferred_texts(values, deferred, flat_codes))
        most_bytes = _measure.run(codes.size, flat_codes, pool.starts)
        text = np.empty(most_bytes, dtype=np.uint8)
        size = _write.run(10 * codes.size, codes, self._decimals, pool.content, pool.starts, self._separator, text)
        return text[:size].data

    def _deferred_texts(self, values: Floats, cells: Ints, codes: Ints) -> "_Pool":
        """The texts of these cells, to follow the labels in the pool. The cells' codes are set to point to them."""
        columns = cells % values.shape[1]
        numbers = values.reshape(-1)[cells]
        pool = _Pool.of([])
        if self._keeps_every_digit:
            suits_arrow = (np.abs(numbers) < _LEAST_WITH_EXPONENT_IN_ARROW) & (self._first_labels[columns] == _NUMBERS)
            pool = _shortest_forms(numbers[suits_arrow])
            codes[cells[suits_arrow]] = ~(self._labels.size + np.arange(pool.size))
            cells = cells[~suits_arrow]
            columns = columns[~suits_arrow]
            numbers = numbers[~suits_arrow]
        texts: list[bytes] = []
        for column in np.flatnonzero(np.bincount(columns)).tolist():
            is_in_column = columns == column
            distinct, places = np.unique(numbers[is_in_column], return_inverse=True)
            first_place = self._labels.size + pool.size + len(texts)
            codes[cells[is_in_column]] = ~(first_place + places)
            attribute = self._attributes[column]
            texts += [self._cell_text(attribute, value).encode() for value in distinct.tolist()]
        return pool.joined(_Pool.of(texts))


class _Pool(NamedTuple):
    """Texts laid end to end, which is how a kernel can take them."""

    content: Bytes
    starts: Ints  # of each text, and at last the end

    @classmethod
    def of(cls, texts: list[bytes]) -> "_Pool":
        content = np.frombuffer(b"".join(texts), dtype=np.uint8)
        return cls(content, np.cumsum([0, *map(len, texts)]))

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def joined(self, other: "_Pool") -> "_Pool":
        starts = np.concatenate([self.starts, self.starts[-1] + other.starts[1:]])
        return _Pool(np.concatenate([self.content, other.content]), starts)


def _shortest_forms(numbers: Floats) -> _Pool:
    """For each number, the shortest text that reads back as the same double."""
    if not len(numbers):
        return _Pool.of([])
    import pyarrow as pa

    doubles = pa.Array.from_buffers(pa.float64(), len(numbers), [None, pa.py_buffer(numbers)])
    _, offsets, content = doubles.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(numbers) + 1)
    return _Pool(np.frombuffer(content, np.uint8, starts[-1]), starts)


@kernel
def _encode(values: Floats, first_labels: Ints, unit: float, may_round: int, codes: Ints) -> None:
    """Give each cell its code. `unit` is 10 to the power of the number of decimals."""
    for row in range(len(values)):
        for j in lanes(values.shape[1]):
            value = values[row, j]
            magnitude = abs(value)
            digits = np.floor(magnitude * unit + 0.5)
            is_exact = (digits / unit == magnitude) & (digits < 1e15)
            is_clear_of_a_tie = (abs(magnitude * unit - digits) < 0.499) & (digits < 1e12) & (may_round != 0)
            is_certain = (is_exact | is_clear_of_a_tie) & (first_labels[j] == _NUMBERS)
            is_negative = np.copysign(1.0, value) < 0
            number_code = where(is_certain, 2 * digits + is_negative, float(_DEFERRED))
            label_code = -1 - first_labels[j] - value
            code = where(first_labels[j] > 0, label_code, number_code)
            codes[row, j] = where(value == value, code, float(_MISSING_CODE))


@kernel
def _measure(codes: Ints, pool_starts: Ints) -> int:
    """An upper bound on the size of the text, separators included."""
    size = len(codes)
    for place in range(len(codes)):
        code = codes[place]
        if code >= 0:
            size += _LONGEST_NUMBER
        else:
            size += pool_starts[~code + 1] - pool_starts[~code]
    return size


@kernel
def _write(codes: Ints, decimals: int, pool: Bytes, pool_starts: Ints, separator: int, text: Bytes) -> int:
    """Write the cells into `text`, and return its size."""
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
    """Write a number without trailing zeros, last digit first, and return where it ends."""
    text[start] = _MINUS  # a positive number overwrites it, which spares a branch
    start += code & 1
    digits = code >> 1
    while decimals > 0 and digits % 10 == 0:
        digits //= 10
        decimals -= 1
    count = 1
    next_power = 10
    while count <= decimals or digits >= next_power:
        count += 1
        next_power *= 10
    has_point = decimals > 0
    end = start + count + int(has_point)
    place = end
    for written in range(count):
        if written == decimals and has_point:
            place -= 1
            text[place] = _POINT
        place -= 1
        text[place] = _ZERO + digits % 10
        digits //= 10
    return end
