"""The filters that run a clusterer: AddCluster and ClusterMembership."""

import math
import os
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name
from wekaclust.data.ranges import range_columns
from wekaclust.errors import OptionError
from wekaclust.filters.base import Filter, Fitted, Pruned, Transform, unchecked_option
from wekaclust.fitting.base import UNCLUSTERED, Clusterer, Model
from wekaclust.progress import note_difference
from wekaclust.scheme.base import nested_option, wrapped_option
from wekaclust.scheme.options import debug_option, option, range_option
from wekaclust.scheme.registry import CLUSTERER


@dataclass(frozen=True, kw_only=True)
class AddCluster(Filter):
    """Add an attribute that holds each row's cluster, counted from 1."""

    clusterer: Clusterer = nested_option("-W", "SimpleKMeans", "The clusterer, with its options.", CLUSTERER)
    model_file: str = option("-serialized", "", "Use this saved model instead of -W.", placeholder="FILE")
    ignored: str = range_option("-I", "", "Attributes that the clusterer does not see.")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def as_echoed(self) -> Self:
        return replace(self, model_file=self.model_file and os.path.abspath(self.model_file))

    def option_words(self) -> list[str]:
        return super().option_words()[2 if self.model_file else 0 :]

    def files(self) -> tuple[list[str], list[str]]:
        return ([self.model_file], []) if self.model_file else super().files()

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        if self.model_file:
            from wekaclust.model_file.archive import load_model

            model = load_model(self.model_file)
            labels = model.assign(data)
        else:
            model = self.clusterer.fit(_visible(self.name, data, self.ignored, class_column))
            labels = model.labels
        transform = ClusterColumn(self, model)
        return self.fitted(transform, transform.with_labels(data, labels))


@dataclass(frozen=True, eq=False)
class ClusterColumn(Transform):
    model: Model

    def apply(self, data: Dataset) -> Dataset:
        return self.with_labels(data, self.model.assign(data))

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        model = self.model.for_sharing()
        sources = needed.intersection(range(len(header.attributes))) | _columns_used(model, header)
        return Pruned(replace(self, model=model), sources)

    def with_labels(self, data: Dataset, labels: Ints) -> Dataset:
        names = tuple(f"cluster{number + 1}" for number in range(self.model.cluster_count))
        attribute = Attribute(free_name("cluster", data.names), NOMINAL, names)
        return data.beside([attribute], np.where(labels == UNCLUSTERED, np.nan, labels)[:, None])


@dataclass(frozen=True, kw_only=True)
class ClusterMembership(Filter):
    """Replace the attributes with each row's probability of belonging to each cluster of a mixture.

    With a nominal class, a mixture is fitted to the rows of each class.
    """

    debug: bool = debug_option()
    unchecked: bool = unchecked_option()
    ignored: str = range_option("-I", "", "Attributes that the clusterer does not see.")
    clusterer: Clusterer = wrapped_option("EM")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.clusterer.has_density:
            raise OptionError(f"{self.name}: -W must be a mixture such as EM, not {self.clusterer.name}.")

    def learn(self, data: Dataset, class_column: int | None) -> "Memberships":
        rows = _visible(self.name, data, self.ignored, class_column)
        class_columns = [] if class_column is None else [class_column]
        classes = data.select(class_columns)
        if not classes.columns_of(NOMINAL) or not len(data):
            return Memberships(self, [(0, 0.0, self.clusterer.fit(rows))], class_columns)
        labels = classes.values[:, 0]
        if class_column == 0 or np.isnan(labels).any():
            note_difference("each class has a mixture of its own rows, and rows without a class train none.")
        mixtures = []
        for label in np.unique(labels[~np.isnan(labels)]).astype(int).tolist():
            members = rows.take(np.flatnonzero(labels == label))
            model = self.clusterer.fit(members)
            mixtures.append((label, math.log(members.weights.sum() / data.weights.sum()), model))
        if not mixtures:
            raise OptionError(f"{self.name}: no row has a value for the class.")
        return Memberships(self, mixtures, class_columns)


@dataclass(frozen=True, eq=False)
class Memberships(Transform):
    mixtures: list[tuple[int, float, Model]]  # a class, the log of its share, and its model
    class_columns: list[int]

    def apply(self, data: Dataset) -> Dataset:
        attributes = []
        shares = []
        log_weights = []
        for label, log_share, model in self.mixtures:
            _, probabilities, log_densities, *_ = model.score(data)
            assert probabilities is not None
            assert log_densities is not None
            attributes += [Attribute(f"pCluster_{label}_{number}") for number in range(model.cluster_count)]
            shares.append(probabilities)
            log_weights.append(log_densities + log_share)
        weights = np.exp(log_weights - np.max(log_weights, axis=0))
        weights /= weights.sum(axis=0)
        classes = data.select(self.class_columns)
        cells = np.hstack(
            [*(each * weight[:, None] for each, weight in zip(shares, weights, strict=True)), classes.values]
        )
        relation = f"{data.relation}_clusterMembership"
        return Dataset(relation, (*attributes, *classes.attributes), np.ascontiguousarray(cells), data.weights)

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        by_model = (_columns_used(model, header) for _, _, model in self.mixtures)
        return Pruned(self, set(self.class_columns).union(*by_model))


def _columns_used(model: Model, header: Dataset) -> set[int]:
    names = {attribute.name for attribute in model.attributes if not attribute.is_unused}
    return {column for column, name in enumerate(header.names) if name in names}


def _visible(name: str, data: Dataset, ignored: str, class_column: int | None) -> Dataset:
    columns = range_columns(ignored, len(data.attributes), flag=f"{name} -I")
    return data.without(columns if class_column is None else [*columns, class_column]).without_index()
