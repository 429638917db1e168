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
from wekaclust.work import call_size, spans

_UNKNOWN = -1  # in the place of a partner
_SEARCHES_PER_MERGE = 4  # about

# An absorbed cluster costs every search time until it is removed, and removing copies all the centres.
_MOST_COMPACTIONS = 32
_FEWEST_MERGES_PER_COMPACTION = 64


class _Clusters(NamedTuple):
    """The clusters in the order of their lowest rows, padded with absent ones to a whole number of tiles."""

    tiles: Floats  # the centres, as tiles x axes x clusters
    lowest_rows: Ints
    weights: Floats
    absence: Floats  # added to each value: 0, or infinity once the cluster is absorbed
    partners: Ints  # the place of the nearest among those that follow
    bounds: Floats  # the value of that pair, or a lower bound while the partner is unknown
    tile_bounds: Floats  # the least in each tile
    places: Floats  # 0, 1, 2 ... as doubles, which share vector lanes with the values
    point: Floats  # scratch space

    @classmethod
    def packed(
        cls, width: int, centres: Floats, lowest_rows: Ints, weights: Floats, partners: Ints, bounds: Floats
    ) -> "_Clusters":
        count, dimensions = centres.shape
        padding = -count % width
        tile_count = (count + padding) // width
        padded_centres = np.concatenate([centres, np.zeros((padding, dimensions))])
        tiles = aligned_zeros(tile_count * dimensions, width).reshape(tile_count, dimensions, width)
        tiles[:] = padded_centres.reshape(tile_count, width, dimensions).transpose(0, 2, 1)
        infinities = np.full(padding, np.inf)
        padded_bounds = np.append(bounds, infinities)
        return cls(
            tiles=tiles,
            lowest_rows=lowest_rows,
            weights=np.append(weights, np.ones(padding)),
            absence=np.append(np.zeros(count), infinities),
            partners=partners,
            bounds=padded_bounds,
            tile_bounds=padded_bounds.reshape(tile_count, width).min(axis=1),
            places=np.arange(count + padding, dtype=np.float64),
            point=np.zeros(dimensions),
        )

    def compacted(self) -> "_Clusters":
        """Without the absorbed clusters."""
        width = self.tiles.shape[2]
        is_live = self.absence == 0
        live = np.flatnonzero(is_live)
        new_places = np.append(is_live.cumsum() - 1, _UNKNOWN)  # as an index, _UNKNOWN finds itself at the end
        partners = new_places[self.partners[live]]
        centres = self.tiles[live // width, :, live % width]
        return self.packed(width, centres, self.lowest_rows[live], self.weights[live], partners, self.bounds[live])


def ward_by_centres(space: Space, data: Dataset) -> Dendrogram:
    """For numeric axes under the squared Euclidean distance. A height is twice the growth in the sum of squares."""
    count = len(data)
    points = space.coordinates(data.values)
    centres = points - points.min(axis=0)  # means far from 0 would lose digits
    block = Block.for_rows(space.axes, count)
    partners = np.full(count, _UNKNOWN)
    clusters = _Clusters.packed(len(block.reduced), centres, np.arange(count), data.weights, partners, np.zeros(count))

    pairs = np.empty((count - 1, 2), dtype=np.int64)
    heights = np.empty(count - 1)
    searches_per_call = call_size(centres.size + 4 * count)
    merges_per_compaction = max(_FEWEST_MERGES_PER_COMPACTION, count // _MOST_COMPACTIONS)
    for span in track(spans(count - 1, merges_per_compaction), "Merging"):
        steps = block.steps(len(clusters.lowest_rows), _SEARCHES_PER_MERGE * (span.stop - span.start))
        done = span.start
        while done < span.stop:
            due = slice(done, span.stop)
            done += _merge.run(steps, space.axes, clusters, block, searches_per_call, pairs[due], heights[due])
        clusters = clusters.compacted()
    rising_heights = np.maximum.accumulate(heights)  # only rounding can make a later merge lower
    return Dendrogram.from_pairs(count, pairs.tolist(), rising_heights)


@kernel
def _merge(axes: Axes, clusters: _Clusters, block: Block, searches: int, pairs: Ints, heights: Floats) -> int:
    """Merge until `pairs` is full or the searches are spent. Returns the number of merges."""
    width = len(block.reduced)
    done = 0
    while done < len(heights) and searches > 0:
        start = clusters.tile_bounds.argmin() * width
        first = int(start + clusters.bounds[start : start + width].argmin())
        second = clusters.partners[first]
        if second == _UNKNOWN:
            _find_partner(axes, clusters, block, first)
            searches -= 1
        else:
            pairs[done, 0] = clusters.lowest_rows[first]
            pairs[done, 1] = clusters.lowest_rows[second]
            heights[done] = clusters.bounds[first]
            _join(clusters, first, second, width)
            done += 1
    return done


@inline
def _find_partner(axes: Axes, clusters: _Clusters, block: Block, place: int) -> None:
    """Each lane keeps the best that it sees in any tile. Then the first of the best lanes' winners is taken."""
    width = len(block.reduced)
    own_weight = clusters.weights[place]
    for axis in lanes(len(clusters.point)):
        clusters.point[axis] = clusters.tiles[place // width, axis, place % width]
    for r in lanes(width):
        block.best[r] = np.inf
    for start in range(place - place % width, len(clusters.places), width):
        weights = clusters.weights[start:]
        absence = clusters.absence[start:]
        places = clusters.places[start:]
        measure_block(axes, clusters.tiles[start // width], width, 0, clusters.point, block.reduced)
        for r in lanes(max(0, place + 1 - start)):  # only later clusters may be its partner
            block.reduced[r] = np.inf
        for r in lanes(width):
            factor = 2 * own_weight * (weights[r] / (own_weight + weights[r]))
            block.reduced[r] = block.reduced[r] * factor + absence[r]
        for r in lanes(width):
            block.winner[r] = where(block.reduced[r] < block.best[r], places[r], block.winner[r])
            block.best[r] = where(block.reduced[r] < block.best[r], block.reduced[r], block.best[r])
    least = block.best[block.best.argmin()]
    for r in lanes(width):
        block.reduced[r] = where(block.best[r] == least, block.winner[r], np.inf)
    if least < np.inf:
        clusters.partners[place] = int(block.reduced[block.reduced.argmin()])
    else:
        clusters.partners[place] = _UNKNOWN
    _set_bound(clusters, place, least, width)


@inline
def _join(clusters: _Clusters, first: int, second: int, width: int) -> None:
    clusters.weights[first] += clusters.weights[second]
    second_share = clusters.weights[second] / clusters.weights[first]
    first_tile = clusters.tiles[first // width]
    second_tile = clusters.tiles[second // width]
    for axis in lanes(len(first_tile)):
        difference = second_tile[axis, second % width] - first_tile[axis, first % width]
        first_tile[axis, first % width] += difference * second_share
    partners = clusters.partners
    for r in lanes(second):
        is_outdated = (partners[r] == first) | (partners[r] == second)
        partners[r] = where(is_outdated, _UNKNOWN, partners[r])
    clusters.absence[second] = np.inf
    _set_bound(clusters, second, np.inf, width)


@inline
def _set_bound(clusters: _Clusters, place: int, value: float, width: int) -> None:
    clusters.bounds[place] = value
    tile = place // width
    bounds = clusters.bounds[tile * width : (tile + 1) * width]
    clusters.tile_bounds[tile] = bounds[bounds.argmin()]
