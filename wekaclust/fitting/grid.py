"""The grid over [0, 1] that the grid methods share, held as its occupied cells, and clusters of dense cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.errors import DataError, OptionError
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.fitting.pilot import Pilot
from wekaclust.fitting.points import PointModel, by_size, rounded, setting, tree_of
from wekaclust.geometry.components import join_within
from wekaclust.geometry.norms import CHEBYSHEV
from wekaclust.geometry.search import pairs_within
from wekaclust.progress import note
from wekaclust.scheme.options import option

MOST_AXES = 6
MOST_CELLS_PER_AXIS = 100_000
_MOST_NEIGHBOURS = 50_000_000  # of all the occupied cells together
_TOUCHING = 1.5  # a Chebyshev radius that takes in the cells that touch, at 1, and none that do not, from 2 on
_MARGIN = 2  # cells beyond the range: one that touches it, and one for all that do not
_MOST_KEYS = 1 << 40  # one more axis on top of so many keys still fits 64 bits

# What the pilot tries: factors on the usual number of cells per axis, and levels as shares of a typical cell's value.
_ALIKE_FINENESS = (1, 0.985, 1.015, 0.97, 1.03)
_OTHER_FINENESS = (1, 0.8, 0.64, 0.5, 0.4, 0.3, 0.2, 1.25, 1.6, 2)
_OTHER_SHARES = (0.15, 0.35, 0.6, 0.85, 1.1, 1.4, 1.8, 2.3, 3)
_ROWS_FOR_STEADY_COUNTS = 50_000  # from so many on, nearly equal grids agree, and one stands for them all


class GridOptions(Protocol):
    """The options that STING and WaveCluster share."""

    @property
    def name(self) -> str: ...

    @property
    def cells(self) -> int:
        """Along each axis, or 0 to choose from the data."""

    @property
    def level(self) -> float | None:
        """The least value of a dense cell, or None to choose from the data."""


def cells_option(flag: str = "-cells") -> int:
    summary = "Cells along each axis, or 0 to choose from the data. More see finer shapes, but may break clusters up."
    return option(flag, 0, summary, minimum=0, maximum=MOST_CELLS_PER_AXIS)


def cells_of(points: Floats, per_axis: int) -> Ints:
    """Points x axes: the cell that holds each point. The top of the range belongs to the last cell."""
    positions = np.clip(points * per_axis, -_MARGIN, per_axis + _MARGIN - 1)
    np.floor(positions, out=positions)
    positions -= points == 1
    return positions.astype(np.int64)


def occupied(cells: Ints) -> tuple[Ints, Ints]:
    """The distinct cells in ascending order, and each given one's place among them.

    It equals `np.unique(cells, axis=0, return_inverse=True)`, but is faster for giving each cell one integer key.
    """
    keys = np.zeros(len(cells), dtype=np.int64)
    if not len(cells):
        return cells, keys
    key_count = 1
    for column in cells.T:
        extent = int(np.ptp(column)) + 1
        keys = keys * extent + (column - column.min())
        key_count *= extent
        if key_count > _MOST_KEYS:
            used_keys, keys = np.unique(keys, return_inverse=True)
            key_count = len(used_keys)
    if key_count <= 8 * len(cells):  # counting is then cheaper than sorting
        is_used = np.bincount(keys) > 0
        places = is_used.cumsum()[keys] - 1
    else:
        _, places = np.unique(keys, return_inverse=True)
    examples = np.zeros(places.max() + 1, dtype=np.int64)
    examples[places] = np.arange(len(cells))
    return cells[examples], places


def check_axes(scheme: str, dimensions: int) -> None:
    if dimensions > MOST_AXES:
        raise DataError(
            f"{scheme} takes at most {MOST_AXES} attributes, not {dimensions}, since a cell has 3 to that power "
            "neighbours. Use --ignore, PrincipalComponents or CLIQUE."
        )


def would_explode(cells: Ints) -> bool:
    """Whether these cells have too many neighbours in all to be searched."""
    return len(cells) * 3 ** cells.shape[1] > _MOST_NEIGHBOURS


class Regions(NamedTuple):
    """The dense cells, in ascending order. Those that touch, corners included, are one cluster."""

    cells: Ints
    values: Floats
    labels: Ints

    @classmethod
    def of(cls, cells: Ints, values: Floats) -> "Regions":
        if not len(cells):
            return cls(cells, values, np.zeros(0, dtype=np.int64))
        tree = tree_of(cells.astype(np.float64), CHEBYSHEV)
        labels, _ = join_within(tree, _TOUCHING, np.ones(len(cells), dtype=bool))
        return cls(cells, values, labels)

    def label(self, cells: Ints) -> Ints:
        """Each cell's cluster, or -1. One that is not dense joins the densest that it touches, the first of equals."""
        if not len(self.cells):
            return np.full(len(cells), UNCLUSTERED)
        distinct_cells, places = occupied(cells)
        labels = np.full(len(distinct_cells), UNCLUSTERED)
        densest_first = np.argsort(-self.values, kind="stable")
        tree = tree_of(self.cells[densest_first].astype(np.float64), CHEBYSHEV)
        for pairs in pairs_within(tree, distinct_cells.astype(np.float64), _TOUCHING):
            # A cell's pairs are consecutive, and the lowest row of the tree among them is the densest.
            starts = np.flatnonzero(np.diff(pairs.points, prepend=-1))
            densest = densest_first[np.minimum.reduceat(pairs.rows, starts)]
            labels[pairs.points[starts]] = self.labels[densest]
        return labels[places]

    def by_size(self, scheme: str, labels: Ints) -> tuple["Regions", Ints]:
        """The regions and the training rows' labels, numbered again from the cluster with the most rows down."""
        if labels.max() == UNCLUSTERED:
            note(f"{scheme} found no cluster, because no cell is dense. Lower -tau or -cells.")
        numbers = by_size(labels, len(self.cells))
        return self._replace(labels=numbers[self.labels]), numbers[labels]


class Field(NamedTuple):
    """A density on the grid, held as the cells where it is above 0."""

    cells: Ints
    values: Floats
    typical: float  # the median, over the rows, of the value of the row's cell
    halvings: int = 0  # how often the grid that the rows were counted on was halved to give these cells

    def regions(self, level: float) -> Regions:
        is_dense = self.values >= level
        return Regions.of(self.cells[is_dense], self.values[is_dense])


def choose_grid(
    scheme: GridOptions,
    points: Floats,
    usual: Callable[[], int],
    usual_shares: Sequence[float],
    field_of: Callable[[int], Field | None],
) -> tuple[int, float]:
    """The cells per axis and the level of a dense cell: the scheme's own where it sets them, or else from the data.

    `usual` gives the method's usual cells per axis, and `usual_shares` its usual levels as shares of a typical cell's
    value. `field_of` gives its density on a grid of so many cells per axis, or None if that is too large to search.
    """
    per_axis = scheme.cells or min(usual(), MOST_CELLS_PER_AXIS)
    while (usual_field := field_of(per_axis)) is None:
        if scheme.cells:
            raise OptionError(
                f"{scheme.name}: -cells {per_axis} leaves too many neighbouring cells to search. Lower it."
            )
        per_axis = per_axis * 3 // 4
    if scheme.level is not None:
        return per_axis, scheme.level
    pilot = Pilot.of(points)

    def trials(fineness: Sequence[float], shares: Sequence[float]) -> Iterator[tuple[tuple[int, float], Ints]]:
        counts = [per_axis] if scheme.cells else _scaled_counts(per_axis, fineness)
        for count in counts:
            field = usual_field if count == per_axis else field_of(count)
            if field is None:
                continue
            cells = cells_of(pilot.points, count) >> field.halvings
            for share in shares:
                level = rounded(share * field.typical)
                yield (count, level), field.regions(level).label(cells)

    if len(usual_shares) > 1 and len(points) < _ROWS_FOR_STEADY_COUNTS:
        usual_trials = trials(_ALIKE_FINENESS, usual_shares)
    else:
        usual_trials = trials(_ALIKE_FINENESS[:1], usual_shares[:1])
    return pilot.choose(usual_trials, trials(_OTHER_FINENESS, _OTHER_SHARES))


def _scaled_counts(per_axis: int, factors: Sequence[float]) -> list[int]:
    """The allowed number of cells that is nearest to each multiple of `per_axis`, without repeats."""
    counts = [min(max(1, round(per_axis * factor)), MOST_CELLS_PER_AXIS) for factor in factors]
    return list(dict.fromkeys(counts))


@dataclass(frozen=True, eq=False, repr=False)
class GridModel(PointModel):
    """A model whose clusters are regions of dense cells."""

    per_axis: int
    level: float
    regions: Regions

    def parameters(self) -> dict[str, Any]:
        dense = {"cells": self.regions.cells, "values": self.regions.values, "clusters": self.regions.labels}
        return super().parameters() | {"cells_per_axis": self.per_axis, "level": self.level, "dense_cells": dense}

    def settings(self, scheme: GridOptions, level_title: str) -> list[str]:
        """The lines of the model's text that describe the grid."""
        return [
            setting("Cells along each axis", "-cells", self.per_axis, scheme.cells > 0),
            setting(level_title, "-tau", self.level, scheme.level is not None),
            f"Dense cells: {len(self.regions.cells)}",
        ]
