"""The scatter matrix: a scatter plot for each pair of attributes, and histograms on the diagonal."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wekaclust.errors import OptionError
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.paint import MOST_AS_VECTORS, Paint, usual_point_size
from wekaclust.report.plots.palette import INK
from wekaclust.report.plots.parts import add_remark, left_out
from wekaclust.report.plots.scale import Scale
from wekaclust.report.plots.selection import rows_to_draw

_USUAL_ATTRIBUTES = 5
_MOST_ATTRIBUTES = 16
_USUAL_ROWS = 2000
_MOST_TICKS = 4


def draw_matrix(figure: Figure, table: PlotTable, choices: Choices) -> None:
    asked = table.places(choices.attributes)
    places = asked if choices.attributes else asked[:_USUAL_ATTRIBUTES]
    count = len(places)
    if count > _MOST_ATTRIBUTES:
        raise OptionError(f"--attributes names {count} attributes, and a matrix has room for {_MOST_ATTRIBUTES}.")
    rows = rows_to_draw(len(table.rows), choices.sample or _USUAL_ROWS)
    scales = [Scale.of(table.attribute(place).take(rows)) for place in places]
    random = np.random.default_rng(1)
    positions = [scale.positions(choices.jitter, random) for scale in scales]
    paint = Paint.of(table, choices.colour, rows)
    size = choices.point_size or 0.65 * usual_point_size(len(rows))
    rasterized = len(rows) * count**2 > 4 * MOST_AS_VECTORS

    side = max(6, 1 + 1.7 * count)
    figure.set_size_inches(side, side)
    grid = figure.subplots(count, count, squeeze=False)
    for (up, across), axes in np.ndenumerate(grid):
        if up == across:
            _draw_histogram(axes, scales[across])
        else:
            paint.draw(axes, positions[across], positions[up], size, rasterized)
        scales[across].mark(axes, "x", _MOST_TICKS)
        scales[up].mark(axes, "y", _MOST_TICKS)
        axes.spines[:].set(visible=True, color="#aaaaaa")
        axes.tick_params(labelsize=7)
        axes.xaxis.set_visible(up == count - 1)
        axes.yaxis.set_visible(across == 0 and count > 1)
    top_right = grid[0, -1]
    paint.explain(figure, list(grid.flat), top_right)
    if legend := top_right.get_legend():
        # The legend is taller than its panel, whose row would stretch to hold it.
        legend.set_in_layout(False)
        figure.set_layout_engine("constrained", rect=(0, 0, side / figure.get_figwidth() - 0.02, 1))
    figure.suptitle(table.title)
    sampled = left_out(len(rows), len(table.rows), "rows, chosen at random")
    add_remark(figure, sampled, left_out(count, len(asked), "attributes"))


def _draw_histogram(axes: Axes, scale: Scale) -> None:
    """The bars' heights are shares of the panel, because its vertical scale is that of the panels beside it."""
    values = scale.positions(0, np.random.default_rng(1))
    low = scale.missing_position if scale.has_missing else scale.low
    if scale.column.labels is None:
        bins = 22 if scale.has_missing else 20  # the band of missing values is two bins wide
        margin = 0.0
    else:
        bins = min(60, round(scale.high - low) + 1)
        margin = 0.5
    counts, edges = np.histogram(values, bins, (low - margin, scale.high + margin))
    heights = 0.9 * counts / counts.max()
    axes.stairs(heights, edges, fill=True, color=INK, alpha=0.25, transform=axes.get_xaxis_transform())
