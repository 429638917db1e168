"""Shortcuts for a column of a large file, which pyarrow holds. Each takes a column only if it can prove the result."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from wekaclust.arrays import Bools, Bytes, Ints
from wekaclust.data.arrow import (
    bytes_of,
    chunks_of,
    finite_doubles,
    from_bytes,
    from_texts,
    holds_any,
)
from wekaclust.data.table.columns import NO_WORDS, Column, Dialect, IdentifierColumn, NumberColumn, TextColumn
from wekaclust.data.table.numbers import COMMA, NOT_AVAILABLE, POINT, is_number, shows_mark

_SAMPLE_ROWS = 200
_WORD_BYTES = 8
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Labels(Sequence[str]):
    """An identifier's labels, which become Python strings only if they are used. Otherwise like a tuple."""

    def __init__(self, texts: Any) -> None:
        self._texts = texts

    @cached_property
    def _all(self) -> tuple[str, ...]:
        return tuple(self._texts.to_pylist())

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __eq__(self, other: object) -> bool:
        return self is other or self._all == (other._all if isinstance(other, Labels) else other)

    def __hash__(self) -> int:
        return hash(self._all)

    def __repr__(self) -> str:
        return repr(self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._all,)


def large_column(cells: Any, dialect: Dialect) -> Column:
    if pa.types.is_dictionary(cells.type):
        return TextColumn(cells, dialect)
    sample = [text.strip() for text in cells[:_SAMPLE_ROWS].to_pylist()]
    present = [text for text in sample if text not in dialect.missing_numbers]
    if present and all(map(is_number, present)):
        return _number_column(cells, present, dialect) or TextColumn(cells, dialect)
    starts_with_distinct_words = len(set(present)) == len(sample) > 0 and not any(map(is_number, present))
    if starts_with_distinct_words and _are_identifiers(cells, dialect):
        return IdentifierColumn(cells, dialect, Labels(cells), partial(_has_only_words, cells))
    return TextColumn(cells, dialect)


def _number_column(cells: Any, sample: list[str], dialect: Dialect) -> NumberColumn | None:
    mark = next((mark for mark in (POINT, COMMA) if shows_mark(sample, mark)), "")
    if not mark and holds_any(cells, b".,"):
        return None
    markers = NO_WORDS
    has_numeric_marker = any(map(is_number, dialect.missing))
    numbers = None if has_numeric_marker else _parsed(cells, mark)
    if numbers is None:
        texts, markers = _with_nulls(cells, dialect)
        numbers = _parsed(texts, mark)
    if numbers is None:
        return None
    return NumberColumn(cells, numbers, mark, markers & NOT_AVAILABLE)


def _parsed(texts: Any, mark: str) -> Any:
    """None unless every text is a plain, finite number. pyarrow would also take words such as `nan`."""
    if mark == COMMA:
        if holds_any(texts, b"."):
            return None
        texts = pa.chunked_array(list(map(_with_points, chunks_of(texts))))
    try:
        # Chunk by chunk, since a cast that fails does not stop at the first fault.
        doubles = pa.chunked_array([chunk.cast(pa.float64()) for chunk in chunks_of(texts)])
    except pa.ArrowInvalid:
        return None
    return finite_doubles(doubles)


def _with_points(texts: Any) -> Any:
    offsets, content = bytes_of(texts)
    replaced = from_bytes(offsets.astype(np.int64), content.tobytes().replace(b",", b"."))
    return pa.Array.from_buffers(replaced.type, len(texts), [texts.buffers()[0], *replaced.buffers()[1:]])


def _with_nulls(cells: Any, dialect: Dialect) -> tuple[Any, frozenset[str]]:
    """Trimmed texts with nulls for the missing values, and the texts that marked them."""
    import pyarrow.compute as pc

    texts = pc.ascii_trim_whitespace(cells) if holds_any(cells, b" ") else cells
    candidates = from_texts(sorted(dialect.missing_numbers))
    chunks = []
    markers = set()
    for chunk in chunks_of(texts):
        is_missing = pc.is_in(chunk, candidates)
        markers.update(chunk.filter(is_missing).unique().to_pylist())
        offsets, content = bytes_of(chunk)
        buffers = [pc.invert(is_missing).buffers()[1], pa.py_buffer(offsets), pa.py_buffer(content)]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers))
    return pa.chunked_array(chunks), frozenset(markers)


def _are_identifiers(cells: Any, dialect: Dialect) -> bool:
    """Texts whose fingerprints differ are distinct. Sorting those is ten times as fast as a table of the texts."""
    fingerprints = []
    shortest = np.inf
    for chunk in chunks_of(cells):
        offsets, content = bytes_of(chunk)
        lengths = np.diff(offsets)
        if not lengths.all() or content.max() > ord("~"):
            return False
        if _needs_cleaning(content.take(offsets[:-1])).any() or _needs_cleaning(content.take(offsets[1:] - 1)).any():
            return False
        shortest = min(shortest, lengths.min())
        fingerprints.append(_fingerprints(offsets, lengths, content))
    candidates = [marker for marker in dialect.missing_numbers if len(marker) >= shortest]
    if candidates and _has_any_of(cells, candidates):
        return False
    ordered = np.concatenate(fingerprints)
    ordered.sort()
    return bool((ordered[1:] != ordered[:-1]).all())


def _has_only_words(cells: Any) -> bool:
    """A number that starts with a letter has a space, a point or a currency sign, or is infinity."""
    first_letters = set()
    for chunk in chunks_of(cells):
        offsets, content = bytes_of(chunk)
        first_letters.update(np.flatnonzero(np.bincount(content.take(offsets[:-1]))).tolist())
    if min(first_letters) < ord("A") or holds_any(cells, b" $."):
        return False
    return first_letters.isdisjoint(b"iI") or not _has_any_of(cells, ["inf", "Inf", "infinity", "Infinity"])


def _has_any_of(cells: Any, texts: list[str]) -> bool:
    import pyarrow.compute as pc

    return pc.any(pc.is_in(cells, from_texts(texts))).as_py()


def _needs_cleaning(characters: Bytes) -> Bools:
    return (characters <= ord(" ")) | (characters == ord("'"))


def _fingerprints(offsets: Ints, lengths: Ints, content: Bytes) -> Any:
    """From each text's first 16 and last 8 bytes, and from nothing outside it."""
    padded = np.concatenate([content, np.zeros(_WORD_BYTES, np.uint8)])
    words = np.ndarray(len(content) + 1, "<u8", padded, strides=(1,))  # one that starts at every byte
    starts = offsets[:-1].astype(np.int64)
    fingerprints = words[starts]
    if lengths.min() < _WORD_BYTES:
        fingerprints <<= (8 * np.maximum(_WORD_BYTES - lengths, 0)).astype(np.uint64)
    long = np.flatnonzero(lengths > _WORD_BYTES)
    last = starts[long] + lengths[long] - _WORD_BYTES
    second = np.minimum(starts[long] + _WORD_BYTES, last)
    for place in (second, last):
        mixed = fingerprints[long] * _ODD_MULTIPLIER
        fingerprints[long] = (mixed ^ (mixed >> np.uint64(32))) + words[place]
    return fingerprints
