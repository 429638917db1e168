"""WaveCluster."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting import grid
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.points import POINT_NEEDS, point_model_fields, smoothing_scale
from wekaclust.fitting.preparation import prepare
from wekaclust.scheme.options import option, optional_number

_USUAL_SHARES = (0.5, 0.55, 0.6)  # of the median over the rows of their cell's value
# The filter (-1, 2, 6, 2, -1) / 8: what an even or an odd cell i gives to the coarse cells i // 2 - 1, + 0 and + 1.
_TAPS = np.array([[-1, 6, -1], [0, 2, 2]]) / 8


@dataclass(frozen=True, kw_only=True)
class WaveCluster(Clusterer):
    """Smooth a grid of counts with a wavelet's low-pass filter, and join the high cells (Sheikholeslami et al., 1998).

    High cells that touch are one cluster. A row in another cell, new or not, joins the highest that touches it, if any.
    """

    cells: int = grid.cells_option()
    halvings: int = option("-levels", 1, "Levels of the transform. Each halves the grid.", minimum=1, maximum=16)
    level: float | None = optional_number("-tau", "Least value of a dense cell; from the data by default.", above=0)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "WaveModel":
        grid.check_axes(self.name, len(data.attributes))
        training = prepare(self, data)
        points = training.points
        field_of = cache(partial(transformed, points, self.halvings))

        def usual() -> int:
            return math.ceil(1 / smoothing_scale(points, 10)) << self.halvings

        per_axis, level = grid.choose_grid(self, points, usual, _USUAL_SHARES, field_of)
        field = field_of(per_axis)
        assert field
        regions = field.regions(level)
        regions, labels = regions.by_size(self.name, regions.label(grid.cells_of(points, per_axis) >> self.halvings))
        return WaveModel(self, **point_model_fields(training, labels), per_axis=per_axis, level=level, regions=regions)


@dataclass(frozen=True, eq=False, repr=False)
class WaveModel(grid.GridModel):
    scheme: WaveCluster

    def _label(self, points: Floats) -> Ints:
        return self.regions.label(grid.cells_of(points, self.per_axis) >> self.scheme.halvings)

    def describe(self) -> str:
        transform = f"Levels of the CDF(2,2) transform: {self.scheme.halvings}"
        return self.text([transform, *self.settings(self.scheme, "Least value of a dense cell")])


def transformed(points: Floats, halvings: int, per_axis: int) -> grid.Field | None:
    """The approximation after so many levels, in the cells where it is above 0."""
    fine, places = grid.occupied(grid.cells_of(points, per_axis))
    cells = fine
    values: Floats = np.bincount(places).astype(np.float64)
    for _ in range(halvings):
        if grid.would_explode(cells):
            return None
        per_axis = (per_axis + 1) // 2
        for axis in range(points.shape[1]):
            cells, values = _low_pass(cells, values, axis, per_axis)
    cells, values = cells[values > 0], values[values > 0]
    kinds, joint = grid.occupied(np.concatenate([cells, fine >> halvings]))
    at_rows = np.bincount(joint[: len(cells)], values, len(kinds))[joint[len(cells) :]][places]
    return grid.Field(cells, values, float(np.median(at_rows)) or 1.0, halvings)


def _low_pass(cells: Ints, values: Floats, axis: int, coarse_count: int) -> tuple[Ints, Floats]:
    taps, targets = _TAPS[cells[:, axis] & 1], (cells[:, axis, None] >> 1) + np.arange(-1, 2)
    sources, sides = np.nonzero((taps != 0) & (targets >= 0) & (targets < coarse_count))
    reached = cells[sources]
    reached[:, axis] = targets[sources, sides]
    coarse, places = grid.occupied(reached)
    return coarse, np.bincount(places, values[sources] * taps[sources, sides]).astype(np.float64)
