"""WaveCluster: regions of high cells in a grid of counts that a wavelet transform has smoothed."""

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

_USUAL_SHARES = (0.5, 0.55, 0.6)  # of the value of a typical row's cell
_ROWS_PER_CELL_WIDTH = 10  # the usual coarse cell is as wide as the distance to this neighbour
# The filter (-1, 2, 6, 2, -1) / 8: what an even or an odd cell i gives to the coarse cells i // 2 - 1, + 0 and + 1.
_TAPS = np.array([[-1, 6, -1], [0, 2, 2]]) / 8


@dataclass(frozen=True, kw_only=True)
class WaveCluster(Clusterer):
    """Smooth a grid of counts with a wavelet's low-pass filter, and join the high cells (Sheikholeslami et al., 1998).

    High cells that touch are one cluster. A row in another cell, new or not, joins the highest that touches it, if any.
    """

    cells: int = grid.cells_option()
    halvings: int = option(
        "-levels",
        1,
        "Levels of the transform. Each halves the grid, so more give smoother, coarser clusters.",
        minimum=1,
        maximum=16,
    )
    level: float | None = optional_number(
        "-tau",
        "Least smoothed count of a dense cell; from the data by default. Raise it to part clusters that touch.",
        above=0,
    )

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "WaveModel":
        grid.check_axes(self.name, len(data.attributes))
        training = prepare(self, data)
        points = training.points
        field_of = cache(partial(transformed, points, self.halvings))

        def usual_per_axis() -> int:
            coarse_per_axis = math.ceil(1 / smoothing_scale(points, _ROWS_PER_CELL_WIDTH))
            return coarse_per_axis << self.halvings

        per_axis, level = grid.choose_grid(self, points, usual_per_axis, _USUAL_SHARES, field_of)
        field = field_of(per_axis)
        assert field is not None  # only a grid that can be searched is chosen
        regions = field.regions(level)
        coarse_cells = grid.cells_of(points, per_axis) >> self.halvings
        regions, labels = regions.by_size(self.name, regions.label(coarse_cells))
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
    """The smoothed counts after so many levels of the transform, or None if the cells are too many to search."""
    fine_cells, fine_places = grid.occupied(grid.cells_of(points, per_axis))
    cells = fine_cells
    values: Floats = np.bincount(fine_places).astype(np.float64)
    for _ in range(halvings):
        if grid.would_explode(cells):
            return None
        per_axis = (per_axis + 1) // 2
        for axis in range(points.shape[1]):
            cells, values = _low_pass(cells, values, axis, per_axis)
    is_positive = values > 0
    cells = cells[is_positive]
    values = values[is_positive]
    at_fine_cells = _values_at(fine_cells >> halvings, cells, values)
    typical = float(np.median(at_fine_cells[fine_places]))
    return grid.Field(cells, values, typical or 1.0, halvings)


def _values_at(wanted: Ints, cells: Ints, values: Floats) -> Floats:
    """The value of each wanted cell, which is 0 unless it is among `cells`."""
    all_cells, places = grid.occupied(np.concatenate([cells, wanted]))
    all_values = np.zeros(len(all_cells))
    all_values[places[: len(cells)]] = values
    return all_values[places[len(cells) :]]


def _low_pass(cells: Ints, values: Floats, axis: int, coarse_count: int) -> tuple[Ints, Floats]:
    """Smooth along one axis and halve it, to `coarse_count` cells. What would fall beyond the ends is dropped."""
    taps = _TAPS[cells[:, axis] & 1]
    targets = (cells[:, axis, None] >> 1) + np.arange(-1, 2)
    contributes = (taps != 0) & (targets >= 0) & (targets < coarse_count)
    sources, sides = np.nonzero(contributes)
    reached = cells[sources]
    reached[:, axis] = targets[sources, sides]
    coarse_cells, places = grid.occupied(reached)
    coarse_values = np.bincount(places, values[sources] * taps[sources, sides])
    return coarse_cells, coarse_values.astype(np.float64)
