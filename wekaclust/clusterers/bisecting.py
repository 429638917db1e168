"""BisectingKMeans."""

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
    """A cluster."""

    members: Ints
    centre: Floats
    error: float


class Splits(NamedTuple):
    """Split `s` leaves the first half with its parent's number, and gives the second the number `s + 1`."""

    parents: Ints
    centres: Floats  # splits x 2 x attributes
    gains: Floats

    def descend(self, space: Space, rows: Dataset) -> Ints:
        labels = np.zeros(len(rows), dtype=np.int64)
        for number, (parent, centres) in enumerate(zip(self.parents, self.centres, strict=True), 1):
            members = np.flatnonzero(labels == parent)
            first, second = space.reduced_distances(centres, rows, members)
            labels[members[second < first]] = number
        return labels


@dataclass(frozen=True, kw_only=True)
class BisectingKMeans(Clusterer):
    """Keep splitting the cluster whose 2-means split lowers the squared error most (Steinbach et al., 2000).

    A new row follows the splits, to the nearer centre of each.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option(summary="EuclideanDistance, with its options.")
    restarts: int = option("-restarts", 10, "Random starts for each split, of which the best is kept.", minimum=1)
    sample_size: int = option(
        "-sample", 2000, "Most rows on which the starts compete; the best then runs on all.", minimum=2
    )
    max_iterations: int = option("-I", 500, "Most iterations of each 2-means.", minimum=1)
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
        if len(weightless := np.flatnonzero(data.weights == 0)):
            labels[weightless] = splits.descend(training.space, training.filled.take(weightless))
        shared = centre_model_fields(training, np.array([part.centre for part in parts]), labels)
        return BisectingModel(self, **shared, splits=splits, error=sum(part.error for part in parts))

    def _grow(self, training: Training) -> tuple[list[Part], Splits]:
        rows, space = training.rows, training.space
        parts = _parts(rows, space, np.arange(len(rows)), training.whole.centres())
        halves: dict[int, list[Part]] = {}
        # A split gains at most its cluster's error, which stands in for the gain until it is the highest.
        promises = [parts[0].error]
        parents, centres, gains = [], [], []
        for _ in track(range(min(self.clusters, len(rows)) - 1), self.name):
            while (best := promises.index(max(promises))) not in halves and promises[best] > 0:
                halves[best] = tried = self._bisect(rows, space, parts[best].members)
                promises[best] = parts[best].error - sum(half.error for half in tried) if tried else 0
            if promises[best] <= 0:
                break
            kept, added = halves.pop(best)
            parents.append(best)
            centres.append([kept.centre, added.centre])
            gains.append(promises[best])
            parts[best], promises[best] = kept, kept.error
            parts.append(added)
            promises.append(added.error)
        pairs = np.array(centres).reshape(-1, 2, len(rows.attributes))
        return parts, Splits(np.array(parents, dtype=np.int64), pairs, np.array(gains))

    def _bisect(self, data: Dataset, space: Space, members: Ints) -> list[Part]:
        """The two halves, or none if the rows do not differ."""
        rows = data if len(members) == len(data) else data.take(members)
        sample = sample_of(rows, self.sample_size, self.seed)
        centres = self._best_start(sample, space)
        if sample is not rows:
            if len(centres) < 2:  # the sample has missed the few rows that differ, if there are any
                centres = rows.values[[0, int(space.reduced_distances(rows.values[:1], rows).argmax())]]
            centres = Lloyd(rows, space, 2).run(centres, np.arange(len(rows)), self.max_iterations).centres
        halves = _parts(rows, space, members, centres)
        return halves if len(halves) == 2 and all(len(half.members) for half in halves) else []

    def _best_start(self, rows: Dataset, space: Space) -> Floats:
        two_means = SimpleKMeans(distance=self.distance, max_iterations=self.max_iterations)
        runs = two_means.partitions(rows, space, range(self.seed, self.seed + self.restarts))
        return min(runs, key=lambda run: run.error).converged.centres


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
        return self.framed([error, "", "Splits:", "", *(steps or ["None"])])

    def _steps(self) -> list[tuple[int, int, float]]:
        numbers = range(1, self.cluster_count)
        return list(zip(numbers, self.splits.parents.tolist(), self.splits.gains.tolist(), strict=True))


def _parts(rows: Dataset, space: Space, numbers: Ints, centres: Floats) -> list[Part]:
    """The rows, which have these numbers, by their nearest centre."""
    found = space.nearest(centres, rows)
    errors = np.bincount(found.labels, found.reduced * rows.weights, len(centres)).tolist()
    return [Part(numbers[found.labels == place], centre, errors[place]) for place, centre in enumerate(centres)]
