"""STING."""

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

_USUAL_SHARE = 0.35  # of the median over the rows of their cell's count


class Summaries(NamedTuple):
    """What a cell keeps of its rows. All but the counts are cells x axes."""

    counts: Floats
    means: Floats
    squares: Floats  # of the deviations
    lowest: Floats
    highest: Floats

    @classmethod
    def of_rows(cls, points: Floats) -> "Summaries":
        return cls(np.ones(len(points)), points, np.zeros(points.shape), points, points)

    def take(self, cells: Ints) -> "Summaries":
        return Summaries._make(each[cells] for each in self)

    def merged(self, groups: Ints) -> "Summaries":
        counts, lines = np.bincount(groups, self.counts), []
        for means, squares, lowest, highest in zip(*(each.T for each in self[1:]), strict=True):
            mean = np.bincount(groups, self.counts * means) / counts
            np.minimum.at(low := np.full(len(counts), np.inf), groups, lowest)
            np.maximum.at(high := np.full(len(counts), -np.inf), groups, highest)
            lines.append((mean, np.bincount(groups, squares + self.counts * (means - mean[groups]) ** 2), low, high))
        return Summaries(counts.astype(np.float64), *np.array(lines, dtype=np.float64).transpose(1, 2, 0).copy())


class Layer(NamedTuple):
    cells: Ints
    summaries: Summaries
    places: Ints  # among these, of the cells below or of the rows


@dataclass(frozen=True, kw_only=True)
class STING(Clusterer):
    """Summarise the rows in a pyramid of grids, and descend it to the regions of dense cells (Wang et al., 1997).

    Dense cells that touch are one cluster. A row in another cell, new or not, joins the densest that it touches.
    """

    cells: int = grid.cells_option()
    level: float | None = optional_number("-tau", "Rows that make a cell dense; from the data by default.", above=0)

    def needs(self) -> Needs:
        return POINT_NEEDS

    def fit(self, data: Dataset) -> "STINGModel":
        grid.check_axes(self.name, len(data.attributes))
        training = prepare(self, data)
        points = training.points
        per_axis, level = grid.choose_grid(
            self, points, lambda: math.ceil(1 / smoothing_scale(points, 12)), [_USUAL_SHARE], partial(_counts, points)
        )
        layers = _pyramid(points, per_axis)
        dense, examined = _query(layers, level)
        leaves = layers[0]
        regions = grid.Regions.of(leaves.cells[dense], leaves.summaries.counts[dense])
        regions, labels = regions.by_size(self.name, regions.label(leaves.cells)[leaves.places])
        return STINGModel(
            self,
            **point_model_fields(training, labels),
            per_axis=per_axis,
            level=level,
            regions=regions,
            summaries=leaves.summaries.take(dense).merged(regions.labels),
            descent=examined,
        )


@dataclass(frozen=True, eq=False, repr=False)
class STINGModel(grid.GridModel):
    scheme: STING
    summaries: Summaries  # of each cluster's dense cells
    descent: Ints  # for each layer from the top: its cells that are occupied, examined and dense

    def _label(self, points: Floats) -> Ints:
        return self.regions.label(grid.cells_of(points, self.per_axis))

    def parameters(self) -> dict[str, Any]:
        layers = [dict(zip(("occupied", "examined", "dense"), each, strict=True)) for each in self.descent.tolist()]
        regions = [
            {"rows": rows} | dict(zip(("mean", "deviation", "lowest", "highest"), self.by_attribute(each), strict=True))
            for rows, each in zip(self.summaries.counts, self._figures(), strict=True)
        ]
        return super().parameters() | {"layers": layers, "regions": regions}

    def describe(self) -> str:
        lines = ["Layer  Occupied  Examined     Dense"]
        lines += (f"{layer:5}{a:10}{b:10}{c:10}" for layer, (a, b, c) in enumerate(self.descent.tolist(), 1))
        lines += ["", self.list_title("Regions of dense cells")] * bool(self.cluster_count)
        for cluster, figures in enumerate(self._figures()[:MOST_CLUSTERS_LISTED]):
            lines += ["", f"Cluster {cluster}: {self.summaries.counts[cluster]:.0f} rows"]
            for attribute, each in zip(self.attributes, figures.T.tolist(), strict=True):
                mean, deviation, low, high = map(figure, each)
                lines.append(f"  {attribute.name}: {low} to {high}, mean {mean} +/-{deviation}")
        return self.text(self.settings(self.scheme, "Least rows in a dense cell"), lines)

    def _figures(self) -> Floats:
        """Clusters x (mean, deviation, lowest, highest) x attributes."""
        counts, means, squares, lowest, highest = self.summaries
        scale = np.nan_to_num(self.space.axes.scale, posinf=0)
        deviations = np.sqrt(squares / np.maximum(counts - 1, 1)[:, None]) * scale
        return np.stack([self.original(means), deviations, self.original(lowest), self.original(highest)], axis=1)


def _counts(points: Floats, per_axis: int) -> grid.Field | None:
    cells, places = grid.occupied(grid.cells_of(points, per_axis))
    counts = np.bincount(places).astype(np.float64)
    return None if grid.would_explode(cells) else grid.Field(cells, counts, float(np.median(counts[places])))


def _pyramid(points: Floats, per_axis: int) -> list[Layer]:
    """From the leaves up to a single cell."""
    cells, summaries, layers = grid.cells_of(points, per_axis), Summaries.of_rows(points), []
    for _ in range((per_axis - 1).bit_length() + 1):
        cells, places = grid.occupied(cells)
        layers.append(Layer(cells, summaries := summaries.merged(places), places))
        cells = cells >> 1
    return layers


def _query(layers: list[Layer], level: float) -> tuple[Ints, Ints]:
    """The dense leaves, found by examining only the children of dense cells; and the figures of that descent."""
    examined, figures = np.zeros(1, dtype=np.int64), []
    for layer in reversed(layers):
        dense = examined[layer.summaries.counts[examined] >= level]
        figures.append((len(layer.cells), len(examined), len(dense)))
        if layer is not layers[0]:
            examined = np.flatnonzero(np.isin(layer.places, dense))
    return dense, np.array(figures)
