"""Reads an ARFF file span by span, so that one irregular row slows only its own span."""

import re
from collections.abc import Iterator
from functools import partial

from wekaclust.data.arff.header import read_header
from wekaclust.data.arff.rows import Block, RowReader
from wekaclust.data.dataset import Dataset
from wekaclust.data.source import Source
from wekaclust.parallel import run_all
from wekaclust.progress import track

BULK_BYTES = 600_000  # below this, importing pyarrow costs more than it saves
SPAN_BYTES = 1 << 20
_SPANS_PER_BATCH = 16


def read_arff(source: Source) -> Dataset:
    header = read_header(source)
    reader = RowReader(source, header.attributes)
    if len(source.text) - header.rows_start <= BULK_BYTES:
        return reader.dataset(header.relation, [reader.read(header.rows_start, len(source.text))])
    return reader.dataset(header.relation, list(_bulk_blocks(reader, header.rows_start)))


def _bulk_blocks(reader: RowReader, start: int) -> Iterator[Block]:
    from wekaclust.data.arff import bulk

    # pyarrow has a cost for each column of each span, so wide dense rows get longer spans.
    is_sparse = reader.source.text[start : start + 100].lstrip().startswith(b"{")
    spans = list(
        _spans(reader.source.text, start, SPAN_BYTES * (1 if is_sparse else min(1 + len(reader.columns) // 100, 16)))
    )
    for first in track(range(0, len(spans), _SPANS_PER_BATCH), f"Reading {reader.source.name}"):
        batch = spans[first : first + _SPANS_PER_BATCH]
        for span, parsed in zip(batch, run_all([partial(bulk.parse, reader, *span) for span in batch]), strict=True):
            yield (parsed and parsed.finish(reader)) or reader.read(*span)


def _spans(text: bytes, start: int, size: int) -> Iterator[tuple[int, int]]:
    row_end = re.compile(rb"(?s)[\r\n](?<!\\.)")  # a backslash may carry quoted text to the next line
    while start < len(text):
        match = row_end.search(text, start + size)
        stop = match.end() if match else len(text)
        yield start, stop
        start = stop
