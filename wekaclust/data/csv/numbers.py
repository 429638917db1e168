"""Numbers as CSV files spell them: with a decimal point or comma, and perhaps with thousands grouped."""

import re
from collections.abc import Iterable

POINT, COMMA = ".", ","
NOT_AVAILABLE = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "na", "NaN", "nan", "NAN", "null", "NULL"])
_GROUPING = {POINT: ", \xa0\u202f", COMMA: ". \xa0\u202f"}


def _syntax(mark: str) -> re.Pattern[str]:
    point = re.escape(mark)
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_GROUPING[mark]}][0-9]{{3}})+(?:{point}[0-9]*)?"
    plain = rf"(?:[0-9]++(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    return re.compile(rf"[+\-−]?(?:{plain}|{grouped}|[Ii]nf(?:inity)?)")


_SYNTAX = {mark: _syntax(mark) for mark in _GROUPING}
_TO_PYTHON = {mark: str.maketrans({mark: ".", "−": "-", **dict.fromkeys(marks)}) for mark, marks in _GROUPING.items()}


def number_gaps(missing: Iterable[str]) -> set[str]:
    """The texts that mean a missing value in a column of numbers."""
    return {"", *missing, *NOT_AVAILABLE}


def is_number(text: str, mark: str | None = None) -> bool:
    """With this decimal mark, or with either."""
    if mark:
        return bool(_SYNTAX[mark].fullmatch(text))
    return bool(_SYNTAX[POINT].fullmatch(text) or _SYNTAX[COMMA].fullmatch(text))


def to_number(text: str, mark: str) -> float:
    return float(text.translate(_TO_PYTHON[mark]))


def evident_marks(numbers: Iterable[str]) -> set[str]:
    """The decimal marks that some of these can only be read with. `1,234` and `12` tell nothing."""
    marked = [text for text in numbers if POINT in text or COMMA in text]
    return {
        mark for mark, other in ((POINT, COMMA), (COMMA, POINT)) if not all(is_number(text, other) for text in marked)
    }


def plain_numbers(texts: list[str]) -> list[float] | None:
    """All at once, if they have no more than digits, signs, points and exponents."""
    characters = "".join(texts)
    if not characters.isascii() or characters.encode().translate(None, b"0123456789+-.eE"):
        return None
    try:
        return list(map(float, texts))
    except ValueError:
        return None
