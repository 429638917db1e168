"""One attribute's distribution in each cluster."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from wekaclust.arrays import Ints
from wekaclust.errors import OptionError
from wekaclust.report.plots.columns import Column, PlotTable, label_text
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import FAINT, INK, colour_of
from wekaclust.report.plots.parts import MOST_GROUPS, MOST_LABELS, add_legend, add_remark, left_out
from wekaclust.report.plots.scale import Scale
from wekaclust.report.plots.selection import most_frequent
from wekaclust.report.wording import counted

_MOST_BINS = 40


def draw_distribution(figure: Figure, table: PlotTable, choices: Choices) -> None:
    """A line for each cluster, and one for the unclustered rows. Every row counts once."""
    column = _chosen_column(table, choices)
    labels = table.clusters().codes()
    clusters = most_frequent(labels, MOST_GROUPS).tolist()
    groups = {cluster: np.flatnonzero(labels == cluster) for cluster in clusters}
    if (labels < 0).any():
        groups[-1] = np.flatnonzero(labels < 0)

    line_height = 0.55 if len(groups) < 12 else 0.3
    figure.set_figheight(max(3, 1.5 + len(groups) * line_height))
    axes = figure.subplots()
    remarks = []
    if column.labels is None:
        _draw_histograms(axes, column, groups)
        remarks.append("Under each histogram: the range, the quartiles and the median.")
    else:
        _draw_shares(axes, column, groups)
    axes.set_yticks(range(len(groups)), [_group_text(cluster, len(rows)) for cluster, rows in groups.items()])
    axes.set(ylim=(len(groups) - 0.4, -0.6), ylabel="cluster")
    figure.suptitle(table.title)
    remarks.append(left_out(len(clusters), len(np.unique(labels[labels >= 0])), "clusters"))
    add_remark(figure, *remarks)


def _chosen_column(table: PlotTable, choices: Choices) -> Column:
    places = table.places(choices.attributes)
    if choices.attributes and (len(places) > 1 or choices.x is not None):
        raise OptionError("distribution shows one attribute. Name just one, or use `plot means` for several.")
    return table.attribute(places[0]) if choices.x is None else table.find(choices.x, "--x")


def _group_text(cluster: int, size: int) -> str:
    name = "unclustered" if cluster < 0 else cluster
    return f"{name} ({counted(size)})"


def _draw_histograms(axes: Axes, column: Column, groups: dict[int, Ints]) -> None:
    """For each group a histogram, a box plot under it, and the count of its missing values."""
    scale = Scale.of(column)
    bins = int(np.clip(2 * len(column.values) ** 0.5, 8, _MOST_BINS))
    for line, (cluster, rows) in enumerate(groups.items()):
        values = column.values[rows]
        present = values[~np.isnan(values)]
        if missing := len(values) - len(present):
            axes.text(scale.missing_position, line, f"{missing:,}", ha="center", va="center", fontsize=8)
        if not len(present):
            continue
        counts, edges = np.histogram(present, bins, (scale.low, scale.high))
        base = line + 0.2
        tops = base - 0.65 * counts / counts.max()  # the vertical axis points down
        axes.stairs(tops, edges, baseline=base, fill=True, color=colour_of(cluster), alpha=0.8, linewidth=0)
        least, lower, median, upper, greatest = np.percentile(present, [0, 25, 50, 75, 100])
        y = base + 0.1
        axes.hlines([y, y], [least, lower], [greatest, upper], color=INK, linewidths=[0.8, 3.5])
        axes.plot(median, y, "o", color="white", markeredgecolor=INK, markersize=5)
    scale.mark(axes, "x")
    axes.grid(axis="x")


def _draw_shares(axes: Axes, column: Column, groups: dict[int, Ints]) -> None:
    """For each group a stacked bar of its labels."""
    codes = column.codes()
    listed = most_frequent(codes, MOST_LABELS).tolist()
    parts = [(label_text(column.text(code)), colour_of(place), codes == code) for place, code in enumerate(listed)]
    parts.append(("other labels", FAINT, (codes >= 0) & ~np.isin(codes, listed)))
    parts.append((column.missing_name, INK, codes < 0))
    starts = np.zeros(len(groups))
    entries: list[tuple[Artist, str]] = []
    for name, colour, is_in_part in parts:
        if is_in_part.any():
            shares = np.array([is_in_part[rows].mean() for rows in groups.values()])
            axes.barh(range(len(groups)), shares, left=starts, color=colour, edgecolor="white", height=0.75)
            entries.append((Patch(color=colour), name))
            starts = starts + shares
    axes.set(xlim=(0, 1), xlabel="Share of the cluster's rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(axes, column.name, entries)
