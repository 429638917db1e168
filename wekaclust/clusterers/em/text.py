"""What only EM prints, in Weka's layout: the table of clusters, and the state that -output-debug-info traces."""

from collections.abc import Iterable, Sequence

from wekaclust.arrays import Floats
from wekaclust.compat.numbers import aligned, fixed, log10_by_ln
from wekaclust.compat.text import left, length, right
from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.fitting.densities import Densities
from wekaclust.fitting.densities_text import AttributeFigures, attribute_figures, counts_line


def density_table(attributes: Sequence[Attribute], densities: Densities) -> str:
    """A column for each cluster. The widths follow Weka's rules, so this is not an `aligned_table`."""
    all_figures = attribute_figures(attributes, densities)
    margin = _margin(attributes)
    cell_width = 1 + max(_figure_width(figures) for figures in all_figures)
    clusters = len(densities.priors)

    def line(title: str, title_width: int, cells: Iterable[str]) -> str:
        return left(title, title_width) + "".join(right(cell, cell_width) for cell in cells)

    lines = [
        right("Cluster", margin + cell_width),
        line("Attribute", margin, map(str, range(clusters))),
        line("", margin, (f"({fixed(prior, 2)})" for prior in densities.priors)),
        "=" * (margin + clusters * cell_width + 1),
    ]
    for attribute, rows in all_figures:
        titles = (*attribute.labels, "[total]") if attribute.kind == NOMINAL else ("mean", "std. dev.")
        lines.append(attribute.name)
        for title, row in zip(titles, rows, strict=True):
            cells = [fixed(value, 4) for value in row]
            lines.append(line(f"  {title}", margin + 1, cells))
        if attribute.kind != NOMINAL:
            lines.append("")
    return "\n".join(lines) + "\n"


def trace_dump(attributes: Sequence[Attribute], densities: Densities, weights: Floats, responsibilities: Floats) -> str:
    """Every cluster's densities and total weight, and then every row's responsibilities."""
    all_figures = attribute_figures(attributes, densities)
    pieces = ["=" * 38 + "\n"]
    for cluster, weight in enumerate(weights):
        for column, figures in enumerate(all_figures):
            pieces.append(f"Clust: {cluster} att: {column}\n\n")
            if figures.attribute.kind == NOMINAL:
                pieces.append(counts_line(figures.of_cluster(cluster)) + "\n")
            else:
                mean, deviation = figures.of_cluster(cluster)
                pieces.append(
                    f"Normal Distribution. Mean = {aligned(mean, 8, 4)} StandardDev = {aligned(deviation, 8, 4)} "
                    f"WeightSum = {aligned(weight, 8, 4)}\n"
                )
    for row, of_row in enumerate(responsibilities.T):
        cells = "".join(f"{aligned(responsibility, 7, 5)}  " for responsibility in of_row)
        pieces.append(f"Inst {row:>5} Class {of_row.argmax()}\t{cells}\n")
    return "".join(pieces)


def _margin(attributes: Sequence[Attribute]) -> int:
    """The width of the column of titles, in which labels are indented by two."""
    widest = len("Attribute")
    for attribute in attributes:
        widest = max(widest, length(attribute.name))
        for label in attribute.labels:
            widest = max(widest, 2 + length(label))
    return widest + 2


def _figure_width(figures: AttributeFigures) -> int:
    """Weka measures the text of a count, but estimates the width of a mean or deviation from its logarithm."""
    if figures.attribute.kind == NOMINAL:
        return max(len(fixed(value, 4)) for row in figures.rows for value in row)
    means, deviations = figures.rows
    widths = []
    for mean, deviation in zip(means, deviations, strict=True):
        magnitude = max(abs(mean), abs(deviation))
        widths.append(int(log10_by_ln(magnitude) + 6.0) if magnitude >= 1 else 7)
    return max(widths)
