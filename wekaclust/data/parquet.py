"""Parquet files, through pyarrow."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wekaclust.arrays import Floats
from wekaclust.compat.dates import ISO_PATTERN
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, STRING, Attribute, Dataset
from wekaclust.data.format import Format, carried_names
from wekaclust.errors import DataError, shown
from wekaclust.files import failures_reading
from wekaclust.memory import SPARK_ADVICE, require_memory

_PANDAS_INDEX = "__index_level_"
_MEMORY_PER_CELL = 16  # pyarrow's table and ours


def row_group_count(path: str) -> int:
    with _opened(path) as file:
        return file.num_row_groups


def read_parquet(path: str, form: Format, row_groups: range | None = None) -> Dataset:
    with _opened(path) as file:
        groups = range(file.num_row_groups) if row_groups is None else row_groups
        count, names = sum(file.metadata.row_group(each).num_rows for each in groups), file.schema_arrow.names
        require_memory(_MEMORY_PER_CELL * count * len(names), f"reading {path}", SPARK_ADVICE)
        if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
            raise DataError(f"{path}: the column name {shown(repeated[0])} is used twice. Rename one.")
        table, carried = (
            file.read_row_groups(groups),
            carried_names([name for name in names if not name.startswith(_PANDAS_INDEX)], form),
        )
        attributes, by_column = [], np.empty((len(names), count))
        for place, name in enumerate(names):
            attribute, by_column[place] = _converted(name, table.column(place), name in carried)
            if np.isinf(by_column[place]).any():
                attribute = attribute._replace(infinite_at=path)
            attributes.append(attribute._replace(is_index=name.startswith(_PANDAS_INDEX)))
    relation = os.path.basename(path).removesuffix(".parquet")
    return Dataset(relation, tuple(attributes), np.ascontiguousarray(by_column.T), np.ones(count))


def write_parquet(data: Dataset, file: BinaryIO, whole_numbers: Collection[str]) -> None:
    columns = []
    for attribute, values in zip(data.attributes, data.by_column(), strict=True):
        gaps = np.isnan(values)
        if attribute.kind == NUMERIC and attribute.name not in whole_numbers:
            columns.append(pa.array(values, mask=gaps))
            continue
        column = pa.array(np.where(gaps, 0, values).astype(np.int64), mask=gaps)
        if attribute.kind == DATE:
            column = column.cast(pa.timestamp("ms"))
        elif attribute.kind != NUMERIC:
            column = pa.array(attribute.labels, pa.string()).take(column)
        columns.append(column)
    pq.write_table(pa.table(columns, [name or f"{_PANDAS_INDEX}0__" for name in data.names]), file)


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        with failures_reading(path), open(path, "rb") as stream, pq.ParquetFile(stream) as file:
            yield file
    except (pa.ArrowException, UnicodeDecodeError) as failure:
        raise DataError(f"{path} is a damaged Parquet file: {' '.join(str(failure).split())[:100]}") from None


def _converted(name: str, column: Any, is_carried: bool) -> tuple[Attribute, Floats]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind, types = column.type, pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        moments = column.cast(pa.timestamp("ms", getattr(kind, "tz", None)), safe=False).cast(pa.int64())
        return Attribute(name, DATE, pattern=ISO_PATTERN), _doubles(moments)
    is_exact = types.is_integer(kind) or types.is_decimal(kind)
    if is_exact and is_carried and kind.bit_width > 32:  # a double would spoil a long identifier
        return _labelled(name, STRING, column)
    if is_exact or types.is_floating(kind) or types.is_null(kind):
        return Attribute(name), _doubles(column)
    if types.is_boolean(kind) or kind in (pa.string(), pa.large_string(), pa.string_view()):
        return _labelled(name, NOMINAL, column)
    texts = [None if value is None else str(value) for value in column.to_pylist()]
    return _labelled(name, STRING, pa.chunked_array([texts], pa.string()))


def _labelled(name: str, kind: str, column: Any) -> tuple[Attribute, Floats]:
    coded = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    return Attribute(name, kind, tuple(coded.dictionary.to_pylist())), _doubles(coded.indices)


def _doubles(column: Any) -> Floats:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
