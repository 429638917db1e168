"""Cuts a CSV file into columns of text, through one of two parsers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from wekaclust.data.as_read import Cells
from wekaclust.data.csv.outline import Outline, find_outline
from wekaclust.data.csv.records import QUOTE_ADVICE, records, rejoined
from wekaclust.data.dataset import NUMERIC
from wekaclust.data.format import Format
from wekaclust.data.formats import CSV
from wekaclust.data.source import Source
from wekaclust.data.table.classifying import column_of
from wekaclust.data.table.columns import Column, IdentifierColumn, NumberColumn, TextColumn
from wekaclust.data.table.layout import Record
from wekaclust.data.table.numbers import COMMA, is_number
from wekaclust.data.table.requests import column_requests
from wekaclust.data.table.text_table import TextTable
from wekaclust.errors import DataError
from wekaclust.memory import SPARK_ADVICE, require_memory
from wekaclust.progress import stage

BULK_BYTES = 500_000  # below this, importing pyarrow costs more than it saves
BULK_BYTES_PER_COLUMN = 2000  # pyarrow keeps several kilobytes for a column, however short
_MEMORY_PER_BYTE = 16  # when every cell is a Python string
_BULK_MEMORY_PER_BYTE = 4


def read_csv(source: Source, form: Format) -> TextTable:
    with stage(f"Reading {source.name}"):
        outline = find_outline(source, form)
        dialect = outline.dialect
        layout = outline.layout
        columns = _bulk_columns(source, outline, form)
        if columns is None:
            columns = [column_of(cells, dialect) for cells in _plain_cells(source, outline)]
    table = TextTable(
        name=source.name,
        format=CSV,
        names=layout.names,
        header=outline.header,
        columns=columns,
        dialect=dialect,
        place=partial(_place, source, outline),
        separator=outline.separator if len(columns) > 1 else "",
        has_header=layout.header_line is not None,
        implies_point=outline.separator == COMMA or len(columns) == 1,
        sample=[row.cells for row in layout.sample],
    )
    if b'"' in source.text:
        _refuse_swallowed_rows(table, outline.separator)
    return table


def _bulk_columns(source: Source, outline: Outline, form: Format) -> list[Column] | None:
    size = outline.stop - outline.start
    if size <= max(BULK_BYTES, BULK_BYTES_PER_COLUMN * len(outline.layout.names)):
        return None
    from wekaclust.data.csv import bulk

    require_memory(_BULK_MEMORY_PER_BYTE * size, f"reading {source.name}", SPARK_ADVICE)
    requests = enumerate(column_requests(outline.layout.names, form))
    undeclared = {place for place, each in requests if not each.declared or each.declared.kind == NUMERIC}
    return bulk.parse(source.text, outline, undeclared)


def _plain_cells(source: Source, outline: Outline) -> Sequence[Cells]:
    require_memory(_MEMORY_PER_BYTE * len(source.text), f"reading {source.name}", SPARK_ADVICE)
    rows = [row.cells for row in _rows(source, outline)]
    width = len(outline.layout.names)
    return list(islice(zip(*rows, strict=False), width)) if rows else [()] * width


def _rows(source: Source, outline: Outline) -> Iterator[Record]:
    separator = outline.separator
    layout = outline.layout
    width = len(layout.names)
    for row in records(source._replace(text=source.text[: outline.stop]), separator):
        if row.line < layout.first_line or not layout.sample:
            continue
        if len(row.cells) > width and outline.dialect.single_quotes:
            joined = rejoined(row.cells, separator)
            row = row._replace(cells=joined if len(joined) >= width else row.cells)
        count = len(row.cells)
        if count != width and (count < width or any(map(str.strip, row.cells[width:]))):
            fix = "Quote a value that holds" if count > width else "Even an empty cell needs its"
            cause = f"the row has {count} value{'s' if count > 1 else ''} for {width} column{'s' if width > 1 else ''}"
            place = f"{source.name}, line {row.line}"
            raise DataError(f"{place}: {cause}. {fix} {separator!r}, or name another --separator.")
        yield row


def _place(source: Source, outline: Outline, row: int) -> str:
    """Only a message needs a row's line, so the file is parsed again up to it."""
    return f"{source.name}, line {next(islice(_rows(source, outline), row, None)).line}"


def _refuse_swallowed_rows(table: TextTable, separator: str) -> None:
    """Two stray quotes in one column, such as ditto marks, are valid CSV: one cell that holds the rows between."""
    numeric = [
        place for place, column in enumerate(table.columns) if isinstance(column, NumberColumn) or column.seems_numeric
    ]
    for place, column in enumerate(table.columns):
        if not numeric or not isinstance(column, TextColumn) or not _may_span_lines(column):
            continue
        for code, text in enumerate(column.texts):
            if separator in text and _holds_rows(text, place, table, numeric, separator):
                row = int((column.codes == code).argmax())
                raise DataError(f"{table.place(row)}: a double quote is out of place. {QUOTE_ADVICE}")


def _may_span_lines(column: TextColumn) -> bool:
    """A look at an identifier's bytes spares making a string of each."""
    if not isinstance(column, IdentifierColumn):
        return True
    from wekaclust.data.arrow import holds_any

    return holds_any(column.cells, b"\r\n")


def _holds_rows(text: str, column: int, table: TextTable, numeric: list[int], separator: str) -> bool:
    """Whether the lines of a cell in this column line up with the table, and have numbers where it has."""
    if "\n" not in text and "\r" not in text:
        return False
    width = len(table.columns)
    padded = separator * column + text + separator * (width - 1 - column)
    rows = [line.split(separator) for line in padded.splitlines() if line]
    if len(rows) < 2 or any(len(cells) != width for cells in rows):
        return False
    found = [cells[place].strip() for cells in rows for place in numeric if place != column]
    present = [text for text in found if text not in table.dialect.missing_numbers]
    return bool(present) and all(map(is_number, present))
