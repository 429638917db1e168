"""The centroid table of SimpleKMeans, with Weka's column widths, even where they misalign it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.compat.numbers import fixed, java_double, log10_by_ln
from wekaclust.compat.sums import ordered_sum
from wekaclust.compat.text import left, length, right
from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.data.statistics import Tally


class Columns(NamedTuple):
    """The figures of some columns of the table, a row of each array to a column."""

    centres: Floats
    totals: Tally
    deviations: Floats | None

    def hiding(self, is_hidden: Bools) -> "Columns":
        totals = self.totals._replace(sums=np.where(is_hidden, 0.0, self.totals.sums))
        deviations = None if self.deviations is None else np.where(is_hidden, np.nan, self.deviations)
        return Columns(np.where(is_hidden, np.nan, self.centres), totals, deviations)


def centroid_table(attributes: Sequence[Attribute], full_data: Columns, clusters: Columns, total: float = 0) -> str:
    """`total` is the size of the full data, where the clusters shown do not add up to it."""
    labels = (label for attribute in attributes for label in attribute.labels)
    name_widths = [length(attribute.name) for attribute in attributes]
    label_widths = [1 + length(label) for label in labels]
    margin = 2 + max(9, *name_widths, *label_widths)
    width = _cell_width(attributes, full_data, clusters)
    sizes = [total or ordered_sum(clusters.totals.sizes), *clusters.totals.sizes.tolist()]

    def line(title: str, cells: Iterable[str], title_width: int = margin) -> str:
        return left(title, title_width) + "".join(right(cell, width + 1) for cell in cells)

    def untitled(cells: list[str]) -> str:
        return line(right(cells[0], margin + width + 1), cells[1:])

    lines = [
        right("Cluster#", margin + 2 * width + 2),
        line("Attribute", ["Full Data", *map(str, range(len(sizes) - 1))]),
        untitled([f"({java_double(size)})" for size in sizes]),
        "=" * (margin + (width + 1) * len(sizes)),
    ]
    centres = np.concatenate([full_data.centres, clusters.centres]).T.tolist()
    full_counts = full_data.totals.counts_by_column()
    counts = clusters.totals.counts_by_column()
    for column, attribute in enumerate(attributes):
        lines.append(line(attribute.name, (_centre_text(attribute, value) for value in centres[column])))
        if full_data.deviations is None or clusters.deviations is None:
            continue
        if attribute.kind == NOMINAL:
            table = np.concatenate([full_counts[column], counts[column]])
            lines += [line(f"  {label}", cells, margin + 1) for label, cells in _count_rows(attribute, table, sizes)]
        else:
            deviations = [full_data.deviations[0, column], *clusters.deviations[:, column]]
            pairs = zip(centres[column], deviations, strict=True)
            lines.append(untitled([_deviation_text(mean, deviation) for mean, deviation in pairs]))
        lines.append("")
    return "\n".join(lines) + "\n"


def _centre_text(attribute: Attribute, value: float) -> str:
    if math.isnan(value):
        return "missing"
    return attribute.labels[int(value)] if attribute.kind == NOMINAL else fixed(value, 4)


def _deviation_text(mean: float, deviation: float) -> str:
    return "--" if math.isnan(mean) else f"+/-{fixed(deviation, 4)}"


def _count_text(count: float, size: float) -> str:
    percent = int(count / size * 100) if size else 0
    return f"{java_double(count)} ({percent:>3}%)"


def _count_rows(attribute: Attribute, table: Floats, sizes: list[float]) -> Iterator[tuple[str, list[str]]]:
    labels = (*attribute.labels, "missing") if table[0, -1] > 0 else attribute.labels
    for label, counts in zip(labels, table.T.tolist(), strict=False):
        pairs = zip(counts, sizes, strict=True)
        yield label, [_count_text(count, size) for count, size in pairs]


def _cell_width(attributes: Sequence[Attribute], full_data: Columns, clusters: Columns) -> int:
    by_attribute = zip(attributes, clusters.centres.T.tolist(), strict=True)
    width = max(_width_asked(attribute, value) for attribute, values in by_attribute for value in values)
    shows_spread = clusters.deviations is not None
    if shows_spread:
        for counts in full_data.totals.counts_by_column().values():
            digits = len(java_double(counts[0, :-1].max(initial=0)))
            if digits + 6 > width:
                width = digits + 1  # narrower than the cells need, so they touch
    width = max(width, *(len(java_double(size)) + 2 for size in clusters.totals.sizes))
    if shows_spread and any(attribute.kind != NOMINAL for attribute in attributes):
        width += 3
    return width if width >= 9 else 10


def _width_asked(attribute: Attribute, value: float) -> int:
    if attribute.kind == NOMINAL:
        if not attribute.labels:
            return 0
        label = 0 if math.isnan(value) else int(value)
        return length(attribute.labels[label])
    if math.isnan(value):
        return 0
    return 7 if abs(value) < 1 else int(log10_by_ln(abs(value)) + 6)
