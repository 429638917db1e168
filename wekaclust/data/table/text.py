"""What a cell's text means, once spaces, Weka's quotes and the guard against formulas are taken off."""

import re

from wekaclust.data.arff.tokens import text_of
from wekaclust.data.table.numbers import spelling_of

# Weka's CSVSaver quotes like ARFF. An apostrophe that opens no such value is just text.
SINGLE_QUOTED = r"'(?:[^'\\\r\n]|\\.)*+'"
FORMULA_STARTS = ("=", "+", "-", "@")
GUARD = "'"  # in front of a cell, it makes a spreadsheet take the rest as text


def meaning(cell: str, single_quotes: bool) -> str:
    text = cell.strip()
    if not text.startswith("'"):
        return text
    if single_quotes and re.fullmatch(SINGLE_QUOTED, text):
        return text_of(text).strip()
    return text[1:].strip() if is_guarded(text) else text


def is_guarded(text: str) -> bool:
    return text.startswith(GUARD) and is_formula(text.lstrip(GUARD))


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. A lone sign is harmless, and so is a number, unless its unit is a word."""
    trimmed = text.strip()
    if len(trimmed) < 2 or not trimmed.startswith(FORMULA_STARTS):
        return False
    if trimmed[0] == "-" and not trimmed[1:].strip("0123456789."):
        return False
    spelling = spelling_of(trimmed)
    return spelling is None or any(map(str.isalpha, spelling.unit))
