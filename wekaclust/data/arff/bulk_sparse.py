"""Regular sparse rows of a large file, through pyarrow, as a table with a line for each index and value."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekaclust.arrays import Ints
from wekaclust.data.arff.rows import Block, RowReader, plain_numbers
from wekaclust.data.arff.tokens import is_one_value, tokens_of
from wekaclust.data.arrow import indices_of
from wekaclust.data.source import Malformed, decoded
from wekaclust.data.sparse import SparseRows

_NEW_ROW = 2**32 - 1  # stands in for the index on a line that marks an opening brace
_TYPES = {"index": pa.uint32(), "value": pa.dictionary(pa.int32(), pa.binary())}


class Parsed(NamedTuple):
    starts: Ints
    columns: Ints
    fields: list[bytes]  # the distinct values, as written
    places: Ints  # each entry's among them

    def finish(self, reader: RowReader) -> Block | None:
        """None if a field does not stand for exactly one finite value."""
        fields, is_number = list(map(decoded, self.fields)), reader.is_numeric[self.columns]
        used = np.flatnonzero(np.bincount(self.places[is_number], minlength=len(fields)))
        if (numbers := plain_numbers([fields[place] for place in used.tolist()])) is None or np.isinf(numbers).any():
            return None
        lookup = np.zeros(len(fields))
        lookup[used] = numbers
        entries, others = lookup[self.places], np.flatnonzero(~is_number)
        pairs = list(zip(self.columns[others].tolist(), self.places[others].tolist(), strict=True))
        tokens = {pair: tokens_of(fields[pair[1]]) for pair in dict.fromkeys(pairs)}
        if not all(map(is_one_value, tokens.values())):
            return None
        try:
            values = {pair: reader.columns[pair[0]].value(token) for pair, (token,) in tokens.items()}
        except Malformed:
            return None
        entries[others] = [values[pair] for pair in pairs]
        rows = len(self.starts) - 1
        cells = SparseRows(self.starts, self.columns, entries, len(reader.columns))
        return Block(cells, np.ones(rows), np.ones(rows, dtype=bool))


def parse(reader: RowReader, start: int, stop: int) -> Parsed | None:
    """None unless each line is one unweighted row, spaced as Weka writes it. Threads may call this at once."""
    text = reader.source.text[start:stop].strip().replace(b"\r\n", b"\n")
    rows = text.count(b"}\n{") + 1
    is_regular = text.count(b"{") == text.count(b"}") == text.count(b"\n") + 1 == rows
    if not is_regular or text[:1] + text[-1:] != b"{}" or any(odd in text for odd in (b"\r", b"0x", b"0X")):
        return None
    lines = text.replace(b", ", b",").translate(bytes.maketrans(b",", b"\n"), b"}").replace(b"{", b"%d 0\n" % _NEW_ROW)
    try:
        table = csv.read_csv(
            pa.BufferReader(lines),
            csv.ReadOptions(column_names=list(_TYPES), use_threads=False, block_size=len(lines) + 1),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=_TYPES, null_values=[]),
        ).combine_chunks()
    except pa.ArrowException:
        return None
    indices, values = (column.chunk(0) for column in table.columns)
    columns = np.frombuffer(indices.buffers()[1], np.uint32, len(indices)).astype(np.int64)
    is_entry = columns != _NEW_ROW
    markers = np.flatnonzero(~is_entry)
    is_ordered = ((np.diff(columns) > 0) | ~is_entry[:-1]).all()
    if len(markers) != rows or not is_ordered or columns[is_entry].max(initial=0) >= len(reader.columns):
        return None
    starts = np.append(markers - np.arange(rows), len(columns) - rows)
    return Parsed(starts, columns[is_entry], values.dictionary.to_pylist(), indices_of(values)[is_entry])
