"""The text of cells that their file held as values: those of workbooks and of Parquet."""

import datetime
from collections.abc import Sequence
from typing import Any

from wekaclust.data.as_read import Cells, is_arrow, listed_cells
from wekaclust.data.cell_text import number_text
from wekaclust.data.durations import duration_text
from wekaclust.data.formats import PARQUET, WORKBOOK


def texts_of(cells: Cells, file_format: str) -> Cells:
    """Empty for a null."""
    if file_format == WORKBOOK:
        return list(map(worksheet_text, cells))
    if file_format == PARQUET and is_arrow(cells):
        from wekaclust.data.arrow_text import arrow_texts

        return arrow_texts(cells)
    return cells


def listed_texts(cells: Cells, file_format: str) -> Sequence[str]:
    return listed_cells(texts_of(cells, file_format))


def worksheet_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return number_text(float(value), None)
    if isinstance(value, datetime.timedelta):
        return duration_text(value // datetime.timedelta(microseconds=1), 6)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.value  # an error, such as #DIV/0!
