"""What spreadsheets leave in a table that is not data, and labels that may be slips."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.errors import shown
from wekaclust.progress import note

_TOTAL = r"(?i)(grand |overall )?(totals?|sum|summe|gesamt|totale|totaal|合计|总计|合計|總計):?"
_MOST_LABELS_COMPARED = 10_000


def without_total_row(data: Dataset, name: str) -> Dataset:
    """Drop a last row that alone is labelled as a total, and holds a column's sum."""
    if len(data) < 3 or (column := total_label_column(data)) is None:
        return data
    last, above, numeric = data.values[-1], data.values[:-1], data.columns_of(NUMERIC)
    with np.errstate(all="ignore"):
        if not np.isclose(np.nansum(above[:, numeric], axis=0), last[numeric], rtol=1e-3, atol=0).any():
            return data
    attributes, labels = list(data.attributes), data.attributes[column].labels
    note(f"{name}: the last row, {shown(labels[-1])}, holds the columns' sums and is left out.")
    attributes[column] = attributes[column]._replace(labels=labels[:-1])
    return replace(data, attributes=tuple(attributes), cells=above, weights=data.weights[:-1])


def total_label_column(data: Dataset) -> int | None:
    """Where the last row, and no other, has a word for a total."""
    for column, attribute in enumerate(data.attributes if len(data) else ()):
        is_newest = data.values[-1, column] == (newest := len(attribute.labels) - 1) >= 0
        if is_newest and re.fullmatch(_TOTAL, attribute.labels[-1]) and newest not in data.values[:-1, column]:
            return column
    return None


def note_similar_labels(data: Dataset, columns: list[int]) -> None:
    for attribute in (data.attributes[column] for column in columns):
        if attribute.kind != NOMINAL or len(attribute.labels) > _MOST_LABELS_COMPARED:
            continue
        by_gist: dict[str, str] = {}
        for label in attribute.labels:
            gist = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
            if len(gist) > 1 and (earlier := by_gist.setdefault(gist, label)) != label:
                note(f"{shown(attribute.name)} has both {shown(earlier)} and {shown(label)}: two different labels.")
                break
