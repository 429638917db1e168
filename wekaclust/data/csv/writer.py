"""CSV text: standard, for spreadsheets and scripts, or as Weka's CSVSaver writes it. Text stays text in both."""

import re
from collections.abc import Iterator
from functools import partial

from wekaclust.compat.text import escape, quote
from wekaclust.data.cell_text import DenseWriter, Style, pieces
from wekaclust.data.csv.numbers import is_number
from wekaclust.data.dataset import Dataset
from wekaclust.progress import note_difference


def csv_lines(data: Dataset, style: Style, names: list[str] | None) -> Iterator[bytes]:
    if names is not None:
        yield (style.separator.join(names) + "\n").encode()
    writer = DenseWriter(data.attributes, style)
    for piece in pieces(data):
        yield writer.lines(piece.values)


def standard_lines(data: Dataset) -> Iterator[bytes]:
    """RFC 4180, with every digit, and an empty cell for a missing value."""
    return csv_lines(data, Style(",", "", _standard_cell, None), list(map(_standard_cell, data.names)))


def weka_lines(data: Dataset, separator: str, missing: str, decimals: int, has_header: bool) -> Iterator[bytes]:
    style = Style(separator, missing, partial(_weka_cell, separator), decimals)
    return csv_lines(data, style, [_weka_name(separator, name) for name in data.names] if has_header else None)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. A number or a lone sign is harmless."""
    trimmed = text.strip()
    return trimmed.startswith(("=", "+", "-", "@")) and len(trimmed) > 1 and not is_number(trimmed)


def _standard_cell(text: str) -> str:
    text = "'" + text if is_formula(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search('[",;\t\r\n]', text) else text


def _weka_cell(separator: str, text: str) -> str:
    """A spreadsheet does not know single quotes, so it shows them as text, and splits at a separator inside them."""
    first, *rest = text.split(separator)
    if not is_formula(first) and not any(map(is_formula, rest)):
        return f"'{escape(text)}'" if rest else quote(text)
    if quote(text) == text or any(map(is_formula, rest)):
        note_difference("text that a spreadsheet would run as a formula is quoted. Weka reads it back unchanged.")
    later = (
        f"\\{ord(part[0]):03o}{escape(part[1:])}" if is_formula(part) and part[0].isascii() else escape(part)
        for part in rest
    )
    return "'" + escape(separator).join([escape(first), *later]) + "'"


def _weka_name(separator: str, name: str) -> str:
    """Weka never quotes a name, and so cannot read some of its headers back."""
    if is_formula(name) or re.search(rf"[{re.escape(separator)}\r\n]|^['\"]", name):
        return _weka_cell(separator, name)
    return name
