"""What a CSV file's first rows say of it: the separator, where the header is, and the columns' names."""

import re
from collections import Counter
from contextlib import suppress
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

from wekaclust.data import limits
from wekaclust.data.csv.numbers import NOT_AVAILABLE, is_number, number_gaps
from wekaclust.data.csv.records import Record, records
from wekaclust.data.format import Format
from wekaclust.data.source import Source
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.progress import note

_SEPARATORS = "\t;,|"  # among equally good ones the first wins, since commas also stand inside values
_SAMPLE_BYTES = 1 << 16
_SAMPLE_ROWS = 200
_FEWEST_LINES = 5


class Layout(NamedTuple):
    separator: str
    names: list[str]  # empty where the header has none
    first_line: int  # of the rows
    sample: list[Record]  # the first of them


def find_layout(source: Source, form: Format) -> Layout:
    head = _head(source)
    separator = None if form.separator is None else given_separator(form.separator)
    if stated := re.match(rb'(?i)"?sep=([^\w"\r\n])"?\s*?[\r\n]', head.text):  # a line that Excel reads
        separator = separator or stated[1].decode(errors="replace")
    separator = separator or max(_SEPARATORS, key=lambda mark: _evenness(_sample(head, mark, form)))
    if not (rows := _sample(head, separator, form)[bool(stated) :]):
        next(records(source, separator, form.single_quotes), None)  # raises if there is a reason
        raise DataError(f"{source.name} is empty.")
    width = _usual_width(rows)
    if width > limits.MOST_ATTRIBUTES:
        raise DataError(f"{source.name} has {width:,} columns; a file may have at most {limits.MOST_ATTRIBUTES:,}.")
    if form.header is not False:
        rows = _without_title(source.name, rows, width, form)
    if not _has_header(source.name, rows, width, form):
        return Layout(separator, [f"att{number + 1}" for number in range(width)], rows[0].line, rows)
    names = _names(source.name, rows, width)
    return Layout(separator, names, rows[1].line if len(rows) > 1 else rows[0].line + 1, rows[1:])


def given_separator(given: str) -> str:
    separator = "\t" if given in ("\\t", "tab") else given
    if len(separator) != 1 or not separator.isascii() or separator in "\"'\r\n\0":
        raise OptionError(f"the separator must be one plain character, or tab, not {shown(separator)}.")
    return separator


def _head(source: Source) -> Source:
    """Whole lines from the start: enough of them even if they are long or empty."""
    ends = (match.end() for match in re.finditer(rb"[^\s,;|][^\r\n]*+", source.text))
    enough = next((end for count, end in enumerate(ends, 1) if count >= _FEWEST_LINES and end > _SAMPLE_BYTES), None)
    return source._replace(text=source.text[:enough])


def _sample(head: Source, separator: str, form: Format) -> list[Record]:
    rows: list[Record] = []
    with suppress(DataError):  # a wrong separator, or the cut, may break the quoting; a real fault shows later
        for line, cells in islice(records(head, separator, form.single_quotes), _SAMPLE_ROWS):
            rows.append(Record(line, [cell.strip() for cell in cells]))
    return rows


def _usual_width(rows: list[Record]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _evenness(rows: list[Record]) -> tuple[int, int]:
    """How many rows a separator cuts into the same number of cells, and then how many it leaves unbroken."""
    width = _usual_width(rows) if rows else 1
    return sum(len(row.cells) == width for row in rows) * (width > 1), len(rows)


def _without_title(name: str, rows: list[Record], width: int, form: Format) -> list[Record]:
    """A title fills only its first cell, or is an incomplete row above what can only be the header."""
    for start, (line, cells) in enumerate(rows[:-1]):
        is_lone = width > 1 and not any(cells[1:]) and (len(cells) == width or width > 2)
        is_incomplete = len(cells) < width or not cells[-1]
        if not is_lone and not (is_incomplete and _has_header_below(rows[start + 1 :], width, form)):
            if start:
                note(f"{name}: the table starts at line {line}; what stands above it is taken as a title.")
            return rows[start:]
    return rows


def _has_header_below(rows: list[Record], width: int, form: Format) -> bool:
    """Whether the first full row has words where all the rows under it have numbers."""
    rows = list(dropwhile(lambda row: len(row.cells) < width or not row.cells[-1], rows))
    columns = _number_columns(rows, form) if rows else []
    return (
        bool(columns)
        and not any(is_number(cell) or cell in NOT_AVAILABLE for cell in rows[0].cells)
        and all(rows[0].cells[j] not in form.missing for j in columns)
    )


def _number_columns(rows: list[Record], form: Format) -> list[int]:
    """The columns in which the rows after the first hold numbers and nothing else."""
    gaps = number_gaps(form.missing)
    width = len(rows[0].cells)
    columns = zip(*(row.cells[:width] for row in rows[1:] if len(row.cells) >= width), strict=True)
    values = (set(column) - gaps for column in columns)
    return [place for place, texts in enumerate(values) if texts and all(map(is_number, texts))]


def _has_header(name: str, rows: list[Record], width: int, form: Format) -> bool:
    if form.header is not None:
        return form.header
    first = rows[0].cells
    gaps = number_gaps(form.missing)
    over_numbers = [(place, first[place]) for place in _number_columns(rows, form) if first[place] not in gaps]
    if len(first) != width or (form.like and {each.name for each in form.like} <= set(first)):
        return True
    if over_numbers:
        if not all(is_number(text) for _, text in over_numbers) or _count_up([text for _, text in over_numbers]):
            return True
        place, text = over_numbers[0]
        doubt = f"column {place + 1} starts with the number {text}"
    elif len(rows) > 1 and all(any(row.cells[j : j + 1] == [cell] for row in rows[1:]) for j, cell in enumerate(first)):
        doubt = f"column 1 starts with {shown(first[0])}, and every name is also a value of its column"
    elif len(rows) == 1 and all(map(is_number, first)):
        doubt = f"column 1 holds only the number {first[0]}"
    else:
        return True
    place_and_doubt = f"{name}, line {rows[0].line}: there seems to be no header row: {doubt}."
    if not form.as_weka:
        raise DataError(f"{place_and_doubt} Add --no-header if that row is data, or --header if it holds the names.")
    note(f"{place_and_doubt} As in Weka it gives the names; CSVLoader -H reads it as data.")
    return True


def _count_up(texts: list[str]) -> bool:
    """Whether numbers are names: a run of years, or pandas' 0, 1, 2."""
    if not all(re.fullmatch("[0-9]{1,4}", text) for text in texts):
        return False
    numbers = list(map(int, texts))
    is_run = all(later == earlier + 1 for earlier, later in pairwise(numbers))
    return is_run and len(numbers) >= (2 if numbers[0] >= 1900 else 4)


def _names(name: str, rows: list[Record], width: int) -> list[str]:
    line, names = rows[0]
    if len(names) == width - 1 and any(row.cells[width - 1 :] != [""] for row in rows[1:]):
        names = ["", *names]  # R's write.table leaves out the cell above the row names
    counts = Counter(filter(None, names))
    if repeated := [each for each, count in counts.items() if count > 1]:
        raise DataError(f"{name}, line {line}: the column name {shown(repeated[0])} is used twice. Rename one.")
    while len(names) > max(width, 1) and not names[-1]:
        names = names[:-1]
    has_spare_cells = all(not any(row.cells[len(names) :]) for row in rows[1:])
    return names + [""] * (width - len(names)) * has_spare_cells
