"""Spotting a column that only names the rows, and so misleads any clusterer."""

import re

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import NOMINAL, NUMERIC, Attribute, Dataset
from wekaclust.errors import ignore_advice, shown
from wekaclust.fitting.base import Model
from wekaclust.progress import note

_FEWEST_ROWS = 10
_SAMPLE_ROWS = 2000
_MOST_NOTES = 3
_NAME_OF_IDENTIFIER = r"(?i:(^|[\W_])(id|no|nr|key|index|number|row|code)\.?$|^id[\W_])|[a-z](ID|Id|No)$|编号|編號|序号"


def note_identifiers(model: Model, train: Dataset, in_java: bool = False) -> None:
    """Warn of identifiers among the clustered attributes. The `java` command has no --ignore to advise."""
    for name in _likely_identifiers(model, train)[:_MOST_NOTES]:
        fix = "Remove it with a filter" if in_java else f"Leave it out with {ignore_advice([name])}"
        note(f"{shown(name)} looks like an identifier, but is being clustered. {fix}.")


def _likely_identifiers(model: Model, train: Dataset) -> list[str]:
    if len(train) < _FEWEST_ROWS:
        return []
    clustered = set(model.clustered_names())
    sample = train.take(np.arange(min(len(train), _SAMPLE_ROWS)))
    # A repeat within the first few rows rules out most columns cheaply.
    first_rows = sample.take(np.arange(_FEWEST_ROWS)).values
    starts_distinct = (np.diff(np.sort(first_rows, axis=0), axis=0) > 0).all(axis=0)
    names = []
    for column in np.flatnonzero(starts_distinct).tolist():
        attribute = train.attributes[column]
        if attribute.name in clustered and _is_identifier(attribute, sample.select([column]).values[:, 0]):
            names.append(attribute.name)
    return names


def _is_identifier(attribute: Attribute, values: Floats) -> bool:
    """Labels that never repeat, or distinct whole numbers that count the rows or have a name such as `id`."""
    if attribute.kind not in (NOMINAL, NUMERIC):
        return False
    steps = np.diff(np.sort(values))
    if not (steps >= 1).all() or (values % 1).any():
        return False
    if attribute.kind == NOMINAL:
        return True
    counts_rows = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts_rows or bool(re.search(_NAME_OF_IDENTIFIER, attribute.name))
