"""CLARANS."""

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
from wekaclust.jit import kernel, lanes, where
from wekaclust.parallel import run_all, shares
from wekaclust.progress import stage, track
from wekaclust.scheme.options import option, seed_option

_LEAST_NEIGHBOURS, _SHARE_OF_NEIGHBOURS = 250, 0.0125
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 256
_OPERATIONS_PER_BATCH = 1 << 31  # well under a second, so that Ctrl-C is seen


@dataclass(frozen=True, kw_only=True)
class CLARANS(Clusterer):
    """Search for k medoids by random swaps, with no matrix of distances (Ng and Han, 1994).

    A swap of a medoid and another row is made if it lowers the sum of distances.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option()
    restarts: int = option("-restarts", 2, "Number of searches, of which the best is kept (numlocal).", minimum=1)
    max_neighbours: int = option(
        "-max-neighbours",
        0,
        "Failed swaps in a row that end a search (maxneighbor); 0 for 1.25% of all swaps, at least 250.",
        minimum=0,
    )
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS)

    def fit(self, data: Dataset) -> MedoidModel:
        training, random = prepare(self, data), JavaRandom(self.seed)
        swaps = self.clusters * (len(training.rows) - self.clusters)
        allowed = self.max_neighbours or max(_LEAST_NEIGHBOURS, int(_SHARE_OF_NEIGHBOURS * swaps))
        searches = (
            descend(Medoids.drawn(training, self.clusters, random), allowed, random)
            for _ in track(range(self.restarts), self.name)
        )
        return MedoidModel.of(self, self.clusters, training, min(searches, key=lambda each: each.cost), allowed)


def descend(medoids: Medoids, allowed: int, random: JavaRandom) -> Medoids:
    """Trials are priced in batches, to share the loading of rows. Those after a success wait for the next batch."""
    count, clusters = len(medoids.rows), len(medoids.chosen)
    largest = min(_LARGEST_BATCH, max(1, _OPERATIONS_PER_BATCH // _operations(medoids)))
    failures, trials = 0, list[tuple[int, int]]()  # a medoid's place, and a rank among the other rows
    with stage("Trying swaps"):
        while failures < allowed and medoids.cost > 0:
            size = min(max(_SMALLEST_BATCH, failures), largest, allowed - failures)
            trials += [
                (random.next_below(clusters), random.next_below(count - clusters)) for _ in range(size - len(trials))
            ]
            places, ranks = np.array(trials[:size]).T.copy()
            rows = ranks + np.searchsorted(np.sort(medoids.chosen) - np.arange(clusters), ranks, side="right")
            if len(successes := np.flatnonzero(swap_costs(medoids, places, rows) < medoids.cost_to_beat)):
                medoids.swap(int(places[successes[0]]), int(rows[successes[0]]))
                failures, trials = 0, trials[successes[0] + 1 :]
            else:
                failures, trials = failures + size, trials[size:]
    return medoids


def swap_costs(medoids: Medoids, places: Ints, rows: Ints) -> Floats:
    """The cost after each swap, were it the only one."""
    data, axes = medoids.rows, medoids.space.axes
    points, every_row = medoids.space.coordinates(data.values[rows]), np.arange(len(data))
    known = (data.values, every_row, data.weights, medoids.labels, medoids.first, medoids.second)
    tasks, sums = [], []
    for start, stop in shares(len(rows), len(rows) * _operations(medoids)):
        block = Block.for_rows(axes, len(data))
        sums.append(np.zeros((stop - start, len(block.reduced))))
        steps = 2 * block.steps(len(data), stop - start)
        tasks.append(_add_costs.bind(steps, axes, *known, places[start:stop], points[start:stop], block, sums[-1]))
    run_all(tasks)
    return np.concatenate(sums).sum(axis=1)


def _operations(medoids: Medoids) -> int:
    """Of one trial."""
    axes = medoids.space.axes
    return len(medoids.rows) * (len(axes.columns) + 4) * axes.cost_per_axis


@kernel
def _add_costs(
    axes: Axes,
    values: Floats,
    rows: Ints,
    weights: Floats,
    labels: Ints,
    first: Floats,
    second: Floats,
    places: Ints,
    points: Floats,
    block: Block,
    sums: Floats,
) -> None:
    """Each lane of `sums` gathers its own share of the rows."""
    for start in range(0, len(rows), len(block.reduced)):
        count = load_block(axes, values, rows[start:], block)
        weight, label, nearest, next_nearest = weights[start:], labels[start:], first[start:], second[start:]
        for trial in range(len(points)):
            measure_block(axes, block.coordinates, count, 0, points[trial], block.reduced)
            place, line = places[trial], sums[trial]
            for r in lanes(count):
                block.reduced[r] = to_distance(axes, block.reduced[r])
            for r in lanes(count):
                other = where(label[r] == place, next_nearest[r], nearest[r])
                line[r] += weight[r] * where(block.reduced[r] < other, block.reduced[r], other)
