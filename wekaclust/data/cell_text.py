"""Values as text, one at a time or a table at once. ARFF and CSV differ only in their `Style`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import fixed, positional
from wekaclust.data.dataset import DATE, NUMERIC, Attribute, Dataset
from wekaclust.progress import track
from wekaclust.work import buffer_rows, spans

if TYPE_CHECKING:
    from wekaclust.data.bulk_text import BulkWriter

_LEAST_POSITIONAL = 1e-6  # with every digit kept, smaller numbers get an exponent
BULK_CELLS = 30_000  # below this, loading machine code costs more than it saves


class Style(NamedTuple):
    """How a file format writes values."""

    separator: str  # one ASCII character
    missing: str
    quote: Callable[[str], str]
    decimals: int | None  # None keeps every digit


PLAIN_STYLE = Style(",", "", str, None)


def number_text(value: float, decimals: int | None) -> str:
    if decimals is not None:
        return fixed(value, decimals)
    if 0 < abs(value) < _LEAST_POSITIONAL:
        return repr(value).replace("e-0", "e-")
    return positional(value)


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
    """The rows in consecutive runs, so that a large table's text is never in memory all at once."""
    for rows in track(spans(len(data), buffer_rows(len(data.attributes))), "Writing rows"):
        yield data.span(rows.start, rows.stop)


class DenseWriter:
    """Writes the pieces of one table: a line for each row, with every value and no weight."""

    def __init__(self, attributes: Sequence[Attribute], style: Style) -> None:
        self._attributes = attributes
        self._style = style

    def lines(self, values: Floats) -> bytes:
        if values.size >= BULK_CELLS:
            return self._bulk.lines(values)
        return "".join(map(self._line, values.tolist())).encode()

    def _line(self, row: list[float]) -> str:
        style = self._style
        cells = [cell_text(attribute, value, style) for attribute, value in zip(self._attributes, row, strict=True)]
        return style.separator.join(cells) + "\n"

    @cached_property
    def _bulk(self) -> "BulkWriter":
        from wekaclust.data.bulk_text import BulkWriter

        style = self._style
        return BulkWriter(
            self._attributes,
            separator=style.separator,
            missing=style.missing,
            quote=style.quote,
            decimals=style.decimals,
            cell_text=lambda attribute, value: cell_text(attribute, value, style),
        )
