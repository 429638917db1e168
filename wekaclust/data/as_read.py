"""A table's cells as its file had them. They travel beside the numbers, so that what is saved is what was read."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from wekaclust.arrays import Ints

# One column: a list or a tuple or, for Parquet and for large files, an Arrow array.
Cells = Any


class Originals(NamedTuple):
    format: str
    columns: Mapping[str, Cells]  # by attribute name; a column that its values spell exactly may be absent
    header: Mapping[str, str] = {}  # the names that the file spells otherwise, as with spaces around them
    schema: Any = None  # of a Parquet file

    def take(self, rows: Ints | slice) -> "Originals":
        return self._replace(columns={name: take_cells(cells, rows) for name, cells in self.columns.items()})


class AsRead:
    """The originals, made only when they are asked for."""

    def __init__(self, file_format: str, make: Callable[[], Originals]) -> None:
        self.format = file_format
        self._make = make

    @classmethod
    def of(cls, originals: Originals) -> "AsRead":
        return cls(originals.format, lambda: originals)

    @cached_property
    def originals(self) -> Originals:
        return self._make()

    def take(self, rows: Ints | slice) -> "AsRead":
        return AsRead(self.format, lambda: self.originals.take(rows))

    def __reduce__(self) -> tuple[Any, ...]:
        return AsRead.of, (self.originals,)


def is_arrow(cells: Cells) -> bool:
    return not isinstance(cells, list | tuple)


def take_cells(cells: Cells, rows: Ints | slice) -> Cells:
    if isinstance(rows, slice):
        return cells[rows]
    if is_arrow(cells):
        from wekaclust.data.arrow import take_rows

        return take_rows(cells, rows)
    return [cells[row] for row in rows.tolist()]


def listed_cells(cells: Cells) -> Sequence[Any]:
    return cells.to_pylist() if is_arrow(cells) else cells
