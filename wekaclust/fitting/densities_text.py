"""A mixture's densities in Weka's words, a block for each cluster, as MakeDensityBasedClusterer and EM -O print it."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaclust.compat.numbers import fixed, java_double
from wekaclust.data.dataset import NOMINAL, Attribute
from wekaclust.fitting.densities import Densities


class AttributeFigures(NamedTuple):
    """What is printed of one attribute. Each row has a figure for every cluster."""

    attribute: Attribute
    rows: list[list[float]]  # the mean and the deviation, or each label's count and then the total

    def of_cluster(self, cluster: int) -> list[float]:
        return [row[cluster] for row in self.rows]


def attribute_figures(attributes: Sequence[Attribute], densities: Densities) -> list[AttributeFigures]:
    """In the order of the attributes, where `Densities` keeps the numeric and the nominal ones apart."""
    numeric = zip(densities.means.T.tolist(), densities.deviations.T.tolist(), strict=True)
    nominal = zip(densities.slots[:-1].tolist(), densities.totals.T.tolist(), strict=True)
    all_figures = []
    for attribute in attributes:
        if attribute.kind == NOMINAL:
            first_slot, totals = next(nominal)
            counts = densities.counts[:, first_slot : first_slot + len(attribute.labels)]
            rows = [*counts.T.tolist(), totals]
        else:
            means, deviations = next(numeric)
            rows = [means, deviations]
        all_figures.append(AttributeFigures(attribute, rows))
    return all_figures


def density_blocks(attributes: Sequence[Attribute], densities: Densities) -> str:
    all_figures = attribute_figures(attributes, densities)
    pieces = []
    for cluster, prior in enumerate(densities.priors):
        pieces.append(f"\nCluster: {cluster} Prior probability: {fixed(prior, 4)}\n\n")
        for figures in all_figures:
            pieces.append(f"Attribute: {figures.attribute.name}\n")
            if figures.attribute.kind == NOMINAL:
                pieces.append(counts_line(figures.of_cluster(cluster)))
            else:
                mean, deviation = figures.of_cluster(cluster)
                pieces.append(f"Normal Distribution. Mean = {fixed(mean, 4)} StdDev = {fixed(deviation, 4)}\n")
    return "".join(pieces)


def counts_line(figures: list[float]) -> str:
    """From each label's count and then their total. Weka rounds them only when the total is above 1."""
    is_rounded = figures[-1] > 1
    texts = [fixed(value, 2) if is_rounded else java_double(value) for value in figures]
    counts = "".join(f" {text}" for text in texts[:-1])
    return f"Discrete Estimator. Counts = {counts}  (Total = {texts[-1]})\n"
