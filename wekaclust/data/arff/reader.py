"""Reads an ARFF file span by span, so that one irregular row slows only its own span."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from wekaclust.data.arff.header import read_header
from wekaclust.data.arff.rows import ParsedRows, RowReader
from wekaclust.data.arff.tokens import OPEN, ROW_END, token_lines
from wekaclust.data.as_read import AsRead, Originals
from wekaclust.data.dataset import Dataset
from wekaclust.data.formats import ARFF
from wekaclust.data.source import Source
from wekaclust.parallel import run_all
from wekaclust.progress import track
from wekaclust.work import buffer_rows, spans

BULK_BYTES = 200_000  # below this, loading machine code costs more than it saves
_SPANS_PER_BATCH = 16  # scanned at once: enough to keep the cores busy, and few enough to bound their scratch space


def read_arff(source: Source) -> Dataset:
    header = read_header(source)
    reader = RowReader(source, header.attributes)
    if len(source.text) - header.rows_start <= BULK_BYTES:
        parts = [reader.read(header.rows_start, len(source.text))]
    else:
        parts = list(_read_in_bulk(reader, header.rows_start))
    data = reader.dataset(header.relation, parts)
    find_originals = partial(_originals, source.text, header.rows_start, data)
    return replace(data, as_read=AsRead(ARFF, find_originals))


def _originals(text: bytes, start: int, data: Dataset) -> Originals:
    from wekaclust.data.arff.originals import arff_originals

    return arff_originals(text, start, data)


def _read_in_bulk(reader: RowReader, start: int) -> Iterator[ParsedRows]:
    from wekaclust.data.arff.bulk import Span

    text = reader.source.text
    width = len(reader.columns)
    is_sparse = _starts_sparse(text, start)
    span_bytes = buffer_rows(1)  # a value takes more than a byte, so a span's values fit in a buffer
    if not is_sparse:
        # Each span has its labels looked up afresh, so wide dense rows get longer spans.
        span_bytes *= min(1 + width // 100, 16)
    text_spans = [Span(reader, first, stop, is_sparse) for first, stop in _cut_between_rows(text, start, span_bytes)]

    # Dense rows are scanned straight into one matrix, which spares a copy of it.
    row_ends = np.cumsum(run_all([span.most_rows for span in text_spans]))
    matrix = np.empty((row_ends[-1], 0 if is_sparse else width))
    destinations = np.split(matrix, row_ends[:-1])
    scans = [partial(span.scan, rows) for span, rows in zip(text_spans, destinations, strict=True)]
    for batch in track(spans(len(scans), _SPANS_PER_BATCH), f"Reading {reader.source.name}"):
        for span, scanned in zip(text_spans[batch], run_all(scans[batch]), strict=True):
            yield span.finish(scanned)


def _starts_sparse(text: bytes, start: int) -> bool:
    first_line = next(token_lines(text, start, len(text)), None)
    if first_line is None:
        return False
    _, tokens = first_line
    return tokens[0] == OPEN


def _cut_between_rows(text: bytes, start: int, size: int) -> Iterator[tuple[int, int]]:
    """The start and stop of each span. A span runs to the first end of a row after `size` bytes."""
    while start < len(text):
        row_end = ROW_END.search(text, start + size)
        stop = row_end.end() if row_end else len(text)
        yield start, stop
        start = stop
