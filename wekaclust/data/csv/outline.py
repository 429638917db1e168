"""What a CSV file's two ends say of it: the separator, the layout, and where its rows start and stop."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from wekaclust.data.csv.records import SPACE, records, rejoined
from wekaclust.data.format import Format
from wekaclust.data.source import Source
from wekaclust.data.table.columns import Dialect
from wekaclust.data.table.layout import (
    MOST_FOOTNOTES,
    SAMPLE_ROWS,
    Layout,
    Record,
    count_footnotes,
    find_layout,
    number_columns,
    usual_width,
)
from wekaclust.data.table.numbers import COMMA, POINT, is_number, missing_numbers
from wekaclust.data.table.text import meaning
from wekaclust.errors import DataError, OptionError, shown

LINE_END = re.compile(rb"\r\n|[\r\n]")
_SEPARATORS = "\t;,|"  # among equally good ones the first wins, since commas also stand inside values
_NO_SEPARATOR = "\t"  # for a file of one column, which has none of the usual ones
_NAMED_SEPARATORS = {"\\t": "\t", "tab": "\t", "space": SPACE}
_SAMPLE_BYTES = 1 << 16
_FEWEST_LINES = 5
_MOST_ROWS_SKIPPED = 3  # R's row numbers, after rows were filtered out, reach at most so many times their count


class Outline(NamedTuple):
    separator: str
    dialect: Dialect
    layout: Layout
    header: list[str]  # as the file spells it
    start: int  # the offset of the first row
    stop: int  # of the footnotes or the end


def find_outline(source: Source, form: Format) -> Outline:
    head = _head(source)
    # A program that puts '...' inside double quotes means those apostrophes as text.
    has_literal_apostrophes = b'"' in head.text and re.search(rb""""'[^\\";\t]*'\"""", head.text)
    dialect = Dialect.of(form.missing, form.single_quotes and not has_literal_apostrophes, not form.weka_types)
    stated = re.match(rb'(?i)"?sep=([^\w"\r\n])"?\s*?[\r\n]', head.text)  # a line that Excel reads
    if form.separator is not None:
        separator = given_separator(form.separator)
    elif stated:
        separator = stated[1].decode(errors="replace")
    else:
        separator = _likeliest_separator(head, dialect, form)
    spelled = _sample(head, separator, dialect)[bool(stated) :]
    if not spelled:
        next(records(source, separator), None)  # raises if there is a reason
        raise DataError(f"{source.name} is empty.")
    layout = find_layout(source.name, _cleaned(spelled, dialect), form)
    header = next((row.cells for row in spelled if row.line == layout.header_line), layout.names)
    if len(header) == len(layout.names) - 1 and not layout.names[0]:
        _check_row_names(head, layout)
        header = ["", *header]
    start = _line_start(source.text, layout.first_line) if layout.sample else len(source.text)
    stop = _footnotes_start(source, start, separator, dialect, layout, form)
    return Outline(separator, dialect, layout, header, start, stop)


def given_separator(given: str) -> str:
    separator = _NAMED_SEPARATORS.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in "\"'\r\n\0":
        raise OptionError(f"the separator must be one plain character, tab or space, not {shown(separator)}.")
    return separator


def _head(source: Source) -> Source:
    """Whole lines from the start: enough of them even if they are long or empty."""
    lines = re.finditer(rb"[^\s,;|][^\r\n]*+", source.text)
    for count, line in enumerate(lines, 1):
        if count >= _FEWEST_LINES and line.end() > _SAMPLE_BYTES:
            return source._replace(text=source.text[: line.end()])
    return source


def _line_start(text: bytes, line: int) -> int:
    return next(islice(LINE_END.finditer(text), line - 2, None)).end() if line > 1 else 0


def _sample(head: Source, separator: str, dialect: Dialect) -> list[Record]:
    rows: list[Record] = []
    with suppress(DataError):  # a wrong separator, or the cut, may break the quoting; a real fault shows later
        rows.extend(islice(records(head, separator), SAMPLE_ROWS))
    if not dialect.single_quotes or b"'" not in head.text:
        return rows
    joined = [Record(line, rejoined(cells, separator)) for line, cells in rows]
    return rows if _evenness(rows) > _evenness(joined) else joined


def _cleaned(rows: list[Record], dialect: Dialect) -> list[Record]:
    return [Record(line, [meaning(cell, dialect.single_quotes) for cell in cells]) for line, cells in rows]


def _evenness(rows: list[Record]) -> tuple[int, int]:
    """How many rows a separator cuts into the same number of cells, and then how many it leaves unbroken."""
    width = usual_width(rows) if rows else 1
    return sum(len(row.cells) == width for row in rows) if width > 1 else 0, len(rows)


def _likeliest_separator(head: Source, dialect: Dialect, form: Format) -> str:
    in_training = {each.notation.separator for each in form.known.values()} - {""}
    samples = {mark: _sample(head, mark, dialect) for mark in dict.fromkeys([*in_training, *_SEPARATORS])}
    separator = max(samples, key=lambda mark: _evenness(samples[mark]))
    lines = _cleaned(_sample(head, _NO_SEPARATOR, dialect), dialect) if len(head.text) < 1 << 20 else []
    if not _evenness(samples[separator])[0]:
        return SPACE if _is_spaced(head, lines, dialect, form) else _NO_SEPARATOR
    if separator == COMMA and _is_one_column_with_commas(head, lines, samples[COMMA], form):
        return _NO_SEPARATOR
    return separator


def _are_single_numbers(lines: list[Record], form: Format) -> bool:
    markers = missing_numbers(form.missing)
    return all(len(cells) == 1 and (cells[0] in markers or is_number(cells[0])) for _, cells in lines)


def _is_one_column_with_commas(head: Source, lines: list[Record], rows: list[Record], form: Format) -> bool:
    """Under a single name, `1,5` is a number, or a row name and a number as R writes them."""
    if len(lines) < 2 or not _are_single_numbers(lines[1:], form):
        return False
    marks = {form.decimal_mark, *(each.notation.decimal_mark for each in form.known.values())}
    if len(rows[0].cells) > 1:
        return COMMA in marks and _are_single_numbers(lines, form)
    row_names = [row.cells[0] for row in rows[1:]]
    is_even = all(len(row.cells) == 2 for row in rows[1:])
    has_thousands = POINT in marks and all(len(row.cells[-1].partition(POINT)[0]) == 3 for row in rows[1:])
    if COMMA in marks or has_thousands or not is_even or not _are_row_numbers(row_names):
        return True
    doubt = (
        f"{shown(lines[1].cells[0])} under one name may be a number with a decimal comma, or a row name and a number"
    )
    raise DataError(f"{head.name}, line {lines[1].line}: {doubt}. Add --decimal , or --separator , to say which.")


def _is_spaced(head: Source, lines: list[Record], dialect: Dialect, form: Format) -> bool:
    """Whether a file with none of the usual separators has columns of numbers between spaces."""
    rows = _cleaned(_sample(head, SPACE, dialect), dialect)
    rows = [Record(line, cells[:-1] if not cells[-1] else cells) for line, cells in rows]
    width = usual_width(rows[1:]) if len(rows) > 1 else 0
    if width < 2:
        return False
    if len(rows[0].cells) not in (width, width - 1) or (len(form.known) == 1 and lines[0].cells == [*form.known]):
        return False
    is_quoted = head.text.lstrip().startswith(b'"') and b'" "' in head.text
    if len(number_columns(rows[1:], width, form)) < 2 and not is_quoted:
        return False
    if not lines or not _are_single_numbers(lines[1:], form):
        return True
    if len(rows[0].cells) == 1:
        return False
    doubt = f"{shown(lines[1].cells[0])} may be separate values, or one number with its thousands grouped"
    fix = "Add --separator space for several columns, or --separator tab for one."
    raise DataError(f"{head.name}, line {lines[1].line}: {doubt}. {fix}")


def _are_row_numbers(texts: list[str]) -> bool:
    """Whether they ascend as the numbers of R's rows do."""
    if not all(re.fullmatch("[0-9]{1,18}", text) for text in texts):
        return False
    numbers = list(map(int, texts))
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    is_dense = numbers[-1] <= _MOST_ROWS_SKIPPED * len(numbers) or set(steps) == {1}
    return is_dense and all(step > 0 for step in steps)


def _check_row_names(head: Source, layout: Layout) -> None:
    """A header that is one name short is R's only if the first column names the rows."""
    texts = [row.cells[0] for row in layout.sample]
    is_quoted = head.text[_line_start(head.text, layout.first_line) :].lstrip().startswith(b'"')
    are_names = is_quoted or not any(map(is_number, texts))
    if len(set(texts)) == len(texts) and (are_names or _are_row_numbers(texts)):
        return
    width = len(layout.names)
    doubt = f"the header has {width - 1} name{'s' if width > 2 else ''}, but the rows have {width} values"
    fix = "Add the missing name or, if the first column holds row names, start the header with a separator."
    raise DataError(f"{head.name}, line {layout.header_line}: {doubt}. {fix}")


def _footnotes_start(source: Source, start: int, separator: str, dialect: Dialect, layout: Layout, form: Format) -> int:
    offsets: list[int] = []
    rows: list[Record] = []
    for distance, (offset, line) in enumerate(_lines_backwards(source.text, start)):
        if line.count(b'"') % 2 or len(rows) > MOST_FOOTNOTES:  # with an odd count, a quoted value spans lines
            break
        if found := _sample(source._replace(text=line), separator, dialect):
            cells = found[0].cells
            offsets.insert(0, offset)
            rows.insert(0, _cleaned([Record(-distance, cells)], dialect)[0])
            if len(cells) >= len(layout.names) and sum(map(is_number, rows[0].cells[:100])) > 1:
                break
    count = count_footnotes(source.name, layout, rows, form)
    return offsets[-count] if count else len(source.text)


def _lines_backwards(text: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The lines that lie whole in the last part of the text, with their offsets."""
    first = max(start, len(text) - _SAMPLE_BYTES)
    starts = [end.end() for end in LINE_END.finditer(text, first)]
    if first == start:
        starts.insert(0, start)
    for offset, stop in reversed(list(pairwise([*starts, len(text)]))):
        yield offset, text[offset:stop]
