"""A mixture's densities as text: EM's table, the older blocks, and the trace."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import aligned, fixed, java_double, log10_by_ln
from wekaclust.compat.text import left, length, right
from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.fitting.densities import Densities


class _Figures(NamedTuple):
    """One attribute's lines of the table, each with a figure for every cluster."""

    attribute: Attribute
    lines: list[list[float]]  # the mean and the deviation, or each label's count and then the total

    def of_cluster(self, cluster: int) -> list[float]:
        return [line[cluster] for line in self.lines]


def density_table(attributes: Sequence[Attribute], densities: Densities) -> str:
    figures = list(_figures(attributes, densities))
    labels = (label for attribute in attributes for label in attribute.labels)
    margin = 2 + max(9, *(length(attribute.name) for attribute in attributes), *(2 + length(each) for each in labels))
    width = max(map(_width_asked, figures))
    clusters = len(densities.priors)

    def line(title: str, title_width: int, cells: Iterable[str]) -> str:
        return left(title, title_width) + "".join(right(cell, width + 1) for cell in cells)

    lines = [
        right("Cluster", margin + width + 1),
        line("Attribute", margin, map(str, range(clusters))),
        line("", margin, (f"({fixed(prior, 2)})" for prior in densities.priors)),
        "=" * (margin + clusters * (width + 1) + 1),
    ]
    for attribute, rows in figures:
        titles = (*attribute.labels, "[total]") if attribute.kind == NOMINAL else ("mean", "std. dev.")
        lines.append(attribute.name)
        for title, row in zip(titles, rows, strict=True):
            lines.append(line(f"  {title}", margin + 1, (fixed(value, 4) for value in row)))
        if attribute.kind != NOMINAL:
            lines.append("")
    return "\n".join(lines) + "\n"


def density_blocks(attributes: Sequence[Attribute], densities: Densities) -> str:
    figures, pieces = list(_figures(attributes, densities)), []
    for cluster, prior in enumerate(densities.priors):
        pieces.append(f"\nCluster: {cluster} Prior probability: {fixed(prior, 4)}\n\n")
        for each in figures:
            pieces.append(f"Attribute: {each.attribute.name}\n")
            if each.attribute.kind == NOMINAL:
                pieces.append(_counts_line(each.of_cluster(cluster)))
            else:
                mean, deviation = (fixed(value, 4) for value in each.of_cluster(cluster))
                pieces.append(f"Normal Distribution. Mean = {mean} StdDev = {deviation}\n")
    return "".join(pieces)


def trace_dump(attributes: Sequence[Attribute], densities: Densities, weights: Floats, shares: Floats) -> str:
    figures, pieces = list(_figures(attributes, densities)), ["=" * 38 + "\n"]
    for cluster, weight in enumerate(weights):
        for column, each in enumerate(figures):
            pieces.append(f"Clust: {cluster} att: {column}\n\n")
            if each.attribute.kind == NOMINAL:
                pieces.append(_counts_line(each.of_cluster(cluster)) + "\n")
            else:
                mean, deviation, total = (aligned(value, 8, 4) for value in (*each.of_cluster(cluster), weight))
                pieces.append(f"Normal Distribution. Mean = {mean} StandardDev = {deviation} WeightSum = {total}\n")
    for row, of_row in enumerate(shares.T):
        cells = "".join(f"{aligned(share, 7, 5)}  " for share in of_row)
        pieces.append(f"Inst {row:>5} Class {of_row.argmax()}\t{cells}\n")
    return "".join(pieces)


def _figures(attributes: Sequence[Attribute], densities: Densities) -> Iterator[_Figures]:
    numeric = zip(densities.means.T.tolist(), densities.deviations.T.tolist(), strict=True)
    nominal = zip(densities.slots.tolist(), densities.totals.T.tolist(), strict=False)
    for attribute in attributes:
        if attribute.kind == NOMINAL:
            first, totals = next(nominal)
            yield _Figures(attribute, [*densities.counts[:, first : first + len(attribute.labels)].T.tolist(), totals])
        else:
            yield _Figures(attribute, list(next(numeric)))


def _width_asked(figures: _Figures) -> int:
    if figures.attribute.kind == NOMINAL:
        return max(len(fixed(value, 4)) for line in figures.lines for value in line)
    magnitudes = (max(abs(mean), abs(deviation)) for mean, deviation in zip(*figures.lines, strict=True))
    return max(int(log10_by_ln(magnitude) + 6.0) if magnitude >= 1 else 7 for magnitude in magnitudes)


def _counts_line(figures: list[float]) -> str:
    *counts, total = (fixed(value, 2) if figures[-1] > 1 else java_double(value) for value in figures)
    return f"Discrete Estimator. Counts = {''.join(f' {count}' for count in counts)}  (Total = {total})\n"
