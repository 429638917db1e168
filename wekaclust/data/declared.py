"""Reading numbers as labels in the formats that state their types, ARFF and Parquet."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaclust.compat.numbers import positional
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.data.format import Format
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.data.ranges import find_columns


def declared_columns(attributes: Sequence[Attribute], form: Format) -> list[int]:
    """Those that `--nominal` names, and those whose numbers were labels in training."""
    listed = [column for column, attribute in enumerate(attributes) if not attribute.is_index]
    named = find_columns([each.columns for each in form.declared], [attributes[j].name for j in listed], "--nominal")
    known = form.known
    as_in_training = [column for column, each in enumerate(attributes) if _has_codes(known.get(each.name))]
    return sorted({*(listed[place] for place in named), *as_in_training})


def _has_codes(attribute: Attribute | None) -> bool:
    if attribute is None or attribute.kind != NOMINAL:
        return False
    return all(re.fullmatch(r"-?[0-9.]+", label) for label in attribute.labels)


def ascending_columns(attributes: Sequence[Attribute], form: Format) -> list[int]:
    """Those whose labels are numbers in ascending order, which they must stay when files are joined."""
    return [column for column in declared_columns(attributes, form) if _has_codes(attributes[column])]


def with_declared_labels(data: Dataset, form: Format) -> Dataset:
    """The numbers become labels, in ascending order."""
    columns = [column for column in declared_columns(data.attributes, form) if data.attributes[column].kind == NUMERIC]
    if not columns:
        return data
    data = with_exact_digits(data, columns)
    attributes = list(data.attributes)
    values = data.values.copy()
    for column in columns:
        labels = attributes[column].labels
        if attributes[column].kind == NUMERIC:
            is_present = ~np.isnan(values[:, column])
            distinct, values[is_present, column] = np.unique(values[is_present, column] + 0.0, return_inverse=True)
            labels = tuple(map(positional, distinct))
        attributes[column] = attributes[column]._replace(kind=NOMINAL, labels=labels)
    return replace(data, attributes=tuple(attributes), cells=values)
