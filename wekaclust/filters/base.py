"""`Filter`, which holds options, and `Transform`, which holds what was learnt from the training rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.ranges import range_columns
from wekaclust.errors import DataError, shown
from wekaclust.memory import require_memory
from wekaclust.scheme.base import Scheme
from wekaclust.scheme.options import option

# The attributes that replace a column, and a function from its values, as rows x 1, to theirs.
Replacement = tuple[Sequence[Attribute], Callable[[Floats], Any]]


class Filter(Scheme):
    """A filter's options. A subclass defines `learn`, or `fit` if it treats the training rows specially."""

    def fit(self, data: Dataset, class_column: int | None = None) -> "Fitted":
        """Learn from the rows and filter them. Most filters leave the class, if there is one, alone."""
        transform = self.learn(data, class_column)
        return self.fitted(transform, transform.apply(data))

    def learn(self, data: Dataset, class_column: int | None) -> "Transform":
        raise NotImplementedError

    def fitted(self, transform: "Transform", rows: Dataset) -> "Fitted":
        """Check the filtered training rows, and add the filter and its options to their relation's name."""
        if len(set(rows.names)) < len(rows.attributes):
            name, _ = Counter(rows.names).most_common(1)[0]
            raise DataError(f"{self.name} would give two attributes the name {shown(name)}. Rename or remove one.")
        options = "".join(word.strip() for word in transform.scheme.option_words())
        relation = f"{rows.relation}-{self.full_name}{options}"
        return Fitted(transform, replace(rows, relation=relation))

    def chosen(self, data: Dataset, attributes: str, invert: bool, *kinds: str) -> list[int]:
        """The columns of these kinds that the filter's range selects."""
        columns = range_columns(attributes, len(data.attributes), invert, f"{self.name} -R")
        return sorted(set(columns).intersection(data.columns_of(*kinds)))


@dataclass(frozen=True, eq=False)
class Transform:
    """What a filter learnt, to apply to any rows. This base class learns nothing and passes rows through."""

    scheme: Filter  # as it stands after learning

    def apply(self, data: Dataset) -> Dataset:
        """Filter rows that have the training rows' attributes, perhaps with more labels. Every row is kept."""
        return data

    def pruned(self, header: Dataset, needed: set[int]) -> "Pruned":
        """A copy that forgets the columns which lead to none of the `needed` output columns.

        A saved model holds this copy, so that it gives away nothing of columns that it does not use.
        `header` has the input's attributes. This default is for a transform that leaves each column in its place.
        """
        return Pruned(self, needed)


class Pruned(NamedTuple):
    transform: Transform  # gives the needed columns as before, even if all the others of its input are missing
    sources: set[int]  # the input columns that they come from


class Fitted(NamedTuple):
    transform: Transform
    rows: Dataset


def with_columns(data: Dataset, replacements: Mapping[int, Replacement]) -> Dataset:
    """Put new attributes in the place of these columns. A missing value is missing in all that replace it."""
    if not replacements:
        return data
    attributes: list[Attribute] = []
    starts = []  # for each old column, the first of the new columns that come from it
    for column, attribute in enumerate(data.attributes):
        starts.append(len(attributes))
        if column in replacements:
            new_attributes, _ = replacements[column]
            attributes += new_attributes
        else:
            attributes.append(attribute)
    width = len(attributes)
    purpose = f"filtering into {len(data):,} rows by {width:,} attributes"
    require_memory(8 * len(data) * width, purpose, "Leave attributes with many labels out of the filter's range.")
    kept = [column for column in range(len(starts)) if column not in replacements]
    kept_places = np.array(starts)[kept]

    def converted(rows: Floats) -> Floats:
        cells = np.empty((len(rows), width))
        cells[:, kept_places] = rows[:, kept]
        for column, (new_attributes, convert) in replacements.items():
            old = rows[:, column : column + 1]
            start = starts[column]
            cells[:, start : start + len(new_attributes)] = np.where(np.isnan(old), np.nan, convert(old))
        return cells

    return data.mapped(converted, attributes)


def source_columns(width: int, replaced: Mapping[int, Sequence[Attribute]], needed: set[int]) -> set[int]:
    """The input columns from which `with_columns` makes the needed output columns."""
    counts = [len(replaced[column]) if column in replaced else 1 for column in range(width)]
    source_of_output = np.repeat(np.arange(width), counts)
    return set(source_of_output[sorted(needed)].tolist())


def placeholders(attributes: Sequence[Attribute], column: int) -> list[Attribute]:
    """Stand-ins for the attributes made from an unused column, whose names and labels would give away its values."""
    return [Attribute(f"unused {column + 1}.{number}", each.kind) for number, each in enumerate(attributes, 1)]


def invert_option() -> bool:
    return option("-V", False, "Filter the attributes that -R does not list, rather than those it does.")


def class_too_option() -> bool:
    return option("-unset-class-temporarily", False, "Filter the class attribute too. Otherwise it is left as it is.")


def spread_weight_option() -> bool:
    return option(
        "-spread-attribute-weight",
        False,
        "Divide an attribute's weight among the attributes made from it, rather than give each the whole weight.",
    )


def unchecked_option() -> bool:
    return option("-do-not-check-capabilities", False, "Accepted as in Weka; it changes nothing.")
