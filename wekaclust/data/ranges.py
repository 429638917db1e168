"""Choosing attributes: Weka's ranges, such as `1,3-last`, and names."""

import re
from collections.abc import Iterable, Sequence

from wekaclust.errors import OptionError, shown, suggestion

Columns = Iterable[str | int] | str | int
_POSITION = r"(?:\+?[0-9]{1,9}|first|last)"


def range_columns(text: str, count: int, invert: bool = False, flag: str = "-R") -> list[int]:
    """The columns that a range lists, from 0, in the order written and with repeats.

    With `invert`, the other columns in ascending order. `flag` names the option in an error.
    """
    columns: list[int] = []
    for item in map(str.strip, text.split(",")):
        if not item:
            continue
        span = _span(item, count)
        if span is None:
            raise OptionError(f"{flag} {shown(item)} is not a range of attributes: {_advice(count)}.")
        columns += span
    if invert:
        return sorted(set(range(count)).difference(columns))
    return columns


def listed(columns: Columns) -> list[str | int]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def find_columns(wanted: Iterable[str | int], names: Sequence[str], flag: str) -> list[int]:
    """The columns that lists of names and ranges choose, ascending. A name wins over a position that looks like it."""
    by_name = {name: column for column, name in enumerate(names)}
    columns: set[int] = set()
    for given in wanted:
        named = by_name if isinstance(given, str) else {}  # an int is always a position
        text = str(given)
        items = [text] if text in named else text.split(",")  # a name may have a comma in it
        for item in items:
            name = item if item in named else item.strip()
            if name in named:
                columns.add(named[name])
                continue
            span = _span(name, len(names))
            if span is not None:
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
    runs: list[range] = []
    for column in columns:
        if runs and runs[-1].stop == column:
            runs[-1] = range(runs[-1].start, column + 1)
        else:
            runs.append(range(column, column + 1))
    return ",".join(f"{run.start + 1}-{run.stop}" if len(run) > 1 else str(run.stop) for run in runs)


def _span(item: str, count: int) -> range | None:
    """The columns of one item, such as `3-last`, or None if it is not a range within `count` attributes."""
    if not re.fullmatch(f"{_POSITION}(?:-{_POSITION})*", item.lower()):
        return None
    ends = {"first": 1, "last": count}
    positions = [ends[word] if word in ends else int(word) for word in item.lower().split("-")]
    if min(positions) < 1 or max(positions) > count:
        return None
    return range(min(positions) - 1, max(positions))


def _advice(count: int) -> str:
    return f"use positions from 1 to {count}, first and last"
