"""A self-organising map's U-matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaclust.arrays import Ints
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import Choices
from wekaclust.report.plots.parts import MOST_GROUPS, add_badge, add_remark
from wekaclust.report.plots.structures import held_map


def draw_umatrix(figure: Figure, table: PlotTable, choices: Choices) -> None:
    assert table.run
    model = held_map(table.run.model)
    assert model
    axes = figure.subplots()
    image = axes.imshow(model.u_matrix(), cmap="Greys")
    figure.colorbar(image, label="Mean distance to the units beside")
    hits = model.hits
    down, across = np.nonzero(hits)
    unit_area = (200 / max(hits.shape)) ** 2
    areas = unit_area * hits[down, across] / hits.max() / 2
    axes.scatter(across, down, areas, color="#e69f00", edgecolors="white", linewidths=0.4)
    remarks = ["Dark ridges part groups. A dot's area is the unit's rows."]
    if model.scheme.clusters > 0:
        _outline_clusters(axes, model.unit_labels.reshape(hits.shape), model.cluster_count)
        remarks.append("Lines bound the clusters.")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Unit across", ylabel="Unit down")
    figure.suptitle(table.title)
    add_remark(figure, *remarks)


def _outline_clusters(axes: Axes, labels: Ints, cluster_count: int) -> None:
    """Draw a line between units of different clusters, and each cluster's number on its most central unit."""
    vertical = [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(labels, axis=1))]
    horizontal = [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(labels, axis=0))]
    axes.add_collection(LineCollection(vertical + horizontal, colors="#0072b2", linewidths=2, capstyle="projecting"))
    for cluster in range(min(cluster_count, MOST_GROUPS)):
        units = np.argwhere(labels == cluster)
        to_centre = np.abs(units - units.mean(axis=0)).sum(axis=1)
        y, x = units[to_centre.argmin()]
        add_badge(axes, x, y, cluster)
