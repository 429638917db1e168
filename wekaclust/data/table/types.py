"""One column's attribute and values, from its cells in all the files of a folder. No type changes silently."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, STRING, Attribute, Notation
from wekaclust.data.format import Format
from wekaclust.data.labels import LabelIndex
from wekaclust.data.table.columns import Column, IdentifierColumn, NumberColumn, TextColumn, as_text
from wekaclust.data.table.numbers import COMMA, NOT_AVAILABLE, POINT, Spelling, is_number
from wekaclust.data.table.requests import ColumnRequest
from wekaclust.data.table.text_table import TextTable
from wekaclust.errors import DataError, shell_word, shown
from wekaclust.progress import note

_STRAY_SHARE = 0.1  # among numbers, words in no more of the rows than this are taken for slips
# So are at most so many distinct words among at least so many distinct numbers.
_MOST_STRAY_WORDS = 3
_FEWEST_MEASUREMENTS = 20
_ENGLISH_CURRENCIES = ("$", "US$", "USD", "£", "¥", "₹")
_LIKE_MISSING = r"(?i)\W+|#[A-Z/0]+[!?]|unknown|missing|n\.?[ad]\.?|k\. ?a\.?"


class Values(NamedTuple):
    """A column's values in one file: `numbers` itself or, with codes, the entry of `numbers` for each."""

    numbers: Floats
    codes: Ints | None = None

    def of_rows(self, rows: slice) -> Floats:
        return self.numbers[rows] if self.codes is None else self.numbers.take(self.codes[rows])


class ColumnPart(NamedTuple):
    """A column in one file."""

    table: TextTable
    column: Column
    mark: str  # empty if nothing shows it

    def as_text(self) -> "TextPart":
        return TextPart(self.table, as_text(self.column, self.table.dialect), self.mark)


class TextPart(NamedTuple):
    table: TextTable
    column: TextColumn
    mark: str

    def fault(self, place: int, message: str) -> "BadCell":
        """`place` is that of the text among the column's distinct ones."""
        return BadCell(self.table, int((self.column.codes == place).argmax()), message)


class BadCell(Exception):
    """Finding its line means parsing again, so that waits until it is clear that the column cannot take it."""

    def __init__(self, table: TextTable, row: int, message: str) -> None:
        super().__init__(message)
        self.table = table
        self.row = row

    def error(self) -> DataError:
        return DataError(f"{self.table.place(self.row)}: {self}")


def kind_of(parts: Sequence[ColumnPart], request: ColumnRequest, form: Format) -> str:
    """As in Weka, a column that starts with a word is nominal, unless that word looks like a slip."""
    if request.declared and request.declared.kind != NUMERIC:
        return request.declared.kind
    if all(isinstance(part.column, NumberColumn) for part in parts):
        return NUMERIC
    identifiers = _identifiers(parts, request)
    if identifiers and (request.is_carried or identifiers.has_only_words()):
        return NOMINAL
    texts = [part.as_text() for part in parts]
    first = next(_present(texts), None)
    if first is None:
        has_missing_word = any(part.column.missing_words for part in texts)
        return STRING if form.weka_types and not request.declared and not has_missing_word else NUMERIC
    first_text = first[0].column.texts[first[1]]
    spelling = first[0].table.dialect.spelling_of(first_text)
    if spelling is None and request.is_carried:
        return NOMINAL
    word = next(((part, place) for part, place in _present(texts) if not part.column.spellings[place]), None)
    if word is None:
        return NOMINAL if _are_bracketed_codes(texts) and not request.declared else NUMERIC
    # Weka takes $5 or 10.0.0.1 for a word, so these do not commit a column to numbers.
    starts_with_number = spelling is not None and not spelling.is_amount and first_text.count(POINT) < 2
    name = shown(request.name)
    text = word[0].column.texts[word[1]]
    if request.is_carried:
        return STRING if starts_with_number else NOMINAL
    if starts_with_number and form.weka_types:
        cause = f"{name} is a string attribute, since it has {shown(text)} among its numbers"
        note(f"as in Weka, {cause}. -N makes it nominal.")
        return STRING
    if starts_with_number or request.declared or (not form.as_weka and _has_stray_words(texts)):
        message = f"column {name} holds numbers, but {shown(text)} is not one. {_word_advice(text, request, form)}"
        raise word[0].fault(word[1], message)
    if any(any(part.column.spellings) for part in texts):
        note(f"{name} has both numbers and words such as {shown(text)}; as in Weka, all are read as labels.")
    return NOMINAL


def _identifiers(parts: Sequence[ColumnPart], request: ColumnRequest) -> IdentifierColumn | None:
    """The column, if its texts can serve as its labels."""
    column = parts[0].column
    has_known_labels = bool(request.declared and (request.declared.labels or request.declared.kind == NUMERIC))
    return column if isinstance(column, IdentifierColumn) and len(parts) == 1 and not has_known_labels else None


def _present(parts: Sequence[TextPart]) -> Iterator[tuple[TextPart, int]]:
    return ((part, place) for part in parts for place in part.column.present())


def _are_bracketed_codes(parts: Sequence[TextPart]) -> bool:
    """(1) and (2) are labels. Only beside other numbers do brackets mean a loss."""
    return all(re.fullmatch(r"\([0-9]+\)", part.column.texts[place]) for part, place in _present(parts))


def _has_stray_words(parts: Sequence[TextPart]) -> bool:
    """By shares and distinct texts alone, so that repeating the rows changes nothing."""
    words = set()
    numbers = set()
    word_rows = number_rows = 0
    for part in parts:
        if not any(part.column.spellings) and len(parts) == 1:
            return False
        counts = part.column.counts().tolist()
        for place in part.column.present():
            if part.column.spellings[place]:
                numbers.add(part.column.texts[place])
                number_rows += counts[place]
            else:
                words.add(part.column.texts[place])
                word_rows += counts[place]
    if word_rows <= _STRAY_SHARE * (word_rows + number_rows):
        return True
    if len(numbers) >= _FEWEST_MEASUREMENTS and len(words) <= _MOST_STRAY_WORDS:
        return True
    return len(numbers) > 1 and all(re.fullmatch(_LIKE_MISSING, word) for word in words)


def _word_advice(word: str, request: ColumnRequest, form: Format) -> str:
    if form.as_weka:
        return "Convert the file with CSVLoader, whose -N reads a column as labels and -M names a missing value."
    advice = f"If it marks a gap, add --missing {shell_word(word[:60])}"
    column = shell_word(request.name)
    return f"{advice}." if request.declared else f"{advice}; for labels, --nominal {column}; or --ignore {column}."


def to_numbers(
    parts: Sequence[ColumnPart], request: ColumnRequest, form: Format, notation: Notation
) -> tuple[Attribute, list[Values]]:
    unit = request.declared.notation.unit if request.declared else ""
    marks = []
    found = []
    for part in parts:
        if isinstance(part.column, NumberColumn) and part.column.marks in ("", part.mark):
            marks.append(part.mark)
            found.append(Values(part.column.values))
            continue
        text_part = part.as_text()
        marks.append(_checked_mark(text_part, request.name, form))
        unit = _checked_unit(text_part, request.name, unit)
        found.append(Values(text_part.column.numbers(marks[-1] or POINT), text_part.column.codes))
    mark = next(filter(None, marks), notation.decimal_mark)
    if mark != notation.decimal_mark or unit:
        notation = replace(notation, decimal_mark=mark, unit=unit)
    return Attribute(request.name, notation=notation), found


def _checked_mark(part: TextPart, name: str, form: Format) -> str:
    """The mark with which every number of the column is read. Empty if none has one."""
    column = part.column
    mark = part.mark
    if not mark and len(column.marks) > 1:
        mark = next(each.marks for each in column.spellings if each and len(each.marks) == 1)
    for place, spelling in enumerate(column.spellings):
        text = column.texts[place]
        if spelling and mark and mark not in spelling.marks:
            fix = f"Write its numbers one way, or read it as labels with --nominal {shell_word(name)}."
            raise part.fault(place, f"{text} in column {shown(name)} does not have the decimal mark {mark!r}. {fix}")
        if not spelling or mark or not spelling.is_ambiguous or _takes_point(text, spelling, part.table):
            continue
        doubt = f"{text} in column {shown(name)} can be read in two ways"
        if COMMA in text[spelling.digits] or not form.weka_types:
            raise part.fault(place, f"{doubt}. {_mark_advice(text[spelling.digits], form)}")
        note(f"the points in column {shown(name)} could group thousands; as in Weka, they are decimal marks.")
    return mark or (POINT if column.is_ambiguous else "")


def _takes_point(text: str, spelling: Spelling, table: TextTable) -> bool:
    """Whether an ambiguous number is all but surely written the English way, as $1,200 is."""
    is_after_currency = bool(spelling.unit) and spelling.unit in text[: spelling.digits.start]
    if COMMA in text[spelling.digits]:
        return is_after_currency and (table.implies_point or spelling.unit in _ENGLISH_CURRENCIES)
    return table.implies_point and spelling.unit != "€"


def _mark_advice(digits: str, form: Format) -> str:
    mark, other, word = (COMMA, POINT, "comma") if COMMA in digits else (POINT, COMMA, "point")
    command = "Use `wekaclust run` with" if form.as_weka else "Add"
    return f"{command} --decimal {mark} if the {word} is a decimal mark, or --decimal {other} if it groups thousands."


def _checked_unit(part: TextPart, name: str, unit: str) -> str:
    """A number may go without the column's unit, but not beside percentages, where 0.5 could be 50%."""
    fix = f"Convert the values to one unit, or read them as labels with --nominal {shell_word(name)}."
    spellings = part.column.spellings
    texts = part.column.texts
    has_percentages = False
    for place, spelling in enumerate(spellings):
        if not spelling or not spelling.unit:
            continue
        unit = unit or spelling.unit
        has_percentages = unit == "%"
        if spelling.unit != unit:
            raise part.fault(place, f"column {shown(name)} is in {unit}, but {shown(texts[place])} is not. {fix}")
    for place, spelling in enumerate(spellings if has_percentages else ()):
        if spelling and not spelling.unit and texts[place].strip("0.,"):
            raise part.fault(place, f"column {shown(name)} is in %, but {shown(texts[place])} is not. {fix}")
    return unit


def to_labels(
    parts: Sequence[ColumnPart], request: ColumnRequest, kind: str, notation: Notation
) -> tuple[Attribute, list[Values]]:
    if identifiers := _identifiers(parts, request):
        labels = identifiers.texts
        return Attribute(request.name, kind, labels, notation=notation), [Values(np.arange(float(len(labels))))]
    known = request.declared.labels if request.declared else ()
    index = LabelIndex(known)
    found = []
    for table, column, _ in map(ColumnPart.as_text, parts):
        missing_words = set(notation.missing_words)
        are_codes = bool(request.declared) and all(is_number(column.texts[place]) for place in column.present())
        if are_codes:
            missing_words |= NOT_AVAILABLE  # numbers that are read as labels still have NA for a missing value
        markers = table.dialect.missing | (missing_words.difference(known) if missing_words else missing_words)
        index.start_file(merges_codes=are_codes and kind == NOMINAL and not known and table.dialect.has_amounts)
        numbers = [np.nan if text in markers else index.add(text) for text in column.texts]
        found.append(Values(np.array(numbers, dtype=np.float64), column.codes))
    if not index.labels and kind == NOMINAL:
        index.add("*unknown*")  # as in Weka
    return Attribute(request.name, kind, tuple(index.labels), notation=notation), found


def to_dates(parts: Sequence[ColumnPart], request: ColumnRequest, notation: Notation) -> tuple[Attribute, list[Values]]:
    from wekaclust.compat.dates import parse_date

    assert request.declared
    pattern = request.declared.pattern
    found = []
    for part in map(ColumnPart.as_text, parts):
        numbers = np.full(len(part.column.texts), np.nan)
        for place in part.column.present():
            text = part.column.texts[place]
            try:
                # The pattern of a training file binds a test file less than CSVLoader's -format does.
                numbers[place] = parse_date(text, pattern, or_iso=part.table.dialect.has_amounts)
            except ValueError:
                message = f"{shown(text)} in {shown(request.name)} is not a date like {pattern}."
                raise part.fault(place, message) from None
        found.append(Values(numbers, part.column.codes))
    return Attribute(request.name, DATE, pattern=pattern, notation=notation), found
