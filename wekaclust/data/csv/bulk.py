"""The rows of a large, regular CSV file, through pyarrow. It takes only what Python's parser would read alike."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekaclust.data.arff.tokens import text_of
from wekaclust.data.arrow import indices_of
from wekaclust.data.csv.columns import Cells
from wekaclust.data.csv.layout import Layout
from wekaclust.data.csv.numbers import number_gaps
from wekaclust.data.csv.records import SINGLE_QUOTED
from wekaclust.data.format import Format
from wekaclust.data.source import Source
from wekaclust.parallel import thread_count

_DISTINCT_TEXTS = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 20


def parse(
    source: Source, layout: Layout, form: Format, is_plain: Sequence[bool], mark: str
) -> list[Cells | list[pa.DoubleArray]] | None:
    """The columns, in chunks that line up. Those that are `is_plain` numbers are converted already."""
    text, names = source.text, list(map(str, range(len(is_plain))))
    has_quotes = b'"' in text
    if has_quotes and (_has_open_quote(text) or (b"\\" in text and b'\\"' in text)):
        return None
    line_ends = re.finditer(rb"\r\n|[\r\n]", text)
    start = next(islice(line_ends, layout.first_line - 2, None)).end() if layout.first_line > 1 else 0
    gaps = number_gaps(form.missing)
    try:
        table = csv.read_csv(
            pa.BufferReader(memoryview(text)[start:]),
            csv.ReadOptions(
                column_names=names,
                use_threads=thread_count() > 1,
                block_size=_BLOCK_BYTES * min(1 + len(names) // 100, 64),
            ),
            csv.ParseOptions(delimiter=layout.separator, newlines_in_values=has_quotes),
            csv.ConvertOptions(
                column_types={
                    name: pa.float64() if plain else _DISTINCT_TEXTS
                    for name, plain in zip(names, is_plain, strict=True)
                },
                null_values=[*gaps, *(f" {gap}" for gap in gaps)],
                decimal_point=mark,
            ),
        ).unify_dictionaries()
    except pa.ArrowException:
        return None
    columns: list[Cells | list[pa.DoubleArray]] = []
    for plain, column in zip(is_plain, table.columns, strict=True):
        if plain:
            columns.append(column.chunks)
        elif (texts := _cleaned(column.chunk(0).dictionary.to_pylist(), text, form)) is None:
            return None
        else:
            columns.append(Cells(texts, list(map(indices_of, column.chunks))))
    return columns


def _has_open_quote(text: bytes) -> bool:
    content = np.frombuffer(text, np.uint8)
    pieces = (content[start : start + _BLOCK_BYTES] for start in range(0, len(content), _BLOCK_BYTES))
    return bool(sum(np.count_nonzero(piece == ord('"')) for piece in pieces) % 2)


def _cleaned(texts: list[str], file_text: bytes, form: Format) -> list[str] | None:
    """Without spaces and single quotes. None if quoting that pyarrow does not know may have misled it."""
    cleaned = list(map(str.strip, texts))
    quoted = [place for place, text in enumerate(cleaned) if text.startswith(("'", '"'))]
    if quoted and (not form.single_quotes or (b'"' in file_text and re.search(rb"\" *'", file_text))):
        return None
    for place in quoted:
        if not re.fullmatch(SINGLE_QUOTED, cleaned[place]):
            return None
        cleaned[place] = text_of(cleaned[place]).strip()
    return cleaned
