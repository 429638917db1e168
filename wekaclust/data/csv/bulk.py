"""The cells of a large CSV file, through pyarrow. It takes only what Python's parser would read alike."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wekaclust.arrays import Ints
from wekaclust.data.arrow import bytes_of, chunks_of, from_texts, take_rows, to_bools
from wekaclust.data.csv.outline import Outline
from wekaclust.data.csv.records import SPACE
from wekaclust.parallel import thread_count

BLOCK_BYTES = 1 << 20
_QUOTE = ord('"')
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def parse(text: bytes, outline: Outline) -> list[Any] | None:
    """A column of texts for each name. None hands the file to Python's parser, which also knows a fault's line."""
    separator, start, stop = outline.separator, outline.start, outline.stop
    has_quotes = text.find(b'"', start, stop) >= 0
    if has_quotes and not _is_well_quoted(text, start, stop, separator):
        return None
    if separator == SPACE or text.startswith(_BYTE_ORDER_MARK, start):  # pyarrow neither merges spaces nor keeps this
        return None
    columns = read_texts(memoryview(text)[start:stop], len(outline.layout.names), separator, has_quotes)
    if columns is None:
        return None
    if not len(empty := _empty_rows(columns)):
        return columns
    kept = np.delete(np.arange(len(columns[0])), empty)
    return [take_rows(column, kept) for column in columns]


def read_texts(text: memoryview, width: int, separator: str, has_quotes: bool, **quoting: str) -> list[Any] | None:
    """None if a row has another width."""
    names = list(map(str, range(width)))
    # Each block costs memory for every column, so wide rows get larger blocks.
    block_size = BLOCK_BYTES * min(1 + width // 100, 64)
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=thread_count() > 1, block_size=block_size),
            csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, **quoting),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowException:
        return None


def _is_well_quoted(text: bytes, start: int, stop: int, separator: str) -> bool:
    """Whether every double quote opens a value, closes one, or is doubled inside one. pyarrow does not check."""
    content = np.frombuffer(text, np.uint8)[start:stop]
    may_touch = np.zeros(256, dtype=bool)
    may_touch[list(f'{separator}"\r\n'.encode())] = True
    is_inside = 0
    for first in range(0, len(content), BLOCK_BYTES):
        quotes = first + np.flatnonzero(content[first : first + BLOCK_BYTES] == _QUOTE)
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
