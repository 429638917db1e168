"""The general reader of ARFF rows: dense or sparse, weighted or not, however they are spaced."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.compat.numbers import parse_double
from wekaclust.data.arff.header import full_width_hint, weight_in_braces
from wekaclust.data.arff.tokens import CLOSE, MISSING, OPEN, text_of, token_lines
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, RELATIONAL, Attribute, Dataset
from wekaclust.data.source import Malformed, Source
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError, shown, suggestion

_PLAIN_NUMBER_CHARACTERS = b"0123456789+-.eE?"


class ParsedRows(NamedTuple):
    """Some consecutive rows of a file."""

    cells: Floats | SparseRows
    weights: Floats
    written_sparse: Bools


class ColumnParser:
    """Turns one attribute's tokens into values, and collects its strings."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self._indices = {label: index for index, label in enumerate(attribute.labels)}
        self._by_token = {MISSING: math.nan}

    def value(self, token: str) -> float:
        value = self._by_token.get(token)
        if value is None:
            value = self._convert(token)
            if self.attribute.kind != NUMERIC:
                self._by_token[token] = value
        return value

    def finished(self, may_be_omitted: bool) -> Attribute:
        """The attribute, with the strings that were collected as its labels."""
        if self.attribute.kind in (NUMERIC, DATE, NOMINAL):
            return self.attribute
        labels = tuple(self._indices)
        if may_be_omitted and not labels:
            labels = ("",)  # a string that a sparse row omits is the first one, so there has to be one
        return self.attribute._replace(labels=labels)

    def _convert(self, token: str) -> float:
        name = shown(self.attribute.name)
        kind = self.attribute.kind
        if token in (OPEN, CLOSE):
            raise Malformed(f"a brace stands where the value of {name} belongs. Put text with a brace in quotes.")
        text = text_of(token)
        if kind == NUMERIC:
            try:
                return parse_double(text)
            except ValueError:
                hint = full_width_hint([token]) or " Write a missing value as ?."
                raise Malformed(f"{name} is numeric, but {shown(text)} is not a number.{hint}") from None
        if kind == DATE:
            from wekaclust.compat.dates import date_format

            pattern = self.attribute.pattern
            try:
                return date_format(pattern).parse(text)
            except ValueError:
                raise Malformed(f"{shown(text)} is not a date of {name}, whose pattern is {pattern}.") from None
        if kind == NOMINAL and text not in self._indices:
            hint = (
                full_width_hint([token])
                or suggestion(text, self.attribute.labels[:1000])
                or " Add it to the @attribute line."
            )
            raise Malformed(f"{shown(text)} is not a label of {name}.{hint}")
        if kind == RELATIONAL:
            text = self._relational_text(text)
        return self._indices.setdefault(text, len(self._indices))

    def _relational_text(self, text: str) -> str:
        """Read the rows inside a relational value, and return them as Weka writes them."""
        from wekaclust.data.arff.writer import row_texts

        source = Source(f"the value of {shown(self.attribute.name)}", text.encode())
        reader = RowReader(source, self.attribute.children)
        try:
            rows = reader.read(0, len(source.text))
            return "\n".join(row_texts(reader.dataset("", [rows])))
        except DataError as fault:
            raise Malformed(f"in {fault}") from None


class RowReader:
    """Reads spans of a file, which must come in file order because strings are numbered as they appear."""

    def __init__(self, source: Source, attributes: Sequence[Attribute]) -> None:
        self.source = source
        self.columns = [ColumnParser(attribute) for attribute in attributes]
        self.is_numeric = np.array([attribute.kind == NUMERIC for attribute in attributes], dtype=bool)

    def read(self, start: int, stop: int) -> ParsedRows:
        """Read the rows between two offsets. All tokens are gathered first, so that numbers convert at once."""
        width = len(self.columns)
        every_column = list(range(width))
        weights: list[float] = []
        written_sparse: list[bool] = []
        offsets: list[int] = []  # of each row in the file
        starts = [0]  # of each row in `tokens`
        tokens: list[str] = []
        columns: list[int] = []  # of each token
        for offset, line in token_lines(self.source.text, start, stop):
            is_sparse = line[0] == OPEN
            weight = 1.0
            try:
                if is_sparse:
                    indices, line, weight = self._split_sparse(line)
                elif len(line) != width or line[-1] == CLOSE:
                    line, weight = self._split_weighted(line)
            except Malformed as fault:
                # A bad value in an earlier row is to be reported first.
                self._values(tokens, np.array(columns, dtype=np.int64), starts, offsets)
                raise self.source.error(offset, str(fault)) from None
            columns += indices if is_sparse else every_column
            tokens += line
            offsets.append(offset)
            weights.append(weight)
            written_sparse.append(is_sparse)
            starts.append(len(tokens))
        column_array = np.array(columns, dtype=np.int64)
        values = self._values(tokens, column_array, starts, offsets)
        if any(written_sparse):
            cells: Floats | SparseRows = SparseRows(np.array(starts), column_array, values, width)
        else:
            cells = values.reshape(len(offsets), width)
        return ParsedRows(cells, np.array(weights, dtype=np.float64), np.array(written_sparse, dtype=bool))

    def dataset(self, relation: str, parts: Sequence[ParsedRows]) -> Dataset:
        """Join the rows of all spans. They are stored as sparse rows if any was written as one."""
        written_sparse = np.concatenate([part.written_sparse for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        has_sparse_rows = bool(written_sparse.any())
        attributes = tuple(column.finished(has_sparse_rows) for column in self.columns)
        cells: list[Any] = [part.cells for part in parts]
        if not has_sparse_rows:
            return Dataset(relation, attributes, _stacked(cells), weights)
        rows = [each if isinstance(each, SparseRows) else SparseRows.from_dense(each) for each in cells]
        return Dataset(relation, attributes, SparseRows.stack(rows), weights, written_sparse)

    def _split_weighted(self, line: list[str]) -> tuple[list[str], float]:
        """The value tokens and the weight of a dense row."""
        width = len(self.columns)
        count = line.index(OPEN) if OPEN in line else len(line)
        if count == width:
            return line[:width], _row_weight(line[width:])
        hint = full_width_hint(line)
        if not hint:
            hint = " Put text with a space or an apostrophe in quotes." if count > width else " Write ? for a gap."
        noun = "value" if count == 1 else "values"
        raise Malformed(f"the row has {count} {noun} for {width} attributes.{hint}")

    def _split_sparse(self, line: list[str]) -> tuple[list[int], list[str], float]:
        """The indices, the value tokens and the weight of a sparse row."""
        if CLOSE not in line:
            raise Malformed("a sparse row needs a closing } on the same line.")
        end = line.index(CLOSE)
        words = line[1:end:2]
        if end % 2 == 0 or not _look_like_indices(words):
            raise Malformed("a sparse row is pairs of an index and a value, such as {0 1.5, 3 red}.")
        try:
            indices = list(map(int, words))
        except ValueError:  # more digits than Python converts
            indices = [len(self.columns)]
        if sorted(set(indices)) != indices:
            raise Malformed("the indices of a sparse row must increase.")
        if indices and indices[-1] >= len(self.columns):
            raise Malformed(f"a sparse index is too large: they run from 0 to {len(self.columns) - 1}.")
        return indices, line[2:end:2], _row_weight(line[end + 1 :])

    def _values(self, tokens: list[str], columns: Ints, starts: list[int], offsets: list[int]) -> Floats:
        """Convert the tokens, and record where each attribute first has an infinite value."""
        values = np.empty(len(tokens))
        is_number = self.is_numeric[columns]
        pending = np.arange(len(tokens))
        numbers = _plain_numbers(list(compress(tokens, is_number.tolist())))
        if numbers is not None:
            values[is_number] = numbers
            pending = pending[~is_number]

        def offset_of(place: int) -> int:
            return offsets[np.searchsorted(starts, place, side="right") - 1]

        for place, column in zip(pending.tolist(), columns[pending].tolist(), strict=True):
            try:
                values[place] = self.columns[column].value(tokens[place])
            except Malformed as fault:
                raise self.source.error(offset_of(place), str(fault)) from None
        for place in np.flatnonzero(np.isinf(values)).tolist():
            owner = self.columns[columns[place]]
            if not owner.attribute.infinite_at:
                owner.attribute = owner.attribute._replace(infinite_at=self.source.place(offset_of(place)))
        return values


def _look_like_indices(words: list[str]) -> bool:
    """Whether the words are all digits, and not absurdly long. They are tested together, which is faster."""
    if not words:
        return True
    digits = "".join(words)
    return digits.isascii() and digits.isdigit() and len(digits) <= 12 * len(words)


def _stacked(parts: list[Floats]) -> Floats:
    """The parts as one matrix. Those of the bulk reader usually fill one already, and then nothing is copied."""
    whole = parts[0].base
    is_shared = all(part.base is whole for part in parts)
    shape = (sum(map(len, parts)), parts[0].shape[1])
    if isinstance(whole, np.ndarray) and is_shared and whole.shape == shape:
        return whole
    return np.concatenate(parts)


def _row_weight(tokens: list[str]) -> float:
    if not tokens:
        return 1.0
    weight = weight_in_braces(tokens)
    if len(tokens) > 3:
        raise Malformed(f"{shown(tokens[3])} follows the row's weight. A row must have a line to itself.")
    return weight


def _plain_numbers(tokens: list[str]) -> list[float] | None:
    """Convert all the tokens at once, or return None unless they keep to the syntax that Python and Java share."""
    characters = "".join(tokens)
    if not characters.isascii() or characters.encode().translate(None, _PLAIN_NUMBER_CHARACTERS):
        return None
    if MISSING in characters:
        tokens = ["nan" if token == MISSING else token for token in tokens]
    try:
        return list(map(float, tokens))
    except ValueError:
        return None
