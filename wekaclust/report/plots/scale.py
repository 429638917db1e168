"""An axis for any column: numbers, dates or labels, with or without missing values."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wekaclust.arrays import Floats
from wekaclust.report.plots.columns import Column, label_text
from wekaclust.report.plots.parts import SLANTED

_USUAL_TICKS = 8
# Dates are in milliseconds.
_SECOND = 1000
_MINUTE = 60 * _SECOND
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR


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
            count = len(column.labels)
            return cls(column, 0, max(0, count - 1), max(1, count / 20), has_missing)
        low = high = 0.0
        if len(present):
            low = float(present.min())
            high = float(present.max())
        if high - low <= max(1e-12 * abs(high), 1e-200):  # a constant still needs an axis of some length
            margin = _DAY if column.is_date else abs(high) / 10 or 1
            low -= margin
            high += margin
        return cls(column, low, high, (high - low) / 10, has_missing)

    @property
    def missing_position(self) -> float:
        return self.low - self.step

    def positions(self, jitter: float | None, random: np.random.Generator) -> Floats:
        """Where each row stands. Unless told otherwise, labels are jittered and numbers are not."""
        values = np.nan_to_num(self.column.values, nan=self.missing_position)
        has_labels = self.column.labels is not None
        if jitter is None:
            jitter = 0.5 if has_labels else 0
        if not jitter:
            return values
        width = jitter * (0.9 if has_labels else self.step)
        return values + width * (random.random(len(values)) - 0.5)

    def mark(self, axes: Axes, direction: str, most_ticks: int = _USUAL_TICKS) -> None:
        """Set the limits, ticks and name of the axis `x` or `y`."""
        is_across = direction == "x"
        axis = axes.xaxis if is_across else axes.yaxis
        ticks = self._ticks(most_ticks)
        longest = 20 if self.column.labels is None else 3 * most_ticks
        texts = [label_text(self.column.text(tick), longest) for tick in ticks]
        start = self.low - self.step / 2
        if self.has_missing:
            is_narrow = is_across and most_ticks < _USUAL_TICKS
            ticks.insert(0, self.missing_position)
            texts.insert(0, "?" if is_narrow else self.column.missing_name)
            band_start = self.low - 1.5 * self.step
            shade = axes.axvspan if is_across else axes.axhspan
            shade(band_start, start, color="#f0f0f0", linewidth=0, zorder=0)
            start = band_start
        is_crowded = is_across and len(texts) * max(map(len, texts), default=0) > 9 * most_ticks
        slant = SLANTED if is_crowded else {}
        axis.set_ticks(ticks, texts, **slant)
        axis.set_label_text(label_text(self.column.name, 6 * most_ticks))
        set_limits = axes.set_xlim if is_across else axes.set_ylim
        set_limits(start, self.high + self.step / 2)

    def _ticks(self, most: int) -> list[float]:
        if self.column.labels is not None:
            count = len(self.column.labels)
            stride = 1 + count // (most * most // 2)
            return list(range(0, count, stride))
        if np.isnan(self.column.values).all():
            return []
        unit = self._date_unit() if self.column.is_date else 1
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.column.is_date)
        in_units = np.asarray(locator.tick_values(self.low / unit, self.high / unit))
        ticks = in_units * unit + 0.0  # the addition turns -0 into 0
        is_inside = (ticks > self.low - self.step / 3) & (ticks < self.high + self.step / 2)
        return ticks[is_inside].tolist()

    def _date_unit(self) -> int:
        """The largest unit of time that the axis spans more than twice, so that ticks fall on round dates."""
        for unit in (_DAY, _HOUR, _MINUTE, _SECOND):
            if self.high - self.low > 2 * unit:
                return unit
        return 1
