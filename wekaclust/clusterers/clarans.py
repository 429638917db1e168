"""CLARANS: k-medoids by random swaps, with distances measured as they are needed."""

from dataclasses import dataclass

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.medoids import MedoidModel, Medoids
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.blocks import Axes, Block, load_block, measure_block, to_distance
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.geometry.space import KernelRows
from wekaclust.jit import Task, kernel, lanes, where
from wekaclust.progress import stage, track
from wekaclust.scheme.options import option, seed_option
from wekaclust.work import call_size, share_out

# The paper's limit on failures in a row: a share of all possible swaps, which it calls neighbours, with a floor.
_SHARE_OF_NEIGHBOURS = 0.0125
_LEAST_NEIGHBOURS = 250
# Trials priced together. Those after a success are priced in vain, so a batch grows only as successes become rare.
_SMALLEST_BATCH = 16
_LARGEST_BATCH = 256


@dataclass(frozen=True, kw_only=True)
class CLARANS(Clusterer):
    """Search for k medoids by random swaps, with no matrix of distances (Ng and Han, 1994).

    A swap of a medoid and another row is made if it lowers the sum of distances.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option()
    restarts: int = option(
        "-restarts",
        2,
        "Searches from random medoids, of which the best is kept (numlocal). More may lower the cost.",
        minimum=1,
    )
    max_neighbours: int = option(
        "-max-neighbours",
        0,
        "Failed swaps in a row that end a search (maxneighbor); 0 for 1.25% of all swaps, at least 250. "
        "More take longer, and come closer to KMedoids.",
        minimum=0,
    )
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS)

    def fit(self, data: Dataset) -> MedoidModel:
        training = prepare(self, data)
        random = JavaRandom(self.seed)
        possible_swaps = self.clusters * (len(training.rows) - self.clusters)
        allowed = self.max_neighbours or max(_LEAST_NEIGHBOURS, int(_SHARE_OF_NEIGHBOURS * possible_swaps))
        searches = (
            descend(Medoids.drawn(training, self.clusters, random), allowed, random)
            for _ in track(range(self.restarts), self.name)
        )
        best = min(searches, key=lambda medoids: medoids.cost)
        return MedoidModel.of(self, self.clusters, training, best, allowed)


def descend(medoids: Medoids, allowed: int, random: JavaRandom) -> Medoids:
    """Try random swaps, and make each that lowers the cost, until `allowed` fail in a row.

    Trials are priced in batches, which share the loading of rows. Those after a success are priced again in the next
    batch, so the result is that of trying them one at a time.
    """
    clusters = len(medoids.chosen)
    other_rows = len(medoids.rows) - clusters
    source = medoids.space.kernel_rows(medoids.rows)
    # The cores share a batch, so it may hold two calls' worth, which halves the loading of rows.
    largest = min(_LARGEST_BATCH, 2 * call_size(_operations_per_trial(medoids)))
    failures = 0
    trials: list[tuple[int, int]] = []  # a medoid's place, and a rank among the rows that are not medoids
    with stage("Trying swaps"):
        while failures < allowed and medoids.cost > 0:
            size = min(max(_SMALLEST_BATCH, failures), largest, allowed - failures)
            for _ in range(size - len(trials)):
                place = random.next_below(clusters)
                rank = random.next_below(other_rows)
                trials.append((place, rank))
            places, ranks = np.array(trials[:size]).T.copy()
            candidates = _rows_at(ranks, medoids.chosen)
            costs = _swap_costs(medoids, source, places, candidates)
            successes = np.flatnonzero(costs < medoids.cost_to_beat)
            if len(successes):
                first = successes[0]
                medoids.swap(int(places[first]), int(candidates[first]))
                failures = 0
                trials = trials[first + 1 :]
            else:
                failures += size
                trials = trials[size:]
    return medoids


def _rows_at(ranks: Ints, chosen: list[int]) -> Ints:
    """The numbers of the rows that have these ranks once the chosen rows are left out."""
    others_before = np.sort(chosen) - np.arange(len(chosen))
    return ranks + np.searchsorted(others_before, ranks, side="right")


def _swap_costs(medoids: Medoids, source: KernelRows, places: Ints, candidates: Ints) -> Floats:
    """The cost after each swap of the medoid at a place for a candidate row, were it the only swap."""
    space = medoids.space
    data = medoids.rows
    points = space.coordinates(data.values[candidates])
    every_row = np.arange(len(data))
    lane_sums = []

    def task_for(share: slice) -> Task:
        block = Block.for_rows(space.axes, len(data))
        sums = np.zeros((share.stop - share.start, len(block.reduced)))
        lane_sums.append(sums)
        return _add_costs.bind(
            2 * block.steps(len(data), len(sums)),
            space.axes,
            source.values,
            source.has_missing,
            every_row,
            data.weights,
            medoids.labels,
            medoids.nearest,
            medoids.runner_up,
            places[share],
            points[share],
            block,
            sums,
        )

    share_out(len(candidates), _operations_per_trial(medoids), task_for)
    return np.concatenate(lane_sums).sum(axis=1)


def _operations_per_trial(medoids: Medoids) -> int:
    axes = medoids.space.axes
    return len(medoids.rows) * (len(axes.columns) + 4) * axes.cost_per_axis


@kernel
def _add_costs(
    axes: Axes,
    values: Floats,
    has_missing: int,
    rows: Ints,
    weights: Floats,
    labels: Ints,
    nearest: Floats,
    runner_up: Floats,
    places: Ints,
    points: Floats,
    block: Block,
    sums: Floats,
) -> None:
    """Add each row's weighted distance after each trial to `sums`, which is trials x the lanes of a block.

    Distances are used as soon as a block of them is measured, so they never leave the cache.
    """
    for start in range(0, len(rows), len(block.reduced)):
        count = load_block(axes, values, rows[start:], block)
        block_weights = weights[start:]
        block_labels = labels[start:]
        to_nearest = nearest[start:]
        to_runner_up = runner_up[start:]
        for trial in range(len(points)):
            to_candidate = block.reduced
            measure_block(axes, block.coordinates, count, has_missing, points[trial], to_candidate)
            for r in lanes(count):
                to_candidate[r] = to_distance(axes, to_candidate[r])
            place = places[trial]
            line = sums[trial]
            for r in lanes(count):
                to_remaining = where(block_labels[r] == place, to_runner_up[r], to_nearest[r])
                line[r] += block_weights[r] * where(to_candidate[r] < to_remaining, to_candidate[r], to_remaining)
