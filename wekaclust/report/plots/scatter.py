"""The scatter plot and the scatter matrix."""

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
from matplotlib.textpath import TextPath
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import Affine2D

from wekaclust.arrays import Floats, Ints
from wekaclust.errors import OptionError
from wekaclust.report.plots.columns import Column, Table, label_text, most_frequent, sample_of
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import COLOURS, INK, PAIRS, colour_of, mark_of
from wekaclust.report.plots.parts import MOST_GROUPS, Scale, add_badge, add_legend, add_remark, left_out

_USUAL_ATTRIBUTES, _MOST_ATTRIBUTES, _MATRIX_ROWS = 5, 16, 2000
_MOST_AS_VECTORS = 5000
_GRID = 400  # cells along an axis; each is smaller than the smallest point
_LEVELS = 32
_LETTER = TextPath((0, 0), "M")
_M = _LETTER.transformed(Affine2D().translate(*-_LETTER.get_extents().get_points().mean(axis=0)))


class _Paint(NamedTuple):
    """Each row's look: twice its colour's number, plus 1 if it is unclustered."""

    column: Column | None
    looks: Ints

    @classmethod
    def of(cls, table: Table, wanted: str | None, rows: Ints) -> "_Paint":
        whole = table.usual_colour() if wanted is None else table.find(wanted, "--colour")
        column, numbers = whole and whole.take(rows), np.zeros(len(rows), dtype=np.int64)
        if column and column.labels is None:
            scale = Scale.of(column)
            shades = np.minimum((column.values - scale.low) / (scale.high - scale.low) * _LEVELS, _LEVELS - 1)
            numbers = column._replace(values=shades).codes()
        elif column:
            numbers = np.fmod(column.codes(), PAIRS)
        return cls(column, 2 * numbers + (table.run.evaluation.labels[rows] < 0 if table.run else 0))

    def style(self, look: int, size: float) -> dict[str, Any]:
        number, is_unclustered = divmod(look, 2)
        colour: Any = colour_of(number)
        mark: Any = mark_of(number)
        if number >= 0 and self.column and self.column.labels is None:
            colour, mark = colormaps["viridis"]((number + 0.5) / _LEVELS), "o"
        if is_unclustered:
            mark, size = _M, max(3, 1.2 * size)
        return {"color": colour, "marker": mark, "markersize": size, "markeredgewidth": 0, "linestyle": ""}

    def draw(self, axes: Axes, x: Floats, y: Floats, size: float, rasterized: bool) -> None:
        """Many rows are drawn in turns, so that no colour lies on top of all the others."""
        rows = _visible(x, y)
        for turn in np.array_split(rows, min(16, 1 + len(rows) // _MOST_AS_VECTORS)):
            looks = self.looks[turn]
            for look in np.unique(looks).tolist():
                some = turn[looks == look]
                axes.plot(x[some], y[some], **self.style(look, size), alpha=0.85, zorder=1, in_layout=False)
        if rasterized:
            axes.set_rasterization_zorder(1.1)

    def explain(self, figure: Figure, axes: Sequence[Axes], beside: Axes) -> None:
        if not (column := self.column):
            return
        entries: list[tuple[Artist, str]] = []

        def add(look: int, text: str, count: int) -> None:
            if count:
                entries.append((Line2D([], [], **self.style(look, 6)), f"{text} ({count:,})"))

        if column.labels is None:
            scale, ticks = Scale.of(column), FuncFormatter(lambda value, _: column.text(value))
            shades = ScalarMappable(Normalize(scale.low, scale.high), "viridis")
            figure.colorbar(shades, ax=axes, label=label_text(column.name), format=ticks, aspect=40, location="top")
        else:
            codes = column.codes()
            counts, listed = np.bincount(codes[codes >= 0]), most_frequent(codes, MOST_GROUPS)
            for code in listed.tolist():
                add(2 * code, label_text(column.labels[code]), counts[code])
            if others := np.count_nonzero(counts) - len(listed):
                entries.append((Line2D([], [], linestyle=""), f"and {others:,} more"))
        add(-2, "missing", 0 if column.is_cluster else int(np.isnan(column.values).sum()))
        add(-1, "unclustered", int((self.looks % 2).sum()))
        add_legend(beside, "" if column.labels is None else column.name, entries)


def draw_scatter(figure: Figure, table: Table, choices: Choices) -> None:
    rows, random = sample_of(len(table.rows), choices.sample or len(table.rows)), np.random.default_rng(1)
    across, up = (Scale.of(column.take(rows)) for column in _axes_of(table, choices))
    x, y = across.positions(choices.jitter, random), up.positions(choices.jitter, random)
    axes, paint = figure.subplots(), _Paint.of(table, choices.colour, rows)
    paint.draw(axes, x, y, choices.point_size or _point_size(len(rows)), len(rows) > _MOST_AS_VECTORS)
    if paint.column and paint.column.is_cluster:
        codes = paint.column.codes()
        if codes.max(initial=0) >= len(COLOURS):
            for cluster in most_frequent(codes, MOST_GROUPS).tolist():
                members = np.flatnonzero(codes == cluster)
                add_badge(axes, float(np.median(x[members])), float(np.median(y[members])), cluster)
    across.mark(axes, "x")
    up.mark(axes, "y")
    paint.explain(figure, [axes], axes)
    figure.suptitle(table.title)
    add_remark(figure, left_out(len(rows), len(table.rows), "rows, chosen at random"))


def draw_matrix(figure: Figure, table: Table, choices: Choices) -> None:
    asked = table.places(choices.attributes)
    places = asked if choices.attributes else asked[:_USUAL_ATTRIBUTES]
    if (count := len(places)) > _MOST_ATTRIBUTES:
        raise OptionError(f"--attributes names {count} attributes, and a matrix has room for {_MOST_ATTRIBUTES}.")
    rows, random = sample_of(len(table.rows), choices.sample or _MATRIX_ROWS), np.random.default_rng(1)
    scales = [Scale.of(table.attribute(place).take(rows)) for place in places]
    positions = [scale.positions(choices.jitter, random) for scale in scales]
    paint, size = _Paint.of(table, choices.colour, rows), choices.point_size or 0.65 * _point_size(len(rows))
    figure.set_size_inches(side := max(6, 1 + 1.7 * count), side)
    grid = figure.subplots(count, count, squeeze=False)
    for (up, across), axes in np.ndenumerate(grid):
        if up == across:
            _draw_histogram(axes, scales[across])
        else:
            paint.draw(axes, positions[across], positions[up], size, len(rows) * count**2 > 4 * _MOST_AS_VECTORS)
        scales[across].mark(axes, "x", 4)
        scales[up].mark(axes, "y", 4)
        axes.spines[:].set(visible=True, color="#aaaaaa")
        axes.tick_params(labelsize=7)
        axes.xaxis.set_visible(up == count - 1)
        axes.yaxis.set_visible(across == 0 and count > 1)
    paint.explain(figure, list(grid.flat), grid[0, -1])
    if legend := grid[0, -1].get_legend():
        # It is taller than its panel, whose row would stretch to hold it.
        legend.set_in_layout(False)
        figure.set_layout_engine("constrained", rect=(0, 0, side / figure.get_figwidth() - 0.02, 1))
    figure.suptitle(table.title)
    sampled = left_out(len(rows), len(table.rows), "rows, chosen at random")
    add_remark(figure, sampled, left_out(count, len(asked), "attributes"))


def _axes_of(table: Table, choices: Choices) -> tuple[Column, Column]:
    """An axis that is not chosen takes a usual column other than the chosen one."""
    first, second = table.usual_axes()
    y = None if choices.y is None else table.find(choices.y, "--y")
    x = (second if y and y.name == first.name else first) if choices.x is None else table.find(choices.x, "--x")
    return x, y or (first if x.name == second.name else second)


def _draw_histogram(axes: Axes, scale: Scale) -> None:
    """Its heights are shares of the panel, whose scale is that of the panels beside it."""
    values = scale.positions(0, np.random.default_rng(1))
    low = scale.low - scale.step * scale.has_missing
    bins = 20 + 2 * scale.has_missing if scale.column.labels is None else min(60, round(scale.high - low) + 1)
    margin = 0 if scale.column.labels is None else 0.5
    counts, edges = np.histogram(values, bins, (low - margin, scale.high + margin))
    heights = 0.9 * counts / counts.max()
    axes.stairs(heights, edges, fill=True, color=INK, alpha=0.25, transform=axes.get_xaxis_transform())


def _visible(x: Floats, y: Floats) -> Ints:
    """In random order. Of very many rows, one from each cell of a fine grid: the others would lie under it."""
    rows = np.random.default_rng(1).permutation(len(x))
    if len(rows) <= _GRID**2 // 4:
        return rows
    across, up = (((each - each.min()) / (np.ptp(each) or 1) * _GRID).astype(np.int64) for each in (x, y))
    return rows[np.sort(np.unique((across * (_GRID + 1) + up)[rows], return_index=True)[1])]


def _point_size(rows: int) -> float:
    return float(np.clip(20 / rows**0.25, 2, 7))
