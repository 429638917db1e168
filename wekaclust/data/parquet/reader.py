"""Reads a Parquet file. Its Arrow columns stay beside the numbers, to be saved as they are."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wekaclust.arrays import Floats
from wekaclust.compat.dates import ISO_PATTERN
from wekaclust.data.arrow import to_doubles
from wekaclust.data.arrow_text import arrow_texts, decoded_column, is_text
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.dataset import DATE, NOMINAL, NUMBER_KINDS, STRING, Attribute, Dataset
from wekaclust.data.format import Format
from wekaclust.data.formats import PARQUET
from wekaclust.errors import DataError, shown
from wekaclust.files import failures_reading
from wekaclust.memory import SPARK_ADVICE, require_memory

UNNAMED_INDEX = "__index_level_"
_MEMORY_PER_CELL = 24  # pyarrow's table, and ours by columns and by rows
_MICROSECONDS_IN_NANOSECOND_RANGE = 2**63 // 1000 - 1


def row_group_count(path: str) -> int:
    with _opened(path) as file:
        return file.num_row_groups


def read_parquet(path: str, form: Format, row_groups: range | None = None) -> Dataset:
    with _opened(path) as file:
        groups = range(file.num_row_groups) if row_groups is None else row_groups
        count = sum(file.metadata.row_group(each).num_rows for each in groups)
        names = file.schema_arrow.names
        require_memory(_MEMORY_PER_CELL * count * len(names), f"reading {path}", SPARK_ADVICE)
        if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
            raise DataError(f"{path}: the column name {shown(repeated[0])} is used twice. Rename one.")
        table = _with_nanoseconds(file.read_row_groups(groups), file, path, groups)
        index_names = _index_names(table.schema)
        known = form.known
        attributes = []
        by_column = np.empty((len(names), count))
        for place, name in enumerate(names):
            column = decoded_column(table.column(place))
            if name in known and is_text(column.type) and _needs_parsing(known[name]):
                attribute, by_column[place] = _parsed(path, name, column, form)
            else:
                attribute, by_column[place] = _converted(name, column)
            if np.isinf(by_column[place]).any():
                attribute = attribute._replace(infinite_at=path)
            attributes.append(attribute._replace(is_index=name in index_names))
    relation = os.path.basename(path).removesuffix(".parquet")
    as_read = AsRead.of(Originals(PARQUET, dict(zip(names, table.columns, strict=True)), schema=table.schema))
    return Dataset(relation, tuple(attributes), np.ascontiguousarray(by_column.T), np.ones(count), as_read=as_read)


@contextmanager
def _opened(path: str, old_timestamp_unit: str = "us") -> Iterator[Any]:
    try:
        with (
            failures_reading(path),
            open(path, "rb") as stream,
            pq.ParquetFile(stream, coerce_int96_timestamp_unit=old_timestamp_unit) as file,
        ):
            yield file
    except (pa.ArrowException, UnicodeDecodeError) as failure:
        raise DataError(f"{path} is a damaged Parquet file: {' '.join(str(failure).split())[:100]}") from None


def _with_nanoseconds(table: Any, file: Any, path: str, groups: range) -> Any:
    """INT96 timestamps are read in microseconds, since nanoseconds end in 2262. Those that need them get them back."""
    old_style = {column.path for column in file.schema if column.physical_type == "INT96"}
    for name in old_style.intersection(table.column_names):
        column = table.column(name)
        if (np.abs(to_doubles(column.cast(pa.int64()))) > _MICROSECONDS_IN_NANOSECOND_RANGE).any():
            continue
        with _opened(path, "ns") as again:
            precise = again.read_row_groups(groups, [name])
        if not precise.column(0).equals(column.cast(precise.column(0).type)):
            table = table.set_column(table.column_names.index(name), precise.field(0), precise.column(0))
    return table


def _index_names(schema: Any) -> set[str]:
    names = {name for name in schema.names if name.startswith(UNNAMED_INDEX)}
    with suppress(ValueError, TypeError, KeyError):  # there is no metadata of pandas, or none that makes sense
        names.update(each for each in schema.pandas_metadata["index_columns"] if isinstance(each, str))
    return names


def _needs_parsing(trained: Attribute) -> bool:
    """Whether text that stands for this training attribute is to be read as the cells of a CSV file are."""
    return trained.kind in NUMBER_KINDS or bool(trained.notation.missing)


def _parsed(path: str, name: str, column: Any, form: Format) -> tuple[Attribute, Floats]:
    from wekaclust.data.table.building import build_dataset
    from wekaclust.data.table.classifying import column_of
    from wekaclust.data.table.columns import Dialect
    from wekaclust.data.table.text_table import TextTable

    dialect = Dialect.of(form.missing, single_quotes=True, has_amounts=True)
    columns = [column_of(arrow_texts(column), dialect)]
    table = TextTable(path, PARQUET, [name], [name], columns, dialect, lambda row: f"{path}, row {row + 1}")
    data = build_dataset("", [table], form._replace(declared=(), all_rows=True))
    return data.attributes[0], data.values[:, 0]


def _converted(name: str, column: Any) -> tuple[Attribute, Floats]:
    kind = column.type
    types = pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        moments = column.cast(pa.timestamp("ms", getattr(kind, "tz", None)), safe=False).cast(pa.int64())
        return Attribute(name, DATE, pattern=ISO_PATTERN), to_doubles(moments)
    if types.is_decimal(kind):  # through its digits, since a direct cast misses the nearest double
        return Attribute(name), to_doubles(column.cast(pa.string()))
    if types.is_integer(kind) or types.is_floating(kind) or types.is_null(kind):
        return Attribute(name), to_doubles(column)
    if types.is_boolean(kind) or is_text(kind):
        return _labelled(name, NOMINAL, column)
    return _labelled(name, STRING, pc.if_else(column.is_valid(), arrow_texts(column), pa.nulls(1)[0]))


def _labelled(name: str, kind: str, column: Any) -> tuple[Attribute, Floats]:
    coded = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    return Attribute(name, kind, tuple(coded.dictionary.to_pylist())), to_doubles(coded.indices)
