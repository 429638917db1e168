"""PAM and FasterPAM, on a matrix of distances.

The matrix is cut into tiles of all rows x some candidates. One sweep down a tile prices the swap of each of its
candidates with each medoid, the candidates being the lanes.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.medoids import Medoids
from wekaclust.geometry.space import Space
from wekaclust.jit import kernel, lanes, where
from wekaclust.memory import require_memory
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

TILE_WIDTH = 192


class Swap(NamedTuple):
    cost: float  # after it
    row: int
    place: int


class DistanceMatrix:
    def __init__(self, rows: Dataset, space: Space) -> None:
        count = len(rows)
        advice = "Use CLARANS, which needs none."
        require_memory(8 * count * (count + 4 * TILE_WIDTH), f"the distance matrix of {count:,} rows", advice)
        self.rows, self.space = rows, space
        self.tiles = [
            space.to_distances(
                space.reduced_distances(rows.values, rows, np.arange(first, min(count, first + TILE_WIDTH)))
            )
            for first in track(range(0, count, TILE_WIDTH), "Distances")
        ]
        self.tiles_at_once = len(shares(len(self.tiles), count * count))

    def best_swaps(self, medoids: Medoids, numbers: Sequence[int]) -> Iterator[Swap]:
        """For each of these tiles. Of equals, the lowest row."""
        priced = self.prices(medoids.labels, medoids.first, medoids.second, len(medoids.chosen), numbers)
        for number, (if_added, losses) in zip(numbers, priced, strict=True):
            costs = if_added + losses.min(axis=0)
            lane = int(costs.argmin())
            yield Swap(float(costs[lane]), number * TILE_WIDTH + lane, int(losses[:, lane].argmin()))

    def prices(
        self, labels: Ints, first: Floats, second: Floats, clusters: int, numbers: Sequence[int]
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each of these tiles: the cost with each candidate added, and what then removing each medoid adds."""
        for start in range(0, len(numbers), self.tiles_at_once):
            tiles = [self.tiles[number] for number in numbers[start : start + self.tiles_at_once]]
            sums = [(np.zeros(tile.shape[1]), np.zeros((clusters, tile.shape[1]))) for tile in tiles]
            tasks = [
                _price.bind(12 * len(tile), tile, self.rows.weights, labels, first, second, *each)
                for tile, each in zip(tiles, sums, strict=True)
            ]
            run_all(tasks)
            yield from sums


def build(matrix: DistanceMatrix, count: int) -> Medoids:
    """PAM's start: keep adding the row that lowers the cost most."""
    rows, chosen = matrix.rows, list[int]()
    labels, nearest = np.zeros(len(rows), dtype=np.int64), np.full(len(rows), np.inf)
    for _ in track(range(min(count, len(rows))), "Choosing medoids"):
        priced = matrix.prices(labels, nearest, nearest, 1, range(len(matrix.tiles)))
        costs = np.concatenate([if_added for if_added, _ in priced])
        costs[nearest == 0] = np.inf
        chosen.append(int(costs.argmin()))
        number, lane = divmod(chosen[-1], TILE_WIDTH)
        np.minimum(nearest, matrix.tiles[number][:, lane], out=nearest)
        if not nearest.any():
            break
    return Medoids(rows, matrix.space, chosen)


def swap_best(matrix: DistanceMatrix, medoids: Medoids, most_passes: int) -> bool:
    """Make the best of all swaps in each pass. Returns whether none is left."""
    for _ in track(range(most_passes), "Swapping medoids"):
        best = min(matrix.best_swaps(medoids, range(len(matrix.tiles))))
        if best.cost >= medoids.cost_to_beat:
            return True
        medoids.swap(best.place, best.row)
    return False


def swap_eagerly(matrix: DistanceMatrix, medoids: Medoids, most_passes: int) -> bool:
    """Make a tile's best swap until it has none, then go on to the next. Returns whether no tile has one."""
    count, settled = len(matrix.tiles), 0  # tiles in a row that have no swap
    for _ in track(range(most_passes), "Swapping medoids"):
        number = 0
        while number < count:
            for best in matrix.best_swaps(medoids, range(number, count)):
                if best.cost < medoids.cost_to_beat:
                    medoids.swap(best.place, best.row)
                    settled = 0
                    break  # what other threads priced ahead is out of date
                number, settled = number + 1, settled + 1
                if settled == count:
                    return True
    return False


@kernel
def _price(
    tile: Floats, weights: Floats, labels: Ints, first: Floats, second: Floats, if_added: Floats, losses: Floats
) -> None:
    for row in range(len(tile)):
        distances, loss = tile[row], losses[labels[row]]
        weight, nearest, next_nearest = weights[row], first[row], second[row]
        for c in lanes(len(if_added)):
            kept = where(distances[c] < nearest, distances[c], nearest)
            if_added[c] += weight * kept
            loss[c] += weight * (where(distances[c] < next_nearest, distances[c], next_nearest) - kept)
