"""A model that describes each cluster by a centre, and the means and errors that such models are made from."""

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
    """The keyword arguments that every `CentreModel` takes. `labels` covers all rows, those of weight 0 too."""
    totals = tally(training.filled, Groups.of(labels, len(centres)))
    return {
        "attributes": training.filled.attributes,
        "cluster_count": len(centres),
        "labels": labels,
        "clusters": Columns(centres, totals, None),
        "full_data": Columns(training.whole.centres(), training.whole, None),
        "fills": training.fills,
        "space": training.space,
    }


@dataclass(frozen=True, eq=False, repr=False)
class CentreModel(Model):
    """A new row has its missing values filled, and joins the nearest centre."""

    clusters: Columns
    full_data: Columns
    fills: Fills
    space: Space

    def _score(self, data: Dataset) -> Assignment:
        filled = self.fills.apply(data)
        return Assignment(self.space.nearest(self.centre_values(), filled).labels)

    def geometry(self, training: Dataset, data: Dataset) -> Geometry:
        return Geometry(self.space, self.fills.apply(data), self.centre_values())

    def centre_values(self) -> Floats:
        return self.clusters.centres

    def parameters(self) -> dict[str, Any]:
        return {"centres": self.by_attribute(self.centre_values()), "sizes": self.clusters.totals.sizes}

    def framed(self, lines: list[str], table_title: str = "Final cluster centroids") -> str:
        """The model's text: its name, these lines, and the table of centres."""
        name = self.scheme.name
        table = centroid_table(self.attributes, self.full_data, self.clusters)
        ending = ["", "Missing values globally replaced with mean/mode", "", f"{table_title}:", table, "", ""]
        return "\n".join(["", name, "=" * len(name), "", *lines, *ending])


def means_of(rows: Dataset, labels: Ints, count: int) -> Floats:
    """Clusters x attributes: the weighted mean of each numeric attribute, and the mode of each nominal one."""
    return tally(rows, Groups.of(labels, count)).centres()


def squared_error(rows: Dataset, space: Space, centres: Floats, labels: Ints) -> float:
    """The weighted sum of the squared distances from the rows to their own centres."""
    squared_distances = space.paired_distances(centres, rows, labels) ** 2
    return float((squared_distances * rows.weights).sum())


def note_shortfall(scheme: str, found: int, asked: int) -> None:
    """Tell the user if there are fewer clusters than were asked for."""
    if found < asked:
        note(f"{scheme} made only {found:,} of {asked:,} clusters, because too few rows differ.")
