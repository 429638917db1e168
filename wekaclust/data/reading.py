"""Reading a data file."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.data.format import Format
from wekaclust.data.ranges import Columns, find_columns
from wekaclust.data.shelf import shelved
from wekaclust.data.source import STANDARD_INPUT, Source, load
from wekaclust.files import FilePath, failures_reading

_PARQUET_MAGIC = b"PAR1"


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
    like: Sequence[Attribute] | None = None,
) -> Dataset:
    """Read ARFF or CSV, gzipped or not, or Parquet, or a folder of such files. `-` is standard input.

    The options are those of the command line. Columns to `ignore` are still read, but may hold anything. For test
    data, `like` gives the training attributes, whose types its columns then keep.
    """
    return read_as(path, Format.of(encoding, nominal, ignore, separator, header, decimal_mark, missing, like))


def read_as(path: FilePath, form: Format) -> Dataset:
    if os.path.isdir(path):
        from wekaclust.data.pieces import read_folder

        return shelved(path, repr(form), lambda: read_folder(os.fspath(path), form))
    if is_parquet(path):
        from wekaclust.data.parquet import read_parquet

        return with_declared_labels(shelved(path, repr(form), lambda: read_parquet(os.fspath(path), form)), form)
    source = shelved(path, form.encoding, lambda: load(path, form.encoding))
    if is_arff(source):  # no option changes how it parses, so all its readers can share that
        parsed = shelved(path, (form.encoding,), lambda: read_source(source, Format()))
        return with_declared_labels(parsed, form)
    return shelved(path, repr(form), lambda: read_source(source, form))


def read_source(source: Source, form: Format) -> Dataset:
    if is_arff(source):
        from wekaclust.data.arff.reader import read_arff

        return with_declared_labels(read_arff(source), form)
    from wekaclust.data.csv.reader import read_csv

    return read_csv(source, form)


def is_parquet(path: FilePath) -> bool:
    """A CSV header may start with the same letters, but not end so too."""
    if path == STANDARD_INPUT or not os.path.isfile(path):
        return False
    with failures_reading(path), open(path, "rb") as file:
        if file.read(4) != _PARQUET_MAGIC:
            return False
        file.seek(-4, os.SEEK_END)
        return file.read() == _PARQUET_MAGIC or os.fspath(path).lower().endswith(".parquet")


def is_arff(source: Source) -> bool:
    """By its first lines if it has ARFF's keywords there, and otherwise by its name."""
    is_named_so = source.name.lower().removesuffix(".gz").endswith(".arff")
    return is_named_so or bool(re.match(rb"(?i)(?:\s++|[%#][^\r\n]*+)*+@(?:relation|attribute)\s", source.text))


def declared_columns(attributes: Sequence[Attribute], form: Format) -> list[int]:
    """Those that `--nominal` names."""
    listed = [column for column, attribute in enumerate(attributes) if not attribute.is_index]
    named = find_columns([each.columns for each in form.declared], [attributes[j].name for j in listed], "--nominal")
    return [listed[place] for place in named]


def with_declared_labels(data: Dataset, form: Format) -> Dataset:
    """In ARFF and Parquet the numbers become labels, in ascending order."""
    wanted = declared_columns(data.attributes, form)
    if not (columns := [column for column in wanted if data.attributes[column].kind == NUMERIC]):
        return data
    attributes, values = list(data.attributes), data.values.copy()
    for column in columns:
        is_present = ~np.isnan(values[:, column])
        distinct, values[is_present, column] = np.unique(values[is_present, column] + 0.0, return_inverse=True)
        attributes[column] = attributes[column]._replace(kind=NOMINAL, labels=tuple(map(positional, distinct)))
    return replace(data, attributes=tuple(attributes), cells=values)
