"""How the clusters differ: their means, and one attribute's distribution in each."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from wekaclust.arrays import Floats, Ints
from wekaclust.errors import OptionError
from wekaclust.report.plots.columns import Column, Table, counted, label_text, most_frequent
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import COLOURS, FAINT, INK, colour_of, mark_of
from wekaclust.report.plots.parts import MOST_GROUPS, Scale, add_badge, add_legend, add_remark, left_out

_MOST_MEANS, _MOST_LABELS, _BINS = 60, len(COLOURS) - 1, 40


def draw_means(figure: Figure, table: Table, choices: Choices) -> None:
    """Rows count by their weights, and missing values are left out."""
    labels = table.clusters().codes()
    clusters, sizes = most_frequent(labels, MOST_GROUPS), np.bincount(labels + 1)[1:]
    names, means, has_shares = [], [], False
    series = _series(table, choices)
    for name, values, is_share in islice(series, _MOST_MEANS):
        weights = table.rows.weights * ~np.isnan(values)
        totals, sums = (
            np.bincount(labels + 1, each)[clusters + 1] for each in (weights, weights * np.nan_to_num(values))
        )
        names.append(name)
        means.append(sums / np.where(totals > 0, totals, np.nan))
        has_shares |= is_share

    figure.set_figwidth(max(7, 0.25 * len(names)))
    axes = figure.subplots()
    entries: list[tuple[Artist, str]] = []
    for cluster, line in zip(clusters.tolist(), np.reshape(means, (len(names), len(clusters))).T, strict=True):
        (drawn,) = axes.plot(line, color=colour_of(cluster), marker=mark_of(cluster), markersize=5, linewidth=1.3)
        entries.append((drawn, f"{cluster} ({sizes[cluster]:,})"))
        if len(clusters) > len(COLOURS) and len(present := np.flatnonzero(~np.isnan(line))) > 1:
            along = present[0] + (present[-1] - present[0]) * len(entries) / (len(clusters) + 1)
            add_badge(axes, along, float(np.interp(along, present, line[present])), cluster)
    axes.set_xticks(range(len(names)), names)
    if len(names) * max(map(len, names), default=0) > 70:
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        figure.set_figheight(5 + 0.06 * max(map(len, names)))
    if choices.original_units:
        axes.set_ylabel("Mean")
    else:
        axes.set(ylim=(-0.04, 1.04), ylabel="Mean (0 is the least value, 1 the greatest)")
    axes.grid()
    add_legend(axes, "cluster", entries)
    figure.suptitle(table.title)
    add_remark(
        figure,
        "For a label, the share of rows that have it." * has_shares,
        left_out(len(clusters), int((sizes > 0).sum()), "clusters, the largest"),
        f"Showing the first {_MOST_MEANS} means." * (next(series, None) is not None),
    )


def _series(table: Table, choices: Choices) -> Iterator[tuple[str, Floats, bool]]:
    """A name, the values to average, and whether they tell if a row has a label."""
    for column in map(table.attribute, table.places(choices.attributes)):
        if column.labels is None:
            scale = Scale.of(column)
            values = column.values if choices.original_units else (column.values - scale.low) / (scale.high - scale.low)
            yield label_text(column.name), values, False
            continue
        # Of two labels, one share tells the other.
        for code in most_frequent(column.codes(), _MOST_LABELS)[: 1 if len(column.labels) == 2 else None].tolist():
            name = f"{label_text(column.name, 20)} = {label_text(column.labels[code], 20)}"
            yield name, np.where(np.isnan(column.values), np.nan, column.values == code), True


def draw_distribution(figure: Figure, table: Table, choices: Choices) -> None:
    """A line for each cluster, and one for the unclustered rows. Every row counts once."""
    places = table.places(choices.attributes)
    if choices.attributes and len(places) + (choices.x is not None) > 1:
        raise OptionError("distribution shows one attribute. Name just one, or use `plot means` for several.")
    column = table.attribute(places[0]) if choices.x is None else table.find(choices.x, "--x")
    labels = table.clusters().codes()
    clusters = most_frequent(labels, MOST_GROUPS).tolist()
    groups = {cluster: np.flatnonzero(labels == cluster) for cluster in clusters + [-1] * bool((labels < 0).any())}
    figure.set_figheight(max(3, 1.5 + len(groups) * (0.55 if len(groups) < 12 else 0.3)))
    axes = figure.subplots()
    remark = (_draw_numbers if column.labels is None else _draw_shares)(axes, column, groups)
    texts = [f"{'unclustered' if each < 0 else each} ({counted(len(rows))})" for each, rows in groups.items()]
    axes.set_yticks(range(len(groups)), texts)
    axes.set(ylim=(len(groups) - 0.4, -0.6), ylabel="cluster")
    figure.suptitle(table.title)
    add_remark(figure, remark, left_out(len(clusters), len(np.unique(labels[labels >= 0])), "clusters"))


def _draw_numbers(axes: Axes, column: Column, groups: dict[int, Ints]) -> str:
    scale = Scale.of(column)
    bins = int(np.clip(2 * len(column.values) ** 0.5, 8, _BINS))
    for line, (cluster, rows) in enumerate(groups.items()):
        values = column.values[rows]
        present, base = values[~np.isnan(values)], line + 0.2
        if missing := len(values) - len(present):
            axes.text(scale.low - scale.step, line, f"{missing:,}", ha="center", va="center", fontsize=8)
        if len(present):
            counts, edges = np.histogram(present, bins, (scale.low, scale.high))
            tops = base - 0.65 * counts / counts.max()
            axes.stairs(tops, edges, baseline=base, fill=True, color=colour_of(cluster), alpha=0.8, linewidth=0)
            least, lower, median, upper, greatest = np.percentile(present, [0, 25, 50, 75, 100])
            axes.hlines([base + 0.1] * 2, [least, lower], [greatest, upper], color=INK, linewidths=[0.8, 3.5])
            axes.plot(median, base + 0.1, "o", color="white", markeredgecolor=INK, markersize=5)
    scale.mark(axes, "x")
    axes.grid(axis="x")
    return "Under each histogram: the range, the quartiles and the median."


def _draw_shares(axes: Axes, column: Column, groups: dict[int, Ints]) -> str:
    codes = column.codes()
    listed = most_frequent(codes, _MOST_LABELS).tolist()
    parts = [(label_text(column.text(code)), colour_of(place), codes == code) for place, code in enumerate(listed)]
    parts += [("other labels", FAINT, (codes >= 0) & ~np.isin(codes, listed)), (column.missing_name, INK, codes < 0)]
    starts = np.zeros(len(groups))
    entries: list[tuple[Artist, str]] = []
    for name, colour, has_it in parts:
        if has_it.any():
            shares = np.array([has_it[rows].mean() for rows in groups.values()])
            axes.barh(range(len(groups)), shares, left=starts, color=colour, edgecolor="white", height=0.75)
            entries.append((Patch(color=colour), name))
            starts = starts + shares
    axes.set(xlim=(0, 1), xlabel="Share of the cluster's rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(axes, column.name, entries)
    return ""
