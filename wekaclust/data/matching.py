"""Bringing new rows into the shape of the training data, by attribute name and label text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, STRING, Attribute, Dataset
from wekaclust.data.labels import LabelIndex
from wekaclust.errors import DataError, shown, suggestion
from wekaclust.progress import note

_TEXT_KINDS = {NOMINAL, STRING}


def match_by_name(data: Dataset, wanted: Sequence[Attribute]) -> Dataset:
    """The wanted attributes of `data`, in their order. Labels that training never saw follow the known ones."""
    data = _selected(data, wanted)
    attributes = list(data.attributes)
    values = None
    for column, (theirs, ours) in enumerate(zip(data.attributes, wanted, strict=True)):
        if theirs.kind != ours.kind and {theirs.kind, ours.kind} != _TEXT_KINDS:
            raise DataError(
                f"{shown(ours.name)} is {ours.kind} in the training data but {theirs.kind} in the test data."
            )
        if ours.kind in NUMBER_KINDS or (theirs.kind, theirs.labels) == (ours.kind, ours.labels):
            continue
        values = data.values.copy() if values is None else values
        is_present = ~np.isnan(values[:, column])
        used = values[is_present, column].astype(np.int64)
        index = LabelIndex(ours.labels)
        renumbered = np.zeros(len(theirs.labels))
        for old in np.flatnonzero(np.bincount(used)).tolist():
            renumbered[old] = index.add(theirs.labels[old])
        values[is_present, column] = renumbered[used]
        attributes[column] = ours._replace(labels=tuple(index.labels))
        if ours.kind == NOMINAL and (unseen := index.labels[len(ours.labels) :]):
            listed = ", ".join(map(shown, unseen[:3])) + (", ..." if len(unseen) > 3 else "")
            note(f"{shown(ours.name)} has labels that training never saw ({listed}); they differ from every known one.")
    return data if values is None else replace(data, attributes=tuple(attributes), cells=values)


def _selected(data: Dataset, wanted: Sequence[Attribute]) -> Dataset:
    """An attribute that a model only keeps a place for is missing in every row, whether `data` has it or not."""
    by_name = {name: column for column, name in enumerate(data.names)}
    for attribute in wanted:
        if attribute.name not in by_name and not attribute.is_unused:
            hint = suggestion(attribute.name, set(by_name).difference(each.name for each in wanted))
            raise DataError(f"the test data has no attribute {shown(attribute.name)}, which the model needs.{hint}")
    if unused := [attribute for attribute in wanted if attribute.is_unused]:
        by_name.update((each.name, len(data.attributes) + place) for place, each in enumerate(unused))
        data = data.beside(unused, np.full((len(data), len(unused)), np.nan))
    return data.select([by_name[attribute.name] for attribute in wanted])
