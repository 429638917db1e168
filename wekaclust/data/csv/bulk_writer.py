"""The lines of a large table whose cells are kept as they were read, joined by pyarrow."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekaclust.arrays import Floats, Ints
from wekaclust.data.arrow import bytes_of, chunks_of, distinct_texts, from_bytes, from_texts, holds_any, take_rows
from wekaclust.data.as_read import is_arrow
from wekaclust.data.cell_text import DenseWriter, Style, cell_text, pieces
from wekaclust.data.csv.records import NEEDS_QUOTES
from wekaclust.data.dataset import NUMERIC, Attribute, Dataset
from wekaclust.data.original_text import texts_of
from wekaclust.data.table.text import FORMULA_STARTS, GUARD
from wekaclust.work import share_out

_OPERATIONS_PER_CELL = 20
_MOST_WHOLE_NUMBERS = 1 << 16
_IS_SPECIAL = np.isin(np.arange(256), list(NEEDS_QUOTES.encode()))
# A formula may stand after spaces, and these bytes start all of Unicode's.
_MAY_START_FORMULA = np.isin(np.arange(256), [*range(33), *map(ord, (*FORMULA_STARTS, GUARD)), 0xC2, 0xE1, 0xE2, 0xE3])


def bulk_lines(data: Dataset, style: Style, write_cell: Callable[[str], str]) -> Iterator[bytes]:
    def task_for(piece: Dataset, rows: slice) -> Callable[[], bytes]:
        return partial(_lines, piece.span(rows.start, rows.stop), style, write_cell)

    for piece in pieces(data):
        yield from share_out(len(piece), _OPERATIONS_PER_CELL * len(data.attributes), partial(task_for, piece))


def _lines(data: Dataset, style: Style, write_cell: Callable[[str], str]) -> bytes:
    originals = data.originals()
    columns = []

    def is_number(column: int) -> bool:
        return data.attributes[column].kind == NUMERIC and data.names[column] not in originals.columns

    for are_numbers, run in groupby(range(len(data.attributes)), is_number):
        if are_numbers:
            columns.append(_number_texts(data.select(list(run)), style))
            continue
        for column in run:
            if (cells := originals.columns.get(data.names[column])) is None:
                columns.append(_value_texts(data.attributes[column], data.values[:, column], style))
            else:
                texts = texts_of(cells, originals.format)
                columns.append(_written(texts if is_arrow(texts) else from_texts(texts), write_cell))
    separator, line_end, nothing = from_texts([style.separator, "\n", ""])
    columns[-1] = pc.binary_join_element_wise(columns[-1], nothing, line_end)
    lines = pc.binary_join_element_wise(*(column.cast(pa.string()) for column in columns), separator)
    return b"".join(bytes_of(chunk)[1].data for chunk in chunks_of(lines))


def _number_texts(numbers: Dataset, style: Style) -> Any:
    """For each row, its values of these columns with separators between."""
    if len(numbers.attributes) == 1 and _are_small_counts(numbers.values[:, 0]):  # as the clusters are
        counts = np.nan_to_num(numbers.values[:, 0], nan=-1).astype(np.int64)
        return take_rows(from_texts([style.missing, *map(str, range(counts.max() + 1))]), counts + 1)
    lines = DenseWriter(numbers.attributes, style).lines(numbers.values)
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    return from_bytes(np.concatenate([[0], ends - np.arange(len(ends))]), lines.replace(b"\n", b""))


def _are_small_counts(values: Floats) -> bool:
    is_count = ~np.signbit(values) & (values < _MOST_WHOLE_NUMBERS) & (values == np.floor(values))
    return bool((is_count | np.isnan(values)).all())


def _value_texts(attribute: Attribute, values: Floats, style: Style) -> Any:
    distinct, places = np.unique(values, return_inverse=True)
    return take_rows(from_texts([cell_text(attribute, value, style) for value in distinct.tolist()]), places)


def _written(texts: Any, write_cell: Callable[[str], str]) -> Any:
    """Only the cells that may need quotes or a guard go through Python."""
    chunks = []
    for chunk in chunks_of(texts.cast(pa.string())):
        rows = _doubtful_rows(chunk)
        if len(rows):
            distinct, codes = distinct_texts(take_rows(chunk, rows))
            places = np.arange(len(chunk))
            places[rows] = len(chunk) + codes
            chunk = take_rows(pa.concat_arrays([chunk, from_texts(list(map(write_cell, distinct)))]), places)
        chunks.append(chunk)
    return pa.chunked_array(chunks, pa.string())


def _doubtful_rows(texts: Any) -> Ints:
    offsets, content = bytes_of(texts)
    if not len(content):
        return np.zeros(0, dtype=np.int64)
    is_doubtful = _MAY_START_FORMULA.take(content.take(offsets[:-1], mode="clip"))
    if is_doubtful.any() and _are_plain_numbers(texts):
        return np.zeros(0, dtype=np.int64)
    if holds_any(texts, NEEDS_QUOTES.encode()):
        is_doubtful[offsets.searchsorted(np.flatnonzero(_IS_SPECIAL.take(content)), side="right") - 1] = True
    return np.flatnonzero(is_doubtful)


def _are_plain_numbers(texts: Any) -> bool:
    """Digits and points, with a minus in front at most. A spreadsheet can run nothing in them."""
    offsets, content = bytes_of(texts)
    others = content.tobytes().translate(None, b"0123456789.")
    starts = offsets[:-1][np.diff(offsets) > 0]
    return len(others) == np.count_nonzero(content.take(starts) == ord("-"))
