"""Each row's silhouette, cluster by cluster."""

import numpy as np
from matplotlib.figure import Figure

from wekaclust.analysis.indices import measure
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.palette import colour_of
from wekaclust.report.plots.parts import DASHED, MOST_GROUPS, add_remark, left_out
from wekaclust.report.plots.selection import most_frequent
from wekaclust.report.wording import counted

_MOST_STEPS = 400  # in a cluster's outline


def draw_silhouette(figure: Figure, table: PlotTable, choices: Choices) -> None:
    assert table.run
    metrics = table.metrics or measure(table.run)
    assert metrics.silhouettes
    evaluation = table.run.evaluation
    rows, values = metrics.silhouettes
    labels = evaluation.labels[rows]
    clusters = most_frequent(labels, MOST_GROUPS).tolist()
    figure.set_figheight(max(5, 0.3 * len(clusters)))
    # The gaps take the same share of the height for any number of rows, and leave room for each label.
    gap_share = 0.04 if len(clusters) < 12 else 1 / len(clusters)
    gap = np.isin(labels, clusters).sum() * gap_share
    axes = figure.subplots()
    start = 0.0
    middles = []
    texts = []
    for cluster in clusters:
        own = np.sort(values[labels == cluster])[::-1]
        steps = min(len(own), _MOST_STEPS)
        evenly_spaced = np.linspace(0, len(own) - 1, steps).round().astype(np.int64)
        outline = own[evenly_spaced]
        edges = start + np.linspace(0, len(own), steps + 1)
        axes.stairs(outline, edges, orientation="horizontal", fill=True, color=colour_of(cluster))
        middles.append(start + len(own) / 2)
        texts.append(f"{cluster} ({counted(evaluation.counts[cluster])}, mean {own.mean():.2f})")
        start += len(own) + gap
    axes.axvline(values.mean(), **DASHED)
    axes.set_yticks(middles, texts)
    axes.set(xlim=(min(0, values.min() - 0.03), 1), ylim=(start, -gap), xlabel="Silhouette", ylabel="cluster")
    axes.grid(axis="x")
    figure.suptitle(table.title)
    remarks = [
        f"The dashed line is the mean, {values.mean():.3f}.",
        left_out(len(rows), metrics.rows, "rows, chosen at random"),
        left_out(len(clusters), len(metrics.clusters), "clusters"),
    ]
    if evaluation.unclustered:
        remarks.append(f"Unclustered: {counted(evaluation.unclustered)}.")
    add_remark(figure, *remarks)
