"""ARFF text as Weka writes it. `decimals=None` keeps every digit, where Weka keeps six."""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import java_double
from wekaclust.compat.text import quote
from wekaclust.data.cell_text import DenseWriter, Style, cell_text, number_text, pieces
from wekaclust.data.dataset import DATE, NOMINAL, RELATIONAL, STRING, Attribute, Dataset
from wekaclust.data.long_numbers import with_exact_digits

WEKA_DECIMALS = 6
ARFF_STYLE = Style(",", "?", quote, WEKA_DECIMALS)


def header_text(data: Dataset) -> str:
    declarations = "".join(f"{_declaration(attribute)}\n" for attribute in data.attributes)
    return f"@relation {quote(data.relation)}\n\n{declarations}\n@data\n"


def file_lines(data: Dataset, decimals: int) -> Iterator[bytes]:
    """As Weka's filters and savers write a file, with an empty line after the header."""
    yield f"{header_text(data)}\n".encode()
    if data.attributes:
        yield from row_lines(data, decimals)


def row_texts(data: Dataset, decimals: int | None = WEKA_DECIMALS) -> list[str]:
    return b"".join(row_lines(data, decimals)).decode().split("\n")[:-1]


def row_lines(data: Dataset, decimals: int | None = WEKA_DECIMALS) -> Iterator[bytes]:
    """Every row and its line end, in pieces."""
    data = with_exact_digits(data)
    style = ARFF_STYLE._replace(decimals=decimals)
    writer = DenseWriter(data.attributes, style)
    for piece in pieces(data):
        if not piece.is_weighted and not piece.sparse_flags().any():
            yield writer.lines(piece.values)
            continue
        dense = iter(writer.lines(piece.values[~piece.sparse_flags()]).decode().split("\n"))
        is_string = np.array([attribute.kind == STRING for attribute in data.attributes], dtype=bool)
        lines = []
        for row, is_sparse, weight in zip(piece.values, piece.sparse_flags(), piece.weights.tolist(), strict=True):
            lines.append(
                _sparse_row(piece, row, np.flatnonzero((row != 0) | is_string), style) if is_sparse else next(dense)
            )
            lines.append("\n" if weight == 1 else f",{{{number_text(weight, decimals)}}}\n")
        yield "".join(lines).encode()


def _sparse_row(data: Dataset, row: Floats, columns: Ints, style: Style) -> str:
    pairs = zip(columns.tolist(), row[columns].tolist(), strict=True)
    return (
        "{" + ",".join(f"{column} {cell_text(data.attributes[column], value, style)}" for column, value in pairs) + "}"
    )


def _declaration(attribute: Attribute) -> str:
    name, kind = quote(attribute.name), attribute.kind
    if kind == NOMINAL:
        kind = "{" + ",".join(map(quote, attribute.labels)) + "}"
    elif kind == DATE:
        kind = f"date {quote(attribute.pattern)}"
    weight = "" if attribute.weight == 1 else f" {{{java_double(attribute.weight)}}}"
    if attribute.kind != RELATIONAL:
        return f"@attribute {name} {kind}{weight}"
    return "\n".join([f"@attribute {name} {kind}{weight}", *map(_declaration, attribute.children), f"@end {name}"])
