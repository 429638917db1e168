"""Between Arrow and numpy through buffers: pyarrow's own conversions import pandas wherever it is installed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from wekaclust.arrays import Bools, Bytes, Floats, Ints


def chunks_of(column: Any) -> list[Any]:
    """Those that have rows."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return [chunk for chunk in chunks if len(chunk)]


def to_doubles(column: Any) -> Floats:
    """Of numbers. Nulls become NaN."""
    values = np.empty(len(column))
    start = 0
    for chunk in chunks_of(column):
        target = values[start : start + len(chunk)]
        doubles = chunk if chunk.type == pa.float64() else chunk.cast(pa.float64(), safe=False)
        validity, data = doubles.buffers()
        target[:] = np.frombuffer(data, np.float64, len(doubles), 8 * doubles.offset)
        if doubles.null_count:
            target[np.flatnonzero(~_bits(validity, doubles))] = np.nan
        start += len(chunk)
    return values


def finite_doubles(column: Any) -> Floats | None:
    """None if pyarrow has taken a word such as `nan` or `inf` for a number."""
    values = to_doubles(column)
    return values if np.count_nonzero(np.isfinite(values)) + column.null_count == len(values) else None


def to_bools(column: Any) -> Bools:
    """There must be no nulls."""
    return np.concatenate([np.zeros(0, bool), *(_bits(chunk.buffers()[1], chunk) for chunk in chunks_of(column))])


def _bits(buffer: Any, array: Any) -> Bools:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def from_numbers(values: Any, is_null: Bools | None = None) -> Any:
    values = np.ascontiguousarray(values)
    validity = None if is_null is None else pa.py_buffer(np.packbits(~is_null, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(values)])


def from_texts(texts: Sequence[str]) -> Any:
    encoded = [text.encode() for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return from_bytes(offsets, b"".join(encoded))


def from_bytes(offsets: Ints, content: Any) -> Any:
    """Texts that lie end to end in `content`."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    texts = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
    return texts.cast(pa.string()) if offsets[-1] < 2**31 else texts


def bytes_of(texts: Any) -> tuple[Ints, Bytes]:
    """Of one chunk: where each text starts, from 0 and with the end at last, and the texts end to end."""
    _, offset_buffer, data = texts.buffers()
    offset_type = np.dtype(np.int64 if texts.type == pa.large_string() else np.int32)
    offsets: Any = np.frombuffer(offset_buffer, offset_type, len(texts) + 1, offset_type.itemsize * texts.offset)
    content = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), content


def holds_any(column: Any, characters: bytes) -> bool:
    """Whether any text of the column has one of these characters."""
    contents = (bytes_of(chunk)[1].tobytes() for chunk in chunks_of(column))
    return any(character in content for content in contents for character in characters)


def distinct_texts(column: Any) -> tuple[list[str], Ints]:
    """In order of appearance, and each row's place among them. There must be no nulls."""
    is_coded = pa.types.is_dictionary(column.type)
    chunks = chunks_of(column.unify_dictionaries() if is_coded else column.dictionary_encode())
    if not chunks:
        return [], np.zeros(0, np.int64)
    indices = (chunk.indices for chunk in chunks)
    codes = [np.frombuffer(each.buffers()[1], np.int32, len(each), 4 * each.offset) for each in indices]
    return chunks[-1].dictionary.to_pylist(), np.concatenate(codes)


def take_rows(column: Any, rows: Ints) -> Any:
    if pa.types.is_string_view(column.type):  # Arrow cannot take from views
        return take_rows(column.cast(pa.large_string()), rows).cast(column.type)
    return column.take(from_numbers(rows))
