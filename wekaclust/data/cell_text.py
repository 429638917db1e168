"""Values as text, one at a time or a table at once. ARFF and CSV differ only in their `Style`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import fixed, positional
from wekaclust.data.dataset import DATE, NUMERIC, Attribute, Dataset
from wekaclust.progress import track

if TYPE_CHECKING:
    from wekaclust.data.bulk_text import BulkWriter

_LEAST_POSITIONAL = 1e-6  # with every digit kept, smaller numbers get an exponent
BULK_CELLS = 30_000
_CELLS_PER_PIECE = 1 << 20


class Style(NamedTuple):
    separator: str  # one ASCII character
    missing: str
    quote: Callable[[str], str]
    decimals: int | None  # None keeps every digit


PLAIN_STYLE = Style(",", "", str, None)


def number_text(value: float, decimals: int | None) -> str:
    if decimals is not None:
        return fixed(value, decimals)
    return repr(value).replace("e-0", "e-") if 0 < abs(value) < _LEAST_POSITIONAL else positional(value)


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
        yield data.span(start, start + step)


class DenseWriter:
    """Writes the pieces of one table: a line for each row, with every value and no weight."""

    def __init__(self, attributes: Sequence[Attribute], style: Style) -> None:
        self._attributes, self._style = attributes, style

    def lines(self, values: Floats) -> bytes:
        if values.size >= BULK_CELLS:
            return self._bulk.lines(values)
        style, rows = self._style, (zip(self._attributes, row, strict=True) for row in values.tolist())
        return "".join(style.separator.join(cell_text(*cell, style) for cell in row) + "\n" for row in rows).encode()

    @cached_property
    def _bulk(self) -> "BulkWriter":
        from wekaclust.data.bulk_text import BulkWriter

        return BulkWriter(self._attributes, self._style)
