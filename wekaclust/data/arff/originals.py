"""The numbers and dates of an ARFF file as it spells them. Its labels and strings need no second look."""

from contextlib import suppress
from functools import partial

import numpy as np

from wekaclust.data.arff.tokens import CLOSE, MISSING, OPEN, text_of, token_lines
from wekaclust.data.as_read import Cells, Originals
from wekaclust.data.cell_text import PLAIN_STYLE, cell_text
from wekaclust.data.dataset import DATE, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.formats import ARFF
from wekaclust.parallel import run_all

BULK_BYTES = 200_000  # below this, importing pyarrow costs more than it saves
_BULK_BYTES_PER_COLUMN = 2000


def arff_originals(text: bytes, start: int, data: Dataset) -> Originals:
    """`data` is what the rows from `start` on were read as."""
    is_large = len(text) - start > max(BULK_BYTES, _BULK_BYTES_PER_COLUMN * len(data.attributes))
    columns = _in_bulk(text, start, data) if is_large and data.written_sparse is None else None
    return Originals(ARFF, _token_by_token(text, start, data) if columns is None else columns)


def _token_by_token(text: bytes, start: int, data: Dataset) -> dict[str, Cells]:
    """Only the columns in which some value is not spelled as we would spell it, so a sparse file stays small."""
    attributes = data.attributes
    has_numbers = [attribute.kind in NUMBER_KINDS for attribute in attributes]
    unusual: dict[int, dict[int, str]] = {}
    usual: set[str] = set()
    for row, (_, tokens) in enumerate(token_lines(text, start, len(text))):
        if tokens[0] == OPEN:
            end = tokens.index(CLOSE)
            pairs = zip(map(int, tokens[1:end:2]), tokens[2:end:2], strict=True)
        else:
            pairs = zip(range(len(attributes)), tokens, strict=False)
        for column, token in pairs:
            if not has_numbers[column] or token == MISSING:
                continue
            if attributes[column].kind == NUMERIC and (token in usual or _is_usual(token)):
                if len(token) < 5:  # only short ones repeat often enough to be worth remembering
                    usual.add(token)
            else:
                unusual.setdefault(column, {})[row] = text_of(token)
    columns = {}
    for column, spelled in unusual.items():
        values = enumerate(data.select([column]).values[:, 0].tolist())
        columns[data.names[column]] = [
            spelled[row] if row in spelled else cell_text(attributes[column], value, PLAIN_STYLE)
            for row, value in values
        ]
    return columns


def _is_usual(token: str) -> bool:
    """Whether it is the shortest form of its double. This may say no when it is."""
    whole, point, fraction = token.removeprefix("-").partition(".")
    if len(token) > 15 or not whole.isdigit() or (whole[0] == "0" and len(whole) > 1):
        return False
    return not point or (fraction.isdigit() and fraction[-1] != "0" and not fraction.startswith("0000"))


def _in_bulk(text: bytes, start: int, data: Dataset) -> dict[str, Cells] | None:
    """Rows with just a comma between values are CSV. None unless that reading gives every number that was read."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from wekaclust.data.arrow import from_texts, holds_any, to_doubles
    from wekaclust.data.csv.bulk import read_columns

    if data.columns_of(DATE):
        return None
    types = [pa.string()] * len(data.attributes)
    cells = read_columns(memoryview(text)[start:], types, ",", False, quote_char="'", escape_char="\\")
    if cells is None or len(cells[0]) != len(data):
        return None
    missing, nothing = from_texts([MISSING, ""])
    is_surely_alike = all(text.find(character, start) < 0 for character in b"'\"{%\\ \t")

    def spelled(column: int) -> Cells | None:
        texts = numbers = cells[column]
        if not is_surely_alike and holds_any(texts, b" \t"):
            texts = numbers = pc.ascii_trim_whitespace(texts)
        if data.extremes.has_missing[column]:
            is_missing = pc.equal(texts, missing)
            numbers = pc.if_else(is_missing, pa.nulls(1, pa.string())[0], texts)
            texts = pc.if_else(is_missing, nothing, texts)
        if is_surely_alike:
            return texts
        with suppress(pa.ArrowInvalid):
            if np.array_equal(to_doubles(numbers.cast(pa.float64())), data.values[:, column], equal_nan=True):
                return texts
        return None

    numeric = data.columns_of(NUMERIC)
    columns = run_all([partial(spelled, column) for column in numeric])
    if any(texts is None for texts in columns):
        return None
    return {data.names[column]: texts for column, texts in zip(numeric, columns, strict=True)}
