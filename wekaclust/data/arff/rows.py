"""The general reader of ARFF rows: dense or sparse, weighted or not, however they are spaced."""

import math
from collections.abc import Sequence
from contextlib import suppress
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


class Block(NamedTuple):
    """Some consecutive rows of a file."""

    cells: Floats | SparseRows
    weights: Floats
    written_sparse: Bools


class Column:
    """Turns one attribute's tokens into values, and collects its strings."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self._indices = {label: index for index, label in enumerate(attribute.labels)}
        self._by_token = {MISSING: math.nan}

    def value(self, token: str) -> float:
        if (value := self._by_token.get(token)) is None:
            value = self._convert(token)
            if self.attribute.kind != NUMERIC:
                self._by_token[token] = value
        return value

    def finished(self, may_be_omitted: bool) -> Attribute:
        """With its strings. A string that a sparse row omits is the first one, so there has to be one."""
        if self.attribute.kind in (NUMERIC, DATE, NOMINAL):
            return self.attribute
        return self.attribute._replace(labels=tuple(self._indices) or ("",) * may_be_omitted)

    def _convert(self, token: str) -> float:
        name, kind = shown(self.attribute.name), self.attribute.kind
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

            try:
                return date_format(pattern := self.attribute.pattern).parse(text)
            except ValueError:
                raise Malformed(f"{shown(text)} is not a date of {name}, whose pattern is {pattern}.") from None
        if kind == NOMINAL and text not in self._indices:
            hint = full_width_hint([token]) or suggestion(text, self.attribute.labels[:1000])
            raise Malformed(f"{shown(text)} is not a label of {name}.{hint or ' Add it to the @attribute line.'}")
        return self._indices.setdefault(self._bag(text) if kind == RELATIONAL else text, len(self._indices))

    def _bag(self, text: str) -> str:
        """A relational value is kept as the text that Weka writes for its rows."""
        from wekaclust.data.arff.writer import row_texts

        reader = RowReader(Source(f"the value of {shown(self.attribute.name)}", text.encode()), self.attribute.children)
        try:
            return "\n".join(row_texts(reader.dataset("", [reader.read(0, len(reader.source.text))])))
        except DataError as fault:
            raise Malformed(f"in {fault}") from None


class RowReader:
    """Reads spans of a file, which must come in file order because strings are numbered as they appear."""

    def __init__(self, source: Source, attributes: Sequence[Attribute]) -> None:
        self.source = source
        self.columns = [Column(attribute) for attribute in attributes]
        self.is_numeric = np.array([attribute.kind == NUMERIC for attribute in attributes], dtype=bool)

    def read(self, start: int, stop: int) -> Block:
        width = len(self.columns)
        every_column = list(range(width))
        weights, written_sparse, starts = [], [], [0]
        offsets: list[int] = []
        columns: list[int] = []
        tokens: list[str] = []
        for offset, line in token_lines(self.source.text, start, stop):
            is_sparse, weight = line[0] == OPEN, 1.0
            try:
                if is_sparse:
                    indices, line, weight = self._split_sparse(line)
                elif len(line) != width or line[-1] == CLOSE:
                    line, weight = self._split_weighted(line)
            except Malformed as fault:
                self._values(tokens, np.array(columns, dtype=np.int64), starts, offsets)  # an earlier fault goes first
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
        return Block(cells, np.array(weights, dtype=np.float64), np.array(written_sparse, dtype=bool))

    def dataset(self, relation: str, blocks: Sequence[Block]) -> Dataset:
        written_sparse = np.concatenate([block.written_sparse for block in blocks])
        weights = np.concatenate([block.weights for block in blocks])
        attributes = tuple(column.finished(bool(written_sparse.any())) for column in self.columns)
        parts: list[Any] = [block.cells for block in blocks]
        if not written_sparse.any():
            return Dataset(relation, attributes, _stacked(parts), weights)
        rows = [part if isinstance(part, SparseRows) else SparseRows.from_dense(part) for part in parts]
        return Dataset(relation, attributes, SparseRows.stack(rows), weights, written_sparse)

    def _split_weighted(self, line: list[str]) -> tuple[list[str], float]:
        width = len(self.columns)
        count = line.index(OPEN) if OPEN in line else len(line)
        if count == width:
            return line[:width], _row_weight(line[width:])
        if not (hint := full_width_hint(line)):
            hint = " Put text with a space or an apostrophe in quotes." if count > width else " Write ? for a gap."
        raise Malformed(f"the row has {count} value{'s' * (count != 1)} for {width} attributes.{hint}")

    def _split_sparse(self, line: list[str]) -> tuple[list[int], list[str], float]:
        if CLOSE not in line:
            raise Malformed("a sparse row needs a closing } on the same line.")
        end = line.index(CLOSE)
        words, digits = line[1:end:2], "".join(line[1:end:2])
        if end % 2 == 0 or not digits.isascii() or (words and not digits.isdigit()) or len(digits) > 12 * len(words):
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
        values = np.empty(len(tokens))
        is_number = self.is_numeric[columns]
        pending = np.arange(len(tokens))
        if (numbers := _plain_numbers(list(compress(tokens, is_number.tolist())))) is not None:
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
            if not (holder := self.columns[columns[place]]).attribute.infinite_at:
                holder.attribute = holder.attribute._replace(infinite_at=self.source.place(offset_of(place)))
        return values


def _stacked(parts: list[Floats]) -> Floats:
    """The bulk reader's parts usually fill one array already."""
    whole = parts[0].base
    is_shared = all(part.base is whole for part in parts)
    if isinstance(whole, np.ndarray) and is_shared and whole.shape == (sum(map(len, parts)), parts[0].shape[1]):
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
    """All at once, if they keep to the syntax that Python and Java share."""
    characters = "".join(tokens)
    if characters.isascii() and not characters.encode().translate(None, _PLAIN_NUMBER_CHARACTERS):
        if MISSING in characters:
            tokens = ["nan" if token == MISSING else token for token in tokens]
        with suppress(ValueError):
            return list(map(float, tokens))
    return None
