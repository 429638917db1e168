"""The silhouette (Rousseeuw, 1987), a block of rows at a time, so that no distance matrix is held."""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.blocks import Axes, Block, load_block, measure_block, takes_square_root, to_distance
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, kernel, lanes, sqrt
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

MOST_ROWS_IN_FULL = 50_000
_FEWEST_SAMPLED = 2_000
_OPERATIONS_PER_STEP = 4_000_000_000


class Silhouettes(NamedTuple):
    rows: Ints  # all of them, or a sample
    values: Floats


def silhouettes(space: Space, data: Dataset, labels: Ints) -> Silhouettes:
    """Every row has a label, of which at least two differ. A sampled row is still measured against all rows."""
    rows, sizes = np.arange(len(data)), np.bincount(labels)
    if len(data) > MOST_ROWS_IN_FULL:
        rows = np.sort(JavaRandom(1).permutation(len(data))[: max(_FEWEST_SAMPLED, MOST_ROWS_IN_FULL**2 // len(data))])
    points, values = space.coordinates(data.values), np.zeros(len(rows))
    cost = max(1, points.size)
    step = max(400, _OPERATIONS_PER_STEP // cost)
    for first in track(range(0, len(rows), step), "Silhouette"):
        some, their_values, tasks = rows[first : first + step], values[first : first + step], []
        for start, stop in shares(len(some), len(some) * cost):
            block = Block.for_rows(space.axes, stop - start)
            sums = aligned_zeros(len(sizes), len(block.reduced))
            arguments = (
                space.axes,
                *space.kernel_rows(data),
                points,
                labels,
                sizes,
                some[start:stop],
                block,
                sums,
            )
            tasks.append(_measure.bind(block.steps(stop - start, len(data)) // 2, *arguments, their_values[start:stop]))
        run_all(tasks)
    return Silhouettes(rows, values)


@kernel
def _measure(
    axes: Axes,
    values: Floats,
    has_missing: int,
    points: Floats,
    labels: Ints,
    sizes: Ints,
    rows: Ints,
    block: Block,
    sums: Floats,
    results: Floats,
) -> None:
    for first in range(0, len(rows), len(block.reduced)):
        count, totals = load_block(axes, values, rows[first:], block), block.reduced
        for cluster in range(len(sizes)):
            sums[cluster] = 0.0
        for other in range(len(points)):
            measure_block(axes, block.coordinates, count, has_missing, points[other], totals)
            of_cluster = sums[labels[other]]
            if takes_square_root(axes):
                for r in lanes(count):
                    of_cluster[r] += sqrt(totals[r])
            else:
                for r in lanes(count):
                    of_cluster[r] += to_distance(axes, totals[r])
        for place in range(count):
            own, nearest = labels[rows[first + place]], np.inf
            for cluster in range(len(sizes)):
                if cluster != own and sizes[cluster]:
                    nearest = min(nearest, sums[cluster, place] / sizes[cluster])
            within = sums[own, place] / (sizes[own] - 1)
            is_defined = sizes[own] > 1 and max(within, nearest) > 0
            results[first + place] = (nearest - within) / max(within, nearest) if is_defined else 0.0
