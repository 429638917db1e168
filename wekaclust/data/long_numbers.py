"""Whole numbers with more digits than a double holds, such as identifiers. Two of them must never become one."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import NUMERIC, STRING, Dataset
from wekaclust.errors import shown
from wekaclust.progress import note_difference

_LEAST_INEXACT = 2.0**53


def with_exact_digits(data: Dataset, columns: Iterable[int] | None = None) -> Dataset:
    """Each numeric column that holds such a number as a string attribute, whose labels are the numbers, ascending."""
    if data.as_read is None:
        return data
    candidates = _long_columns(data)
    attributes = list(data.attributes)
    values = None
    for column in sorted(candidates if columns is None else candidates.intersection(columns)):
        texts = _exact_texts(data, column)
        if texts is None:
            continue
        from decimal import Decimal

        labels = tuple(sorted(set(filter(None, texts)), key=Decimal))
        indices = {label: index for index, label in enumerate(labels)}
        values = data.values.copy() if values is None else values
        values[:, column] = [indices.get(text, np.nan) for text in texts]
        attributes[column] = attributes[column]._replace(kind=STRING, labels=labels)
        note_difference(f"the whole numbers of {shown(attributes[column].name)} keep all their digits.")
    return data if values is None else replace(data, attributes=tuple(attributes), cells=values)


def without_spare_cells(data: Dataset) -> Dataset:
    """Let go of the cells as read, which take as much memory as the file, unless a number needs their digits."""
    numbers_alone = replace(data, as_read=None)
    return data if _long_columns(numbers_alone) else numbers_alone


def _long_columns(data: Dataset) -> set[int]:
    if not len(data):
        return set()
    lowest, highest, _ = data.extremes
    is_long = np.fmax(-lowest, highest) >= _LEAST_INEXACT
    return set(np.flatnonzero(is_long).tolist()).intersection(data.columns_of(NUMERIC))


def _exact_texts(data: Dataset, column: int) -> list[str] | None:
    """Empty for a missing value. None if the doubles lose nothing, or a filter has changed them."""
    from wekaclust.data.original_text import listed_texts

    originals = data.originals()
    cells = originals.columns.get(data.names[column])
    if cells is None:
        return None
    values: Floats = data.select([column]).values[:, 0]
    texts = []
    is_needed = False
    for cell, value in zip(listed_texts(cells, originals.format), values.tolist(), strict=True):
        text = positional(value) if value == value else ""
        whole = re.fullmatch(r"\s*(?:\+|(-))?0*([0-9]{16,300})(?:\.0*)?\s*", cell)
        if whole:
            exact = (whole[1] or "") + whole[2]
            if float(exact) != value:
                return None
            is_needed = is_needed or exact != text
            text = exact
        texts.append(text)
    return texts if is_needed else None
