"""A file, or a folder of files with the same columns, as pieces that can be read apart and then joined."""

import codecs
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
from wekaclust.data.csv.layout import find_layout
from wekaclust.data.csv.tidying import total_label_column
from wekaclust.data.dataset import NOMINAL, STRING, Attribute, Dataset
from wekaclust.data.format import Format, carried_names
from wekaclust.data.matching import composed, match_by_name
from wekaclust.data.reading import declared_columns, is_arff, is_parquet, read_as, read_source, with_declared_labels
from wekaclust.data.source import GZIP_MAGIC, load, utf8_source
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import DataError, OptionError, shown
from wekaclust.files import failures_reading
from wekaclust.progress import collected_notes

ARFF, CSV, PARQUET = "arff", "csv", "parquet"
_HEADER_BYTES, _SAMPLE_BYTES, _STEP_BYTES = 1 << 25, 1 << 22, 1 << 24
_MOST_LINES_IN_QUOTES = 10_000
_LINE_END = re.compile(rb"\r\n|[\r\n]")
_ROW_END = re.compile(rb"(?<!\\)(?:\r\n|[\r\n])")  # a backslash may carry quoted text to the next line


class Piece(NamedTuple):
    path: str
    kind: str
    span: tuple[int, int] | None = None  # of bytes or row groups; None is the whole file
    header_bytes: int = 0
    separator: str | None = None


class Survey(NamedTuple):
    """Of one file."""

    pieces: list[Piece]
    relation: str
    attributes: tuple[Attribute, ...]  # as its first rows show them
    has_rows: bool


def files_in(path: str) -> list[str]:
    """As in Spark, names that start with a dot or an underscore do not count. Nor do empty files."""
    with failures_reading(path):
        if not os.path.isdir(path):
            os.stat(path)
            return [path]
        files = [os.path.join(path, name) for name in sorted(os.listdir(path)) if not name.startswith((".", "_"))]
        if inner := next(filter(os.path.isdir, files), None):
            raise DataError(f"cannot read {path}: it holds the folder {inner}. Name a file, or a folder of only files.")
        if not (files := list(filter(os.path.getsize, files))):
            raise DataError(f"cannot read {path}: the folder holds no data file.")
    return files


def survey(path: str, form: Format, count: int) -> Survey:
    """Cut a file into so many pieces, some perhaps empty. Gzip and other encodings than UTF-8 make one."""
    try:
        with collected_notes():  # reading the pieces gives them again
            return _survey(path, form, count)
    except OptionError as refusal:
        raise OptionError(f"{path}: {refusal}") from None


def _survey(path: str, form: Format, count: int) -> Survey:
    if is_parquet(path):
        return _survey_parquet(path, form, count)
    with _mapped(path) as text:
        if text[:2] != GZIP_MAGIC and form.encoding.lower().replace("-", "") == "utf8":
            return _survey_text(path, text, form, count)
    data = read_source(source := load(path, form.encoding), form)
    return Survey([Piece(path, ARFF if is_arff(source) else CSV)], data.relation, data.attributes, len(data) > 0)


def leading(path: str, surveys: Sequence[Survey]) -> Survey:
    """The survey that sets the types, with all the pieces."""
    first = next((each for each in surveys if each.has_rows), surveys[0])
    for each in surveys:
        if [one.name for one in each.attributes] != [one.name for one in first.attributes]:
            paths = f"{first.pieces[0].path} and {each.pieces[0].path}"
            raise DataError(f"{paths} have different columns. The files of a folder must have the same, in order.")
    is_named = first.pieces[0].kind == ARFF or not os.path.isdir(path)
    relation = first.relation if is_named else os.path.splitext(os.path.basename(os.path.abspath(path)))[0]
    return first._replace(pieces=[piece for each in surveys for piece in each.pieces], relation=relation)


def read_piece(piece: Piece, form: Format, attributes: Sequence[Attribute], carried: Collection[str]) -> Dataset:
    """CSV columns keep the types of `attributes`, except that the `carried` ones are text, which takes anything."""
    if piece.kind == CSV:
        form = form._replace(like=[Attribute(one.name, STRING) if one.name in carried else one for one in attributes])
    if piece.span is None:
        return read_as(piece.path, form)
    if piece.kind == PARQUET:
        return _read_row_groups(piece.path, form, range(*piece.span))
    with _mapped(piece.path) as text:
        return _read_span(piece, text, form, attributes)


def joined_attributes(
    by_piece: Sequence[Sequence[Attribute]], ascending: Collection[int] = ()
) -> tuple[Attribute, ...]:
    """With the labels of all the pieces in order of appearance or, in some columns, of their numbers."""
    joined = []
    for column, versions in enumerate(zip(*by_piece, strict=True)):
        if len(kinds := sorted({each.kind for each in versions})) > 1:
            raise DataError(f"{shown(versions[0].name)} is {kinds[0]} in one file and {kinds[1]} in another.")
        by_form: dict[str, str] = {}
        for label in dict.fromkeys(label for each in versions for label in each.labels):
            by_form.setdefault(composed(label), label)
        labels = sorted(by_form.values(), key=float) if column in ascending else list(by_form.values())
        if all(each.labels == versions[0].labels for each in versions):
            labels = list(versions[0].labels)
        infinite_at = next((each.infinite_at for each in versions if each.infinite_at), "")
        joined.append(versions[0]._replace(labels=tuple(labels), infinite_at=infinite_at))
    return tuple(joined)


def ascending_columns(first: Survey, form: Format) -> list[int]:
    """Outside CSV, numbers that are read as labels are in ascending order."""
    columns = declared_columns(first.attributes, form) if first.pieces[0].kind != CSV else []
    numbers = re.compile(r"-?[0-9.]+")
    return [j for j in columns if all(map(numbers.fullmatch, first.attributes[j].labels))]


def stacked(parts: Sequence[Dataset], ascending: Collection[int] = ()) -> Dataset:
    attributes = joined_attributes([part.attributes for part in parts], ascending)
    parts = [match_by_name(part, attributes) for part in parts]
    weights, flags = (
        np.concatenate(each) for each in zip(*((p.weights, p.sparse_flags()) for p in parts), strict=True)
    )
    if flags.any():
        cells = SparseRows.stack([part.sparse_cells() for part in parts])
        return Dataset(parts[0].relation, attributes, cells, weights, flags)
    return Dataset(parts[0].relation, attributes, np.concatenate([part.values for part in parts]), weights)


def read_folder(path: str, form: Format) -> Dataset:
    first = leading(path, [survey(file, form, 1) for file in files_in(path)])
    carried = carried_names([each.name for each in first.attributes if not each.is_index], form) - {
        each.name for each in first.attributes if each.kind == NOMINAL
    }
    parts = [read_piece(piece, form, first.attributes, carried) for piece in first.pieces]
    return replace(stacked(parts, ascending_columns(first, form)), relation=first.relation)


@contextmanager
def _mapped(path: str) -> Iterator[Any]:
    with failures_reading(path), open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            raise DataError(f"{path} is empty.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            yield text


def _survey_parquet(path: str, form: Format, count: int) -> Survey:
    from wekaclust.data.parquet import row_group_count

    groups, empty = row_group_count(path), _read_row_groups(path, form, range(0))
    spans = pairwise(groups * piece // count for piece in range(count + 1))
    return Survey([Piece(path, PARQUET, span) for span in spans], empty.relation, empty.attributes, groups > 0)


def _read_row_groups(path: str, form: Format, groups: range) -> Dataset:
    from wekaclust.data.parquet import read_parquet

    return with_declared_labels(read_parquet(path, form, groups), form)


def _survey_text(path: str, text: Any, form: Format, count: int) -> Survey:
    mark = len(codecs.BOM_UTF8) * (text[:3] == codecs.BOM_UTF8)
    opening = utf8_source(path, text[: _row_end(text, 0, _HEADER_BYTES, False)])
    if is_arff(opening):
        piece = Piece(path, ARFF, None, mark + read_header(opening).rows_start)
    else:
        layout = find_layout(opening, form)
        ends = [0, *(end.end() for end in islice(_LINE_END.finditer(opening.text), layout.first_line - 1))]
        piece = Piece(path, CSV, None, mark + ends[-1] if layout.sample else len(text), layout.separator)
    cuts, size = [piece.header_bytes], len(text) - piece.header_bytes
    sample = read_source(utf8_source(path, text[: _row_end(text, cuts[0], cuts[0] + _SAMPLE_BYTES, True)]), form)
    for number in range(1, count):
        cuts.append(_row_end(text, cuts[-1], cuts[0] + size * number // count, piece.kind == CSV))
    pieces = [piece._replace(span=span) for span in pairwise([*cuts, len(text)])] if count > 1 else [piece]
    return Survey(pieces, sample.relation, sample.attributes, len(sample) > 0)


def _row_end(text: Any, row_start: int, near: int, minds_quotes: bool) -> int:
    """The first at or after `near`. A quote that never closes is taken for a stray one."""
    if near <= row_start or near >= len(text):
        return min(max(near, row_start), len(text))
    quotes = _count(text, b'"', row_start, near) if minds_quotes else 0
    ends: list[int] = []
    for end in islice(_ROW_END.finditer(text, near), _MOST_LINES_IN_QUOTES):
        quotes += text[ends[-1] if ends else near : end.end()].count(b'"') * minds_quotes
        if not quotes % 2:
            return end.end()
        ends.append(end.end())
    return ends[0] if ends else len(text)


def _count(text: Any, wanted: bytes, start: int, stop: int) -> int:
    reach = _STEP_BYTES + len(wanted) - 1
    return sum(text[at : min(at + reach, stop)].count(wanted) for at in range(start, stop, _STEP_BYTES))


def _read_span(piece: Piece, text: Any, form: Format, attributes: Sequence[Attribute]) -> Dataset:
    """As a file of its own, with the header. Messages get the line numbers of the whole."""
    start, stop = piece.span or (0, 0)

    def renumbered(message: str) -> str:
        ends = ((b"\n", 1), (b"\r", 1), (b"\r\n", -1))
        skipped = sum(sign * _count(text, end, piece.header_bytes, start) for end, sign in ends) - 1
        return re.sub(r"(?<=, line )[0-9]+", lambda line: str(int(line[0]) + skipped), message, count=1)

    if not (body := text[start:stop]).strip(b" \t\r\n,;"):
        typed = form.like if piece.kind == CSV and form.like else attributes
        return Dataset("", tuple(typed), np.zeros((0, len(typed))), np.zeros(0))
    source = utf8_source(piece.path, b"".join((text[: piece.header_bytes], b" \n", body)))
    try:
        data = read_source(source, form._replace(separator=piece.separator, header=form.header is not False))
    except DataError as fault:
        raise DataError(renumbered(str(fault))) from None
    if piece.kind == CSV and stop == len(text) and total_label_column(data) is not None:
        raise DataError(f"{piece.path}: the last row seems to hold totals. Take it out, or use one partition.")
    placed = (each._replace(infinite_at=each.infinite_at and renumbered(each.infinite_at)) for each in data.attributes)
    return replace(data, attributes=tuple(placed))
