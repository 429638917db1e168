"""The filters that make labels of an attribute's values."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.arff.writer import WEKA_DECIMALS
from wekaclust.data.cell_text import Style, cell_text
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, STRING, Attribute, Dataset
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.filters.base import Filter, Pruned, Transform, invert_option, unchecked_option, with_columns
from wekaclust.progress import note, note_difference
from wekaclust.scheme.options import debug_option, range_option

_UNQUOTED = Style(",", "?", str, WEKA_DECIMALS)


@dataclass(frozen=True, eq=False)
class Labelling(Transform):
    replaced: list[tuple[int, Attribute]]

    def apply(self, data: Dataset) -> Dataset:
        data = with_exact_digits(data, (column for column, _ in self.replaced))
        replacements = {}
        for column, attribute in self.replaced:
            # Values are matched to labels by their text, which is made once for each distinct value.
            indices = {label: index for index, label in enumerate(attribute.labels)}
            distinct = _distinct(data.values[:, column])
            texts = _texts(data.attributes[column], distinct)
            if not all(text in indices for text in texts):
                note(f"as in Weka, {self.scheme.name} makes a value that training never saw missing.")
            labels = [indices.get(text, np.nan) for text in texts]
            labels.append(np.nan)  # for a missing value, which sorts last
            replacements[column] = ([attribute], partial(_look_up, distinct, np.array(labels)))
        return with_columns(data, replacements)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        replaced = []
        for column, attribute in self.replaced:
            if column not in needed:
                attribute = attribute._replace(labels=())
            replaced.append((column, attribute))
        return Pruned(replace(self, replaced=replaced), needed)


@dataclass(frozen=True, kw_only=True)
class NumericToNominal(Filter):
    """Make a label of each distinct number or date, in ascending order."""

    attributes: str = range_option("-R", "first-last", "The attributes to convert.")
    invert: bool = invert_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Labelling:
        columns = self.chosen(data, self.attributes, self.invert, *NUMBER_KINDS)
        data = with_exact_digits(data, columns)
        replaced = []
        for column in columns:
            ascending = _distinct(data.values[:, column])
            replaced.append((column, _nominal(data.attributes[column], ascending)))
        return Labelling(self, replaced)


@dataclass(frozen=True, kw_only=True)
class StringToNominal(Filter):
    """Make a label of each distinct string, in order of appearance."""

    attributes: str = range_option("-R", "last", "The attributes to convert.")
    invert: bool = invert_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Labelling:
        replaced = []
        for column in self.chosen(data, self.attributes, self.invert, STRING):
            values = data.values[:, column]
            _, firsts = np.unique(values, return_index=True)
            by_appearance = values[np.sort(firsts)]
            replaced.append((column, _nominal(data.attributes[column], by_appearance)))
        return Labelling(self, replaced)


def _look_up(distinct: Floats, labels: Floats, values: Floats) -> Floats:
    return labels[np.searchsorted(distinct, values)]


def _distinct(values: Floats) -> Floats:
    if np.signbit(values[values == 0]).any():
        note_difference("-0 and 0 are one number, and get one label.")
    return np.unique(values) + 0.0


def _nominal(attribute: Attribute, distinct: Floats) -> Attribute:
    """A nominal attribute with a label for each value. Values that print alike share one."""
    labels = tuple(dict.fromkeys(_texts(attribute, distinct)))
    return Attribute(attribute.name, NOMINAL, labels, weight=attribute.weight)


def _texts(attribute: Attribute, values: Floats) -> list[str]:
    """The text of each value that is not missing. Adding 0.0 gives -0.0 the text of 0."""
    return [cell_text(attribute, value + 0.0, _UNQUOTED) for value in values.tolist() if value == value]
