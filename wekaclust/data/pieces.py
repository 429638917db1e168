"""A file, or a folder of files with the same columns, as pieces that can be read apart and then joined."""

import mmap
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from wekaclust.data.arff.header import read_header
from wekaclust.data.arff.tokens import ROW_END
from wekaclust.data.csv.outline import LINE_END, find_outline
from wekaclust.data.csv.reader import read_csv
from wekaclust.data.dataset import NOMINAL, NUMERIC, STRING, Attribute, Dataset
from wekaclust.data.declared import with_declared_labels
from wekaclust.data.format import Format
from wekaclust.data.formats import ARFF, CSV, PARQUET, is_parquet, text_format
from wekaclust.data.reading import check_same_columns, read_as, read_source, relation_of
from wekaclust.data.source import GZIP_MAGIC, WORKBOOK_MAGICS, Source, count_in, count_line_ends, decode
from wekaclust.data.table.building import build_dataset
from wekaclust.data.table.extra_rows import without_repeated_header
from wekaclust.errors import DataError, OptionError
from wekaclust.files import failures_reading
from wekaclust.progress import collected_notes

SAMPLE_BYTES = 1 << 22
_HEADER_BYTES = 1 << 25
_MOST_LINES_IN_QUOTES = 10_000


class Piece(NamedTuple):
    path: str
    format: str
    span: tuple[int, int] | None = None  # of bytes or row groups; None is the whole file
    header_bytes: int = 0
    separator: str | None = None
    has_header: bool = True


class Survey(NamedTuple):
    """Of one file."""

    pieces: list[Piece]
    relation: str
    attributes: tuple[Attribute, ...]  # as its first rows show them
    has_rows: bool


def survey(path: str, form: Format, count: int) -> Survey:
    """Cut a file into so many pieces, some perhaps empty. Gzip, UTF-16 and a workbook make one."""
    try:
        return _survey(path, form.with_training_missing(), count)
    except OptionError as refusal:
        raise OptionError(f"{path}: {refusal}") from None


def _survey(path: str, form: Format, count: int) -> Survey:
    if is_parquet(path):
        return _survey_parquet(path, form, count)
    with _mapped(path) as text:
        opening = text[:4096]
        if not opening.startswith((GZIP_MAGIC, *WORKBOOK_MAGICS)) and b"\0" not in opening:
            return _survey_text(path, text, form, count)
    with collected_notes():  # reading the piece gives them again
        data = read_as(path, form)
    assert data.as_read
    return Survey([Piece(path, data.as_read.format)], data.relation, data.attributes, len(data) > 0)


def leading(path: str, surveys: Sequence[Survey]) -> Survey:
    """The survey that sets the types, with all the pieces."""
    check_same_columns([each.pieces[0].path for each in surveys], [each.attributes for each in surveys])
    first = next((each for each in surveys if each.has_rows), surveys[0])
    is_named = first.pieces[0].format == ARFF or not os.path.isdir(path)
    pieces = [piece for each in surveys for piece in each.pieces]
    return first._replace(pieces=pieces, relation=first.relation if is_named else relation_of(path))


def with_all_evidence(
    attributes: Sequence[Attribute], by_piece: Sequence[Sequence[Attribute]], known: Collection[str]
) -> tuple[Attribute, ...] | None:
    """The attributes to read the pieces again with, if some piece has shown a notation that the others lacked.

    `known` names the attributes that come from training, whose labels stay.
    """
    notations = [each.notation for versions in by_piece for each in versions if each.kind == NUMERIC]
    missing_words = tuple(sorted({word for each in notations for word in each.missing_words}))
    is_changed = False
    settled = []
    for attribute, *versions in zip(attributes, *by_piece, strict=True):
        notation = replace(attribute.notation, missing_words=missing_words)
        marks = {each.notation.decimal_mark for each in versions} - {""}
        units = [each.notation.unit for each in versions if each.notation.unit]
        if attribute.kind == NUMERIC and marks:
            # A point may be only the default of a comma-separated piece, and a comma never is.
            notation = replace(notation, decimal_mark=min(marks), unit=units[0] if units else "")
            is_changed = is_changed or len(marks) > 1
        is_changed = is_changed or len(set(units)) > 1
        if attribute.kind == NOMINAL and attribute.name not in known and attribute.notation.missing:
            is_changed = is_changed or any(word in each.labels for each in versions for word in missing_words)
            attribute = attribute._replace(labels=tuple(each for each in attribute.labels if each not in missing_words))
        settled.append(attribute._replace(notation=notation))
    return tuple(settled) if is_changed else None


def read_piece(piece: Piece, form: Format, attributes: Sequence[Attribute], carried: Collection[str]) -> Dataset:
    """Text columns keep the types of `attributes`, except that the `carried` ones are strings, which take anything."""
    if piece.format not in (ARFF, PARQUET):
        like = [Attribute(each.name, STRING) if each.name in carried else each for each in attributes]
        form = form._replace(like=like, declared=())
    if piece.span is None:
        return read_as(piece.path, form)
    if piece.format == PARQUET:
        return _read_row_groups(piece.path, form, range(*piece.span))
    with _mapped(piece.path) as text:
        return _read_span(piece, text, form.with_training_missing(), attributes)


@contextmanager
def _mapped(path: str) -> Iterator[Any]:
    with failures_reading(path), open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            raise DataError(f"{path} is empty.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            yield text


def _survey_parquet(path: str, form: Format, count: int) -> Survey:
    from wekaclust.data.parquet.reader import row_group_count

    groups = row_group_count(path)
    empty = _read_row_groups(path, form, range(0))
    spans = pairwise(groups * piece // count for piece in range(count + 1))
    return Survey([Piece(path, PARQUET, span) for span in spans], empty.relation, empty.attributes, groups > 0)


def _read_row_groups(path: str, form: Format, groups: range) -> Dataset:
    from wekaclust.data.parquet.reader import read_parquet

    return with_declared_labels(read_parquet(path, form, groups), form)


def _survey_text(path: str, text: Any, form: Format, count: int) -> Survey:
    """Decoding moves offsets but keeps lines, so the header's end is found by its line."""
    opening = decode(path, [text[: _row_end(text, 0, _HEADER_BYTES, False)]], form.encoding)
    if text_format(opening) == ARFF:
        last_line = _line_start(text, count_line_ends(opening.text, 0, read_header(opening).rows_start))
        keyword = re.compile(rb"(?i)@data").search(text, last_line)
        assert keyword
        piece = Piece(path, ARFF, None, keyword.end())
        start = piece.header_bytes
        stop = len(text)
    else:
        piece, start, stop = _csv_rows(path, text, opening, form)
    with collected_notes():  # reading the pieces gives them again
        sample_end = _row_end(text, start, start + SAMPLE_BYTES, True)
        sample = read_source(decode(path, [text[:sample_end]], form.encoding), form)
    cuts = [start]
    for number in range(1, count):
        cuts.append(min(stop, _row_end(text, cuts[-1], start + (stop - start) * number // count, piece.format == CSV)))
    pieces = [piece._replace(span=span) for span in pairwise([*cuts, stop])] if count > 1 else [piece]
    return Survey(pieces, sample.relation, sample.attributes, len(sample) > 0)


def _csv_rows(path: str, text: Any, opening: Source, form: Format) -> tuple[Piece, int, int]:
    """A piece without a span, and where the rows start and stop. The file's two ends are enough to tell."""
    if len(text) > _HEADER_BYTES + SAMPLE_BYTES:
        tail_start = _row_end(text, 0, len(text) - SAMPLE_BYTES, False)
        ends = opening._replace(text=opening.text + decode(path, [text[tail_start:]], form.encoding).text)
    else:
        ends = decode(path, [text[:]], form.encoding)
    outline = find_outline(ends, form)
    layout = outline.layout
    start = _line_start(text, layout.first_line - 1) if layout.sample else len(text)
    stop = len(text)
    if outline.stop < len(ends.text):
        line_starts = [end.end() for end in LINE_END.finditer(text, max(0, len(text) - SAMPLE_BYTES))]
        stop = line_starts[-1 - count_line_ends(ends.text, outline.stop, len(ends.text))]
    if layout.header_line is None:
        return Piece(path, CSV, None, start, outline.separator, has_header=False), start, stop
    header_start = _line_start(text, layout.header_line - 1)
    return Piece(path, CSV, None, _row_end(text, header_start, header_start + 1, True), outline.separator), start, stop


def _line_start(text: Any, lines_before: int) -> int:
    return [0, *(end.end() for end in islice(LINE_END.finditer(text), lines_before))][-1]


def _row_end(text: Any, row_start: int, near: int, minds_quotes: bool) -> int:
    """The first at or after `near`. A quote that never closes is taken for a stray one."""
    if near <= row_start or near >= len(text):
        return min(max(near, row_start), len(text))
    quotes = count_in(text, b'"', row_start, near) if minds_quotes else 0
    ends: list[int] = []
    for end in islice(ROW_END.finditer(text, near), _MOST_LINES_IN_QUOTES):
        if minds_quotes:
            quotes += count_in(text, b'"', ends[-1] if ends else near, end.end())
        if not quotes % 2:
            return end.end()
        ends.append(end.end())
    return ends[0] if ends else len(text)


def _read_span(piece: Piece, text: Any, form: Format, attributes: Sequence[Attribute]) -> Dataset:
    """As a file of its own, with the header. Messages get the line numbers of the whole."""
    start, stop = piece.span or (0, 0)

    def renumbered(message: str) -> str:
        skipped = count_line_ends(text, piece.header_bytes, start) - 1
        return re.sub(r"(?<=, line )[0-9]+", lambda line: str(int(line[0]) + skipped), message, count=1)

    body = text[start:stop]
    if not body.strip(b" \t\r\n,;"):
        typed = form.like if piece.format == CSV and form.like else attributes
        return Dataset("", tuple(typed), np.zeros((0, len(typed))), np.zeros(0))
    source = decode(piece.path, [text[: piece.header_bytes], b" \n", body], form.encoding)
    try:
        data = read_source(source, form) if piece.format == ARFF else _read_csv_span(source, piece, form)
    except DataError as fault:
        raise DataError(renumbered(str(fault))) from None
    placed = (each._replace(infinite_at=each.infinite_at and renumbered(each.infinite_at)) for each in data.attributes)
    return replace(data, attributes=tuple(placed))


def _read_csv_span(source: Source, piece: Piece, form: Format) -> Dataset:
    """A piece's first and last rows are not the table's, so none is taken for a total."""
    table = read_csv(source, form._replace(separator=piece.separator, header=piece.has_header, all_rows=True))
    if not form.all_rows:
        table = without_repeated_header(table)
    return build_dataset("", [table], form._replace(all_rows=True))
