"""ARFF text as Weka writes it. `decimals=None` keeps every digit, where Weka keeps six."""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Bools, Floats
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
    """A whole file as Weka's filters and savers write it, with an empty line after the header."""
    yield f"{header_text(data)}\n".encode()
    if data.attributes:
        yield from row_lines(data, decimals)


def row_texts(data: Dataset, decimals: int | None = WEKA_DECIMALS) -> list[str]:
    """Each row's text, without its line end."""
    text = b"".join(row_lines(data, decimals)).decode()
    return text.split("\n")[:-1]


def row_lines(data: Dataset, decimals: int | None = WEKA_DECIMALS) -> Iterator[bytes]:
    """Every row and its line end, in pieces."""
    data = with_exact_digits(data)
    style = ARFF_STYLE._replace(decimals=decimals)
    writer = DenseWriter(data.attributes, style)
    for piece in pieces(data):
        if piece.is_weighted or piece.sparse_flags().any():
            yield _sparse_or_weighted_lines(piece, writer, style)
        else:
            yield writer.lines(piece.values)


def _sparse_or_weighted_lines(data: Dataset, writer: DenseWriter, style: Style) -> bytes:
    """Write each row in the form that it was read in, and its weight unless that is 1."""
    sparse_flags = data.sparse_flags()
    dense_text = writer.lines(data.values[~sparse_flags]).decode()
    dense_lines = iter(dense_text.split("\n"))
    is_string = np.array([attribute.kind == STRING for attribute in data.attributes], dtype=bool)
    texts = []
    for row, is_sparse, weight in zip(data.values, sparse_flags, data.weights.tolist(), strict=True):
        if is_sparse:
            texts.append(_sparse_row(data, row, is_string, style))
        else:
            texts.append(next(dense_lines))
        if weight != 1:
            texts.append(",{" + number_text(weight, style.decimals) + "}")
        texts.append("\n")
    return "".join(texts).encode()


def _sparse_row(data: Dataset, row: Floats, is_string: Bools, style: Style) -> str:
    """A string is written even if its index is 0, because a reader could not tell what was left out."""
    columns = np.flatnonzero((row != 0) | is_string)
    entries = [
        f"{column} {cell_text(data.attributes[column], value, style)}"
        for column, value in zip(columns.tolist(), row[columns].tolist(), strict=True)
    ]
    return "{" + ",".join(entries) + "}"


def _declaration(attribute: Attribute) -> str:
    name = quote(attribute.name)
    line = f"@attribute {name} {_type_text(attribute)}"
    if attribute.weight != 1:
        line += " {" + java_double(attribute.weight) + "}"
    if attribute.kind != RELATIONAL:
        return line
    children = [_declaration(child) for child in attribute.children]
    return "\n".join([line, *children, f"@end {name}"])


def _type_text(attribute: Attribute) -> str:
    if attribute.kind == NOMINAL:
        return "{" + ",".join(map(quote, attribute.labels)) + "}"
    if attribute.kind == DATE:
        return f"date {quote(attribute.pattern)}"
    return attribute.kind
