"""`Dataset` and `Attribute`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError
from wekaclust.parallel import run_all

T = TypeVar("T")

NUMERIC, NOMINAL, STRING, DATE, RELATIONAL = "numeric", "nominal", "string", "date", "relational"
NUMBER_KINDS = (NUMERIC, DATE)
_CELLS_IN_CACHE = 1 << 16
_FEWEST_ROWS_IN_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Notation:
    """How a column was written in a CSV file or a worksheet. A model keeps it, so that new files are read alike."""

    separator: str = ""
    has_header: bool = True
    decimal_mark: str = ""  # empty if nothing showed it
    unit: str = ""
    missing: tuple[str, ...] = ()  # the texts that were named as gaps
    gap_words: tuple[str, ...] = ()  # those, such as NA, that were found among the numbers

    def __eq__(self, other: object) -> bool:
        """An attribute is the same however its file spelled it."""
        return isinstance(other, Notation)

    def __hash__(self) -> int:
        return 0


class Attribute(NamedTuple):
    name: str
    kind: str = NUMERIC
    labels: Sequence[str] = ()  # a nominal's labels; the distinct texts of a string or relational attribute
    pattern: str = ""  # of a date
    children: tuple[Any, ...] = ()  # the attributes inside a relational one
    weight: float = 1.0
    infinite_at: str = ""  # where its file first holds an infinite value, for the message that refuses it
    is_index: bool = False  # the row names of pandas or R: carried along, never clustered
    notation: Notation = Notation()
    is_unused: bool = False  # in a saved model: nothing is kept of it but its name and its place


class Extremes(NamedTuple):
    """Of the values present, per attribute. NaN where there is none."""

    lowest: Floats
    highest: Floats
    has_missing: Bools


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows of doubles: NaN is missing, a label or a string is its index, and a date is milliseconds since 1970.

    Code that also serves rows kept in parts elsewhere, as on Spark, reaches them only through `each`, `derived` and
    `take`. Rows in memory are the case of one part.
    """

    is_in_parts: ClassVar[bool] = False
    relation: str
    attributes: tuple[Attribute, ...]
    cells: Floats | SparseRows  # rows x attributes, in C order
    weights: Floats
    written_sparse: Bools | None = None  # Weka prints a row in the form that it was read in
    as_read: AsRead | None = field(default=None, metadata={"stored": False})  # the cells behind the numbers

    @classmethod
    def from_array(
        cls,
        values: Any,
        attributes: Sequence[str | Attribute] | None = None,
        *,
        weights: Any = None,
        relation: str = "array",
    ) -> "Dataset":
        """Wrap a rows x attributes array. Attributes given by name alone, or not at all, are numeric."""
        try:
            cells = np.ascontiguousarray(values, dtype=np.float64)
            row_weights = np.ones(len(cells)) if weights is None else np.ascontiguousarray(weights, dtype=np.float64)
        except (TypeError, ValueError) as failure:
            raise DataError(f"the array must hold numbers: {failure}.") from None
        if cells.ndim != 2:
            raise DataError(f"the array must be rows x attributes, but its shape is {cells.shape}.")
        given = [f"att{number + 1}" for number in range(cells.shape[1])] if attributes is None else attributes
        declared = tuple(Attribute(each) if isinstance(each, str) else each for each in given)
        if (len(row_weights), len(declared)) != cells.shape or row_weights.ndim != 1:
            raise DataError(f"an array of shape {cells.shape} needs a weight for each row and a name for each column.")
        for attribute, column in zip(declared, cells.T, strict=True):
            if attribute.kind not in NUMBER_KINDS and not _are_indices(column, len(attribute.labels)):
                raise DataError(f"the values of {attribute.name} must be indices into its labels, or NaN.")
        return cls(relation, declared, cells, row_weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Dataset {self.relation!r}: {len(self)} rows, {len(self.attributes)} attributes>"

    @cached_property
    def values(self) -> Floats:
        """The dense matrix. A sparse file stays sparse until this is asked for."""
        return self.cells.to_dense() if isinstance(self.cells, SparseRows) else self.cells

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def total_weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def extremes(self) -> Extremes:
        lowest = _reduce_columns(np.minimum, self.cells)
        has_missing = np.isnan(lowest)
        if has_missing.any():
            lowest = _reduce_columns(np.fmin, self.cells)
        return Extremes(lowest, _reduce_columns(np.fmax, self.cells), has_missing & (len(self) > 0))

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def columns_of(self, *kinds: str) -> list[int]:
        return [column for column, attribute in enumerate(self.attributes) if attribute.kind in kinds]

    def part_sizes(self) -> list[int]:
        return [len(self)]

    def each_from(self, function: Callable[["Dataset", int], T]) -> list[T]:
        """The function of each part and the number of its first row, in order."""
        return [function(self, 0)]

    def each(self, function: Callable[["Dataset"], T]) -> list[T]:
        return self.each_from(lambda part, _: function(part))

    def derived(self, convert: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """With each part converted."""
        return convert(self)

    def by_row(self, label: Callable[["Dataset"], Ints]) -> Ints:
        """Labels for a model to keep. Rows in parts have none, since they would not fit."""
        return label(self)

    def first_greatest(self, measure: Callable[["Dataset", int], Floats | Bools]) -> Ints:
        """For each line of the measure, which has a column for each row of a part: the first row at its greatest."""

        def of_part(part: Dataset, first: int) -> list[tuple[Floats, Ints]]:
            lines = np.atleast_2d(measure(part, first))
            return [(lines.max(axis=1), first + lines.argmax(axis=1))] if len(part) else []

        greatest, rows = map(np.array, zip(*chain.from_iterable(self.each_from(of_part)), strict=True))
        return rows[greatest.argmax(axis=0), np.arange(rows.shape[1])]

    def take(self, rows: Ints | Sequence[int]) -> "Dataset":
        rows = np.asarray(rows, dtype=np.int64)
        cells = self.cells.take(rows) if isinstance(self.cells, SparseRows) else self.cells.take(rows, axis=0)
        written_sparse = None if self.written_sparse is None else self.written_sparse[rows]
        as_read = self.as_read and self.as_read.take(rows)
        return Dataset(self.relation, self.attributes, cells, self.weights[rows], written_sparse, as_read)

    def span(self, start: int, stop: int) -> "Dataset":
        """Consecutive rows, without copying dense ones."""
        if isinstance(self.cells, SparseRows) or self.written_sparse is not None:
            return self.take(np.arange(start, min(stop, len(self))))
        rows = slice(start, stop)
        as_read = self.as_read and self.as_read.take(rows)
        return Dataset(self.relation, self.attributes, self.cells[rows], self.weights[rows], None, as_read)

    def mapped(self, convert: Callable[[Floats], Floats], attributes: Sequence[Attribute] | None = None) -> "Dataset":
        """With each block of rows converted. Blocks keep to the cache, and are shared among the cores."""
        attributes = self.attributes if attributes is None else tuple(attributes)
        values, cells = self.values, np.empty((len(self), len(attributes)))

        def fill(rows: slice) -> None:
            with np.errstate(all="ignore"):
                cells[rows] = convert(values[rows])

        step = max(_FEWEST_ROWS_IN_BLOCK, 2 * _CELLS_IN_CACHE // max(1, len(attributes)))
        run_all([partial(fill, slice(start, start + step)) for start in range(0, len(self), step)])
        return replace(self, attributes=attributes, cells=cells)

    def by_column(self) -> Floats:
        """The columns as contiguous lines. Copied a block of rows at a time, which keeps to the cache."""
        lines, step = np.empty(self.values.shape[::-1]), max(8, _CELLS_IN_CACHE // max(1, len(self.attributes)))
        for start in range(0, len(self), step):
            lines[:, start : start + step] = self.values[start : start + step].T
        return lines

    def select(self, columns: Sequence[int]) -> "Dataset":
        if list(columns) == list(range(len(self.attributes))):
            return self
        if isinstance(self.cells, SparseRows):
            cells: Floats | SparseRows = self.cells.select(columns)
        else:
            cells = self.cells.take(np.array(columns, dtype=np.int64), axis=1)
        return replace(self, attributes=tuple(self.attributes[column] for column in columns), cells=cells)

    def without(self, columns: Iterable[int]) -> "Dataset":
        dropped = set(columns)
        return self.select([column for column in range(len(self.attributes)) if column not in dropped])

    def beside(self, attributes: Sequence[Attribute], values: Floats) -> "Dataset":
        """With more attributes after these."""
        if isinstance(self.cells, SparseRows):
            cells: Floats | SparseRows = self.cells.beside(SparseRows.from_dense(values))
        else:
            cells = np.concatenate(
                [self.cells, values], axis=1, out=np.empty((len(self), len(self.attributes) + len(attributes)))
            )
        return replace(self, attributes=(*self.attributes, *attributes), cells=cells)

    def without_index(self) -> "Dataset":
        return self.without(column for column, attribute in enumerate(self.attributes) if attribute.is_index)

    def originals(self) -> Originals:
        return self.as_read.originals if self.as_read else Originals("", {})

    def with_index_named(self, wanted: Iterable[str | int | None]) -> "Dataset":
        """An index that an option names, as in `--ignore id`, is a column like any other."""
        mentioned = {name.strip() for each in wanted if isinstance(each, str) for name in (each, *each.split(","))}
        named = [each.is_index and each.name in mentioned - {""} for each in self.attributes]
        if not any(named):
            return self
        pairs = zip(self.attributes, named, strict=True)
        return replace(self, attributes=tuple(each._replace(is_index=False) if flag else each for each, flag in pairs))

    def sparse_cells(self) -> SparseRows:
        return self.cells if isinstance(self.cells, SparseRows) else SparseRows.from_dense(self.cells)

    def sparse_flags(self) -> Bools:
        return np.zeros(len(self), dtype=bool) if self.written_sparse is None else self.written_sparse


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """A name for a new attribute that no other has."""
    names = set(taken)
    candidates = (wanted if number == 1 else f"{wanted}_{number}" for number in range(1, len(names) + 2))
    return next(name for name in candidates if name not in names)


def _are_indices(column: Floats, label_count: int) -> bool:
    present = column[~np.isnan(column)]
    return bool(((present >= 0) & (present < label_count) & (present == np.floor(present))).all())


def _reduce_columns(operation: np.ufunc, values: Floats | SparseRows) -> Floats:
    """numpy is slow along the long axis of a narrow matrix, so many rows are first laid side by side."""
    if isinstance(values, SparseRows):
        return values.reduce_columns(operation) if values.height else np.full(values.width, np.nan)
    count, width = values.shape
    if not values.size:
        return np.full(width, np.nan)
    group = max(1, min(count, 2048 // width))
    whole = count - count % group
    folded = operation.reduce(values[:whole].reshape(-1, group * width), axis=0).reshape(group, width)
    return operation.reduce(np.concatenate([folded, values[whole:]]), axis=0)
