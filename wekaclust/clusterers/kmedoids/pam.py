"""PAM and FasterPAM, on a matrix of distances.

The matrix is cut into tiles of all rows x some candidates for becoming a medoid. One sweep down a tile prices the swap
of each of its candidates with each medoid, and the candidates are the lanes of that loop.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.medoids import Medoids
from wekaclust.geometry.pairs import require_matrix, strips
from wekaclust.geometry.space import Space
from wekaclust.jit import kernel, lanes, where
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track
from wekaclust.work import spans

# Part of the algorithm: FasterPAM takes the best swap among so many candidates, so its result depends on the number.
TILE_WIDTH = 192


class Swap(NamedTuple):
    """Swaps compare by their cost, and then by their row."""

    cost: float  # the sum of distances after the swap
    row: int  # the new medoid
    place: int  # of the medoid that it replaces


class Prices(NamedTuple):
    """For one tile. The cost after a swap is the candidate's `if_added` plus the medoid's loss."""

    if_added: Floats  # for each candidate, the cost if it joined the medoids and none left
    losses: Floats  # medoids x candidates: what removing the medoid would then add


class DistanceMatrix:
    """The distances between all rows, as tiles that are each contiguous in memory."""

    def __init__(self, rows: Dataset, space: Space) -> None:
        count = len(rows)
        working_cells = 4 * TILE_WIDTH * count
        require_matrix(count, count * count + working_cells, "Use CLARANS, which needs none.")
        self.rows = rows
        self.space = space
        self.tiles = _tiles(rows, space)
        self._tiles_at_once = len(shares(len(self.tiles), count * count))

    def best_swaps(self, medoids: Medoids, numbers: Sequence[int]) -> Iterator[Swap]:
        """The best swap in each of the tiles with these numbers. Of equals, the one with the lowest row."""
        priced = self.prices(medoids.labels, medoids.nearest, medoids.runner_up, len(medoids.chosen), numbers)
        for number, (if_added, losses) in zip(numbers, priced, strict=True):
            costs = if_added + losses.min(axis=0)
            candidate = int(costs.argmin())
            place = int(losses[:, candidate].argmin())
            yield Swap(float(costs[candidate]), number * TILE_WIDTH + candidate, place)

    def prices(
        self, labels: Ints, nearest: Floats, runner_up: Floats, clusters: int, numbers: Sequence[int]
    ) -> Iterator[Prices]:
        """The prices of the tiles with these numbers.

        They are worked out one to a core and only as they are asked for, since FasterPAM stops at the first that pays.
        """
        weights = self.rows.weights
        for start in range(0, len(numbers), self._tiles_at_once):
            results = []
            tasks = []
            for number in numbers[start : start + self._tiles_at_once]:
                tile = self.tiles[number]
                if_added = np.zeros(tile.shape[1])
                losses = np.zeros((clusters, tile.shape[1]))
                tasks.append(_price.bind(12 * len(tile), tile, weights, labels, nearest, runner_up, if_added, losses))
                results.append(Prices(if_added, losses))
            run_all(tasks)
            yield from results


def _tiles(rows: Dataset, space: Space) -> list[Floats]:
    """The matrix is symmetric, so only its upper half is measured, and each strip is written in both directions."""
    columns = spans(len(rows), TILE_WIDTH)
    tiles = [np.empty((len(rows), span.stop - span.start)) for span in columns]
    for number, (lines, strip) in enumerate(strips(space, rows, height=TILE_WIDTH, is_upper=True)):
        for later in range(number, len(tiles)):
            span = columns[later]
            square = strip[:, span.start - lines.start : span.stop - lines.start]
            tiles[later][lines] = square
            tiles[number][span] = square.T
    return tiles


def build(matrix: DistanceMatrix, count: int) -> Medoids:
    """PAM's start: keep adding the row that lowers the cost most."""
    rows = matrix.rows
    chosen: list[int] = []
    labels = np.zeros(len(rows), dtype=np.int64)  # no medoid is removed here, so one label serves all rows
    nearest = np.full(len(rows), np.inf)
    for _ in track(range(min(count, len(rows))), "Choosing medoids"):
        priced = matrix.prices(labels, nearest, nearest, 1, range(len(matrix.tiles)))
        costs = np.concatenate([prices.if_added for prices in priced])
        costs[nearest == 0] = np.inf  # such a row is a medoid already, or coincides with one
        row = int(costs.argmin())
        chosen.append(row)
        number, candidate = divmod(row, TILE_WIDTH)
        np.minimum(nearest, matrix.tiles[number][:, candidate], out=nearest)
        if not nearest.any():
            break
    return Medoids(rows, matrix.space, chosen)


def swap_best(matrix: DistanceMatrix, medoids: Medoids, most_passes: int) -> bool:
    """PAM: make the best of all swaps in each pass. Returns whether it ended because no swap lowers the cost."""
    for _ in track(range(most_passes), "Swapping medoids"):
        best = min(matrix.best_swaps(medoids, range(len(matrix.tiles))))
        if best.cost >= medoids.cost_to_beat:
            return True
        medoids.swap(best.place, best.row)
    return False


def swap_eagerly(matrix: DistanceMatrix, medoids: Medoids, most_passes: int) -> bool:
    """FasterPAM: make a tile's best swap until none pays, then go on to the next. Returns whether no tile has one."""
    tile_count = len(matrix.tiles)
    settled = 0  # consecutive tiles in which no swap pays
    for _ in track(range(most_passes), "Swapping medoids"):
        number = 0
        while number < tile_count:
            for best in matrix.best_swaps(medoids, range(number, tile_count)):
                if best.cost < medoids.cost_to_beat:
                    medoids.swap(best.place, best.row)
                    settled = 0
                    break  # what other threads priced ahead is out of date
                number += 1
                settled += 1
                if settled == tile_count:
                    return True
    return False


@kernel
def _price(
    tile: Floats, weights: Floats, labels: Ints, nearest: Floats, runner_up: Floats, if_added: Floats, losses: Floats
) -> None:
    """Add each row's part to the tile's `Prices`. A row loses only if its own medoid is the one removed."""
    for row in range(len(tile)):
        distances = tile[row]
        loss = losses[labels[row]]
        weight = weights[row]
        to_nearest = nearest[row]
        to_runner_up = runner_up[row]
        for c in lanes(len(if_added)):
            with_own_medoid = where(distances[c] < to_nearest, distances[c], to_nearest)
            if_added[c] += weight * with_own_medoid
            without_own_medoid = where(distances[c] < to_runner_up, distances[c], to_runner_up)
            loss[c] += weight * (without_own_medoid - with_own_medoid)
