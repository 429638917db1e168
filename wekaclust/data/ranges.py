"""Choosing attributes: Weka's ranges, such as `1,3-last`, and names."""

import re
from collections.abc import Iterable, Sequence

from wekaclust.errors import OptionError, shown, suggestion

Columns = Iterable[str | int] | str | int
_POSITION = r"(?:\+?[0-9]{1,9}|first|last)"


def range_columns(text: str, count: int, invert: bool = False, flag: str = "-R") -> list[int]:
    """The columns, from 0, in the order written and with repeats. Inverted, the others in ascending order."""
    columns: list[int] = []
    for item in filter(None, map(str.strip, text.split(","))):
        if (span := _span(item, count)) is None:
            raise OptionError(f"{flag} {shown(item)} is not a range of attributes: {_advice(count)}.")
        columns += span
    return sorted(set(range(count)).difference(columns)) if invert else columns


def listed(columns: Columns) -> list[str | int]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def find_columns(wanted: Iterable[str | int], names: Sequence[str], flag: str) -> list[int]:
    """Ascending columns for lists of names and ranges. A name wins over a position that looks like it."""
    by_name = {name: column for column, name in enumerate(names)}
    columns: set[int] = set()
    for given in wanted:
        named = by_name if isinstance(given, str) else {}
        for item in [str(given)] if given in named else str(given).split(","):
            if (name := item if item in named else item.strip()) in named:
                columns.add(named[name])
            elif (span := _span(name, len(names))) is not None:
                columns.update(span)
            elif name:
                hint = suggestion(name, names) or f" Give a name, or {_advice(len(names))}."
                raise OptionError(f"{flag}: there is no attribute {shown(name)}.{hint}")
    return sorted(columns)


def find_column(wanted: str | int, names: Sequence[str], flag: str) -> int:
    columns = find_columns([wanted], names, flag)
    if len(columns) != 1:
        raise OptionError(f"{flag} takes one attribute, not {shown(str(wanted))}.")
    return columns[0]


def range_text(columns: Iterable[int]) -> str:
    """Ascending columns as Weka writes them: from 1, with runs joined."""
    runs: list[list[int]] = []
    for column in columns:
        if runs and runs[-1][-1] == column:
            runs[-1][1:] = [column + 1]
        else:
            runs.append([column + 1])
    return ",".join("-".join(map(str, run)) for run in runs)


def _span(item: str, count: int) -> range | None:
    if not re.fullmatch(f"{_POSITION}(?:-{_POSITION})*", item.lower()):
        return None
    ends = {"first": 1, "last": count}
    positions = [ends[word] if word in ends else int(word) for word in item.lower().split("-")]
    return range(min(positions) - 1, max(positions)) if min(positions) >= 1 and max(positions) <= count else None


def _advice(count: int) -> str:
    return f"use positions from 1 to {count}, first and last"
