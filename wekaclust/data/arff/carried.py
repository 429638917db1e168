"""Keeping the cells of carried columns when a table is saved as ARFF, where a number has one spelling."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from wekaclust.data.dataset import NUMERIC, STRING, Attribute, Dataset
from wekaclust.data.formats import ARFF, CSV
from wekaclust.data.original_text import listed_texts
from wekaclust.data.table.text import meaning


class Spelled(NamedTuple):
    declared: tuple[Attribute, ...]  # for the header
    rows: Dataset  # in which a column that keeps its spelling is a string attribute


def with_carried_cells(data: Dataset, carried: Collection[str]) -> Spelled:
    """A column of codes that only look like numbers is declared a string, unless an ARFF file declared it numeric."""
    declared = list(data.attributes)
    attributes = list(data.attributes)
    values = None
    for column in data.columns_of(NUMERIC):
        name = data.names[column]
        if name not in carried or (cells := data.originals().columns.get(name)) is None:
            continue
        file_format = data.originals().format
        numbers = data.select([column]).values[:, 0].tolist()
        pairs = zip(listed_texts(cells, file_format), numbers, strict=True)
        texts = [meaning(cell, file_format == CSV) if number == number else "" for cell, number in pairs]
        labels = tuple(filter(None, dict.fromkeys(texts)))
        if file_format == ARFF:
            if not any(map(_is_code, labels)):
                continue  # as Weka writes it
        elif not _are_measurements(labels, len({number for number in numbers if number == number})):
            declared[column] = Attribute(name, STRING)
        indices = {label: index for index, label in enumerate(labels)}
        values = data.values.copy() if values is None else values
        values[:, column] = [indices.get(text, np.nan) for text in texts]
        attributes[column] = Attribute(name, STRING, labels)
    rows = data if values is None else replace(data, attributes=tuple(attributes), cells=values)
    return Spelled(tuple(declared), rows)


def _is_code(text: str) -> bool:
    """Whether its double would lose a leading zero, a plus sign or digits."""
    if re.match(r"\+|-?0[0-9]", text):
        return True
    return len(text) > 15 and bool(re.fullmatch(r"-?[0-9.]+", text)) and Decimal(text) != Decimal(repr(float(text)))


def _are_measurements(texts: Sequence[str], value_count: int) -> bool:
    is_plain = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]{1,3})?", text) for text in texts)
    return is_plain and len(texts) == value_count and not any(map(_is_code, texts))
