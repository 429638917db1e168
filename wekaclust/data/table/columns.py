"""One column of text cells, in the forms that its type and its values are worked out from."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.as_read import Cells, is_arrow
from wekaclust.data.table.numbers import (
    NOT_AVAILABLE,
    Spelling,
    missing_numbers,
    spelling_of,
)
from wekaclust.data.table.text import meaning

NO_WORDS: frozenset[str] = frozenset()
_TEXTS_THAT_SHOW_THE_KIND = 50


class Dialect(NamedTuple):
    """How one file's cells are to be taken."""

    missing: frozenset[str]  # the texts that are a missing value in any column
    missing_numbers: frozenset[str]  # those that are one among numbers
    single_quotes: bool
    has_amounts: bool  # whether $5 and 85% are numbers

    @classmethod
    def of(cls, missing: Collection[str], single_quotes: bool, has_amounts: bool) -> "Dialect":
        return cls(frozenset(["", *missing]), frozenset(missing_numbers(missing)), single_quotes, has_amounts)

    def spelling_of(self, text: str) -> Spelling | None:
        spelling = None if text in self.missing_numbers else spelling_of(text)
        return None if spelling and spelling.is_amount and not self.has_amounts else spelling


class NumberColumn(NamedTuple):
    """A column of plain numbers that leave no doubt of their decimal mark. Most columns are, and need no more study."""

    text: Cells | Callable[[], Cells]  # a large file's is parsed again if it is needed
    values: Floats
    marks: str  # the decimal mark, if any number has one
    missing_words: frozenset[str]  # such as NA, as far as the column has them
    is_exact: bool = False  # from a workbook's own numbers, which no --decimal can change

    @property
    def cells(self) -> Cells:
        return plain_cells(self.text)


class TextColumn:
    """A column as its distinct texts, in order of appearance, and each row's place among them."""

    def __init__(self, cells: Cells, dialect: Dialect, known_mark: str = "") -> None:
        self.text = cells
        self.dialect = dialect
        self.known_mark = known_mark  # of a worksheet's column that has true numbers among its texts
        self.texts, self.codes = self._distinct()

    @cached_property
    def cells(self) -> Cells:
        return plain_cells(self.text)

    def _distinct(self) -> tuple[Sequence[str], Ints]:
        if is_arrow(self.text):
            from wekaclust.data.arrow import distinct_texts

            distinct, codes = distinct_texts(self.text)
        else:
            places = {cell: place for place, cell in enumerate(dict.fromkeys(self.cells))}
            distinct = list(places)
            codes = np.fromiter(map(places.__getitem__, self.cells), np.int64, len(self.cells))
        return [meaning(cell, self.dialect.single_quotes) for cell in distinct], codes

    @cached_property
    def spellings(self) -> Sequence[Spelling | None]:
        return list(map(self.dialect.spelling_of, self.texts))

    def present(self) -> Iterator[int]:
        """The places of the texts that would not be missing values among numbers."""
        markers = self.dialect.missing_numbers
        return (place for place, text in enumerate(self.texts) if text not in markers)

    @cached_property
    def seems_numeric(self) -> bool:
        """Whether at least half of its first distinct texts are numbers."""
        first = [self.texts[place] for place in islice(self.present(), _TEXTS_THAT_SHOW_THE_KIND)]
        numbers = sum(self.dialect.spelling_of(text) is not None for text in first)
        return 2 * numbers >= len(first) > 0

    @cached_property
    def marks(self) -> str:
        """The decimal marks that some of its numbers can only be read with."""
        if self.known_mark or not self.seems_numeric:
            return self.known_mark
        return "".join(sorted({each.marks for each in self.spellings if each and len(each.marks) == 1}))

    @property
    def is_ambiguous(self) -> bool:
        return self.seems_numeric and any(each and each.is_ambiguous for each in self.spellings)

    @property
    def missing_words(self) -> frozenset[str]:
        return NOT_AVAILABLE.intersection(self.texts)

    def numbers(self, mark: str) -> Floats:
        """For each distinct text. NaN where it is no number with this mark."""
        pairs = zip(self.texts, self.spellings, strict=True)
        return np.array([each.value(text, mark) if each and mark in each.marks else np.nan for text, each in pairs])

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def rows_with(self, is_wanted: Callable[[str], bool]) -> Bools:
        return np.fromiter(map(is_wanted, self.texts), bool, len(self.texts))[self.codes]


class IdentifierColumn(TextColumn):
    """A large column of words in which no two rows are alike, and each text is its own label as it stands."""

    def __init__(
        self, cells: Cells, dialect: Dialect, labels: Sequence[str], has_only_words: Callable[[], bool]
    ) -> None:
        self._labels = labels
        self.has_only_words = has_only_words  # False may also mean that it cannot be told quickly
        super().__init__(cells, dialect)
        self.seems_numeric = False

    def _distinct(self) -> tuple[Sequence[str], Ints]:
        return self._labels, np.arange(len(self._labels), dtype=np.int32)


Column = NumberColumn | TextColumn


def plain_cells(text: Cells | Callable[[], Cells]) -> Cells:
    """From a column's `text`, which in a large file may be put off, or coded by a dictionary."""
    if callable(text):
        return text()
    return text.cast(text.type.value_type) if is_arrow(text) and hasattr(text.type, "index_type") else text


def as_text(column: Column, dialect: Dialect) -> TextColumn:
    if isinstance(column, TextColumn):
        return column
    return TextColumn(column.cells, dialect, column.marks if column.is_exact else "")


def text_at(column: Column, row: int, dialect: Dialect) -> str:
    cell: Any = column.cells[row]
    return meaning(cell.as_py() if is_arrow(column.cells) else cell, dialect.single_quotes)
