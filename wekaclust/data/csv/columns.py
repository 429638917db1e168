"""From a CSV column's distinct texts to an attribute and its values. No column changes its type silently."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.csv.numbers import (
    COMMA,
    NOT_AVAILABLE,
    POINT,
    evident_marks,
    is_number,
    number_gaps,
    plain_numbers,
    to_number,
)
from wekaclust.data.dataset import DATE, NOMINAL, STRING, Attribute
from wekaclust.data.format import Format
from wekaclust.data.matching import composed
from wekaclust.errors import shell_word, shown
from wekaclust.progress import note

_STRAY_SHARE = 0.1  # among numbers, words in no more of the rows than this are taken for slips


class Cells(NamedTuple):
    """A column as its distinct texts, in order of appearance, and each row's place among them, in chunks."""

    texts: list[str]
    chunks: Sequence[Ints]


class Wish(NamedTuple):
    """What the caller says of one column."""

    name: str
    declared: Attribute | None
    is_ignored: bool


class BadCell(Exception):
    def __init__(self, place: int, message: str) -> None:
        """`place` is that of the text among the column's distinct ones."""
        super().__init__(message)
        self.place = place


def marks_shown(texts: Sequence[str], form: Format) -> set[str]:
    """The decimal marks that a column is evidence for, if it is one of numbers."""
    present = set(texts[:1000]) - number_gaps(form.missing)
    return evident_marks(present) if all(map(is_number, present)) else set()


def convert(cells: Cells, wish: Wish, form: Format, file_mark: str | None) -> tuple[Attribute, Floats]:
    """The attribute, and the value of each distinct text. `file_mark` is the decimal mark that the file shows."""
    kind = wish.declared.kind if wish.declared else None
    if kind in (NOMINAL, STRING):
        return _labels(cells, wish, form, kind)
    gaps = number_gaps(form.missing)
    places = [place for place, text in enumerate(cells.texts) if text not in gaps]
    values = np.full(len(cells.texts), np.nan)
    if wish.declared and kind == DATE:
        values[places] = _dates(cells, places, wish.name, wish.declared.pattern)
        return Attribute(wish.name, DATE, pattern=wish.declared.pattern), values
    texts = [cells.texts[place] for place in places]
    if wish.is_ignored and not kind and any(map(_loses_digits, texts)):
        return _labels(cells, wish, form, STRING)
    if form.mixed_as_string and not kind and not texts and not NOT_AVAILABLE.intersection(cells.texts):
        return _labels(cells, wish, form, STRING)
    if COMMA not in (form.decimal_mark, file_mark) and (numbers := plain_numbers(texts)) is not None:
        values[places] = numbers
        return Attribute(wish.name), values
    if words := [place for place in places if not is_number(cells.texts[place])]:
        return _with_words(cells, wish, form, places, words)
    try:
        mark = _decimal_mark(cells, places, wish.name, form.decimal_mark, file_mark)
    except BadCell:
        if wish.is_ignored:
            return _labels(cells, wish, form, STRING)
        raise
    values[places] = [to_number(text, mark) for text in texts]
    return Attribute(wish.name), values


def _loses_digits(text: str) -> bool:
    """An identifier such as 007 would not be saved as it was read."""
    return (text.startswith("0") or len(text) > 15) and bool(re.fullmatch("[0-9]{2,}", text))


def _labels(cells: Cells, wish: Wish, form: Format, kind: str) -> tuple[Attribute, Floats]:
    labels = list(wish.declared.labels if wish.declared else ())
    indices = {composed(label): index for index, label in enumerate(labels)}
    gaps = {"", *form.missing}
    if wish.declared and all(text in gaps or text in NOT_AVAILABLE or is_number(text) for text in cells.texts):
        gaps |= NOT_AVAILABLE.difference(indices)  # numbers read as labels still have NA for a gap
    values = []
    for text in cells.texts:
        values.append(math.nan if text in gaps else indices.setdefault(composed(text), len(labels)))
        if values[-1] == len(labels):
            labels.append(text)
    return Attribute(wish.name, kind, tuple(labels) or ("*unknown*",) * (kind == NOMINAL)), np.array(
        values, dtype=np.float64
    )


def _dates(cells: Cells, places: list[int], name: str, pattern: str) -> list[float]:
    from wekaclust.compat.dates import date_format

    dates = []
    for place in places:
        try:
            dates.append(date_format(pattern).parse(cells.texts[place]))
        except ValueError:
            raise BadCell(
                place, f"{shown(cells.texts[place])} in {shown(name)} is not a date like {pattern}."
            ) from None
    return dates


def _with_words(
    cells: Cells, wish: Wish, form: Format, present: list[int], words: list[int]
) -> tuple[Attribute, Floats]:
    """As in Weka, a column that starts with a word is nominal, unless that word looks like a slip."""
    name, word = shown(wish.name), shown(cells.texts[words[0]])
    starts_with_number = present[0] != words[0]
    if starts_with_number and form.mixed_as_string:
        note(f"as in Weka, {name} is a string attribute, since it has {word} among its numbers. -N makes it nominal.")
        return _labels(cells, wish, form, STRING)
    is_doubtful = starts_with_number or wish.declared is not None
    if not is_doubtful and len(words) < len(present):
        counts = np.bincount(np.concatenate(cells.chunks), minlength=len(cells.texts))
        word_rows, rows = counts[words].sum(), counts[present].sum()
        is_doubtful = not form.as_weka and rows > 2 and word_rows <= max(1, _STRAY_SHARE * rows)
        if not is_doubtful and not wish.is_ignored:
            note(f"{name} has both numbers and words such as {word}; as in Weka, all are read as labels.")
    if not is_doubtful or wish.is_ignored:
        return _labels(cells, wish, form, STRING if starts_with_number else NOMINAL)
    column = shell_word(wish.name)
    if form.as_weka:
        fix = "Convert the file with CSVLoader, whose -N reads a column as labels and -M names a missing value."
    else:
        fix = f"If it marks a gap, add --missing {shell_word(cells.texts[words[0]][:60])}"
        fix += "." if wish.declared else f"; for labels, --nominal {column}; or --ignore {column}."
    raise BadCell(words[0], f"column {name} holds numbers, but {word} is not one. {fix}")


def _decimal_mark(cells: Cells, places: list[int], name: str, given: str | None, file_mark: str | None) -> str:
    evident = evident_marks(cells.texts[place] for place in places)
    mark = given or (evident.pop() if len(evident) == 1 else file_mark)
    for place in places:
        text = cells.texts[place]
        if mark is None and COMMA in text and not evident:
            fix = "Add --decimal , if the comma is a decimal mark, or --decimal . if it groups thousands."
            raise BadCell(place, f"{text} in column {shown(name)} can be read in two ways. {fix}")
        if not is_number(text, mark or POINT):
            fix = f"Write its numbers one way, or read it as labels with --nominal {shell_word(name)}."
            raise BadCell(
                place, f"{text} in column {shown(name)} does not have the decimal mark {mark or POINT!r}. {fix}"
            )
    return mark or POINT
