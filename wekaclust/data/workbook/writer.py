"""Writes a table as an Excel workbook. A cell is a number only if that loses nothing, and text is never a formula."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO, NamedTuple

import xlsxwriter

from wekaclust.data.cell_text import PLAIN_STYLE, cell_text, pieces
from wekaclust.data.dataset import DATE, NUMERIC, Attribute, Dataset
from wekaclust.data.formats import CSV, PARQUET, WORKBOOK
from wekaclust.data.original_text import listed_texts, worksheet_text
from wekaclust.errors import DataError, shown

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767
_DIGITS_SHOWN = 15  # Excel keeps no more of a number that is edited
_FIRST_DATE = datetime.datetime(1900, 3, 1)  # before it, Excel's calendar is wrong or absent
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_NARROWEST = 9
_WIDEST = 40
_ADVICE = "Save as .csv or .parquet."


class _Number(NamedTuple):
    value: float
    shown_as: str  # a number format that keeps the zeros at the end


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some doubles need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns"
        raise DataError(f"a worksheet holds {limit}, and the table has {rows:,} and {columns:,}. {_ADVICE}")


def write_workbook(data: Dataset, file: BinaryIO) -> None:
    check_size(len(data), len(data.attributes))
    # In constant memory, each row goes to a temporary file as soon as the next one starts.
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # so that equal tables give equal files
        sheet = book.add_worksheet("clusters")
        number_format = cache(lambda pattern: book.add_format({"num_format": pattern}))
        header = [data.originals().header.get(name, name) for name in data.names]
        bold = book.add_format({"bold": True})
        for column, name in enumerate(header):
            _write_text(sheet, 0, column, name, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(data), len(header) - 1)
        widths = [len(name) + 4 for name in header]  # with room for the filter's button
        for row, cells in enumerate(_rows(data), 1):
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell, number_format)
                if row <= 100:
                    text = worksheet_text(cell.value if isinstance(cell, _Number) else cell)
                    widths[column] = max(widths[column], len(text) + 2)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(max(width, _NARROWEST), _WIDEST))


def _rows(data: Dataset) -> Iterator[Sequence[Any]]:
    for piece in pieces(data):
        originals = piece.originals()
        columns: list[Sequence[Any]] = []
        for attribute, values in zip(piece.attributes, piece.by_column().tolist(), strict=True):
            cells = originals.columns.get(attribute.name)
            if cells is None:
                columns.append([_from_value(attribute, value) for value in values])
            elif originals.format == WORKBOOK:
                columns.append(cells)
            else:
                texts = listed_texts(cells, originals.format)
                is_truth = originals.format == PARQUET and str(cells.type) == "bool"
                convert = _truth if is_truth else _converter(attribute, originals.format)
                columns.append(list(map(convert, texts, values)))
        yield from zip(*columns, strict=True)


def _from_value(attribute: Attribute, value: float) -> Any:
    if attribute.kind == NUMERIC and abs(value) < float("inf"):
        return value
    text = cell_text(attribute, value, PLAIN_STYLE)
    return _date(text, value) if attribute.kind == DATE else text


def _converter(attribute: Attribute, file_format: str) -> Callable[[str, float], Any]:
    if attribute.kind == DATE and file_format != CSV:
        return _date
    if attribute.kind != NUMERIC:
        return lambda text, _: text
    has_decimal_comma = attribute.notation.decimal_mark == ","
    return lambda text, value: _number(text, value, has_decimal_comma)


def _truth(text: str, _: float) -> Any:
    return text and text == "true"


def _date(text: str, _: float) -> Any:
    """Excel has neither zones nor more than milliseconds, so such a date stays text."""
    with suppress(ValueError):
        moment = datetime.datetime.fromisoformat(text)
        if re.fullmatch(r"[-0-9]{10}(T[:0-9]{8})?", text) and moment >= _FIRST_DATE:
            return moment if "T" in text else moment.date()
    return text


def _number(text: str, value: float, has_decimal_comma: bool) -> Any:
    """Codes such as 007 and +49, long identifiers and amounts stay text."""
    mark = "," if has_decimal_comma else r"\."
    parts = re.fullmatch(rf"-?(0|[1-9][0-9]*)(?:{mark}([0-9]+))?", text)
    if not parts or value != value or (not value and text.startswith("-")):
        return value if text == repr(value) and "e" in text else text
    whole = parts[1]
    fraction = parts[2] or ""
    if len((whole + fraction).lstrip("0")) > _DIGITS_SHOWN:
        return value if fraction and repr(value) == text else text
    if fraction.endswith("0"):
        return _Number(value, "0." + "0" * len(fraction))
    return _Number(value, "0") if len(whole) > 11 and not fraction else value  # which Excel would show as 1E+11


def _write_cell(sheet: Any, row: int, column: int, cell: Any, number_format: Callable[[str], Any]) -> None:
    if isinstance(cell, str):
        _write_text(sheet, row, column, cell)
    elif isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float):
        sheet.write_number(row, column, _Exact(cell))
    elif isinstance(cell, _Number):
        sheet.write_number(row, column, _Exact(cell.value), number_format(cell.shown_as))
    elif type(cell) in _TIME_FORMATS:
        sheet.write_datetime(row, column, cell, number_format(_TIME_FORMATS[type(cell)]))
    else:
        _write_text(sheet, row, column, worksheet_text(cell))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > LONGEST_TEXT:
        cause = f"a worksheet's cell holds {LONGEST_TEXT:,} characters, and {shown(text, 20)} has {len(text):,}"
        raise DataError(f"{cause}. {_ADVICE}")
    if text:
        sheet.write_string(row, column, text, *style)
