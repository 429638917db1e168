"""NominalToBinary, which turns labels into attributes of 0 and 1."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.filters.base import (
    Filter,
    Pruned,
    Transform,
    invert_option,
    placeholders,
    source_columns,
    spread_weight_option,
    unchecked_option,
    with_columns,
)
from wekaclust.scheme.options import debug_option, option, range_option


@dataclass(frozen=True, eq=False)
class Indicators(Transform):
    # For each column replaced: its new attributes, and the first of the consecutive labels that they indicate.
    replaced: list[tuple[int, list[Attribute], int]]

    def apply(self, data: Dataset) -> Dataset:
        replacements = {}
        for column, attributes, first_label in self.replaced:
            labels = first_label + np.arange(len(attributes))
            replacements[column] = (attributes, partial(np.equal, labels))
        return with_columns(data, replacements)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        made = {column: attributes for column, attributes, _ in self.replaced}
        sources = source_columns(len(header.attributes), made, needed)
        replaced = [
            (column, attributes if column in sources else placeholders(attributes, column), first_label)
            for column, attributes, first_label in self.replaced
        ]
        return Pruned(replace(self, replaced=replaced), sources)


@dataclass(frozen=True, kw_only=True)
class NominalToBinary(Filter):
    """Replace a nominal attribute with an indicator for each label, or with one indicator if it has two."""

    stay_nominal: bool = option("-N", False, "Make the indicators nominal, {f,t}, rather than numeric.")
    every_label: bool = option("-A", False, "Give an attribute with two labels two indicators, rather than one.")
    attributes: str = range_option("-R", "first-last", "The attributes to replace.")
    invert: bool = invert_option()
    spread_weight: bool = spread_weight_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Indicators:
        replaced = []
        for column in self.chosen(data, self.attributes, self.invert, NOMINAL):
            if column == class_column:
                continue
            attribute = data.attributes[column]
            if len(attribute.labels) > 2 or self.every_label:
                replaced.append((column, self._indicator_of_each_label(attribute), 0))
            elif not self.stay_nominal:
                replaced.append((column, [_indicator_of_second_label(attribute)], 1))
        return Indicators(self, replaced)

    def _indicator_of_each_label(self, attribute: Attribute) -> list[Attribute]:
        weight = attribute.weight
        if self.spread_weight:
            weight /= max(1, len(attribute.labels))
        names = [f"{attribute.name}={label}" for label in attribute.labels]
        if self.stay_nominal:
            return [Attribute(name, NOMINAL, ("f", "t"), weight=weight) for name in names]
        return [Attribute(name, weight=weight) for name in names]


def _indicator_of_second_label(attribute: Attribute) -> Attribute:
    name = attribute.name
    if len(attribute.labels) == 2:
        name += f"={attribute.labels[1]}"
    return Attribute(name, weight=attribute.weight)
