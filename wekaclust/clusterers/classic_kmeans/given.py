"""Starting points that the user gives to ClassicKMeans. Messages leave it to the caller to name the option."""

import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import parse_double
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.data.ranges import find_column
from wekaclust.data.reading import read_scheme_file
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.fitting.centre_model import means_of
from wekaclust.fitting.checks import USES_WEIGHTS, Needs, check_training_data
from wekaclust.fitting.preparation import Training


def written_centres(text: str, training: Training) -> Floats:
    """The centres in a text that has commas between values and semicolons between centres."""
    attributes = training.rows.attributes
    centres = []
    for number, written in enumerate(text.strip().removesuffix(";").split(";"), 1):
        words = [word.strip() for word in written.split(",")]
        if len(words) != len(attributes):
            given = "1 value" if len(words) == 1 else f"{len(words)} values"
            wanted = f"{len(attributes)} attributes are clustered. Put commas between values and ; between centres."
            raise OptionError(f"centre {number} has {given}, but {wanted}")
        centres.append([_value(word, attribute, number) for word, attribute in zip(words, attributes, strict=True)])
    return training.fills.apply(Dataset.from_array(centres, attributes)).values


def numbered_rows(text: str, training: Training) -> Ints:
    """Places in `training.rows`, from numbers that count all training rows from 1, those of weight 0 too."""
    row_count = len(training.filled)
    rows: list[int] = []
    for word in map(str.strip, text.split(",")):
        if not re.fullmatch("[0-9]{1,18}", word) or not 1 <= int(word) <= row_count:
            raise OptionError(f"{shown(word)} is not a training row. Give numbers from 1 to {row_count}.")
        row = int(word) - 1
        if row in rows:
            raise OptionError(f"row {word} is named twice.")
        if not training.filled.weights[row]:
            raise DataError(f"row {word} has the weight 0. Choose another.")
        rows.append(row)
    return np.searchsorted(training.numbers, rows)


def centres_in_file(path: str, training: Training) -> Floats:
    """The rows of a data file, whose attributes are matched by name."""
    data = read_scheme_file(path, like=training.rows.attributes)
    return _as_training_rows(data, path, training).values


def partition_means(path: str, group: str, training: Training) -> Floats:
    """The mean of each group of a file's rows. `group` names the attribute that holds the groups, or is empty."""
    data = read_scheme_file(path, like=training.rows.attributes)
    column = _group_column(data, path, group, training)
    rows = _grouped_rows(data, path, column, training)
    groups = data.values[:, column]
    is_grouped = ~np.isnan(groups) & (rows.weights > 0)
    if not is_grouped.any():
        raise DataError(f"no row of {path} has a group in {shown(data.names[column])}.")
    distinct_groups, places = np.unique(groups[is_grouped], return_inverse=True)
    labels = np.full(len(rows), UNCLUSTERED)
    labels[is_grouped] = places
    return means_of(rows, labels, len(distinct_groups))


def _group_column(data: Dataset, path: str, group: str, training: Training) -> int:
    """The attribute that was named, or else the last one called `cluster`, or else the last of all."""
    if group:
        return find_column(group, data.names, "-group")
    called_cluster = [name for name in data.names if name.lower() == "cluster"]
    name = called_cluster[-1] if called_cluster else data.names[-1]
    column = find_column(name, data.names, "-group")
    if name in training.rows.names:
        raise DataError(
            f"the last attribute of {path} is being clustered. Name the one that holds the groups with -group."
        )
    return column


def _grouped_rows(data: Dataset, path: str, group_column: int, training: Training) -> Dataset:
    """The rows that the groups refer to: the file's own, or the training rows if it has none of their attributes."""
    other_names = set(data.names) - {data.names[group_column]}
    if other_names.intersection(training.rows.names):
        return _as_training_rows(data, path, training)
    rows = training.filled
    if len(data) != len(rows):
        fix = "Give a group for each, or put the rows' values in the file too."
        raise DataError(f"{path} has {len(data):,} rows, but there are {len(rows):,} training rows. {fix}")
    return rows


def _value(word: str, attribute: Attribute, centre_number: int) -> float:
    """One written value as a dataset holds it: a label's index, a number, or NaN if it is missing."""
    if word in attribute.labels:
        return attribute.labels.index(word)
    if word == "?":
        return math.nan
    place = f"centre {centre_number} has {shown(word)} for {shown(attribute.name)}"
    if attribute.kind == NOMINAL:
        raise OptionError(f"{place}, which has no such label.{suggestion(word, attribute.labels)}")
    with suppress(ValueError):
        value = parse_double(word)
        if not math.isinf(value):
            return value
    raise OptionError(f"{place}, which needs a finite number.")


def _as_training_rows(data: Dataset, path: str, training: Training) -> Dataset:
    """A file's rows with the training rows' attributes and labels, checked and filled as those were."""
    attributes = training.rows.attributes
    if not len(data):
        raise DataError(f"{path} has no rows.")
    if absent := [each.name for each in attributes if each.name not in data.names]:
        raise DataError(f"{path} has no attribute {shown(absent[0])}.{suggestion(absent[0], data.names)}")
    rows = match_by_name(data, attributes)
    for theirs, ours in zip(rows.attributes, attributes, strict=True):
        if unknown := theirs.labels[len(ours.labels) :]:
            raise DataError(f"{path} has {shown(unknown[0])} for {shown(ours.name)}, which has no such label.")
    check_training_data(path, rows, Needs(None, USES_WEIGHTS))
    return training.fills.apply(replace(rows, attributes=attributes))
