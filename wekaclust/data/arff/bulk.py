"""The rows of a large file, through a kernel. It takes only what the general reader would read alike.

The kernel converts plain numbers. Every other token is a *word*, and each distinct one goes through the general rules.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bytes, Floats, Ints
from wekaclust.data.arff.bulk_numbers import powers_of_ten, read_number
from wekaclust.data.arff.rows import ParsedRows, RowReader
from wekaclust.data.source import Malformed, decoded
from wekaclust.data.sparse import SparseRows
from wekaclust.jit import inline, kernel, unsigned

# The kinds of byte. Those from `_COMMENT` on end a row.
_LETTER, _QUOTE, _BLANK, _OPEN, _CLOSE, _COMMENT, _LINE_END = range(7)
_KINDS = np.full(256, _LETTER, dtype=np.uint8)
_KINDS[: ord(" ") + 1] = _BLANK
_KINDS[ord(",")] = _BLANK
_KINDS[list(b"'\"")] = _QUOTE
_KINDS[ord("{")] = _OPEN
_KINDS[ord("}")] = _CLOSE
_KINDS[ord("%")] = _COMMENT
_KINDS[list(b"\r\n")] = _LINE_END

_BACKSLASH = ord("\\")
_QUESTION_MARK = ord("?")
_PERCENT = ord("%")
_LINE_FEED = ord("\n")
_RETURN = ord("\r")
_ZERO = ord("0")
_IRREGULAR = -1  # in the place of a count or an offset: the span must go to the general reader


class _Grammar(NamedTuple):
    """The text, and the tables that reading it takes."""

    text: Bytes  # it ends with a line end, which stops every loop
    kinds: Bytes  # of each byte value
    is_numeric: Bytes  # of each column
    powers: Floats


class _Words(NamedTuple):
    """The distinct words of a span. A cell holds its word's number until the word has been converted."""

    table: Ints  # a hash table with open addressing: 1 more than a word's number, or 0
    found: Ints  # for each distinct word: its column, start and stop
    cells: Ints  # the cells that hold a word's number
    counts: Ints  # how much of `found`, and of `cells`, is in use


class _Rows(NamedTuple):
    """Where the kernel writes. The layout is that of `SparseRows`."""

    entries: Floats
    weights: Floats
    starts: Ints
    columns: Ints  # empty if the rows are dense


class Scanned(NamedTuple):
    """A span's rows, with their words still to be converted."""

    rows: _Rows
    height: int  # the number of rows, or `_IRREGULAR`
    words: Ints  # as in `_Words.found`
    cells: Ints  # as in `_Words.cells`


class Span:
    """Whole lines, all dense or all sparse. Threads may `scan` several at once; `finish` must follow file order."""

    def __init__(self, reader: RowReader, start: int, stop: int, is_sparse: bool) -> None:
        self._reader = reader
        self._start = start
        self._stop = stop
        self._is_sparse = is_sparse
        self._text = np.frombuffer(reader.source.text, np.uint8)[start:stop]
        if _KINDS[self._text[-1]] != _LINE_END:
            self._text = np.append(self._text, np.uint8(_LINE_FEED))

    def most_rows(self) -> int:
        """An upper bound on the number of rows, which is usually exact."""
        lines = _count_lines.run(len(self._text), self._text)
        if self._is_sparse:
            return lines
        shortest_row = 2 * len(self._reader.columns)
        return min(lines, len(self._text) // shortest_row + 1)

    def scan(self, destination: Floats) -> Scanned:
        """Run the kernel. `destination` has `most_rows` rows, and dense rows are written into it."""
        most_rows = len(destination)
        entries: Floats
        if self._is_sparse:
            entries = np.empty(len(self._text) // 4 + 1)  # an entry takes at least four bytes
            columns = np.empty(len(entries), dtype=np.int64)
        else:
            entries = destination.reshape(-1)
            columns = np.empty(0, dtype=np.int64)
        rows = _Rows(entries, np.ones(most_rows), np.zeros(most_rows + 1, dtype=np.int64), columns)
        words = self._room_for_words(most_rows, len(entries))
        grammar = _Grammar(self._text, _KINDS, self._reader.is_numeric.view(np.uint8), powers_of_ten())
        height = _scan.run(2 * len(self._text), grammar, words, rows)
        word_count, cell_count = words.counts
        return Scanned(rows, height, words.found[:word_count], words.cells[:cell_count])

    def finish(self, scanned: Scanned) -> ParsedRows:
        """Convert the words and put their values in place. If anything is amiss, the general reader reads the span."""
        values = None if scanned.height == _IRREGULAR else self._word_values(scanned.words)
        if values is None:
            return self._reader.read(self._start, self._stop)
        rows = scanned.rows
        height = scanned.height
        width = len(self._reader.columns)
        if len(values):
            _look_up.run(len(scanned.cells), values, scanned.cells, rows.entries)
        cells: Floats | SparseRows
        if self._is_sparse:
            end = rows.starts[height]
            cells = SparseRows(rows.starts[: height + 1], rows.columns[:end], rows.entries[:end], width)
        else:
            cells = rows.entries[: height * width].reshape(height, width)
        return ParsedRows(cells, rows.weights[:height], np.full(height, self._is_sparse))

    def _room_for_words(self, most_rows: int, most_cells: int) -> _Words:
        """Room for every cell that is not numeric, and for the few numbers that the kernel cannot convert."""
        text_cells = most_rows * int((~self._reader.is_numeric).sum())
        unusual_numbers = most_cells // 16 + 16
        most_words = min(most_cells, text_cells + unusual_numbers)
        return _Words(
            table=np.zeros(2 << most_words.bit_length(), dtype=np.int64),
            found=np.empty((most_words, 3), dtype=np.int64),
            cells=np.empty(most_words, dtype=np.int64),
            counts=np.zeros(2, dtype=np.int64),
        )

    def _word_values(self, words: Ints) -> Floats | None:
        """The value of each word. None if one is bad or infinite, since only the general reader knows its line."""
        columns = self._reader.columns
        text = self._reader.source.text
        offset = self._start
        values = []
        try:
            for column, start, stop in words.tolist():
                token = decoded(text[offset + start : offset + stop])
                values.append(columns[column].value(token))
        except Malformed:
            return None
        if any(map(math.isinf, values)):
            return None
        return np.array(values, dtype=np.float64)


@kernel
def _count_lines(text: Bytes) -> int:
    """Count the lines that are neither empty nor a comment. The loop has no branch, so that it is vectorised."""
    count = int(_opens_row(text[0]))
    before = text[:-1]
    after = text[1:]
    for at in range(len(after)):
        ends_line = (before[at] == _LINE_FEED) | (before[at] == _RETURN)
        count += ends_line & _opens_row(after[at])
    return int(count)


@inline
def _opens_row(byte: int) -> bool:
    return (byte != _LINE_FEED) & (byte != _RETURN) & (byte != _PERCENT)


@kernel
def _look_up(values: Floats, cells: Ints, entries: Floats) -> None:
    """In each of the cells, replace the number of a word with its value."""
    for cell in cells:
        word = int(entries[unsigned(cell)])
        entries[unsigned(cell)] = values[unsigned(word)]


@kernel
def _scan(grammar: _Grammar, words: _Words, rows: _Rows) -> int:
    """Read every row, and return their number or `_IRREGULAR`."""
    at = 0
    count = 0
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
    """Read a row's values. Like the other functions that read, return where the next token starts, or `_IRREGULAR`."""
    width = len(grammar.is_numeric)
    is_sparse = len(rows.columns) > 0
    cell = int(rows.starts[row])
    column = -1
    if is_sparse:
        if _kind(grammar, at) != _OPEN:
            return _IRREGULAR
        at = _past_blanks(grammar, at + 1)
    while (_kind(grammar, at) != _CLOSE) if is_sparse else (column + 1 < width):
        if is_sparse:
            index, at = _read_index(grammar, at)
            if not column < index < width or cell == len(rows.columns):
                return _IRREGULAR
            column = index
            rows.columns[unsigned(cell)] = column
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
    """The index of a sparse entry, or `_IRREGULAR`, and where its value starts."""
    index = 0
    at = start
    while at < start + 9 and _ZERO <= grammar.text[unsigned(at)] <= _ZERO + 9:
        index = 10 * index + int(grammar.text[unsigned(at)]) - _ZERO
        at += 1
    if _kind(grammar, at) != _BLANK:
        index = _IRREGULAR
    return index, _past_blanks(grammar, at)


@inline
def _read_weight(grammar: _Grammar, rows: _Rows, row: int, brace: int) -> int:
    weight, at = read_number(grammar.text, _past_blanks(grammar, brace + 1), grammar.powers)
    rows.weights[row] = weight
    at = _past_blanks(grammar, at)
    if weight != weight or _kind(grammar, at) != _CLOSE:
        return _IRREGULAR
    return _past_blanks(grammar, at + 1)


@inline
def _read_value(grammar: _Grammar, words: _Words, entries: Floats, cell: int, column: int, start: int) -> int:
    """Read a plain number or a `?` as its value, and any other token as a word."""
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
    """Where the bare or quoted word that starts here ends, or `_IRREGULAR`."""
    text = grammar.text
    at = start + 1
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
    """The number of this word of this column. A word that is not in the hash table yet is added."""
    last_slot = len(words.table) - 1
    code = column + 1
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
    words.found[number, 0] = column
    words.found[number, 1] = start
    words.found[number, 2] = stop
    words.table[slot] = number + 1
    words.counts[0] = number + 1
    return number


@inline
def _kind(grammar: _Grammar, at: int) -> int:
    return grammar.kinds[grammar.text[unsigned(at)]]


@inline
def _past_blanks(grammar: _Grammar, at: int) -> int:
    while _kind(grammar, at) == _BLANK:
        at += 1
    return at
