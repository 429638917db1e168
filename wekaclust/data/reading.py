"""Reading a data file."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.data.format import Declared, Format
from wekaclust.data.ranges import Columns, find_columns, listed
from wekaclust.data.shelf import shelved
from wekaclust.data.source import Source, load
from wekaclust.files import FilePath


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
    """Read ARFF or CSV, gzipped or not. `-` is standard input.

    The options are those of the command line. Columns to `ignore` are still read, but may hold anything. For test
    data, `like` gives the training attributes, whose types its columns then keep.
    """
    declared = [Declared(columns, Attribute("", NOMINAL), "--nominal") for columns in listed(nominal)]
    markers = ("?", *missing)
    return read_as(path, Format(encoding, separator, header, decimal_mark, markers, declared, listed(ignore), like))


def read_as(path: FilePath, form: Format) -> Dataset:
    source = shelved(path, form.encoding, lambda: load(path, form.encoding))
    if _is_arff(source):
        from wekaclust.data.arff.reader import read_arff

        return _with_declared_labels(shelved(path, (form.encoding,), lambda: read_arff(source)), form)
    from wekaclust.data.csv.reader import read_csv

    return shelved(path, repr(form), lambda: read_csv(source, form))


def _is_arff(source: Source) -> bool:
    """By its first lines if it has ARFF's keywords there, and otherwise by its name."""
    is_named_so = source.name.lower().removesuffix(".gz").endswith(".arff")
    return is_named_so or bool(re.match(rb"(?i)(?:\s++|[%#][^\r\n]*+)*+@(?:relation|attribute)\s", source.text))


def _with_declared_labels(data: Dataset, form: Format) -> Dataset:
    """`--nominal` in ARFF: the numbers become labels, in ascending order."""
    wanted = find_columns([each.columns for each in form.declared], data.names, "--nominal")
    if not (columns := [column for column in wanted if data.attributes[column].kind == NUMERIC]):
        return data
    attributes, values = list(data.attributes), data.values.copy()
    for column in columns:
        is_present = ~np.isnan(values[:, column])
        distinct, values[is_present, column] = np.unique(values[is_present, column] + 0.0, return_inverse=True)
        attributes[column] = attributes[column]._replace(kind=NOMINAL, labels=tuple(map(positional, distinct)))
    return replace(data, attributes=tuple(attributes), cells=values)
