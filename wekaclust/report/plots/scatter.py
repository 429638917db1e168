"""The scatter plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wekaclust.arrays import Floats, Ints
from wekaclust.report.plots.columns import Column, PlotTable
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.paint import MOST_AS_VECTORS, Paint, usual_point_size
from wekaclust.report.plots.palette import COLOURS
from wekaclust.report.plots.parts import MOST_GROUPS, add_badge, add_remark, left_out
from wekaclust.report.plots.scale import Scale
from wekaclust.report.plots.selection import most_frequent, rows_to_draw


def draw_scatter(figure: Figure, table: PlotTable, choices: Choices) -> None:
    rows = rows_to_draw(len(table.rows), choices.sample or len(table.rows))
    x_column, y_column = _axes_of(table, choices)
    across = Scale.of(x_column.take(rows))
    up = Scale.of(y_column.take(rows))
    random = np.random.default_rng(1)
    x = across.positions(choices.jitter, random)
    y = up.positions(choices.jitter, random)
    paint = Paint.of(table, choices.colour, rows)
    size = choices.point_size or usual_point_size(len(rows))

    axes = figure.subplots()
    paint.draw(axes, x, y, size, rasterized=len(rows) > MOST_AS_VECTORS)
    if paint.column and paint.column.is_cluster:
        _number_clusters(axes, x, y, paint.column.codes())
    across.mark(axes, "x")
    up.mark(axes, "y")
    paint.explain(figure, [axes], axes)
    figure.suptitle(table.title)
    add_remark(figure, left_out(len(rows), len(table.rows), "rows, chosen at random"))


def _axes_of(table: PlotTable, choices: Choices) -> tuple[Column, Column]:
    """The columns for x and y. An axis that is not chosen takes a usual column other than the chosen one."""
    first, second = table.usual_axes()
    y = None if choices.y is None else table.find(choices.y, "--y")
    if choices.x is not None:
        x = table.find(choices.x, "--x")
    elif y is not None and y.name == first.name:
        x = second
    else:
        x = first
    if y is None:
        y = first if x.name == second.name else second
    return x, y


def _number_clusters(axes: Axes, x: Floats, y: Floats, labels: Ints) -> None:
    """Where there are more clusters than distinct colours, put each one's number at its median."""
    if labels.max(initial=0) < len(COLOURS):
        return
    for cluster in most_frequent(labels, MOST_GROUPS).tolist():
        members = np.flatnonzero(labels == cluster)
        add_badge(axes, float(np.median(x[members])), float(np.median(y[members])), cluster)
