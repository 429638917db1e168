"""NominalToBinary."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.filters.base import (
    Filter,
    Pruned,
    Transform,
    invert_option,
    nameless,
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
        replacements = {
            column: (attributes, partial(np.equal, first_label + np.arange(len(attributes))))
            for column, attributes, first_label in self.replaced
        }
        return with_columns(data, replacements)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        made = {column: attributes for column, attributes, _ in self.replaced}
        sources = source_columns(len(header.attributes), made, needed)
        replaced = [
            (column, attributes if column in sources else nameless(attributes, column), first_label)
            for column, attributes, first_label in self.replaced
        ]
        return Pruned(replace(self, replaced=replaced), sources)


@dataclass(frozen=True, kw_only=True)
class NominalToBinary(Filter):
    """Replace a nominal attribute with an indicator for each label, or with one indicator if it has two."""

    stay_nominal: bool = option("-N", False, "Make the indicators nominal, {f,t}, rather than numeric.")
    every_label: bool = option("-A", False, "An indicator for each label even if there are only two.")
    attributes: str = range_option("-R", "first-last", "The attributes to replace.")
    invert: bool = invert_option()
    spread_weight: bool = spread_weight_option()
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def learn(self, data: Dataset, class_column: int | None) -> Indicators:
        replaced = []
        for column in self.chosen(data, self.attributes, self.invert, NOMINAL):
            name, _, labels, *_ = attribute = data.attributes[column]
            if column == class_column:
                continue
            if len(labels) > 2 or self.every_label:
                kind = Attribute("", NOMINAL, ("f", "t")) if self.stay_nominal else Attribute("")
                weight = attribute.weight / max(1, len(labels)) if self.spread_weight else attribute.weight
                replaced.append((column, [kind._replace(name=f"{name}={label}", weight=weight) for label in labels], 0))
            elif not self.stay_nominal:
                name = f"{name}={labels[1]}" if len(labels) == 2 else name
                replaced.append((column, [Attribute(name, weight=attribute.weight)], 1))
        return Indicators(self, replaced)
