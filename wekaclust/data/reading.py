"""Reading a data file, or a folder of them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from wekaclust.data.cache import cached
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.declared import ascending_columns, with_declared_labels
from wekaclust.data.format import Format, declared_labels
from wekaclust.data.formats import ARFF, TABLE_ENDINGS, is_parquet, text_format
from wekaclust.data.ranges import Columns, listed
from wekaclust.data.source import Source, Workbook, load_data
from wekaclust.errors import OptionError, WekaclustError, shown
from wekaclust.files import STANDARD_STREAM, FilePath, files_in
from wekaclust.progress import collected_notes

if TYPE_CHECKING:
    from wekaclust.data.table.text_table import TextTable

_job_format: ContextVar[Format | None] = ContextVar("job_format", default=None)


def read(
    path: FilePath,
    *,
    encoding: str = "utf-8",
    nominal: Columns = (),
    ignore: Columns = (),
    separator: str | None = None,
    header: bool | None = None,
    decimal_mark: str | None = None,
    missing: Sequence[str] = (),
    sheet: str | None = None,
    all_rows: bool = False,
    like: Sequence[Attribute] | None = None,
) -> Dataset:
    """Read ARFF or CSV, gzipped or not, Parquet, a workbook, or a folder of such files. `-` is standard input.

    The options are those of the command line. Columns to `ignore` are still read, but may hold anything. For test
    data, `like` gives the training attributes, whose types and notation its columns then keep.
    """
    form = Format(
        encoding=encoding,
        separator=separator,
        header=header,
        decimal_mark=decimal_mark,
        missing=("?", *missing),
        declared=declared_labels(nominal),
        ignored=listed(ignore),
        like=like,
        sheet=sheet,
        all_rows=all_rows,
    )
    return read_as(path, form)


def read_as(path: FilePath, form: Format) -> Dataset:
    form = checked(form)
    return cached(path, repr(form), partial(_read, os.fspath(path), form))


def checked(form: Format) -> Format:
    if form.decimal_mark not in (None, ".", ","):
        raise OptionError(f"--decimal must be . or , not {shown(str(form.decimal_mark))}.")
    return form.with_training_missing()


@contextmanager
def job_format(form: Format) -> Iterator[None]:
    """Within this block, the files that a scheme's options name are read with the options given for the data."""
    token = _job_format.set(form)
    try:
        yield
    finally:
        _job_format.reset(token)


def read_scheme_file(path: str, like: Sequence[Attribute] | None = None) -> Dataset:
    """Such as one of starting centres. Its few rows may well be each other's sums or means."""
    job = _job_format.get() or Format()
    form = Format(job.encoding, decimal_mark=job.decimal_mark, missing=job.missing, like=like, all_rows=True)
    return read_as(path, form)


def _read(path: str, form: Format) -> Dataset:
    parts = _parse_all(path, form)
    datasets = [part for part in parts if isinstance(part, Dataset)]
    if len(datasets) == len(parts) == 1 and not os.path.isdir(path):
        return datasets[0]
    if not datasets:
        return _from_tables(relation_of(path), parts, form)
    from wekaclust.data.stacking import stacked

    leading = next((each for each in datasets if len(each)), datasets[0])
    like_leading = form._replace(like=leading.attributes)
    datasets = [part if isinstance(part, Dataset) else _from_tables("", [part], like_leading) for part in parts]
    check_same_columns(files_in(path), [each.attributes for each in datasets])
    is_arff = leading.as_read is not None and leading.as_read.format == ARFF
    whole = stacked(datasets, ascending_columns(leading.attributes, form))
    return replace(whole, relation=leading.relation if is_arff else relation_of(path))


def check_same_columns(paths: Sequence[str], attributes_by_file: Sequence[Sequence[Attribute]]) -> None:
    from wekaclust.data.table.building import different_columns

    for path, attributes in zip(paths, attributes_by_file, strict=True):
        if [each.name for each in attributes] != [each.name for each in attributes_by_file[0]]:
            raise different_columns(paths[0], path)


def relation_of(path: str) -> str:
    if os.path.isdir(path):
        return os.path.splitext(os.path.basename(os.path.abspath(path)))[0]
    name = "stream" if path == STANDARD_STREAM else os.path.basename(path)
    for ending in (".gz", *TABLE_ENDINGS):
        if name.lower().endswith(ending):
            name = name[: -len(ending)]
    return name


def _parse_all(path: str, form: Format) -> list["Dataset | TextTable"]:
    if not os.path.isdir(path):
        return [_parse(path, form)]
    parts = []
    for file in files_in(path):
        try:
            parts.append(_parse(file, form))
        except OptionError as refusal:
            raise OptionError(f"{file}: {refusal}") from None
    return parts


def _parse(path: str, form: Format) -> "Dataset | TextTable":
    """ARFF and Parquet state their types. Other files are only cut into cells here, and typed together later."""
    if is_parquet(path):
        from wekaclust.data.parquet.reader import read_parquet

        return with_declared_labels(read_parquet(path, form), form)
    content = cached(path, form.encoding, partial(load_data, path, form.encoding))
    if isinstance(content, Workbook):
        from wekaclust.data.workbook.reader import read_workbook

        return read_workbook(content, form)
    if text_format(content) == ARFF:
        from wekaclust.data.arff.reader import read_arff

        # No option changes how it parses, so all its readers can share that.
        return with_declared_labels(cached(path, (form.encoding,), partial(read_arff, content)), form)
    from wekaclust.data.csv.reader import read_csv

    return read_csv(content, form)


def read_source(source: Source, form: Format) -> Dataset:
    """Text that is in memory already."""
    if text_format(source) == ARFF:
        from wekaclust.data.arff.reader import read_arff

        return with_declared_labels(read_arff(source), form)
    from wekaclust.data.csv.reader import read_csv

    return _from_tables(relation_of(source.name), [read_csv(source, form)], form)


def _from_tables(relation: str, parts: Sequence["Dataset | TextTable"], form: Format) -> Dataset:
    from wekaclust.data.table.building import build_dataset

    tables = [part for part in parts if not isinstance(part, Dataset)]
    return build_dataset(relation, tables, form, partial(_mark_of_companion, form))


def _mark_of_companion(form: Format) -> str:
    if form.companion is None:
        return ""
    from wekaclust.data.table.building import mark_of

    own_form = form._replace(declared=(), ignored=(), companion=None)
    try:
        with collected_notes():  # its notes and faults show when it is read for itself
            tables = [part for part in _parse_all(form.companion, own_form) if not isinstance(part, Dataset)]
            return mark_of(tables, form) if tables else ""
    except WekaclustError:
        return ""
