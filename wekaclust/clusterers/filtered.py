"""FilteredClusterer."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wekaclust.data.arff.writer import header_text
from wekaclust.data.dataset import STRING, Attribute, Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.errors import DataError
from wekaclust.filters.base import Filter, Pruned, Transform, unchecked_option
from wekaclust.fitting.base import Assignment, Clusterer, Geometry, Model
from wekaclust.scheme.base import nested_option, wrapped_option
from wekaclust.scheme.options import debug_option
from wekaclust.scheme.registry import FILTER


@dataclass(frozen=True, kw_only=True)
class FilteredClusterer(Clusterer):
    """Run a clusterer on filtered rows. The filter learns from the training rows only."""

    filter: Filter = nested_option("-F", "AllFilter", "The filter, with its options.", FILTER)
    clusterer: Clusterer = wrapped_option("SimpleKMeans")
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def fit(self, data: Dataset) -> "FilteredModel":
        if not len(data):
            raise DataError(f"{self.name} has no training rows.")
        transform, rows = self.filter.fit(data)
        inner = self.clusterer.fit(rows if self.clusterer.has_filter() else rows.without_index())
        labels = inner.labels if len(rows) == len(data) else inner.assign(transform.apply(data))
        scheme = replace(self, filter=transform.scheme, clusterer=inner.scheme)
        return FilteredModel(scheme, data.attributes, inner.cluster_count, labels, transform, rows.take([]), inner)

    def has_filter(self) -> bool:
        return True

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        assert isinstance(first, FilteredModel)
        assert isinstance(second, FilteredModel)
        return self.clusterer.inherits_in_weka(first.inner, second.inner) or (
            first.inner.scheme != self.clusterer and second.inner.scheme != first.inner.scheme
        )


@dataclass(frozen=True, eq=False, repr=False)
class FilteredModel(Model):
    scheme: FilteredClusterer
    transform: Transform
    header: Dataset
    inner: Model

    def _score(self, data: Dataset) -> Assignment:
        # As in Weka, the wrapper is no density model, so it has no log likelihood.
        return self.inner.score(self.transform.apply(data))._replace(log_densities=None)

    def score_training(self, data: Dataset) -> Assignment:
        if len(self.inner.labels) != len(data):
            return self._score(data)
        return self.inner.score_training(self.transform.apply(data))._replace(log_densities=None)

    def score_after_training(self, training: Dataset, data: Dataset) -> Assignment:
        filtered = (self.transform.apply(match_by_name(each, self.attributes)) for each in (training, data))
        return self.inner.score_after_training(*filtered)._replace(log_densities=None)

    def clustered_names(self) -> list[str]:
        return self.inner.clustered_names()

    def used_names(self) -> set[str]:
        return {self.attributes[column].name for column in self._pruned(self.inner.used_names()).sources}

    def for_sharing(self, keeps_report: bool = False) -> Self:
        inner = self.inner.for_sharing(keeps_report)
        transform, sources = self._pruned({each.name for each in inner.attributes if not each.is_unused})
        attributes = []
        for column, attribute in enumerate(self.attributes):
            if column not in sources:
                attribute = Attribute(attribute.name, attribute.kind, pattern=attribute.pattern, is_unused=True)
            # A filter has learnt what it needs of the training texts.
            attributes.append(attribute._replace(labels=()) if attribute.kind == STRING else attribute)
        by_name = {each.name: each for each in inner.attributes}
        shown = tuple(by_name.get(each.name, each._replace(labels=())) for each in self.header.attributes)
        header = self.header if keeps_report else replace(self.header, attributes=shown)
        return replace(self, attributes=tuple(attributes), transform=transform, header=header, inner=inner)

    def _pruned(self, needed_names: set[str]) -> Pruned:
        needed = {column for column, name in enumerate(self.header.names) if name in needed_names}
        no_rows = Dataset("", self.attributes, np.zeros((0, len(self.attributes))), np.zeros(0))
        return self.transform.pruned(no_rows, needed)

    def graph(self) -> str | None:
        return self.inner.graph()

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        filtered = (match_by_name(self.transform.apply(each), self.inner.attributes) for each in (training, data))
        return self.inner.geometry(*filtered)

    def parameters(self) -> dict[str, Any]:
        return {"filter": str(self.scheme.filter).rstrip(), "wrapped": self.inner}

    def describe(self) -> str:
        return (
            f"FilteredClusterer using {self.scheme.clusterer} on data filtered through {self.scheme.filter}"
            f"\n\nFiltered Header\n{header_text(self.header)}\n\nClusterer Model\n{self.inner.describe()}"
        )
