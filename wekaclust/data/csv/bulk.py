"""The cells of a large CSV file, through pyarrow. It takes only what Python's parser would read alike."""

import operator
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekaclust.arrays import Ints
from wekaclust.data.arrow import bytes_of, chunks_of, finite_doubles, from_texts, take_rows, to_bools
from wekaclust.data.csv.outline import Outline
from wekaclust.data.csv.records import SPACE
from wekaclust.data.table.classifying import column_of
from wekaclust.data.table.columns import Column, IdentifierColumn, NumberColumn
from wekaclust.data.table.numbers import COMMA, NOT_AVAILABLE, POINT, is_number, plain_numbers, shows_mark
from wekaclust.parallel import run_all, thread_count
from wekaclust.work import buffer_rows, spans

_QUOTE = ord('"')
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def parse(text: bytes, outline: Outline, undeclared: Collection[int]) -> list[Column] | None:
    """None hands the file to Python's parser, which also knows a fault's line.

    `undeclared` are the columns that no option or model gives another type than numeric.
    """
    separator = outline.separator
    start = outline.start
    stop = outline.stop
    has_quotes = text.find(b'"', start, stop) >= 0
    if has_quotes and not _is_well_quoted(text, start, stop, separator):
        return None
    if separator == SPACE or text.startswith(_BYTE_ORDER_MARK, start):  # pyarrow neither merges spaces nor keeps this
        return None
    read = partial(read_columns, memoryview(text)[start:stop], separator=separator, has_quotes=has_quotes)
    as_texts = cache(partial(read, [pa.string()] * len(outline.layout.names)))
    if columns := _as_sampled(read, as_texts, outline, undeclared):
        return columns
    texts = as_texts()
    if texts is None:
        return None
    empty = _empty_rows(texts)
    if len(empty):
        kept = np.delete(np.arange(len(texts[0])), empty)
        texts = [take_rows(column, kept) for column in texts]
    return run_all([partial(column_of, column, outline.dialect) for column in texts])


def _as_sampled(
    read: Callable[..., list[Any] | None], as_texts: Callable[[], Any], outline: Outline, undeclared: Collection[int]
) -> list[Column] | None:
    """Have pyarrow convert the fractions and code the labels that the first rows show. None if later rows differ."""
    dialect = outline.dialect
    width = len(outline.layout.names)
    rows = [row.cells for row in outline.layout.sample if len(row.cells) == width]
    if not rows or any(map(is_number, dialect.missing)):
        return None
    samples = [set(texts) for texts in zip(*rows, strict=True)]
    marks = [
        _mark_of_fractions(each - dialect.missing_numbers) if j in undeclared else "" for j, each in enumerate(samples)
    ]
    mark = POINT if POINT in marks else COMMA
    types = [
        pa.float64() if own == mark else _text_type(each, len(rows)) for own, each in zip(marks, samples, strict=True)
    ]
    # Only the words that the sample has, since a null does not tell which word it was.
    words = NOT_AVAILABLE.intersection(set().union(*compress(samples, [own == mark for own in marks])))
    arrays = read(types, markers=[*dialect.missing, *words], mark=mark)
    if arrays is None:
        return None

    def converted(place: int) -> Column | None:
        if marks[place] != mark:
            return column_of(arrays[place], dialect)
        values = finite_doubles(arrays[place])
        arrays[place] = None
        return None if values is None else NumberColumn(lambda: as_texts()[place], values, mark, words)

    columns = [each for each in run_all([partial(converted, place) for place in range(width)]) if each is not None]
    return columns if len(columns) == width and not _may_have_empty_rows(columns) else None


def _mark_of_fractions(texts: set[str]) -> str:
    """The decimal mark, if they are all plain numbers and leave no doubt of it."""
    for mark, other in ((POINT, COMMA), (COMMA, POINT)):
        with_points = [text.replace(other, "?").replace(mark, POINT) for text in texts]
        if plain_numbers(with_points) and shows_mark(texts, mark):
            return mark
    return ""


def _text_type(sample: set[str], row_count: int) -> Any:
    has_few_texts = len(sample) <= row_count // 2
    return pa.dictionary(pa.int32(), pa.string()) if has_few_texts else pa.string()


def _may_have_empty_rows(columns: list[Column]) -> bool:
    is_blank: Any = True
    for column in sorted(columns, key=lambda each: not isinstance(each, IdentifierColumn)):
        if isinstance(column, IdentifierColumn):
            return False
        is_blank &= np.isnan(column.values) if isinstance(column, NumberColumn) else column.rows_with(operator.not_)
        if not is_blank.any():
            return False
    return True


def read_columns(
    text: memoryview,
    types: Sequence[Any],
    separator: str,
    has_quotes: bool,
    markers: Sequence[str] = (),
    mark: str = POINT,
    **quoting: str,
) -> list[Any] | None:
    """None if a row has another width, or a cell does not fit its type."""
    names = list(map(str, range(len(types))))
    # Each block costs memory for every column, so wide rows get larger blocks.
    block_size = buffer_rows(1) * min(1 + len(types) // 100, 64)
    column_types = dict(zip(names, types, strict=True))
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=thread_count() > 1, block_size=block_size),
            csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, **quoting),
            csv.ConvertOptions(column_types=column_types, null_values=markers, decimal_point=mark),
        ).columns
    except pa.ArrowException:
        return None


def _is_well_quoted(text: bytes, start: int, stop: int, separator: str) -> bool:
    """Whether every double quote opens a value, closes one, or is doubled inside one. pyarrow does not check."""
    content = np.frombuffer(text, np.uint8)[start:stop]
    may_touch = np.zeros(256, dtype=bool)
    may_touch[list(f'{separator}"\r\n'.encode())] = True
    is_inside = 0
    for span in spans(len(content), buffer_rows(1)):
        quotes = span.start + np.flatnonzero(content[span] == _QUOTE)
        # At either end of the text, clipping gives the quote itself, which passes.
        before_opening = content.take(quotes[is_inside::2] - 1, mode="clip")
        after_closing = content.take(quotes[1 - is_inside :: 2] + 1, mode="clip")
        if not may_touch[before_opening].all() or not may_touch[after_closing].all():
            return False
        is_inside = (is_inside + len(quotes)) % 2
    return not is_inside


def _empty_rows(columns: list[Any]) -> Ints:
    """Those with nothing but spaces. Most files are cleared by a look at one column's first bytes."""
    if any(map(_starts_with_ascii_text, columns[:10])):
        return np.zeros(0, dtype=np.int64)
    import pyarrow.compute as pc

    rows = np.arange(len(columns[0]))
    for column in columns:
        cells = take_rows(column, rows)
        blanks = [text for text in cells.unique().to_pylist() if not text.strip()]
        rows = rows[to_bools(pc.is_in(cells, from_texts(blanks)))]
        if not len(rows):
            break
    return rows


def _starts_with_ascii_text(column: Any) -> bool:
    for chunk in chunks_of(column):
        offsets, content = bytes_of(chunk)
        if not np.diff(offsets).all() or content.take(offsets[:-1]).view(np.int8).min() <= ord(" "):
            return False
    return True
