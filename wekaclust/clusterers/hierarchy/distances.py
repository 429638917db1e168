"""Distances between all pairs of rows, a strip at a time."""

from collections.abc import Iterator

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.distance.blocks import MINKOWSKI, Axes, finish
from wekaclust.distance.space import Space
from wekaclust.jit import kernel, lanes
from wekaclust.progress import track

_STRIP_CELLS = 1 << 19
_LOWEST_STRIP = 32  # fewer rows would not repay loading the others


def later_distances(space: Space, data: Dataset, rows: Ints) -> Iterator[Floats]:
    """For each of the rows in turn, its distances to those that follow it."""
    height = max(_LOWEST_STRIP, _STRIP_CELLS // len(rows))
    for start in track(range(0, len(rows), height), "Distances"):
        strip = finished(space, space.totals(data.values[rows[start : start + height]], data, rows[start:]))
        for place, line in enumerate(strip):
            yield line[place + 1 :]


def finished(space: Space, totals: Floats) -> Floats:
    """Distances from totals. numpy has no power with the C library's bits, so that root is taken in a kernel."""
    if space.axes.metric != MINKOWSKI:
        return space.finish(totals)
    distances = totals.copy()
    _finish_all.run(totals.size // 4, space.axes, distances.reshape(-1))
    return distances


@kernel
def _finish_all(axes: Axes, totals: Floats) -> None:
    for r in lanes(len(totals)):
        totals[r] = finish(axes, totals[r])
