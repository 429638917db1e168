"""The reachability plot of OPTICS."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from wekaclust.arrays import Floats, Ints
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import FAINT, SHADES, colour_of
from wekaclust.report.plots.parts import DASHED, MOST_GROUPS, add_badge, add_legend, add_remark
from wekaclust.report.plots.selection import most_frequent
from wekaclust.report.plots.structures import held_ordering

_MOST_BARS = 600
_NOISE = "#555555"


def draw_reachability(figure: Figure, table: PlotTable, choices: Choices) -> None:
    """The plot is of the full training set, in every test mode."""
    assert table.run
    model = held_ordering(table.run.model)
    assert model
    reach = model.reachabilities[model.order]
    labels = model.labels[model.order]
    threshold = model.scheme.cut if choices.threshold is None else choices.threshold
    if threshold == np.inf:
        threshold = None
    highest = reach[np.isfinite(reach)].max(initial=0)
    top = 1.12 * max(highest, threshold or 0) or 1

    figure.set_size_inches(9, 4.5)
    axes = figure.subplots()
    _draw_bars(axes, reach, labels, top)
    for cluster in most_frequent(labels, MOST_GROUPS).tolist():
        members = np.flatnonzero(labels == cluster)
        if len(members) > len(labels) / 100:  # a narrower valley has no room for a badge
            add_badge(axes, 1 + float(np.median(members)), 0.96 * top, cluster)

    entries: list[tuple[Artist, str]] = []
    if threshold is not None:
        line = axes.axhline(threshold, **DASHED)
        entries.append((line, f"threshold {threshold:g}"))
    if (labels >= 0).any():
        entries.append((Patch(color=colour_of(0)), "a cluster, numbered above"))
        if (labels < 0).any():
            entries.append((Patch(color=_NOISE), "unclustered"))
    entries.append((Patch(color=FAINT), "undefined"))
    add_legend(axes, "", entries)

    axes.set(xlim=(0.5, len(reach) + 0.5), ylim=(0, top), xlabel="Rows, in the order of OPTICS", ylabel="Reachability")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.suptitle(table.title)
    remarks = ["Each valley is a dense group of rows."]
    if len(reach) > _MOST_BARS:
        remarks.append("A bar is the highest of the rows that it covers.")
    add_remark(figure, *remarks)


def _draw_bars(axes: Axes, reach: Floats, labels: Ints, top: float) -> None:
    """Where rows outnumber the bars, a bar is as high as the highest of its rows, so that no peak is lost."""
    bar_count = min(len(reach), _MOST_BARS)
    edges = np.linspace(0, len(reach), bar_count + 1).astype(np.int64)
    heights = np.maximum.reduceat(reach, edges[:-1])
    middle_rows = (edges[:-1] + edges[1:]) // 2
    clusters = labels[middle_rows]
    colours = np.array(SHADES)[clusters % len(SHADES)]
    colours[clusters < 0] = _NOISE
    colours[np.isinf(heights)] = FAINT
    for colour in np.unique(colours).tolist():
        bars = np.where(colours == colour, np.minimum(heights, top), 0)
        axes.stairs(bars, edges + 0.5, fill=True, color=colour, linewidth=0)
