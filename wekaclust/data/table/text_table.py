"""One file's table, cut into columns but not yet typed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.data.as_read import Cells, take_cells
from wekaclust.data.table.classifying import with_rows
from wekaclust.data.table.columns import Column, Dialect, NumberColumn


class TextTable(NamedTuple):
    name: str
    format: str
    names: list[str]  # empty where the header has none
    header: list[str]  # the names as the file spells them
    columns: list[Column]
    dialect: Dialect
    place: Callable[[int], str]  # a row's file and line, for messages
    separator: str = ""
    has_header: bool = True
    implies_point: bool = True  # whether 1.200 is a fraction if nothing shows the decimal mark
    typed_cells: list[Cells] | None = None  # a worksheet's own values, of which the columns hold the text
    sample: Sequence[Sequence[str]] = ()  # the texts of the first rows

    @property
    def height(self) -> int:
        first = self.columns[0]
        return len(first.values if isinstance(first, NumberColumn) else first.codes)

    def without_rows(self, dropped: Ints | list[int]) -> "TextTable":
        if not len(dropped):
            return self
        rows = np.delete(np.arange(self.height), dropped)
        return self._replace(
            columns=[with_rows(column, rows, self.dialect) for column in self.columns],
            place=lambda row: self.place(int(rows[row])),
            typed_cells=self.typed_cells and [take_cells(cells, rows) for cells in self.typed_cells],
        )
