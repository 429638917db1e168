"""`Clusterer`, which holds options, and `Model`, which holds what was learnt."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.finite import refuse_infinite
from wekaclust.data.matching import match_by_name
from wekaclust.errors import OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.checks import Needs
from wekaclust.geometry.distances import Distance, EuclideanDistance
from wekaclust.geometry.space import Space
from wekaclust.scheme.base import Scheme, parse_scheme
from wekaclust.scheme.registry import CLUSTERER

UNCLUSTERED = -1


class Clusterer(Scheme):
    has_density: ClassVar[bool] = False  # whether its models give log densities

    @property
    def is_wekas(self) -> bool:
        return self.full_name.startswith("weka.")

    def needs(self) -> Needs:
        """For `prepare`. A wrapper that leaves its rows to another scheme declares none."""
        raise NotImplementedError

    def fit(self, data: Dataset) -> "Model":
        """Learn from every attribute of `data`, which is left as it is."""
        raise NotImplementedError

    def fit_incrementally(self, data: Dataset) -> "Model":
        """As Weka's command line trains: row by row in file order, where the scheme can be updated."""
        return self.fit(data)

    def check_for_parts(self) -> None:
        """Refuse, unless `fit` with these options takes rows that are kept in parts."""
        raise OptionError(f"{self.name} does not run on Spark. Use SimpleKMeans, EM or GaussianMixture there.")

    def own_distance(self) -> Distance:
        """The distance that it is set to use, or else the usual one."""
        return next((inner for inner in self.inner_schemes() if isinstance(inner, Distance)), EuclideanDistance())

    def has_filter(self) -> bool:
        return any(inner.has_filter() for inner in self.inner_schemes() if isinstance(inner, Clusterer))

    def inherits_in_weka(self, first: "Model", second: "Model") -> bool:
        """Whether Weka's second model in a split would be another, because its first build leaves state behind."""
        return first.scheme != self and second.cluster_count > first.cluster_count


class Assignment(NamedTuple):
    """What a model says of some rows. Only some models know more than the labels."""

    labels: Ints
    probabilities: Floats | None = None  # rows x clusters
    log_densities: Floats | None = None
    is_core: Bools | None = None  # as opposed to a border row or noise


class Geometry(NamedTuple):
    """Rows as a model's clusterer sees them, filtered and filled, in the space of its distance."""

    space: Space
    rows: Dataset
    centres: Floats | None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    scheme: Clusterer  # as it stands after fitting: -N 20 becomes -N 14 on 14 rows
    attributes: tuple[Attribute, ...]
    cluster_count: int
    labels: Ints  # of the training rows

    def assign(self, data: Dataset) -> Ints:
        """Each row's cluster, or -1. Attributes and labels are matched by name, and others are left out."""
        return self.score(data).labels

    def score(self, data: Dataset) -> Assignment:
        """The clusters and, where the model has them, probabilities and log densities."""
        rows = data if data.attributes is self.attributes else match_by_name(data, self.attributes)
        refuse_infinite(rows)
        return self._score(rows)

    def score_training(self, data: Dataset) -> Assignment:
        """The same for the rows that the model was fitted to, whose clusters it knows."""
        return Assignment(self.labels)

    def score_after_training(self, training: Dataset, data: Dataset) -> Assignment:
        """As Weka's command line scores a test file. Scoring the training rows first leaves traces in Cobweb."""
        return self.score(data)

    def clustered_names(self) -> list[str]:
        """The attributes that the clusters are made from, after any filter and within any distance's range."""
        return [self.attributes[column].name for column in self.scheme.own_distance().columns(len(self.attributes))]

    def used_names(self) -> set[str]:
        """Those of its own attributes on which a row's cluster depends."""
        in_range = self.scheme.own_distance().columns(len(self.attributes))
        return {self.attributes[column].name for column in in_range if not self.attributes[column].is_unused}

    def for_sharing(self, keeps_report: bool = False) -> Self:
        """Without the cells of the attributes that it does not use. It assigns as before.

        Weka's report shows the attributes outside a distance's range, so `keeps_report` leaves those alone.
        """
        used = self.used_names()
        unused = {attribute.name for attribute in self.attributes} - used
        return self if keeps_report or not unused else self._without_cells(unused)

    def _without_cells(self, names: set[str]) -> Self:
        attributes = tuple(_anonymous(each) if each.name in names else each for each in self.attributes)
        is_hidden = np.array([each.name in names for each in self.attributes])
        centres = self.centre_values()
        changes: dict[str, Any] = {"attributes": attributes}
        for name, value in ((member.name, getattr(self, member.name)) for member in fields(self)):
            if isinstance(value, Model):
                changes[name] = value._without_cells(names)
            elif isinstance(value, Dataset):
                changes[name] = replace(value, attributes=attributes, cells=np.where(is_hidden, np.nan, value.values))
            elif hasattr(value, "hiding"):  # a record with a figure for each attribute
                changes[name] = value.hiding(is_hidden)
            elif centres is not None and value is centres:
                changes[name] = np.where(is_hidden, 0.0, centres)
        return replace(self, **changes)

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        """For validity indices and plots. Both sets of rows have the model's attributes."""
        fills = Fills.learn(training) if training.extremes.has_missing.any() or data is not training else None
        training, data = (fills.apply(each) if fills else each for each in (training, data))
        return Geometry(self.scheme.own_distance().fit(training), data, self.centre_values())

    def centre_values(self) -> Floats | None:
        """Clusters x attributes, for a model that has centres of its own."""
        return None

    def parameters(self) -> dict[str, Any]:
        """What was learnt, for JSON: numbers, text, arrays, lists, dicts and inner models."""
        raise NotImplementedError

    def by_attribute(self, rows: Floats) -> list[dict[str, Any]]:
        """For `parameters`: each row's values by name, with labels as text."""
        return [
            {
                each.name: each.labels[int(value)] if each.labels and value == value else value
                for each, value in zip(self.attributes, row, strict=True)
            }
            for row in rows.tolist()
        ]

    def graph(self) -> str | None:
        """The text of Weka's `-g`, for a model that is a tree."""
        return None

    def describe(self) -> str:
        """Weka's text for this model."""
        raise NotImplementedError

    def _score(self, data: Dataset) -> Assignment:
        raise NotImplementedError

    def check(self) -> None:
        """After loading, raise ValueError for a fault that the shapes of its arrays do not show."""

    def __repr__(self) -> str:
        return f"<{self.scheme.name} model: {self.cluster_count} clusters>"


def _anonymous(attribute: Attribute) -> Attribute:
    """A nominal attribute keeps as many labels, because a model has a count for each."""
    count = len(attribute.labels) if attribute.kind == NOMINAL else 0
    labels = tuple(f"#{number + 1}" for number in range(count))
    return Attribute(attribute.name, attribute.kind, labels, attribute.pattern, is_unused=True)


def parse(scheme: str | Sequence[str]) -> Clusterer:
    """Read a scheme string, such as `SimpleKMeans -N 3`, or its separate words."""
    return parse_scheme(scheme, CLUSTERER)
