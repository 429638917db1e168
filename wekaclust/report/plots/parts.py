"""What several plots have: titles, legends, and an axis for any column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaclust.arrays import Floats
from wekaclust.report.plots.columns import Column, label_text
from wekaclust.report.plots.palette import INK, colour_of

MOST_GROUPS = 40  # in a legend, or side by side
DASHED: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1}
_LEGEND_ROWS, _USUAL_TICKS = 22, 8
_DAY = 86_400_000


class Scale(NamedTuple):
    """A column along an axis. Missing values have a band of their own below the least value."""

    column: Column
    low: float
    high: float
    step: float  # the width of that band, and of the greatest jitter
    has_missing: bool

    @classmethod
    def of(cls, column: Column) -> "Scale":
        present = column.values[~np.isnan(column.values)]
        has_missing = len(present) < len(column.values)
        if column.labels is not None:
            return cls(column, 0, max(0, len(column.labels) - 1), max(1, len(column.labels) / 20), has_missing)
        low, high = (float(present.min()), float(present.max())) if len(present) else (0.0, 0.0)
        if high - low <= max(1e-12 * abs(high), 1e-200):
            margin = _DAY if column.is_date else abs(high) / 10 or 1
            low, high = low - margin, high + margin
        return cls(column, low, high, (high - low) / 10, has_missing)

    def positions(self, jitter: float | None, random: np.random.Generator) -> Floats:
        """Unless told otherwise, labels are jittered and numbers are not."""
        values = np.nan_to_num(self.column.values, nan=self.low - self.step)
        if jitter is None:
            jitter = 0 if self.column.labels is None else 0.5
        width = jitter * (self.step if self.column.labels is None else 0.9)
        return values + width * (random.random(len(values)) - 0.5) if jitter else values

    def mark(self, axes: Axes, direction: str, most_ticks: int = _USUAL_TICKS) -> None:
        """Set the limits, ticks and name of the axis `x` or `y`."""
        axis = axes.xaxis if direction == "x" else axes.yaxis
        ticks = self._ticks(most_ticks)
        texts = [
            label_text(self.column.text(tick), 20 if self.column.labels is None else 3 * most_ticks) for tick in ticks
        ]
        if self.has_missing:
            name = "?" if direction == "x" and most_ticks < _USUAL_TICKS else self.column.missing_name
            ticks, texts = [self.low - self.step, *ticks], [name, *texts]
            span = axes.axvspan if direction == "x" else axes.axhspan
            span(self.low - 1.5 * self.step, self.low - self.step / 2, color="#f0f0f0", linewidth=0, zorder=0)
        is_crowded = direction == "x" and len(texts) * max(map(len, texts), default=0) > 9 * most_ticks
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axis.set_ticks(ticks, texts, **slant)
        axis.set_label_text(label_text(self.column.name, 6 * most_ticks))
        axes.set(**{f"{direction}lim": (self.low - self.step * (0.5 + self.has_missing), self.high + self.step / 2)})

    def _ticks(self, most: int) -> list[float]:
        if self.column.labels is not None:
            return list(range(0, len(self.column.labels), 1 + len(self.column.labels) // (most * most // 2)))
        if np.isnan(self.column.values).all():
            return []
        unit = 1
        if self.column.is_date:
            unit = next((each for each in (_DAY, 3_600_000, 60_000, 1000) if self.high - self.low > 2 * each), 1)
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.column.is_date)
        ticks = np.asarray(locator.tick_values(self.low / unit, self.high / unit)) * unit + 0.0
        return ticks[(ticks > self.low - self.step / 3) & (ticks < self.high + self.step / 2)].tolist()


def add_legend(axes: Axes, title: str, entries: Sequence[tuple[Artist, str]]) -> None:
    """To the right of the axes. The figure widens to make room."""
    if not entries:
        return
    columns, handles = -(-len(entries) // _LEGEND_ROWS), [handle for handle, _ in entries]
    legend = axes.legend(
        handles, ["-"] * len(handles), loc="upper left", bbox_to_anchor=(1.01, 1), ncols=columns, alignment="left"
    )
    legend.set_title(label_text(title))
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)  # given at the start, one that begins with _ would be dropped
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.set_figheight(max(figure.get_figheight(), 1.5 + 0.19 * len(entries) / columns))
    figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi + 0.1)


def add_badge(axes: Axes, x: float, y: float, cluster: int) -> None:
    """A cluster's number, where colour alone would not do."""
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour_of(cluster)}
    axes.text(x, y, str(cluster), ha="center", va="center", fontsize=7, bbox=box, zorder=5, in_layout=False)


def add_remark(figure: Figure, *sentences: str) -> None:
    """Under the plot: what it leaves out, or how to read it."""
    if text := " ".join(filter(None, sentences)):
        figure.supxlabel(text, fontsize=8, color="#555555", wrap=True)


def left_out(shown: int, total: int, what: str) -> str:
    return f"Showing {shown:,} of the {total:,} {what}." if shown < total else ""
