"""Regular rows of a large file, through pyarrow. It takes only what the general reader would read alike."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekaclust.arrays import Floats
from wekaclust.data.arff import bulk_sparse
from wekaclust.data.arff.rows import Block, RowReader, row_weight
from wekaclust.data.arff.tokens import CLOSE, MISSING, OPEN, is_one_value, token_lines, tokens_of
from wekaclust.data.arrow import copy_numbers, indices_of
from wekaclust.data.source import Malformed, decoded

_DISTINCT_FIELDS = pa.dictionary(pa.int32(), pa.binary())


class Parsed(NamedTuple):
    """Rows whose numbers are in place. The other fields wait, because strings are numbered in file order."""

    by_column: Floats
    fields: dict[int, pa.DictionaryArray]

    def finish(self, reader: RowReader) -> Block | None:
        """Put each distinct field through the general rules. None if one does not stand for exactly one value."""
        width, count = self.by_column.shape
        weights = np.ones(count)
        tokens = {
            column: [tokens_of(decoded(field)) for field in array.dictionary.to_pylist()]
            for column, array in self.fields.items()
        }
        weight_fields = tokens.pop(width, [])
        if not all(weight_fields) or not all(is_one_value(field) for fields in tokens.values() for field in fields):
            return None
        try:
            if weight_fields:
                weights = np.array(list(map(row_weight, weight_fields)))[indices_of(self.fields[width])]
            for column, fields in tokens.items():
                distinct = np.array([reader.columns[column].value(token) for (token,) in fields], dtype=np.float64)
                distinct.take(indices_of(self.fields[column]), out=self.by_column[column], mode="clip")
        except Malformed:
            return None
        return Block(self.by_column.T, weights, np.zeros(count, dtype=bool))


def parse(reader: RowReader, start: int, stop: int) -> Parsed | bulk_sparse.Parsed | None:
    """None unless the span's rows have one form and one separator. Threads may call this at once."""
    text, width = reader.source.text, len(reader.columns)
    offset, first_row = next(token_lines(text, start, stop), (stop, [OPEN]))
    if first_row[0] == OPEN:
        return bulk_sparse.parse(reader, offset, stop)
    is_weighted = first_row[-1] == CLOSE
    if len(first_row) != width + 3 * is_weighted:
        return None
    opening = text[offset : min(stop, offset + 4096)].splitlines()[0]
    separator = next((mark for mark in ",\t" if mark.encode() in opening), " " if width > 1 else ",")
    types = [pa.float64() if numeric else _DISTINCT_FIELDS for numeric in (*reader.is_numeric, *[False] * is_weighted)]
    names = list(map(str, range(len(types))))
    try:
        table = csv.read_csv(
            pa.BufferReader(memoryview(text)[offset:stop]),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=stop - offset + 1),
            csv.ParseOptions(delimiter=separator, quote_char=False),
            csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), null_values=[MISSING, f" {MISSING}"]),
        )
    except pa.ArrowException:
        return None
    parsed = Parsed(np.empty((width, table.num_rows)), {})
    for column, chunks in enumerate(table.columns):
        array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        if array.type == _DISTINCT_FIELDS:
            parsed.fields[column] = array
        elif not copy_numbers(array, parsed.by_column[column]):
            return None
    return parsed
