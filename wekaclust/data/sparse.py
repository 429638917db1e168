"""Rows that store only their values other than 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.memory import require_memory


class SparseRows(NamedTuple):
    """Row i holds `entries[starts[i]:starts[i + 1]]` in the ascending `columns` at the same places."""

    starts: Ints
    columns: Ints
    entries: Floats
    width: int

    @classmethod
    def from_entries(cls, rows: Ints, columns: Ints, entries: Floats, shape: tuple[int, int]) -> "SparseRows":
        """The entries must come row by row, and in a row column by column."""
        height, width = shape
        starts = np.searchsorted(rows, np.arange(height + 1))
        return cls(starts, columns, entries, width)

    @classmethod
    def from_dense(cls, values: Floats) -> "SparseRows":
        rows, columns = np.nonzero((values != 0) | np.signbit(values))  # -0.0 is stored, to keep its sign
        return cls.from_entries(rows, np.ascontiguousarray(columns), values[rows, columns], values.shape)

    @classmethod
    def stack(cls, parts: Sequence["SparseRows"]) -> "SparseRows":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        columns = np.concatenate([part.columns for part in parts])
        entries = np.concatenate([part.entries for part in parts])
        return cls(lengths.cumsum(), columns, entries, parts[0].width)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def row_of_entries(self) -> Ints:
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    def to_dense(self) -> Floats:
        purpose = f"the dense form of {self.height:,} rows by {self.width:,} attributes"
        require_memory(8 * self.height * self.width, purpose, "Use fewer rows, or --ignore some attributes.")
        values = np.zeros((self.height, self.width))
        values[self.row_of_entries(), self.columns] = self.entries
        return values

    def reduce_columns(self, operation: np.ufunc) -> Floats:
        """The minimum or maximum of each column, zeros included, without the dense matrix. There must be rows."""
        reduced = np.zeros(self.width)
        # A column with an entry in every row has no implicit 0, so it starts from one of its entries.
        is_full = np.bincount(self.columns, minlength=self.width) == self.height
        in_full_column = is_full[self.columns]
        reduced[self.columns[in_full_column]] = self.entries[in_full_column]
        with np.errstate(invalid="ignore"):
            operation.at(reduced, self.columns, self.entries)
        return reduced

    def take(self, rows: Ints) -> "SparseRows":
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = np.concatenate([[0], lengths.cumsum()])
        places = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return SparseRows(starts, self.columns[places], self.entries[places], self.width)

    def beside(self, other: "SparseRows") -> "SparseRows":
        """These columns and then the other's."""
        order = np.argsort(np.concatenate([self.row_of_entries(), other.row_of_entries()]), kind="stable")
        columns = np.concatenate([self.columns, self.width + other.columns])[order]
        entries = np.concatenate([self.entries, other.entries])[order]
        return SparseRows(self.starts + other.starts, columns, entries, self.width + other.width)

    def select(self, columns: Sequence[int]) -> "SparseRows":
        """These columns, in this order. None may be listed twice."""
        new_column = np.full(self.width, -1)
        new_column[list(columns)] = np.arange(len(columns))
        kept = np.flatnonzero(new_column[self.columns] >= 0)
        rows = self.row_of_entries()[kept]
        renumbered = new_column[self.columns[kept]]
        order = np.argsort(rows * len(columns) + renumbered, kind="stable")
        return self.from_entries(rows, renumbered[order], self.entries[kept[order]], (self.height, len(columns)))
