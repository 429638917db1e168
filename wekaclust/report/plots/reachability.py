"""The reachability plot of OPTICS."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from wekaclust.report.plots.columns import Table, most_frequent
from wekaclust.report.plots.kinds import Choices, held_ordering
from wekaclust.report.plots.palette import FAINT, SHADES, colour_of
from wekaclust.report.plots.parts import DASHED, MOST_GROUPS, add_badge, add_legend, add_remark

_MOST_BARS = 600
_NOISE = "#555555"


def draw_reachability(figure: Figure, table: Table, choices: Choices) -> None:
    """Of the full training set. Where rows outnumber the bars, a bar is the highest of its rows, so no peak is lost."""
    assert table.run
    model = held_ordering(table.run.model)
    assert model
    reach, labels = model.reachabilities[model.order], model.labels[model.order]
    threshold = model.scheme.cut if choices.threshold is None else choices.threshold
    threshold = None if threshold == np.inf else threshold
    top = 1.12 * max(reach[np.isfinite(reach)].max(initial=0), threshold or 0) or 1
    edges = np.linspace(0, len(reach), min(len(reach), _MOST_BARS) + 1).astype(np.int64)
    heights, clusters = np.maximum.reduceat(reach, edges[:-1]), labels[(edges[:-1] + edges[1:]) // 2]
    colours = np.array([*SHADES, _NOISE])[np.where(clusters < 0, -1, clusters % len(SHADES))]
    colours[np.isinf(heights)] = FAINT

    figure.set_size_inches(9, 4.5)
    axes = figure.subplots()
    for colour in np.unique(colours).tolist():
        bars = np.where(colours == colour, np.minimum(heights, top), 0)
        axes.stairs(bars, edges + 0.5, fill=True, color=colour, linewidth=0)
    for cluster in most_frequent(labels, MOST_GROUPS).tolist():
        if len(members := np.flatnonzero(labels == cluster)) > len(labels) / 100:
            add_badge(axes, 1 + float(np.median(members)), 0.96 * top, cluster)
    entries: list[tuple[Artist, str]] = []
    if threshold is not None:
        entries.append((axes.axhline(threshold, **DASHED), f"threshold {threshold:g}"))
    if (labels >= 0).any():
        entries.append((Patch(color=colour_of(0)), "a cluster, numbered above"))
    entries += [(Patch(color=_NOISE), "unclustered")] * bool(0 < (labels < 0).sum() < len(labels))
    add_legend(axes, "", [*entries, (Patch(color=FAINT), "undefined")])
    axes.set(xlim=(0.5, len(reach) + 0.5), ylim=(0, top), xlabel="Rows, in the order of OPTICS", ylabel="Reachability")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.suptitle(table.title)
    add_remark(
        figure,
        "Each valley is a dense group of rows.",
        "A bar is the highest of the rows that it covers." * (len(heights) < len(reach)),
    )
