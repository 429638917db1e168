"""A set of medoids under improvement, and the model that it ends as."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import EPSILON, java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.centre_model import CentreModel, centre_model_fields, note_shortfall
from wekaclust.fitting.preparation import Training
from wekaclust.fitting.seeding import draw_distinct_rows
from wekaclust.geometry.space import Nearest, Space


class Medoids:
    """Keeps each row's distances to its two nearest medoids, from which the cost of any swap follows.

    `chosen` holds the medoids' row numbers, and a medoid's *place* is its index there. For each row, `labels` has the
    place of its nearest medoid, `nearest` the distance to that one, and `runner_up` the distance to the next.
    """

    def __init__(self, rows: Dataset, space: Space, chosen: list[int]) -> None:
        self.rows = rows
        self.space = space
        self.chosen = chosen
        self.swaps = 0
        self._adopt(space.nearest(rows.values[chosen], rows))

    @classmethod
    def drawn(cls, training: Training, count: int, random: JavaRandom) -> "Medoids":
        """Start from random rows that differ from each other."""
        rows = training.rows
        chosen = draw_distinct_rows(rows, np.arange(len(rows)), count, random)
        return cls(rows, training.space, chosen)

    def swap(self, place: int, row: int) -> None:
        """Make `row` the medoid at `place`.

        Only rows that have the old or the new medoid among their two nearest are measured against all medoids again.
        """
        values = self.rows.values
        old_and_new = values[[self.chosen[place], row]]
        to_either = self.space.reduced_distances(old_and_new, self.rows).min(axis=0)
        stale = np.flatnonzero(to_either <= self._found.runner_up)
        self.chosen[place] = row
        self.swaps += 1
        fresh = self.space.nearest(values[self.chosen], self.rows.take(stale))
        self._found.labels[stale] = fresh.labels
        self._found.reduced[stale] = fresh.reduced
        self._found.runner_up[stale] = fresh.runner_up
        self._adopt(self._found)

    def _adopt(self, found: Nearest) -> None:
        self._found = found
        self.labels = found.labels
        self.nearest = self.space.to_distances(found.reduced)
        self.runner_up = self.space.to_distances(found.runner_up)
        self.cost = float((self.nearest * self.rows.weights).sum())
        # A gain within the rounding of a sum is none, or equally good swaps could go round for ever.
        self.cost_to_beat = self.cost * (1 - 4 * EPSILON * len(self.rows))


@dataclass(frozen=True, eq=False, repr=False)
class MedoidModel(CentreModel):
    """The model of KMedoids and CLARANS, whose centres are training rows."""

    medoid_rows: Ints
    cost: float  # the sum of distances
    swaps: int
    trials_allowed: int | None  # CLARANS's limit on failures in a row

    @classmethod
    def of(
        cls, scheme: Clusterer, asked: int, training: Training, medoids: Medoids, trials_allowed: int | None = None
    ) -> "MedoidModel":
        """Clusters are numbered in the order of their medoids' rows. Of medoids that coincide, one is kept."""
        places_with_rows = np.flatnonzero(np.bincount(medoids.labels))
        chosen = np.array(medoids.chosen)[places_with_rows]
        numbers = training.numbers[np.sort(chosen)]
        note_shortfall(scheme.name, len(numbers), asked)
        centres = training.filled.values[numbers]
        labels = training.space.nearest(centres, training.filled).labels
        shared = centre_model_fields(training, centres, labels)
        return cls(
            scheme, **shared, medoid_rows=numbers, cost=medoids.cost, swaps=medoids.swaps, trials_allowed=trials_allowed
        )

    def parameters(self) -> dict[str, Any]:
        search = {"medoid_rows": self.medoid_rows + 1, "cost": self.cost, "swaps": self.swaps}
        if self.trials_allowed is not None:
            search["max_neighbours"] = self.trials_allowed
        return super().parameters() | search

    def describe(self) -> str:
        lines = [f"Number of swaps: {self.swaps}", f"Sum of within cluster distances: {java_double(self.cost)}"]
        if self.trials_allowed is not None:
            lines.append(f"Failed swaps that end a search: {self.trials_allowed}")
        lines += ["", "Medoids:", ""]
        lines += [f"Cluster {number}: row {row + 1}" for number, row in enumerate(self.medoid_rows.tolist())]
        return self.framed(lines, "Final cluster medoids")
