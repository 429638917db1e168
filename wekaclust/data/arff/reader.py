"""Reads an ARFF file span by span, so that one irregular row slows only its own span."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from wekaclust.data.arff.header import read_header
from wekaclust.data.arff.rows import Block, RowReader
from wekaclust.data.arff.tokens import OPEN, token_lines
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.dataset import Dataset
from wekaclust.data.formats import ARFF
from wekaclust.data.source import Source
from wekaclust.parallel import run_all
from wekaclust.progress import track

BULK_BYTES = 200_000  # below this, loading machine code costs more than it saves
SPAN_BYTES = 1 << 20
_SPANS_PER_BATCH = 16


def read_arff(source: Source) -> Dataset:
    header = read_header(source)
    reader = RowReader(source, header.attributes)
    if len(source.text) - header.rows_start <= BULK_BYTES:
        data = reader.dataset(header.relation, [reader.read(header.rows_start, len(source.text))])
    else:
        data = reader.dataset(header.relation, list(_bulk_blocks(reader, header.rows_start)))
    return replace(data, as_read=AsRead(ARFF, partial(_originals, source.text, header.rows_start, data)))


def _originals(text: bytes, start: int, data: Dataset) -> Originals:
    from wekaclust.data.arff.originals import arff_originals

    return arff_originals(text, start, data)


def _bulk_blocks(reader: RowReader, start: int) -> Iterator[Block]:
    from wekaclust.data.arff.bulk import Span

    text, width = reader.source.text, len(reader.columns)
    is_sparse = next(token_lines(text, start, len(text)), (0, [""]))[1][0] == OPEN
    # Each span has its labels looked up afresh, so wide dense rows get longer spans.
    size = SPAN_BYTES * (1 if is_sparse else min(1 + width // 100, 16))
    spans = [Span(reader, *ends, is_sparse) for ends in _spans(text, start, size)]
    ends = np.cumsum(run_all([span.most_rows for span in spans]))
    rooms = np.split(np.empty((ends[-1], 0 if is_sparse else width)), ends[:-1])
    for first in track(range(0, len(spans), _SPANS_PER_BATCH), f"Reading {reader.source.name}"):
        batch = slice(first, first + _SPANS_PER_BATCH)
        scanned = run_all([partial(span.scan, room) for span, room in zip(spans[batch], rooms[batch], strict=True)])
        yield from map(Span.finish, spans[batch], scanned)


def _spans(text: bytes, start: int, size: int) -> Iterator[tuple[int, int]]:
    row_end = re.compile(rb"(?s)[\r\n](?<!\\.)")  # a backslash may carry quoted text to the next line
    while start < len(text):
        match = row_end.search(text, start + size)
        stop = match.end() if match else len(text)
        yield start, stop
        start = stop
