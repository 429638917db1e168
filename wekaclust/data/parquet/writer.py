"""Writes a table as Parquet: Arrow columns as they were read, and text in the narrowest type that loses none of it."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wekaclust.arrays import Floats
from wekaclust.data.arrow import from_numbers, from_texts, to_bools
from wekaclust.data.as_read import Cells, is_arrow
from wekaclust.data.dataset import DATE, NUMERIC, Attribute, Dataset
from wekaclust.data.formats import PARQUET, WORKBOOK
from wekaclust.data.original_text import texts_of
from wekaclust.data.parquet.reader import UNNAMED_INDEX
from wekaclust.parallel import run_all

_MOST_DECIMAL_DIGITS = 38
_SAMPLE_ROWS = 100


def write_parquet(
    data: Dataset, file: BinaryIO, whole_numbers: Collection[str], carried: Collection[str], is_part: bool = False
) -> None:
    """The parts of one table must have the same types, so in a part no type depends on the cells."""
    originals = data.originals()

    def column_of(place: int) -> Any:
        attribute = data.attributes[place]
        values = data.values[:, place]
        cells = originals.columns.get(attribute.name)
        is_carried = attribute.name in carried
        if originals.format == PARQUET and cells is not None:
            return cells
        if is_part and is_carried:
            return _spelled(attribute, values) if cells is None else _as_arrow(texts_of(cells, originals.format))
        if cells is None or is_part or attribute.kind == DATE:
            return _from_values(attribute, values, attribute.name in whole_numbers)
        if originals.format == WORKBOOK and (typed := _from_worksheet(cells)) is not None:
            return typed
        return _from_texts(_as_arrow(texts_of(cells, originals.format)), attribute, values, is_carried)

    columns = run_all([partial(column_of, place) for place in range(len(data.attributes))])
    fields = []
    for name, column in zip(data.names, columns, strict=True):
        if originals.schema and name in originals.columns:
            fields.append(originals.schema.field(name).with_type(column.type))
        else:
            fields.append(pa.field(originals.header.get(name, name) if name else f"{UNNAMED_INDEX}0__", column.type))
    schema = pa.schema(fields, originals.schema.metadata if originals.schema else None)
    pq.write_table(pa.table(columns, schema=schema), file)


def _as_arrow(texts: Cells) -> Any:
    return texts if is_arrow(texts) else from_texts(texts)


def _spelled(attribute: Attribute, values: Floats) -> Any:
    from wekaclust.data.cell_text import PLAIN_STYLE, cell_text

    return from_texts([cell_text(attribute, value, PLAIN_STYLE) for value in values.tolist()])


def _from_values(attribute: Attribute, values: Floats, is_whole: bool) -> Any:
    is_missing = np.isnan(values)
    if attribute.kind == NUMERIC and not is_whole:
        return from_numbers(values, is_missing)
    whole = from_numbers(np.where(is_missing, 0, values).astype(np.int64), is_missing)
    if attribute.kind == DATE:
        return whole.cast(pa.timestamp("ms"))
    return whole if attribute.kind == NUMERIC else from_texts(attribute.labels).take(whole)


def _from_worksheet(cells: Cells) -> Any:
    """None unless the cells that are not empty have one type other than text."""
    present = [cell for cell in cells if cell != ""]
    kinds = set(map(type, present))
    if not kinds or str in kinds:
        return None
    if kinds <= {int, float}:
        is_whole = all(abs(number) < 2**53 and number % 1 == 0 for number in present)
        values = np.array([np.nan if cell == "" else cell for cell in cells], dtype=np.float64)
        return _from_values(Attribute(""), values, is_whole)
    with suppress(pa.ArrowException):
        return pa.array([None if cell == "" else cell for cell in cells]) if len(kinds) == 1 else None
    return None


def _from_texts(texts: Any, attribute: Attribute, values: Floats, is_carried: bool) -> Any:
    """A missing value becomes null in a clustered column. In a carried one, only an empty cell among numbers does."""
    is_empty = to_bools(pc.equal(texts, from_texts([""])[0]))
    if attribute.kind == NUMERIC:
        numbers = _as_numbers(_with_nulls(texts, is_empty if is_carried else np.isnan(values)), is_carried)
        if numbers is not None:
            return numbers
    return texts if is_carried else _with_nulls(texts, is_empty)


def _with_nulls(texts: Any, is_null: Any) -> Any:
    return texts.take(from_numbers(np.arange(len(is_null)), is_null)) if is_null.any() else texts


def _as_numbers(texts: Any, is_carried: bool) -> Any:
    """Whole numbers, doubles or decimals, whichever first gives the same texts back. None if none does."""
    sample = texts[:_SAMPLE_ROWS]
    for convert in (_as_whole_numbers, partial(_as_doubles, is_carried=is_carried), _as_decimals):
        with suppress(pa.ArrowInvalid):
            if convert(sample) is not None and (numbers := convert(texts)) is not None:
                return numbers
    return None


def _as_whole_numbers(texts: Any) -> Any:
    numbers = texts.cast(pa.int64())
    return numbers if _all(pc.equal(numbers.cast(texts.type), texts)) else None


def _as_doubles(texts: Any, is_carried: bool) -> Any:
    numbers = texts.cast(pa.float64())
    shortest = numbers.cast(texts.type)
    if is_carried:
        return numbers if _all(pc.equal(pc.replace_substring_regex(shortest, r"^(-?\d+)$", r"\1.0"), texts)) else None
    # For a measurement, 2 and 2.0 are one spelling, and so are 1e-05 and 0.00001.
    differs = pc.not_equal(shortest, texts)
    others = texts.filter(differs)
    has_spare_zero = pc.equal(shortest.filter(differs), pc.replace_substring_regex(others, r"\.0$", ""))
    has_exponent = pc.match_substring_regex(others, r"^-?[1-9](\.\d{1,16})?[eE][-+]?\d+$")
    return numbers if _all(pc.or_(has_spare_zero, has_exponent)) else None


def _as_decimals(texts: Any) -> Any:
    first = "".join(texts.drop_null()[:1].to_pylist())
    scale = len(first.partition(".")[2])
    if scale >= _MOST_DECIMAL_DIGITS:
        return None
    numbers = texts.cast(pa.decimal128(_MOST_DECIMAL_DIGITS, scale))
    return numbers if _all(pc.equal(numbers.cast(texts.type), texts)) else None


def _all(flags: Any) -> bool:
    return pc.all(flags, min_count=0).as_py()
