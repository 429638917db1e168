"""The silhouette (Rousseeuw, 1987), a block of rows at a time, so that no distance matrix is held."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting.sampling import sample_rows
from wekaclust.geometry.blocks import Axes, Block, load_block, measure_block, takes_square_root, to_distance
from wekaclust.geometry.space import Space
from wekaclust.jit import aligned_zeros, kernel, lanes, sqrt
from wekaclust.work import calls, share_out

MOST_ROWS_IN_FULL = 50_000
_FEWEST_SAMPLED = 2_000
_SAMPLE_SEED = 1
# Each block of rows costs a pass over all the data, so a call needs enough rows to fill the blocks.
_FEWEST_ROWS_PER_CALL = 400
_VECTOR_WIDTH = 4  # the kernel is vectorised, so a call has time for this many times the usual operations


class Silhouettes(NamedTuple):
    rows: Ints  # all of them, or a sample
    values: Floats


def silhouettes(space: Space, data: Dataset, labels: Ints) -> Silhouettes:
    """The silhouette of each row or, in large data, of a sample. A sampled row is still measured against all rows.

    Every row must have a label, and at least two labels must differ.
    """
    rows = sample_rows(len(data), _sample_size(len(data)), _SAMPLE_SEED)
    sizes = np.bincount(labels)
    points = space.coordinates(data.values)
    values, has_missing = space.kernel_rows(data)
    results = np.zeros(len(rows))

    def task_for(span: slice) -> Callable[[], object]:
        own_rows = rows[span]
        block = Block.for_rows(space.axes, len(own_rows))
        sums = aligned_zeros(len(sizes), len(block.reduced))
        steps = block.steps(len(own_rows), len(data)) // 2
        return _measure.bind(
            steps, space.axes, values, has_missing, points, labels, sizes, own_rows, block, sums, results[span]
        )

    operations_per_row = max(1, points.size)
    for call in calls(len(rows), operations_per_row // _VECTOR_WIDTH, "Silhouette", _FEWEST_ROWS_PER_CALL):
        share_out(call, operations_per_row, task_for)
    return Silhouettes(rows, results)


def _sample_size(row_count: int) -> int:
    """A sample takes about as many distances as the largest data that is measured in full."""
    if row_count <= MOST_ROWS_IN_FULL:
        return row_count
    return max(_FEWEST_SAMPLED, MOST_ROWS_IN_FULL**2 // row_count)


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
    """`sums` is scratch space, clusters x rows of a block, for the distances from a row to a cluster's members."""
    reduced = block.reduced
    for first in range(0, len(rows), len(reduced)):
        count = load_block(axes, values, rows[first:], block)
        for cluster in range(len(sizes)):
            sums[cluster] = 0.0
        for other in range(len(points)):
            measure_block(axes, block.coordinates, count, has_missing, points[other], reduced)
            cluster_sums = sums[labels[other]]
            if takes_square_root(axes):  # decided outside the loop, so that the usual case is vectorised
                for r in lanes(count):
                    cluster_sums[r] += sqrt(reduced[r])
            else:
                for r in lanes(count):
                    cluster_sums[r] += to_distance(axes, reduced[r])
        for place in range(count):
            own = labels[rows[first + place]]
            nearest = np.inf
            for cluster in range(len(sizes)):
                if cluster != own and sizes[cluster]:
                    nearest = min(nearest, sums[cluster, place] / sizes[cluster])
            within = sums[own, place] / (sizes[own] - 1)
            larger = max(within, nearest)
            if sizes[own] > 1 and larger > 0:
                results[first + place] = (nearest - within) / larger
            else:
                results[first + place] = 0.0
