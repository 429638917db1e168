"""A line for each cluster through its means."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wekaclust.arrays import Floats, Ints
from wekaclust.report.plots.columns import PlotTable, label_text
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import COLOURS, colour_of, mark_of
from wekaclust.report.plots.parts import MOST_GROUPS, MOST_LABELS, SLANTED, add_badge, add_legend, add_remark, left_out
from wekaclust.report.plots.scale import Scale
from wekaclust.report.plots.selection import most_frequent

_MOST_MEANS = 60


class _Series(NamedTuple):
    """Values to average, for one place on the horizontal axis."""

    name: str
    values: Floats
    is_share: bool  # the values are 1 for the rows that have some label, and 0 for the others


def draw_means(figure: Figure, table: PlotTable, choices: Choices) -> None:
    """Rows count by their weights, and missing values are left out."""
    labels = table.clusters().codes()
    clusters = most_frequent(labels, MOST_GROUPS)
    sizes = np.bincount(labels[labels >= 0])
    names = []
    means = []
    has_shares = False
    all_series = _series(table, choices)
    for series in islice(all_series, _MOST_MEANS):
        names.append(series.name)
        means.append(_cluster_means(series.values, table.rows.weights, labels, clusters))
        has_shares |= series.is_share
    lines = np.reshape(means, (len(names), len(clusters))).T

    figure.set_figwidth(max(7, 0.25 * len(names)))
    axes = figure.subplots()
    entries: list[tuple[Artist, str]] = []
    for number, (cluster, line) in enumerate(zip(clusters.tolist(), lines, strict=True), 1):
        (drawn,) = axes.plot(line, color=colour_of(cluster), marker=mark_of(cluster), markersize=5, linewidth=1.3)
        entries.append((drawn, f"{cluster} ({sizes[cluster]:,})"))
        if len(clusters) > len(COLOURS):
            _number_line(axes, line, cluster, number, len(clusters))
    axes.set_xticks(range(len(names)), names)
    longest = max(map(len, names), default=0)
    if len(names) * longest > 70:
        axes.set_xticks(range(len(names)), names, **SLANTED)
        figure.set_figheight(5 + 0.06 * longest)
    if choices.original_units:
        axes.set_ylabel("Mean")
    else:
        axes.set(ylim=(-0.04, 1.04), ylabel="Mean (0 is the least value, 1 the greatest)")
    axes.grid()
    add_legend(axes, "cluster", entries)
    figure.suptitle(table.title)

    remarks = []
    if has_shares:
        remarks.append("For a label, the share of rows that have it.")
    remarks.append(left_out(len(clusters), int((sizes > 0).sum()), "clusters, the largest"))
    if next(all_series, None) is not None:
        remarks.append(f"Showing the first {_MOST_MEANS} means.")
    add_remark(figure, *remarks)


def _series(table: PlotTable, choices: Choices) -> Iterator[_Series]:
    """One for each numeric attribute, and one for each common label of the others."""
    for place in table.places(choices.attributes):
        column = table.attribute(place)
        if column.labels is None:
            values = column.values
            if not choices.original_units:
                scale = Scale.of(column)
                values = (values - scale.low) / (scale.high - scale.low)
            yield _Series(label_text(column.name), values, is_share=False)
            continue
        codes = most_frequent(column.codes(), MOST_LABELS).tolist()
        if len(column.labels) == 2:  # one share tells the other
            codes = codes[:1]
        for code in codes:
            name = f"{label_text(column.name, 20)} = {label_text(column.labels[code], 20)}"
            has_label = np.where(np.isnan(column.values), np.nan, column.values == code)
            yield _Series(name, has_label, is_share=True)


def _cluster_means(values: Floats, weights: Floats, labels: Ints, clusters: Ints) -> Floats:
    """The weighted mean in each of these clusters, or NaN if it has only missing values."""
    weights = np.where(np.isnan(values), 0, weights)
    bins = labels + 1  # the unclustered rows, -1, go to bin 0
    totals = np.bincount(bins, weights)[clusters + 1]
    sums = np.bincount(bins, weights * np.nan_to_num(values))[clusters + 1]
    return sums / np.where(totals > 0, totals, np.nan)


def _number_line(axes: Axes, line: Floats, cluster: int, number: int, count: int) -> None:
    """Put a badge on line `number` of `count`. Each is further along than the last, so that they do not overlap."""
    present = np.flatnonzero(~np.isnan(line))
    if len(present) > 1:
        x = present[0] + (present[-1] - present[0]) * number / (count + 1)
        add_badge(axes, x, float(np.interp(x, present, line[present])), cluster)
