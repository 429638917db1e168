"""Regular rows of a large file, through pyarrow. It takes only what the general reader would read alike."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekaclust.arrays import Floats
from wekaclust.data.arff.rows import Block, RowReader, row_weight
from wekaclust.data.arff.tokens import CLOSE, MISSING, OPEN, is_closed, token_lines, tokens_of
from wekaclust.data.arrow import doubles, indices_of
from wekaclust.data.source import Malformed, decoded

_DISTINCT_FIELDS = pa.dictionary(pa.int32(), pa.binary())


class Parsed(NamedTuple):
    """Rows whose numbers are in place. The other fields wait, because strings are numbered in file order."""

    values: Floats
    fields: dict[int, pa.DictionaryArray]


def parse(reader: RowReader, start: int, stop: int) -> Parsed | None:
    """None unless the span is dense rows with one separator. Threads may call this at once."""
    text, width = reader.source.text, len(reader.columns)
    offset, first_row = next(token_lines(text, start, stop), (stop, [OPEN]))
    is_weighted = first_row[-1] == CLOSE
    if first_row[0] == OPEN or len(first_row) != width + 3 * is_weighted:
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
    values, fields = np.zeros((table.num_rows, width)), {}
    missing = 0
    for column, chunks in enumerate(table.columns):
        array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        if array.type == _DISTINCT_FIELDS:
            fields[column] = array
        else:
            values[:, column] = doubles(array)
            missing += array.null_count
    # pyarrow also takes `nan` and `inf`, and an infinite value needs its line.
    return Parsed(values, fields) if np.count_nonzero(np.isfinite(values)) + missing == values.size else None


def finish(reader: RowReader, parsed: Parsed) -> Block | None:
    """Put each distinct field through the general rules. None if one does not stand for exactly one value."""
    values, weights = parsed.values, np.ones(len(parsed.values))
    tokens = {
        column: [tokens_of(decoded(field)) for field in array.dictionary.to_pylist()]
        for column, array in parsed.fields.items()
    }
    weight_fields = tokens.pop(len(reader.columns), None)
    if not all(_is_one_value(field) for fields in tokens.values() for field in fields):
        return None
    try:
        if weight_fields is not None:
            if not all(weight_fields):
                return None
            weights = np.array(list(map(row_weight, weight_fields)))[indices_of(parsed.fields[len(reader.columns)])]
        for column, fields in tokens.items():
            distinct = np.array([reader.columns[column].value(token) for (token,) in fields], dtype=np.float64)
            values[:, column] = distinct[indices_of(parsed.fields[column])]
    except Malformed:
        return None
    return Block(values, weights, np.zeros(len(values), dtype=bool))


def _is_one_value(tokens: list[str]) -> bool:
    return len(tokens) == 1 and tokens[0][0] != "%" and is_closed(tokens[0])
