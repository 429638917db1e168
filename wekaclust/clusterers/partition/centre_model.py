"""What ClassicKMeans, BisectingKMeans and the medoid schemes share: their rows, and a model made of centres."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.base import Assignment, Geometry, Model
from wekaclust.clusterers.checks import USES_WEIGHTS, check_training_data
from wekaclust.clusterers.partition.kmeans_text import Columns, centroid_table
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.data.finite import refuse_large
from wekaclust.data.statistics import Groups, Tally, tally, whole_tally
from wekaclust.distance.blocks import Axes
from wekaclust.distance.functions import Distance
from wekaclust.distance.space import Space
from wekaclust.filters.missing import Fills
from wekaclust.progress import note


class Training(NamedTuple):
    filled: Dataset
    rows: Dataset  # those of a weight above 0, from which the clusters are made
    numbers: Ints  # of these among all
    whole: Tally
    fills: Fills
    space: Space

    @classmethod
    def prepare(cls, scheme: str, data: Dataset, distance: Distance) -> "Training":
        check_training_data(scheme, data, (NUMERIC, NOMINAL), USES_WEIGHTS)
        if distance.raw:
            refuse_large(scheme, data, squared=True)
        whole = whole_tally(data)
        fills = Fills.learn(data, whole)
        filled, numbers = fills.apply(data), np.flatnonzero(data.weights)
        axes = distance.space(filled, filled.extremes.lowest, filled.extremes.highest).axes
        # An attribute without labels cannot be filled, and would set every row apart even from itself.
        is_filled = ~np.isnan(fills.values[axes.columns])
        axes = Axes._make(each[is_filled] if isinstance(each, np.ndarray) else each for each in axes)
        rows = filled if len(numbers) == len(data) else filled.take(numbers)
        whole = whole if filled is data else whole_tally(filled)
        return cls(filled, rows, numbers, whole, fills, Space(axes))

    def model_fields(self, centres: Floats, labels: Ints) -> dict[str, Any]:
        """Those of every `CentreModel`. `labels` are for all the rows."""
        return {
            "attributes": self.filled.attributes,
            "cluster_count": len(centres),
            "labels": labels,
            "clusters": Columns(centres, tally(self.filled, Groups.of(labels, len(centres))), None),
            "full_data": Columns(self.whole.centres(), self.whole, None),
            "fills": self.fills,
            "space": self.space,
        }


@dataclass(frozen=True, eq=False, repr=False)
class CentreModel(Model):
    clusters: Columns
    full_data: Columns
    fills: Fills
    space: Space

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(self.space.nearest(self.centre_values(), self.fills.apply(data)).labels)

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        return Geometry(self.space, self.fills.apply(data), self.centre_values())

    def centre_values(self) -> Floats:
        return self.clusters.centres

    def parameters(self) -> dict[str, Any]:
        return {"centres": self.by_attribute(self.centre_values()), "sizes": self.clusters.totals.sizes}

    def framed(self, lines: list[str], table_title: str = "Final cluster centroids") -> str:
        """The model's text: its name, these lines, and the table of centres."""
        name, table = self.scheme.name, centroid_table(self.attributes, self.full_data, self.clusters)
        ending = ["", "Missing values globally replaced with mean/mode", "", f"{table_title}:", table, "", ""]
        return "\n".join(["", name, "=" * len(name), "", *lines, *ending])


def sample_of(rows: Dataset, most: int, seed: int) -> Dataset:
    """At most so many of the rows, in their order."""
    return rows if len(rows) <= most else rows.take(sample_rows(len(rows), most, seed))


def sample_rows(count: int, most: int, seed: int) -> Ints:
    return np.arange(count) if count <= most else np.sort(JavaRandom(seed).permutation(count)[:most])


def means_of(rows: Dataset, labels: Ints, count: int) -> Floats:
    return tally(rows, Groups.of(labels, count)).centres()


def squared_error(rows: Dataset, space: Space, centres: Floats, labels: Ints) -> float:
    return float((space.paired_distances(centres, rows, labels) ** 2 * rows.weights).sum())


def note_shortfall(scheme: str, found: int, asked: int) -> None:
    if found < asked:
        note(f"{scheme} made only {found:,} of {asked:,} clusters, because too few rows differ.")
