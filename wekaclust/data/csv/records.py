"""A CSV file's rows of text, through Python's parser. A cell keeps its spaces and any single quotes."""

import csv
import io
import re
from collections.abc import Iterator

from wekaclust.data import limits
from wekaclust.data.arff.tokens import text_of
from wekaclust.data.source import Malformed, Source, decoded, require_decoded
from wekaclust.data.table.layout import Record
from wekaclust.data.table.text import SINGLE_QUOTED
from wekaclust.errors import DataError

SPACE = " "
# A spreadsheet may be set to split at a semicolon or a tab, and must not find a formula after one.
NEEDS_QUOTES = '",;\t\r\n'
QUOTE_ADVICE = 'A quoted value must end with " before the next separator, and a " inside it is written twice.'


def records(source: Source, separator: str) -> Iterator[Record]:
    """The rows that are not empty."""
    try:
        text = require_decoded(decoded(source.text))
    except Malformed as fault:
        raise source.error(_first_undecodable(source.text), str(fault)) from None
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
    lines = io.StringIO(_standard_quoting(text, separator), newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator == SPACE, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(f"{source.name}, line {line}: a double quote is out of place. {QUOTE_ADVICE}") from None


def rejoined(cells: list[str], separator: str) -> list[str]:
    """Put together the values in Weka's single quotes that a separator inside them has cut apart."""
    joined = []
    start = 0
    while start < len(cells):
        stop = start + 1
        if cells[start].lstrip().startswith("'"):
            stop = _end_of_quoted_value(cells, start, separator)
        value = separator.join(cells[start:stop])
        joined.append(value if stop == start + 1 else text_of(value.strip()))
        start = stop
    return joined


def _end_of_quoted_value(cells: list[str], start: int, separator: str) -> int:
    """After the first cell with an apostrophe that may close the value, or after `start` if it does not."""
    for stop in range(start + 1, len(cells) + 1):
        text = cells[stop - 1].lstrip()[1:] if stop == start + 1 else cells[stop - 1]
        if "'" in re.sub(r"\\.", "", text):
            is_closed = re.fullmatch(SINGLE_QUOTED, separator.join(cells[start:stop]).strip())
            return stop if is_closed else start + 1
    return start + 1


def _standard_quoting(text: str, separator: str) -> str:
    """Rewrite the other ways to put a value in double quotes: with spaces around it, or with backslashes inside."""
    if '"' not in text:
        return text
    mark = re.escape(separator)
    padding = "" if separator == SPACE else " *+"
    has_padding = separator != SPACE and (' "' in text or '" ' in text)
    if not has_padding and '\\"' not in text:
        return text
    end = rf"{padding}(?=[{mark}\r\n]|$)"
    value = rf'(?<![^{mark}\r\n]){padding}(?:("(?:[^"]++|"")*+"){end}|("(?:[^"\\\r\n]++|\\.)*+"){end})'
    return re.sub(value, lambda match: match[1] or double_quoted(text_of(match[2])), text)


def double_quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _first_undecodable(text: bytes) -> int:
    try:
        text.decode()
    except UnicodeDecodeError as failure:
        return failure.start
    return 0
