"""Starting points that the user gives to ClassicKMeans. Messages leave it to the caller to name the option."""

import math
import re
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
    """Values between commas, and centres between semicolons."""
    attributes, centres = training.rows.attributes, []
    for number, written in enumerate(text.strip().removesuffix(";").split(";"), 1):
        if len(words := written.split(",")) != len(attributes):
            wanted = f"{len(attributes)} attributes are clustered. Put commas between values and ; between centres."
            raise OptionError(f"centre {number} has {len(words)} value{'s' * (len(words) > 1)}, but {wanted}")
        centres.append([_value(word.strip(), each, number) for word, each in zip(words, attributes, strict=True)])
    return training.fills.apply(Dataset.from_array(centres, attributes)).values


def numbered_rows(text: str, training: Training) -> Ints:
    """Places in `training.rows`, from numbers that count all training rows from 1."""
    numbers: list[int] = []
    for word in map(str.strip, text.split(",")):
        if not re.fullmatch("[0-9]{1,18}", word) or not 1 <= int(word) <= len(training.filled):
            raise OptionError(f"{shown(word)} is not a training row. Give numbers from 1 to {len(training.filled)}.")
        if (row := int(word) - 1) in numbers:
            raise OptionError(f"row {word} is named twice.")
        if not training.filled.weights[row]:
            raise DataError(f"row {word} has the weight 0. Choose another.")
        numbers.append(row)
    return np.searchsorted(training.numbers, numbers)


def centres_in_file(path: str, training: Training) -> Floats:
    return _as_training_rows(read_scheme_file(path, like=training.rows.attributes), path, training).values


def partition_means(path: str, group: str, training: Training) -> Floats:
    """The file has a group for each of its rows. If it has none of the attributes, these are the training rows."""
    data = read_scheme_file(path, like=training.rows.attributes)
    usual = next((name for name in reversed(data.names) if name.lower() == "cluster"), data.names[-1])
    column = find_column(group or usual, data.names, "-group")
    if not group and usual in training.rows.names:
        raise DataError(
            f"the last attribute of {path} is being clustered. Name the one that holds the groups with -group."
        )
    if not set(data.names).difference([data.names[column]]).isdisjoint(training.rows.names):
        rows = _as_training_rows(data, path, training)
    elif len(data) != len(rows := training.filled):
        fix = "Give a group for each, or put the rows' values in the file too."
        raise DataError(f"{path} has {len(data):,} rows, but there are {len(rows):,} training rows. {fix}")
    groups, labels = data.values[:, column], np.full(len(rows), UNCLUSTERED)
    is_grouped = ~np.isnan(groups) & (rows.weights > 0)
    if not is_grouped.any():
        raise DataError(f"no row of {path} has a group in {shown(data.names[column])}.")
    distinct, labels[is_grouped] = np.unique(groups[is_grouped], return_inverse=True)
    return means_of(rows, labels, len(distinct))


def _value(word: str, attribute: Attribute, number: int) -> float:
    if word in attribute.labels:
        return attribute.labels.index(word)
    if word == "?":
        return math.nan
    place = f"centre {number} has {shown(word)} for {shown(attribute.name)}"
    if attribute.kind == NOMINAL:
        raise OptionError(f"{place}, which has no such label.{suggestion(word, attribute.labels)}")
    try:
        if not math.isinf(value := parse_double(word)):
            return value
    except ValueError:
        pass
    raise OptionError(f"{place}, which needs a finite number.")


def _as_training_rows(data: Dataset, path: str, training: Training) -> Dataset:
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
