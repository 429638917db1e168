"""Reads a CSV file: its layout, its columns' texts through one of two parsers, and then their types."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.arrow import copy_numbers
from wekaclust.data.csv.columns import BadCell, Cells, Wish, convert, marks_shown
from wekaclust.data.csv.layout import Layout, find_layout
from wekaclust.data.csv.numbers import COMMA, POINT, number_gaps, plain_numbers
from wekaclust.data.csv.records import records
from wekaclust.data.csv.tidying import note_similar_labels, without_total_row
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset, free_name
from wekaclust.data.format import Format
from wekaclust.data.ranges import find_columns
from wekaclust.data.source import Source
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.memory import SPARK_ADVICE, require_memory
from wekaclust.parallel import run_all
from wekaclust.progress import note, note_difference, stage, track

BULK_BYTES = 500_000  # below this, importing pyarrow costs more than it saves
_ROWS_THAT_FIX_WEKAS_HEADER = 100
_MEMORY_PER_BYTE = 16  # when every cell is a Python string


def read_csv(source: Source, form: Format) -> Dataset:
    if form.decimal_mark not in (None, POINT, COMMA):
        raise OptionError(f"--decimal must be . or , not {shown(str(form.decimal_mark))}.")
    with stage(f"Reading {source.name}"):
        layout = find_layout(source, form)
        wishes = _wishes(layout, form)
        table = _read_in_bulk(source, layout, form, wishes) if len(source.text) > BULK_BYTES else None
        attributes, values = table or _read_by_rows(source, layout, form, wishes)
    attributes[0] = attributes[0]._replace(is_index=not attributes[0].name)
    data = Dataset(_relation(source), tuple(attributes), values, np.ones(len(values)))
    data = without_total_row(data, source.name)
    note_similar_labels(data, [column for column, wish in enumerate(wishes) if not wish.is_ignored])
    unnamed = (column for column, name in enumerate(layout.names) if not name)
    data = data.without(column for column in unnamed if np.isnan(data.extremes.lowest[column]))
    if data.attributes and data.attributes[0].is_index:
        note(f"{source.name}: the first column has no name, so it is an index: not clustered, but kept when saving.")
    if form.as_weka and form.like is None and len(data) > _ROWS_THAT_FIX_WEKAS_HEADER:
        nominal = data.select(data.columns_of(NOMINAL))
        if not (nominal.extremes.highest <= nominal.take(range(_ROWS_THAT_FIX_WEKAS_HEADER)).extremes.highest).all():
            note_difference(f"all {len(data)} rows count. Weka stops at the first label that is new after row 100.")
    return data


def _relation(source: Source) -> str:
    name = "stream" if source.name == "standard input" else os.path.basename(source.name)
    for ending in (".gz", ".csv", ".tsv"):
        name = name[: -len(ending)] if name.lower().endswith(ending) else name
    return name


def _wishes(layout: Layout, form: Format) -> list[Wish]:
    has_index = len(layout.names) > 1 and not layout.names[0]
    names = list(layout.names)
    for column in range(has_index, len(names)):
        names[column] = names[column] or free_name(f"att{column + 1}", names)
    first = int(has_index and not form.as_weka)  # positions are those of the table without its index
    declared: dict[int, Attribute] = {}
    for each in form.declared:
        for column in find_columns([each.columns], names[first:], each.flag):
            declared.setdefault(first + column, each.like)
    if form.like is None:
        ignored = {first + column for column in find_columns(form.ignored, names[first:], "--ignore")}
    else:
        known = {attribute.name: attribute for attribute in form.like}
        declared = {column: known[name] for column, name in enumerate(names) if name in known} | declared
        ignored = set(range(len(names))).difference(declared)
    return [Wish(name, declared.get(j), j in ignored or (has_index and j == 0)) for j, name in enumerate(names)]


def _file_mark(columns: Sequence[Sequence[str]], wishes: list[Wish], form: Format) -> str | None:
    shown_marks = (
        marks_shown(texts, form) for texts, wish in zip(columns, wishes, strict=True) if _may_be_numeric(wish)
    )
    marks = set().union(*shown_marks)
    return form.decimal_mark or (marks.pop() if len(marks) == 1 else None)


def _may_be_numeric(wish: Wish) -> bool:
    return not wish.declared or wish.declared.kind == NUMERIC


def _read_by_rows(source: Source, layout: Layout, form: Format, wishes: list[Wish]) -> tuple[list[Attribute], Floats]:
    require_memory(_MEMORY_PER_BYTE * len(source.text), f"reading {source.name}", SPARK_ADVICE)
    lines, rows, width = [], [], len(wishes)
    for line, cells in records(source, layout.separator, form.single_quotes):
        if line < layout.first_line or not layout.sample:
            continue
        if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
            fix = "Quote a value that holds" if len(cells) > width else "Even an empty cell needs its"
            cause = f"the row has {len(cells)} value{'s' * (len(cells) > 1)} for {width} column{'s' * (width > 1)}"
            raise DataError(
                f"{source.name}, line {line}: {cause}. {fix} {layout.separator!r}, or name another --separator."
            )
        lines.append(line)
        rows.append(cells)
    columns = list(map(_distinct, zip(*rows, strict=False) if rows else [()] * width))[:width]
    file_mark = _file_mark([column.texts for column in columns], wishes, form)
    attributes, values = [], np.empty((len(rows), width))
    for column in track(range(width), "Converting columns"):
        (places,) = (cells_of_column := columns[column]).chunks
        try:
            attribute, lookup = convert(cells_of_column, wishes[column], form, file_mark)
        except BadCell as fault:
            raise DataError(f"{source.name}, line {lines[(places == fault.place).argmax()]}: {fault}") from None
        values[:, column] = lookup[places]
        if np.isinf(lookup).any():
            attribute = attribute._replace(
                infinite_at=f"{source.name}, line {lines[np.isinf(values[:, column]).argmax()]}"
            )
        attributes.append(attribute)
    return attributes, values


def _distinct(texts: Sequence[str]) -> Cells:
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return Cells(list(map(str.strip, places)), [np.fromiter(map(places.__getitem__, texts), np.int64, len(texts))])


def _read_in_bulk(
    source: Source, layout: Layout, form: Format, wishes: list[Wish]
) -> tuple[list[Attribute], Floats] | None:
    """None leaves the file to `_read_by_rows`, which also knows the line of any fault."""
    from wekaclust.data.csv import bulk

    if not layout.sample or any(len(row.cells) != len(wishes) for row in layout.sample):
        return None
    sample = [list(dict.fromkeys(texts)) for texts in zip(*(row.cells for row in layout.sample), strict=True)]
    file_mark = _file_mark(sample, wishes, form)
    is_plain = [
        _has_plain_numbers(texts, wish, form, file_mark or POINT) for texts, wish in zip(sample, wishes, strict=True)
    ]
    if (columns := bulk.parse(source, layout, form, is_plain, file_mark or POINT)) is None:
        return None
    attributes, lookups = [], []
    for column, wish in zip(columns, wishes, strict=True):
        try:
            attribute, lookup = (
                convert(column, wish, form, file_mark) if isinstance(column, Cells) else (Attribute(wish.name), None)
            )
        except BadCell:
            return None
        if lookup is not None and np.isinf(lookup).any():
            return None
        attributes.append(attribute)
        lookups.append(lookup)
    chunks = list(zip(*(column.chunks if isinstance(column, Cells) else column for column in columns), strict=True))
    ends = np.cumsum([len(chunk[0]) for chunk in chunks])
    values = np.empty((ends[-1], len(wishes)))
    tasks = [
        partial(_fill, block, chunk, lookups) for block, chunk in zip(np.split(values, ends[:-1]), chunks, strict=True)
    ]
    return (attributes, values) if all(run_all(tasks)) else None


def _has_plain_numbers(texts: list[str], wish: Wish, form: Format, mark: str) -> bool:
    gaps = number_gaps(form.missing)
    present = [
        text.replace(".", "?").replace(",", ".") if mark == COMMA else text for text in texts if text not in gaps
    ]
    return _may_be_numeric(wish) and not wish.is_ignored and bool(plain_numbers(present))


def _fill(block: Floats, chunk: Sequence[Any], lookups: Sequence[Floats | None]) -> bool:
    """False if pyarrow took a word for a number, or a row has no value and so may be an empty one."""
    by_column = np.empty(block.shape[::-1])
    for line, cells, lookup in zip(by_column, chunk, lookups, strict=True):
        if lookup is not None:
            lookup.take(cells, out=line, mode="clip")
        elif not copy_numbers(cells, line):
            return False
    block[:] = by_column.T
    return not np.isnan(block[np.isnan(by_column[0])]).all(axis=1).any()
