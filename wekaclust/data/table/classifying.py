"""Which form a column of cells takes: plain numbers, identifiers or distinct texts."""

import math
from collections.abc import Sequence

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.data.as_read import Cells, is_arrow, take_cells
from wekaclust.data.table.columns import NO_WORDS, Column, Dialect, NumberColumn, TextColumn
from wekaclust.data.table.numbers import NOT_AVAILABLE, POINT, plain_numbers, shows_mark


def column_of(cells: Cells, dialect: Dialect) -> Column:
    if is_arrow(cells):
        from wekaclust.data.table.large_columns import large_column

        return large_column(cells, dialect)
    return _number_column(cells, dialect) or TextColumn(cells, dialect)


def with_rows(column: Column, rows: Ints, dialect: Dialect) -> Column:
    cells = take_cells(column.cells, rows)
    if isinstance(column, NumberColumn) and column.is_exact:
        return column._replace(text=cells, values=column.values[rows])
    if isinstance(column, TextColumn) and column.known_mark:
        return TextColumn(cells, dialect, column.known_mark)
    return column_of(cells, dialect)


def _number_column(cells: Sequence[str], dialect: Dialect) -> NumberColumn | None:
    markers = dialect.missing_numbers.intersection(cells)
    present = [cell for cell in cells if cell not in markers] if markers else cells
    numbers = plain_numbers(present)
    if not numbers:
        return None
    if math.inf in numbers or -math.inf in numbers:
        return None
    has_point = POINT in "".join(present)
    if has_point and not shows_mark(present, POINT):
        return None
    if not markers:
        return NumberColumn(cells, np.array(numbers), POINT if has_point else "", NO_WORDS)
    values = np.full(len(cells), np.nan)
    values[[cell not in markers for cell in cells]] = numbers
    return NumberColumn(cells, values, POINT if has_point else "", markers & NOT_AVAILABLE)
