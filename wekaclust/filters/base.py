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

# New attributes, and what makes their rows x attributes values from a column of old ones. Missing stays missing.
Replacement = tuple[Sequence[Attribute], Callable[[Floats], Any]]


class Filter(Scheme):
    def fit(self, data: Dataset, class_column: int | None = None) -> "Fitted":
        """Learn from the rows and filter them. Most filters leave the class, if there is one, alone."""
        transform = self.learn(data, class_column)
        return self.fitted(transform, transform.apply(data))

    def learn(self, data: Dataset, class_column: int | None) -> "Transform":
        raise NotImplementedError

    def fitted(self, transform: "Transform", rows: Dataset) -> "Fitted":
        """Finish the filtered training rows: the relation's name records the filter."""
        if len(set(rows.names)) < len(rows.attributes):
            ((name, _),) = Counter(rows.names).most_common(1)
            raise DataError(f"{self.name} would give two attributes the name {shown(name)}. Rename or remove one.")
        options = "".join(word.strip() for word in transform.scheme.option_words())
        return Fitted(transform, replace(rows, relation=f"{rows.relation}-{self.full_name}{options}"))

    def chosen(self, data: Dataset, attributes: str, invert: bool, *kinds: str) -> list[int]:
        """The columns of these kinds that the filter's range selects."""
        columns = range_columns(attributes, len(data.attributes), invert, f"{self.name} -R")
        return sorted(set(columns).intersection(data.columns_of(*kinds)))


@dataclass(frozen=True, eq=False)
class Transform:
    """Passes rows through. A subclass adds what it learnt."""

    scheme: Filter  # as it stands after learning

    def apply(self, data: Dataset) -> Dataset:
        """To rows with the training rows' attributes, which may have gained labels. Every row is kept."""
        return data

    def pruned(self, header: Dataset, needed: set[int]) -> "Pruned":
        """Without what it learnt of columns that lead to none of the `needed` output columns.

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
    """Put new attributes in the place of these columns."""
    if not replacements:
        return data
    groups = [
        replacements[column][0] if column in replacements else [each] for column, each in enumerate(data.attributes)
    ]
    starts = np.cumsum([0, *map(len, groups)])
    purpose = f"filtering into {len(data):,} rows by {starts[-1]:,} attributes"
    require_memory(
        8 * len(data) * int(starts[-1]), purpose, "Leave attributes with many labels out of the filter's range."
    )
    kept = [column for column in range(len(groups)) if column not in replacements]

    def converted(rows: Floats) -> Floats:
        cells = np.empty((len(rows), starts[-1]))
        cells[:, starts[kept]] = rows[:, kept]
        for column, (_, convert) in replacements.items():
            old = rows[:, column : column + 1]
            cells[:, starts[column] : starts[column + 1]] = np.where(np.isnan(old), np.nan, convert(old))
        return cells

    return data.mapped(converted, [attribute for group in groups for attribute in group])


def source_columns(width: int, replaced: Mapping[int, Sequence[Attribute]], needed: set[int]) -> set[int]:
    """The columns that `with_columns` makes the needed ones from."""
    counts = [len(replaced[column]) if column in replaced else 1 for column in range(width)]
    return set(np.repeat(np.arange(width), counts)[sorted(needed)].tolist())


def nameless(attributes: Sequence[Attribute], column: int) -> list[Attribute]:
    """Stand-ins for the attributes made from a column, since their names and labels quote its cells."""
    return [Attribute(f"unused {column + 1}.{number}", each.kind) for number, each in enumerate(attributes, 1)]


def invert_option() -> bool:
    return option("-V", False, "Take the attributes that -R leaves out.")


def class_too_option() -> bool:
    return option("-unset-class-temporarily", False, "Treat the class like any other attribute.")


def spread_weight_option() -> bool:
    return option("-spread-attribute-weight", False, "Divide an attribute's weight among those made from it.")


def unchecked_option() -> bool:
    return option("-do-not-check-capabilities", False, "Accepted as in Weka; it changes nothing.")
