"""What several plots have: legends, the numbers of clusters, and a remark underneath."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wekaclust.report.plots.columns import label_text
from wekaclust.report.plots.palette import COLOURS, INK, colour_of

MOST_GROUPS = 40  # in a legend, or side by side
MOST_LABELS = len(COLOURS) - 1  # of one attribute, each in a colour of its own
DASHED: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1}
SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}  # for crowded tick labels
_LEGEND_ROWS = 22


def add_legend(axes: Axes, title: str, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend to the right of the axes. The figure widens to make room."""
    if not entries:
        return
    columns = math.ceil(len(entries) / _LEGEND_ROWS)
    handles = [handle for handle, _ in entries]
    # matplotlib drops an entry whose label begins with _, so the legend is made with placeholders.
    legend = axes.legend(
        handles, ["-"] * len(handles), loc="upper left", bbox_to_anchor=(1.01, 1), ncols=columns, alignment="left"
    )
    legend.set_title(label_text(title))
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.set_figheight(max(figure.get_figheight(), 1.5 + 0.19 * len(entries) / columns))
    figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi + 0.1)


def add_badge(axes: Axes, x: float, y: float, cluster: int) -> None:
    """A cluster's number, where colour alone would not do."""
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour_of(cluster)}
    axes.text(x, y, str(cluster), ha="center", va="center", fontsize=7, bbox=box, zorder=5, in_layout=False)


def add_remark(figure: Figure, *sentences: str) -> None:
    """Say under the plot what it leaves out, or how to read it. Empty sentences are skipped."""
    if text := " ".join(filter(None, sentences)):
        figure.supxlabel(text, fontsize=8, color="#555555", wrap=True)


def left_out(shown: int, total: int, what: str) -> str:
    """A sentence for `add_remark`, which is empty if everything is shown."""
    return f"Showing {shown:,} of the {total:,} {what}." if shown < total else ""
