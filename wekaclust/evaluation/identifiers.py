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
_NAME_OF_IDENTIFIER = r"(?i:(^|[\W_])(id|no|nr|key|index|number|row|code)\.?$|^id[\W_])|[a-z](ID|Id|No)$|编号|編號|序号"


def note_identifiers(model: Model, train: Dataset, in_java: bool = False) -> None:
    for name in _likely_identifiers(model, train)[:3]:
        fix = "Remove it with a filter" if in_java else f"Leave it out with {ignore_advice([name])}"
        note(f"{shown(name)} looks like an identifier, but is being clustered. {fix}.")


def _likely_identifiers(model: Model, train: Dataset) -> list[str]:
    """The names of such attributes among those that reach the clusterer."""
    if len(train) < _FEWEST_ROWS:
        return []
    clustered = set(model.clustered_names())
    sample = train.take(np.arange(min(len(train), _SAMPLE_ROWS)))
    first_rows = sample.take(np.arange(_FEWEST_ROWS)).values
    starts_distinct = (np.diff(np.sort(first_rows, axis=0), axis=0) > 0).all(axis=0)
    candidates = (column for column in np.flatnonzero(starts_distinct).tolist() if train.names[column] in clustered)
    return [train.names[j] for j in candidates if _identifies(train.attributes[j], sample.select([j]).values[:, 0])]


def _identifies(attribute: Attribute, values: Floats) -> bool:
    if attribute.kind not in (NOMINAL, NUMERIC) or not (np.diff(np.sort(values)) >= 1).all() or (values % 1).any():
        return False
    counts_rows = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return attribute.kind == NOMINAL or counts_rows or bool(re.search(_NAME_OF_IDENTIFIER, attribute.name))
