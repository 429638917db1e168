"""`Clusterer`, which holds options, and `Model`, which holds what was learnt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.checks import refuse_infinite
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.matching import match_by_name
from wekaclust.distance.functions import Distance
from wekaclust.scheme.base import Scheme, parse_scheme
from wekaclust.scheme.registry import CLUSTERER

UNCLUSTERED = -1


class Clusterer(Scheme):
    has_density: ClassVar[bool] = False  # whether its models give log densities

    def fit(self, data: Dataset) -> "Model":
        """Learn from every attribute of `data`, which is left as it is."""
        raise NotImplementedError

    def fit_incrementally(self, data: Dataset) -> "Model":
        """As Weka's command line trains: row by row in file order, where the scheme can be updated."""
        return self.fit(data)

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
        names = [attribute.name for attribute in self.attributes]
        for inner in self.scheme.inner_schemes():
            if isinstance(inner, Distance):
                return [names[column] for column in inner.columns(len(names))]
        return names

    def graph(self) -> str | None:
        """The text of Weka's `-g`, for a model that is a tree."""
        return None

    def describe(self) -> str:
        """Weka's text for this model."""
        raise NotImplementedError

    def _score(self, data: Dataset) -> Assignment:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{self.scheme.name} model: {self.cluster_count} clusters>"


def parse(scheme: str | Sequence[str]) -> Clusterer:
    """Read a scheme string, such as `SimpleKMeans -N 3`, or its separate words."""
    return parse_scheme(scheme, CLUSTERER)
