"""BisectingKMeans: clusters made by splitting one in two at a time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.kmeans.lloyd import Lloyd
from wekaclust.clusterers.kmeans.scheme import SimpleKMeans
from wekaclust.compat.numbers import fixed, java_double
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.errors import OptionError
from wekaclust.fitting.base import Assignment, Clusterer
from wekaclust.fitting.centre_model import CentreModel, centre_model_fields, note_shortfall
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import Training, prepare
from wekaclust.fitting.sampling import sample_of
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.space import Space
from wekaclust.progress import track
from wekaclust.scheme.options import option, seed_option


class Part(NamedTuple):
    """A cluster, or one half of a split that has been tried."""

    members: Ints  # row numbers
    centre: Floats
    error: float  # the weighted sum of squared distances to the centre


class Splits(NamedTuple):
    """Split `s` leaves the first half with its parent's number, and gives the second the number `s + 1`."""

    parents: Ints
    centres: Floats  # splits x 2 x attributes
    gains: Floats  # by how much each split lowered the error

    def descend(self, space: Space, rows: Dataset) -> Ints:
        """Each row's cluster, found by taking the nearer half at every split."""
        labels = np.zeros(len(rows), dtype=np.int64)
        for number, (parent, centres) in enumerate(zip(self.parents, self.centres, strict=True), 1):
            members = np.flatnonzero(labels == parent)
            to_first, to_second = space.reduced_distances(centres, rows, members)
            labels[members[to_second < to_first]] = number
        return labels


@dataclass(frozen=True, kw_only=True)
class BisectingKMeans(Clusterer):
    """Keep splitting the cluster whose 2-means split lowers the squared error most (Steinbach et al., 2000).

    A new row follows the splits, to the nearer centre of each.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option(
        summary="Only EuclideanDistance. Give it to set its options, such as -D for no scaling."
    )
    restarts: int = option(
        "-restarts", 10, "Random starts for each split, of which the best is kept. More may lower the error.", minimum=1
    )
    sample_size: int = option(
        "-sample",
        2000,
        "Most rows on which the starts compete before the best runs on all. Raise it for rare groups.",
        minimum=2,
    )
    max_iterations: int = option(
        "-I", 500, "Most iterations of k-means for each split. Lower it for a faster, rougher result.", minimum=1
    )
    seed: int = seed_option(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.distance.offers.means:
            raise OptionError(f"{self.name}: -A must be EuclideanDistance, not {self.distance.name}.")

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS)

    def fit(self, data: Dataset) -> "BisectingModel":
        training = prepare(self, data)
        parts, splits = self._grow(training)
        note_shortfall(self.name, len(parts), self.clusters)
        labels = np.empty(len(data), dtype=np.int64)
        for number, part in enumerate(parts):
            labels[training.numbers[part.members]] = number
        weightless = np.flatnonzero(data.weights == 0)
        if len(weightless):
            labels[weightless] = splits.descend(training.space, training.filled.take(weightless))
        centres = np.array([part.centre for part in parts])
        error = sum(part.error for part in parts)
        return BisectingModel(self, **centre_model_fields(training, centres, labels), splits=splits, error=error)

    def _grow(self, training: Training) -> tuple[list[Part], Splits]:
        """The clusters, and the splits that made them."""
        rows = training.rows
        parts = _parts(rows, training.space, np.arange(len(rows)), training.whole.centres())
        halves: dict[int, list[Part]] = {}  # of each cluster whose split has been tried
        gain_bounds = [parts[0].error]
        parents = []
        centres = []
        gains = []
        for _ in track(range(min(self.clusters, len(rows)) - 1), self.name):
            best = self._best_to_split(training, parts, halves, gain_bounds)
            if gain_bounds[best] <= 0:
                break
            kept, added = halves.pop(best)
            parents.append(best)
            centres.append([kept.centre, added.centre])
            gains.append(gain_bounds[best])
            parts[best] = kept
            gain_bounds[best] = kept.error
            parts.append(added)
            gain_bounds.append(added.error)
        pairs = np.array(centres).reshape(-1, 2, len(rows.attributes))
        return parts, Splits(np.array(parents, dtype=np.int64), pairs, np.array(gains))

    def _best_to_split(
        self, training: Training, parts: list[Part], halves: dict[int, list[Part]], gain_bounds: list[float]
    ) -> int:
        """The cluster whose split gains most. The splits tried on the way are entered in `halves` and `gain_bounds`.

        A split gains at most its cluster's error, so it is tried only once that bound is the highest. The true gain
        then replaces the bound.
        """
        while True:
            best = gain_bounds.index(max(gain_bounds))
            if best in halves or gain_bounds[best] <= 0:
                return best
            halves[best] = self._bisect(training.rows, training.space, parts[best].members)
            if halves[best]:
                gain_bounds[best] = parts[best].error - sum(half.error for half in halves[best])
            else:
                gain_bounds[best] = 0

    def _bisect(self, data: Dataset, space: Space, members: Ints) -> list[Part]:
        """The two halves of these rows, or none if the rows do not differ."""
        rows = data if len(members) == len(data) else data.take(members)
        sample = sample_of(rows, self.sample_size, self.seed)
        centres = self._best_start(sample, space)
        if sample is not rows:
            if len(centres) < 2:  # the sample has missed the few rows that differ, if there are any
                farthest = int(space.reduced_distances(rows.values[:1], rows).argmax())
                centres = rows.values[[0, farthest]]
            centres = Lloyd(rows, space, 2).run(centres, np.arange(len(rows)), self.max_iterations).centres
        halves = _parts(rows, space, members, centres)
        if len(halves) == 2 and all(len(half.members) for half in halves):
            return halves
        return []

    def _best_start(self, rows: Dataset, space: Space) -> Floats:
        """The centres of the best of several runs of 2-means."""
        two_means = SimpleKMeans(distance=self.distance, max_iterations=self.max_iterations)
        runs = two_means.partitions(rows, space, range(self.seed, self.seed + self.restarts))
        best = min(runs, key=lambda run: run.error)
        return best.converged.centres


@dataclass(frozen=True, eq=False, repr=False)
class BisectingModel(CentreModel):
    splits: Splits
    error: float

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(self.splits.descend(self.space, self.fills.apply(data)))

    def parameters(self) -> dict[str, Any]:
        splits = [{"cluster": parent, "new_cluster": number, "gain": gain} for number, parent, gain in self._steps()]
        return super().parameters() | {"error": self.error, "splits": splits}

    def describe(self) -> str:
        steps = [
            f"Cluster {number} split from cluster {parent}, lowering the error by {fixed(gain, 6)}"
            for number, parent, gain in self._steps()
        ]
        error = f"Within cluster sum of squared errors: {java_double(self.error)}"
        if not steps:
            steps = ["None"]
        return self.framed([error, "", "Splits:", "", *steps])

    def _steps(self) -> list[tuple[int, int, float]]:
        """For each split: the new cluster, its parent, and the gain."""
        numbers = range(1, self.cluster_count)
        return list(zip(numbers, self.splits.parents.tolist(), self.splits.gains.tolist(), strict=True))


def _parts(rows: Dataset, space: Space, numbers: Ints, centres: Floats) -> list[Part]:
    """Group the rows by their nearest centre. `numbers` gives their places among all the rows."""
    found = space.nearest(centres, rows)
    errors = np.bincount(found.labels, found.reduced * rows.weights, len(centres)).tolist()
    return [Part(numbers[found.labels == place], centre, errors[place]) for place, centre in enumerate(centres)]
