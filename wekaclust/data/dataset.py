"""`Dataset`, the table of numbers that is filtered and clustered, and `Attribute`, which describes one column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError
from wekaclust.parallel import run_all
from wekaclust.work import cache_rows, spans

T = TypeVar("T")

NUMERIC = "numeric"
NOMINAL = "nominal"
STRING = "string"
DATE = "date"
RELATIONAL = "relational"
NUMBER_KINDS = (NUMERIC, DATE)
# A conversion may loop over the columns in Python, which shorter blocks of a wide table would not repay.
_FEWEST_ROWS_TO_CONVERT = 1024
_DOUBLES_PER_CACHE_LINE = 8
_REDUCTION_WIDTH = 2048  # a row this long repays what numpy spends on starting each row


@dataclass(frozen=True, eq=False)
class Notation:
    """How a column was written in a CSV file or a worksheet. A model keeps it, so that new files are read alike."""

    separator: str = ""
    has_header: bool = True
    decimal_mark: str = ""  # empty if nothing showed it
    unit: str = ""
    missing: tuple[str, ...] = ()  # the texts that an option named as missing values
    missing_words: tuple[str, ...] = ()  # words for a missing value, such as NA, that were found among the numbers

    def __eq__(self, other: object) -> bool:
        """An attribute is the same however its file spelled it."""
        return isinstance(other, Notation)

    def __hash__(self) -> int:
        return 0


class Attribute(NamedTuple):
    """A column's name and type."""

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
    """The least and greatest value of each attribute. They are NaN if all its values are missing."""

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
        if attributes is None:
            attributes = [f"att{number + 1}" for number in range(cells.shape[1])]
        declared = tuple(Attribute(each) if isinstance(each, str) else each for each in attributes)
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
        # `minimum` gives NaN if any value is missing, and `fmin` skips those, so full data needs no third pass.
        lowest = _reduce_columns(np.minimum, self.cells)
        has_missing = np.isnan(lowest)
        if has_missing.any():
            lowest = _reduce_columns(np.fmin, self.cells)
        highest = _reduce_columns(np.fmax, self.cells)
        return Extremes(lowest, highest, has_missing & (len(self) > 0))

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def columns_of(self, *kinds: str) -> list[int]:
        return [column for column, attribute in enumerate(self.attributes) if attribute.kind in kinds]

    def part_sizes(self) -> list[int]:
        return [len(self)]

    def each_from(self, function: Callable[["Dataset", int], T]) -> list[T]:
        """Call the function with each part and the number of its first row. The results are in order."""
        return [function(self, 0)]

    def each(self, function: Callable[["Dataset"], T]) -> list[T]:
        return self.each_from(lambda part, _: function(part))

    def derived(self, convert: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """The dataset that results from converting each part."""
        return convert(self)

    def by_row(self, label: Callable[["Dataset"], Ints]) -> Ints:
        """A label for each row, for a model to keep. Rows in parts get none, since they would not fit in memory."""
        return label(self)

    def first_greatest(self, measure: Callable[["Dataset", int], Floats | Bools]) -> Ints:
        """The first row at which each of some scores is greatest.

        `measure` gets a part and the number of its first row, and returns scores x rows, or one score for each row.
        """

        def best_of_part(part: Dataset, first: int) -> tuple[Floats, Ints] | None:
            scores = np.atleast_2d(measure(part, first))
            if not len(part):
                return None
            return scores.max(axis=1), first + scores.argmax(axis=1)

        bests = [best for best in self.each_from(best_of_part) if best is not None]
        greatest = np.array([scores for scores, _ in bests])
        rows = np.array([rows for _, rows in bests])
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
        """A copy with the values converted, a block of rows at a time. The blocks are shared among the cores."""
        attributes = self.attributes if attributes is None else tuple(attributes)
        values = self.values
        cells = np.empty((len(self), len(attributes)))

        def fill(rows: slice) -> None:
            with np.errstate(all="ignore"):
                cells[rows] = convert(values[rows])

        # Blocks of twice the usual size halve what handing them to threads costs.
        block_rows = max(_FEWEST_ROWS_TO_CONVERT, 2 * cache_rows(len(attributes)))
        run_all([partial(fill, rows) for rows in spans(len(self), block_rows)])
        return replace(self, attributes=attributes, cells=cells)

    def by_column(self) -> Floats:
        """The transposed matrix, in C order. It is copied a block of rows at a time, to stay in the cache."""
        transposed = np.empty(self.values.shape[::-1])
        for rows in spans(len(self), cache_rows(len(self.attributes), fewest=_DOUBLES_PER_CACHE_LINE)):
            transposed[:, rows] = self.values[rows].T
        return transposed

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
        """A copy with more attributes after the present ones."""
        if isinstance(self.cells, SparseRows):
            cells: Floats | SparseRows = self.cells.beside(SparseRows.from_dense(values))
        else:
            cells = np.empty((len(self), len(self.attributes) + len(attributes)))  # in C order, whatever `values` has
            np.concatenate([self.cells, values], axis=1, out=cells)
        return replace(self, attributes=(*self.attributes, *attributes), cells=cells)

    def without_index(self) -> "Dataset":
        return self.without(column for column, attribute in enumerate(self.attributes) if attribute.is_index)

    def originals(self) -> Originals:
        return self.as_read.originals if self.as_read else Originals("", {})

    def with_index_named(self, wanted: Iterable[str | int | None]) -> "Dataset":
        """Make an ordinary attribute of any index column that an option names, as in `--ignore id`."""
        mentioned = set()
        for text in wanted:
            if isinstance(text, str):
                mentioned.add(text.strip())
                mentioned.update(name.strip() for name in text.split(","))
        mentioned.discard("")
        named = [column for column, each in enumerate(self.attributes) if each.is_index and each.name in mentioned]
        if not named:
            return self
        attributes = list(self.attributes)
        for column in named:
            attributes[column] = attributes[column]._replace(is_index=False)
        return replace(self, attributes=tuple(attributes))

    def sparse_cells(self) -> SparseRows:
        return self.cells if isinstance(self.cells, SparseRows) else SparseRows.from_dense(self.cells)

    def sparse_flags(self) -> Bools:
        return np.zeros(len(self), dtype=bool) if self.written_sparse is None else self.written_sparse


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """A name for a new attribute that no other has."""
    names = set(taken)
    name = wanted
    number = 1
    while name in names:
        number += 1
        name = f"{wanted}_{number}"
    return name


def _are_indices(column: Floats, label_count: int) -> bool:
    present = column[~np.isnan(column)]
    is_in_range = (present >= 0) & (present < label_count)
    is_whole = present == np.floor(present)
    return bool((is_in_range & is_whole).all())


def _reduce_columns(operation: np.ufunc, values: Floats | SparseRows) -> Floats:
    """The minimum or maximum of each column, or NaN if there are no rows."""
    if isinstance(values, SparseRows):
        return values.reduce_columns(operation) if values.height else np.full(values.width, np.nan)
    count, width = values.shape
    if not values.size:
        return np.full(width, np.nan)
    # numpy is slow along the long axis of a narrow matrix, so groups of rows are first laid side by side.
    group_size = max(1, min(count, _REDUCTION_WIDTH // width))
    grouped_count = count - count % group_size
    side_by_side = values[:grouped_count].reshape(-1, group_size * width)
    reduced = operation.reduce(side_by_side, axis=0).reshape(group_size, width)
    return operation.reduce(np.concatenate([reduced, values[grouped_count:]]), axis=0)
