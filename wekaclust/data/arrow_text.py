"""Any Arrow column as text that loses nothing of its values."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wekaclust.data.arrow import from_texts
from wekaclust.data.durations import duration_text

_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def decoded_column(column: Any) -> Any:
    """With the values that a dictionary stands for."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def arrow_texts(column: Any) -> Any:
    """Empty for a null."""
    column = decoded_column(column)
    kind = column.type
    types = pa.types
    if types.is_timestamp(kind):
        texts = _iso_texts(column)
    elif types.is_duration(kind):
        counts = column.cast(pa.int64()).to_pylist()
        texts = from_texts(["" if each is None else duration_text(each, _DECIMALS[kind.unit]) for each in counts])
    elif is_text(kind) or types.is_primitive(kind) or types.is_decimal(kind):
        texts = column.cast(pa.large_string())
    else:
        texts = from_texts(list(map(_other_text, column.to_pylist())))
    return pc.coalesce(texts, from_texts([""]).cast(texts.type)[0]) if texts.null_count else texts


def _iso_texts(column: Any) -> Any:
    try:
        texts = column.cast(pa.string())
    except pa.ArrowInvalid:  # this machine does not know the zone; the instant is the same in UTC
        texts = column.cast(pa.timestamp(column.type.unit, "UTC")).cast(pa.string())
    texts = pc.replace_substring(texts, " ", "T")
    return pc.replace_substring_regex(texts, r"\.0+($|[Z+-])", r"\1")


def _other_text(value: Any) -> str:
    """Lists and records are JSON, and bytes hexadecimal."""
    if value is None:
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_other_text)
    return value.hex() if isinstance(value, bytes) else str(value)
