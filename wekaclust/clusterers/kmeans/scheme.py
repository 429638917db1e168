"""SimpleKMeans."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.kmeans.canopies import Canopies, fit_canopies, restriction_by
from wekaclust.clusterers.kmeans.lloyd import Converged, Lloyd
from wekaclust.compat.numbers import java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.arff.writer import row_texts
from wekaclust.data.dataset import NOMINAL, NUMBER_KINDS, NUMERIC, Dataset
from wekaclust.data.statistics import Grouping, Tally, deviations
from wekaclust.errors import OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.canopy_options import (
    candidates_option,
    density_option,
    pruning_option,
    t1_option,
    t2_option,
)
from wekaclust.fitting.centre_table import Columns, centroid_table
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.preparation import prepare
from wekaclust.fitting.seeding import draw_by_distance, draw_distinct_rows, draw_distinct_rows_in_parts
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.space import Space
from wekaclust.progress import note_difference
from wekaclust.scheme.options import debug_option, option, seed_option, slots_option, unchecked_option

RANDOM, PLUS_PLUS, CANOPY, FARTHEST_FIRST = range(4)
_START_NAMES = ("random", "k-means++", "canopy", "farthest first")
_LARGEST_REDUCED_DISTANCE_IN_WEKA = 2**31 - 1


class Partition(NamedTuple):
    """The outcome of one run."""

    starts: Dataset
    converged: Converged
    grouping: Grouping  # the last assignment, which the centres are made from
    labels: Ints  # by the final centres
    error: float


@dataclass(frozen=True, kw_only=True)
class SimpleKMeans(Clusterer):
    """Move k centres to the means of their rows until none changes cluster (Lloyd, 1982).

    With ManhattanDistance the centres are medians. A nominal attribute's centre is its most frequent label.
    """

    init: int = option(
        "-init", RANDOM, "Starting points: 0 random, 1 k-means++, 2 canopy, 3 farthest first.", minimum=0, maximum=3
    )
    use_canopies: bool = option("-C", False, "Compare a row only with centres that share a canopy with it.")
    max_candidates: int = candidates_option()
    pruning_period: int = pruning_option()
    min_density: float = density_option()
    t1: float = t1_option()
    t2: float = t2_option()
    show_spread: bool = option("-V", False, "Print standard deviations and label counts.")
    keep_missing: bool = option("-M", False, "Do not replace missing values with the mean or mode.")
    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option(summary="EuclideanDistance or ManhattanDistance, with its options.")
    max_iterations: int = option("-I", 500, "Most iterations.", minimum=1)
    keep_order: bool = option("-O", False, "Add up the rows in file order. Only the last digits can change.")
    fast: bool = option("-fast", False, "Leave the error sum out of the report.")
    slots: int = slots_option()
    seed: int = seed_option(10)
    debug: bool = debug_option("Trace the pruning of canopies on standard error.")
    unchecked: bool = unchecked_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.distance.offers.means and not self.distance.offers.medians:
            raise OptionError(
                f"{self.name}: -A must be EuclideanDistance or ManhattanDistance, not {self.distance.name}."
            )

    def needs(self) -> Needs:
        return Needs(
            (NUMERIC, NOMINAL),
            USES_WEIGHTS,
            self.unchecked,
            filling=not self.keep_missing,
            squares=self.show_spread or (self.distance.raw and self.distance.offers.means),
        )

    def fit(self, data: Dataset) -> "KMeansModel":
        training = prepare(self, data)
        rows = training.filled
        space = training.space
        canopies = fit_canopies(self, rows) if self.use_canopies or self.init == CANOPY else None
        (partition,) = self.partitions(rows, space, [self.seed], canopies)
        self._note_differences(rows, space, partition)
        converged = partition.converged
        spread = deviations(rows, partition.grouping) if self.show_spread else None
        return KMeansModel(
            scheme=replace(self, clusters=len(converged.centres)),
            attributes=data.attributes,
            cluster_count=len(converged.centres),
            labels=partition.labels,
            clusters=Columns(converged.centres, converged.totals, spread),
            full_data=self._full_data(rows, training.whole),
            iterations=converged.iterations,
            error=partition.error,
            starts=partition.starts,
            canopies=canopies,
            fills=training.fills,
            space=space,
        )

    def check_for_parts(self) -> None:
        if not self.distance.offers.means:
            raise OptionError(f"{self.name}: medians do not add up over Spark's partitions. Use EuclideanDistance.")
        if self.use_canopies or self.init not in (RANDOM, PLUS_PLUS):
            raise OptionError(f"{self.name}: Spark serves only -init 0 and -init 1, without -C.")

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        assert isinstance(second, KMeansModel)
        canopies = second.canopies.cluster_count if second.canopies else 0
        return first.scheme != self and max(len(second.starts), canopies) > first.cluster_count

    def partitions(
        self, rows: Dataset, space: Space, seeds: Iterable[int], canopies: Canopies | None = None
    ) -> Iterator[Partition]:
        """A run for each seed, on rows that are checked and filled already."""
        if rows.is_in_parts:
            yield from self._partitions_in_parts(rows, space, seeds)
            return
        restriction = restriction_by(canopies, rows) if canopies and self.use_canopies else None
        most_clusters = max(min(self.clusters, len(rows)), canopies.cluster_count if canopies else 0)
        lloyd = Lloyd(rows, space, most_clusters, restriction)
        for seed in seeds:
            order = np.arange(len(rows))
            if canopies and self.init == CANOPY:
                starts = canopies.centres
            else:
                # Drawing random starts shuffles the order, and Weka then adds up the rows in it.
                order_to_shuffle = order.copy() if self.keep_order else order
                starts = self._starts(rows, space, seed, order_to_shuffle)
            converged = lloyd.run(starts.values, order, self.max_iterations)
            labels, error = _labels_and_error(rows, space, converged.centres, order)
            yield Partition(starts, converged, converged.groups.of_only_part, labels, error)

    def _partitions_in_parts(self, rows: Dataset, space: Space, seeds: Iterable[int]) -> Iterator[Partition]:
        from wekaclust.clusterers.kmeans.lloyd_in_parts import converge

        no_rows = np.zeros(0, dtype=np.int64)
        starts = [self._starts(rows, space, seed, no_rows) for seed in seeds]
        runs = converge(rows, space, [each.values for each in starts], self.max_iterations)
        finals = [converged.centres for converged, _ in runs]

        def errors_of(part: Dataset) -> list[float]:
            return [_labels_and_error(part, space, centres, slice(None))[1] for centres in finals]

        errors = np.sum(rows.each(errors_of), axis=0).tolist()
        for start, (converged, grouping), error in zip(starts, runs, errors, strict=True):
            yield Partition(start, converged, grouping, no_rows, error)

    def _starts(self, rows: Dataset, space: Space, seed: int, order: Ints) -> Dataset:
        if self.init == RANDOM and rows.is_in_parts:
            return rows.take(draw_distinct_rows_in_parts(rows, self.clusters, JavaRandom(seed)))
        if self.init == RANDOM:
            return rows.take(draw_distinct_rows(rows, order, self.clusters, JavaRandom(seed)))
        if self.init == PLUS_PLUS:
            return rows.take(draw_by_distance(rows, space, self.clusters, JavaRandom(seed)))
        from wekaclust.clusterers.kmeans.farthest_starts import farthest_starts

        filled = Fills.learn(rows).apply(rows) if self.keep_missing else rows
        return farthest_starts(filled, self.clusters)

    def _full_data(self, rows: Dataset, totals: Tally) -> Columns:
        centre = totals.centres()
        if self.distance.offers.medians:
            from wekaclust.clusterers.kmeans.medians import medians

            numbers = rows.columns_of(*NUMBER_KINDS)
            centre[0, numbers] = medians(rows, np.arange(len(rows)))[numbers]
        return Columns(centre, totals, deviations(rows) if self.show_spread else None)

    def _note_differences(self, rows: Dataset, space: Space, partition: Partition) -> None:
        has_missing = rows.extremes.has_missing
        if self.distance.offers.medians and rows.is_weighted:
            note_difference("the medians and the sum of distances use the rows' weights.")
        if self.distance.offers.medians and has_missing[rows.columns_of(*NUMBER_KINDS)].any():
            note_difference("the medians are those of the values present.")
        if self.show_spread and partition.converged.dropped_last and has_missing[rows.columns_of(NOMINAL)].any():
            note_difference("the counts of missing values stand under their own clusters.")
        if self._has_very_far_rows(rows, space, partition):
            note_difference("rows very far from every centre go to the nearest one, not to cluster 0.")

    def _has_very_far_rows(self, rows: Dataset, space: Space, partition: Partition) -> bool:
        """Whether some row is beyond Weka's limit from all the first centres, or from all the last."""
        spans = (space.axes.top - space.axes.bottom) ** self.distance.exponent()
        if spans.sum() < _LARGEST_REDUCED_DISTANCE_IN_WEKA:
            return False
        first_and_last = (partition.starts.values, partition.converged.centres)

        def farthest_in(part: Dataset) -> float:
            return max(space.nearest(centres, part).reduced.max(initial=0) for centres in first_and_last)

        return max(rows.each(farthest_in)) >= _LARGEST_REDUCED_DISTANCE_IN_WEKA


@dataclass(frozen=True, eq=False, repr=False)
class KMeansModel(Model):
    scheme: SimpleKMeans
    clusters: Columns
    full_data: Columns
    iterations: int
    error: float  # the sum of squared distances or, for k-medians, of distances
    starts: Dataset
    canopies: Canopies | None
    fills: Fills
    space: Space

    @property
    def centres(self) -> Floats:
        return self.clusters.centres

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(self.space.nearest(self.centres, self.fills.apply(data)).labels)

    def centre_values(self) -> Floats:
        return self.centres

    def parameters(self) -> dict[str, Any]:
        return {
            "centres": self.by_attribute(self.centres),
            "sizes": self.clusters.totals.sizes,
            "iterations": self.iterations,
            "error": self.error,
            "starting_points": self.by_attribute(self.starts.values),
        }

    def describe(self) -> str:
        scheme = self.scheme
        text = f"\nkMeans\n======\n\nNumber of iterations: {self.iterations}"
        if not scheme.fast:
            is_squared = scheme.distance.offers.means
            name = "Within cluster sum of squared errors" if is_squared else "Sum of within cluster distances"
            text += f"\n{name}: {java_double(self.error)}"
        text += f"\n\nInitial starting points ({_START_NAMES[scheme.init]}):\n"
        if self.canopies and scheme.init == CANOPY:
            text += self.canopies.describe_centres()
        else:
            text += "\n" + "".join(f"Cluster {number}: {row}\n" for number, row in enumerate(row_texts(self.starts)))
        if self.canopies and scheme.use_canopies:
            text += "\nReduced number of distance calculations by using canopies."
            if scheme.init != CANOPY:
                text += self.canopies.describe_radii("Canopy ")
        if not scheme.keep_missing:
            text += "\nMissing values globally replaced with mean/mode"
        table = centroid_table(self.attributes, self.full_data, self.clusters)
        return f"{text}\n\nFinal cluster centroids:\n{table}\n\n"


def _labels_and_error(rows: Dataset, space: Space, centres: Floats, order: Ints | slice) -> tuple[Ints, float]:
    found = space.nearest(centres, rows)
    distances = space.to_distances(found.reduced)
    terms = distances * rows.weights
    if space.offers.means:
        terms *= distances
    # Weka keeps a subtotal for each cluster, and picks that cluster by the distance, not by its square.
    clusters = space.settle(found, centres, rows, space.to_distances)
    subtotals = np.bincount(clusters[order], terms[order]).astype(np.float64)
    return found.labels, ordered_sum(subtotals)
