"""A CSV file's rows of text, through Python's parser."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from wekaclust.data import limits
from wekaclust.data.arff.tokens import text_of
from wekaclust.data.source import Malformed, Source, decoded, require_decoded
from wekaclust.errors import DataError

# Weka's CSVSaver quotes like ARFF. An apostrophe that opens no such value is just text.
SINGLE_QUOTED = r"'(?:[^'\\\r\n]|\\.)*+'"


class Record(NamedTuple):
    line: int
    cells: list[str]  # with the spaces around them


def records(source: Source, separator: str, single_quotes: bool) -> Iterator[Record]:
    """The rows that are not empty."""
    try:
        text = require_decoded(decoded(source.text))
    except Malformed as fault:
        raise source.error(_first_undecodable(source.text), str(fault)) from None
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
    lines = io.StringIO(_standard_quoting(text, separator, single_quotes), newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        fix = 'A quoted value must end with " before the next separator, and a " inside it is written twice.'
        raise DataError(f"{source.name}, line {line}: a double quote is out of place. {fix}") from None


def _standard_quoting(text: str, separator: str, single_quotes: bool) -> str:
    """Rewrite the other ways to quote a value: with spaces after it, with backslashes, or in single quotes."""
    mark = re.escape(separator)
    if not re.search(rf"""\\"|" +(?:[{mark}\r\n]|$)""" + rf"|(?:^|[{mark}\r\n]) *'" * single_quotes, text):
        return text
    end = rf"(?= *+(?:[{mark}\r\n]|$)) *+"
    escaped = r'"(?:[^"\\\r\n]|\\.)*+"' + f"|{SINGLE_QUOTED}" * single_quotes
    value = rf'(?<![^{mark}\r\n]) *+(?:("(?:[^"]|"")*+"){end}|({escaped}){end})'
    return re.sub(value, lambda match: match[1] or _double_quoted(text_of(match[2])), text)


def _double_quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _first_undecodable(text: bytes) -> int:
    try:
        text.decode()
    except UnicodeDecodeError as failure:
        return failure.start
    return 0
