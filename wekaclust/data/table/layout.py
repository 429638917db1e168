"""What a table's first and last rows say of it: where the header and the data stand, and the columns' names."""

import re
from collections import Counter
from itertools import dropwhile, pairwise
from typing import NamedTuple

from wekaclust.data import limits
from wekaclust.data.format import Format
from wekaclust.data.table.numbers import NOT_AVAILABLE, is_number, is_unit, missing_numbers
from wekaclust.errors import DataError, shown
from wekaclust.progress import note

SAMPLE_ROWS = 200
MOST_FOOTNOTES = 30
ALL_ROWS_ADVICE = "--all-rows keeps such rows."
_MOST_COLUMNS_STUDIED = 1000
_MOST_ROWS_OF_UNITS = 2
_YEARS = range(1800, 2101)
_FOOTNOTE_MARK = r"[(\[*#†©`]|[^\W\d][^:]{0,40}[:：](?!//)|.*\w .*\.$"


class Record(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    names: list[str]  # empty where the header has none
    header_line: int | None
    first_line: int  # of the rows
    sample: list[Record]  # the first of them


def usual_width(rows: list[Record]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def find_layout(name: str, rows: list[Record], form: Format) -> Layout:
    """From the first rows that are not empty, with their cells cleaned."""
    width = usual_width(rows)
    if width > limits.MOST_ATTRIBUTES:
        raise DataError(f"{name} has {width:,} columns; a file may have at most {limits.MOST_ATTRIBUTES:,}.")
    if form.header is None and _lacked_header_in_training(rows, form):
        form = form._replace(header=False)
    if form.header is not False:
        rows = _without_title(name, rows, width, form)
    if not _has_header(name, rows, width, form):
        return Layout([f"att{number + 1}" for number in range(width)], None, rows[0].line, rows)
    header, *sample = rows
    last_line = header.line
    for units in _rows_of_units(sample, form):
        last_line = sample.pop(0).line
        note(f"{name}, line {units.line}: the row under the header describes the columns and is left out.")
    first_line = sample[0].line if sample else last_line + 1
    return Layout(_names(name, header, sample, width), header.line, first_line, sample)


def number_columns(rows: list[Record], width: int, form: Format) -> list[int]:
    """The columns in which most of these rows hold a number."""
    markers = missing_numbers(form.missing)
    studied = min(width, _MOST_COLUMNS_STUDIED)
    columns = zip(*(row.cells[:studied] for row in rows if len(row.cells) >= width), strict=True)
    found = []
    for place, cells in enumerate(columns):
        present = [cell for cell in cells if cell not in markers]
        if present and (all(map(is_number, set(present))) or 2 * sum(map(is_number, present)) > len(present)):
            found.append(place)
    return found


def count_footnotes(name: str, layout: Layout, last_rows: list[Record], form: Format) -> int:
    """How many rows at the end are remarks. `last_rows` need only be numbered relative to each other."""
    width = len(layout.names)
    remarks = 0
    while remarks < len(last_rows) and _is_incomplete(last_rows[-1 - remarks].cells, width):
        remarks += 1
    if form.all_rows or not remarks:
        return 0
    candidates = last_rows[len(last_rows) - remarks :]
    table = [row for row in layout.sample if not any(row.cells == each.cells for each in candidates)]
    if not table:
        return 0
    numeric = number_columns(table, width, form)
    count = 0
    for place in range(len(last_rows) - remarks, len(last_rows)):
        row = last_rows[place]
        is_set_apart = place > 0 and row.line > last_rows[place - 1].line + 1
        if _is_remark(row.cells, is_set_apart, count > 0, table, numeric, width):
            count += 1
        else:
            count = 0
    if count:
        first = ", ".join(filter(None, last_rows[-count].cells))
        note(f"{name}: the text under the table, from {shown(first)}, is left out. {ALL_ROWS_ADVICE}")
    return count


def _is_incomplete(cells: list[str], width: int) -> bool:
    if width == 1:
        return not is_number(cells[0])
    return len(cells) < width or not any(cells[1:]) or _starts_like_footnote(cells, width)


def _starts_like_footnote(cells: list[str], width: int) -> bool:
    """Such as `Source:` and a name in the next cell, or a sentence that its commas cut."""
    is_headed = re.match(r"(?i)(sources?|notes?|quellen?|fuente|fonte)\s*:", cells[0])
    return bool(is_headed) and (len(cells) != width or not any(map(is_number, cells)))


def _is_remark(
    cells: list[str], is_set_apart: bool, follows_remark: bool, table: list[Record], numeric: list[int], width: int
) -> bool:
    """As opposed to a row that has only its name, or one that was cut short."""
    text = cells[0]
    if is_number(text) or text in NOT_AVAILABLE or not text:
        return False
    if follows_remark:
        return True
    usual = [row.cells[0] for row in table]
    has_mark = bool(re.match(_FOOTNOTE_MARK, text)) and not any(re.match(_FOOTNOTE_MARK, each) for each in usual)
    if width == 1:
        return 0 in numeric and has_mark and " " in text
    if has_mark and (numeric or len(cells) < width):
        return True
    if any(place < len(cells) and is_number(cells[place]) for place in numeric):
        return False
    extra_words = len(text.split()) - max(len(each.split()) for each in usual)
    if len(cells) < width:
        return is_set_apart or 0 in numeric or extra_words > 0
    is_usually_set_apart = len(table) > 1 and table[1].line > table[0].line + 1
    return bool(numeric) and (extra_words > 2 or (0 in numeric and " " in text) or is_set_apart > is_usually_set_apart)


def _lacked_header_in_training(rows: list[Record], form: Format) -> bool:
    """A file that has the training names after all, as one that --save wrote does, is taken at its word."""
    known = form.known
    had_no_header = any(not each.notation.has_header for each in known.values())
    return had_no_header and not known.keys() <= set(rows[0].cells)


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
    """Whether the first full row has words where the rows under it have numbers."""
    rows = list(dropwhile(lambda row: len(row.cells) < width or not row.cells[-1], rows))
    if not rows:
        return False
    first = rows[0].cells
    columns = number_columns(rows[1:], width, form)
    if not columns or any(cell in NOT_AVAILABLE for cell in first):
        return False
    if _are_numbered_names(rows, columns):
        return True
    return not any(map(is_number, first)) and all(first[column] not in form.missing for column in columns)


def _has_header(name: str, rows: list[Record], width: int, form: Format) -> bool:
    if form.header is not None:
        return form.header
    first = rows[0].cells
    if len(first) != width or (form.known and form.known.keys() <= set(first)):
        return True
    markers = missing_numbers(form.missing)
    columns = [column for column in number_columns(rows[1:], width, form) if first[column] not in markers]
    if columns:
        if not all(is_number(first[column]) for column in columns) or _are_numbered_names(rows, columns):
            return True
        doubt = f"column {columns[0] + 1} starts with the number {first[columns[0]]}"
    elif len(rows) > 1 and _names_recur(rows):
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


def _names_recur(rows: list[Record]) -> bool:
    first = rows[0].cells
    others = [row.cells for row in rows if row.cells != first]  # a header may itself be repeated
    return all(any(cells[column : column + 1] == [name] for cells in others) for column, name in enumerate(first))


def _are_numbered_names(rows: list[Record], columns: list[int]) -> bool:
    """Whether the first row's numbers are names: years, or 0, 1, 2 as pandas numbers its columns."""
    texts = [rows[0].cells[column] for column in columns if rows[0].cells[column]]
    if not texts or not all(re.fullmatch("[0-9]{1,4}", text) for text in texts):
        return False
    numbers = list(map(int, texts))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    below = [row.cells[column] for row in rows[1:] for column in columns if column < len(row.cells)]
    has_fractions = any(is_number(text) and not text.lstrip("-").isdigit() for text in below)
    if all(number in _YEARS for number in numbers):
        if not steps:
            return has_fractions
        is_ordered = min(steps) > 0 or max(steps) < 0
        has_years_below = all(int(text) in _YEARS for text in below if re.fullmatch("[0-9]{1,9}", text))
        return steps == {1} or (is_ordered and (has_fractions or not has_years_below))
    if rows[0].cells == list(map(str, range(len(rows[0].cells)))):
        return len(rows[0].cells) > 2 or has_fractions
    return steps == {1} and (len(numbers) >= 4 or (numbers[0] <= 1 and has_fractions))


def _rows_of_units(sample: list[Record], form: Format) -> list[Record]:
    """The rows under the header that give units or questions, or only draw a line."""
    found: list[Record] = []
    for row in [] if form.all_rows else sample[:_MOST_ROWS_OF_UNITS]:
        if any(map(is_number, row.cells)) or not _describes_columns(row.cells, sample[len(found) + 1 :], form):
            break
        found.append(row)
    return found


def _describes_columns(cells: list[str], below: list[Record], form: Format) -> bool:
    if below and all(re.fullmatch("[-=+:]{2,}", cell) for cell in cells if cell):
        return True
    markers = missing_numbers(form.missing)
    numeric = number_columns(below, len(cells), form)
    words = [cells[column] for column in numeric if cells[column] not in markers and cells[column] != "-"]
    others = [
        cell for column, cell in enumerate(cells[:_MOST_COLUMNS_STUDIED]) if column not in numeric and cell != "-"
    ]
    if not words or any(cell and cell in row.cells for cell in words for row in below if row.cells != cells):
        return False
    if all(is_unit(word.strip("([])")) or re.fullmatch(r"[(\[].*[)\]]", word) for word in words):
        return True
    spoken = {word for word in words if any(map(str.isalpha, word))}
    return len(spoken) > 1 or bool(spoken and len(numeric) < len(cells) and not any(others))


def _names(name: str, header: Record, sample: list[Record], width: int) -> list[str]:
    names = header.cells
    if len(names) == width - 1 and any(row.cells[width - 1 :] != [""] for row in sample):
        names = ["", *names]  # R's write.table leaves out the cell above the row names
    counts = Counter(filter(None, names))
    if repeated := [each for each, count in counts.items() if count > 1]:
        place = f"{name}, line {header.line}"
        raise DataError(f"{place}: the column name {shown(repeated[0])} is used twice. Rename one.")
    end = len(names)
    while end > max(width, 1) and not names[end - 1]:
        end -= 1
    if all(not any(row.cells[end:]) for row in sample):
        return names[:end] + [""] * (width - end)
    return names[:end]
