"""The grid over [0, 1] that the grid methods share, held as its occupied cells, and clusters of dense cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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

MOST_AXES, MOST_CELLS_PER_AXIS = 6, 100_000
_MOST_NEIGHBOURS = 50_000_000  # of all the occupied cells together
_TOUCHING = 1.5  # a cap for the Chebyshev distance between cells
_MARGIN = 2  # cells beyond the range: one that touches it, and one for all that do not
_OTHER_FINENESS = (1, 0.8, 0.64, 0.5, 0.4, 0.3, 0.2, 1.25, 1.6, 2)
_ALIKE_FINENESS = (1, 0.985, 1.015, 0.97, 1.03)
_ROWS_FOR_STEADY_COUNTS = 50_000
_OTHER_SHARES = (0.15, 0.35, 0.6, 0.85, 1.1, 1.4, 1.8, 2.3, 3)


def cells_option(flag: str = "-cells") -> int:
    summary = "Cells along each axis, or 0 to choose them from the data."
    return option(flag, 0, summary, minimum=0, maximum=MOST_CELLS_PER_AXIS)


def cells_of(points: Floats, per_axis: int) -> Ints:
    """The top of the range belongs to the last cell."""
    return (np.floor(np.clip(points * per_axis, -_MARGIN, per_axis + _MARGIN - 1)) - (points == 1)).astype(np.int64)


def occupied(cells: Ints) -> tuple[Ints, Ints]:
    """The distinct cells in ascending order, and each given one's place among them."""
    places, count = np.zeros(len(cells), dtype=np.int64), 1
    for line in cells.T if len(cells) else ():
        places, count = places * (span := int(np.ptp(line)) + 1) + (line - line.min()), count * span
        if count > 1 << 40:
            kinds, places = np.unique(places, return_inverse=True)
            count = len(kinds)
    if count <= 8 * len(cells):
        places = (np.bincount(places) > 0).cumsum()[places] - 1
    else:
        places = np.unique(places, return_inverse=True)[1]
    examples = np.zeros(places.max(initial=-1) + 1, dtype=np.int64)
    examples[places] = np.arange(len(cells))
    return cells[examples], places


def check_axes(scheme: str, dimensions: int) -> None:
    if dimensions > MOST_AXES:
        raise DataError(
            f"{scheme} takes at most {MOST_AXES} attributes, not {dimensions}, since a cell has 3 to that power "
            "neighbours. Use --ignore, PrincipalComponents or CLIQUE."
        )


def would_explode(cells: Ints) -> bool:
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
        labels, _ = join_within(tree_of(1.0 * cells, CHEBYSHEV), _TOUCHING, np.ones(len(cells), dtype=bool))
        return cls(cells, values, labels)

    def label(self, cells: Ints) -> Ints:
        """A cell that is not dense joins the densest that it touches, the first among equals."""
        kinds, places = occupied(cells)
        labels = np.full(len(kinds), UNCLUSTERED)
        if len(self.cells):
            falling = np.argsort(-self.values, kind="stable")
            for pairs in pairs_within(tree_of(1.0 * self.cells[falling], CHEBYSHEV), 1.0 * kinds, _TOUCHING):
                starts = np.flatnonzero(np.diff(pairs.points, prepend=-1))
                labels[pairs.points[starts]] = self.labels[falling[np.minimum.reduceat(pairs.rows, starts)]]
        return labels[places]

    def by_size(self, scheme: str, labels: Ints) -> tuple["Regions", Ints]:
        """Numbered by the training rows, which have these labels."""
        if labels.max() == UNCLUSTERED:
            note(f"{scheme} found no cluster, because no cell is dense. Lower -tau or -cells.")
        numbers = by_size(labels, len(self.cells))
        return self._replace(labels=numbers[self.labels]), numbers[labels]


class Field(NamedTuple):
    """A value for each of some cells."""

    cells: Ints
    values: Floats
    typical: float  # the median over the rows of their cell's
    halvings: int = 0  # of the grid that the rows were counted on

    def regions(self, level: float) -> Regions:
        return Regions.of(self.cells[self.values >= level], self.values[self.values >= level])


def choose_grid(
    scheme: Any,
    points: Floats,
    usual: Callable[[], int],
    usual_shares: Sequence[float],
    field_of: Callable[[int], Field | None],
) -> tuple[int, float]:
    """The scheme's cells per axis and level, where it leaves them open. A field is None if it would explode."""
    per_axis = scheme.cells or min(usual(), MOST_CELLS_PER_AXIS)
    while (first := field_of(per_axis)) is None:
        if scheme.cells:
            raise OptionError(
                f"{scheme.name}: -cells {per_axis} leaves too many neighbouring cells to search. Lower it."
            )
        per_axis = per_axis * 3 // 4
    if scheme.level is not None:
        return per_axis, scheme.level
    pilot = Pilot.of(points)

    def trials(fineness: Sequence[float], shares: Sequence[float]) -> Iterator[tuple[tuple[int, float], Ints]]:
        counts = (min(max(1, round(per_axis * factor)), MOST_CELLS_PER_AXIS) for factor in fineness)
        for count in [per_axis] if scheme.cells else dict.fromkeys(counts):
            if field := first if count == per_axis else field_of(count):
                cells = cells_of(pilot.points, count) >> field.halvings
                for level in (rounded(each * field.typical) for each in shares):
                    yield (count, level), field.regions(level).label(cells)

    alike = None if len(usual_shares) > 1 and len(points) < _ROWS_FOR_STEADY_COUNTS else 1
    usual_trials = trials(_ALIKE_FINENESS[:alike], usual_shares[:alike])
    return pilot.choose(usual_trials, trials(_OTHER_FINENESS, _OTHER_SHARES))


@dataclass(frozen=True, eq=False, repr=False)
class GridModel(PointModel):
    per_axis: int
    level: float
    regions: Regions

    def parameters(self) -> dict[str, Any]:
        dense = {"cells": self.regions.cells, "values": self.regions.values, "clusters": self.regions.labels}
        return super().parameters() | {"cells_per_axis": self.per_axis, "level": self.level, "dense_cells": dense}

    def settings(self, scheme: Any, level_title: str) -> list[str]:
        return [
            setting("Cells along each axis", "-cells", self.per_axis, scheme.cells > 0),
            setting(level_title, "-tau", self.level, scheme.level is not None),
            f"Dense cells: {len(self.regions.cells)}",
        ]
