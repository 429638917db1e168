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
    """Keeps each row's distances to its two nearest medoids, from which the cost of any swap follows."""

    def __init__(self, rows: Dataset, space: Space, chosen: list[int]) -> None:
        self.rows, self.space, self.chosen, self.swaps = rows, space, chosen, 0
        self._adopt(space.nearest(rows.values[chosen], rows))

    @classmethod
    def drawn(cls, training: Training, count: int, random: JavaRandom) -> "Medoids":
        rows = training.rows
        return cls(rows, training.space, draw_distinct_rows(rows, np.arange(len(rows)), count, random))

    def swap(self, place: int, row: int) -> None:
        """Only rows that have the old or the new medoid among their two nearest are measured against all."""
        values = self.rows.values
        to_either = self.space.reduced_distances(values[[self.chosen[place], row]], self.rows).min(axis=0)
        stale = np.flatnonzero(to_either <= self._found.runner_up)
        self.chosen[place] = row
        self.swaps += 1
        for kept, fresh in zip(
            self._found, self.space.nearest(values[self.chosen], self.rows.take(stale)), strict=True
        ):
            kept[stale] = fresh
        self._adopt(self._found)

    def _adopt(self, found: Nearest) -> None:
        self._found, self.labels = found, found.labels
        self.first, self.second = self.space.to_distances(found.reduced), self.space.to_distances(found.runner_up)
        self.cost = float((self.first * self.rows.weights).sum())
        # A gain within the rounding of a sum is none, or equally good swaps could go round for ever.
        self.cost_to_beat = self.cost * (1 - 4 * EPSILON * len(self.rows))


@dataclass(frozen=True, eq=False, repr=False)
class MedoidModel(CentreModel):
    medoid_rows: Ints
    cost: float  # the sum of distances
    swaps: int
    trials_allowed: int | None  # CLARANS's limit on failures in a row

    @classmethod
    def of(
        cls, scheme: Clusterer, asked: int, training: Training, medoids: Medoids, trials_allowed: int | None = None
    ) -> "MedoidModel":
        """Clusters are numbered in the order of their medoids' rows. Of medoids that coincide, one is kept."""
        chosen = np.array(medoids.chosen)[np.flatnonzero(np.bincount(medoids.labels))]
        numbers = training.numbers[np.sort(chosen)]
        note_shortfall(scheme.name, len(numbers), asked)
        centres = training.filled.values[numbers]
        shared = centre_model_fields(training, centres, training.space.nearest(centres, training.filled).labels)
        return cls(
            scheme, **shared, medoid_rows=numbers, cost=medoids.cost, swaps=medoids.swaps, trials_allowed=trials_allowed
        )

    def parameters(self) -> dict[str, Any]:
        limit = {} if self.trials_allowed is None else {"max_neighbours": self.trials_allowed}
        return (
            super().parameters() | {"medoid_rows": self.medoid_rows + 1, "cost": self.cost, "swaps": self.swaps} | limit
        )

    def describe(self) -> str:
        lines = [f"Number of swaps: {self.swaps}", f"Sum of within cluster distances: {java_double(self.cost)}"]
        if self.trials_allowed is not None:
            lines.append(f"Failed swaps that end a search: {self.trials_allowed}")
        lines += ["", "Medoids:", ""]
        lines += [f"Cluster {number}: row {row + 1}" for number, row in enumerate(self.medoid_rows.tolist())]
        return self.framed(lines, "Final cluster medoids")
