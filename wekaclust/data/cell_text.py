"""Values as text, one at a time or a table at once. ARFF and CSV differ only in their `Style`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.compat.numbers import fixed, positional
from wekaclust.data.dataset import DATE, NUMERIC, Attribute, Dataset
from wekaclust.progress import track

BULK_CELLS = 30_000
_CELLS_PER_PIECE = 1 << 20


class Style(NamedTuple):
    separator: str  # one ASCII character
    missing: str
    quote: Callable[[str], str]
    decimals: int | None  # None keeps every digit


def number_text(value: float, decimals: int | None) -> str:
    return positional(value) if decimals is None else fixed(value, decimals)


def cell_text(attribute: Attribute, value: float, style: Style) -> str:
    if value != value:
        return style.missing
    if attribute.kind == NUMERIC:
        return number_text(value, style.decimals)
    if attribute.kind == DATE:
        from wekaclust.compat.dates import date_format

        return style.quote(date_format(attribute.pattern).format(value))
    return style.quote(attribute.labels[int(value)])


def pieces(data: Dataset) -> Iterator[Dataset]:
    """The rows, in runs whose text fits in memory many times over."""
    step = max(1, _CELLS_PER_PIECE // max(1, len(data.attributes)))
    for start in track(range(0, len(data), step), "Writing rows"):
        yield data.take(np.arange(start, min(start + step, len(data))))


def dense_lines(data: Dataset, style: Style) -> bytes:
    """A line for each row, with every value and no weight."""
    if data.values.size >= BULK_CELLS:
        from wekaclust.data.bulk_text import bulk_lines

        return bulk_lines(data, style)
    rows = (zip(data.attributes, row, strict=True) for row in data.values.tolist())
    return "".join(style.separator.join(cell_text(*cell, style) for cell in row) + "\n" for row in rows).encode()
