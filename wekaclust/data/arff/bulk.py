"""The rows of a large file, through a kernel. It takes only what the general reader would read alike.

The kernel converts plain numbers. Every other token is a *word*, and each distinct one goes through the general rules.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bytes, Floats, Ints
from wekaclust.data.arff.bulk_numbers import powers_of_ten, read_number
from wekaclust.data.arff.rows import Block, RowReader
from wekaclust.data.source import Malformed, decoded
from wekaclust.data.sparse import SparseRows
from wekaclust.jit import inline, kernel, unsigned

_LETTER, _QUOTE, _BLANK, _OPEN, _CLOSE, _COMMENT, _LINE_END = range(7)  # those that start a value come first
_BACKSLASH, _QUESTION_MARK, _PERCENT, _LINE_FEED, _RETURN, _ZERO = b"\\?%\n\r0"
_IRREGULAR = -1
_KINDS = np.full(256, _LETTER, dtype=np.uint8)
_KINDS[[*range(33), ord(",")]] = _BLANK
_KINDS[list(b"'\"{}%\r\n")] = _QUOTE, _QUOTE, _OPEN, _CLOSE, _COMMENT, _LINE_END, _LINE_END


class _Grammar(NamedTuple):
    text: Bytes  # it ends with a line end, which stops every loop
    kinds: Bytes
    is_numeric: Bytes
    powers: Floats


class _Words(NamedTuple):
    table: Ints  # open addressing: 1 more than a word's number, or 0
    found: Ints  # for each distinct word: its column, start and stop
    cells: Ints  # those that hold a word's number for now
    counts: Ints  # of the last two


class _Rows(NamedTuple):
    entries: Floats
    weights: Floats
    starts: Ints
    columns: Ints  # empty if the rows are dense


class Span:
    """Whole lines, all dense or all sparse. Threads may `scan` several at once; `finish` must follow file order."""

    def __init__(self, reader: RowReader, start: int, stop: int, is_sparse: bool) -> None:
        self._reader, self._start, self._stop, self._is_sparse = reader, start, stop, is_sparse
        self._text = np.frombuffer(reader.source.text, np.uint8)[start:stop]
        if _KINDS[self._text[-1]] != _LINE_END:
            self._text = np.append(self._text, np.uint8(_LINE_FEED))

    def most_rows(self) -> int:
        lines = _count_lines.run(len(self._text), self._text)
        return lines if self._is_sparse else min(lines, len(self._text) // (2 * len(self._reader.columns)) + 1)

    def scan(self, room: Floats) -> "Scanned":
        """`room` has a line for each row that there may be. Dense rows go there."""
        text, count = self._text, len(room)
        entries = np.empty(len(text) // 4 + 1) if self._is_sparse else room.reshape(-1)
        columns = np.empty(len(entries) * self._is_sparse, dtype=np.int64)
        rows = _Rows(entries, np.ones(count), np.zeros(count + 1, dtype=np.int64), columns)
        most_words = min(len(entries), count * int((~self._reader.is_numeric).sum()) + len(entries) // 16 + 16)
        words = _Words(
            np.zeros(2 << most_words.bit_length(), dtype=np.int64),
            np.empty((most_words, 3), dtype=np.int64),
            np.empty(most_words, dtype=np.int64),
            np.zeros(2, dtype=np.int64),
        )
        grammar = _Grammar(text, _KINDS, self._reader.is_numeric.view(np.uint8), powers_of_ten())
        count = _scan.run(2 * len(text), grammar, words, rows)
        return Scanned(rows, count, words.found[: words.counts[0]], words.cells[: words.counts[1]])

    def finish(self, scanned: "Scanned") -> Block:
        if scanned.height == _IRREGULAR or (values := self._values(scanned.words)) is None:
            return self._reader.read(self._start, self._stop)
        (entries, weights, starts, columns), count, width = scanned.rows, scanned.height, len(self._reader.columns)
        if len(values):
            _look_up.run(len(scanned.cells), values, scanned.cells, entries)
        if self._is_sparse:
            end = starts[count]
            cells: Floats | SparseRows = SparseRows(starts[: count + 1], columns[:end], entries[:end], width)
        else:
            cells = entries[: count * width].reshape(count, width)
        return Block(cells, weights[:count], np.full(count, self._is_sparse))

    def _values(self, words: Ints) -> Floats | None:
        """None leaves a fault or an infinity to the general reader, which knows its line."""
        columns, text, offset = self._reader.columns, self._reader.source.text, self._start
        try:
            values = [columns[j].value(decoded(text[offset + a : offset + b])) for j, a, b in words.tolist()]
        except Malformed:
            return None
        return None if any(map(math.isinf, values)) else np.array(values, dtype=np.float64)


class Scanned(NamedTuple):
    rows: _Rows
    height: int
    words: Ints
    cells: Ints


@kernel
def _count_lines(text: Bytes) -> int:
    """Those that are neither empty nor a comment."""
    count, before, after = int(_opens_row(text[0])), text[:-1], text[1:]
    for at in range(len(after)):
        count += ((before[at] == _LINE_FEED) | (before[at] == _RETURN)) & _opens_row(after[at])
    return int(count)


@inline
def _opens_row(byte: int) -> bool:
    return (byte != _LINE_FEED) & (byte != _RETURN) & (byte != _PERCENT)


@kernel
def _look_up(values: Floats, cells: Ints, entries: Floats) -> None:
    for cell in cells:
        entries[unsigned(cell)] = values[unsigned(int(entries[unsigned(cell)]))]


@kernel
def _scan(grammar: _Grammar, words: _Words, rows: _Rows) -> int:
    """Return the number of rows."""
    at = count = 0
    while at < len(grammar.text):
        at = _past_blanks(grammar, at)
        if _kind(grammar, at) < _COMMENT:
            if count == len(rows.weights):
                return _IRREGULAR
            at = _read_row(grammar, words, rows, count, at)
            if at != _IRREGULAR and _kind(grammar, at) == _OPEN:
                at = _read_weight(grammar, rows, count, at)
            if at == _IRREGULAR or _kind(grammar, at) < _COMMENT:
                return _IRREGULAR
            count += 1
        while _kind(grammar, at) != _LINE_END:
            at += 1
        at += 1
    return count


@inline
def _read_row(grammar: _Grammar, words: _Words, rows: _Rows, row: int, at: int) -> int:
    """Like each function that reads, it returns where the next token starts."""
    width, is_sparse, cell, column = len(grammar.is_numeric), len(rows.columns) > 0, int(rows.starts[row]), -1
    if is_sparse:
        if _kind(grammar, at) != _OPEN:
            return _IRREGULAR
        at = _past_blanks(grammar, at + 1)
    while _kind(grammar, at) != _CLOSE if is_sparse else column + 1 < width:
        if is_sparse:
            index, at = _read_index(grammar, at)
            if not column < index < width or cell == len(rows.columns):
                return _IRREGULAR
            rows.columns[unsigned(cell)] = column = index
        else:
            column += 1
        at = _read_value(grammar, words, rows.entries, cell, column, at)
        if at == _IRREGULAR:
            return _IRREGULAR
        cell += 1
    rows.starts[row + 1] = cell
    return _past_blanks(grammar, at + 1) if is_sparse else at


@inline
def _read_index(grammar: _Grammar, start: int) -> tuple[int, int]:
    index, at = 0, start
    while at < start + 9 and _ZERO <= grammar.text[unsigned(at)] <= _ZERO + 9:
        index = 10 * index + int(grammar.text[unsigned(at)]) - _ZERO
        at += 1
    return index if _kind(grammar, at) == _BLANK else _IRREGULAR, _past_blanks(grammar, at)


@inline
def _read_weight(grammar: _Grammar, rows: _Rows, row: int, brace: int) -> int:
    weight, at = read_number(grammar.text, _past_blanks(grammar, brace + 1), grammar.powers)
    rows.weights[row], at = weight, _past_blanks(grammar, at)
    return _past_blanks(grammar, at + 1) if weight == weight and _kind(grammar, at) == _CLOSE else _IRREGULAR


@inline
def _read_value(grammar: _Grammar, words: _Words, entries: Floats, cell: int, column: int, start: int) -> int:
    if grammar.is_numeric[unsigned(column)]:
        value, at = read_number(grammar.text, start, grammar.powers)
        is_missing = grammar.text[unsigned(start)] == _QUESTION_MARK
        at += int(is_missing)
        if (value == value or is_missing) and _kind(grammar, at) != _LETTER:
            entries[unsigned(cell)] = math.nan if is_missing else value
            return _past_blanks(grammar, at)
    stop = _word_end(grammar, start)
    if stop == _IRREGULAR or words.counts[1] == len(words.cells):
        return _IRREGULAR
    entries[unsigned(cell)] = _word_number(grammar.text, words, column, start, stop)
    words.cells[unsigned(words.counts[1])] = cell
    words.counts[1] += 1
    return _past_blanks(grammar, stop)


@inline
def _word_end(grammar: _Grammar, start: int) -> int:
    text, at = grammar.text, start + 1
    if _kind(grammar, start) == _LETTER:
        while _kind(grammar, at) == _LETTER:
            at += 1
        return at
    if _kind(grammar, start) != _QUOTE:
        return _IRREGULAR
    while text[unsigned(at)] != text[unsigned(start)]:
        at += int(text[unsigned(at)] == _BACKSLASH)
        if _kind(grammar, at) == _LINE_END:
            return _IRREGULAR
        at += 1
    return at + 1


@inline
def _word_number(text: Bytes, words: _Words, column: int, start: int, stop: int) -> int:
    code, last_slot = column + 1, len(words.table) - 1
    for at in range(start, stop):
        code = (code * 16_777_619 + int(text[unsigned(at)])) & 0xFFFFFFFF
    slot = (code * 1_597_334_677 >> 24) & last_slot
    while words.table[unsigned(slot)]:
        number = words.table[unsigned(slot)] - 1
        known = words.found[unsigned(number)]
        if known[0] == column and known[2] - known[1] == stop - start:
            same = 0
            while start + same < stop and text[unsigned(start + same)] == text[unsigned(known[1] + same)]:
                same += 1
            if start + same == stop:
                return number
        slot = (slot + 1) & last_slot
    number = words.counts[0]
    words.found[number, 0], words.found[number, 1], words.found[number, 2] = column, start, stop
    words.table[slot] = words.counts[0] = number + 1
    return number


@inline
def _kind(grammar: _Grammar, at: int) -> int:
    return grammar.kinds[grammar.text[unsigned(at)]]


@inline
def _past_blanks(grammar: _Grammar, at: int) -> int:
    while _kind(grammar, at) == _BLANK:
        at += 1
    return at
