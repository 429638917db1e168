"""STING: a pyramid of grids whose cells summarise their rows."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.fitting import grid
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import Needs
from wekaclust.fitting.points import MOST_CLUSTERS_LISTED, POINT_NEEDS, figure, point_model_fields, smoothing_scale
from wekaclust.fitting.preparation import prepare
from wekaclust.scheme.options import optional_number
from wekaclust.text.table import aligned_table

_USUAL_SHARE = 0.35  # of the count of a typical row's cell
_ROWS_PER_CELL_WIDTH = 12  # the usual cell is as wide as the distance to this neighbour
_LAYER_HEADINGS = ("Layer", "Occupied", "Examined", "   Dense")  # the columns of counts are equally wide


class Summaries(NamedTuple):
    """What each cell keeps of its rows. All but the counts are cells x axes."""

    counts: Floats
    means: Floats
    squares: Floats  # sums of squared deviations from the means
    lowest: Floats
    highest: Floats

    @classmethod
    def of_rows(cls, points: Floats) -> "Summaries":
        """Each point as a cell of its own."""
        return cls(np.ones(len(points)), points, np.zeros(points.shape), points, points)

    def take(self, cells: Ints) -> "Summaries":
        return Summaries._make(statistic[cells] for statistic in self)

    def merged(self, groups: Ints) -> "Summaries":
        """The summary of each group of cells, from their summaries alone. `groups` has each cell's group."""
        counts = np.bincount(groups, self.counts).astype(np.float64)
        shape = (self.means.shape[1], len(counts))  # an axis to a line, since `ufunc.at` is fastest on whole lines
        means = np.empty(shape)
        squares = np.empty(shape)
        lowest = np.full(shape, np.inf)
        highest = np.full(shape, -np.inf)
        for axis in range(len(means)):
            means[axis] = np.bincount(groups, self.counts * self.means[:, axis]) / counts
            shifts = self.means[:, axis] - means[axis][groups]
            squares[axis] = np.bincount(groups, self.squares[:, axis] + self.counts * shifts**2)
            np.minimum.at(lowest[axis], groups, self.lowest[:, axis])
            np.maximum.at(highest[axis], groups, self.highest[:, axis])
        return Summaries(counts, means.T.copy(), squares.T.copy(), lowest.T.copy(), highest.T.copy())


class Layer(NamedTuple):
    """The occupied cells of one grid of the pyramid."""

    cells: Ints
    summaries: Summaries
    places: Ints  # for each cell of the layer below, or each row, which of these cells holds it


@dataclass(frozen=True, kw_only=True)
class STING(Clusterer):
    """Summarise the rows in a pyramid of grids, and descend it to the regions of dense cells (Wang et al., 1997).

    Dense cells that touch are one cluster. A row in another cell, new or not, joins the densest that it touches.
    """

    cells: int = grid.cells_option()
    level: float | None = optional_number(
        "-tau", "Rows that make a cell dense; from the data by default. Raise it to part clusters that touch.", above=0
    )

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "STINGModel":
        grid.check_axes(self.name, len(data.attributes))
        training = prepare(self, data)
        points = training.points

        def usual_per_axis() -> int:
            return math.ceil(1 / smoothing_scale(points, _ROWS_PER_CELL_WIDTH))

        per_axis, level = grid.choose_grid(self, points, usual_per_axis, [_USUAL_SHARE], partial(_counts, points))
        layers = _pyramid(points, per_axis)
        dense, descent = _descend(layers, level)
        leaves = layers[0]
        regions = grid.Regions.of(leaves.cells[dense], leaves.summaries.counts[dense])
        leaf_labels = regions.label(leaves.cells)
        regions, labels = regions.by_size(self.name, leaf_labels[leaves.places])
        return STINGModel(
            self,
            **point_model_fields(training, labels),
            per_axis=per_axis,
            level=level,
            regions=regions,
            summaries=leaves.summaries.take(dense).merged(regions.labels),
            descent=descent,
        )


@dataclass(frozen=True, eq=False, repr=False)
class STINGModel(grid.GridModel):
    scheme: STING
    summaries: Summaries  # of each cluster's dense cells
    descent: Ints  # for each layer from the top: its cells that are occupied, examined and dense

    def _label(self, points: Floats) -> Ints:
        return self.regions.label(grid.cells_of(points, self.per_axis))

    def parameters(self) -> dict[str, Any]:
        layers = [
            {"occupied": occupied, "examined": examined, "dense": dense}
            for occupied, examined, dense in self.descent.tolist()
        ]
        regions = []
        for rows, statistics in zip(self.summaries.counts, self._statistics(), strict=True):
            mean, deviation, lowest, highest = self.by_attribute(statistics)
            regions.append({"rows": rows, "mean": mean, "deviation": deviation, "lowest": lowest, "highest": highest})
        return super().parameters() | {"layers": layers, "regions": regions}

    def describe(self) -> str:
        lines = self._layer_table()
        if self.cluster_count:
            lines += ["", self.list_title("Regions of dense cells")]
        for cluster, statistics in enumerate(self._statistics()[:MOST_CLUSTERS_LISTED]):
            lines += ["", f"Cluster {cluster}: {self.summaries.counts[cluster]:.0f} rows"]
            for attribute, values in zip(self.attributes, statistics.T.tolist(), strict=True):
                mean, deviation, lowest, highest = map(figure, values)
                lines.append(f"  {attribute.name}: {lowest} to {highest}, mean {mean} +/-{deviation}")
        return self.text(self.settings(self.scheme, "Least rows in a dense cell"), lines)

    def _layer_table(self) -> list[str]:
        rows = [list(_LAYER_HEADINGS)]
        for layer, (occupied, examined, dense) in enumerate(self.descent.tolist(), 1):
            rows.append([str(layer), str(occupied), str(examined), str(dense)])
        return aligned_table(rows, left_columns=())

    def _statistics(self) -> Floats:
        """Clusters x (mean, deviation, lowest, highest) x attributes, in the attributes' own units."""
        counts, means, squares, lowest, highest = self.summaries
        scale = np.nan_to_num(self.space.axes.scale, posinf=0)  # a constant attribute's is infinite
        variances = squares / np.maximum(counts - 1, 1)[:, None]
        deviations = np.sqrt(variances) * scale
        return np.stack([self.original(means), deviations, self.original(lowest), self.original(highest)], axis=1)


def _counts(points: Floats, per_axis: int) -> grid.Field | None:
    """The number of points in each occupied cell, or None if those cells are too many to search."""
    cells, places = grid.occupied(grid.cells_of(points, per_axis))
    if grid.would_explode(cells):
        return None
    counts = np.bincount(places).astype(np.float64)
    return grid.Field(cells, counts, float(np.median(counts[places])))


def _pyramid(points: Floats, per_axis: int) -> list[Layer]:
    """The layers from the finest grid up to a single cell, each with half as many cells per axis as the one below."""
    cells = grid.cells_of(points, per_axis)
    summaries = Summaries.of_rows(points)
    layers = []
    for _ in range((per_axis - 1).bit_length() + 1):
        cells, places = grid.occupied(cells)
        summaries = summaries.merged(places)
        layers.append(Layer(cells, summaries, places))
        cells = cells >> 1
    return layers


def _descend(layers: list[Layer], level: float) -> tuple[Ints, Ints]:
    """The dense cells of the finest grid, found by examining only the children of dense cells.

    Also, for each layer from the top, how many of its cells are occupied, examined and dense.
    """
    examined = np.zeros(1, dtype=np.int64)
    descent = []
    for layer in reversed(layers):
        dense = examined[layer.summaries.counts[examined] >= level]
        descent.append((len(layer.cells), len(examined), len(dense)))
        if layer is not layers[0]:
            examined = np.flatnonzero(np.isin(layer.places, dense))
    return dense, np.array(descent)
