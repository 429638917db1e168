"""Bringing new rows into the shape of the training data, by attribute name and label text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, STRING, Attribute, Dataset
from wekaclust.errors import DataError, shown, suggestion
from wekaclust.progress import note

_TEXT_KINDS = {NOMINAL, STRING}


def composed(text: str) -> str:
    """An accented letter may be stored as one character or as two; it is the same label."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def match_by_name(data: Dataset, wanted: Sequence[Attribute]) -> Dataset:
    """The wanted attributes of `data`, in their order. Labels that training never saw follow the known ones."""
    by_name = {name: column for column, name in enumerate(data.names)}
    for attribute in wanted:
        if attribute.name not in by_name:
            hint = suggestion(attribute.name, set(by_name).difference(each.name for each in wanted))
            raise DataError(f"the test data has no attribute {shown(attribute.name)}, which the model needs.{hint}")
    data = data.select([by_name[attribute.name] for attribute in wanted])
    attributes, values = list(data.attributes), None
    for column, (theirs, ours) in enumerate(zip(data.attributes, wanted, strict=True)):
        if theirs.kind != ours.kind and {theirs.kind, ours.kind} != _TEXT_KINDS:
            raise DataError(
                f"{shown(ours.name)} is {ours.kind} in the training data but {theirs.kind} in the test data."
            )
        if ours.kind in NUMBER_KINDS or (theirs.kind, theirs.labels) == (ours.kind, ours.labels):
            continue
        values = data.values.copy() if values is None else values
        present = ~np.isnan(values[:, column])
        used = values[present, column].astype(np.int64)
        labels, renumbered = list(ours.labels), np.zeros(len(theirs.labels))
        indices = {composed(label): index for index, label in enumerate(labels)} | dict(
            zip(labels, count(), strict=False)
        )
        for index in np.flatnonzero(np.bincount(used)).tolist():
            label = theirs.labels[index]
            renumbered[index] = indices.setdefault(label if label in indices else composed(label), len(labels))
            if renumbered[index] == len(labels):
                labels.append(label)
        values[present, column] = renumbered[used]
        attributes[column] = ours._replace(labels=tuple(labels))
        if ours.kind == NOMINAL and (unseen := labels[len(ours.labels) :]):
            listed = ", ".join(map(shown, unseen[:3])) + (", ..." if len(unseen) > 3 else "")
            note(f"{shown(ours.name)} has labels that training never saw ({listed}); they differ from every known one.")
    return data if values is None else replace(data, attributes=tuple(attributes), cells=values)
