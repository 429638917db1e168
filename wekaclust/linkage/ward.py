"""Ward's method from the clusters' centres, in memory that grows only with the number of rows.

The search is Müllner's generic one (2011). Under Ward a union is never nearer than both its parts, so what a cluster
found as its nearest stays a lower bound, and it looks again only when that bound is the lowest of all.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, Block, measure_block
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, inline, kernel, lanes, where
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.progress import track

_UNKNOWN = -1
_OPERATIONS_PER_ROUND = 1 << 28
_FEWEST_MERGES_PER_ROUND = 64
_SEARCHES_PER_MERGE = 4  # about


class _Clusters(NamedTuple):
    """In the order of their lowest rows, and filled up with absent ones to whole tiles."""

    tiles: Floats  # blocks of centres
    rows: Ints  # the lowest
    weights: Floats
    absence: Floats  # 0, or infinity once absorbed
    partners: Ints  # the place of the nearest among those that follow
    floors: Floats  # its value, or a lower bound while the partner is unknown
    tile_floors: Floats
    places: Floats  # 0, 1, 2 ...
    point: Floats

    @classmethod
    def packed(
        cls, width: int, centres: Floats, rows: Ints, weights: Floats, partners: Ints, floors: Floats
    ) -> "_Clusters":
        count, dimensions = centres.shape
        spare, tile_count = -count % width, -(-count // width)
        tiles = aligned_zeros(tile_count * dimensions, width).reshape(tile_count, dimensions, width)
        tiles[:] = (
            np.concatenate([centres, np.zeros((spare, dimensions))])
            .reshape(tile_count, width, dimensions)
            .transpose(0, 2, 1)
        )
        weights, absence = np.append(weights, np.ones(spare)), np.repeat([0, np.inf], [count, spare])
        floors = np.append(floors, absence[count:])
        by_tile, places = floors.reshape(-1, width).min(axis=1), np.arange(len(floors), dtype=np.float64)
        return cls(tiles, rows, weights, absence, partners, floors, by_tile, places, np.zeros(dimensions))

    def compacted(self) -> "_Clusters":
        is_live, width = self.absence == 0, self.tiles.shape[2]
        live = np.flatnonzero(is_live)
        partners = np.append(is_live.cumsum() - 1, _UNKNOWN)[self.partners[live]]
        centres = self.tiles[live // width, :, live % width]
        return self.packed(width, centres, self.rows[live], self.weights[live], partners, self.floors[live])


def ward_by_centres(space: Space, data: Dataset) -> Dendrogram:
    """For numeric axes and a metric that adds squares. A height is twice the growth in the sum of squares."""
    count, points, block = len(data), space.coordinates(data.values), Block.for_rows(space.axes, len(data))
    centres = points - points.min(axis=0)  # means far from 0 would lose digits
    unknown, width = np.full(count, _UNKNOWN), len(block.reduced)
    clusters = _Clusters.packed(width, centres, np.arange(count), data.weights, unknown, np.zeros(count))
    pairs, heights = np.empty((count - 1, 2), dtype=np.int64), np.empty(count - 1)
    searches = 1 + _OPERATIONS_PER_ROUND // (centres.size + 4 * count)
    batch = max(_FEWEST_MERGES_PER_ROUND, count // 32)
    for done in track(range(0, count - 1, batch), "Merging"):
        stop = min(done + batch, count - 1)
        steps = block.steps(len(clusters.rows), _SEARCHES_PER_MERGE * (stop - done))
        while done < stop:
            done += _merge.run(steps, space.axes, clusters, block, searches, pairs[done:stop], heights[done:stop])
        clusters = clusters.compacted()
    return Dendrogram.from_pairs(
        count, pairs.tolist(), np.maximum.accumulate(heights)
    )  # rounding may not lower a height


@kernel
def _merge(axes: Axes, clusters: _Clusters, block: Block, searches: int, pairs: Ints, heights: Floats) -> int:
    """Until the pairs are filled or the searches spent. Returns the number of merges."""
    width, done = len(block.reduced), 0
    while done < len(heights) and searches > 0:
        start = clusters.tile_floors.argmin() * width
        first = int(start + clusters.floors[start : start + width].argmin())
        second = clusters.partners[first]
        if second == _UNKNOWN:
            _search(axes, clusters, block, first)
            searches -= 1
        else:
            pairs[done, 0], pairs[done, 1] = clusters.rows[first], clusters.rows[second]
            heights[done] = clusters.floors[first]
            _join(clusters, first, second, width)
            done += 1
    return done


@inline
def _search(axes: Axes, clusters: _Clusters, block: Block, place: int) -> None:
    width, own = len(block.reduced), clusters.weights[place]
    for axis in lanes(len(clusters.point)):
        clusters.point[axis] = clusters.tiles[place // width, axis, place % width]
    for r in lanes(width):
        block.best[r] = np.inf
    for start in range(place - place % width, len(clusters.places), width):
        weights, absence, places = clusters.weights[start:], clusters.absence[start:], clusters.places[start:]
        measure_block(axes, clusters.tiles[start // width], width, 0, clusters.point, block.reduced)
        for r in lanes(max(0, place + 1 - start)):
            block.reduced[r] = np.inf
        for r in lanes(width):
            block.reduced[r] = block.reduced[r] * (2 * own * (weights[r] / (own + weights[r]))) + absence[r]
        for r in lanes(width):
            block.winner[r] = where(block.reduced[r] < block.best[r], places[r], block.winner[r])
            block.best[r] = where(block.reduced[r] < block.best[r], block.reduced[r], block.best[r])
    least = block.best[block.best.argmin()]
    for r in lanes(width):
        block.reduced[r] = where(block.best[r] == least, block.winner[r], np.inf)
    clusters.partners[place] = int(block.reduced[block.reduced.argmin()]) if least < np.inf else _UNKNOWN
    _set_floor(clusters, place, least, width)


@inline
def _join(clusters: _Clusters, first: int, second: int, width: int) -> None:
    clusters.weights[first] += clusters.weights[second]
    share, partners = clusters.weights[second] / clusters.weights[first], clusters.partners
    kept, absorbed = clusters.tiles[first // width], clusters.tiles[second // width]
    for axis in lanes(len(kept)):
        kept[axis, first % width] += (absorbed[axis, second % width] - kept[axis, first % width]) * share
    for r in lanes(second):
        partners[r] = where((partners[r] == first) | (partners[r] == second), _UNKNOWN, partners[r])
    clusters.absence[second] = np.inf
    _set_floor(clusters, second, np.inf, width)


@inline
def _set_floor(clusters: _Clusters, place: int, value: float, width: int) -> None:
    clusters.floors[place] = value
    floors = clusters.floors[place - place % width :][:width]
    clusters.tile_floors[place // width] = floors[floors.argmin()]
