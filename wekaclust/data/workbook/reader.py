"""Reads one sheet of a workbook as a table. Its numbers are exact; its text is read as that of a CSV file is."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import python_calamine as calamine

from wekaclust.data.format import Format
from wekaclust.data.formats import WORKBOOK
from wekaclust.data.original_text import worksheet_text
from wekaclust.data.source import Workbook, check_expansion
from wekaclust.data.table.classifying import column_of
from wekaclust.data.table.columns import NO_WORDS, Column, Dialect, NumberColumn, TextColumn
from wekaclust.data.table.layout import MOST_FOOTNOTES, SAMPLE_ROWS, Record, count_footnotes, find_layout
from wekaclust.data.table.numbers import POINT, is_number
from wekaclust.data.table.text import meaning
from wekaclust.data.table.text_table import TextTable
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.memory import require_memory
from wekaclust.progress import note, stage

_MEMORY_PER_CELL = 150  # the library's cell, a Python value and its text
_ADVICE = "Save the sheet as CSV."


def read_workbook(workbook: Workbook, form: Format) -> TextTable:
    with stage(f"Reading {workbook.name}"):
        sheet_name, rows = _read_sheet(workbook, form.sheet)
        name = f"{workbook.name}, sheet {shown(sheet_name)}"
        dialect = Dialect.of(form.missing, single_quotes=False, has_amounts=not form.weka_types)
        layout = find_layout(name, _as_texts(rows[:SAMPLE_ROWS]), form)
        header = next((row.cells for row in rows if row.line == layout.header_line), layout.names)
        rows = [row for row in rows if row.line >= layout.first_line]
        del rows[len(rows) - count_footnotes(name, layout, _as_texts(rows[-MOST_FOOTNOTES:]), form) :]
        lines = [row.line for row in rows]
        cells = list(zip(*(row.cells for row in rows), strict=True)) or [()] * len(header)
        return TextTable(
            name=name,
            format=WORKBOOK,
            names=layout.names + [""] * (len(cells) - len(layout.names)),
            header=list(map(worksheet_text, header)),
            columns=[_column(each, dialect) for each in cells],
            dialect=dialect,
            place=lambda row: f"{name}, row {lines[row]}",
            has_header=layout.header_line is not None,
            implies_point=False,
            typed_cells=cells,
            sample=[row.cells for row in layout.sample],
        )


def _read_sheet(workbook: Workbook, wanted: str | None) -> tuple[str, list[Record]]:
    """The sheet's name, and its rows that are not empty."""
    _check_size(workbook)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(workbook.content))
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        if wanted is not None:
            names = [_named_sheet(workbook, wanted, [each.name for each in sheets])]
        else:
            names = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        found = None
        for name in names:
            rows = _rows(book.get_sheet_by_name(name, load_merged_cells=True), workbook.name)
            found = found or (rows and (name, rows))
            if _has_table(rows):
                found = name, rows
                break
    except calamine.PasswordError:
        raise DataError(f"{workbook.name} is protected by a password. Save it without one.") from None
    except calamine.CalamineError as failure:
        cause = " ".join(str(failure).split())[:100]
        advice = _ADVICE if "limit" in cause else "If it is a zip file, unpack it first."
        raise DataError(f"{workbook.name} is no workbook, or a damaged one: {cause}. {advice}") from None
    if not found:
        raise DataError(f"{workbook.name} is empty." if wanted is None else f"the sheet {shown(wanted)} is empty.")
    if len(names) > 1:
        note(f"{workbook.name} has {len(names)} sheets, of which {shown(found[0])} is read. --sheet names another.")
    return found


def _check_size(workbook: Workbook) -> None:
    with suppress(zipfile.BadZipFile):  # the library names the fault, and an .xls file is no zip
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(workbook.content)).infolist())
        check_expansion(workbook.name, len(workbook.content), size, _ADVICE)
        require_memory(3 * size, f"reading {workbook.name}", _ADVICE)


def _named_sheet(workbook: Workbook, wanted: str, names: list[str]) -> str:
    for name in names:
        if name.casefold() == wanted.casefold():  # as in Excel, where no two names differ only in case
            return name
    hint = suggestion(wanted, names) or f" It has {', '.join(map(shown, names[:10]))}."
    raise OptionError(f"--sheet: {workbook.name} has no sheet {shown(wanted)}.{hint}")


def _rows(sheet: Any, name: str) -> list[Record]:
    require_memory(_MEMORY_PER_CELL * sheet.height * sheet.width, f"reading {name}", _ADVICE)
    if sheet.start is None:
        return []
    grid = sheet.to_python(preserve_errors=True)
    with suppress(calamine.MergedCellsNotSupported):
        _fill_merged_cells(grid, sheet.start, sheet.merged_cell_ranges)
    numbered = enumerate(grid, sheet.start[0] + 1)
    return [Record(line, cells) for line, cells in numbered if not all(map(_is_blank, cells))]


def _fill_merged_cells(grid: list[list[Any]], origin: tuple[int, int], ranges: list[Any]) -> None:
    """A cell that is merged down a column shows its value beside all those rows, but only the first holds it."""
    for (top, left), (bottom, right) in ranges:
        first = top - origin[0]
        column = left - origin[1]
        if left == right and 0 <= first < len(grid) and 0 <= column < len(grid[0]):
            for cells in grid[first + 1 : bottom - origin[0] + 1]:
                cells[column] = grid[first][column]


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _has_table(rows: list[Record]) -> bool:
    """As opposed to a cover sheet, with a few lines of text."""
    filled = [[cell for cell in row.cells if not _is_blank(cell)] for row in rows[:SAMPLE_ROWS]]
    has_numbers = any(isinstance(cell, int | float) for cells in filled for cell in cells)
    return len(rows) > 1 and (has_numbers or len(rows) > 20 or sum(len(cells) > 1 for cells in filled) > 1)


def _as_texts(rows: Sequence[Record]) -> list[Record]:
    return [Record(line, [meaning(worksheet_text(cell), False) for cell in cells]) for line, cells in rows]


def _column(cells: Sequence[Any], dialect: Dialect) -> Column:
    texts = list(map(worksheet_text, cells))
    numbers = [cell for cell in cells if type(cell) in (int, float)]
    mark = POINT if any(number % 1 for number in numbers) else ""
    if numbers and len(numbers) + texts.count("") == len(cells) and not any(map(is_number, dialect.missing)):
        values = np.array([np.nan if cell == "" else cell for cell in cells], dtype=np.float64)
        return NumberColumn(texts, values, mark, NO_WORDS, is_exact=True)
    return TextColumn(texts, dialect, mark) if mark else column_of(texts, dialect)
