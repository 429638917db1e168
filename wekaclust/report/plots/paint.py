"""The points of the scatter plot and the scatter matrix: their colours, marks and sizes, and their legend."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import Affine2D

from wekaclust.arrays import Floats, Ints
from wekaclust.report.plots.columns import Column, PlotTable, label_text
from wekaclust.report.plots.palette import PAIRS, colour_of, mark_of
from wekaclust.report.plots.parts import MOST_GROUPS, add_legend
from wekaclust.report.plots.scale import Scale
from wekaclust.report.plots.selection import most_frequent

MOST_AS_VECTORS = 5000  # more points are rasterised, or an SVG or PDF file would be huge
_MOST_TURNS = 16
_GRID = 400  # cells along an axis; each is smaller than the smallest point
_LEVELS = 32  # of colour, for a numeric column
_MISSING_LOOK = -2
_UNCLUSTERED_LOOK = -1


def _centred_letter(letter: str) -> Path:
    outline = TextPath((0, 0), letter)
    x, y = outline.get_extents().get_points().mean(axis=0)
    return outline.transformed(Affine2D().translate(-x, -y))


_UNCLUSTERED_MARK = _centred_letter("M")  # as in the Explorer


class Paint(NamedTuple):
    """How the rows are coloured.

    A row's look is twice its colour's number, plus 1 if it is unclustered. Rows of one look are drawn in one call.
    """

    column: Column | None
    looks: Ints

    @classmethod
    def of(cls, table: PlotTable, wanted: str | None, rows: Ints) -> "Paint":
        column = table.usual_colour() if wanted is None else table.find(wanted, "--colour")
        if column is None:
            looks = np.zeros(len(rows), dtype=np.int64)
        else:
            column = column.take(rows)
            looks = 2 * _colour_numbers(column)
        if table.run:
            looks += table.run.evaluation.labels[rows] < 0
        return cls(column, looks)

    def draw(self, axes: Axes, x: Floats, y: Floats, size: float, rasterized: bool) -> None:
        """Many rows are drawn in turns, so that no colour lies on top of all the others."""
        rows = _visible(x, y)
        turns = min(_MOST_TURNS, 1 + len(rows) // MOST_AS_VECTORS)
        for turn in np.array_split(rows, turns):
            looks = self.looks[turn]
            for look in np.unique(looks).tolist():
                alike = turn[looks == look]
                axes.plot(x[alike], y[alike], **self._style(look, size), alpha=0.85, zorder=1, in_layout=False)
        if rasterized:
            axes.set_rasterization_zorder(1.1)

    def explain(self, figure: Figure, axes: Sequence[Axes], beside: Axes) -> None:
        """Add a colour bar above `axes` for numbers, and a legend next to `beside` for labels and special rows."""
        column = self.column
        if column is None:
            return
        if column.labels is None:
            _add_colour_bar(figure, axes, column)
            title = ""
            entries = []
        else:
            title = column.name
            entries = self._label_entries(column)
        missing = int(np.isnan(column.values).sum())
        if missing and not column.is_cluster:
            entries.append(self._entry(_MISSING_LOOK, "missing", missing))
        if unclustered := int((self.looks % 2).sum()):
            entries.append(self._entry(_UNCLUSTERED_LOOK, "unclustered", unclustered))
        add_legend(beside, title, entries)

    def _label_entries(self, column: Column) -> list[tuple[Artist, str]]:
        codes = column.codes()
        counts = np.bincount(codes[codes >= 0])
        listed = most_frequent(codes, MOST_GROUPS).tolist()
        entries = [self._entry(2 * code, label_text(column.text(code)), counts[code]) for code in listed]
        if others := np.count_nonzero(counts) - len(listed):
            entries.append((Line2D([], [], linestyle=""), f"and {others:,} more"))
        return entries

    def _entry(self, look: int, text: str, count: int) -> tuple[Artist, str]:
        return Line2D([], [], **self._style(look, 6)), f"{text} ({count:,})"

    def _style(self, look: int, size: float) -> dict[str, Any]:
        number, is_unclustered = divmod(look, 2)
        colour: Any = colour_of(number)
        mark: Any = mark_of(number)
        if number >= 0 and self.column and self.column.labels is None:
            colour = colormaps["viridis"]((number + 0.5) / _LEVELS)
            mark = "o"
        if is_unclustered:
            mark = _UNCLUSTERED_MARK
            size = max(3, 1.2 * size)
        return {"color": colour, "marker": mark, "markersize": size, "markeredgewidth": 0, "linestyle": ""}


def usual_point_size(rows: int) -> float:
    return float(np.clip(20 / rows**0.25, 2, 7))


def _colour_numbers(column: Column) -> Ints:
    """A label's number or a number's level, and -1 for a missing value."""
    if column.labels is not None:
        return np.fmod(column.codes(), PAIRS)  # unlike %, it keeps -1
    scale = Scale.of(column)
    shares = (column.values - scale.low) / (scale.high - scale.low)
    levels = np.minimum(shares * _LEVELS, _LEVELS - 1)
    return column._replace(values=levels).codes()


def _add_colour_bar(figure: Figure, axes: Sequence[Axes], column: Column) -> None:
    scale = Scale.of(column)
    ticks = FuncFormatter(lambda value, _: column.text(value))
    shades = ScalarMappable(Normalize(scale.low, scale.high), "viridis")
    figure.colorbar(shades, ax=axes, label=label_text(column.name), format=ticks, aspect=40, location="top")


def _visible(x: Floats, y: Floats) -> Ints:
    """The rows to draw, in random order. Of very many, one from each cell of a fine grid, which hides the others."""
    rows = np.random.default_rng(1).permutation(len(x))
    if len(rows) <= _GRID**2 // 4:
        return rows
    cells = _grid_places(x) * (_GRID + 1) + _grid_places(y)
    _, first_in_cell = np.unique(cells[rows], return_index=True)
    return rows[np.sort(first_in_cell)]


def _grid_places(positions: Floats) -> Ints:
    extent = np.ptp(positions) or 1
    return ((positions - positions.min()) / extent * _GRID).astype(np.int64)
