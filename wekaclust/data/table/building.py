"""A `Dataset` from the text tables of one file or a folder. Every decision is made once, over all their rows."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, STRING, Attribute, Dataset, Notation
from wekaclust.data.format import Format
from wekaclust.data.table import summaries
from wekaclust.data.table.columns import plain_cells
from wekaclust.data.table.extra_rows import without_repeated_header, without_summaries
from wekaclust.data.table.marks import Marks
from wekaclust.data.table.requests import ColumnRequest, column_requests
from wekaclust.data.table.text_table import TextTable
from wekaclust.data.table.types import BadCell, ColumnPart, Values, kind_of, to_dates, to_labels, to_numbers
from wekaclust.errors import DataError, shown
from wekaclust.parallel import run_all
from wekaclust.progress import note, note_difference
from wekaclust.work import cache_rows, spans

_ROWS_THAT_FIX_WEKAS_HEADER = 100
_MOST_LABELS_COMPARED = 10_000
_FEWEST_ROWS_PER_BLOCK = 1024


def build_dataset(
    relation: str, tables: Sequence[TextTable], form: Format, mark_elsewhere: Callable[[], str] = str
) -> Dataset:
    _check_names(tables)
    requests = column_requests(tables[0].names, form)
    if not form.all_rows:
        tables = _without_extra_rows(tables, requests, form)
    marks = Marks(tables, requests, form, mark_elsewhere)
    try:
        attributes, columns = _typed_columns(tables, requests, form, marks)
    except BadCell as fault:
        raise fault.error() from None
    values = _matrix(tables, columns)
    attributes[0] = attributes[0]._replace(is_index=not attributes[0].name)
    as_read = _as_read(tables, requests)
    data = Dataset(relation, tuple(attributes), values, np.ones(len(values)), as_read=as_read)
    data = _with_places_of_infinities(data, tables, columns)
    unnamed = [column for column, name in enumerate(tables[0].names) if not name]
    data = data.without(column for column in unnamed if np.isnan(values[:, column]).all())
    _give_notes(data, tables[0].name, requests, form)
    return data


def mark_of(tables: Sequence[TextTable], form: Format) -> str:
    """The decimal mark that the tables show, or nothing."""
    return Marks(tables, column_requests(tables[0].names, form), form).of_job


def _check_names(tables: Sequence[TextTable]) -> None:
    for table in tables[1:]:
        if table.names != tables[0].names:
            raise different_columns(tables[0].name, table.name)


def different_columns(one: str, other: str) -> DataError:
    return DataError(f"{one} and {other} have different columns. The files of a folder must have the same, in order.")


def _without_extra_rows(tables: Sequence[TextTable], requests: list[ColumnRequest], form: Format) -> list[TextTable]:
    tables = list(map(without_repeated_header, tables))
    marks = Marks(tables, requests, form)
    studied = range(min(len(requests), summaries.MOST_COLUMNS))
    return [
        without_summaries(table, requests, [marks.of_column(file, place) for place in studied])
        for file, table in enumerate(tables)
    ]


def _typed_columns(
    tables: Sequence[TextTable], requests: list[ColumnRequest], form: Format, marks: Marks
) -> tuple[list[Attribute], list[list[Values]]]:
    def parts_of(place: int, with_marks: bool) -> list[ColumnPart]:
        return [
            ColumnPart(table, table.columns[place], marks.of_column(file, place) if with_marks else "")
            for file, table in enumerate(tables)
        ]

    kinds = [kind_of(parts_of(place, False), request, form) for place, request in enumerate(requests)]
    notation = Notation(
        separator=tables[0].separator,
        has_header=tables[0].has_header,
        decimal_mark=marks.of_job,
        missing=tuple(form.missing),
        missing_words=_missing_words(tables, kinds, form),
    )
    attributes = []
    columns = []
    for place, (request, kind) in enumerate(zip(requests, kinds, strict=True)):
        parts = parts_of(place, kind == NUMERIC)
        if kind == DATE:
            attribute, values = to_dates(parts, request, notation)
        elif kind != NUMERIC:
            attribute, values = to_labels(parts, request, kind, notation)
        elif not request.is_carried:
            attribute, values = to_numbers(parts, request, form, notation)
        else:
            attribute, values = _carried_numbers(parts, request, form, notation)
        attributes.append(attribute)
        columns.append(values)
    return attributes, columns


def _carried_numbers(
    parts: list[ColumnPart], request: ColumnRequest, form: Format, notation: Notation
) -> tuple[Attribute, list[Values]]:
    try:
        return to_numbers(parts, request, form, notation)
    except BadCell:
        return to_labels(parts, request, STRING, notation)


def _missing_words(tables: Sequence[TextTable], kinds: list[str], form: Format) -> tuple[str, ...]:
    """A word such as NA that marks missing values among the numbers marks them among the labels too."""
    words = {word for each in form.known.values() for word in each.notation.missing_words}
    for table in tables:
        for column, kind in zip(table.columns, kinds, strict=True):
            if kind == NUMERIC and column.missing_words:
                words |= column.missing_words
    return tuple(sorted(words))


def _matrix(tables: Sequence[TextTable], columns: list[list[Values]]) -> Floats:
    matrix = np.empty((sum(table.height for table in tables), len(columns)))
    tasks = []
    first_row = 0
    for file, table in enumerate(tables):
        own_columns = [values[file] for values in columns]
        own_rows = matrix[first_row : first_row + table.height]
        blocks = spans(table.height, cache_rows(len(columns), _FEWEST_ROWS_PER_BLOCK))
        tasks += [partial(_fill, own_rows, own_columns, rows) for rows in blocks]
        first_row += table.height
    run_all(tasks)
    return matrix


def _fill(matrix: Floats, columns: list[Values], rows: slice) -> None:
    """The block of rows stays in the processor's cache while its columns are written."""
    for place, values in enumerate(columns):
        matrix[rows, place] = values.of_rows(rows)


def _with_places_of_infinities(data: Dataset, tables: Sequence[TextTable], columns: list[list[Values]]) -> Dataset:
    """Only a column that is clustered is refused for them, so here they are just marked."""
    attributes = list(data.attributes)
    for place, attribute in enumerate(attributes):
        if attribute.kind != NUMERIC:
            continue
        for table, values in zip(tables, columns[place], strict=True):
            if values.codes is not None and np.isinf(values.numbers).any():
                row = int(np.isinf(values.of_rows(slice(None))).argmax())
                attributes[place] = attribute._replace(infinite_at=table.place(row))
                break
    return replace(data, attributes=tuple(attributes))


def _as_read(tables: Sequence[TextTable], requests: list[ColumnRequest]) -> AsRead:
    """It holds on to the cells alone, not to all that was worked out from them."""
    names = [request.name for request in requests]
    spelled = zip(names, tables[0].header, strict=False)
    header = {name: spelling for name, spelling in spelled if spelling != name}
    by_file = [(table.format, table.typed_cells or [column.text for column in table.columns]) for table in tables]

    def originals() -> Originals:
        from wekaclust.data.stacking import stacked_originals

        return stacked_originals(
            [
                Originals(file_format, dict(zip(names, map(plain_cells, texts), strict=True)), header)
                for file_format, texts in by_file
            ]
        )

    return AsRead(tables[0].format, originals)


def _give_notes(data: Dataset, name: str, requests: list[ColumnRequest], form: Format) -> None:
    carried = {request.name for request in requests if request.is_carried}
    for attribute in data.attributes:
        if attribute.kind == NOMINAL and attribute.name not in carried:
            _note_similar_labels(attribute)
    if data.attributes and data.attributes[0].is_index:
        note(f"{name}: the first column has no name, so it is an index: not clustered, but kept when saving.")
    if form.as_weka and form.like is None and len(data) > _ROWS_THAT_FIX_WEKAS_HEADER:
        nominal = data.select(data.columns_of(NOMINAL))
        seen_by_weka = nominal.take(range(_ROWS_THAT_FIX_WEKAS_HEADER))
        if not (nominal.extremes.highest <= seen_by_weka.extremes.highest).all():
            note_difference(f"all {len(data)} rows count. Weka stops at the first label that is new after row 100.")


def _note_similar_labels(attribute: Attribute) -> None:
    if len(attribute.labels) > _MOST_LABELS_COMPARED:
        return
    by_gist: dict[str, str] = {}
    for label in attribute.labels:
        gist = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
        earlier = by_gist.setdefault(gist, label)
        if len(gist) > 1 and earlier != label:
            note(f"{shown(attribute.name)} has both {shown(earlier)} and {shown(label)}: two different labels.")
            return
