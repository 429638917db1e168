"""Leaving out the rows of a table that are not data: repeated headers, and rows that sum up others."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NUMERIC
from wekaclust.data.table import summaries
from wekaclust.data.table.columns import IdentifierColumn, NumberColumn, as_text, text_at
from wekaclust.data.table.layout import ALL_ROWS_ADVICE
from wekaclust.data.table.numbers import POINT, is_number
from wekaclust.data.table.requests import ColumnRequest
from wekaclust.data.table.text_table import TextTable
from wekaclust.errors import shown
from wekaclust.progress import note

_ROWS_COMPARED = 50


def without_repeated_header(table: TextTable) -> TextTable:
    """As where files were joined, or a report starts a new page."""
    named = list(zip(table.names, table.columns, strict=True))
    if not table.has_header or all(is_number(name) or not name for name in table.names):
        return table
    if any(isinstance(column, NumberColumn) and name and not is_number(name) for name, column in named):
        return table
    if len(named) == 1 and not as_text(named[0][1], table.dialect).seems_numeric:
        return table
    is_header = np.ones(table.height, dtype=bool)
    for name, column in sorted(named, key=lambda pair: isinstance(pair[1], IdentifierColumn)):
        spellings = (name, f"\ufeff{name}", f'\ufeff"{name}"')  # a joined file may have kept its byte-order mark
        is_header &= as_text(column, table.dialect).rows_with(spellings.__contains__)
        if not is_header.any():
            return table
    note(f"{table.name}: rows that repeat the header are left out.")
    return table.without_rows(np.flatnonzero(is_header))


def without_summaries(table: TextTable, requests: Sequence[ColumnRequest], marks: Sequence[str]) -> TextTable:
    """`marks` are those of the first columns, which are all that is looked at."""
    numbers: list[Floats] = []
    for column, request, mark in zip(table.columns, requests, marks, strict=False):
        if request.declared and request.declared.kind != NUMERIC:
            continue
        if isinstance(column, NumberColumn):
            numbers.append(column.values)
        elif column.seems_numeric:
            numbers.append(column.numbers(mark or POINT).take(column.codes))
    rows = summaries.summary_rows(numbers, partial(_threshold, table))
    if rows:
        label = next((text for text in _texts(table, rows[0]) if text and not is_number(text)), "")
        which = f"row {rows[0] + 1:,} of {table.height:,}" + (f" ({shown(label)})" if label else "")
        verb = "sums up other rows and is" if len(rows) == 1 else f"and {len(rows) - 1} more sum up other rows and are"
        note(f"{table.name}: {which} {verb} left out. {ALL_ROWS_ADVICE}")
    return table.without_rows(rows)


def _texts(table: TextTable, row: int) -> list[str]:
    return [text_at(column, row, table.dialect) for column in table.columns[: summaries.MOST_COLUMNS]]


def _threshold(table: TextTable, row: int) -> float:
    """How little of a coincidence will do, given the row's other cells."""
    own = _texts(table, row)
    if any(summaries.SUMMARY_WORD.search(text) for text in own if len(text) < 40):
        return summaries.NAMED
    middle = table.height // 2
    compared = range(max(0, middle - _ROWS_COMPARED // 2), min(table.height, middle + _ROWS_COMPARED // 2))
    others = [_texts(table, other) for other in compared if other != row]
    for text, usual in zip(own, zip(*others, strict=True), strict=True):
        is_odd_blank = not text and sum(map(bool, usual)) > 0.8 * len(usual)
        is_odd_word = text not in table.dialect.missing_numbers and not is_number(text)
        if is_odd_blank or (is_odd_word and sum(map(is_number, usual)) > 0.8 * len(usual)):
            return summaries.ODD_CELLS
    return summaries.UNMARKED
