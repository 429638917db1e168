"""CSV text: standard, for spreadsheets and scripts, or as Weka's CSVSaver writes it. Text stays text in both."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from wekaclust.compat.text import escape, quote
from wekaclust.data.cell_text import BULK_CELLS, DenseWriter, Style, cell_text, pieces
from wekaclust.data.csv.records import NEEDS_QUOTES, double_quoted
from wekaclust.data.dataset import Dataset
from wekaclust.data.formats import CSV
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.data.original_text import listed_texts
from wekaclust.data.table.text import GUARD, SINGLE_QUOTED, is_formula, is_guarded
from wekaclust.progress import note_difference

_NEEDS_QUOTES = re.compile(f"[{NEEDS_QUOTES}]")


def standard_lines(data: Dataset) -> Iterator[bytes]:
    """RFC 4180. Cells are as they were read; other values have every digit, and a missing one is empty."""
    originals = data.originals()
    write_cell = _cell_of_csv if originals.format == CSV else _standard_cell
    yield (",".join(write_cell(originals.header.get(name, name)) for name in data.names) + "\n").encode()
    style = Style(",", "", _standard_cell, None)
    if not originals.columns:
        yield from _value_lines(data, style)
    elif len(data) * len(data.attributes) < BULK_CELLS:
        yield _few_lines(data, style, write_cell)
    else:
        from wekaclust.data.csv.bulk_writer import bulk_lines

        yield from bulk_lines(data, style, write_cell)


def _value_lines(data: Dataset, style: Style) -> Iterator[bytes]:
    writer = DenseWriter(data.attributes, style)
    for piece in pieces(data):
        yield writer.lines(piece.values)


def _few_lines(data: Dataset, style: Style, write_cell: Callable[[str], str]) -> bytes:
    originals = data.originals()
    columns: list[Sequence[str]] = []
    for attribute, values in zip(data.attributes, data.by_column().tolist(), strict=True):
        if attribute.name in originals.columns:
            columns.append(list(map(write_cell, listed_texts(originals.columns[attribute.name], originals.format))))
        else:
            columns.append([cell_text(attribute, value, style) for value in values])
    return "".join(",".join(row) + "\n" for row in zip(*columns, strict=True)).encode()


def _cell_of_csv(text: str) -> str:
    """Its apostrophes, whether quotes or a guard, are read back as they were read before."""
    if is_formula(text):
        return _standard_cell(text)
    return double_quoted(text) if _NEEDS_QUOTES.search(text) else text


def _standard_cell(text: str) -> str:
    if is_formula(text) or is_guarded(text):
        text = GUARD + text
    looks_quoted = text.startswith("'") and re.fullmatch(SINGLE_QUOTED, text)
    return double_quoted(text) if looks_quoted or _NEEDS_QUOTES.search(text) else text


def weka_lines(data: Dataset, separator: str, missing: str, decimals: int, has_header: bool) -> Iterator[bytes]:
    if has_header:
        yield (separator.join(_weka_name(separator, name) for name in data.names) + "\n").encode()
    yield from _value_lines(
        with_exact_digits(data), Style(separator, missing, partial(_weka_cell, separator), decimals)
    )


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
