"""What ClassicKMeans, BisectingKMeans and the medoid schemes share: their rows, and a model made of centres."""

from dataclasses import dataclass
from typing import Any

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, tally
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Geometry, Model
from wekaclust.fitting.centre_table import Columns, centroid_table
from wekaclust.fitting.preparation import Training
from wekaclust.geometry.space import Space
from wekaclust.progress import note


def centre_model_fields(training: Training, centres: Floats, labels: Ints) -> dict[str, Any]:
    """Those of every `CentreModel`. `labels` are for all the rows."""
    return {
        "attributes": training.filled.attributes,
        "cluster_count": len(centres),
        "labels": labels,
        "clusters": Columns(centres, tally(training.filled, Groups.of(labels, len(centres))), None),
        "full_data": Columns(training.whole.centres(), training.whole, None),
        "fills": training.fills,
        "space": training.space,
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


def means_of(rows: Dataset, labels: Ints, count: int) -> Floats:
    return tally(rows, Groups.of(labels, count)).centres()


def squared_error(rows: Dataset, space: Space, centres: Floats, labels: Ints) -> float:
    return float((space.paired_distances(centres, rows, labels) ** 2 * rows.weights).sum())


def note_shortfall(scheme: str, found: int, asked: int) -> None:
    if found < asked:
        note(f"{scheme} made only {found:,} of {asked:,} clusters, because too few rows differ.")
